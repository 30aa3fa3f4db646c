"""The level of a dendrogram at which modularity is highest."""

import numpy as np

from simnet.community.graph import WeightedGraph
from simnet.core.types import Ints


def best_stop(graph: WeightedGraph, merges: Ints) -> int:
    """Count the merges that give the highest modularity.

    Merge ``m`` makes cluster ``n_nodes + m`` of the two in its row, as in SciPy and igraph.
    """
    total, steps = graph.weights.sum(), merges.tolist()
    gains = np.bincount(_joining(graph, steps), graph.weights, len(steps) + 2)[:-1] / total
    shares = (graph.strengths / (2 * total)).tolist()
    for count, (first, second) in enumerate(steps, 1):
        gains[count] -= 2 * shares[first] * shares[second]
        shares.append(shares[first] + shares[second])
    return int(np.argmax(np.cumsum(gains)))


def _joining(graph: WeightedGraph, steps: list[list[int]]) -> Ints:
    """After how many merges each edge lies inside a cluster; one more than all, if never."""
    n, sizes = graph.n_nodes, [1] * graph.n_nodes
    for first, second in steps:
        sizes.append(sizes[first] + sizes[second])
    # Line the nodes up as a dendrogram does. Each merge then closes the seam between two of them.
    places, free, seams = [-1] * len(sizes), 0, np.full(n, len(steps) + 1)
    for cluster in reversed(range(len(sizes))):
        if places[cluster] < 0:
            places[cluster], free = free, free + sizes[cluster]
        if cluster >= n:
            first, second = steps[cluster - n]
            places[first], places[second] = places[cluster], places[cluster] + sizes[first]
            seams[places[second] - 1] = cluster - n + 1
    ends = np.take(places, graph.sources), np.take(places, graph.targets)
    low, high = np.minimum(*ends), np.maximum(*ends)
    # An edge waits for the last seam between its ends. Row b has that for 2^(b - 1) seams on end.
    last = [np.zeros_like(seams), seams]
    for power in range(n.bit_length() - 1):
        last.append(np.maximum(last[-1], np.roll(last[-1], -(2**power))))
    table, bits = np.array(last), np.frexp(high - low)[1]
    joining: Ints = np.maximum(table[bits, low], table[bits, high - (1 << bits) // 2])
    return joining
