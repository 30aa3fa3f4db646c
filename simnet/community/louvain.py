"""The Louvain method (Blondel, Guillaume, Lambiotte & Lefebvre, 2008)."""

from dataclasses import dataclass

import numpy as np

from simnet.community.base import COMMUNITIES, RESOLUTION, CommunityMethod
from simnet.community.graph import WeightedGraph, seeded_igraph
from simnet.core.parameters import parameter
from simnet.core.types import Ints


def louvain_passes(graph: WeightedGraph, resolution: float, seed: int) -> list[Ints]:
    """The membership after each pass, finest first. Each nests in the next."""
    with seeded_igraph(seed):
        levels = graph.igraph.community_multilevel(
            "weight", return_levels=True, resolution=resolution
        )
    return [np.array(level.membership) for level in levels] or [np.arange(graph.n_nodes)]


@COMMUNITIES.register
@dataclass(frozen=True)
class Louvain(CommunityMethod):
    """Maximize modularity by Louvain, the forerunner of Leiden.

    The objective is that of ``leiden``. Unlike there, a community may be disconnected.

    Parameters
    ----------
    resolution
        A higher one gives smaller communities.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> sn.find_communities(nx.ring_of_cliques(3, 5), "louvain")
    <Partition: 3 communities of 5, 5, 5 nodes>

    References
    ----------
    Blondel, Guillaume, Lambiotte and Lefebvre, *Fast unfolding of communities in large networks*,
    Journal of Statistical Mechanics, P10008 (2008).
    https://doi.org/10.1088/1742-5468/2008/10/P10008
    """

    name = "louvain"
    resolution: float = parameter(RESOLUTION, 1.0)

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        return louvain_passes(graph, self.resolution, seed)[-1]
