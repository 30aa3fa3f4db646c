"""Whatever holds a user's data in Python, as a Table."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import align, object_array
from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.core.types import Array
from simnet.tables.arrays import matrix_table
from simnet.tables.assembly import announced, left_out_remark, make_table, reassigned
from simnet.tables.formats.h5ad import anndata_sheet
from simnet.tables.frames import frame_sheet
from simnet.tables.labels import by_position, is_shuffle, recodes, with_labels
from simnet.tables.options import Names, Options, Spellings, checked_options
from simnet.tables.sheet import INDEX, Sheet


def as_table(
    data: Any,
    labels: Any = None,
    *,
    id: str | int | None = None,
    features: Names = None,
    exclude: Names = None,
    order: Mapping[str, Iterable[Any]] | None = None,
    gaps: Spellings = None,
    numbers: Spellings = None,
) -> Table:
    """Turn any accepted container into a Table, without changing it.

    Every function that takes ``data`` does this itself. Call it to see which role each column of
    a frame gets, or to choose the roles. A numeric column that is left out of the features is
    named in a warning, on the logger ``simnet``.

    Parameters
    ----------
    data
        A Table, array, nested list, SciPy sparse array, pandas or Polars frame, Arrow table,
        AnnData, or a networkx or igraph graph whose nodes carry numeric attributes.
    labels
        A column's name, or one category for each row. That column is never a feature.
    id, features, exclude, order, gaps, numbers
        As in ``read_table``.

    Examples
    --------
    >>> import pandas as pd
    >>> import simnet as sn
    >>> frame = pd.DataFrame({"mass": [3.5, 4.1], "wing": [18.0, 21.5], "kind": [1, 2]})
    >>> sn.as_table(frame, "kind")
    <Table: 2 rows, 2 features, label 'kind' (2 categories), id 'index', 0 missing values>
    """
    table = to_table(data, labels, checked_options(locals()))
    return table if isinstance(data, Table) else announced(table)


def to_table(data: Any, labels: Any = None, options: Options = Options()) -> Table:  # noqa: B008
    """``as_table`` for a caller that passes the remarks on itself."""
    if is_from(data, "anndata", "AnnData"):
        return with_labels(make_table(anndata_sheet(data), options), labels)
    if not isinstance(data, Table) and (frame := as_frame(data)) is not None:
        return _frame_table(data, frame, labels, options)
    table = data if isinstance(data, Table) else matrix_table(data)
    return with_labels(table if options == Options() else reassigned(table, options), labels)


def is_from(data: Any, module: str, *names: str) -> bool:
    """Test a type without importing its library: no instance exists before the import."""
    library = sys.modules.get(module)
    return library is not None and isinstance(data, tuple(getattr(library, n) for n in names))


def is_graph(data: Any) -> bool:
    """Whether this is a graph of networkx's or igraph's."""
    return is_from(data, "networkx", "Graph") or is_from(data, "igraph", "Graph")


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


# Infinity gets its own error, after the rules have done arithmetic on it.
@np.errstate(all="ignore")
def _frame_table(data: Any, frame: pd.DataFrame, labels: Any, options: Options) -> Table:
    sheet = frame_sheet(frame, options)
    if is_graph(data):
        if not sheet.names:
            raise SimnetError("The graph's nodes carry no attributes. Give them numeric ones.")
        sheet = replace(sheet, ids=frame.index.to_numpy(), id_name=INDEX)
    has_index = is_graph(data) or isinstance(data, pd.DataFrame)
    label, values = _label_column(sheet, frame, labels, has_index)
    table = make_table(sheet, options, label)
    by_rule = sheet.ids is None and options.id is None
    if by_rule and table.id_name and is_shuffle(pd.Index(table.ids), len(table)):
        # As ids, these would be mistaken for the frame's index when a Series is matched.
        table = make_table(replace(sheet, ids=np.arange(len(table))), options, label)
    if has_index and by_rule and table.id_name is None:
        table = replace(table, id_name=INDEX)
    if values is None:
        return with_labels(table, labels if label is None else sheet.names[label])
    if label is None:
        index = pd.Index(table.ids, tupleize_cols=False)
        return with_labels(table, pd.Series(values, index, name=getattr(labels, "name", None)))
    table = replace(with_labels(table, name := sheet.names[label]), labels=values)
    if name == str(getattr(labels, "name", None)):
        return table
    return replace(table, remarks=(*table.remarks, left_out_remark("equal to the labels", [name])))


def _label_column(
    sheet: Sheet, frame: pd.DataFrame, labels: Any, has_index: bool
) -> tuple[int | None, Array | None]:
    """The column that the labels name or were taken from, and any values given, in row order."""
    if labels is None or isinstance(labels, str | int):
        is_index = labels == sheet.id_name and labels not in sheet.names
        return None if labels is None or is_index else sheet.find(labels), None
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    name = str(getattr(labels, "name", None))
    given = labels if has_index else by_position(labels, len(frame), "labels")
    values = align(given, frame.index.to_flat_index().to_numpy())
    if name in sheet.names and recodes(sheet.typed(sheet.find(name)), values):
        return sheet.find(name), values
    # frame["kind"].to_numpy() has lost its name, but would give the answer away all the same.
    several = np.isfinite(sheet.numbers[:1]).sum() > 1
    if several and pd.api.types.infer_dtype(values) in {"integer", "floating"}:
        numbers = values.astype(np.float64)
        for column in np.flatnonzero(sheet.numbers[0] == numbers[0]).tolist():
            if np.array_equal(sheet.numbers[:, column], numbers, equal_nan=True):
                return column, values
    return None, values
