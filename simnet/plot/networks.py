"""The picture of one network."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path

from simnet.core.columns import object_array
from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError, counted
from simnet.core.network import Network
from simnet.core.palette import GREY, palette
from simnet.core.types import Floats, Ints, Seed
from simnet.plot.canvas import FAINT, FONT_SIZE, INK, axes_or_new, finish, set_title
from simnet.plot.coloring import SHAPES, CategoryColoring, Coloring
from simnet.plot.framing import drawn_in, limits, stretch_for_names
from simnet.plot.names import FEW, MOST_NAMED, Names, chosen_names
from simnet.plot.scene import chosen_coloring, chosen_sizing, points_of, visible_edges
from simnet.plot.sizing import Sizing

_MOST_EDGES = 1_000_000
# In a vector file, more marks than these become one image; the text stays text.
_MOST_VECTOR_EDGES = 8000
_MOST_VECTOR_NODES = 3000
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
    size: Any = None,
    title: str | None = None,
    legend: bool = True,
    names: Any = None,
    node_size: float | None = None,
    exact: bool = False,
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
        The name of a column, a feature, a statistic of ``describe`` or a scale of the partition,
        such as ``"community"``; or a value for each node. Measurements get a colour bar, anything
        else a legend. By default the partition, or else the label.
    size
        A number for each node, given like ``color``, which its area grows with.
    title, legend
        The text above, and whether to explain the colours and sizes.
    names
        The nodes whose ids are written: ``True`` for all, a number for so many hubs, a list of
        ids, a mask, or ``{id: text}``. By default all, up to 100 nodes, or 30 if the ids are
        numbers. No two names overlap; any that has no room is left out with a warning.
    node_size
        A node's diameter in points. By default it suits the number of nodes and the Axes.
    exact
        Whether to keep the layout as it is. Otherwise far outliers are drawn nearer, a thin layout
        with many names is stretched, and the note says so.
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
    coloring, sizing = (
        chosen_coloring(drawn, partition, color),
        chosen_sizing(drawn, partition, size),
    )
    texts = chosen_names(drawn, names)
    scene = Scene.of(drawn, points_of(drawn, positions, rng), texts, sizing, exact)
    new, ax = ax is None, axes_or_new(ax, 6.5 * scene.growth, 5 * scene.growth)
    draw(ax, scene, coloring, legend=legend, node_size=node_size)
    if title is not None:
        set_title(ax, title)
    finish(ax, new)
    if texts:
        ax.figure.figure.draw_without_rendering()
    return ax


@dataclass(frozen=True)
class Scene:
    """A network with its nodes' places, names and sizes settled. ``stretch`` multiplies y."""

    graph: Network
    points: Floats
    names: dict[int, str]
    sizing: Sizing | None
    stretch: float
    notes: list[str]

    @classmethod
    def of(
        cls,
        graph: Network,
        points: Floats,
        names: dict[int, str],
        sizing: Sizing | None,
        exact: bool = False,
    ) -> "Scene":
        stretch = 1 if exact or len(names) <= FEW else stretch_for_names(points)
        points, outliers = (points, 0) if exact else drawn_in(points, stretch)
        notes = [f"{counted(outliers, 'outlying node')} drawn nearer"] * bool(outliers)
        notes += [f"height stretched {stretch:g} times"] * (stretch > 1)
        return cls(graph, points, names, sizing, stretch, notes)

    @property
    def growth(self) -> float:
        """How much larger than usual a new figure must be, to hold the names."""
        letters = sum(len(name) + 4 for name in list(self.names.values())[:MOST_NAMED])
        return float(np.clip(np.sqrt(letters / 700), 1, 2))


def draw(
    ax: Axes,
    scene: Scene,
    coloring: Coloring | None,
    *,
    legend: bool = True,
    node_size: float | None = None,
    square: bool = False,
) -> bool:
    """Draw a scene in these colours. Tell whether the nodes have shapes."""
    graph, points, sizing, notes = scene.graph, scene.points, scene.sizing, scene.notes
    node_size = node_size or usual_size(ax, scene)
    sizes = node_size * (np.ones(len(points)) if sizing is None else sizing.factors())
    sources, targets, weights = visible_edges(graph, _MOST_EDGES)
    _edges(ax, points, sources, targets, weights, width=float(np.clip(node_size / 13, 0.25, 0.9)))
    shaped = _nodes(ax, scene, coloring, node_size, sizes)
    if scene.names:
        ax.add_artist(Names(ax, scene.names, points, sizes))
    if 0 < len(named := list(scene.names)) < len(points):
        ring: dict[str, Any] = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.6}
        ax.scatter(
            points[named, 0], points[named, 1], np.maximum(sizes[named], 3) ** 2, zorder=2.5, **ring
        )
    margin = 0.12 if len(points) <= FEW else 0.07 if scene.names else 0.04
    across, up = limits(points, margin, square, scene.stretch).T
    ax.set(xticks=[], yticks=[], frame_on=False, aspect=scene.stretch, xlim=across, ylim=up)
    if len(weights) < graph.n_edges - np.count_nonzero(graph.adjacency.diagonal()):
        notes = [
            f"{len(weights):,} of {graph.n_edges:,} edges drawn: each node's strongest",
            *notes,
        ]
    if notes:
        ax.set_xlabel(("\n" if square else "; ").join(notes), fontsize=FONT_SIZE - 2.5, color=FAINT)
    if legend and sizing is not None:
        sizing.explain(ax, node_size)
    if legend and isinstance(coloring, CategoryColoring):
        coloring.explain(ax, shaped)
    elif legend and coloring is not None:
        coloring.explain(ax)
    return shaped


def usual_size(ax: Axes, scene: Scene) -> float:
    """The diameter in points that suits the number of nodes and the Axes."""
    area = np.prod([*ax.get_position(original=True).size, *ax.figure.bbox.size])
    side = np.sqrt(area) * 72 / ax.figure.dpi / scene.growth
    size = 0.024 * side * (150 / max(len(scene.points), 1)) ** 0.36
    # Many names need the room more than the nodes do.
    return float(np.clip(size, 0.7, 6 if len(scene.names) > FEW and scene.sizing is None else 11))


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


def _nodes(ax: Axes, scene: Scene, coloring: Coloring | None, size: float, sizes: Floats) -> bool:
    """Draw the nodes, and tell whether their shapes differ by category."""
    points = scene.points
    if coloring is None:
        linked = np.diff(scene.graph.adjacency.indptr) > 0
        colors = to_rgba_array([GREY, *palette(1)])[linked.astype(int)]
    else:
        colors = coloring.colors()
    # In table order, the last category would cover the others.
    order = np.random.default_rng(0).permutation(len(points))
    if isinstance(coloring, CategoryColoring):
        rare = np.bincount(coloring.codes + 1)[coloring.codes + 1] < _RARE * len(points)
        order = order[np.argsort(rare[order], kind="stable")]
    order = order[np.argsort(-sizes[order], kind="stable")]
    # One size for all lets matplotlib draw, and a vector file store, the mark only once.
    across = size if scene.sizing is None else sizes[order]
    tiny, many = size <= _TINY, len(points) > _MOST_VECTOR_NODES
    if tiny and many:
        # Without an edge, specks of a pale colour would be lost on white.
        rim: dict[str, Any] = {"color": "#9aa1a9", "linewidths": 0, "rasterized": True}
        ax.scatter(points[order, 0], points[order, 1], s=(across + 0.4) ** 2, zorder=1.5, **rim)
    dots = ax.scatter(
        points[order, 0],
        points[order, 1],
        s=across**2,
        color=colors[order],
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
