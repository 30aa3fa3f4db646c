"""The first step of a search: a candidate generator names the pairs that might be edges.

It may name too many, but never too few, so it changes the time that a search takes and not its
result. The approximate search's generator is the one exception.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simnet.core.types import Array, Floats, Ints
from simnet.engine.exact.shortlists import Shortlists, new_shortlists, score_limits
from simnet.engine.routes import Route
from simnet.engine.workers import Workers

SEARCHING = "Finding neighbours"

#: Takes queries and their candidates, as rows. It is called on several threads.
Consumer = Callable[[Ints, Ints], None]


class Shortlisted(NamedTuple):
    """Shortlists, with the row at each position. Lists of rows that weren't asked for are empty.

    If every pair was met, ``spans`` has a distance for each row: no pair is longer than the spans
    of both its rows.
    """

    lists: Shortlists
    order: Ints
    spans: Floats | None = None


class CandidateGenerator(ABC):
    """Scores pairs in float32, with a known bound on the error. Queries come in ascending order."""

    route: Route
    #: Rounding raises a score by at most this share of it, plus the ``slack`` of either row.
    relative: float
    slack: Floats
    _workers: Workers

    @abstractmethod
    def exact_scores(self, keys: Floats) -> Floats:
        """The scores that pairs with these keys would have without rounding."""

    @abstractmethod
    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        """List each query's k best candidates whose keys may reach its floor, and near ties."""

    @abstractmethod
    def generate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        """Pass on every pair whose key may reach its query's floor.

        With ``once``, all rows are queries with one floor, and each pair comes in one direction.
        """

    @cached_property
    def finer(self) -> "CandidateGenerator | None":
        """A generator with a smaller error, for a table on which this one rules out too little."""
        return None

    def limits(self, queries: Ints, floors: Floats) -> Array:
        """The highest score of a pair that reaches each query's floor."""
        limits = np.empty(len(queries), np.float32)

        def fill(start: int, stop: int) -> None:
            some, slack = floors[start:stop], self.slack[queries[start:stop]]
            limits[start:stop] = score_limits(self.exact_scores(some), self.relative, slack)
            limits[start:stop][some == np.inf] = -np.inf

        self._workers.over_rows(fill, len(queries), 8)
        return limits

    def _lists(
        self, positions: Ints, queries: Ints, floors: Floats, k: int = 0, capacity: int = 0
    ) -> Shortlists:
        limits, slack = self.limits(queries, floors), self.slack[queries]
        return new_shortlists(positions, limits, slack, self.relative, k, capacity, self._workers)
