"""The picture of one network."""

from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path

from simnet.core.columns import object_array
from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.palette import palette
from simnet.core.types import Floats, Ints, Seed
from simnet.plot.canvas import (
    FAINT,
    FONT_SIZE,
    INK,
    LITERAL,
    axes_or_new,
    make_room,
    set_title,
    shortened,
)
from simnet.plot.coloring import SHAPES, CategoryColoring, Coloring
from simnet.plot.scene import chosen_coloring, points_of, visible_edges

_MOST_EDGES = 1_000_000
# In a vector file, more marks than these become one image; the text stays text.
_MOST_VECTOR_EDGES = 8000
_MOST_VECTOR_NODES = 3000
_MOST_NAMED = 30
# A node of fewer points than this has no room for an outline or a shape.
_TINY = 2.5
# Categories with a smaller share of the nodes are drawn last.
_RARE = 0.01
_SHADES = 8
_EDGES_IN_PATH = 2000


def network(
    graph: Any,
    ax: Axes | None = None,
    *,
    positions: Any = None,
    partition: Any = None,
    color: Any = None,
    title: str | None = None,
    legend: bool = True,
    names: bool | None = None,
    node_size: float | None = None,
    rng: Seed = 0,
) -> Axes:
    """Draw a network, with stronger edges darker.

    Of a graph with more than 20 edges to a node, each node's strongest are drawn, and a note
    under the picture says so. The layout uses them all.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    ax
        Where to draw. By default, in a new figure.
    positions
        ``{node: (x, y)}``, an array in node order, or a layout's name. By default,
        ``compute_layout(graph)``.
    partition
        Communities, in any form that ``evaluate`` takes.
    color
        A column's name, ``"community"``, or a value for each node. Measurements get a colour bar,
        anything else a legend. By default the partition, or else the label.
    title, legend
        The text above, and whether to explain the colours.
    names
        Whether to write each node's id. By default, for up to 30 nodes.
    node_size
        A node's diameter in points. By default it suits the number of nodes and the Axes.
    rng
        The layout's seed.

    Examples
    --------
    >>> import simnet as sn
    >>> ax = sn.plot.network(sn.build_network(sn.datasets.iris()))
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['setosa', 'versicolor', 'virginica']
    """
    if node_size is not None and not (isinstance(node_size, Real) and 0 < node_size < np.inf):
        raise SimnetError(f"node_size must be a number of points above 0; got {node_size!r}.")
    drawn = as_network(graph)
    coloring = chosen_coloring(drawn, partition, color)
    points = points_of(drawn, positions, rng)
    new, ax = ax is None, axes_or_new(ax, 6.5, 5)
    draw(ax, drawn, points, coloring, legend=legend, names=names, node_size=node_size)
    if title is not None:
        set_title(ax, title)
    if new:
        make_room(ax)
    return ax


def draw(
    ax: Axes,
    graph: Network,
    points: Floats,
    coloring: Coloring | None,
    *,
    legend: bool = True,
    names: bool | None = None,
    node_size: float | None = None,
    square: bool = False,
) -> bool:
    """Draw a network whose points and colours are settled. Tell whether the nodes have shapes."""
    side = np.sqrt(ax.bbox.width * ax.bbox.height) / ax.figure.dpi * 72
    if node_size is None:
        node_size = float(np.clip(0.024 * side * (150 / max(len(points), 1)) ** 0.36, 0.7, 11))
    sources, targets, weights = visible_edges(graph, _MOST_EDGES)
    _edges(ax, points, sources, targets, weights, width=float(np.clip(node_size / 13, 0.25, 0.9)))
    shaped = _nodes(ax, points, coloring, node_size)
    if len(points) <= _MOST_NAMED if names is None else names:
        _names(ax, graph, points, node_size)
    ax.set(xticks=[], yticks=[], frame_on=False, aspect="equal")
    _frame(ax, points, 0.04 if len(points) > _MOST_NAMED else 0.12, square)
    if len(weights) < graph.n_edges - np.count_nonzero(graph.adjacency.diagonal()):
        note = f"{len(weights):,} of {graph.n_edges:,} edges drawn: each node's strongest"
        ax.set_xlabel(note, fontsize=FONT_SIZE - 2.5, color=FAINT)
    if legend and isinstance(coloring, CategoryColoring):
        coloring.explain(ax, shaped)
    elif legend and coloring is not None:
        coloring.explain(ax)
    return shaped


def _edges(
    ax: Axes, points: Floats, sources: Ints, targets: Ints, weights: Floats, width: float
) -> None:
    """Draw the edges as a few long paths for each shade, since an object for each is slow."""
    if not len(weights):
        return
    strength = np.minimum(weights / np.quantile(weights, 0.95), 1)
    shades = np.maximum(np.ceil(strength * _SHADES), 1)
    darkest = np.clip(0.45 * (1500 / len(weights)) ** 0.2, 0.3, 1)
    paths, colors = [], []
    for shade in np.unique(shades):
        chosen = np.flatnonzero(shades == shade)
        for part in np.array_split(chosen, -(-len(chosen) // _EDGES_IN_PATH)):
            ends = points[np.column_stack([sources[part], targets[part]]).ravel()]
            paths.append(Path(ends, np.tile([Path.MOVETO, Path.LINETO], len(part))))
            colors.append((0.55, 0.58, 0.62, darkest * (0.15 + 0.85 * shade / _SHADES)))
    lines = PathCollection(paths, facecolors="none", edgecolors=colors, linewidths=width, zorder=1)
    lines.set(rasterized=len(weights) > _MOST_VECTOR_EDGES, snap=False, gid="edges")
    ax.add_collection(lines, autolim=False)


def _nodes(ax: Axes, points: Floats, coloring: Coloring | None, size: float) -> bool:
    """Draw the nodes, and tell whether their shapes differ by category."""
    # In table order, the last category would cover the others.
    order = np.random.default_rng(0).permutation(len(points))
    if isinstance(coloring, CategoryColoring):
        rare = np.bincount(coloring.codes + 1)[coloring.codes + 1] < _RARE * len(points)
        order = order[np.argsort(rare[order], kind="stable")]
    tiny, many = size <= _TINY, len(points) > _MOST_VECTOR_NODES
    if tiny and many:
        # Without an edge, specks of a pale colour would be lost on white.
        rim: dict[str, Any] = {"color": "#9aa1a9", "linewidths": 0, "rasterized": True}
        ax.scatter(points[:, 0], points[:, 1], s=(size + 0.4) ** 2, zorder=1.5, **rim)
    dots = ax.scatter(
        points[order, 0],
        points[order, 1],
        s=size**2,
        color=palette(1) if coloring is None else coloring.colors()[order],
        edgecolors="white",
        linewidths=0 if tiny else size / 14,
        zorder=2,
        clip_on=False,
        rasterized=many,
        gid="nodes",
    )
    if not isinstance(coloring, CategoryColoring) or tiny:
        return False
    if (shapes := coloring.shapes()).any():
        outlines = object_array(map(_outline, SHAPES))
        dots.set_paths(outlines[shapes[coloring.codes[order]]].tolist())
    return True


def _outline(shape: str) -> Path:
    """A marker's path, with about the area of the round one."""
    style = MarkerStyle(shape).scaled(SHAPES[shape])
    return style.get_path().transformed(style.get_transform())


def _names(ax: Axes, graph: Network, points: Floats, size: float) -> None:
    for node, (x, y) in zip(graph.ids.tolist(), points.tolist(), strict=True):
        ax.annotate(
            shortened(node, 20),
            (x, y),
            (0, size / 2 + 1.5),
            textcoords="offset points",
            ha="center",
            va="bottom",
            fontsize=FONT_SIZE - 2,
            color=INK,
            **LITERAL,
        )


def _frame(ax: Axes, points: Floats, margin: float, square: bool) -> None:
    """Show the points with a margin, in a box that is never a sliver."""
    if len(points):
        low, high = points.min(axis=0), points.max(axis=0)
        longest = (high - low).max() or 1
        reach = np.maximum(high - low, longest if square else longest / 4) / 2 + margin * longest
        (left, bottom), (right, top) = (low + high) / 2 - reach, (low + high) / 2 + reach
        ax.set(xlim=(left, right), ylim=(bottom, top))
