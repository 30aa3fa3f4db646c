"""Labels and groups, given by a column's name or by their values."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import align, distinct, find_column, free_name
from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.core.types import Array, Floats
from simnet.tables.ids import distinct_ids, filled_ids, numbers_rows
from simnet.tables.sheet import number_column

#: The ``id_name`` of a table whose ids came from an index without a name, or from a graph.
INDEX = "index"


def take_column(table: Table, column: Any, role: str) -> tuple[Table, Array]:
    """Get one value for each row, from a column's name or from the values themselves.

    Returns the table, in which that column is no longer a feature, and the values in an object
    array with None at gaps. ``role`` is the argument's name, for messages.
    """
    if isinstance(column, str):
        name = _find(table, column)
        if name in table.features:
            table = _demote(table, name)
        elif name != table.label_name and name not in table.attributes:
            return table, table.ids.astype(object)
        return table, table.column(name, role)
    values = align(_ready_to_align(table, column, role), table.ids, role)
    name = str(getattr(column, "name", None))
    if name in table.features and recodes(_feature(table, name), values):
        table = _demote(table, name)
    return table, values


def with_labels(table: Table, labels: Any) -> Table:
    """Give a table its labels. Any that it had become an attribute."""
    if labels is None:
        return table
    table, values = take_column(table, labels, "labels")
    attributes = table.attributes
    given = getattr(labels, "name", None)
    name = _find(table, labels) if isinstance(labels, str) else str(given or "label")
    if name in attributes and _same_values(attributes[name].to_numpy(dtype=object), values):
        attributes = attributes.drop(columns=name)
    old = table.labels
    if old is not None and not (name == table.label_name and _same_values(old, values)):
        kept = free_name(str(table.label_name), [name, *attributes])
        attributes = attributes.assign(**{kept: old})
    name = free_name(name, [*attributes, *table.features])
    return replace(table, labels=values, label_name=name, attributes=attributes)


def _same_values(first: Array, second: Array) -> bool:
    """Whether two columns hold equal values and have their gaps in the same rows."""
    gaps = pd.isna(first)
    return np.array_equal(gaps, pd.isna(second)) and bool((first[~gaps] == second[~gaps]).all())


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
    return str(find_column(name, dict.fromkeys(name for name in names if name is not None)))


def _feature(table: Table, name: str) -> Floats:
    column = table.values[:, [table.features.index(name)]]
    return np.ravel(column if isinstance(column, np.ndarray) else column.toarray())


def _demote(table: Table, name: str) -> Table:
    """Turn a feature into an attribute."""
    kept = [position for position, feature in enumerate(table.features) if feature != name]
    if not kept:
        raise SimnetError(
            f"Without {name!r}, no numeric column is left to use as a feature. Add one."
        )
    return replace(
        table,
        values=table.values[:, kept],
        features=[table.features[position] for position in kept],
        attributes=table.attributes.assign(**{name: number_column(_feature(table, name))}),
    )


def choose_columns(table: Table, id: Any, features: list[Any] | None, exclude: list[Any]) -> Table:
    """Choose the roles in a table whose columns all start as features."""
    if id is not None and numbers_rows(id, [*table.features, *table.attributes]):
        table = replace(table, ids=np.arange(len(table)), id_name=None)
    elif id is not None:
        table, ids = take_column(table, str(id), "id")
        remarks = list(table.remarks)
        ids = distinct_ids(filled_ids(ids, remarks), remarks)
        table = replace(table, ids=ids, id_name=_find(table, str(id)), remarks=tuple(remarks))
    for name in exclude:
        table, _ = take_column(table, str(name), "exclude")
    if features is None:
        return table
    at = {name: position for position, name in enumerate(table.features)}
    wanted = (n if n in at else str(find_column(str(n), at)) for n in features)
    names = list(dict.fromkeys(wanted))
    if not names:
        raise SimnetError("features names no column. Name at least one, or leave it out.")
    return replace(table, values=table.values[:, [at[name] for name in names]], features=names)
