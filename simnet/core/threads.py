"""Threads that run kernels over blocks of work.

A pool that lasts for one call, unlike Numba's ``parallel=True``, survives ``fork``, and the
calling thread answers Ctrl-C and draws progress between its tasks.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import copy_context
from functools import partial
from numbers import Integral
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from simnet.core import cgroups
from simnet.core.errors import SimnetError

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_WINDOW = 64


def thread_count(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``: None and -1 mean all usable cores, -2 all but one, as in scikit-learn."""
    listed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = math.ceil(min(listed or 1, cgroups.core_quota()))
    if n_jobs is None:
        return cores
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise SimnetError(f"n_jobs must be a number of threads, or None for all; got {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, cores + 1 + int(n_jobs))


def require_a_thread() -> None:
    """Raise if no thread can be started, where Arrow or OpenBLAS would end the process instead."""
    try:
        threading.Thread().start()
    except RuntimeError:
        raise SimnetError(
            "The system lets this process start no thread, and reading a table needs one. Raise "
            "the limit on processes (ulimit -u, or the container's), or lower ulimit -s."
        ) from None


@contextmanager
def thread_map(threads: int) -> Iterator[Mapper]:
    """Yield a ``map`` that runs on threads. On an error, work not yet started is dropped."""
    if threads == 1:
        yield map
        return
    with closing(_Pool(threads)) as pool:
        yield pool.map


class Team(NamedTuple):
    """A ``map`` with the number of its threads, for work that is cut to suit them."""

    map: Mapper = map
    size: int = 1

    def run(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        return list(self.map(function, items))

    def shares(self, count: int, least: int) -> list[tuple[int, int]]:
        """Cut ``range(count)`` into two parts for each thread, none shorter than ``least``."""
        return blocks(count, max(-(-count // (2 * self.size)), least))


class _Task:
    """One call. ``unfinished`` is held until it has a result or an error."""

    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self._context, self._call = copy_context(), partial(function, item)
        self._result: Any = None
        self._error: BaseException | None = None
        self.unfinished = threading.Lock()
        self.unfinished.acquire()

    def run(self, kept_for_later: type[BaseException]) -> None:
        try:
            self._result = self._context.run(self._call)
        except kept_for_later as error:
            self._error = error
        finally:
            self.unfinished.release()

    def result(self) -> Any:
        with self.unfinished:
            if self._error is not None:
                raise self._error
            return self._result


class _Pool:
    """The caller is one of the threads, so the work gets done even if no other can be started.

    Handing out a task holds the GIL, and takes several times as long in ``ThreadPoolExecutor``.
    """

    def __init__(self, threads: int) -> None:
        self._wanted, self._window = threads - 1, _WINDOW * threads
        self._helpers: list[threading.Thread] = []
        self._waiting: SimpleQueue[_Task | None] = SimpleQueue()

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Yield the results in order, holding only a window of what may be a million tasks."""
        window: deque[_Task] = deque()
        for item in items:
            window.append(_Task(function, item))
            self._waiting.put(window[-1])
            if len(self._helpers) < min(self._wanted, len(window)):
                self._start_helper()
            if len(window) > self._window:
                yield self._finish(window.popleft())
        while window:
            yield self._finish(window.popleft())

    def close(self) -> None:
        while self._next_task():
            pass
        for _ in self._helpers:
            self._waiting.put(None)
        for helper in self._helpers:
            helper.join()

    def _start_helper(self) -> None:
        helper = threading.Thread(target=self._help, name="simnet", daemon=True)
        try:
            helper.start()
            self._helpers.append(helper)
        except RuntimeError:  # The system allows no more threads.
            self._wanted = 0

    def _help(self) -> None:
        while task := self._waiting.get():
            task.run(BaseException)

    def _next_task(self) -> _Task | None:
        try:
            return self._waiting.get_nowait()
        except Empty:
            return None

    def _finish(self, task: _Task) -> Any:
        # The caller takes tasks instead of sleeping, since waking it costs more than a short one.
        while task.unfinished.locked() and (other := self._next_task()):
            other.run(Exception)
        return task.result()


def blocks(count: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(count)`` into (start, stop) pairs of at most ``size``."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
