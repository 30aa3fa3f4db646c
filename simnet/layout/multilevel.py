"""Force layout from coarse to fine: each level starts from the one above it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import block_diag, csr_array

from simnet.core.progress import progress
from simnet.core.threads import Team, thread_map
from simnet.core.types import Floats, Ints
from simnet.layout.coarsening import hierarchy
from simnet.layout.forces import Forces
from simnet.layout.graph import LayoutGraph
from simnet.layout.relaxation import relax

_COARSEST_NODES = 4
#: Components are cut to this size for the sketch, which is tried several times.
_SKETCH_NODES = 200
_MOST_ATTEMPTS = 8
_MOST_SKETCH_PAIRS = 2_000_000
#: A node's repulsion costs about as much as this many edges.
_EDGES_PER_NODE = 50
#: Below this cost of a step, handing it to threads takes more time than it saves.
_THREADED_COST = 3000
_SCATTER = 0.1
_FEWEST_STEPS, _MOST_STEPS = 30, 60


def _cost(graph: LayoutGraph) -> float:
    return len(graph) + graph.adjacency.nnz / _EDGES_PER_NODE


@dataclass(frozen=True)
class Multilevel:
    """One run. ``iterations`` is the number of steps at each level, or None to suit its size."""

    forces: Forces
    iterations: int | None
    generator: np.random.Generator

    def of(self, graph: LayoutGraph, start: Floats | None, threads: int) -> Floats:
        """Lay out every component about the origin, from ``start`` if that is given."""
        graph = self.forces.framed(graph)
        with thread_map(threads) as run:
            team = Team(run, threads)
            if start is not None:
                steps = self.iterations or 3 * self._steps(graph)
                with progress("Layout", steps * len(graph)) as advance:
                    return self._relax(graph, start, steps, team, advance)
            graphs, parents = hierarchy(graph, _SKETCH_NODES, self.generator, team)
            total = sum(self._steps(level) * len(level) for level in graphs[:-1])
            with progress("Layout", total or 1) as advance:
                sketch = self._sketch(graphs[-1], _cost(graph) / 2, team)
                return self._refine(graphs, parents, sketch, team, advance)

    def _steps(self, graph: LayoutGraph) -> int:
        affordable = _MOST_STEPS * (20_000 / _cost(graph)) ** 0.25
        return self.iterations or int(np.clip(affordable, _FEWEST_STEPS, _MOST_STEPS))

    def _relax(
        self,
        graph: LayoutGraph,
        points: Floats,
        steps: int,
        team: Team,
        advance: Callable[[float], None],
    ) -> Floats:
        team = team if _cost(graph) > _THREADED_COST else Team()
        return relax(graph, points, self.forces, steps, team, advance)

    def _refine(
        self,
        graphs: list[LayoutGraph],
        parents: list[Ints],
        points: Floats,
        team: Team,
        advance: Callable[[float], None] = lambda amount: None,
    ) -> Floats:
        """Carry the points of the last graph down to the first."""
        for depth in reversed(range(len(parents))):
            level, merged = graphs[depth], graphs[depth + 1].centred(points)[parents[depth]]
            points = self._relax(
                level, self._parted(level, merged), self._steps(level), team, advance
            )
        return points

    def _sketch(self, graph: LayoutGraph, budget: float, team: Team) -> Floats:
        """Lay out several copies, and keep for each component the one of least energy.

        A fold or twist at this scale would never work itself out in the finer levels.
        """
        pairs = (graph.sizes.astype(np.float64) ** 2).sum()
        affordable = min(max(budget, 500) / _cost(graph), _MOST_SKETCH_PAIRS / pairs)
        attempts = int(np.clip(affordable, 1, _MOST_ATTEMPTS))
        copies = _copies(graph, attempts)
        graphs, parents = hierarchy(copies, _COARSEST_NODES, self.generator, team)
        points = self.generator.normal(size=(len(graphs[-1]), 2))
        points = self._relax(graphs[-1], points, self._steps(graphs[-1]), team, lambda amount: None)
        points = self._refine(graphs, parents, points, team)
        if attempts == 1:
            return points
        best = self.forces.energy(copies, points).reshape(attempts, -1).argmin(axis=0)
        chosen: Floats = points[best[graph.component] * len(graph) + np.arange(len(graph))]
        return chosen

    def _parted(self, graph: LayoutGraph, points: Floats) -> Floats:
        """Part merged nodes: each moves toward its neighbours, and a little at random."""
        strength = np.where(graph.strength > 0, graph.strength, 1.0)[:, None]
        shift = graph.adjacency @ points / strength - points
        radius = np.sqrt(graph.total((points**2).sum(axis=1)) / graph.sizes)
        spacing = np.where(radius > 0, radius, 1.0) / np.sqrt(graph.sizes)
        scatter = spacing[graph.component, None] * self.generator.normal(size=points.shape)
        parted: Floats = points + shift / 2 + _SCATTER * scatter
        return parted


def _copies(graph: LayoutGraph, count: int) -> LayoutGraph:
    if count == 1:
        return graph
    component = (graph.component + len(graph.sizes) * np.arange(count)[:, None]).ravel()
    adjacency = csr_array(block_diag([graph.adjacency] * count, format="csr"))
    return LayoutGraph(
        adjacency, np.tile(graph.mass, count), component, np.tile(graph.frame, count)
    )
