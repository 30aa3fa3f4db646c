"""Repulsion at every range, in O(N log N).

All pairs within a component repel with ``mass × mass / distance``. Each component has a k-d tree,
and a far cell of it acts as two points with the cell's mass, centre and quadrupole moment (Barnes &
Hut's method, one order up). The nodes of a leaf share one list of such sources, which the
processor's vector unit runs through.

Cells are stored in preorder, and a tree's shape follows from its number of nodes. Every node's
force is computed in a fixed order from the old positions, so threads cannot change the result.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from simnet.core.jit import jitable, kernel
from simnet.core.threads import Team
from simnet.core.types import Array, Floats, Ints
from simnet.layout.graph import LayoutGraph

_LEAF = 16
# A task has at least this many leaves to push, or nodes to sort or measure.
_FEWEST_LEAVES, _FEWEST_NODES = 32, 4096
#: Source lists are padded to a multiple of this, so that the vector loop has no remainder.
_PADDING = 32
#: A cell is far when its reach is below this share of its distance.
_OPENING = 0.8
_SOFTENING = np.float32(1e-18)

# The columns of ``cells``.
_START, _STOP, _ROOT = range(3)
# The columns of ``moments``.
_MOMENTS = 12
_MASS, _X, _Y, _REAL, _IMAG, _LEFT, _RIGHT, _BOTTOM, _TOP, _ARM_X, _ARM_Y, _NEAR = range(_MOMENTS)


@jitable()
def _cell_count(nodes: Any) -> Any:
    """The number of cells in the tree over so many nodes."""
    return 2 * ((nodes + _LEAF - 1) // _LEAF) - 1


@kernel()
def _split(points: Floats, order: Ints, cells: Ints, chosen: Ints) -> None:
    """Halve some cells across their longer sides. With no points, only mark out their children."""
    for cell in chosen:
        start, stop = cells[cell, _START], cells[cell, _STOP]
        if stop - start <= _LEAF:
            continue
        leaves = (stop - start + _LEAF - 1) // _LEAF // 2
        middle, low, high = start + leaves * _LEAF, start, stop - 1
        if not len(points):
            first, second = cell + 1, cell + 2 * leaves
            cells[first, _START], cells[first, _STOP] = start, middle
            cells[second, _START], cells[second, _STOP] = middle, stop
            cells[first, _ROOT] = cells[second, _ROOT] = cells[cell, _ROOT]
            continue
        left, right, bottom, top = np.inf, -np.inf, np.inf, -np.inf
        for place in range(start, stop):
            x, y = points[order[place], 0], points[order[place], 1]
            left, right, bottom, top = min(left, x), max(right, x), min(bottom, y), max(top, y)
        axis = 0 if right - left > top - bottom else 1
        while low < high:  # Hoare's selection.
            pivot, i, j = points[order[middle], axis], low, high
            while i <= j:
                while points[order[i], axis] < pivot:
                    i += 1
                while points[order[j], axis] > pivot:
                    j -= 1
                if i <= j:
                    order[i], order[j] = order[j], order[i]
                    i, j = i + 1, j - 1
            low, high = (i if j < middle else low), (j if middle < i else high)


@kernel()
def _summarize(
    points: Floats,
    mass: Floats,
    order: Ints,
    cells: Ints,
    bodies: Floats,
    moments: Floats,
    chosen: Ints,
) -> None:
    """Copy the nodes to ``bodies`` in tree order, and measure some cells from the leaves up."""
    for at in range(len(chosen) - 1, -1, -1):
        cell = chosen[at]
        start, stop = cells[cell, _START], cells[cell, _STOP]
        total = sum_x = sum_y = real = imag = 0.0
        left, right, bottom, top = np.inf, -np.inf, np.inf, -np.inf
        if stop - start <= _LEAF:
            for place in range(start, stop):
                x, y, m = points[order[place], 0], points[order[place], 1], mass[order[place]]
                bodies[0, place], bodies[1, place], bodies[2, place] = x, y, m
                total, sum_x, sum_y = total + m, sum_x + m * x, sum_y + m * y
                real, imag = real + m * (x * x - y * y), imag + m * 2 * x * y
                left, right, bottom, top = min(left, x), max(right, x), min(bottom, y), max(top, y)
        else:
            child = cell + 1
            for _ in range(2):
                m = moments[child, _MASS]
                total, real, imag = (
                    total + m,
                    real + moments[child, _REAL],
                    imag + moments[child, _IMAG],
                )
                sum_x, sum_y = sum_x + m * moments[child, _X], sum_y + m * moments[child, _Y]
                left, right = min(left, moments[child, _LEFT]), max(right, moments[child, _RIGHT])
                bottom, top = min(bottom, moments[child, _BOTTOM]), max(top, moments[child, _TOP])
                child += _cell_count(cells[child, _STOP] - cells[child, _START])
        x, y = sum_x / total, sum_y / total
        moments[cell, _MASS], moments[cell, _X], moments[cell, _Y] = total, x, y
        moments[cell, _REAL], moments[cell, _IMAG] = real, imag
        moments[cell, _LEFT], moments[cell, _RIGHT] = left, right
        moments[cell, _BOTTOM], moments[cell, _TOP] = bottom, top
        # With positions as complex numbers z, the two points lie at mean ± √(mean of (z - mean)²).
        real, imag = real / total - (x * x - y * y), imag / total - 2 * x * y
        size = math.sqrt(real * real + imag * imag)
        moments[cell, _ARM_X] = math.sqrt(max(size + real, 0.0) / 2)
        moments[cell, _ARM_Y] = math.copysign(math.sqrt(max(size - real, 0.0) / 2), imag)
        dx, dy = max(x - left, right - x), max(y - bottom, top - y)
        moments[cell, _NEAR] = (dx * dx + dy * dy) / (_OPENING * _OPENING)


@jitable()
def _gather(leaf: int, cells: Ints, bodies: Floats, moments: Floats, sources: Array) -> int:
    """List what repels a leaf, relative to its centre, where single precision is enough."""
    x, y = moments[leaf, _X], moments[leaf, _Y]
    left, right = moments[leaf, _LEFT], moments[leaf, _RIGHT]
    bottom, top = moments[leaf, _BOTTOM], moments[leaf, _TOP]
    cell, count = cells[leaf, _ROOT], 0
    end = cell + _cell_count(cells[cell, _STOP] - cells[cell, _START])
    while cell < end:
        start, stop = cells[cell, _START], cells[cell, _STOP]
        cell_x, cell_y = moments[cell, _X], moments[cell, _Y]
        dx, dy = cell_x - min(max(cell_x, left), right), cell_y - min(max(cell_y, bottom), top)
        if dx * dx + dy * dy > moments[cell, _NEAR]:
            for side in range(-1, 2, 2):
                sources[0, count] = cell_x - x + side * moments[cell, _ARM_X]
                sources[1, count] = cell_y - y + side * moments[cell, _ARM_Y]
                sources[2, count] = moments[cell, _MASS] / 2
                count += 1
            cell += _cell_count(stop - start)
            continue
        if stop - start <= _LEAF:
            for place in range(start, stop):
                to, at = np.uint64(count), np.uint64(place)  # Unsigned indices need no check.
                sources[0, to], sources[1, to] = bodies[0, at] - x, bodies[1, at] - y
                sources[2, to] = bodies[2, at]
                count += 1
        cell += 1
    while count % _PADDING:
        sources[0, count] = sources[1, count] = sources[2, count] = 0.0
        count += 1
    return count


@kernel(fastmath=True)
def _push(
    leaves: Ints,
    order: Ints,
    cells: Ints,
    bodies: Floats,
    moments: Floats,
    sources: Array,
    field: Floats,
) -> None:
    zero = np.float32(0)
    for leaf in leaves:
        count = _gather(leaf, cells, bodies, moments, sources)
        for place in range(cells[leaf, _START], cells[leaf, _STOP]):
            x = np.float32(bodies[0, place] - moments[leaf, _X])
            y = np.float32(bodies[1, place] - moments[leaf, _Y])
            force_x = force_y = slope = zero
            for source in range(count):
                dx, dy = x - sources[0, source], y - sources[1, source]
                square = dx * dx + dy * dy
                share = sources[2, source] / (square + _SOFTENING)
                force_x, force_y = force_x + share * dx, force_y + share * dy
                slope += share if square > zero else zero
            node = order[place]
            field[node, 0], field[node, 1], field[node, 2] = force_x, force_y, slope


class Repulsion:
    """The trees over a graph's components. Lone nodes feel nothing, and are in none."""

    def __init__(self, graph: LayoutGraph, team: Team) -> None:
        sizes, firsts = graph.sizes[graph.sizes > 1], graph.firsts[graph.sizes > 1]
        counts = _cell_count(sizes)
        roots = np.cumsum(counts) - counts
        self._mass, self._order = graph.mass, graph.by_component.copy()
        self._cells = np.empty((counts.sum(), 3), dtype=np.int64)
        self._cells[roots] = np.column_stack([firsts, firsts + sizes, roots])
        self._bodies, self._moments = np.empty((3, len(graph))), np.empty((counts.sum(), _MOMENTS))
        self._most_sources = graph.sizes.max() + 1 + _PADDING
        self._team, self._field = team, np.zeros((len(graph), 3))
        _split(np.empty((0, 2)), self._order, self._cells, np.arange(len(self._cells)))
        nodes = self._cells[:, _STOP] - self._cells[:, _START]
        leaves = np.flatnonzero(nodes <= _LEAF)
        self._batches = [leaves[slice(*span)] for span in team.shares(len(leaves), _FEWEST_LEAVES)]
        # The small cells are shared out as whole subtrees. The few above them go level by level.
        share = team.shares(len(graph), _FEWEST_NODES)[0][1]
        self._upper, lower = np.flatnonzero(nodes > share), np.flatnonzero(nodes <= share)
        ends = np.maximum.accumulate(self._cells[lower, _STOP])
        self._subtrees = np.split(lower, 1 + np.flatnonzero(np.diff((ends - 1) // share)))
        heights = np.frexp((nodes[self._upper] - 1) // _LEAF)[1]
        levels = [self._upper[heights == height, None] for height in np.unique(heights)[::-1]]
        self._rounds: list[Any] = [*levels, self._subtrees]

    def sort(self, points: Floats) -> None:
        """Rebuild the trees. Stale ones give the right forces too, only more slowly."""
        for tasks in self._rounds:
            self._team.run(partial(_split, points, self._order, self._cells), tasks)

    def field(self, points: Floats) -> Floats:
        """For each node, per unit of its mass: the force's x and y, and a bound on its slope."""
        tree = self._order, self._cells, self._bodies, self._moments
        summarize = partial(_summarize, points, self._mass, *tree)
        self._team.run(summarize, self._subtrees)
        summarize(self._upper)

        def push(leaves: Ints) -> None:
            _push(leaves, *tree, np.empty((3, self._most_sources), np.float32), self._field)

        self._team.run(push, self._batches)
        return self._field
