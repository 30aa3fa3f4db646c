"""Force layout from coarse to fine: each level starts from the one above it."""

import numpy as np

from simnet.core.progress import progress
from simnet.core.threads import thread_map
from simnet.core.types import Floats
from simnet.layout.coarsening import hierarchy
from simnet.layout.graph import Graph
from simnet.layout.relaxation import Forces, relax

_COARSEST_NODES = 4
#: Below this much work in a step, handing it to threads costs more than it saves.
_THREADED_NODES, _THREADED_EDGES = 3000, 200_000
_SCATTER = 0.2
_BASE = 100


def force_layout(
    graph: Graph,
    forces: Forces,
    iterations: int | None,
    start: Floats | None,
    generator: np.random.Generator,
    threads: int,
) -> Floats:
    """Lay out every component about the origin, from ``start`` if that is given."""
    graphs, parents = (
        hierarchy(graph, _COARSEST_NODES, generator) if start is None else ([graph], [])
    )
    steps = [iterations or _steps(level) for level in graphs]
    total = sum(count * len(level) for count, level in zip(steps, graphs, strict=True))
    points = generator.normal(size=(len(graphs[-1]), 2)) if start is None else start
    with progress("Layout", total) as advance, thread_map(threads) as threaded:
        for depth, level in reversed(list(enumerate(graphs))):
            if depth < len(parents):
                points = _unmerged(
                    level, graphs[depth + 1].centred(points)[parents[depth]], generator
                )
            large = len(level) > _THREADED_NODES or level.adjacency.nnz > _THREADED_EDGES
            points = relax(level, points, forces, steps[depth], threaded if large else map, advance)
    return points


def _steps(graph: Graph) -> int:
    """More steps where they are cheap."""
    return int(
        np.clip(_BASE * (5000 / (len(graph) + graph.adjacency.nnz / 100)) ** 0.25, 30, _BASE)
    )


def _unmerged(graph: Graph, points: Floats, generator: np.random.Generator) -> Floats:
    """Part the nodes that share a point: each moves toward its neighbours, and a little at random."""
    strength = np.where(graph.strength > 0, graph.strength, 1.0)[:, None]
    shift = graph.adjacency @ points / strength - points
    radius = np.sqrt(graph.total((points**2).sum(axis=1)) / graph.sizes)
    spacing = np.where(radius > 0, radius, 1.0) / np.sqrt(graph.sizes)
    scatter = _SCATTER * spacing[graph.component, None] * generator.normal(size=points.shape)
    parted: Floats = points + shift / 2 + scatter
    return parted
