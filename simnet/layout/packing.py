"""Put components side by side, each with an area in proportion to its number of nodes."""

import numpy as np

from simnet.core.types import Floats
from simnet.layout.graph import LayoutGraph

#: A long, thin component is given the room of a box of this shape.
_LONGEST_BOX = 3.0
_PAGE_SHAPE = 1.3


def levelled(graph: LayoutGraph, points: Floats) -> Floats:
    """Turn each component so that it is widest from left to right."""
    centred = graph.centred(points) @ np.array([1, 1j])
    turn = np.exp(-0.5j * np.angle(graph.total(centred**2)))
    turned = centred * turn[graph.component]
    return np.column_stack([turned.real, turned.imag])


def packed(graph: LayoutGraph, points: Floats) -> Floats:
    """Arrange the components, largest first, and fit the whole into [-1, 1]."""
    low, high = graph.total(points, np.minimum), graph.total(points, np.maximum)
    extent = high - low
    longest = extent.max(axis=1, keepdims=True)
    shape = np.maximum(extent / np.where(longest > 0, longest, 1.0), 1 / _LONGEST_BOX)
    # n nodes one unit apart span √n - 1 units each way.
    span = np.sqrt(graph.sizes[:, None] / shape.prod(axis=1, keepdims=True))
    span *= 1 - 1 / np.sqrt(graph.sizes[:, None])
    lone = graph.sizes == 1
    # However many lone nodes there are, they take at most half as much room as the others.
    lone_side = min(1.0, np.sqrt((~lone @ graph.sizes or np.inf) / (2 * max(lone.sum(), 1))))
    boxes = np.where(lone[:, None], lone_side, 1.1 * span * shape + 1)
    scale = span / np.where(longest > 0, longest, 1.0)
    placed: Floats = points * scale[graph.component]
    placed += (_shelved(boxes, graph) - scale * (low + high) / 2)[graph.component]
    placed -= (placed.min(axis=0) + placed.max(axis=0)) / 2
    placed /= np.abs(placed).max() or 1.0
    return placed


def _shelved(boxes: Floats, graph: LayoutGraph) -> Floats:
    """Find each box's centre: boxes stack downward in columns, and columns stand on shelves."""
    page_width = np.sqrt(_PAGE_SHAPE * boxes.prod(axis=1).sum())
    order = np.lexsort((graph.by_component[graph.firsts], -boxes[:, 1]))
    centres = []
    shelf_top = shelf_height = column_left = column_width = filled = 0.0
    for width, height in boxes[order].tolist():
        if filled + height > shelf_height * (1 + 1e-9):
            column_left, column_width, filled = column_left + column_width, 0.0, 0.0
            if not shelf_height or column_left + width / 2 > page_width:
                shelf_top, shelf_height, column_left = shelf_top + shelf_height, height, 0.0
        centres.append((column_left + width / 2, -(shelf_top + filled + height / 2)))
        filled, column_width = filled + height, max(column_width, width)
    return np.array(centres)[np.argsort(order)]
