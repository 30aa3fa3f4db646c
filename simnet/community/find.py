"""``find_communities``: divide any undirected weighted graph by the method that is named."""

from collections.abc import Hashable
from typing import Any

from simnet.community.base import COMMUNITIES, CommunityMethod
from simnet.core.conversion import as_network
from simnet.core.partition import Partition
from simnet.core.seeds import as_seed
from simnet.core.threads import thread_count
from simnet.core.types import Seed


def find_communities(
    graph: Any,
    method: str | CommunityMethod = "auto",
    rng: Seed = 0,
    *,
    weight: Hashable | None = "weight",
    n_jobs: int | None = None,
) -> Partition:
    """Divide a graph into communities. A node without edges is a community of its own.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    method
        A method string or object: ``auto``, which picks the scale by itself, ``leiden``,
        ``leiden:resolution=0.5``, ``leiden:count=3``, ``cpm``, ``surprise``, ``louvain``,
        ``infomap``, ``walktrap`` or ``agglomerative``.
    rng
        The seed. The same seed gives the same communities.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.
    n_jobs
        The number of threads for ``auto``; by default, all cores. The result is the same on any.

    Returns
    -------
    Partition
        From ``auto``, with its ``stability`` and its other ``scales``.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> sn.find_communities(nx.barbell_graph(4, 0)).communities
    [{0, 1, 2, 3}, {4, 5, 6, 7}]
    """
    chosen, seed, threads = COMMUNITIES.parse(method), as_seed(rng), thread_count(n_jobs)
    return chosen.partition(as_network(graph, weight), seed, threads)
