"""How a network changes with its threshold, and its communities with their resolution."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.palette import palette
from simnet.core.types import Floats, Seed
from simnet.evaluation import adjusted_rand_index, separation
from simnet.plot.canvas import FAINT, FONT_SIZE, RULE, axes_or_new, tidy
from simnet.plot.coloring import SCALE, CategoryColoring, color_bar, label_coloring, legend

_THRESHOLDS = 61


def threshold_sweep(
    graph: Any, ax: Axes | None = None, *, labels: Any = None, thresholds: Any = None
) -> Axes:
    """Draw what is left of a graph as the edges below each threshold are removed.

    The curves are the shares of the edges that are kept, of the nodes that keep an edge, and of
    the nodes in the largest component; and, with categories, their ``separation``. Pass a complete
    graph to choose the ``t`` of the sparsifier ``threshold:t``.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph. Self-loops are ignored.
    ax
        Where to draw. By default, in a new figure.
    labels
        The categories. By default, the network's own.
    thresholds
        By default, even steps from the least weight to the greatest.

    Examples
    --------
    >>> import simnet as sn
    >>> ax = sn.plot.threshold_sweep(sn.build_network(sn.datasets.iris(), sparsifier="complete"))
    >>> [line.get_label() for line in ax.lines]
    ['edges kept', 'nodes with an edge', 'nodes in the largest component', 'separation']
    """
    from scipy.sparse.csgraph import connected_components

    network = as_network(graph)
    categories = _categories(network, labels)
    kept = network.adjacency.copy()
    kept.data[kept.indices == np.repeat(np.arange(network.n_nodes), np.diff(kept.indptr))] = 0
    kept.eliminate_zeros()
    if not kept.nnz:
        raise SimnetError("A threshold sweep needs a graph with at least one edge.")
    steps, entries, rows = _thresholds(thresholds, kept.data), kept.nnz, []
    for threshold in steps:
        kept.data[kept.data < threshold] = 0
        kept.eliminate_zeros()
        # On a symmetric array, strong components are the same, and need no transposed copy.
        largest = np.bincount(connected_components(kept, connection="strong")[1]).max()
        linked = np.count_nonzero(np.diff(kept.indptr))
        scores = [] if categories is None else [separation(kept, categories.codes)]
        rows.append([kept.nnz / entries, *np.divide([linked, largest], network.n_nodes), *scores])
    ax = axes_or_new(ax, 7, 3.2)
    names = ["edges kept", "nodes with an edge", "nodes in the largest component", "separation"]
    looks = zip(names, palette(4), ["--", ":", "-.", "-"], np.transpose(rows), strict=False)
    lines = [
        ax.plot(steps, curve, label=name, color=color, linestyle=style, linewidth=1.6)[0]
        for name, color, style, curve in looks
    ]
    ax.set_ylim(min(np.nanmin(rows), 0) - 0.03, 1.03)
    ax.grid(axis="y", color=RULE, linewidth=0.5)
    tidy(ax, "least similarity kept", "share" if categories is None else "share, or score")
    legend(ax, lines, names[: len(lines)])
    return ax


def resolution_sweep(
    graph: Any,
    ax: Axes | None = None,
    *,
    low: float = 0.01,
    high: float = 4.0,
    labels: Any = None,
    rng: Seed = 0,
) -> Axes:
    """Draw the number of Leiden communities against the resolution. A long step is a lasting scale.

    Each step is a plateau of ``resolution_profile``, coloured by its adjusted Rand index against
    the categories, or without them by its modularity. Nodes without edges are not counted.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    ax
        Where to draw. By default, in a new figure.
    low, high
        The range of resolutions.
    labels
        The categories. By default, the network's own.
    rng
        Leiden's seed.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> ax = sn.plot.resolution_sweep(nx.barbell_graph(5, 0), high=2)
    >>> ax.lines[0].get_ydata().tolist()
    [1, 1, 2, 2]
    """
    from simnet.community import resolution_profile

    network = as_network(graph)
    categories = _categories(network, labels)
    plateaus = resolution_profile(network, low, high, rng=rng)
    ends = np.array([(step.low, step.high) for step in plateaus])
    lone = np.count_nonzero(np.diff(network.adjacency.indptr) == 0)
    counts = np.repeat([len(step.partition) - lone for step in plateaus], 2)
    scores, name = [step.modularity for step in plateaus], "modularity"
    ax = axes_or_new(ax, 6, 3.4)
    ax.plot(ends.ravel(), counts, color=FAINT, linewidth=0.6, zorder=2)
    if categories is not None:
        known, count = categories.codes >= 0, len(categories.names)
        found = [step.partition.membership[known] for step in plateaus]
        scores = [adjusted_rand_index(categories.codes[known], one) for one in found]
        name = "agreement with the categories (ARI)"
        ax.axhline(count, color=FAINT, linewidth=0.6, linestyle=(0, (4, 3)), zorder=1)
        # The curve only rises, so one end of the line is always clear of it.
        left = counts[0] < count
        place = (0.01 if left else 0.99, count), (0, 4 if left else -11)
        style: dict[str, Any] = {"ha": "left" if left else "right", "fontsize": FONT_SIZE - 1}
        across = ax.get_yaxis_transform()
        ax.annotate(f"{count:,} categories", *place, across, "offset points", color=FAINT, **style)
    segments = np.column_stack([ends.ravel(), counts]).reshape(-1, 2, 2)
    bars = LineCollection(list(segments), linewidths=5, capstyle="butt", zorder=3)
    bars.set(array=scores, cmap=SCALE, norm=Normalize(0, 1))
    ax.add_collection(bars)
    _count_axes(ax, spread=bool(counts.max() > 12 * counts.min() and counts.max() > 30))
    ax.set_xlim(ends.min(), ends.max())
    tidy(ax, "resolution", "communities")
    color_bar(ax, bars, name)
    return ax


def _count_axes(ax: Axes, spread: bool) -> None:
    ax.set(xscale="log", yscale="log" if spread else "linear")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    whole = MaxNLocator(integer=True, min_n_ticks=1)
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if spread else whole)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_locator(NullLocator())
    ax.margins(y=0.1)


def _categories(network: Network, labels: Any) -> CategoryColoring | None:
    """The categories to score against, if there are at least two."""
    found = (
        label_coloring(network)
        if labels is None
        else CategoryColoring.of("", network.column(labels))
    )
    return found if found is not None and len(found.names) > 1 else None


def _thresholds(thresholds: Any, weights: Floats) -> Floats:
    if thresholds is None:
        low, high = weights.min(), weights.max()
        return np.linspace(low if low < high else 0, high, _THRESHOLDS)
    try:
        steps = np.unique(np.array(thresholds, dtype=np.float64))
    except (TypeError, ValueError):
        steps = np.empty(0)
    if len(steps) < 2 or not np.isfinite(steps).all():
        raise SimnetError("thresholds must be two or more finite numbers, or None.")
    return steps
