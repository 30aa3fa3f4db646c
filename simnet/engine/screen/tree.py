"""A k-d tree, with which a search of a narrow table skips whole boxes of distant rows.

Each leaf is one packet: as many rows as a vector register has lanes.
"""

from typing import Any, NamedTuple

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Ints
from simnet.engine.compiling import engine_kernel, inlined
from simnet.engine.exact.shortlists import packed
from simnet.engine.screen.points import EXTRAS, reordered
from simnet.engine.screen.simd import LANES
from simnet.engine.workers import Workers

START, STOP, CHILD, AXIS = range(4)


class Tree(NamedTuple):
    """Nodes, the roots first. A node's children are ``CHILD`` and the next; a leaf's is 0."""

    nodes: Ints
    cuts: Array
    low: Array
    high: Array


def no_tree() -> Tree:
    boxes = np.empty((0, 0), np.float32)
    return Tree(np.empty((0, 4), np.int64), np.empty(0, np.float32), boxes, boxes)


def least_scanned(shape: Array, width: int) -> float:
    """Fewer rows than a tree will scan for each query, judged without building it.

    That number triples with each dimension that the rows fill, which shows in how fast the
    distances to a row's nearest neighbours grow (Levina and Bickel's estimate).
    """
    sample = shape[:: 1 + len(shape) // 1024, :width].astype(np.float64)
    sample -= sample[0]
    squares, few = np.square(sample).sum(axis=1), slice(None, None, 1 + len(sample) // 32)
    apart = squares[few, None] + squares - 2 * sample[few] @ sample.T
    nearest = np.sort(apart, axis=1)[:, 1:17]
    nearest = nearest[nearest[:, 0] > 0]
    growth = np.log(nearest[:, -1:] / nearest).sum() / 2
    dimensions = min(nearest[:, 1:].size / growth if growth else 0, width)
    return float(3 * 3**dimensions)


def build_tree(
    points: Array, shape: Array, sides: list[tuple[int, int]], workers: Workers
) -> tuple[Tree, Ints, Array]:
    """Return a tree with a root for each side, the order of its rows, and the points in that order.

    ``shape`` has the same order as the points along each axis, and is what spread is measured on.
    """
    count, width = sides[-1][1], points.shape[1] - EXTRAS
    nodes, levels = _nodes(sides)
    entries, cuts = np.arange(count), np.zeros(len(nodes), np.float32)

    def split(start: int, stop: int) -> None:
        _split(points, shape, width, nodes, start, stop, entries, cuts)

    for start, stop in levels[:-1]:
        tasks = blocks(stop - start, -(-(stop - start) // (1 + count // 2**17)))
        workers.run(split, [(start + first, start + last) for first, last in tasks])
    order = (entries & 0xFFFFFFFF).astype(np.int32)
    points = reordered(points, order, workers)
    tree = Tree(nodes, cuts, *np.empty((2, len(nodes), points.shape[1]), np.float32))
    _fit_boxes(points, tree)
    return tree, order, points


def _nodes(sides: list[tuple[int, int]]) -> tuple[Ints, list[tuple[int, int]]]:
    """The ranges of all nodes, level by level. They follow from the sizes alone."""
    ranges, tables, levels, first = np.array(sides), [], [], 0
    while len(ranges):
        starts, stops = ranges.T
        leaves = -(-(stops - starts) // LANES)
        inner, last = leaves > 1, first + len(ranges)
        children = np.where(inner, last + 2 * (np.cumsum(inner) - 1), 0)
        tables += [np.column_stack([starts, stops, children, np.zeros_like(starts)])]
        levels += [(first, last)]
        middles = starts + (leaves + 1) // 2 * LANES
        ranges = np.column_stack([starts, middles, middles, stops])[inner].reshape(-1, 2)
        first = last
    return np.concatenate(tables), levels


@inlined
def _select(entries: Ints, low: int, high: int, wanted: int) -> None:
    """Partition distinct entries around the one that belongs at ``wanted``, without branches."""
    while high - low > 1:
        # A pivot from a scattered place, which no ordering of the rows can defeat.
        chosen = low + (entries[low] * 2654435761 >> 7) % (high - low)
        pivot, entries[chosen] = entries[chosen], entries[high - 1]
        part, below = entries[low : high - 1], np.uint64(0)
        for at in range(len(part)):
            entry = part[at]
            part[at], part[below] = part[below], entry
            below += np.uint64(entry < pivot)
        middle: Any = low + np.int64(below)
        entries[high - 1], entries[middle] = entries[middle], pivot
        if middle == wanted:
            return
        low, high = (middle + 1, high) if middle < wanted else (low, middle)


@engine_kernel
def _split(
    points: Array,
    shape: Array,
    width: int,
    nodes: Ints,
    first: int,
    last: int,
    entries: Ints,
    cuts: Array,
) -> None:
    for node in range(first, last):
        start, stop, child = nodes[node, START], nodes[node, STOP], nodes[node, CHILD]
        if not child:
            continue
        axis, widest = 0, -1.0
        stride = (stop - start) // min(stop - start, 24 + (stop - start) // 64)
        for feature in range(width):
            # Mean absolute differences, so that a lone outlier doesn't choose the axis.
            spread, previous = 0.0, shape[entries[stop - 1] & 0xFFFFFFFF, feature]
            for at in range(start, stop, stride):
                value = shape[entries[at] & 0xFFFFFFFF, feature]
                spread, previous = spread + abs(value - previous), value
            if spread > widest:
                axis, widest = feature, spread
        for at in range(start, stop):
            row = entries[at] & 0xFFFFFFFF
            entries[at] = packed(points[row, axis], row)
        middle = nodes[child, STOP]
        _select(entries, start, stop, middle)
        nodes[node, AXIS], cuts[node] = axis, points[entries[middle] & 0xFFFFFFFF, axis]


@engine_kernel
def _fit_boxes(points: Array, tree: Tree) -> None:
    for node in range(len(tree.nodes) - 1, -1, -1):
        low, high, child = tree.low[node], tree.high[node], tree.nodes[node, CHILD]
        for column in range(points.shape[1]):
            if child:
                low[column] = min(tree.low[child, column], tree.low[child + 1, column])
                high[column] = max(tree.high[child, column], tree.high[child + 1, column])
                continue
            least, most = np.float32(np.inf), np.float32(-np.inf)
            for row in range(tree.nodes[node, START], tree.nodes[node, STOP]):
                least, most = min(least, points[row, column]), max(most, points[row, column])
            low[column], high[column] = least, most
