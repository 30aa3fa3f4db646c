"""Ever smaller versions of a graph, in which neighbours are merged.

A coarse graph settles the broad shape in a few steps, which would take the full graph thousands.
"""

import numpy as np
from scipy.sparse import csr_array

from simnet.core.jit import kernel
from simnet.core.stripes import in_stripes
from simnet.core.threads import Team
from simnet.core.types import Floats, Ints, Sparse
from simnet.layout.graph import LayoutGraph, without_loops

_MANY_EDGES = 200_000
_LONGEST_JUMP = 20
_EDGES_FOR_THREAD = 2**16


def hierarchy(
    graph: LayoutGraph, smallest: int, generator: np.random.Generator, team: Team
) -> tuple[list[LayoutGraph], list[Ints]]:
    """Coarsen until no component exceeds ``smallest`` nodes.

    Returns the graphs, finest first, and for all but the last each node's place in the next.
    """
    graphs = [graph]
    parents: list[Ints] = []
    while graph.sizes.max() > smallest:
        parent = np.full(len(graph), -1)
        count = _merge(*graph.edge_arrays, graph.mass, generator.permutation(len(graph)), parent)
        graph = _contracted(graph, parent, count, team)
        if parents and _saves_little(graphs[-2], graphs[-1], graph):
            graphs[-1], parents[-1] = graph, parent[parents[-1]]
        else:
            graphs.append(graph)
            parents.append(parent)
    return graphs, parents


def _saves_little(finer: LayoutGraph, level: LayoutGraph, coarser: LayoutGraph) -> bool:
    """Whether to skip a large level that has kept most edges, as in a graph without structure."""
    costly = level.adjacency.nnz > max(0.6 * finer.adjacency.nnz, _MANY_EDGES)
    return costly and len(finer) < _LONGEST_JUMP * len(coarser)


def _contracted(graph: LayoutGraph, parent: Ints, count: int, team: Team) -> LayoutGraph:
    fine = graph.adjacency
    parents = parent.astype(fine.indices.dtype)
    nodes = np.arange(len(graph), dtype=parents.dtype)
    members = csr_array((np.ones(len(graph)), (parents, nodes)), shape=(count, len(graph)))
    to_parents = csr_array(
        (fine.data, parents.take(fine.indices), fine.indptr), shape=(len(graph), count)
    )
    component = np.empty(count, dtype=graph.component.dtype)
    component[parent] = graph.component
    mass = np.bincount(parent, graph.mass).astype(np.float64)

    def stripe(start: int, stop: int) -> Sparse:
        return without_loops(members[start:stop] @ to_parents, start)

    merged = in_stripes(stripe, count, fine.nnz // _EDGES_FOR_THREAD, team)
    return LayoutGraph(merged, mass, component, graph.frame)


@kernel()
def _merge(
    offsets: Ints, neighbours: Ints, weights: Floats, mass: Floats, order: Ints, parent: Ints
) -> int:
    """Pair each node with its most strongly tied free neighbour, or else let it join a pair."""
    count = 0
    for node in order:
        if parent[node] >= 0:
            continue
        best, best_tie = node, 0.0
        for edge in range(offsets[node], offsets[node + 1]):
            other = np.int64(neighbours[edge])
            # A neighbour that is taken wins only over far weaker ties, which may be bridges.
            tie = weights[edge] / mass[other] * (1.0 if parent[other] < 0 else 0.2)
            if tie > best_tie:
                best, best_tie = other, tie
        if parent[best] < 0:
            parent[best] = count
            count += 1
        parent[node] = parent[best]
    return count
