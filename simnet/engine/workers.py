"""Run the engine's tasks on threads, with progress."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from simnet.core.progress import progress
from simnet.core.threads import blocks, thread_map
from simnet.core.types import Array

T = TypeVar("T")

#: Pair-features in one task: well under a second, so that Ctrl-C is answered.
TASK_WORK = 2e9
# Enough work to outweigh the cost of a task, and little enough to stay in the cache.
_VALUES_PER_TASK = 2**19


@dataclass(frozen=True)
class Workers:
    threads: int

    def run(
        self,
        function: Callable[..., T],
        tasks: Sequence[tuple[Any, ...]],
        description: str | None = None,
        costs: Sequence[float] | None = None,
        collect: Callable[[T], None] | None = None,
    ) -> list[T]:
        """Call the function with each task's arguments.

        The results are returned in order, or else given to ``collect`` in order, on this thread.
        """
        costs, threads = costs or [1.0] * len(tasks), max(1, min(self.threads, len(tasks)))
        results: list[T] = []
        with progress(description, sum(costs)) as advance, thread_map(threads) as run:
            for cost, result in zip(costs, run(lambda task: function(*task), tasks), strict=True):
                (collect or results.append)(result)
                advance(cost)
        return results

    def over_rows(
        self,
        function: Callable[[int, int], T],
        count: int,
        cost: float,
        description: str | None = None,
    ) -> list[T]:
        """Call the function on ranges of ``count`` rows, each row costing about ``cost`` values."""
        return self.run(function, blocks(count, int(_VALUES_PER_TASK / cost) + 1), description)

    def filled(self, count: int, line: Array) -> Array:
        """``count`` copies of a line. Fresh memory is slow to touch, so the threads share that."""
        made = np.empty((count, len(line)), line.dtype)
        self.over_rows(
            lambda start, stop: np.copyto(made[start:stop], line), count, len(line) / 4 + 1
        )
        return made
