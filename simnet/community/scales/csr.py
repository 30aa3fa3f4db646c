"""A graph as the plain arrays that compiled code takes, and the ways to make a smaller one."""

from typing import NamedTuple

import numpy as np

from simnet.core.jit import kernel
from simnet.core.types import Array, Floats, Ints, Sparse

_TINY = 1e-30


class CsrGraph(NamedTuple):
    """Each edge in both directions. A self-loop shows only in its node's strength, twice."""

    offsets: Ints
    neighbours: Ints
    weights: Array
    strengths: Floats


def from_adjacency(adjacency: Sparse) -> CsrGraph:
    """Take a symmetric array, with its weights as shares of the largest, in single precision."""
    largest = adjacency.data.max(initial=0.0)
    offsets, neighbours = adjacency.indptr.astype(np.int64), adjacency.indices
    return _without_loops(offsets, neighbours.astype(np.int32, copy=False), adjacency.data, largest)


def canonical_order(graph: CsrGraph) -> Ints:
    """List the nodes that have edges, in an order that the weights set and the numbering does not.

    The order is that of a breadth-first search, so that neighbours lie close in memory. Nodes of
    equal strength keep their own order.
    """
    linked = np.flatnonzero(graph.strengths > 0)
    by_strength = linked[np.argsort(-graph.strengths[linked].astype(np.float32), kind="stable")]
    return _breadth_first(graph, by_strength.astype(np.int32))


@kernel()
def _without_loops(offsets: Ints, neighbours: Ints, weights: Floats, largest: float) -> CsrGraph:
    count = len(offsets) - 1
    graph = CsrGraph(
        np.zeros(count + 1, np.int64),
        np.empty(len(neighbours), np.int32),
        np.empty(len(neighbours), np.float32),
        np.zeros(count),
    )
    end = 0
    for node in range(count):
        for edge in range(offsets[node], offsets[node + 1]):
            weight = np.float32(max(weights[edge] / largest, _TINY))
            graph.strengths[node] += weight
            if neighbours[edge] == node:
                graph.strengths[node] += weight
            else:
                graph.neighbours[end], graph.weights[end] = neighbours[edge], weight
                end += 1
        graph.offsets[node + 1] = end
    return graph


@kernel()
def subgraph(graph: CsrGraph, nodes: Ints) -> CsrGraph:
    """Keep some nodes, numbered as they are listed, with each one's neighbours in rising order."""
    offsets, neighbours, weights, strengths = graph
    numbers = np.full(len(strengths), -1, np.int32)
    for number, node in enumerate(nodes):
        numbers[node] = number
    starts, kept = np.zeros(len(nodes) + 1, np.int64), np.empty(len(nodes))
    for number, node in enumerate(nodes):
        degree, inside, total = 0, 0.0, 0.0
        for edge in range(offsets[node], offsets[node + 1]):
            stays = numbers[neighbours[edge]] >= 0
            degree += stays
            inside += stays * weights[edge]
            total += weights[edge]
        starts[number + 1] = starts[number] + degree
        kept[number] = inside + max(strengths[node] - total, 0.0)
    others, shares = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    free = starts.copy()
    for number, node in enumerate(nodes):
        for edge in range(offsets[node], offsets[node + 1]):
            other = numbers[neighbours[edge]]
            if other >= 0:
                others[free[other]], shares[free[other]] = number, weights[edge]
                free[other] += 1
    return CsrGraph(starts, others, shares, kept)


@kernel()
def even_out(graph: CsrGraph) -> None:
    """Divide each weight by the geometric mean of its ends' strengths, in place."""
    offsets, neighbours, weights, strengths = graph
    roots = np.sqrt(strengths)
    for node in range(len(strengths)):
        loops, total = strengths[node], 0.0
        for edge in range(offsets[node], offsets[node + 1]):
            loops -= weights[edge]
            weights[edge] = max(weights[edge] / (roots[node] * roots[neighbours[edge]]), _TINY)
            total += weights[edge]
        strengths[node] = total + max(loops, 0.0) / strengths[node]


@kernel()
def _breadth_first(graph: CsrGraph, ranked: Ints) -> Ints:
    """Take the roots, and each node's new neighbours, in the order in which they are ranked."""
    ranks = np.empty(len(graph.strengths), np.int32)
    for rank, node in enumerate(ranked):
        ranks[node] = rank
    queue, seen, head, end = np.empty_like(ranked), np.zeros(len(ranks), np.bool_), 0, 0
    for root in ranked:
        if not seen[root]:
            queue[end], seen[root] = ranks[root], True
            end += 1
        while head < end:
            node, start = ranked[queue[head]], end
            for other in graph.neighbours[graph.offsets[node] : graph.offsets[node + 1]]:
                if not seen[other]:
                    queue[end], seen[other] = ranks[other], True
                    end += 1
            if end > start + 1:
                queue[start:end].sort()
            queue[head] = node
            head += 1
    return queue


@kernel()
def connected_parts(graph: CsrGraph, membership: Ints) -> tuple[Ints, int]:
    """Split each community into its connected parts. Returns their numbers and their count."""
    offsets, neighbours, _, strengths = graph
    parts, stack, count = np.full(len(strengths), -1, np.int32), np.empty_like(membership), 0
    for root in range(len(strengths)):
        if parts[root] >= 0:
            continue
        parts[root], stack[0], height = count, root, 1
        while height:
            height -= 1
            node = stack[height]
            for edge in range(offsets[node], offsets[node + 1]):
                other = neighbours[edge]
                if parts[other] < 0 and membership[other] == membership[root]:
                    parts[other], stack[height] = count, other
                    height += 1
        count += 1
    return parts, count


@kernel()
def grouped(membership: Ints, count: int) -> tuple[Ints, Ints]:
    """List the nodes community by community, and where each community starts in that list."""
    starts, members = np.zeros(count + 2, np.int64), np.empty(len(membership), np.int32)
    for community in membership:
        starts[community + 2] += 1
    for community in range(count):
        starts[community + 2] += starts[community + 1]
    for node, community in enumerate(membership):
        members[starts[community + 1]] = node
        starts[community + 1] += 1
    return members, starts


@kernel()
def merged(graph: CsrGraph, membership: Ints, count: int) -> CsrGraph:
    """Make each of ``count`` communities a node. Modularity is kept."""
    offsets, neighbours, weights, strengths = graph
    members, starts = grouped(membership, count)
    most = min(offsets[-1], count * count) + 1
    bounds, totals = np.zeros(count + 1, np.int64), np.zeros(count)
    others, sums = np.empty(most, np.int32), np.empty(most, np.float32)
    links, end = np.zeros(count), 0
    for community in range(count):
        for node in members[starts[community] : starts[community + 1]]:
            totals[community] += strengths[node]
            for edge in range(offsets[node], offsets[node + 1]):
                other = membership[neighbours[edge]]
                if other != community:
                    others[end] = other
                    end += links[other] == 0
                    links[other] += weights[edge]
        for edge in range(bounds[community], end):
            sums[edge], links[others[edge]] = links[others[edge]], 0
        bounds[community + 1] = end
    return CsrGraph(bounds, others, sums, totals)
