"""Let one graph's nodes move until attraction, repulsion and gravity balance.

A node's step is its force divided by the force's slope, plus momentum. That suits every node's own
scale, so no temperature is needed.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from simnet.core.jit import kernel
from simnet.core.threads import Team
from simnet.core.types import Floats, Ints
from simnet.layout.forces import LINEAR, LOGARITHMIC, QUADRATIC, Forces
from simnet.layout.graph import LayoutGraph
from simnet.layout.repulsion import Repulsion

_MOMENTUM = 0.9
_STEPS_PER_SORT = 8
_FEWEST_EDGES = 2**15
_TINY = 1e-100
#: One rescaling is exact for a pure power; the frame, gravity and the logarithm need more.
_RESCALINGS = {QUADRATIC: 2, LINEAR: 3, LOGARITHMIC: 6}


def relax(
    graph: LayoutGraph,
    points: Floats,
    forces: Forces,
    steps: int,
    team: Team,
    advance: Callable[[float], None],
) -> Floats:
    """Move the nodes from ``points``, each component on its own about the origin."""
    points = graph.centred(points)
    moved, velocity, work = np.empty_like(points), np.zeros_like(points), np.empty(len(graph))
    repulsion = Repulsion(graph, team)
    batches = team.shares(len(graph), 1 + _FEWEST_EDGES * len(graph) // (graph.adjacency.nnz + 1))
    model = forces.attraction, forces.repulsion, forces.gravity, forces.strong_gravity
    frame = graph.frame[graph.component], forces.frame_stiffness(graph)

    def move(field: Floats, momentum: float) -> None:
        state = graph.mass, *frame, field, points, velocity, moved, work
        team.run(partial(_move, *graph.edge_arrays, model, momentum, *state), batches)

    for _ in range(_RESCALINGS[forces.attraction]):
        move(np.zeros((len(graph), 3)), 0.0)
        points *= forces.balancing_scale(graph, work)[graph.component, None]
    velocity[:] = 0
    for step in range(steps):
        if step % _STEPS_PER_SORT == 0:
            repulsion.sort(points)
        # Braking at the end lets the nodes come to rest.
        move(repulsion.field(points), _MOMENTUM * min(1.0, 5 * (steps - 1 - step) / steps))
        points, moved = moved, points
        advance(len(graph))
    return points


@kernel(fastmath={"reassoc", "contract", "arcp"})
def _move(
    offsets: Ints,
    neighbours: Ints,
    weights: Floats,
    model: tuple[int, float, float, bool],
    momentum: float,
    mass: Floats,
    frame: Floats,
    stiffness: Floats,
    field: Floats,
    points: Floats,
    velocity: Floats,
    moved: Floats,
    work: Floats,
    batch: tuple[int, int],
) -> None:
    """Step some nodes into ``moved``, and give each its part of the inward Σ force × distance."""
    attraction, repulsion, gravity, strong_gravity = model
    for node in range(batch[0], batch[1]):
        x, y = points[node, 0], points[node, 1]
        force_x = force_y = slope = inward = 0.0
        for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
            dx, dy = points[neighbours[edge], 0] - x, points[neighbours[edge], 1] - y
            square, share = dx * dx + dy * dy, weights[edge]
            if attraction == QUADRATIC:
                share *= math.sqrt(square)
            elif attraction == LOGARITHMIC:
                length = math.sqrt(square) + _TINY
                share *= math.log1p(length) / length
            force_x, force_y = force_x + share * dx, force_y + share * dy
            slope, inward = slope + share, inward + share * square
        if attraction == QUADRATIC:
            slope *= 2
        radius = math.sqrt(x * x + y * y) + _TINY
        fall = gravity * mass[node] / (1.0 if strong_gravity else radius)
        slope += fall
        if radius > frame[node]:
            fall, slope = (
                fall + stiffness[node] * (1 - frame[node] / radius),
                slope + stiffness[node],
            )
        push = repulsion * mass[node]
        scale = 1 / (slope + push * field[node, 2] + _TINY)
        step_x = momentum * velocity[node, 0] + scale * (force_x + push * field[node, 0] - fall * x)
        step_y = momentum * velocity[node, 1] + scale * (force_y + push * field[node, 1] - fall * y)
        velocity[node, 0], velocity[node, 1] = step_x, step_y
        moved[node, 0], moved[node, 1] = x + step_x, y + step_y
        work[node] = inward / 2 + fall * radius * radius
