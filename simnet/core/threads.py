"""Threads that run kernels over blocks of work.

A pool that lasts for one call, unlike Numba's ``parallel=True``, survives ``fork`` and leaves the
main thread free to answer Ctrl-C and to draw progress.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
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
    pool = ThreadPoolExecutor(threads, thread_name_prefix="simnet")

    def in_order(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        # Unlike the pool's own map, this holds only a window of what may be a million tasks.
        window: deque[Future[Any]] = deque()
        for item in items:
            window.append(pool.submit(copy_context().run, function, item))
            if len(window) > _WINDOW * threads:
                yield window.popleft().result()
        while window:
            yield window.popleft().result()

    try:
        yield in_order
    finally:
        pool.shutdown(cancel_futures=True)


def blocks(count: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(count)`` into (start, stop) pairs of at most ``size``."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
