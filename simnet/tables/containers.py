"""Whatever holds a user's data in Python, as a Table."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import align, free_name, object_array
from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.core.types import Array
from simnet.tables.arrays import matrix_table
from simnet.tables.frames import frame_sheet
from simnet.tables.labels import (
    INDEX,
    by_position,
    choose_columns,
    is_shuffle,
    recodes,
    with_labels,
)
from simnet.tables.options import Options, as_list
from simnet.tables.roles import assign_roles
from simnet.tables.sheet import Sheet, column_names, objects


def is_from(data: Any, module: str, *names: str) -> bool:
    """Test a type without importing its library: no instance exists before the import."""
    library = sys.modules.get(module)
    return library is not None and isinstance(data, tuple(getattr(library, n) for n in names))


def as_table(
    data: Any,
    labels: Any = None,
    *,
    id: str | int | None = None,
    features: str | Iterable[str | int] | None = None,
    exclude: str | Iterable[str | int] | None = None,
) -> Table:
    """Turn any accepted container into a Table, without changing it.

    Every function that takes ``data`` does this itself. Call it to see which role each column of
    a frame gets, or to choose the roles.

    Parameters
    ----------
    data
        A Table, array, nested list, SciPy sparse array, pandas or Polars frame, Arrow table,
        AnnData, or a networkx or igraph graph whose nodes carry numeric attributes.
    labels
        A column's name, or one category for each row. That column is never a feature.
    id, features, exclude
        As in ``read_table``.

    Examples
    --------
    >>> frame = pd.DataFrame({"mass": [3.5, 4.1], "wing": [18.0, 21.5], "kind": [1, 2]})
    >>> as_table(frame, "kind")
    <Table: 2 rows, 2 features, label 'kind' (2 categories), id 'index', 0 gaps>
    """
    if isinstance(data, Table) and all(role is None for role in (labels, id, features, exclude)):
        return data
    roles = id, None if features is None else as_list(features), as_list(exclude)
    if is_from(data, "anndata", "AnnData"):
        table = anndata_table(data)
    elif (frame := as_frame(data)) is None:
        table = data if isinstance(data, Table) else matrix_table(data)
    else:
        is_graph = is_from(data, "networkx", "Graph") or is_from(data, "igraph", "Graph")
        has_index = isinstance(data, pd.DataFrame) or is_graph
        return _frame_table(frame, labels, roles, has_index, is_graph)
    return choose_columns(with_labels(table, labels), *roles)


def as_frame(data: Any) -> pd.DataFrame | None:
    """The data as a pandas frame, if it has named columns."""
    if isinstance(data, pd.DataFrame):
        return data
    if is_from(data, "polars", "LazyFrame"):
        data = data.collect()
    if is_from(data, "polars", "DataFrame"):
        data = data.to_arrow()
    if is_from(data, "pyarrow", "Table", "RecordBatch"):
        return pd.DataFrame(data.to_pandas(integer_object_nulls=True))
    if is_from(data, "networkx", "Graph"):
        nodes = pd.Index(object_array(data), tupleize_cols=False)
        return pd.DataFrame([details for _, details in data.nodes(data=True)], index=nodes)
    if is_from(data, "igraph", "Graph"):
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


# Infinity gets its own error, after the rules have done arithmetic on it.
@np.errstate(all="ignore")
def _frame_table(
    frame: pd.DataFrame, labels: Any, roles: tuple[Any, Any, Any], has_index: bool, is_graph: bool
) -> Table:
    sheet = frame_sheet(frame, Options())
    if is_graph and not sheet.names:
        raise SimnetError("The graph's nodes carry no attributes. Give them numeric ones.")
    ids = frame.index.to_numpy() if is_graph else index_ids(frame)
    levels = _index_levels(frame.index, sheet.names)
    if isinstance(labels, str) and labels not in sheet.names and labels in frame.index.names:
        labels = frame.index.get_level_values(labels).to_series(index=frame.index)
    label, values = _label_column(sheet, frame, labels, has_index)
    table = assign_roles(sheet, label, *roles, ids=ids)
    if ids is None and table.id_name and is_shuffle(pd.Index(table.ids), len(table)):
        # As ids, these would be mistaken for the frame's index when a Series is matched.
        table = assign_roles(sheet, label, *roles, ids=np.arange(len(table)))
    if has_index and table.id_name is None and roles[0] is None:
        table = replace(table, id_name=str(frame.index.name or INDEX))
    if levels:
        table = replace(table, attributes=table.attributes.assign(**levels))
    if values is None:
        return table
    if label is not None:
        remark = f"Not a feature, since it equals the labels: {label!r}."
        unnamed = label != str(getattr(labels, "name", None))
        return replace(table, labels=values, remarks=(*table.remarks, *[remark] * unnamed))
    index = pd.Index(table.ids, tupleize_cols=False)
    return with_labels(table, pd.Series(values, index, name=getattr(labels, "name", None)))


def _index_levels(index: "pd.Index[Any]", taken: list[str]) -> dict[str, Any]:
    """The named levels of an index that group the rows, and so must stay as attributes."""
    if index.nlevels == 1 and index.is_unique:
        return {}
    names = {at: str(name) for at, name in enumerate(index.names) if name is not None}
    return {
        name: index.get_level_values(at).array for at, name in names.items() if name not in taken
    }


def _label_column(
    sheet: Sheet, frame: pd.DataFrame, labels: Any, has_index: bool
) -> tuple[object, Array | None]:
    """The column that the labels name or were taken from, and any values given, in row order."""
    if labels is None or isinstance(labels, str | int):
        return labels, None
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    name = str(getattr(labels, "name", None))
    given = labels if has_index else by_position(labels, len(frame), "labels")
    values = align(given, frame.index.to_flat_index().to_numpy())
    if name in sheet.names and recodes(sheet.typed(sheet.find(name)), values):
        return name, values
    # frame["kind"].to_numpy() has lost its name, but would give the answer away all the same.
    several = np.isfinite(sheet.numbers[:1]).sum() > 1
    if several and pd.api.types.infer_dtype(values) in {"integer", "floating"}:
        numbers = values.astype(np.float64)
        for column in np.flatnonzero(sheet.numbers[0] == numbers[0]):
            if np.array_equal(sheet.numbers[:, column], numbers, equal_nan=True):
                return sheet.names[column], values
    return None, values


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
