"""Choosing the ids, and making one for each row."""

import re
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import distinct
from simnet.core.errors import counted
from simnet.core.types import Array
from simnet.tables.keys import named_as_entity, named_as_key
from simnet.tables.sheet import Sheet


def numbers_rows(id: object, names: list[Any]) -> bool:
    """Whether ``id`` asks for row numbers: it is the word none, and no column has that name."""
    asked = isinstance(id, str) and id.casefold() == "none"
    return asked and all(str(name).casefold() != "none" for name in names)


def choose_id(sheet: Sheet, candidates: list[int], kinds: dict[int, str]) -> int | None:
    """The first key that tells all rows apart, else a leading text that does, else any key."""
    texts = sheet.nominal.union(sheet.words)
    keys = [
        column
        for column in candidates
        if kinds.get(column) in {"key", "counter"}
        or (column in texts and named_as_key(sheet, column))
    ]
    names = [
        column
        for column in candidates
        if column in texts and (column == 0 or named_as_entity(sheet.names[column]))
    ]
    for column in keys + names:
        cells = sheet.column(column) if column in names else pd.Series(sheet.typed(column))
        if cells.is_unique and cells.notna().all() and (column in keys or _are_names(cells)):
            return column
    return keys[0] if keys else None


def _are_names(cells: "pd.Series[Any]") -> bool:
    first = cells.iloc[0]
    return isinstance(first, str) and not re.match(r"\d{1,4}([-/.])\w{1,3}\1\d|\d\d?:\d\d", first)


def filled_ids(ids: Array, remarks: list[str]) -> Array:
    """Name the rows that have no id, and say so."""
    empty = np.flatnonzero(pd.isna(ids))
    if len(empty):
        ids[empty] = [f"row {row}" for row in empty]
        remarks.append(f"No id in {counted(len(empty), 'row')}, now named as in {ids[empty[0]]!r}.")
    return ids


def distinct_ids(ids: Array, remarks: list[str]) -> Array:
    """Make repeated ids differ, and say so."""
    result = distinct(ids)
    if result is not ids:
        renamed = result[pd.Index(ids, tupleize_cols=False).duplicated()]
        remarks.append(
            f"Ids repeat, so {counted(len(renamed), 'row')} got a suffix, as in {renamed[0]!r}. "
            "To number the rows instead, say id='none' (--id)."
        )
    return result
