"""A Table's values, put back into the kind of container that the user gave."""

import sys
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from simnet.core.matrices import as_dense
from simnet.core.table import Table
from simnet.tables.arrays import is_sparse
from simnet.tables.containers import as_frame, is_from, is_graph
from simnet.tables.sheet import column_names


def like(data: Any, table: Table) -> Any:
    """Put a table's values in the kind of container that ``data`` is.

    A frame keeps its index and the columns that are not features.
    """
    if isinstance(data, Table):
        return table
    if is_from(data, "anndata", "AnnData"):
        return _like_anndata(data, table)
    frame = as_frame(data)
    if frame is None:
        if is_sparse(data) and is_sparse(table.values):
            from scipy.sparse import csr_array, csr_matrix, spmatrix

            kind: Any = csr_matrix if isinstance(data, spmatrix) else csr_array
            return kind(table.values).asformat(data.format)
        if isinstance(data, list | tuple):
            return as_dense(table.values).tolist()
        if isinstance(data, np.ma.MaskedArray):
            return np.ma.masked_invalid(as_dense(table.values))
        return table.values
    result, kept = _like_frame(frame, table)
    if isinstance(data, pd.DataFrame):
        return result
    if isinstance(data, np.ndarray):
        return result.to_records(index=False)
    if is_graph(data):
        return _like_graph(data, frame.columns.delete(kept), table)
    return _like_arrow(data, frame, result, list(frame.columns[kept]))


def _like_frame(frame: pd.DataFrame, table: Table) -> tuple[pd.DataFrame, list[int]]:
    """The new frame, and the positions of the old one's columns that are not features."""
    names = column_names(frame.columns)[0]
    others = {*table.attributes, table.label_name, table.id_name} - set(table.features)
    kept = [position for position, name in enumerate(names) if name in others]
    values = pd.DataFrame(
        as_dense(table.values), index=frame.index, columns=table.features, copy=False
    )
    if table.features == names:
        values.columns = frame.columns
        return values, kept
    result = pd.concat([values, frame.iloc[:, kept]], axis=1) if kept else values
    position = {name: at for at, name in enumerate([*table.features, *(names[k] for k in kept)])}
    if position.keys() <= set(names):
        own = [at for at, name in enumerate(names) if name in position]
        result = result.iloc[:, [position[names[at]] for at in own]].set_axis(
            frame.columns[own], axis=1
        )
    return result, kept


def _like_arrow(data: Any, old: pd.DataFrame, result: pd.DataFrame, kept: list[str]) -> Any:
    lazy = is_from(data, "polars", "LazyFrame")
    source = data.collect() if lazy else data
    if is_from(data, "pyarrow", "Table", "RecordBatch"):
        index = [name for name in data.column_names if name not in old.columns]
        columns = {n: data[n] if n in kept else pa.array(result[n]) for n in result.columns}
        return type(data).from_pydict(columns | {name: data[name] for name in index})
    polars = sys.modules["polars"]
    frame = polars.DataFrame(
        source[name]
        if name in kept
        else polars.Series(name, result[name].to_numpy(), nan_to_null=True)
        for name in result.columns
    )
    return frame.lazy() if lazy else frame


def _like_graph(data: Any, old_features: Any, table: Table) -> Any:
    graph = data.copy()
    if is_from(data, "igraph", "Graph"):
        for name in old_features:
            del graph.vs[name]
        for name, column in zip(table.features, as_dense(table.values).T, strict=True):
            graph.vs[name] = column.tolist()
        return graph
    for (_, details), row in zip(
        graph.nodes(data=True), as_dense(table.values).tolist(), strict=True
    ):
        for name in old_features:
            details.pop(name, None)
        details.update(zip(table.features, row, strict=True))
    return graph


def _like_anndata(data: Any, table: Table) -> Any:
    names = pd.Index(column_names(data.var_names)[0])
    if ((kept := names.get_indexer(pd.Index(table.features))) >= 0).all():
        result = (data if list(names) == table.features else data[:, kept]).to_memory(copy=True)
        result.X = table.values
        return result
    return sys.modules["anndata"].AnnData(
        table.values,
        obs=data.obs.copy(),
        var=pd.DataFrame(index=table.features),
        obsm={name: value.copy() for name, value in data.obsm.items()},
    )
