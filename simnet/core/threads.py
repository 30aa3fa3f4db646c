"""Threads that run kernels over blocks of work.

A pool that lasts for one call, unlike Numba's ``parallel=True``, survives ``fork``, and the
calling thread answers Ctrl-C and draws progress between its tasks.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from numbers import Integral
from typing import Any

from simnet.core.errors import SimnetError

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_WINDOW = 64


def thread_count(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``: None and -1 mean all cores, -2 all but one, as in scikit-learn."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if n_jobs is None:
        return cores or 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise SimnetError(f"n_jobs must be a number of threads, or None for all; got {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, (cores or 1) + 1 + int(n_jobs))


@contextmanager
def thread_map(threads: int) -> Iterator[Mapper]:
    """Yield a ``map`` that runs on threads. On an error, work not yet started is dropped."""
    if threads == 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads - 1, thread_name_prefix="simnet")
    try:
        yield partial(_in_order, pool, _WINDOW * threads)
    finally:
        pool.shutdown(cancel_futures=True)


def _in_order(
    pool: ThreadPoolExecutor, most: int, function: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """Unlike the pool's own map, this holds only a window of what may be a million tasks."""
    window: deque[Future[Any]] = deque()
    untried: deque[tuple[Future[Any], Any]] = deque()
    done_here: dict[Future[Any], Any] = {}

    def oldest() -> Any:
        # The caller takes tasks instead of sleeping, since waking it costs more than a short one.
        while untried and not window[0].done():
            future, item = untried.popleft()
            if future.cancel():
                done_here[future] = function(item)
        future = window.popleft()
        if len(untried) > len(window):
            untried.popleft()
        return done_here.pop(future) if future.cancelled() else future.result()

    for item in items:
        window.append(pool.submit(copy_context().run, function, item))
        untried.append((window[-1], item))
        if len(window) > most:
            yield oldest()
    while window:
        yield oldest()


def blocks(count: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(count)`` into (start, stop) pairs of at most ``size``."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
