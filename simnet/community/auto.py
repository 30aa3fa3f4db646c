"""Communities at the scale that the graph itself suggests."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from simnet.community.base import COMMUNITIES, COUNT, CommunityMethod
from simnet.community.graph import WeightedGraph
from simnet.community.stability import HIGHEST, LOWEST, Rated, rate_scales
from simnet.community.sweep import Candidate, Plateau
from simnet.core.conversion import as_network
from simnet.core.parameters import checked
from simnet.core.seeds import as_seed
from simnet.core.types import Array, Ints, Seed


@COMMUNITIES.register
@dataclass(frozen=True)
class Auto(CommunityMethod):
    """Leiden at the most stable scale, with no resolution to choose.

    Three independent runs sweep the resolution ``r`` up to 4. A partition ``P`` from one of them
    scores ``apart(P) · ∫ ARI(P, P_r)^8 · Q_r d(r^(1/8))``, where ``P_r`` is another run's
    partition at ``r``, ``Q_r`` is its modularity there, and ``apart`` is the share of the pairs of
    nodes that ``P`` separates.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> len(sn.find_communities(nx.ring_of_cliques(30, 5), "auto"))
    30
    """

    name = "auto"

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        return next(_scales(graph, seed))[0]


@dataclass(frozen=True)
class Scale(Plateau):
    """A partition that ``auto`` considered: a Plateau with its stability.

    Attributes
    ----------
    partition, low, high, modularity
        As in ``Plateau``.
    stability
        The score by which ``auto`` chooses, from 0 to about 1.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> best = sn.community.find_scales(nx.barbell_graph(5, 0))[0]
    >>> best.partition, round(best.modularity, 2)
    (<Partition: 2 communities of 5, 5 nodes>, 0.45)
    """

    stability: float


def find_scales(
    graph: Any, most: int = 5, rng: Seed = 0, *, weight: Hashable | None = "weight"
) -> list[Scale]:
    """List the ``most`` most stable scales of a graph. The first is what ``auto`` returns.

    No two have the same number of communities. Each one listed costs a run of Leiden.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    most
        The largest number of scales to list.
    rng
        The seed.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> scales = sn.community.find_scales(nx.ring_of_cliques(30, 5), most=1)
    >>> [len(scale.partition) for scale in scales]
    [30]
    """
    limit = checked("most", COUNT, most)
    seed, network = as_seed(rng), as_network(graph, weight)
    weighted = WeightedGraph.of(network)
    if not len(weighted.weights):
        alone = Auto().record(np.arange(network.n_nodes), network.ids, seed)
        return [Scale(alone, LOWEST, HIGHEST, np.nan, 0.0)]
    return [
        Scale(
            Auto().record(membership, network.ids, seed),
            rated.low,
            rated.high,
            1 - Candidate.of(weighted, membership, 1.0).loss(1.0),
            rated.score,
        )
        for membership, rated in islice(_scales(weighted, seed), limit)
    ]


def _scales(graph: WeightedGraph, seed: int) -> Iterator[tuple[Ints, Rated]]:
    """Yield the refined memberships, best first, one for each number of communities."""
    components = graph.components()
    counted = _sizeable(graph, components)
    main = graph.within(counted)
    tried, found = set(), set()
    for rated in rate_scales(main, seed):
        if rated.candidate.membership.max() in tried:
            continue
        tried.add(rated.candidate.membership.max())
        refined = rated.refined(main, seed)
        if refined.max() not in found:
            found.add(refined.max())
            membership = components + refined.max() + 1
            membership[counted] = refined
            yield membership, rated


def _sizeable(graph: WeightedGraph, components: Ints) -> Array:
    """Mark the nodes of the components that have a say in the scale. The others stay whole.

    A component needs more nodes than the largest one has edges per node. In a k-nearest-neighbour
    graph, every component with an edge has that many.
    """
    sizes = np.bincount(components, graph.strengths > 0)
    largest = np.argmax(sizes)
    edges = np.count_nonzero(
        (components[graph.sources] == largest) & (graph.sources != graph.targets)
    )
    sizeable: Array = sizes[components] > edges / sizes[largest]
    return sizeable
