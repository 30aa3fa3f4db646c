"""The weighted edge list that community methods work on, its aggregation, and igraph's seed."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from simnet.core.libraries import bare_igraph
from simnet.core.network import Network
from simnet.core.types import Array, Floats, Ints, Sparse

if TYPE_CHECKING:
    import igraph

_GENERATOR_LOCK = threading.Lock()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    """Give igraph a generator of its own, then its default again. It has one for the process."""
    import igraph

    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)


@dataclass(frozen=True, eq=False)
class WeightedGraph:
    """Each edge once, with weights in units of their mean.

    The libraries compare gains with fixed tolerances and multiply strengths together, so their
    results would otherwise depend on the unit of the weights.
    """

    n_nodes: int
    sources: Ints
    targets: Ints
    weights: Floats
    #: The mean of the original weights.
    unit: float

    @classmethod
    def of(cls, network: Network) -> "WeightedGraph":
        """Take the edges of a network."""
        return cls.of_edges(network.n_nodes, *network.edges())

    @classmethod
    def of_edges(
        cls, n_nodes: int, sources: Ints, targets: Ints, weights: Floats
    ) -> "WeightedGraph":
        """Take each edge once, with weights in any unit."""
        if not len(weights):
            return cls(n_nodes, sources, targets, weights, 1.0)
        largest = weights.max()
        weights = weights / largest
        mean = weights.mean()
        weights = np.maximum(weights / mean, np.finfo(np.float64).tiny)
        return cls(n_nodes, sources, targets, weights, float(mean * largest))

    @cached_property
    def strengths(self) -> Floats:
        """The sum of the weights at each node. A self-loop counts twice."""
        at_sources = np.bincount(self.sources, self.weights, self.n_nodes)
        return np.add(
            at_sources, np.bincount(self.targets, self.weights, self.n_nodes), dtype=float
        )

    @cached_property
    def igraph(self) -> "igraph.Graph":
        """The igraph graph, with the edge attribute ``weight``."""
        return bare_igraph(self.n_nodes, self.sources, self.targets, self.weights)

    def adjacency(self) -> Sparse:
        """The symmetric array of the weights."""
        apart = self.sources != self.targets
        ends = np.r_[self.sources, self.targets[apart]], np.r_[self.targets, self.sources[apart]]
        return csr_array((np.r_[self.weights, self.weights[apart]], ends), (self.n_nodes,) * 2)

    def components(self, edges: Array | slice = slice(None)) -> Ints:
        """Number the connected components, along all edges or those in a mask."""
        from scipy.sparse.csgraph import connected_components

        ends = self.sources[edges], self.targets[edges]
        links = csr_array((self.weights[edges], ends), shape=(self.n_nodes, self.n_nodes))
        return connected_components(links, directed=False)[1]

    def inside(self, membership: Ints) -> Array:
        """Mark the edges that stay within a community."""
        same: Array = membership[self.sources] == membership[self.targets]
        return same

    def merged(self, membership: Ints) -> "WeightedGraph":
        """Make each community a node, with its inner weight as a self-loop. Modularity is kept."""
        count = int(membership.max()) + 1
        ends = membership[self.sources], membership[self.targets]
        upper = np.minimum(*ends), np.maximum(*ends)
        sums = csr_array((self.weights, upper), shape=(count, count)).tocoo()
        return WeightedGraph(count, sums.row, sums.col, sums.data, self.unit)

    def within(self, kept: Array) -> "WeightedGraph":
        """Keep the components whose nodes are in a mask."""
        if kept.all():
            return self
        numbers, edges = np.cumsum(kept) - 1, kept[self.sources]
        return replace(
            self,
            n_nodes=int(kept.sum()),
            sources=numbers[self.sources[edges]],
            targets=numbers[self.targets[edges]],
            weights=self.weights[edges],
        )

    def linked(self) -> "WeightedGraph":
        """Leave out the nodes that have no edge."""
        return self.within(self.strengths > 0)

    def with_lone_nodes(self, of_linked: Ints) -> Ints:
        """Extend a membership of ``linked``: each other node is a community of its own."""
        membership = np.arange(self.n_nodes) + self.n_nodes
        membership[self.strengths > 0] = of_linked
        return membership
