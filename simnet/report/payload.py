"""The networks as the page's script reads them: JSON, with long arrays in base64."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import orjson
from matplotlib import colormaps
from matplotlib.colors import to_hex

from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.palette import GREY, palette
from simnet.core.types import Array
from simnet.evaluation import node_separation
from simnet.plot.canvas import shortened
from simnet.plot.coloring import SCALE, CategoryColoring, Coloring, coloring_of, label_coloring
from simnet.plot.scene import community_coloring, panel_points, visible_edges
from simnet.report.gallery import Panel
from simnet.study.compare.result import Study

# The table's columns are added until the data reach this size, so that a page can be mailed.
_MOST_BYTES = 9_000_000
_MOST_COLUMNS = 300
_MOST_EDGES_OF_BEST, _MOST_EDGES = 800_000, 200_000
_NAME_LENGTH = 48


def payload(study: Study, own: Sequence[Panel], others: Sequence[Panel], seed: int) -> bytes:
    """Describe the study's own panels, best first, and after them any others.

    A *cast* is a set of nodes with their columns. The study's networks share the first.
    """
    best = study.best
    casts, networks = [_cast(best, *_communities(study, seed))], []
    panels = [*own, *others]
    graphs = [as_network(panel.graph) for panel in panels]
    layouts = panel_points(graphs, [panel.positions for panel in panels], seed)
    for index, (graph, points) in enumerate(zip(graphs, layouts, strict=True)):
        if index >= len(own):
            casts.append(_cast(graph))
        drawn = _network(graph, points, _MOST_EDGES if index else _MOST_EDGES_OF_BEST)
        networks.append({"cast": len(casts) - 1, **drawn})
    ramp = [to_hex(color) for color in colormaps[SCALE](np.linspace(0, 1, 32))]
    data = {"casts": casts, "networks": networks, "ramp": ramp, "grey": GREY, "plain": palette(1)}
    room = _MOST_BYTES - len(_json(data))
    for heading, coloring in islice(_columns(study), _MOST_COLUMNS):
        column = _column(heading, coloring)
        if (size := len(_json(column))) < room:
            room -= size
            casts[0]["columns"].append(column)
    offered = sum(column["heading"] in ("Columns", "Features") for column in casts[0]["columns"])
    casts[0]["omitted"] = best.attributes.shape[1] + len(study.source.features) - offered
    return _json(data)


def _json(data: Any) -> bytes:
    # With no "<", nothing in a user's text can end the element that holds it.
    return orjson.dumps(data).replace(b"<", rb"\u003c")


def _cast(graph: Network, *more: Coloring) -> dict[str, Any]:
    label = label_coloring(graph)
    colorings = more if label is None else (label, *more)
    return {
        "count": graph.n_nodes,
        "ids": _names(graph.ids),
        "columns": [_column("Categories and communities", coloring) for coloring in colorings],
        "omitted": 0,
    }


def _names(ids: Array) -> list[str] | None:
    """The ids as text, cut short only if they would fill the page; None for row numbers."""
    if np.array_equal(ids, np.arange(len(ids))):
        return None
    for length in (200, _NAME_LENGTH, 24, 12):
        names = [shortened(node, length) for node in ids.tolist()]
        if len(_json(names)) < _MOST_BYTES / 3:
            break
    return names


def _communities(study: Study, seed: int) -> Iterator[CategoryColoring]:
    from simnet.community import find_communities

    best, method = study.best, study.settings["communities"] or "auto"
    # A method that fails on this graph has its remark in the study already.
    with suppress(SimnetError):
        if method != "none":
            found = community_coloring(best, find_communities(best, method, rng=seed))
            yield replace(found, title="community (best network)")


def _columns(study: Study) -> Iterator[tuple[str, Coloring]]:
    best, source = study.best, study.source
    # Each stratum has its own chance level, and the study do not keep the strata.
    scored = study.score == "separation" and study.settings["within"] is None
    if scored and (label := label_coloring(best)) is not None:
        scores = node_separation(best.adjacency, label.codes)
        yield (
            "Categories and communities",
            coloring_of("separation (best network)", scores, measured=True),
        )
    for name, values in best.attributes.items():
        yield "Columns", coloring_of(str(name), values.to_numpy(dtype=object))
    first = source.values[:, :_MOST_COLUMNS]
    for place, name in enumerate(source.features[:_MOST_COLUMNS]):
        column = first[:, [place]]
        dense = column if isinstance(column, np.ndarray) else column.toarray()
        yield "Features", coloring_of(name, dense[:, 0], measured=True)


def _column(heading: str, coloring: Coloring) -> dict[str, Any]:
    column = {"heading": heading, "title": shortened(coloring.title or "label", _NAME_LENGTH)}
    if isinstance(coloring, CategoryColoring):
        return column | {
            "names": [shortened(name, _NAME_LENGTH) for name in coloring.names],
            "colors": coloring.palette(),
            "codes": _packed(coloring.codes + 1),
        }
    values = coloring.values
    finite = values[np.isfinite(values)]
    # A few outliers would leave every other node one colour.
    low, high = np.quantile(finite, [0.02, 0.98], method="nearest").tolist()
    low, high = (low, high) if low < high else (coloring.low, coloring.high)
    sizes = np.abs(finite[finite != 0])
    small = ((sizes > 1e-30) & (sizes < 1e30)).all()
    ends = {"low": low, "high": high, "clipped": [low > coloring.low, high < coloring.high]}
    packed = _packed(values.astype(np.float32) if small else values)
    return column | ends | {"logarithmic": coloring.logarithmic, "values": packed}


def _network(graph: Network, points: Array, most_edges: int) -> dict[str, Any]:
    from scipy.sparse.csgraph import connected_components

    sources, targets, _ = visible_edges(graph, most_edges)
    if len(points):
        points = points - points.min(axis=0)
        points = points / (points.max() or 1)
    return {
        "points": _packed(np.round(points * 65535).astype(np.int64).ravel()),
        "length": float(np.hypot(*(points[sources] - points[targets]).T).sum()),
        "pieces": int(connected_components(graph.adjacency, connection="strong")[0]),
        "counts": _packed(np.bincount(sources, minlength=graph.n_nodes)),
        "targets": _packed(targets),
        "edges": graph.n_edges - int(np.count_nonzero(graph.adjacency.diagonal())),
    }


def _packed(values: Array) -> list[str]:
    """Name an array's type and give its bytes. Whole numbers take the smallest type."""
    if values.dtype.kind in "iu":
        values = values.astype(np.min_scalar_type(int(values.max(initial=0))))
    little = values.astype(values.dtype.newbyteorder("<"), copy=False)
    return [values.dtype.name, b64encode(little.tobytes()).decode()]
