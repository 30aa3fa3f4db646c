"""Match the features of new rows to those that a normalization was fitted to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError, counted, listing
from simnet.core.table import Table
from simnet.normalization.base import Columns
from simnet.tables.arrays import array_features


def matched(table: Table, columns: Columns, not_features: frozenset[object]) -> Table:
    """Keep the fitted columns, in their order: by name if both sides have names, else by position.

    ``not_features`` are the fitted table's other columns, which new rows may have too.
    """
    found, given = table.features, columns.given
    if found != given and (set(found) == set(given) or (_are_names(found) and _are_names(given))):
        return _by_name(_reclaimed(table, columns.names), columns, not_features)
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
    return features != array_features(len(features))


def _reclaimed(table: Table, wanted: list[str]) -> Table:
    """Take back the features that these rows' reader set aside, as it does an empty column."""
    if (key := str(table.id_name)) in wanted and key not in [*table.attributes, *table.features]:
        # In a few new rows, a measurement may happen to run like a counter.
        numbers = pd.to_numeric(table.ids, errors="coerce")
        if not np.isnan(numbers).any():
            table = replace(table, attributes=table.attributes.assign(**{key: numbers}))
    aside = [name for name in wanted if name in table.attributes]
    aside = [
        name
        for name in aside
        if table.attributes[name].isna().all()
        or pd.api.types.is_numeric_dtype(table.attributes[name])
    ]
    if not aside or not isinstance(table.values, np.ndarray):
        return table
    added = table.attributes[aside].to_numpy(dtype=np.float64, na_value=np.nan)
    return replace(
        table,
        values=np.hstack([table.values, added]),
        features=table.features + aside,
        attributes=table.attributes.drop(columns=aside),
    )


def _by_name(table: Table, columns: Columns, not_features: frozenset[object]) -> Table:
    position = {name: at for at, name in enumerate(table.features)}
    known = not_features.union(columns.given)
    absent = [repr(name) for name in columns.names if name not in position]
    extra = [repr(name) for name in position if name not in known]
    if absent or extra:
        faults = [f"lack {listing(absent)}"] * bool(absent)
        faults += [f"also have {listing(extra)}"] * bool(extra)
        raise SimnetError(
            f"The features are not those that were fitted: these rows {' and '.join(faults)}. "
            "Give the same columns, in any order."
        )
    values = table.values[:, [position[name] for name in columns.names]]
    return replace(table, values=values, features=columns.names)
