"""The two forms in which a search answers: an edge list, and each row's neighbours."""

from typing import NamedTuple

import numpy as np

from simnet.core.types import Array, Floats, Ints


class TooManyEdges(Exception):
    """A search found more pairs than it was allowed."""


class Edges(NamedTuple):
    """Pairs of rows with their keys, in no fixed order."""

    sources: Ints
    targets: Ints
    keys: Floats

    @classmethod
    def joined(cls, parts: "list[Edges]") -> "Edges":
        """Several lists as one."""
        none = cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def only(self, chosen: Array) -> "Edges":
        """The pairs that a mask or a list of positions chooses."""
        return Edges(self.sources[chosen], self.targets[chosen], self.keys[chosen])

    def directed_codes(self) -> Ints:
        """A number for each pair, different for its two directions."""
        return self.sources.astype(np.int64) << 32 | self.targets

    def once_each(self) -> "Edges":
        """Drop a pair's second direction."""
        ends = (self.sources, self.targets)
        upward = Edges(np.minimum(*ends), np.maximum(*ends), self.keys)
        return upward.only(np.unique(upward.directed_codes(), return_index=True)[1])


class Neighbours(NamedTuple):
    """For each query, its neighbours' rows and keys, best first, then -1 and minus infinity."""

    rows: Ints
    keys: Floats

    def edges(self, queries: Ints) -> Edges:
        """The same pairs as a list, given the row of each query."""
        if (self.rows[:, -1:] >= 0).all():
            sources = np.repeat(queries, self.rows.shape[1])
            return Edges(sources, self.rows.ravel(), self.keys.ravel())
        found = self.rows >= 0
        return Edges(np.repeat(queries, found.sum(axis=1)), self.rows[found], self.keys[found])
