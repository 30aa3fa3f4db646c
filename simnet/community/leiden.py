"""The Leiden method (Traag, Waltman & van Eck, 2019), with each of its objectives."""

from dataclasses import dataclass

import numpy as np

from simnet.community.base import COMMUNITIES, COUNT, RESOLUTION, CommunityMethod, require_count
from simnet.community.graph import WeightedGraph, seeded_igraph
from simnet.core.errors import SimnetError
from simnet.core.parameters import parameter
from simnet.core.types import Ints

ITERATIONS = 2
_SEARCH_STEPS = 16


def leiden(
    graph: WeightedGraph,
    resolution: float,
    seed: int,
    iterations: int = ITERATIONS,
    start: Ints | None = None,
) -> Ints:
    """Maximize modularity at a resolution, from lone nodes or from the membership ``start``."""
    with seeded_igraph(seed):
        # The Potts model, with strengths for node sizes, is modularity with its self-loops.
        found = graph.igraph.community_leiden(
            weights="weight",
            node_weights=graph.strengths.tolist(),
            resolution=resolution / graph.strengths.sum(),
            n_iterations=iterations,
            initial_membership=None if start is None else start.tolist(),
        )
    return np.array(found.membership)


def potts(graph: WeightedGraph, resolution: float, seed: int) -> Ints:
    """Maximize the constant Potts model, at a resolution in the unit of the original weights."""
    # Past the largest weight every node is alone, and the quotient could overflow.
    resolution = min(resolution / graph.unit, 2 * graph.weights.max())
    with seeded_igraph(seed):
        found = graph.igraph.community_leiden("CPM", "weight", resolution, n_iterations=ITERATIONS)
    return np.array(found.membership)


@COMMUNITIES.register
@dataclass(frozen=True)
class Leiden(CommunityMethod):
    """Maximize modularity at a resolution, or at the one that gives a count of communities.

    The objective is ``Σ_c [W_c / W - resolution · (S_c / 2W)²]``, for the weight ``W_c`` inside a
    community and the sum ``S_c`` of its strengths. A higher resolution gives smaller communities.
    Where no resolution gives ``count`` of them, those of the next finer one are merged.

    Parameters
    ----------
    resolution
        The factor in the objective; 1 if neither this nor ``count`` is given.
    count
        The number of communities, not counting nodes without edges.
    iterations
        The passes of the algorithm, each starting from the last partition; by default 2.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> sn.find_communities(nx.barbell_graph(8, 0), sn.community.Leiden(count=2))
    <Partition: 2 communities of 8, 8 nodes>

    References
    ----------
    Traag, Waltman and van Eck, *From Louvain to Leiden: guaranteeing well-connected communities*,
    Scientific Reports 9, 5233 (2019). https://doi.org/10.1038/s41598-019-41695-z

    Reichardt and Bornholdt, *Statistical mechanics of community detection*, Physical Review E 74,
    016110 (2006). https://doi.org/10.1103/PhysRevE.74.016110
    """

    name = "leiden"
    resolution: float | None = parameter(RESOLUTION, None)
    count: int | None = parameter(COUNT, None)
    iterations: int | None = parameter(COUNT, None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.resolution is not None and self.count is not None:
            raise SimnetError("leiden takes a resolution or a count, not both. Keep one.")

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        iterations = self.iterations or ITERATIONS
        if self.count is None:
            return leiden(
                graph, 1 if self.resolution is None else self.resolution, seed, iterations
            )
        components = graph.components()
        pieces = int(components.max()) + 1
        require_count(self, self.count, pieces, graph.n_nodes)
        return components if self.count == pieces else _search(graph, self.count, seed, iterations)


def _search(graph: WeightedGraph, count: int, seed: int, iterations: int) -> Ints:
    low, resolution, high = 0.0, 1.0, np.inf
    finer: Ints = np.arange(graph.n_nodes)
    for _ in range(_SEARCH_STEPS):
        membership = leiden(graph, resolution, seed, iterations)
        if membership.max() + 1 == count:
            return membership
        if membership.max() + 1 < count:
            low = resolution
        else:
            high, finer = resolution, membership
        resolution = high / 8 if low == 0 else min(low * 8, np.sqrt(low * high))
    merges = graph.merged(finer).igraph.community_fastgreedy(weights="weight")
    coarser: Ints = np.array(merges.as_clustering(count).membership)[finer]
    return coarser


@COMMUNITIES.register
@dataclass(frozen=True)
class CPM(CommunityMethod):
    """Leiden on the constant Potts model: communities denser than the resolution.

    The objective is ``Σ_c [W_c - resolution · n_c (n_c - 1) / 2]``, for the weight ``W_c`` inside a
    community of ``n_c`` nodes. The resolution is a weight for each pair of nodes, in the unit of
    the weights; by default the mean over all pairs.

    Parameters
    ----------
    resolution
        The mean weight that the pairs of nodes in a community must exceed.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> len(sn.find_communities(nx.ring_of_cliques(30, 5), "cpm:0.5"))
    30

    References
    ----------
    Traag, Van Dooren and Nesterov, *Narrow scope for resolution-limit-free community detection*,
    Physical Review E 84, 016114 (2011). https://doi.org/10.1103/PhysRevE.84.016114
    """

    name = "cpm"
    resolution: float | None = parameter(RESOLUTION, None)

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        if self.resolution is not None:
            return potts(graph, self.resolution, seed)
        between = graph.weights[graph.sources != graph.targets].sum()
        density = 2 * between / max(graph.n_nodes * (graph.n_nodes - 1), 1)
        return potts(graph, density * graph.unit, seed)


@COMMUNITIES.register
@dataclass(frozen=True)
class Surprise(CommunityMethod):
    """Leiden on asymptotic surprise, which has no parameter and favours small communities.

    The objective is the Kullback-Leibler divergence of the share of the weight that lies inside
    communities from the share of the pairs of nodes that do.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> len(sn.find_communities(nx.ring_of_cliques(30, 5), "surprise"))
    30

    References
    ----------
    Traag, Aldecoa and Delvenne, *Detecting communities using asymptotical surprise*, Physical
    Review E 92, 022816 (2015). https://doi.org/10.1103/PhysRevE.92.022816
    """

    name = "surprise"

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        import leidenalg

        found = leidenalg.find_partition(
            graph.igraph, leidenalg.SurpriseVertexPartition, weights="weight", seed=seed % 2**31
        )
        return np.array(found.membership)
