"""A network's nodes, edges and methods as a networkx or igraph graph, in plain Python values."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simnet.core.columns import free_name, object_array
from simnet.core.memory import require_memory
from simnet.core.table import Annotated
from simnet.core.types import Floats, Ints

if TYPE_CHECKING:
    import igraph
    import networkx as nx

# Graph attributes with this prefix carry the methods, and the name of the label column.
PREFIX = "simnet_"
LABEL_KEY = PREFIX + "label"

# For each edge: Python's lists, igraph's own copy, and a community method's work on it.
_IGRAPH_BYTES = 220


def plain(values: Any) -> list[Any]:
    """List a column as plain Python values, with None where one is missing."""
    if isinstance(values, np.ndarray | pd.Series) and values.dtype != object:
        column = pd.Series(values).astype(object).to_numpy(copy=True)
    else:
        column = object_array(values)
    column[pd.isna(column)] = None
    items: list[Any] = column.tolist()
    scalars = (np.number, np.bool_, np.str_)
    if any(issubclass(kind, scalars) for kind in set(map(type, items))):
        return [item.item() if isinstance(item, scalars) else item for item in items]
    return items


def named_columns(nodes: Annotated) -> list[tuple[Any, Any]]:
    """List the names and values of the label column, first, and of the attributes."""
    label = [] if nodes.labels is None else [(nodes.label_name or "label", nodes.labels)]
    return [*label, *nodes.attributes.items()]


def _plain_columns(nodes: Annotated, reserved: Sequence[str] = ()) -> dict[Any, list[Any]]:
    columns: dict[Any, list[Any]] = {}
    for name, values in named_columns(nodes):
        if name in reserved or name in columns:
            name = free_name(str(name), [*reserved, *columns, *nodes.attributes.columns])
        columns[name] = plain(values)
    return columns


def _facts(
    nodes: Annotated, columns: Mapping[Any, Any], methods: Mapping[str, str]
) -> dict[str, str]:
    """Make the graph attributes that record the methods and which of ``columns`` is the label."""
    facts = {PREFIX + role: method for role, method in methods.items()}
    return facts if nodes.labels is None else {**facts, LABEL_KEY: next(iter(columns))}


def to_networkx(
    nodes: Annotated, edges: tuple[Ints, Ints, Floats], methods: Mapping[str, str]
) -> "nx.Graph[Any]":
    """Make a networkx graph of plain Python values. A node lacks the attributes that it misses."""
    import networkx as nx

    columns = _plain_columns(nodes)
    ids = nodes.ids.tolist()
    graph: nx.Graph[Any] = nx.Graph()
    graph.graph.update(_facts(nodes, columns, methods))
    graph.add_nodes_from(ids)
    records = [record for _, record in graph.nodes(data=True)]
    for name, values in columns.items():
        for record, value in zip(records, values, strict=True):
            if value is not None:
                record[name] = value
    sources, targets, weights = edges
    # Taking from an object array shares one Python object between all of a node's edges.
    shared = object_array(ids)
    graph.add_weighted_edges_from(
        zip(shared[sources].tolist(), shared[targets].tolist(), weights.tolist(), strict=True)
    )
    return graph


def to_igraph(
    nodes: Annotated, edges: tuple[Ints, Ints, Floats], methods: Mapping[str, str]
) -> "igraph.Graph":
    """Make an igraph graph with the ids as ``name``, and None where a value is missing."""
    graph = bare_igraph(len(nodes.ids), *edges)
    columns = _plain_columns(nodes, reserved=["name"])
    for name, values in {"name": nodes.ids.tolist(), **columns}.items():
        graph.vs[str(name)] = values
    for key, value in _facts(nodes, columns, methods).items():
        graph[key] = str(value)
    return graph


def bare_igraph(count: int, sources: Ints, targets: Ints, weights: Floats) -> "igraph.Graph":
    """Make an igraph graph with the edges and their ``weight``, and nothing on the nodes."""
    import igraph

    advice = "Choose a sparser rule, such as knn:15."
    require_memory(_IGRAPH_BYTES * len(weights), "This graph in igraph", advice)
    edges = zip(sources.tolist(), targets.tolist(), strict=True)
    return igraph.Graph(count, edges, edge_attrs={"weight": weights.tolist()})
