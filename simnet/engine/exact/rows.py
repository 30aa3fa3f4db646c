"""The rows that a search runs on, and which of their pairs can never be edges."""

from dataclasses import dataclass

import numpy as np

from simnet.core.types import Ints
from simnet.engine.exact.evaluator import Evaluator


@dataclass(frozen=True)
class Rows:
    """The rows that a search runs on.

    Attributes
    ----------
    numbers
        Each row's number in the whole table, which settles ties.
    exclusions
        Two int32 columns. Rows that agree in either are never a pair: replicates of one sample,
        or nodes of one component when the search is for edges between components.
    split
        If given, every pair has one row before this one, and one from it on.
    """

    evaluator: Evaluator
    numbers: Ints
    exclusions: Ints
    split: int | None = None

    @property
    def count(self) -> int:
        return len(self.numbers)

    @property
    def sides(self) -> list[tuple[int, int]]:
        split = self.split
        return [(0, self.count)] if split is None else [(0, split), (split, self.count)]

    def by_side(self, ascending: Ints) -> list[tuple[int, int, int]]:
        """Cut ascending queries into ranges, each with the side that its candidates are on."""
        if self.split is None:
            return [(0, len(ascending), 0)]
        cut = int(np.searchsorted(ascending, self.split))
        return [part for part in ((0, cut, 1), (cut, len(ascending), 0)) if part[0] < part[1]]


def all_rows(evaluator: Evaluator, split: int | None = None) -> Rows:
    """All of an evaluator's rows, each free to join any other."""
    numbers = np.arange(evaluator.count, dtype=np.int32)
    return Rows(evaluator, numbers, np.column_stack([numbers, numbers]), split)
