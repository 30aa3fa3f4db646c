"""Where to stop a sequence of merges."""

import numpy as np

from simnet.community.graph import WeightedGraph
from simnet.core.types import Ints


def best_stop(graph: WeightedGraph, merges: Ints) -> int:
    """Count the merges that give the highest modularity.

    Merge ``m`` makes group ``n_nodes + m`` of the two groups in its row, as in SciPy and igraph.
    """
    total, steps = graph.weights.sum(), merges.tolist()
    gains = np.bincount(_joining(graph, steps), graph.weights, len(steps) + 2)[:-1] / total
    shares = (graph.strengths / (2 * total)).tolist()
    for count, (first, second) in enumerate(steps, 1):
        gains[count] -= 2 * shares[first] * shares[second]
        shares.append(shares[first] + shares[second])
    return int(np.argmax(np.cumsum(gains)))


def _joining(graph: WeightedGraph, steps: list[list[int]]) -> Ints:
    """After how many merges each edge lies inside a group; one more than all, if it never does."""
    n, sizes = graph.n_nodes, [1] * graph.n_nodes
    for first, second in steps:
        sizes.append(sizes[first] + sizes[second])
    # Line the nodes up as a dendrogram does. Each merge then closes the gap between two of them.
    places, free, gaps = [-1] * len(sizes), 0, np.full(n, len(steps) + 1)
    for group in reversed(range(len(sizes))):
        if places[group] < 0:
            places[group], free = free, free + sizes[group]
        if group >= n:
            first, second = steps[group - n]
            places[first], places[second] = places[group], places[group] + sizes[first]
            gaps[places[second] - 1] = group - n + 1
    ends = np.take(places, graph.sources), np.take(places, graph.targets)
    low, high = np.minimum(*ends), np.maximum(*ends)
    # An edge waits for the last gap between its ends. Row b has that for 2^(b - 1) gaps on end.
    last = [np.zeros_like(gaps), gaps]
    for power in range(n.bit_length() - 1):
        last.append(np.maximum(last[-1], np.roll(last[-1], -(2**power))))
    table, bits = np.array(last), np.frexp(high - low)[1]
    joining: Ints = np.maximum(table[bits, low], table[bits, high - (1 << bits) // 2])
    return joining
