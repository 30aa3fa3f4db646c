"""The spectral layout's Laplacian eigenvectors: ``L v = λ D v``, for the two least λ above 0."""

import warnings
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from simnet.core.progress import progress
from simnet.core.threads import Team
from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.layout.graph import LayoutGraph

_DENSE_NODES = 400
_BATCH_CELLS = 2**21
#: Two more modes than are drawn, so that a close third one does not slow the second.
_MODES = 4
_MOST_STEPS = 200


def slowest_modes(graph: LayoutGraph, generator: np.random.Generator) -> Floats:
    """Give each node its entries in the two modes of its component."""
    points = np.zeros((len(graph), 2))
    with progress("Layout", len(graph)) as advance:
        for size in np.unique(graph.sizes[graph.sizes > 1]).tolist():
            firsts = graph.firsts[graph.sizes == size]
            at_once = max(1, _BATCH_CELLS // size**2) if size <= _DENSE_NODES else 1
            for start in range(0, len(firsts), at_once):
                chosen = firsts[start : start + at_once, None] + np.arange(size)
                nodes = graph.by_component[chosen].ravel()
                part = graph.adjacency[nodes][:, nodes] if size < len(graph) else graph.adjacency
                modes = _dense(part, size) if size <= _DENSE_NODES else _iterated(part, generator)
                points[nodes, : modes.shape[1]] = modes
                advance(len(nodes))
    return points


def _dense(adjacency: Sparse, size: int) -> Floats:
    """Solve many components of one size at once. They lie along the diagonal."""
    edges = adjacency.tocoo()
    weights = np.zeros((adjacency.shape[0], size))
    weights[edges.row, edges.col % size] = edges.data
    stack = weights.reshape(-1, size, size)
    scale = stack.sum(axis=2, keepdims=True) ** -0.5
    _, vectors = np.linalg.eigh(scale * stack * scale.mT)
    modes: Floats = (scale * vectors[:, :, -2:-4:-1]).reshape(adjacency.shape[0], -1)
    return modes


def _iterated(adjacency: Sparse, generator: np.random.Generator) -> Floats:
    """Solve one large component by LOBPCG, with a multigrid cycle as its preconditioner."""
    from scipy.sparse.linalg import lobpcg

    from simnet.layout.coarsening import hierarchy

    count = adjacency.shape[0]
    whole = LayoutGraph(
        adjacency, np.ones(count), np.zeros(count, dtype=np.int64), np.array([np.inf])
    )
    cycle = partial(_cycle, *hierarchy(whole, 1, generator, Team()))
    root = np.sqrt(whole.strength)[:, None]

    def laplacian(vectors: Floats) -> Floats:
        return np.asarray(vectors - adjacency @ (vectors / root) / root)

    vectors: Array = generator.normal(size=(count, _MODES))
    with warnings.catch_warnings():
        # It warns when a spare mode, which is not drawn, is short of the tolerance.
        warnings.simplefilter("ignore", UserWarning)
        tolerance = 1e-3
        for _ in range(4):
            values, vectors = lobpcg(
                laplacian,
                vectors,
                M=lambda residual: root * cycle(root * residual),
                Y=root,
                tol=tolerance,
                maxiter=_MOST_STEPS,
                largest=False,
            )
            # A residual is small only in relation to its eigenvalue, which is not known at first.
            wanted = max(1e-3 * np.sort(values)[1], 1e-13)
            if tolerance <= wanted:
                break
            tolerance = wanted / 2
    modes: Floats = vectors[:, np.argsort(values)[:2]] / root
    return modes


def _cycle(graphs: list[LayoutGraph], parents: list[Ints], load: Floats) -> Floats:
    """Solve ``L x = load`` roughly: smooth, correct on the coarser graphs, and smooth again."""
    if not parents:
        return np.zeros_like(load)
    graph, parent = graphs[0], parents[0]
    strength = graph.strength[:, None]

    def left_over(x: Floats) -> Floats:
        return np.asarray(load - strength * x + graph.adjacency @ x)

    x = 0.7 * load / strength
    members = csr_array((np.ones(len(graph)), parent, np.arange(len(graph) + 1))).T
    # Merged nodes move as one, which makes a coarse graph too stiff: hence the factor.
    x += 1.5 * _cycle(graphs[1:], parents[1:], np.asarray(members @ left_over(x)))[parent]
    return x + 0.7 * left_over(x) / strength
