"""The graph as the community methods see it, and the seeding of igraph."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from simnet.core.network import Network
from simnet.core.types import Floats, Ints

if TYPE_CHECKING:
    import igraph

_GENERATOR_LOCK = threading.Lock()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    """Give igraph a generator of its own, then its default again. It has one for the process."""
    import igraph

    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)


@dataclass(frozen=True, eq=False)
class WeightedGraph:
    """Each edge once, with weights in units of their mean.

    The libraries compare gains with fixed tolerances and multiply strengths together, so their
    results would otherwise depend on the unit of the weights.
    """

    n_nodes: int
    sources: Ints
    targets: Ints
    weights: Floats
    #: The mean of the original weights.
    unit: float

    @classmethod
    def of(cls, network: Network) -> "WeightedGraph":
        """Take the edges of a network."""
        sources, targets, weights = network.edges()
        if not len(weights):
            return cls(network.n_nodes, sources, targets, weights, 1.0)
        largest = weights.max()
        weights = weights / largest
        mean = weights.mean()
        weights = np.maximum(weights / mean, np.finfo(np.float64).tiny)
        return cls(network.n_nodes, sources, targets, weights, float(mean * largest))

    @cached_property
    def strengths(self) -> Floats:
        """The sum of the weights at each node. A self-loop counts twice."""
        at_sources = np.bincount(self.sources, self.weights, self.n_nodes)
        return np.add(
            at_sources, np.bincount(self.targets, self.weights, self.n_nodes), dtype=float
        )

    @cached_property
    def igraph(self) -> "igraph.Graph":
        """The igraph graph, with the edge attribute ``weight``."""
        import igraph

        edges = zip(self.sources.tolist(), self.targets.tolist(), strict=True)
        return igraph.Graph(self.n_nodes, edges, edge_attrs={"weight": self.weights.tolist()})
