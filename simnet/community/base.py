"""The base class of community detection methods, and the list of them by name."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from simnet.community.graph import WeightedGraph
from simnet.core.errors import SimnetError, counted
from simnet.core.methods import Family, Method
from simnet.core.network import Network
from simnet.core.parameters import Number
from simnet.core.partition import Partition, largest_first
from simnet.core.types import Array, Ints

COUNT = Number(at_least=1, whole=True)
RESOLUTION = Number(at_least=0)


@dataclass(frozen=True)
class CommunityMethod(Method, ABC):
    """A way to divide a graph into communities.

    A subclass is a frozen dataclass with a ``name`` and a method ``divide``.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> import networkx as nx, simnet as sn
    >>> @dataclass(frozen=True)
    ... class Components(sn.community.CommunityMethod):
    ...     name = "components"
    ...     def divide(self, graph, seed):
    ...         return graph.components()
    >>> sn.find_communities(nx.Graph([(0, 1), (2, 3), (3, 4)]), Components())
    <Partition: 2 communities of 3, 2 nodes>
    """

    @abstractmethod
    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        """Number each node's community from 0, in any order. Every node has an edge."""

    def partition(self, network: Network, seed: int, n_jobs: int | None) -> Partition:
        """Divide a whole network. A node without edges is a community of its own."""
        return self.record(self.divide_all(WeightedGraph.of(network), seed), network.ids, seed)

    def divide_all(self, graph: WeightedGraph, seed: int) -> Ints:
        """``divide``, for a graph that may have nodes without edges."""
        if not len(graph.weights):
            return np.arange(graph.n_nodes)
        return graph.with_lone_nodes(self.divide(graph.linked(), seed))

    def record(self, membership: Ints, ids: Array, seed: int) -> Partition:
        """Make the Partition that says how it was found."""
        methods = {"communities": str(self), "communities_seed": str(seed)}
        return Partition(largest_first(membership), ids, methods)


COMMUNITIES: Family[CommunityMethod] = Family(
    "community method", CommunityMethod, example="leiden:resolution=0.5"
)


def require_count(method: CommunityMethod, count: int, pieces: int, n_nodes: int) -> None:
    """Refuse a number of communities that would join unrelated pieces, or outnumber the nodes."""
    if count > n_nodes:
        raise SimnetError(
            f"{method} asks for more communities than the {counted(n_nodes, 'node')} with edges. "
            "Lower the count."
        )
    if count < pieces:
        raise SimnetError(
            f"{method} cannot be met: the graph falls into {pieces:,} pieces with nothing to join "
            f"them by. Ask for a count of at least {pieces}, or build a denser graph; "
            "knn:15+mst joins every piece that has any similarity to another."
        )
