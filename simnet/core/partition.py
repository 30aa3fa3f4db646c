"""A division of a graph's nodes into communities."""

from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import align, free_name, object_array
from simnet.core.errors import SimnetError, counted, listing
from simnet.core.scale_tree import other_scales, tree_lines
from simnet.core.types import Array, Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class Partition:
    """The communities of a graph.

    ``find_communities`` and ``discover`` make one.

    Attributes
    ----------
    membership
        Each node's community, in node order. 0 is the largest.
    ids
        The node ids, in the same order.
    methods
        What found the communities: the method string and the seed.
    stability
        How well the whole partition comes back when the nodes are resampled: its mean ARI with the
        resamples' partitions, from 0 to 1. ``auto``, ``discover`` and ``compare_communities``
        measure it. Otherwise it is None, like the next two.
    stabilities
        The same for each community: its mean Jaccard index with its best match in each resample.
        NaN for a lone node.
    confidence
        For each node, the share of the resamples that put it in its community's best match.
    scales
        The partitions at other scales, best first, each with its own stabilities.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> partition = sn.find_communities(nx.barbell_graph(3, 0))
    >>> len(partition), partition.membership
    (2, array([0, 0, 0, 1, 1, 1]))
    >>> partition.communities
    [{0, 1, 2}, {3, 4, 5}]
    """

    membership: Ints
    ids: Array
    methods: dict[str, str] = field(default_factory=dict)
    stability: float | None = None
    stabilities: Floats | None = None
    confidence: Floats | None = None
    scales: tuple["Partition", ...] = ()

    @cached_property
    def sizes(self) -> Ints:
        """The number of nodes in each community."""
        return np.bincount(self.membership)

    @property
    def n_groups(self) -> int:
        """The number of communities of more than one node. ``len`` counts lone nodes too."""
        return int(np.count_nonzero(self.sizes > 1))

    @cached_property
    def communities(self) -> list[set[Hashable]]:
        """The communities as sets of node ids, as networkx takes them."""
        members = self.ids[np.argsort(self.membership, kind="stable")]
        return [set(ids.tolist()) for ids in np.split(members, np.cumsum(self.sizes))[:-1]]

    def to_series(self) -> "pd.Series[int]":
        """Each node's community, indexed by its id."""
        index = pd.Index(self.ids, name="id", tupleize_cols=False)
        return pd.Series(self.membership, index, name="community", copy=True)

    def by_scale(self) -> dict[str, "Partition"]:
        """This partition and its other scales, by the names of their columns in a graph file.

        Examples
        --------
        >>> import networkx as nx, simnet as sn
        >>> list(sn.find_communities(nx.ring_of_cliques(4, 8)).by_scale())
        ['community', 'community of 2']
        """
        named = {"community": self}
        for scale in self.scales:
            named[free_name(f"community of {scale.n_groups}", named)] = scale
        return named

    def tree(self) -> str:
        """Draw the scales that nest as a small tree, with each community's size and stability."""
        return "\n".join(tree_lines([self, *self.scales]))

    def counted(self, noun: str = "node") -> str:
        """Say how many communities there are, and apart from them how many lone nodes."""
        lone = np.count_nonzero(self.sizes == 1)
        besides = f" and {counted(int(lone), f'lone {noun}')}" if lone else ""
        return counted(self.n_groups, "community", "communities") + besides

    def __len__(self) -> int:
        return len(self.sizes)

    def _repr_html_(self) -> str:
        from simnet.core.display import MOST_ROWS, card

        shown = np.flatnonzero(self.sizes > 1)[:MOST_ROWS]
        table = pd.DataFrame({"community": shown, "size": self.sizes[shown]})
        if self.stabilities is not None:
            table["stability"] = self.stabilities[shown].round(2)
        table["members"] = [listing(self.ids[self.membership == number], 5) for number in shown]
        measured = {} if self.stability is None else {"stability": f"{self.stability:.2f}"}
        return card(
            "Partition",
            f"{self.counted()} of {counted(len(self.ids), 'node')}",
            facts=self.methods | measured,
            table=table,
            shape=(self.n_groups, table.shape[1]),
            notes=other_scales(self.scales),
        )

    def __repr__(self) -> str:
        count, joined, lone = self.counted().partition(" and ")
        sizes = f" of {listing(self.sizes[self.sizes > 1].tolist())} nodes" * bool(self.n_groups)
        return f"<Partition: {count}{sizes}{joined}{lone}>"


def largest_first(membership: Array) -> Ints:
    """Renumber communities from 0 by falling size. Of equal ones, the earliest node's is first."""
    _, first, codes, sizes = np.unique(
        membership, return_index=True, return_inverse=True, return_counts=True
    )
    numbers: Ints = np.argsort(np.lexsort((first, -sizes)))[codes]
    return numbers


def as_partition(partition: Any, ids: Array) -> Partition:
    """Take communities in any usual form, and put them in the order of ``ids``.

    A Partition, a Series, a ``{node: community}`` mapping and sets of nodes, in a list or mapping,
    are matched by id. A label for each node, or an igraph clustering, is matched by position.
    Numbers that run from 0 and skip none are kept; other labels are numbered by falling size.

    Examples
    --------
    >>> as_partition([{"c"}, {"a", "b"}], np.array(["a", "b", "c"])).membership
    array([0, 0, 1])
    """
    if isinstance(partition, Partition):
        if partition.ids is ids:
            return partition
        return _reordered(partition, _positions(partition.ids, ids), ids)
    if isinstance(partition, Mapping) and partition and all(map(_is_node_set, partition.values())):
        return as_partition(list(partition.values()), ids)
    if isinstance(partition, Mapping | pd.Series):
        column = align(partition, ids, "partition")
    elif hasattr(partition, "membership"):
        column = align(partition.membership, ids, "partition")
    elif isinstance(partition, Iterable) and not (
        isinstance(partition, str) or hasattr(partition, "__array__")
    ):
        items = list(partition)
        if items and all(map(_is_node_set, items)):
            numbers = np.repeat(np.arange(len(items)), [len(item) for item in items])
            members = object_array(chain.from_iterable(items))
            return Partition(largest_first(numbers[_positions(members, ids)]), ids)
        if isinstance(partition, Set):
            raise SimnetError("partition is one set of nodes. Give a set for each community.")
        column = align(items, ids, "partition")
    else:
        column = align(partition, ids, "partition")
    return Partition(_numbered(column, ids), ids)


def _reordered(partition: Partition, positions: Ints, ids: Array) -> Partition:
    return replace(
        partition,
        membership=partition.membership[positions],
        ids=ids,
        confidence=None if partition.confidence is None else partition.confidence[positions],
        scales=tuple(_reordered(scale, positions, ids) for scale in partition.scales),
    )


def _is_node_set(item: object) -> bool:
    return isinstance(item, Set | list | range | np.ndarray)


def _numbered(column: Array, ids: Array) -> Ints:
    codes, names = pd.factorize(column)
    _refuse("gives no community to", ids[codes < 0])
    if set(names) == set(range(len(names))):
        return column.astype(np.int64)
    return largest_first(codes)


def _positions(members: Array, ids: Array) -> Ints:
    """Find each id among the members, which must hold every id once and nothing else."""
    given, wanted = (pd.Index(nodes, tupleize_cols=False) for nodes in (members, ids))
    _refuse("has more than one community for", members[given.duplicated()])
    _refuse("names, though the graph has no such id,", members[wanted.get_indexer(given) < 0])
    positions: Ints = given.get_indexer(wanted)
    _refuse("gives no community to", ids[positions < 0])
    return positions


def _refuse(fault: str, nodes: Array) -> None:
    if len(nodes):
        raise SimnetError(
            f"The partition {fault} {counted(len(nodes), 'node')}: "
            f"{listing([repr(node) for node in nodes.tolist()], 3)}. "
            "Put each node of the graph in exactly one community."
        )
