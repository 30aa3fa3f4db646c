"""The stability of a graph's scales: how long and how surely Leiden returns to each partition.

Chance cuts through a community last for a short range of resolutions and differ from run to run.
Real communities last, and every run finds them. Each run sweeps the resolutions on a small graph
whose nodes are the communities of one fine partition, so that it costs little more than that
partition.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from simnet.community.graph import WeightedGraph
from simnet.community.leiden import leiden
from simnet.community.sweep import Candidate, envelope, sweep
from simnet.core.types import Floats, Ints, Sparse
from simnet.evaluation.rand import adjusted_rand, indicators

RUNS = 3
LOWEST, HIGHEST = 2.0**-30, 4.0
# The power of the ARI. Nested partitions agree in part, and must not vouch for each other.
SHARPNESS = 8
# Resolutions are weighed by d(resolution^TILT), so that a valley's endless plateau is finite.
TILT = 1 / 8
# A sweep is some 50 runs of Leiden, so its graph keeps this share of the edges, or else few.
_SWEPT_SHARE, _FEW_EDGES = 0.01, 3000
# Up to here, a further pass over the whole graph costs little beside a sweep.
_CHEAP_EDGES = 10 * _FEW_EDGES


@dataclass(frozen=True, eq=False)
class Rated:
    """A candidate over the pieces of a fine partition, with its range and its score."""

    pieces: Ints
    candidate: Candidate
    low: float
    high: float
    score: float

    def refined(self, graph: WeightedGraph, seed: int) -> Ints:
        """Let single nodes move, at a resolution in the middle of the range."""
        start = self.candidate.membership[self.pieces]
        if self.candidate.cut == 0:
            return start
        return leiden(graph, np.sqrt(self.low * self.high), seed, start=start)


def rate_scales(graph: WeightedGraph, seed: int) -> list[Rated]:
    """Score each partition that is the best at some resolution; the highest score comes first."""
    seeds = np.random.default_rng(seed).integers(2**32, size=RUNS).tolist()
    runs = [_SweepRun.of(graph, one) for one in seeds]
    pooled = [(run, index) for run in runs for index in range(len(run.candidates))]
    support = np.concatenate(
        [
            np.mean([run.support(other) for other in runs if other is not run], axis=0)
            for run in runs
        ]
    )
    rated = []
    for best, low, high in envelope([run.candidates[at] for run, at in pooled], LOWEST, HIGHEST):
        run, index = pooled[best]
        score = float((1 - run.together[index]) * support[best])
        rated.append(Rated(run.pieces, run.candidates[index], low, high, score))
    return sorted(rated, key=lambda scale: -scale.score)


@dataclass(frozen=True, eq=False)
class _SweepRun:
    pieces: Ints
    candidates: list[Candidate]
    #: Which pieces (rows) are in each community of each candidate (columns).
    members: Sparse
    #: The candidate that each column belongs to.
    owners: Ints
    #: For each candidate, the share of the pairs of nodes that it puts together.
    together: Floats
    #: For each candidate, its modularity, summed over the resolutions at which it is the best.
    spans: Floats

    @classmethod
    def of(cls, graph: WeightedGraph, seed: int) -> "_SweepRun":
        pieces, candidates = _explore(graph, seed)
        members, owners = indicators(np.array([one.membership for one in candidates]))
        sizes = np.bincount(pieces) @ members
        together = np.bincount(owners, sizes * (sizes - 1)) / _pairs(pieces)
        spans = np.zeros(len(candidates))
        for best, low, high in envelope(candidates, LOWEST, HIGHEST):
            spans[best] = _span(candidates[best], low, high)
        return cls(pieces, candidates, members, owners, together, spans)

    def support(self, other: "_SweepRun") -> Floats:
        """Integrate each candidate's agreement with the other run over the resolutions."""
        overlaps = csr_array((np.ones(len(self.pieces)), (self.pieces, other.pieces)))
        cells = (self.members.T @ overlaps @ other.members).tocoo()
        candidates = self.owners[cells.row], other.owners[cells.col]
        both = csr_array((cells.data * (cells.data - 1), candidates)).toarray()
        ari = adjusted_rand(both / _pairs(self.pieces), self.together[:, None], other.together)
        support: Floats = np.maximum(ari, 0) ** SHARPNESS @ other.spans
        return support


def _span(candidate: Candidate, low: float, high: float) -> float:
    """Integrate the modularity, where it is positive, by ``d(resolution^TILT)``."""
    kept = 1 - candidate.cut
    ends = np.array([low, np.clip(kept / candidate.chance, low, high)])
    integrals = ends**TILT * (kept - candidate.chance * ends * TILT / (1 + TILT))
    return float(integrals[1] - integrals[0])


def _pairs(pieces: Ints) -> int:
    return max(len(pieces) * (len(pieces) - 1), 1)


def _links(graph: WeightedGraph) -> int:
    return int(np.count_nonzero(graph.sources != graph.targets))


def _crossed(first: Ints, second: Ints) -> Ints:
    """Number the sets of nodes that both memberships keep together."""
    return np.unique_inverse(first * len(first) + second).inverse_indices


def _explore(graph: WeightedGraph, seed: int) -> tuple[Ints, list[Candidate]]:
    """Cut the graph into pieces, and find partitions of those at every resolution."""
    budget = max(_FEW_EDGES, _SWEPT_SHARE * len(graph.weights))
    resolution = HIGHEST
    pieces = level = leiden(graph, resolution, seed, iterations=1)
    small, finer = graph.merged(level), []
    # Where edges run far, as in a random graph, the pieces are many and impure: go coarser first.
    while _links(small) > budget and resolution > LOWEST:
        finer.append(
            replace(Candidate.of(small, np.arange(small.n_nodes), resolution), membership=level)
        )
        resolution /= 4
        start = leiden(small, resolution, seed, iterations=1)[level]
        level = leiden(graph, resolution, seed, iterations=1, start=start)
        pieces, small = _crossed(pieces, level), graph.merged(level)
    # A piece can straddle the border of two communities, and does so elsewhere in each run. The
    # runs would then disagree on what Leiden always finds, so cut along those borders too.
    for coarser in (resolution / 4, resolution / 16) if len(graph.weights) <= _CHEAP_EDGES else ():
        split = _crossed(level, leiden(graph, coarser, seed, iterations=1))
        if _links(merged := graph.merged(split)) <= budget:
            pieces, level, small = _crossed(pieces, split), split, merged
    first = np.unique(pieces, return_index=True)[1]
    return pieces, [
        *(replace(one, membership=one.membership[first]) for one in finer),
        *(
            replace(one, membership=one.membership[level[first]])
            for one in sweep(small, LOWEST, resolution, seed)
        ),
    ]
