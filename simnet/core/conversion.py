"""Users' networkx and igraph graphs, and the edges read from files, taken in as a Network."""

import sys
from array import array
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simnet.core.columns import distinct, object_array
from simnet.core.errors import SimnetError
from simnet.core.libraries import LABEL_KEY, PREFIX, plain
from simnet.core.network import Network
from simnet.core.partition import Partition, as_partition
from simnet.core.types import Array, Floats, Ints, Sparse

if TYPE_CHECKING:
    import igraph
    import networkx as nx


def as_network(graph: Any, weight: Hashable | None = "weight") -> Network:
    """Take a Network, or any undirected networkx or igraph graph, as a Network.

    Node attributes are kept. An edge of weight 0 is left out, and a self-loop's weight is on the
    diagonal, once.

    Parameters
    ----------
    graph
        The graph. igraph's vertex attribute ``name`` gives the ids, if it is there.
    weight
        The edge attribute that holds the weights; an edge without it weighs 1. None makes every
        edge weigh 1.

    Examples
    --------
    >>> import networkx as nx
    >>> network = as_network(nx.karate_club_graph())
    >>> network, network.column("club")[0]
    (<Network: 34 nodes, 78 edges>, 'Mr. Hi')
    """
    if isinstance(graph, Network):
        return graph if weight is not None else replace(graph, adjacency=graph.adjacency.sign())
    # A library that was never imported made no graph, and importing it to ask is slow.
    if "networkx" in sys.modules and isinstance(graph, sys.modules["networkx"].Graph):
        return _from_networkx(graph, weight)
    if "igraph" in sys.modules and isinstance(graph, sys.modules["igraph"].Graph):
        return _from_igraph(graph, weight)
    advice = {"Study": "Give its .best.", "Discovery": "Give its .network."}.get(
        kind := type(graph).__name__,
        "build_network makes a network from a table, and read_graph from a graph file.",
    )
    raise SimnetError(f"Expected a Network, or a networkx or igraph graph; got {kind}. {advice}")


def _from_networkx(graph: "nx.Graph[Any]", weight: Any) -> Network:
    from scipy.sparse import csr_array

    _require_simple(graph.is_directed(), graph.is_multigraph(), "to_undirected()", "nx.Graph(G)")
    nodes, count = list(graph), len(graph)
    rows = list(map(dict(graph.adjacency()).__getitem__, nodes))
    offsets = np.cumsum([0, *map(len, rows)])
    neighbours = chain.from_iterable(rows)
    if set(map(type, nodes)) == {int} and nodes == list(range(count)):
        ids = np.arange(count)
    else:
        ids = object_array(nodes)
        position = dict(zip(nodes, range(count), strict=True))
        neighbours = map(position.__getitem__, neighbours)  # type: ignore[assignment]
    index_type: Any = np.int32 if max(count, offsets[-1]) < 2**31 else np.int64
    targets = np.fromiter(neighbours, index_type, offsets[-1])
    if weight is None:
        weights = np.ones(len(targets))
    else:
        weights = checked_weights(
            [edge.get(weight, 1.0) for row in rows for edge in row.values()],
            lambda edge: ids[[np.searchsorted(offsets, edge, side="right") - 1, targets[edge]]],
        )
    adjacency = csr_array((weights, targets, offsets.astype(index_type)), shape=(count, count))
    records = [record for _, record in graph.nodes(data=True)]
    columns = {
        name: [record.get(name) for record in records]
        for name in dict.fromkeys(chain.from_iterable(records))
    }
    return assemble(ids, adjacency, columns, graph.graph)


def _from_igraph(graph: "igraph.Graph", weight: Any) -> Network:
    _require_simple(
        graph.is_directed(),
        graph.has_multiple(),
        'as_undirected(combine_edges="sum")',
        'G.simplify(loops=False, combine_edges="sum")',
    )
    count = graph.vcount()
    columns = {name: graph.vs[name] for name in graph.vs.attributes()}
    ids = np.arange(count)
    if "name" in columns:
        names = enumerate(columns.pop("name"))
        ids = distinct(object_array(vertex if name is None else name for vertex, name in names))
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2)
    if weight in graph.es.attributes():
        weights = checked_weights(graph.es[weight], lambda edge: ids[ends[edge]])
    else:
        weights = np.ones(len(ends))
    adjacency = symmetric(count, ends[:, 0], ends[:, 1], weights)
    return assemble(ids, adjacency, columns, {key: graph[key] for key in graph.attributes()})


def _require_simple(directed: bool, multiple: bool, undirect: str, simplify: str) -> None:
    if directed:
        raise SimnetError(f"The graph is directed; similarity has no direction. Use G.{undirect}.")
    if multiple:
        raise SimnetError(
            f"The graph is a multigraph; a pair of nodes can have only one edge. Use {simplify}."
        )


def checked_weights(values: Sequence[Any], ends_of: Callable[[int], Array]) -> Floats:
    """Make float64 weights, with 1 for None. ``ends_of`` gives the ids of an edge's two nodes."""
    try:
        # Unlike NumPy, ``array`` refuses text that looks like a number.
        weights = np.asarray(array("d", values))
    except (TypeError, ValueError, OverflowError):
        weights = np.fromiter(map(_weight_or_nan, values), np.float64)
    usable = np.isfinite(weights) & (weights >= 0)
    if not usable.all():
        edge = int(np.argmin(usable))
        source, target = ends_of(edge).tolist()
        raise SimnetError(
            f"The edge between {source!r} and {target!r} has weight {values[edge]!r}. Weights "
            "must be finite numbers of at least 0: change or remove such edges."
        )
    return weights


def _weight_or_nan(value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        return 1.0 if value is None else array("d", [value])[0]
    return np.nan


def symmetric(count: int, sources: Ints, targets: Ints, weights: Floats) -> Sparse:
    """Make the adjacency array from edges that are each listed once."""
    from scipy.sparse import csr_array

    index_type: Any = np.int32 if count < 2**31 else np.int64
    back = sources != targets
    rows = np.concatenate([sources, targets[back]], dtype=index_type)
    columns = np.concatenate([targets, sources[back]], dtype=index_type)
    return csr_array((np.append(weights, weights[back]), (rows, columns)), shape=(count, count))


def partition_of(network: Network, partition: Any) -> Partition:
    """A network's communities, from the name of its column or any form of ``as_partition``."""
    given = network.column(partition, "partition") if isinstance(partition, str) else partition
    return as_partition(given, network.ids)


def assemble(
    ids: Array, adjacency: Sparse, columns: Mapping[Any, Sequence[Any]], facts: Mapping[Any, Any]
) -> Network:
    """Make a Network from its nodes' columns and the graph's own attributes."""
    adjacency.eliminate_zeros()
    adjacency.sort_indices()
    label_name = facts.get(LABEL_KEY) if facts.get(LABEL_KEY) in columns else None
    others = {name: _typed(values) for name, values in columns.items() if name != label_name}
    attributes = pd.DataFrame(dict(enumerate(others.values())), index=range(len(ids)))
    attributes.columns = pd.Index(list(others), tupleize_cols=False)
    return Network(
        ids=ids,
        labels=None if label_name is None else object_array(plain(columns[label_name])),
        label_name=label_name,
        attributes=attributes,
        adjacency=adjacency,
        methods={
            key.removeprefix(PREFIX): str(value)
            for key, value in facts.items()
            if str(key).startswith(PREFIX) and key != LABEL_KEY
        },
    )


def _typed(values: Sequence[Any]) -> "pd.Series[Any]":
    column = pd.Series(object_array(values), dtype=object)
    if column.hasnans and pd.api.types.infer_dtype(column) == "integer":
        with suppress(OverflowError, TypeError):  # Floats would round long integers.
            return column.astype("Int64")
        return column
    return column.infer_objects()
