"""Methods that follow random walks: Infomap and Walktrap."""

from dataclasses import dataclass

import numpy as np

from simnet.community.base import COMMUNITIES, COUNT, CommunityMethod, require_count
from simnet.community.graph import WeightedGraph, seeded_igraph
from simnet.community.merging import best_stop
from simnet.core.memory import require_memory
from simnet.core.parameters import parameter
from simnet.core.types import Ints


@COMMUNITIES.register
@dataclass(frozen=True)
class Infomap(CommunityMethod):
    """The communities that describe a random walk in the fewest bits.

    Minimizes the map equation ``q H(Q) + Σ_c p_c H(P_c)`` (Rosvall & Bergstrom, 2008), and keeps
    the best of ``trials`` runs.

    Parameters
    ----------
    trials
        The number of independent runs.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> sn.find_communities(nx.ring_of_cliques(3, 5), "infomap")
    <Partition: 3 communities of 5, 5, 5 nodes>

    References
    ----------
    Rosvall and Bergstrom, *Maps of random walks on complex networks reveal community structure*,
    PNAS 105, 1118-1123 (2008). https://doi.org/10.1073/pnas.0706851105
    """

    name = "infomap"
    trials: int = parameter(COUNT, 10)

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        with seeded_igraph(seed):
            found = graph.igraph.community_infomap("weight", trials=self.trials)
        return np.array(found.membership)


@COMMUNITIES.register
@dataclass(frozen=True)
class Walktrap(CommunityMethod):
    """Merge the nodes from which short random walks end in the same places.

    Two nodes are ``sqrt(Σ_k (P_ik - P_jk)² / strength_k)`` apart, where ``P`` gives the ends of
    walks of ``steps`` steps (Pons & Latapy, 2005). Merging stops at ``count`` communities, or else
    at the highest modularity. A component of n nodes can take 8 n² bytes.

    Parameters
    ----------
    steps
        The length of the walks.
    count
        The number of communities, not counting nodes without edges.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> sn.find_communities(nx.ring_of_cliques(3, 5), "walktrap")
    <Partition: 3 communities of 5, 5, 5 nodes>

    References
    ----------
    Pons and Latapy, *Computing communities in large networks using random walks*, ISCIS 2005,
    284-293. https://doi.org/10.1007/11569596_31
    """

    name = "walktrap"
    steps: int = parameter(COUNT, 4)
    count: int | None = parameter(COUNT, None)

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        sizes = np.bincount(graph.components())
        if self.count is not None:
            require_count(self, self.count, len(sizes), graph.n_nodes)
        require_memory(
            8.0 * float(sizes @ sizes),
            f"At worst, walktrap on {graph.n_nodes:,} nodes",
            "Use leiden or infomap, or fewer rows.",
        )
        tree = graph.igraph.community_walktrap("weight", steps=self.steps)
        # igraph's own choice of a count goes by a modularity that is wrong under self-loops.
        count = self.count or graph.n_nodes - best_stop(graph, np.array(tree.merges))
        return np.array(tree.as_clustering(count).membership)
