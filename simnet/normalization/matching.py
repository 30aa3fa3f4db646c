"""Match the features of new rows to those that a normalization was fitted to."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.coding import sources
from simnet.core.errors import SimnetError, counted, quoted
from simnet.core.matrices import some_columns
from simnet.core.table import Table
from simnet.normalization.base import Columns
from simnet.tables.assembly import announced
from simnet.tables.containers import as_frame, to_table
from simnet.tables.options import Options
from simnet.tables.sheet import array_features, column_names


def new_rows(data: Any, columns: Columns) -> Table:
    """Read rows in which each fitted column is a feature, whatever these few values look like."""
    wanted = dict.fromkeys(sources(columns.names, columns.codings))
    if isinstance(data, Table):
        if data.features == columns.given and data.codings == columns.codings:
            return data
        table = _with_id_as_column(data) if data.id_name in wanted else data
        present = {*sources(table.features, table.codings), *table.attributes}
    elif (frame := as_frame(data)) is not None:
        table, present = data, set(column_names(frame.columns)[0])
    else:
        table = to_table(data)
        present = {*table.features, *table.attributes}
    codings = tuple(coding for coding in columns.codings if coding.name in present)
    needed = present.intersection(wanted)
    if isinstance(table, Table) and not codings and needed <= set(table.features):
        return table
    features = ("*", *(name for name in wanted if name in present))
    result = to_table(table, options=Options(features=features, codings=codings, new_rows=True))
    return result if isinstance(data, Table) else announced(result)


def _with_id_as_column(table: Table) -> Table:
    """In a few new rows, a measurement may have run like a counter, or text all have differed."""
    if table.id_name in [*table.attributes, *table.features]:
        return table
    numbers = pd.to_numeric(table.ids, errors="coerce")
    column = {str(table.id_name): table.ids if np.isnan(numbers).any() else numbers}
    return replace(table, attributes=table.attributes.assign(**column))


def matched(table: Table, columns: Columns, not_features: frozenset[object]) -> Table:
    """Keep the fitted columns, in their order: by name if both sides have names, else by position.

    ``not_features`` are the fitted table's other columns, which new rows may have too.
    """
    found, given = table.features, columns.given
    if found != given and (set(found) == set(given) or (_are_names(found) and _are_names(given))):
        return _by_name(table, columns, not_features)
    if len(table.features) != len(columns.given):
        raise SimnetError(
            f"These rows have {counted(len(table.features), 'feature')}, and the fitted rows had "
            f"{len(columns.given):,}. Give the same columns."
        )
    if found == columns.names:
        return table
    values = table.values[:, columns.kept] if columns.left_out else table.values
    return replace(table, values=values, features=columns.names)


def _are_names(features: list[str]) -> bool:
    """Whether these are the user's names, and not those that a bare array is given."""
    return tuple(features) != array_features(len(features))


def _by_name(table: Table, columns: Columns, not_features: frozenset[object]) -> Table:
    position = {name: at for at, name in enumerate(table.features)}
    known = not_features.union(columns.given)
    absent = [name for name in columns.names if name not in position]
    extra = [name for name in position if name not in known]
    if absent or extra:
        faults = [f"lack {quoted(absent)}"] * bool(absent)
        faults += [f"also have {quoted(extra)}"] * bool(extra)
        raise SimnetError(
            f"The features are not those that were fitted: these rows {' and '.join(faults)}. "
            "Give the same columns, in any order."
        )
    values = some_columns(table.values, [position[name] for name in columns.names])
    return replace(table, values=values, features=columns.names)
