"""The dendrogram of agglomerative clustering."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.ticker import FixedLocator, StrMethodFormatter

from simnet.core.conversion import as_network
from simnet.core.types import Floats, Ints
from simnet.plot.canvas import FAINT, FONT_SIZE, LITERAL, axes_or_new, finish, shortened, tidy
from simnet.plot.coloring import CategoryColoring
from simnet.plot.scene import chosen_coloring

_MOST_NAMED = 60
_MOST_VECTOR_LEAVES = 2000


def dendrogram(
    graph: Any,
    ax: Axes | None = None,
    *,
    linkage: str = "average",
    partition: Any = None,
    color: Any = None,
) -> Axes:
    """Draw every merge of agglomerative clustering, at the similarity where it happens.

    A strip under the leaves shows their colours, and a branch whose leaves are all of one category
    takes its colour. Up to 60 leaves are named. The tree needs 8 N² bytes.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph. A pair without an edge counts 0.
    ax
        Where to draw. By default, in a new figure.
    linkage
        ``"average"``, ``"single"`` or ``"complete"``.
    partition, color
        As for ``network``.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> path = nx.Graph([("a", "b", {"weight": 0.75}), ("b", "c", {"weight": 0.5})])
    >>> [label.get_text() for label in sn.plot.dendrogram(path).get_xticklabels()]
    ['c', 'a', 'b']
    """
    from scipy.cluster.hierarchy import leaves_list

    from simnet.community import build_dendrogram

    network = as_network(graph)
    coloring = chosen_coloring(network, partition, color)
    tree, count = build_dendrogram(network, linkage), network.n_nodes
    order, top = leaves_list(tree.linkage), max(1.0, float(tree.similarities[0]))
    children = tree.linkage[:, :2].astype(np.int64)
    named = coloring if isinstance(coloring, CategoryColoring) else None
    places, codes = _joined(children, np.argsort(order), named and named.codes)
    heights = np.append(np.full(count, top), tree.similarities)
    # A branch rises from its own merge to its parent's, and then turns to meet its sibling.
    child, parent = children.ravel(), np.repeat(np.arange(count, 2 * count - 1), 2)
    x, y = places[[child, child, parent]], heights[[child, parent, parent]]
    colors = np.tile(to_rgba(FAINT), (len(child), 1))
    if named is not None:
        colors = np.where(codes[child, None] < 0, colors, named.rgba()[codes[child]])
    new, ax = ax is None, axes_or_new(ax, float(np.clip(3 + count / 8, 4, 8.5)), 3.8)
    width = float(np.clip(120 / count, 0.35, 1.2))
    lines = LineCollection(list(np.stack([x.T, y.T], axis=-1)), colors=colors, linewidths=width)
    lines.set(rasterized=count > _MOST_VECTOR_LEAVES, gid="branches", clip_on=False)
    ax.add_collection(lines)
    tidy(ax, "", f"similarity ({linkage} linkage)", spines=["left"])
    _similarity_axis(ax, tree.similarities, top)
    ax.set(xlim=(-0.5 - count / 100, count - 0.5), xticks=[])
    if count <= _MOST_NAMED:
        names = [shortened(node, 24) for node in network.ids[order].tolist()]
        turn = 90 if count * max(map(len, names)) > 50 else 0
        ax.set_xticks(range(count), names, rotation=turn, fontsize=FONT_SIZE - 2, **LITERAL)
    else:
        ax.set_xlabel(f"{count:,} nodes", labelpad=16)
    ax.tick_params(axis="x", length=0, pad=3 if coloring is None else 14)
    if coloring is not None:
        strip = ax.inset_axes((-0.5, -0.05, count, 0.04), transform=ax.get_xaxis_transform())
        strip.imshow(coloring.colors()[None, order], aspect="auto", interpolation="nearest")
        strip.set_axis_off()
        coloring.explain(ax)
    finish(ax, new)
    return ax


def _joined(children: Ints, leaf_places: Ints, leaf_codes: Any) -> tuple[Floats, Ints]:
    """Give each leaf and merge its place, and the category of all its leaves, or else -1."""
    places = leaf_places.tolist()
    codes = [-1] * len(places) if leaf_codes is None else leaf_codes.tolist()
    for first, second in children.tolist():
        places.append((places[first] + places[second]) / 2)
        codes.append(codes[first] if codes[first] == codes[second] else -1)
    return np.array(places), np.array(codes)


def _similarity_axis(ax: Axes, similarities: Floats, top: float) -> None:
    """Run from the leaves up to 0, logarithmically where the last merges would form one line."""
    last = similarities[similarities > 0][-5:]
    if len(last) and last.max() < 0.05 * top:
        least, most = max(int(np.floor(np.log10(last.min()))), -12), int(np.log10(top))
        ax.set_yscale("symlog", linthresh=10.0**least, linscale=0.4)
        powers = np.arange(most, least - 1, -1 - (most - least) // 8)
        ax.yaxis.set_major_locator(FixedLocator([*10.0**powers, 0]))
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.set_ylim(top, 0)
