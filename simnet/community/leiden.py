"""The Leiden method."""

from dataclasses import dataclass

import numpy as np

from simnet.community.base import COMMUNITIES, CommunityMethod
from simnet.community.graph import WeightedGraph, seeded_igraph
from simnet.core.parameters import Number, parameter
from simnet.core.types import Ints


@COMMUNITIES.register
@dataclass(frozen=True)
class Leiden(CommunityMethod):
    """Maximize weighted modularity at a resolution."""

    name = "leiden"
    resolution: float = parameter(Number(at_least=0), 1.0)

    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        with seeded_igraph(seed):
            found = graph.igraph.community_leiden(
                weights="weight",
                node_weights=graph.strengths.tolist(),
                resolution=self.resolution / graph.strengths.sum(),
            )
        return np.array(found.membership)
