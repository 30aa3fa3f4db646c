"""The resolution profile: which Leiden partition has the highest modularity at each resolution."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from simnet.community.graph import WeightedGraph
from simnet.community.leiden import Leiden, leiden
from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.parameters import Number
from simnet.core.partition import Partition
from simnet.core.seeds import as_seed
from simnet.core.types import Ints, Seed

# A range of resolutions is halved, in the logarithm, until its ends are nearer than this ratio.
_FINEST_RATIO = 1.2


@dataclass(frozen=True, eq=False)
class Candidate:
    """A membership, whose modularity at any resolution is ``1 - cut - resolution · chance``."""

    membership: Ints
    #: The resolution at which it was found.
    resolution: float
    #: The share of the weight that lies between communities.
    cut: float
    #: The share that would lie inside them by chance.
    chance: float

    @classmethod
    def of(cls, graph: WeightedGraph, membership: Ints, resolution: float) -> "Candidate":
        """Measure a membership on its graph."""
        total = graph.strengths.sum()
        cut = 2 * graph.weights[~graph.inside(membership)].sum() / total
        shares = np.sort(np.bincount(membership, graph.strengths)) / total
        return cls(membership, resolution, float(cut), float(np.square(shares).sum()))

    def loss(self, resolution: float) -> float:
        """1 - modularity, which keeps its digits at a tiny resolution."""
        return self.cut + resolution * self.chance


def sweep(graph: WeightedGraph, low: float, high: float, seed: int) -> list[Candidate]:
    """Run Leiden from ``low`` to ``high``, skipping each range whose two ends agree."""
    found: dict[tuple[float, float], Candidate] = {}

    def run(resolution: float) -> tuple[float, Candidate]:
        candidate = Candidate.of(graph, leiden(graph, resolution, seed), resolution)
        return resolution, found.setdefault((candidate.cut, candidate.chance), candidate)

    ranges = [(run(low), run(high))]
    while ranges:
        lower, upper = ranges.pop()
        if lower[1] is not upper[1] and upper[0] > _FINEST_RATIO * lower[0]:
            ranges += pairwise([lower, run(np.sqrt(lower[0]) * np.sqrt(upper[0])), upper])
    return list(found.values())


def envelope(
    candidates: list[Candidate], low: float, high: float
) -> list[tuple[int, float, float]]:
    """List which candidate has the highest modularity, from which resolution to which."""
    cuts, chances = np.array([(one.cut, one.chance) for one in candidates]).T
    best, steps = int(np.argmin(cuts + low * chances)), []
    while low < high:
        finer = np.flatnonzero(chances < chances[best])
        crossings = (cuts[finer] - cuts[best]) / (chances[best] - chances[finer])
        end = float(crossings.min(initial=high))
        if end > low:
            steps.append((best, low, end))
            low = end
        if end < high:
            best = int(finer[np.argmin(crossings)])
    return steps


@dataclass(frozen=True)
class Plateau:
    """A partition, and the range of resolutions over which it is the best one found.

    Attributes
    ----------
    partition
        The communities.
    low, high
        The ends of the range.
    modularity
        The partition's modularity at resolution 1.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> last = sn.community.resolution_profile(nx.barbell_graph(5, 0), high=2)[-1]
    >>> last.partition, round(last.low, 3), last.high
    (<Partition: 2 communities of 5, 5 nodes>, 0.095, 2.0)
    """

    partition: Partition
    low: float
    high: float
    modularity: float


def resolution_profile(
    graph: Any,
    low: float = 0.01,
    high: float = 4.0,
    *,
    rng: Seed = 0,
    weight: Hashable | None = "weight",
) -> list[Plateau]:
    """Find the Leiden partitions from resolution ``low`` to ``high``, coarsest first.

    The plateaus cover the whole range. The default range takes at most 33 runs of Leiden.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    low, high
        The ends of the range of resolutions.
    rng
        Leiden's seed.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> for step in sn.community.resolution_profile(nx.barbell_graph(5, 0), high=2):
    ...     print(len(step.partition), round(step.low, 3), round(step.high, 3))
    1 0.01 0.095
    2 0.095 2.0

    References
    ----------
    Traag, Waltman and van Eck, *From Louvain to Leiden: guaranteeing well-connected communities*,
    Scientific Reports 9, 5233 (2019). https://doi.org/10.1038/s41598-019-41695-z

    Reichardt and Bornholdt, *Statistical mechanics of community detection*, Physical Review E 74,
    016110 (2006). https://doi.org/10.1103/PhysRevE.74.016110
    """
    try:
        low = Number(above=0)(low)
        high = Number(above=low)(high)
    except (TypeError, ValueError):
        raise SimnetError(
            f"A resolution profile needs finite numbers 0 < low < high; got {low!r} and {high!r}."
        ) from None
    seed, network = as_seed(rng), as_network(graph, weight)
    weighted = WeightedGraph.of(network)
    if not len(weighted.weights):
        alone = Leiden().record(np.arange(network.n_nodes), network.ids, seed)
        return [Plateau(alone, low, high, np.nan)]
    candidates = sweep(weighted.linked(), low, high, seed)
    plateaus = []
    for best, start, end in envelope(candidates, low, high):
        found = candidates[best]
        membership = weighted.with_lone_nodes(found.membership)
        partition = Leiden(found.resolution).record(membership, network.ids, seed)
        plateaus.append(Plateau(partition, start, end, 1 - found.loss(1.0)))
    return plateaus
