"""A network's Leiden partitions at falling resolutions: the rungs of a ladder, fine to coarse."""

import numpy as np

from simnet.community.graph import WeightedGraph
from simnet.community.leiden import leiden
from simnet.core.network import Network
from simnet.core.types import Ints

#: Choices are compared on at most this many rows.
SAMPLED_ROWS = 2000
#: Half-octaves from 2 to 1/8, and a last rung so coarse that only a valley divides the rows.
RESOLUTIONS = 2.0 ** np.append(np.linspace(1, -3, 9), -7)


def sample_rows(rows: Ints, seed: int) -> Ints:
    """Draw at most ``SAMPLED_ROWS`` of some rows, in order."""
    if len(rows) <= SAMPLED_ROWS:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, SAMPLED_ROWS, replace=False))


def ladder(network: Network, seed: int = 0) -> Ints:
    """Divide a network at each of ``RESOLUTIONS``. Each row of the result is a membership.

    Each rung merges communities of the one before and then lets single nodes move, which costs
    less than a fresh run of Leiden.
    """
    graph = WeightedGraph.of(network)
    if not len(graph.weights):
        return np.tile(np.arange(graph.n_nodes), (len(RESOLUTIONS), 1))
    rungs, membership = [], leiden(graph, 2 * RESOLUTIONS[0], seed, iterations=1)
    for resolution in RESOLUTIONS:
        start = leiden(graph.merged(membership), resolution, seed)[membership]
        if start.max() != membership.max():
            membership = leiden(graph, resolution, seed, iterations=1, start=start)
        rungs.append(membership)
    return np.array(rungs, np.int32)
