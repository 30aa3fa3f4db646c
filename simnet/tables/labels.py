"""Categories and replicates, given by a column's name or by their values."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import align, distinct, find_column, free_name
from simnet.core.errors import SimnetError
from simnet.core.matrices import as_dense
from simnet.core.table import Table
from simnet.core.types import Array
from simnet.tables.assembly import reassigned
from simnet.tables.lookalikes import settled
from simnet.tables.options import Options
from simnet.tables.sheet import INDEX, objects


def take_column(table: Table, column: Any, role: str) -> tuple[Table, Array]:
    """Get one value for each row, from a column's name or from the values themselves.

    Returns the table, in which that column is no longer a feature, and the values in an object
    array with None where one is missing. ``role`` is the argument's name, for messages.
    """
    if isinstance(column, str):
        name = _find(table, column)
        if name in table.features or name in (coding.name for coding in table.codings):
            table = reassigned(table, Options(exclude=(name,)))
        elif name != table.label_name and name not in table.attributes:
            return table, table.ids.astype(object)
        return table, table.column(name, role)
    values = align(_ready_to_align(table, column, role), table.ids, role)
    if (name := str(getattr(column, "name", None))) in table.features:
        feature = table.values[:, [table.features.index(name)]]
        if recodes(np.ravel(as_dense(feature)), values):
            table = reassigned(table, Options(exclude=(name,)))
    return table, values


def with_labels(table: Table, labels: Any, lookalikes: str | None = "apart") -> Table:
    """Give a table its labels. Any that it had become an attribute."""
    if labels is None:
        return table
    table, values = take_column(table, labels, "labels")
    attributes, remarks, by_name = table.attributes, list(table.remarks), isinstance(labels, str)
    name = _find(table, labels) if by_name else str(getattr(labels, "name", None) or "label")
    if name in attributes and (by_name or _same(attributes[name].to_numpy(dtype=object), values)):
        attributes = attributes.drop(columns=name)
    old = table.labels
    if old is not None and not (name == table.label_name and _same(old, values)):
        old_name = free_name(str(table.label_name), [name, *attributes])
        attributes = attributes.assign(**{old_name: old})
    elif by_name and old is None:
        if len(values) and pd.isna(values).all():
            raise SimnetError(f"The label column {name!r} is empty. Fill it, or name another.")
        column = table.attributes.get(name, pd.Series(values))
        if (merged := settled(column, name, lookalikes, remarks)) is not column:
            values = objects(merged)
        if column.dtype == object and "NA" in values:
            remarks.append(
                "'NA' counts as a category. If it marks missing values, empty those cells."
            )
    name = free_name(name, [*attributes, *table.features])
    return replace(
        table, labels=values, label_name=name, attributes=attributes, remarks=tuple(remarks)
    )


def _same(first: Array, second: Array) -> bool:
    """Whether two columns hold equal values, and lack them in the same rows."""
    known = pd.notna(first)
    return np.array_equal(known, pd.notna(second)) and bool((first[known] == second[known]).all())


def recodes(column: Array, values: Array) -> bool:
    """Whether the values are the column's own, or another name for each of them."""
    return np.array_equal(pd.factorize(column)[0], pd.factorize(values)[0])


def by_position(column: Any, rows: int, role: str) -> Any:
    """Drop the index of a Series given with data that has no index to match it to."""
    if not isinstance(column, pd.Series):
        return column
    if is_shuffle(column.index, rows):
        raise SimnetError(
            f"The index of {role} is the row numbers in another order, and the data has no index, "
            f"so the match is ambiguous. Pass {role}.to_numpy() to match by position, or "
            f"{role}.sort_index() to match by row number."
        )
    return column.reset_index(drop=True) if len(column) == rows else column.to_numpy()


def is_shuffle(index: "pd.Index[Any]", rows: int) -> bool:
    """Whether an index holds the numbers from 0 to ``rows - 1``, out of order."""
    return (
        len(index) == rows
        and index.inferred_type == "integer"
        and not index.is_monotonic_increasing
        and np.array_equal(np.sort(index), np.arange(rows))
    )


def _ready_to_align(table: Table, column: Any, role: str) -> Any:
    if isinstance(column, pd.DataFrame) and column.shape[1] == 1:
        column = column.iloc[:, 0]
    if not isinstance(column, pd.Series):
        return column
    index, ids = column.index.to_flat_index(), pd.Index(table.ids, tupleize_cols=False)
    numbers = pd.RangeIndex(len(table))
    if table.id_name is None and ids.equals(numbers):
        return by_position(column, len(table), role)
    if index.has_duplicates and np.array_equal(distinct(index.to_numpy()), table.ids):
        return column.to_numpy(dtype=object)
    # Ids that came from a column leave the frame, and so its Series, with plain row numbers.
    if table.id_name in {None, INDEX} or is_shuffle(ids, len(table)):
        return column
    return column.to_numpy(dtype=object) if index.equals(numbers) else column


def _find(table: Table, name: str) -> str:
    names = [table.label_name, *table.attributes, *table.features, table.id_name]
    names += [coding.name for coding in table.codings]
    return str(find_column(name, dict.fromkeys(name for name in names if name is not None)))
