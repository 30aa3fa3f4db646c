"""Whatever holds a user's data in Python, as a Table and back."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import align, free_name, object_array
from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.tables.arrays import is_sparse, matrix_table
from simnet.tables.frames import frame_sheet
from simnet.tables.labels import INDEX, is_shuffle, same_values, with_labels
from simnet.tables.options import Options
from simnet.tables.roles import assign_roles
from simnet.tables.sheet import column_names, objects


def _is(data: Any, module: str, *names: str) -> bool:
    """Test a type without importing its library: no instance exists before the import."""
    library = sys.modules.get(module)
    return library is not None and isinstance(data, tuple(getattr(library, n) for n in names))


def as_table(data: Any, labels: Any = None) -> Table:
    """Turn any accepted container into a Table, without changing it.

    Parameters
    ----------
    data
        A Table, array, nested list, SciPy sparse array, pandas or Polars frame, Arrow table,
        AnnData, or a networkx or igraph graph whose nodes carry numeric attributes.
    labels
        A column's name, or one category for each row. That column is never a feature.

    Examples
    --------
    >>> frame = pd.DataFrame({"mass": [3.5, 4.1], "wing": [18.0, 21.5], "kind": [1, 2]})
    >>> as_table(frame, "kind")
    <Table: 2 rows, 2 features, label 'kind' (2 categories), 0 gaps>
    """
    if isinstance(data, Table):
        return with_labels(data, labels)
    if _is(data, "anndata", "AnnData"):
        return with_labels(anndata_table(data), labels)
    frame = _as_frame(data)
    if frame is None:
        return with_labels(matrix_table(data), labels)
    is_graph = _is(data, "networkx", "Graph") or _is(data, "igraph", "Graph")
    return _frame_table(frame, labels, isinstance(data, pd.DataFrame) or is_graph, is_graph)


def _as_frame(data: Any) -> pd.DataFrame | None:
    if isinstance(data, pd.DataFrame):
        return data
    if _is(data, "polars", "LazyFrame"):
        data = data.collect()
    if _is(data, "polars", "DataFrame"):
        data = data.to_arrow()
    if _is(data, "pyarrow", "Table", "RecordBatch"):
        return pd.DataFrame(data.to_pandas(integer_object_nulls=True))
    if _is(data, "networkx", "Graph"):
        nodes = pd.Index(object_array(data), tupleize_cols=False)
        return pd.DataFrame([details for _, details in data.nodes(data=True)], index=nodes)
    if _is(data, "igraph", "Graph"):
        columns = {name: data.vs[name] for name in data.vs.attributes()}
        names = columns.pop("name", None) or columns.pop("_nx_name", range(data.vcount()))
        return pd.DataFrame(columns, index=pd.Index(object_array(names), tupleize_cols=False))
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        return pd.DataFrame(data)
    return None


def index_ids(frame: pd.DataFrame) -> Any:
    """The ids that a frame's index gives, or None if it only numbers the rows."""
    if frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame))):
        return None
    index = frame.index.to_flat_index()
    return index.to_numpy(dtype=None if index.dtype == np.int64 else object, copy=True)


def _frame_table(frame: pd.DataFrame, labels: Any, has_index: bool, is_graph: bool) -> Table:
    sheet = frame_sheet(frame, Options())
    if is_graph and not sheet.names:
        raise SimnetError("The graph's nodes carry no attributes. Give them numeric ones.")
    ids = frame.index.to_numpy() if is_graph else index_ids(frame)
    label = labels if isinstance(labels, str | int) else None
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    name = getattr(labels, "name", None)
    if labels is not None and label is None:
        if has_index and isinstance(labels, pd.Series):
            aligned = align(labels, frame.index.to_flat_index().to_numpy(dtype=object))
            labels = _Named(aligned, name)
        # The column that the labels were taken from, even if they were converted on the way.
        if str(name) in sheet.names and _relabels(sheet.typed(sheet.find(name)), labels):
            label = name
    table = assign_roles(sheet, label, ids=ids)
    if ids is not None:
        table = replace(table, id_name=str(frame.index.name or INDEX))
    elif table.id_name and is_shuffle(pd.Index(table.ids), len(table)):
        # As ids, these would be mistaken for the frame's index when a Series is matched.
        table = assign_roles(sheet, label, ids=np.arange(len(table)))
    if has_index and table.id_name is None:
        table = replace(table, id_name=INDEX)
    if labels is None or isinstance(labels, str | int):
        return table
    if label is not None:
        return replace(table, labels=align(np.asarray(labels), table.ids))
    return with_labels(table, labels)


class _Named:
    """Values in row order that keep the name of the Series that they came from."""

    def __init__(self, values: Any, name: Any) -> None:
        self.values, self.name = values, name

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self.values.copy()


def _relabels(column: Any, labels: Any) -> bool:
    """Whether the labels follow from the column: equal cells always have equal labels."""
    values = np.asarray(labels, dtype=object)
    if values.shape != column.shape:
        return False
    codes, _ = pd.factorize(column, use_na_sentinel=False)
    first_rows = np.unique(codes, return_index=True)[1]
    return same_values(values[first_rows][codes], values)


def anndata_table(data: Any) -> Table:
    """``X`` as the features, with ``obs`` as the attributes."""
    if data.X is None:
        raise SimnetError("The AnnData has no X. Put the features there, or pass one layer.")
    matrix = data.X.to_memory() if hasattr(data.X, "to_memory") else data.X
    table = matrix_table(matrix, objects(data.obs_names.to_series()), data.var_names)
    names = column_names(data.obs.columns)[0]
    taken = set(table.features)
    names = [free_name(name, [*taken, *names]) if name in taken else name for name in names]
    attributes = data.obs.reset_index(drop=True).set_axis(names, axis=1)
    return replace(table, attributes=attributes, id_name=str(data.obs_names.name or INDEX))


def like(data: Any, table: Table) -> Any:
    """Put a table's values in the kind of container that ``data`` is.

    A frame keeps its index and the columns that are not features.
    """
    if isinstance(data, Table):
        return table
    if _is(data, "anndata", "AnnData"):
        return _like_anndata(data, table)
    frame = _as_frame(data)
    if frame is None:
        if is_sparse(data) and is_sparse(table.values):
            from scipy.sparse import csr_array, csr_matrix, spmatrix

            kind: Any = csr_matrix if isinstance(data, spmatrix) else csr_array
            return kind(table.values).asformat(data.format)
        if isinstance(data, list | tuple):
            return _dense(table).tolist()
        if isinstance(data, np.ma.MaskedArray):
            return np.ma.masked_invalid(_dense(table))
        return table.values
    result, kept = _like_frame(frame, table)
    if isinstance(data, pd.DataFrame):
        return result
    if isinstance(data, np.ndarray):
        return result.to_records(index=False)
    if _is(data, "networkx", "Graph") or _is(data, "igraph", "Graph"):
        return _like_graph(data, frame.columns.delete(kept), table)
    return _like_arrow(data, result, list(frame.columns[kept]))


def _dense(table: Table) -> Any:
    return table.values if isinstance(table.values, np.ndarray) else table.values.toarray()


def _like_frame(frame: pd.DataFrame, table: Table) -> tuple[pd.DataFrame, list[int]]:
    """The new frame, and the positions of the old one's columns that are not features."""
    names = column_names(frame.columns)[0]
    others = {*table.attributes, table.label_name, table.id_name} - set(table.features)
    kept = [position for position, name in enumerate(names) if name in others]
    values = pd.DataFrame(_dense(table), index=frame.index, columns=table.features)
    result = pd.concat([values, frame.iloc[:, kept]], axis=1) if kept else values
    position = {name: at for at, name in enumerate([*table.features, *(names[k] for k in kept)])}
    if position.keys() == set(names):
        result = result.iloc[:, [position[name] for name in names]].set_axis(frame.columns, axis=1)
    return result, kept


def _like_arrow(data: Any, result: pd.DataFrame, kept: list[str]) -> Any:
    import pyarrow as pa

    lazy = _is(data, "polars", "LazyFrame")
    source = data.collect() if lazy else data
    if _is(data, "pyarrow", "Table", "RecordBatch"):
        index = [name for name in data.column_names if name not in _as_frame(data).columns]  # type: ignore[union-attr]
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
    if _is(data, "igraph", "Graph"):
        for name in old_features:
            del graph.vs[name]
        for name, column in zip(table.features, _dense(table).T, strict=True):
            graph.vs[name] = column.tolist()
        return graph
    for (_, details), row in zip(graph.nodes(data=True), _dense(table).tolist(), strict=True):
        for name in old_features:
            details.pop(name, None)
        details.update(zip(table.features, row, strict=True))
    return graph


def _like_anndata(data: Any, table: Table) -> Any:
    if table.features == column_names(data.var_names)[0]:
        result = data.to_memory(copy=True)
        result.X = table.values
        return result
    return sys.modules["anndata"].AnnData(
        table.values,
        obs=data.obs.copy(),
        var=pd.DataFrame(index=table.features),
        obsm={name: value.copy() for name, value in data.obsm.items()},
    )
