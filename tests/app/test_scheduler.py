"""Whose work goes first on a server."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from bzsl_app.hosting import scheduler as scheduling
from bzsl_app.hosting.scheduler import Scheduler
from bzsl_core.support import ByteCache
from bzsl_core.support.parallel import give_way


def test_a_run_delays_idle_work_until_it_ends_and_urgent_work_only_briefly():
    scheduler, order = Scheduler(), []

    async def work(priority):
        async with scheduler.turn(priority):
            order.append(priority)

    async def visit_during_a_run():
        with scheduler.run():
            idle = asyncio.create_task(work("idle"))
            await work("urgent")
            order.append("the run ends")
        await idle

    asyncio.run(visit_during_a_run())
    assert order == ["urgent", "the run ends", "idle"]


def test_only_idle_work_waits_for_a_job():
    scheduler = Scheduler()
    with scheduler.job():
        assert (scheduler.must_yield("idle"), scheduler.must_yield("urgent")) == (True, False)
    assert not scheduler.must_yield("idle")


def test_no_request_waits_for_the_whole_of_a_job(monkeypatch):
    """A server that is told to end waits for its requests, and only then stops its jobs."""
    monkeypatch.setattr(scheduling, "_IDLE_PATIENCE_SECONDS", 0.05)
    scheduler = Scheduler()

    async def work():
        async with scheduler.turn("idle"):
            return scheduler.must_yield("idle")

    async def many():
        return await asyncio.wait_for(asyncio.gather(*(work() for _ in range(30))), 60)

    with scheduler.job():
        assert asyncio.run(many()) == [True] * 30


def test_a_job_pauses_for_a_run_only_while_that_is_fresh(monkeypatch):
    naps = []
    clock = SimpleNamespace(monotonic=lambda: 100 + sum(naps), sleep=naps.append)
    monkeypatch.setattr(scheduling, "time", clock)
    scheduler = Scheduler()
    with scheduler.job():
        give_way()
        assert not naps
        with scheduler.run():
            give_way()
            give_way()
    assert sum(naps) == pytest.approx(0.2, abs=0.011)


def test_warming_waits_for_a_run_and_then_follows_the_newest_request(monkeypatch):
    monkeypatch.setattr(scheduling, "_WARMING_SECONDS", 0)
    scheduler, taken, done = Scheduler(), [], threading.Event()

    def steps(name):
        for number in (1, 2):
            taken.append((name, number))
            yield
        done.set()

    with scheduler.run():
        for name in ("old", "new"):
            scheduler.warm(steps(name), lambda: False)
        assert not done.wait(0.2)
    assert done.wait(60)
    assert taken == [("new", 1), ("new", 2)]


def test_paused_warming_goes_on_for_a_run_that_waits_for_its_table(monkeypatch):
    monkeypatch.setattr(scheduling, "_WARMING_SECONDS", 0)
    scheduler, cache = Scheduler(), ByteCache(2**20)
    building, running = threading.Event(), threading.Event()

    def build():
        building.set()
        running.wait()
        give_way()
        return "warmed"

    def steps():
        cache.get("table", build)
        yield

    scheduler.warm(steps(), lambda: cache.is_awaited)
    assert building.wait(60)
    with ThreadPoolExecutor(1) as pool, scheduler.run():
        running.set()
        asked = pool.submit(cache.get, "table", lambda: "built again")
        assert asked.result(timeout=60) == "warmed"
