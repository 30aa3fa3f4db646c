"""The graph as layouts see it: bounded weights, a mass for each node, and its components."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simnet.core.jit import kernel
from simnet.core.types import Array, Floats, Ints, Sparse

#: Weights count within this factor of the typical one. Past it, edges would differ so much in
#: length that the short ones could not be seen.
WEIGHT_RANGE = 1000.0


@dataclass(frozen=True, eq=False)
class LayoutGraph:
    """A symmetric adjacency without self-loops, and each node's mass and component number.

    ``frame`` has for each component the radius past which its nodes are drawn back, and ``depth``
    the most edges on a shortest path from its first node.
    """

    adjacency: Sparse
    mass: Floats
    component: Ints
    frame: Floats
    depth: Floats | int = 0

    def __len__(self) -> int:
        return len(self.mass)

    @cached_property
    def sizes(self) -> Ints:
        """The number of nodes in each component."""
        return np.bincount(self.component)

    @cached_property
    def by_component(self) -> Ints:
        """The nodes, one component after another."""
        return np.argsort(self.component, kind="stable")

    @cached_property
    def firsts(self) -> Ints:
        """Where each component starts in ``by_component``."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def strength(self) -> Floats:
        """The sum of each node's weights."""
        return np.asarray(self.adjacency @ np.ones(len(self)))

    @cached_property
    def edge_arrays(self) -> tuple[Array, Array, Array]:
        """Offsets, neighbours and weights, in the one set of types that kernels compile for."""
        return (
            self.adjacency.indptr.astype(np.int64),
            self.adjacency.indices.astype(np.int32, copy=False).view(np.uint32),
            self.adjacency.data,
        )

    def total(self, per_node: Array, combine: np.ufunc = np.add) -> Floats:
        """Reduce values of the nodes to one for each component."""
        totals: Floats = combine.reduceat(per_node[self.by_component], self.firsts)
        return totals

    def centred(self, points: Floats) -> Floats:
        """Move each component's mean to the origin."""
        return points - (self.total(points) / self.sizes[:, None])[self.component]


def drawable(adjacency: Sparse) -> LayoutGraph:
    """Prepare a network's weights: the typical one becomes 1, and every node gets a mass of 1."""
    tamed = without_loops(adjacency.copy())
    if tamed.nnz:
        degrees = np.diff(tamed.indptr)
        shares = tamed.data / np.repeat(degrees, degrees)
        means = np.add.reduceat(shares, tamed.indptr[:-1][degrees > 0])
        typical = max(np.sort(means)[len(means) // 2], tamed.data.min())
        with np.errstate(over="ignore"):
            tamed.data /= typical
        np.clip(tamed.data, 1 / WEIGHT_RANGE, WEIGHT_RANGE, out=tamed.data)
    count = tamed.shape[0]
    component, hops = np.full(count, -1, np.int32), np.zeros(count, np.int32)
    graph = LayoutGraph(tamed, np.ones(count), component, np.empty(0))
    _walk(*graph.edge_arrays[:2], component, hops, np.empty(count, np.int32))
    return replace(
        graph, frame=np.full(len(graph.sizes), np.inf), depth=graph.total(hops, np.maximum)
    )


def without_loops(matrix: Any, first_row: int = 0) -> Sparse:
    """Drop the diagonal and any stored zero, in place, from a matrix's rows from some row on."""
    result: Sparse = csr_array(matrix)
    rows = np.arange(first_row, first_row + result.shape[0], dtype=result.indices.dtype)
    result.data[np.repeat(rows, np.diff(result.indptr)) == result.indices] = 0
    result.eliminate_zeros()
    return result


@kernel()
def _walk(offsets: Ints, neighbours: Ints, component: Ints, hops: Ints, queue: Ints) -> None:
    """Search breadth first from each component's first node."""
    count = head = tail = 0
    for root in range(len(component)):
        if component[root] >= 0:
            continue
        component[root], queue[tail], tail = count, root, tail + 1
        while head < tail:
            node, head = queue[head], head + 1
            for edge in range(offsets[node], offsets[node + 1]):
                other = neighbours[edge]
                if component[other] < 0:
                    component[other], hops[other] = count, hops[node] + 1
                    queue[tail], tail = other, tail + 1
        count += 1
