"""Betweenness by Brandes' algorithm, from every node or from a sample of them.

A path from s to t credits a node v on it with ``d(s, v) / d(s, t)``, and the path back with the
rest. From all sources that is plain betweenness. From a few, it keeps the sources' own neighbours
from looking important (Geisberger, Sanders and Schultes 2008), which igraph's sampling does not.
"""

from functools import partial

import numpy as np

from simnet.core.jit import jitable, kernel
from simnet.core.progress import progress
from simnet.core.threads import thread_map
from simnet.core.types import Array, Floats, Sparse

_UNSEEN = 2**31 - 1
# The shortest paths along a long graph outnumber any float, so a count is ``paths · 2^power``.
_POWER = 500
_MOST_PATHS = 2.0**_POWER
_TASKS, _LARGE_LEVEL = 16, 32


def betweenness(adjacency: Sparse, n_sources: int, seed: int, threads: int) -> Floats:
    """Each node's share of the shortest paths between other nodes, from that many sources."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    count = adjacency.shape[0]
    if count < 3:
        return np.zeros(count)
    # This order keeps neighbours near each other in memory, and spreads evenly spaced sources
    # over the components and across each one.
    order = reverse_cuthill_mckee(adjacency, symmetric_mode=True)
    place, rows = np.argsort(order).astype(np.uint32), adjacency[order]
    offsets, neighbours = rows.indptr.astype(np.uint64), place[rows.indices]
    first = np.random.default_rng(seed).integers(count)
    sources = ((first + np.arange(n_sources) * count) // n_sources).astype(np.uint32)

    tasks, total = np.array_split(sources, min(n_sources, _TASKS)), np.zeros(count)
    with thread_map(threads) as run, progress("Betweenness", len(tasks)) as advance:
        for part in run(partial(_credits, offsets, neighbours), tasks):
            total += part
            advance(1)
    return total[place] * (count / n_sources) / ((count - 1) * (count - 2) / 2)


@kernel()
def _credits(offsets: Array, neighbours: Array, sources: Array) -> Floats:
    count = len(offsets) - 1
    credits, paths, beyond = np.zeros(count), np.empty(count), np.empty(count)
    depths, powers = np.empty(count, np.int32), np.empty(count, np.int32)
    # The nodes in the order reached, and for each its neighbours that lie one step further out.
    queue, ends = np.empty(count + 1, np.uint32), np.zeros(count + 1, np.uint64)
    onward = np.empty(len(neighbours) + 1, np.uint32)
    for source in sources:
        depths[:], paths[:], powers[:] = _UNSEEN, 0, 0
        queue[0], depths[source], paths[source] = source, 0, 1
        start, stop, depth, scaled = 0, 1, 0, False
        while start < stop:
            reached = stop
            for at in range(start, stop):
                node, end = queue[at], ends[at]
                if paths[node] > _MOST_PATHS:
                    paths[node] /= _MOST_PATHS
                    powers[node] += _POWER
                    scaled = True
                # These loops advance by a comparison, since a branch would often be mispredicted.
                for entry in range(offsets[node], offsets[node + 1]):
                    onward[end] = other = neighbours[entry]
                    end += np.uint64(depths[other] > depth)
                ends[at + 1], own = end, paths[node]
                for entry in range(ends[at], end):
                    queue[reached] = other = onward[entry]
                    reached += depths[other] == _UNSEEN
                    depths[other] = depth + 1
                    if scaled:
                        power = max(powers[node], powers[other])
                        own = paths[node] * 2.0 ** (powers[node] - power)
                        paths[other] *= 2.0 ** (powers[other] - power)
                        powers[other] = power
                    paths[other] += own
            start, stop, depth = stop, reached, depth + 1
            if stop - start > count // _LARGE_LEVEL:
                _in_node_order(queue[start:], depths, depth)
        for at in range(stop - 1, 0, -1):
            node, total = queue[at], 0.0
            for entry in range(ends[at], ends[at + 1]):
                other = onward[entry]
                total += beyond[other] * (2.0 ** (powers[node] - powers[other]) if scaled else 1.0)
            credits[node] += depths[node] * paths[node] * total
            beyond[node] = total + 1 / (depths[node] * paths[node])
    return credits


@jitable()
def _in_node_order(level: Array, depths: Array, depth: int) -> None:
    """List the nodes at one depth anew, so that their edges are read from front to back."""
    found = 0
    for node in range(len(depths)):
        level[found] = node
        found += depths[node] == depth
