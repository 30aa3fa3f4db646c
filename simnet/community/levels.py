"""Louvain and Leiden as ladders of nested partitions, which is how networkx presents them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from simnet.community.graph import WeightedGraph
from simnet.community.leiden import leiden, potts
from simnet.community.louvain import louvain_passes
from simnet.community.sweep import Candidate
from simnet.core.types import Ints


def leiden_levels(graph: WeightedGraph, resolution: float, seed: int) -> list[Ints]:
    """End in Leiden's partition. igraph keeps the levels below to itself, so Louvain's serve."""
    if not len(graph.weights):
        return [np.arange(graph.n_nodes)]
    passes = louvain_passes(graph, resolution, seed)
    loss = partial(_modularity_loss, graph, resolution)
    return _nested(graph, loss, passes[:-1], leiden(graph, resolution, seed), 0.0)


def potts_levels(graph: WeightedGraph, resolution: float, seed: int) -> list[Ints]:
    """The same for the constant Potts model, from those of Louvain's passes that improve it."""
    if not len(graph.weights):
        return [np.arange(graph.n_nodes)]

    def loss(membership: Ints) -> float:
        cut = graph.unit * graph.weights[~graph.inside(membership)].sum()
        return float(cut + resolution * np.square(np.bincount(membership)).sum() / 2)

    return _nested(graph, loss, louvain_passes(graph, 1, seed), potts(graph, resolution, seed), 0.0)


def louvain_levels(
    graph: WeightedGraph, resolution: float, seed: int, threshold: float
) -> list[Ints]:
    """Louvain's passes, the last refined by one iteration of Leiden, which can only raise it."""
    if not len(graph.weights):
        return [np.arange(graph.n_nodes)]
    *passes, last = louvain_passes(graph, resolution, seed)
    final = leiden(graph, resolution, seed, iterations=1, start=last)
    return _nested(graph, partial(_modularity_loss, graph, resolution), passes, final, threshold)


def _modularity_loss(graph: WeightedGraph, resolution: float, membership: Ints) -> float:
    return Candidate.of(graph, membership, resolution).loss(resolution)


def _nested(
    graph: WeightedGraph,
    loss: Callable[[Ints], float],
    passes: list[Ints],
    final: Ints,
    threshold: float,
) -> list[Ints]:
    """Split the passes along ``final``. Stop after a level that gains at most ``threshold``."""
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
