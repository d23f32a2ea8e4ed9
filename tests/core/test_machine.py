"""Threads and compiled code, on machines that are set up in other ways."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bzsl_core.scale.cluster import _on_all_cores
from bzsl_core.support import parallel
from bzsl_core.support.compiled import _Kernel, compiled


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.delenv("BZSL_THREADS", raising=False)
    monkeypatch.setattr(parallel, "_usable_cores", lambda: 3)


def test_every_core_works_even_where_blas_has_one_thread(three_cores):
    all_arrived, threads = threading.Barrier(3, timeout=20), set()

    def work(piece):
        all_arrived.wait()
        threads.add(threading.get_ident())

    with threadpool_limits(1):
        parallel.for_each(work, range(3))
    assert len(threads) == 3


def test_every_thread_gives_way_before_each_piece_and_only_when_asked(three_cores):
    all_arrived, paused = threading.Barrier(3, timeout=20), []
    with parallel.giving_way(lambda: paused.append(threading.get_ident())):
        parallel.for_each(lambda piece: all_arrived.wait(), range(3))
    parallel.for_each(lambda piece: all_arrived.wait(), range(3))
    assert len(paused) == len(set(paused)) == 3


@pytest.mark.parametrize(("length", "n_blocks"), [(0, 0), (1, 1), (1000, 3), (4731, 6)])
def test_even_blocks_cover_every_row_once_and_leave_no_core_idle(three_cores, length, n_blocks):
    pieces = [range(length)[block] for block in parallel.even_blocks(length, 1024)]
    assert [row for piece in pieces for row in piece] == list(range(length))
    assert len(pieces) == n_blocks


def test_a_workers_task_gets_all_cores_for_blas(monkeypatch):
    monkeypatch.setenv("BZSL_THREADS", "2")
    with threadpool_limits(1):
        pools = _on_all_cores(lambda shared, task: threadpool_info(), None, None)
    assert all(pool["num_threads"] == 2 for pool in pools if pool["user_api"] == "blas")


def test_blas_has_one_thread_until_the_last_caller_has_left_whichever_threads_they_are():
    def limits():
        return {each.get_num_threads() for each in parallel._blas().lib_controllers}

    def first(piece):
        has_entered.set()
        is_joined.wait(20)

    def second(piece):
        is_joined.set()
        leaving.result()
        inside.append(limits())

    has_entered, is_joined, inside = threading.Event(), threading.Event(), []
    with parallel._blas().limit(limits=2), ThreadPoolExecutor(1) as pool:
        before = limits()
        leaving = pool.submit(parallel.for_each, first, [0])
        has_entered.wait(20)
        parallel.for_each(second, [0])
        assert (inside, limits()) == ([{1}], before)


KERNELS = """
from bzsl_core.support.compiled import compiled
@compiled()
def inner(x): return x + 1
@compiled()
def outer(x): return 2 * inner(x)
print(outer(2))
"""


@pytest.mark.slow
def test_an_empty_index_in_numbas_cache_stops_nothing_and_is_mended(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        assert subprocess.check_output([sys.executable, program], env=environment).strip() == b"6"

    (program := tmp_path / "kernels.py").write_text(KERNELS)
    run()
    [inner], [outer] = (tmp_path.rglob(f"*{name}*.nbi") for name in ("inner", "outer"))
    inner.write_bytes(b"")
    outer.unlink()
    run()
    assert inner.stat().st_size > 0


def test_a_kernel_runs_on_a_full_disk(monkeypatch):
    def refuse(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(_Kernel, "_uses_cache", True)
    monkeypatch.setattr(numba.core.caching.Cache, "save_overload", refuse)
    assert compiled()(lambda x: x + 2)(2) == 4


def test_a_kernel_compiles_where_no_folder_is_writable(monkeypatch):
    def refuse(self):
        raise PermissionError

    monkeypatch.setattr(_Kernel, "_uses_cache", True)
    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert compiled()(lambda x: x + 1)(2) == 3


@pytest.mark.slow
def test_the_lower_layers_import_no_slow_library():
    layers = ", ".join(f"bzsl_core.{name}" for name in ("data", "metrics", "calibration"))
    program = f"import sys, {layers}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "bzsl_core.support.parallel" in loaded
    assert not {"numba", "sklearn", "scipy", "joblib"} & set(loaded)
