"""The networks of a page as its script reads them."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import orjson
from matplotlib import colormaps
from matplotlib.colors import to_hex

from simnet.core.conversion import as_network
from simnet.core.network import Network
from simnet.core.palette import GREY, palette
from simnet.core.types import Array
from simnet.plot.canvas import shortened
from simnet.plot.coloring import SCALE, label_coloring
from simnet.plot.framing import drawn_in
from simnet.plot.scene import panel_points, visible_edges
from simnet.report import columns
from simnet.report.columns import RowNames, narrowed, packed
from simnet.report.gallery import Panel

# The table's columns are added until the data reach this size, so that a page can be mailed.
_MOST_BYTES = 20_000_000
_MOST_EDGES_OF_FIRST, _MOST_EDGES = 600_000, 200_000


def payload(
    own: Sequence[Panel], found: Sequence[dict[str, Any]], others: Sequence[Panel], seed: int
) -> bytes:
    """Describe a result's own panels with the columns that were ``found``, and then any others.

    A *cast* is a set of nodes with their columns. The result's own networks share the first.
    """
    panels = [*own, *others]
    graphs = [as_network(panel.graph) for panel in panels]
    layouts = panel_points(graphs, [panel.positions for panel in panels], seed)
    # Where room is short, the table's own columns matter more than statistics.
    statistics = [column for column in found if column["heading"] == columns.STATISTICS]
    first = [column for column in found if column["heading"] != columns.STATISTICS]
    casts, networks = [_cast(graphs[0], first)], []
    for index, (graph, points) in enumerate(zip(graphs, layouts, strict=True)):
        if index >= len(own):
            label = label_coloring(graph)
            casts.append(_cast(graph, [columns.column(columns.FOUND, label)] if label else []))
        drawn = _network(graph, points, _MOST_EDGES if index else _MOST_EDGES_OF_FIRST)
        networks.append({"cast": len(casts) - 1, **drawn})
    ramp = [to_hex(color) for color in colormaps[SCALE](np.linspace(0, 1, 32))]
    data = {"casts": casts, "networks": networks, "ramp": ramp, "grey": GREY, "plain": palette(1)}
    room = _MOST_BYTES - len(_json(data))
    for cast, graph in zip(casts, [graphs[0], *graphs[len(own) :]], strict=True):
        more = statistics if cast is casts[0] else []
        cast["omitted"] = columns.column_count(graph) + len(more)
        for column in chain(islice(columns.table_columns(graph), columns.MOST_COLUMNS), more):
            if (room := room - len(_json(column))) < 0:
                break
            cast["columns"].append(column)
            cast["omitted"] -= 1
    return _json(data)


def _json(data: Any) -> bytes:
    # With no "<", nothing in a user's text can end the element that holds it.
    return orjson.dumps(data).replace(b"<", rb"\u003c")


def _cast(graph: Network, found: list[dict[str, Any]]) -> dict[str, Any]:
    cast, names = {"count": graph.n_nodes, "columns": found}, RowNames.of(graph)
    if names.numbers is not None:
        return cast | {
            "numbers": _run(names.numbers),
            "keys": _run(names.ids),
            "file": names.file,
        }
    # Ids are cut short only if they would fill the page.
    for length in (200, 48, 24, 12):
        ids = [shortened(node, length) for node in graph.ids.tolist()]
        if len(_json(ids)) < _MOST_BYTES / 4:
            break
    return cast | {"ids": ids}


def _run(numbers: Array) -> int | list[str]:
    """Only the first of numbers that follow one another; otherwise all."""
    return int(numbers[0]) if (np.diff(numbers) == 1).all() else packed(numbers)


def _network(graph: Network, points: Array, most_edges: int) -> dict[str, Any]:
    from scipy.sparse.csgraph import connected_components

    sources, targets, weights = visible_edges(graph, most_edges)
    points, outliers = drawn_in(points)
    if len(points):
        points = points - points.min(axis=0)
        points = points / (points.max() or 1)
    degrees = np.diff(graph.adjacency.indptr) - (graph.adjacency.diagonal() != 0)
    return {
        "points": packed(np.round(points * 65535).astype(np.int64).ravel()),
        "length": float(np.hypot(*(points[sources] - points[targets]).T).sum()),
        "pieces": int(connected_components(graph.adjacency, connection="strong")[0]),
        "outliers": outliers,
        "counts": packed(np.bincount(sources, minlength=graph.n_nodes)),
        "targets": packed(targets),
        "weights": packed(narrowed(weights)),
        "degrees": packed(degrees),
        "edges": int(degrees.sum()) // 2,
    }
