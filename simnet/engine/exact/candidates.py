"""What every device does for a search: it names the pairs that might matter."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simnet.core.types import Array, Floats, Ints
from simnet.engine.exact.evaluator import Evaluator
from simnet.engine.exact.shortlists import Shortlists, new_shortlists, score_limits

SEARCHING = "Finding neighbours"

#: Takes queries and their candidates, as rows. It is called on several threads.
Consumer = Callable[[Ints, Ints], None]


@dataclass(frozen=True)
class Rows:
    """The rows that a search runs on.

    Attributes
    ----------
    numbers
        Each row's number in the whole table, which settles ties.
    groups
        Two int32 columns. Rows that agree in either are never a pair.
    split
        If given, every pair has one row before this one, and one from it on.
    """

    evaluator: Evaluator
    numbers: Ints
    groups: Ints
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


class Shortlisted(NamedTuple):
    """Shortlists, with the row at each position. Lists of rows that weren't asked for are empty."""

    lists: Shortlists
    order: Ints


class Nominator(ABC):
    """Scores pairs in float32, with a known bound on the error. Queries come in ascending order."""

    #: Rounding raises a score by at most this share of it, plus the ``slack`` of either row.
    relative: float
    slack: Floats
    #: Rows among which is one end of the farthest pair, if a search happened to meet every pair.
    far_rows: Ints | None = None

    @abstractmethod
    def exact_scores(self, keys: Floats) -> Floats:
        """The scores that pairs with these keys would have without rounding."""

    @abstractmethod
    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        """List each query's k best candidates whose keys may reach its floor, and near ties."""

    @abstractmethod
    def nominate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        """Pass on every pair whose key may reach its query's floor.

        With ``once``, all rows are queries with one floor, and each pair comes in one direction.
        """

    def limits(self, queries: Ints, floors: Floats) -> Array:
        """The highest score of a pair that reaches each query's floor."""
        limits = score_limits(self.exact_scores(floors), self.relative, self.slack[queries])
        limits[floors == np.inf] = -np.inf
        return limits

    def _lists(
        self, positions: Ints, queries: Ints, floors: Floats, k: int = 0, capacity: int = 0
    ) -> Shortlists:
        limits, slack = self.limits(queries, floors), self.slack[queries]
        return new_shortlists(positions, limits, slack, self.relative, k, capacity)


def ungrouped(evaluator: Evaluator, split: int | None = None) -> Rows:
    """All of an evaluator's rows, each free to join any other."""
    numbers = np.arange(evaluator.count, dtype=np.int32)
    return Rows(evaluator, numbers, np.column_stack([numbers, numbers]), split)
