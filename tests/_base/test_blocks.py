import os
import signal
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lib import KMeans
from lib._base import blocks
from lib._base.blocks import add_blocks, extremes, map_blocks, row_blocks, thread_count


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setattr(blocks, "thread_count", lambda: 3)


def test_blocks_cover_every_row_once_and_in_order():
    rows = np.arange(100_001)
    assert (np.concatenate(map_blocks(rows.__getitem__, row_blocks(len(rows), 70))) == rows).all()


@pytest.mark.parametrize("row", [0, 600_000, -1])
def test_extremes_are_found_in_any_block(row):
    X = np.zeros((1_200_000, 2), np.float32)
    X[row] = -2, 3
    assert extremes(X) == (-2, 3)
    X[row, 0] = np.nan
    assert np.isnan(extremes(X)).all()


def test_totals_are_right_and_their_parts_are_not_all_held():
    tracemalloc.start()
    table, count = add_blocks(lambda b: (np.full(100_000, b.start), 1), row_blocks(500, 1, 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (table == sum(range(500))).all() and count == 500 and peak < 50 * table.nbytes


def test_calls_may_nest():
    parts = row_blocks(20, 1, 1)
    assert map_blocks(lambda a: sum(map_blocks(lambda b: a.start * b.start, parts)), parts) == [
        190 * i for i in range(20)
    ]


def test_an_error_in_any_block_reaches_the_caller():
    for bad in range(20):
        with pytest.raises(ZeroDivisionError):
            map_blocks(lambda block, bad=bad: 1 / (block.start - bad), row_blocks(20, 1, 1))


def test_a_fit_does_not_depend_on_the_number_of_threads(monkeypatch):
    X = np.random.default_rng(0).lognormal(size=(120_000, 3))
    threaded = KMeans(6, random_state=0).fit(X)
    monkeypatch.setattr(blocks, "thread_count", lambda: 1)
    assert (KMeans(6, random_state=0).fit(X).cluster_centers_ == threaded.cluster_centers_).all()


def test_ctrl_c_drops_the_waiting_blocks_and_leaves_no_thread_at_work():
    begun, ended = [], []

    def work(block):
        begun.append(block)
        if block.start == 50:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.005)
        ended.append(block)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            map_blocks(work, row_blocks(5000, 1, 1))
    finally:
        signal.signal(signal.SIGINT, handler)
    counts = len(begun), len(ended)
    time.sleep(0.05)
    assert counts == (len(begun), len(ended)) and len(begun) < 5000


def test_threads_need_threadpoolctl_but_no_blas_that_it_knows(monkeypatch):
    monkeypatch.setattr(blocks, "usable_cores", lambda: 3)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    for control, threads in [(blocks._blas().select(user_api="none"), 3), (None, 1)]:
        monkeypatch.setattr(blocks, "_blas", lambda control=control: control)
        assert thread_count() == threads


def test_work_is_done_when_no_thread_can_start(monkeypatch):
    closed = ThreadPoolExecutor()
    closed.shutdown()
    monkeypatch.setattr(blocks, "_pool", lambda _: closed)
    assert map_blocks(lambda block: block.start, row_blocks(5, 1, 1)) == [0, 1, 2, 3, 4]


def test_products_keep_to_one_thread_and_get_the_others_back():
    def threads(_=None):
        return {pool["num_threads"] for pool in blocks._blas().info()}

    with blocks._blas().limit(limits=2):
        before = threads()
        assert all(seen <= {1} for seen in map_blocks(threads, row_blocks(20, 1, 1)))
        with pytest.raises(ZeroDivisionError):
            map_blocks(lambda _: 1 / 0, row_blocks(20, 1, 1))
        assert threads() == before


@pytest.mark.parametrize("cores, asked, threads", [(3, "", 3), (1, "4", 1), (6, "2", 2)])
def test_threads_obey_affinity_and_the_environment(monkeypatch, cores, asked, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert thread_count() == threads
