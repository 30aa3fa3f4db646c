"""Columns that hold one value for each row or node: ids, categories and groups."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError, listing, unknown_name
from simnet.core.types import Array, Ints


def object_array(items: Iterable[Any]) -> Array:
    """Make a one-dimensional array of any objects, tuples included."""
    return np.fromiter(items, dtype=object)


def no_columns(rows: int) -> pd.DataFrame:
    """The attributes of rows that have none. pandas is several times slower from an index."""
    return pd.DataFrame(np.empty((rows, 0)))


def find_column(name: Hashable, columns: Iterable[Hashable], kind: str = "column") -> Hashable:
    """Find a column by name. Letter case and outer spaces matter only to settle a tie."""
    known = list(columns)
    if name in known:
        return name
    folded = str(name).strip().casefold()
    matches = [column for column in known if str(column).strip().casefold() == folded]
    if len(matches) > 1:
        raise SimnetError(f"{name!r} matches the {kind}s {listing(matches)}. Spell one exactly.")
    if not matches:
        raise unknown_name(kind, name, known)
    return matches[0]


def align(values: Any, ids: Array, role: str = "labels") -> Array:
    """Put one value for each id in an object array, with None where there is none.

    A Series or a mapping is matched to the ids by its index or keys, anything else by position.
    """
    if isinstance(values, Mapping):
        keys = pd.Index(object_array(values), tupleize_cols=False)
        values = pd.Series(object_array(values.values()), index=keys)
    if isinstance(values, pd.Series):
        column = _by_index(values, ids, role)
    elif hasattr(values, "__array__"):
        column = np.array(values, dtype=object)
        column = column[:, 0] if column.shape[1:] == (1,) else column
    elif isinstance(values, Iterable) and not isinstance(values, str | set | frozenset):
        column = object_array(values)
    else:
        hint = " Give communities as partition=." * hasattr(values, "membership")
        raise SimnetError(
            f"{role} must be a column name or one value for each row; got {values!r}.{hint}"
        )
    if column.shape != ids.shape:
        size = " x ".join(f"{extent:,}" for extent in column.shape) or "no"
        raise SimnetError(f"{role} has {size} values for {len(ids):,} rows. Give one for each row.")
    column[pd.isna(column)] = None
    return column


def _by_index(series: "pd.Series[Any]", ids: Array, role: str) -> Array:
    column: Array = series.to_numpy(dtype=object, copy=True)
    index, wanted = series.index.to_flat_index(), pd.Index(ids, tupleize_cols=False)
    if index.equals(wanted):
        return column
    if index.is_unique:
        found = index.get_indexer(wanted)
        if (found >= 0).all() or index.isin(wanted).all():
            return np.append(column, np.array([None]))[found]
    raise SimnetError(
        f"The index of {role} ({listing(index, 3)}) does not match the row ids "
        f"({listing(wanted, 3)}) one to one. Give it the same index, or pass its .to_numpy() "
        "to match by position."
    )


def category_codes(column: Array) -> tuple[Ints, list[Any]]:
    """Number the categories from 0 in sorted order, with -1 for none; also return their names."""
    codes, found = pd.factorize(column)
    names = list(found)
    order = sorted(
        range(len(names)),
        key=lambda code: (
            (0, names[code]) if pd.api.types.is_number(names[code]) else (1, str(names[code]))
        ),
    )
    return np.append(np.argsort(order), -1).astype(np.int64)[codes], [names[code] for code in order]


def free_name(name: str, taken: Iterable[Hashable]) -> str:
    """Return ``name``, or else ``name (2)`` and so on, until it is not taken in any letter case."""
    used = {str(other).casefold() for other in taken}
    candidate, copy = name, 1
    while candidate.casefold() in used:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate


def distinct(ids: Array) -> Array:
    """Make repeated ids differ, as ``a``, ``a (2)``, so that no two rows merge into one node."""
    repeated = pd.Index(ids, tupleize_cols=False).duplicated()
    if not repeated.any():
        return ids
    result = ids.astype(object)
    taken = set(result)
    copies: dict[Hashable, int] = {}
    for row in np.flatnonzero(repeated):
        original = result[row]
        while result[row] in taken:
            copies[original] = copies.get(original, 1) + 1
            result[row] = f"{original} ({copies[original]})"
        taken.add(result[row])
    return result
