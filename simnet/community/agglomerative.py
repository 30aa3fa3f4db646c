"""Agglomerative clustering of a graph's nodes, and its dendrogram."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simnet.community.base import COMMUNITIES, COUNT, CommunityMethod, require_count
from simnet.community.graph import WeightedGraph
from simnet.community.merging import best_stop
from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError, counted
from simnet.core.memory import require_memory
from simnet.core.parameters import OneOf, parameter
from simnet.core.types import Array, Floats, Ints


@COMMUNITIES.register
@dataclass(frozen=True)
class Agglomerative(CommunityMethod):
    """Merge the two most similar communities, again and again. Needs 8 N² bytes.

    The similarity of two communities is the mean (``average``), the largest (``single``) or the
    least (``complete``) weight over their pairs of nodes, with 0 for a pair without an edge.
    Merging stops at ``count`` communities, or else at the highest modularity.

    Parameters
    ----------
    count
        The number of communities, not counting nodes without edges.
    linkage
        ``"average"``, ``"single"`` or ``"complete"``.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> len(sn.find_communities(nx.karate_club_graph(), "agglomerative:count=2"))
    2

    References
    ----------
    Müllner, *Modern hierarchical, agglomerative clustering algorithms*, arXiv:1109.2378 (2011).
    """

    name = "agglomerative"
    count: int | None = parameter(COUNT, None)
    linkage: str = parameter(OneOf(("average", "single", "complete")), "average")

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        from scipy.cluster.hierarchy import fcluster

        n = graph.n_nodes
        if n == 1:
            require_count(self, self.count or 1, 1, 1)
            return np.zeros(1, dtype=np.int64)
        tree, similarities = _merges(graph, self.linkage)
        possible = int(np.count_nonzero(similarities))
        if self.count is None:
            merges = best_stop(graph, tree[:possible, :2].astype(np.int64))
        else:
            require_count(self, self.count, n - possible, n)
            merges = n - self.count
        return fcluster(tree, merges, criterion="distance") - 1


@dataclass(frozen=True, eq=False, repr=False)
class Dendrogram:
    """Every merge of agglomerative clustering.

    Attributes
    ----------
    linkage
        SciPy's linkage matrix, which ``scipy.cluster.hierarchy.dendrogram`` draws. A merge's height
        is 1 - similarity; where weights exceed 1, the largest weight takes the place of 1.
    similarities
        The similarity at each merge, without the rounding of that subtraction.
    ids, labels
        The id and the category of each leaf, in node order. ``labels`` is None if there are none.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> path = nx.Graph([(0, 1, {"weight": 0.75}), (1, 2, {"weight": 0.5})])
    >>> sn.community.build_dendrogram(path, "single").similarities
    array([0.75, 0.5 ])
    """

    linkage: Floats
    similarities: Floats
    ids: Array
    labels: Array | None

    def __repr__(self) -> str:
        return f"<Dendrogram: {counted(len(self.ids), 'leaf', 'leaves')}>"


def build_dendrogram(
    graph: Any, linkage: str = "average", *, weight: Hashable | None = "weight"
) -> Dendrogram:
    """Make the whole tree that the community method ``agglomerative`` cuts.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph. A pair without an edge counts 0.
    linkage
        ``"average"``, ``"single"`` or ``"complete"``.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> path = nx.Graph([(0, 1, {"weight": 0.75}), (1, 2, {"weight": 0.5})])
    >>> sn.community.build_dendrogram(path).linkage
    array([[0.  , 1.  , 0.25, 2.  ],
           [2.  , 3.  , 0.75, 3.  ]])

    References
    ----------
    Müllner, *Modern hierarchical, agglomerative clustering algorithms*, arXiv:1109.2378 (2011).
    """
    method, network = Agglomerative(linkage=linkage), as_network(graph, weight)
    if network.n_nodes < 2:
        raise SimnetError("A dendrogram needs a graph of at least two nodes.")
    weighted = WeightedGraph.of(network)
    tree, similarities = _merges(weighted, method.linkage)
    similarities *= weighted.unit
    tree[:, 2] = max(1.0, similarities[0]) - similarities
    return Dendrogram(tree, similarities, network.ids, network.labels)


def _merges(graph: WeightedGraph, linkage: Any) -> tuple[Floats, Floats]:
    """The linkage matrix, with the merges' numbers from 1 as heights, and their similarities."""
    from scipy.cluster import hierarchy

    n = graph.n_nodes
    require_memory(
        8.0 * n * n, f"Agglomerative clustering of {n:,} nodes", "Use leiden, or fewer rows."
    )
    # Negated weights serve as distances: 1 - weight would round all the small ones together.
    distances = np.zeros(n * (n - 1) // 2)
    kept = graph.sources != graph.targets
    rows, columns = graph.sources[kept].astype(np.int64), graph.targets[kept]
    distances[rows * (2 * n - rows - 3) // 2 + columns - 1] = -graph.weights[kept]
    tree = hierarchy.linkage(distances, linkage).astype(np.float64)
    similarities = np.abs(tree[:, 2])
    tree[:, 2] = np.arange(1, n)
    return tree, similarities
