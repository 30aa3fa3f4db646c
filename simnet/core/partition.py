"""A division of a graph's nodes into communities."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simnet.core.errors import counted, listing
from simnet.core.types import Array, Ints


@dataclass(frozen=True, eq=False, repr=False)
class Partition:
    """The communities of a graph.

    Attributes
    ----------
    membership
        Each node's community, in node order. 0 is the largest.
    ids
        The node ids, in the same order.
    methods
        What found the communities: the method string and the seed.
    """

    membership: Ints
    ids: Array
    methods: dict[str, str] = field(default_factory=dict)

    @cached_property
    def sizes(self) -> Ints:
        """The number of nodes in each community."""
        return np.bincount(self.membership)

    @cached_property
    def communities(self) -> list[set[Hashable]]:
        """The communities as sets of node ids, as networkx takes them."""
        members = self.ids[np.argsort(self.membership, kind="stable")]
        return [set(ids.tolist()) for ids in np.split(members, np.cumsum(self.sizes))[:-1]]

    def __len__(self) -> int:
        return len(self.sizes)

    def __repr__(self) -> str:
        count = counted(len(self), "community", "communities")
        return f"<Partition: {count} of {listing(self.sizes.tolist())} nodes>"


def largest_first(membership: Array) -> Ints:
    """Renumber communities from 0 by falling size. Of equal ones, the earliest node's is first."""
    _, first, codes, sizes = np.unique(
        membership, return_index=True, return_inverse=True, return_counts=True
    )
    numbers: Ints = np.argsort(np.lexsort((first, -sizes)))[codes]
    return numbers
