"""Work through many rows a block at a time, so that temporary arrays stay small."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

BLOCK_NUMBERS = 2**16  # half a megabyte of float64: about the size of a core's own cache
MOST_THREADS = 8  # more would only queue for Python's interpreter lock

_limited = Lock()  # held by the one caller that will give BLAS its threads back


def row_blocks(n_rows: int, numbers_per_row: int, numbers: int = BLOCK_NUMBERS) -> list[slice]:
    """Slices of even size that cover n_rows, each holding at most about `numbers` numbers."""
    count = -(-n_rows // max(1, numbers // max(1, numbers_per_row)))
    return [slice(i * n_rows // count, (i + 1) * n_rows // count) for i in range(count)]


def map_blocks(work: Callable[[slice], T], blocks: Sequence[slice]) -> list[T]:
    """The result of `work` on each block, with a thread for each core."""
    if len(blocks) < 2 or (threads := min(thread_count(), len(blocks))) == 1:
        return [work(block) for block in blocks]
    with serial_products():
        return _share(work, blocks, threads)


def add_blocks(work: Callable[[slice], tuple[Any, ...]], blocks: Sequence[slice]) -> list[Any]:
    """The total over the blocks of each thing that `work` returns."""
    parts: list[Any] = []
    for start in range(0, len(blocks), 2 * MOST_THREADS):  # so that few parts are held at once
        parts += map_blocks(work, blocks[start : start + 2 * MOST_THREADS])
        parts = [[sum(rest, first) for first, *rest in zip(*parts, strict=True)]]
    return parts[0]


def extremes(X: Any) -> tuple[float, float]:
    """The least and the greatest number in X (n, d), reading it only once. NaN if it holds one."""
    blocks = row_blocks(len(X), X.shape[1], 2**20)
    ends = np.array(map_blocks(lambda block: (X[block].min(), X[block].max()), blocks))
    return float(ends.min()), float(ends.max())


@contextmanager
def serial_products() -> Iterator[None]:
    """Keep each matrix product to one thread, in code that shares its work out by `map_blocks`.

    The threads of NumPy's BLAS spin for a while after each product, on cores that ours need.
    """
    with ExitStack() as stack:
        if thread_count() > 1 and _limited.acquire(blocking=False):
            stack.callback(_limited.release)
            stack.enter_context(_blas().limit())  # first, so that Ctrl+C cannot skip the way back
            _blas().limit(limits=1)
        yield


def _share(work: Callable[[slice], T], blocks: Sequence[slice], threads: int) -> list[T]:
    """The caller and some helpers each take the next block that is waiting.

    An error or Ctrl+C drops the blocks that have not begun, and waits for those that have.
    """
    stop, results = [None] * threads, {}
    waiting = deque([*enumerate(blocks), *stop])

    def drain() -> None:
        try:
            for i, block in iter(waiting.popleft, None):
                results[i] = work(block)
        finally:
            waiting.extendleft(stop)

    helpers: list[Future[None]] = []
    try:
        with suppress(RuntimeError):  # no thread can start once Python has begun to exit
            helpers.extend(_pool(os.getpid()).submit(drain) for _ in range(threads - 1))
        drain()
    finally:
        waiting.extendleft(stop)
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    if error := next(filter(None, errors), None):
        raise error
    return [results.pop(i) for i in range(len(blocks))]  # a cancelled helper still holds the dict


@cache
def _blas() -> Any:
    """The control of BLAS's threads. None in a browser, which has NumPy alone and no threads."""
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:
        return None
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(MOST_THREADS, thread_name_prefix=__name__)


def usable_cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """One thread for each usable core, and at most OMP_NUM_THREADS."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    count = min(usable_cores(), int(asked) if asked.isdecimal() else MOST_THREADS)
    return count if count > 1 and _blas() is not None else 1
