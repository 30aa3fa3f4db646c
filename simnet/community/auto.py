"""Communities at the scales that come back when a graph's nodes are resampled."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from simnet.community.base import COMMUNITIES, COUNT, CommunityMethod
from simnet.community.graph import WeightedGraph
from simnet.community.scales.ranking import (
    SCALES,
    Rung,
    rank_rungs,
    unlike_scales,
    with_stability,
)
from simnet.community.scales.resampling import Resampled
from simnet.community.sweep import Plateau
from simnet.core.conversion import as_network
from simnet.core.network import Network
from simnet.core.parameters import checked
from simnet.core.partition import Partition
from simnet.core.seeds import as_seed
from simnet.core.types import Ints, Seed
from simnet.evaluation import modularity


@COMMUNITIES.register
@dataclass(frozen=True)
class Auto(CommunityMethod):
    """Leiden at the scale that comes back best, with no resolution to choose.

    The graph is divided at falling resolutions, and so is each of its resamples, which lack a third
    of the nodes. A partition scores ``modularity · persistence · stability⁴``. Its ``persistence``
    grows with the range of resolutions over which it lasts, and its ``stability`` is its mean ARI
    with the most alike partition of each resample. The result carries that stability, and up to
    four other scales.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> len(sn.find_communities(nx.ring_of_cliques(30, 5), "auto"))
    30

    References
    ----------
    Traag, Waltman and van Eck, *From Louvain to Leiden: guaranteeing well-connected communities*,
    Scientific Reports 9, 5233 (2019). https://doi.org/10.1038/s41598-019-41695-z
    """

    name = "auto"

    def partition(self, network: Network, seed: int, n_jobs: int | None) -> Partition:
        return with_scales(_offers(network, SCALES, seed, n_jobs))

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        view = Resampled.of(graph.adjacency(), seed)
        return view.on_all_nodes(view.ladder.memberships[rank_rungs([view])[0].place])


@dataclass(frozen=True)
class Scale(Plateau):
    """A partition that ``auto`` or ``discover`` offers: a Plateau with its stability and score.

    Attributes
    ----------
    partition
        The communities, with the ``stabilities`` of each.
    low, high
        The resolutions between which it was the partition at hand.
    modularity
        Its modularity at resolution 1, on the result's graph.
    stability
        How well it comes back when the nodes are resampled, from 0 to 1.
    score
        What the scales are ranked by, as a share of the highest.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> best = sn.community.find_scales(nx.barbell_graph(5, 0))[0]
    >>> best.partition, round(best.modularity, 2), best.stability
    (<Partition: 2 communities of 5, 5 nodes>, 0.45, 1.0)
    """

    stability: float
    score: float


#: A measured partition, and the rung that it came from.
Offer = tuple[Partition, Rung]


def with_scales(offers: list[Offer]) -> Partition:
    """The first partition, with the others as its ``scales``."""
    return replace(offers[0][0], scales=tuple(partition for partition, _ in offers[1:]))


def as_scales(offers: list[Offer], network: Network) -> list[Scale]:
    highest = max(rung.score for _, rung in offers)
    return [
        Scale(
            partition,
            rung.low,
            rung.high,
            modularity(network.adjacency, partition.membership),
            partition.stability or 0.0,
            rung.score / highest if highest else 1.0,
        )
        for partition, rung in [(with_scales(offers), offers[0][1]), *offers[1:]]
    ]


def find_scales(
    graph: Any,
    most: int = SCALES,
    rng: Seed = 0,
    *,
    weight: Hashable | None = "weight",
    n_jobs: int | None = None,
) -> list[Scale]:
    """List the ``most`` best scales of a graph. The first is what ``auto`` returns.

    No two are nearly alike: their ARIs with each other are under 0.7.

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
    n_jobs
        The number of threads; by default, all cores. The result is the same on any.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> scales = sn.community.find_scales(nx.ring_of_cliques(30, 5), most=1)
    >>> [len(scale.partition) for scale in scales]
    [30]
    """
    limit, seed = checked("most", COUNT, most), as_seed(rng)
    network = as_network(graph, weight)
    return as_scales(_offers(network, limit, seed, n_jobs), network)


def _offers(network: Network, most: int, seed: int, n_jobs: int | None) -> list[Offer]:
    view = Resampled.of(network.adjacency, seed, n_jobs, network.replicates)
    rungs, memberships, offers = rank_rungs([view]), view.ladder.memberships, []
    for position in unlike_scales(rungs, memberships[[rung.place for rung in rungs]], most):
        membership = view.on_all_nodes(memberships[rungs[position].place])
        partition = Auto().record(membership, network.ids, seed)
        offers += [(with_stability(partition, view.linked, view.resamples), rungs[position])]
    return offers
