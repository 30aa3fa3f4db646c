"""Louvain and Leiden as ladders of nested partitions, which is how networkx presents them."""

import numpy as np

from simnet.community.graph import WeightedGraph
from simnet.community.leiden import leiden
from simnet.community.louvain import louvain_passes
from simnet.community.sweep import Candidate
from simnet.core.types import Ints


def leiden_levels(graph: WeightedGraph, resolution: float, seed: int) -> list[Ints]:
    """End in Leiden's partition. igraph keeps the levels below to itself, so Louvain's serve."""
    if not len(graph.weights):
        return [np.arange(graph.n_nodes)]
    passes = louvain_passes(graph, resolution, seed)
    return _nested(graph, resolution, passes[:-1], leiden(graph, resolution, seed), 0.0)


def louvain_levels(
    graph: WeightedGraph, resolution: float, seed: int, threshold: float
) -> list[Ints]:
    """Louvain's passes, the last refined by one iteration of Leiden, which can only raise it."""
    if not len(graph.weights):
        return [np.arange(graph.n_nodes)]
    *passes, last = louvain_passes(graph, resolution, seed)
    final = leiden(graph, resolution, seed, iterations=1, start=last)
    return _nested(graph, resolution, passes, final, threshold)


def _nested(
    graph: WeightedGraph, resolution: float, passes: list[Ints], final: Ints, threshold: float
) -> list[Ints]:
    """Split the passes along ``final``. Stop after a level that gains at most ``threshold``."""

    def loss(membership: Ints) -> float:
        return Candidate.of(graph, membership, resolution).loss(resolution)

    levels, settled = [], graph.inside(final)
    reached, least = loss(np.arange(graph.n_nodes)), loss(final)
    for membership in passes:
        pieces = graph.components(graph.inside(membership) & settled)
        lost = loss(pieces)
        if least < lost < reached:
            levels.append(pieces)
            if reached - lost <= threshold:
                return levels
            reached = lost
    return [*levels, final]
