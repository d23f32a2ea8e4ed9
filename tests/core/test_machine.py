"""Threads and compiled code, on machines that are set up in other ways."""

import subprocess
import sys
import threading

import numba
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bzsl_core.scale.cluster import _on_all_cores
from bzsl_core.support import parallel
from bzsl_core.support.compiled import compiled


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


def test_a_kernel_compiles_where_no_folder_is_writable(monkeypatch):
    def refuse(self):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert compiled()(lambda x: x + 1)(2) == 3


@pytest.mark.slow
def test_the_lower_layers_import_no_slow_library():
    layers = ", ".join(f"bzsl_core.{name}" for name in ("data", "metrics", "calibration"))
    program = f"import sys, {layers}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "bzsl_core.support.parallel" in loaded
    assert not {"numba", "sklearn", "scipy", "joblib"} & set(loaded)
