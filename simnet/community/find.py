"""The one call that finds communities."""

from typing import Any

import numpy as np

from simnet.community.base import COMMUNITIES, CommunityMethod
from simnet.community.graph import WeightedGraph
from simnet.core.conversion import as_network
from simnet.core.partition import Partition, largest_first
from simnet.core.seeds import as_seed
from simnet.core.types import Seed


def find_communities(
    graph: Any, method: str | CommunityMethod = "leiden", rng: Seed = 0
) -> Partition:
    """Divide a graph into communities."""
    chosen, seed, network = COMMUNITIES.parse(method), as_seed(rng), as_network(graph)
    weighted = WeightedGraph.of(network)
    membership = (
        chosen.divide(weighted, seed) if len(weighted.weights) else np.arange(network.n_nodes)
    )
    methods = {"communities": str(chosen), "communities_seed": str(seed)}
    return Partition(largest_first(membership), network.ids, methods)
