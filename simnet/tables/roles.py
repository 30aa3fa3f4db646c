"""Giving each column its role: feature, label, id or attribute."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import distinct
from simnet.core.errors import SimnetError, counted, listing
from simnet.core.table import Table
from simnet.core.types import Array, Matrix
from simnet.tables.keys import kinds_of_numbers, named_as_entity, named_as_key
from simnet.tables.sheet import Sheet, objects
from simnet.tables.spelling import UNITS

# A measurement with something attached: <0.05, 12 kg, 3.1 ± 0.2, 4.5*
_NEARLY_A_NUMBER = re.compile(
    r"[<>≤≥~]=? ?[-+]?[\d.,]+([eE][-+]?\d+)?|[-+]?\d[\d.,]* ?(±.*|\+/-.*|\*+|\([\d.,]+\))"
    r"|[-+]?\d+[.,]\d+ ?[^\W\d]{1,4}|\W?[-+]?\d[\d.,]* ?(%|[$€£]|" + UNITS + ")|[$€£] ?-?[\d.,]+"
)
_REMARKS = {
    "key": "Not features, since they identify the rows: {}.",
    "counter": "Not features, since they number the rows: {}.",
    "category": "Not features, since their names say that they are categories: {}.",
    "total": "Not features, since they are the sum of the others: {}.",
    "date": "Not features, since they are dates: {}.",
}


def assign_roles(
    sheet: Sheet,
    label: object = None,
    id: object = None,
    features: Any = None,
    exclude: Any = None,
    ids: Array | None = None,
) -> Table:
    """Make the Table. ``ids`` are the rows' ids, where the source has them beside its columns."""
    label_at = None if label is None else _find_label(sheet, label)
    id_at = sheet.index if id is None else sheet.find(id)
    excluded = set(_find_all(sheet, exclude))
    taken = excluded | {label_at, id_at}
    remarks = list(sheet.remarks)
    if features is None:
        free = [column for column in range(len(sheet.names)) if column not in taken]
        chosen, kinds = _choose_features(sheet, free, remarks)
    else:
        chosen = [column for column in _find_all(sheet, features) if column not in taken]
        numeric = set(range(len(sheet.names))) - taken - set(chosen) - set(sheet.words)
        kinds = kinds_of_numbers(sheet, [c for c in sorted(numeric) if _has_numbers(sheet, c)])
    if not chosen:
        raise SimnetError(
            f"No numeric column is left to use as a feature among {_quoted(sheet.names)}. "
            + "".join(f"{remark} " for remark in remarks)
            + "Give a table with columns of numbers, or name them with features= (--features)."
        )
    for column in chosen:
        _require_numbers(sheet, column)
    others = sorted(set(range(len(sheet.names))) - set(chosen) - {label_at, id_at})
    if label is None and 0 in others and 0 not in excluded and _unnamed_categories(sheet):
        label_at = others.pop(0)
        remarks.append("The first column has no name and its text repeats, so it is the label.")
    if id_at is None and ids is None:
        id_at = _choose_id(sheet, [column for column in others if column not in excluded], kinds)
    if id_at is not None:
        ids = filled_ids(sheet.typed(id_at), remarks)
        # A key that repeats still groups rows, so it stays as an attribute too.
        repeats = pd.Index(ids).has_duplicates and id_at != label_at
        others = sorted({*others, id_at} if repeats else set(others) - {id_at})
    values, names = sheet.block(chosen), [sheet.names[column] for column in chosen]
    require_finite(values, names, sheet.place)
    attributes = {sheet.names[column]: sheet.column(column) for column in others}
    return Table(
        ids=np.arange(len(sheet)) if ids is None else distinct_ids(ids, remarks),
        labels=None if label_at is None else objects(sheet.column(label_at)),
        label_name=None if label_at is None else sheet.names[label_at],
        attributes=pd.DataFrame(attributes, index=pd.RangeIndex(len(sheet))),
        values=values,
        features=names,
        id_name=None if id_at is None else sheet.names[id_at],
        remarks=tuple(remarks),
    )


def _quoted(names: Iterable[str]) -> str:
    return listing([repr(name) for name in names])


def _find_label(sheet: Sheet, label: object) -> int:
    try:
        return sheet.find(label)
    except SimnetError as error:
        if 0 in sheet.words and str(label) in sheet.typed(0):
            advice = "A row has that name: if the features are in rows, add transpose=True (--transpose)."
        elif len(sheet.unnamed) == len(sheet.names):
            advice = "Give the column's number, or the header's row with header= (--header)."
        else:
            raise
        raise SimnetError(f"{error} {advice}") from None


def _find_all(sheet: Sheet, names: Any) -> list[int]:
    exact = {name: column for column, name in enumerate(sheet.names)}
    found = (exact[str(name)] if str(name) in exact else sheet.find(name) for name in names or [])
    return list(dict.fromkeys(found))


def _has_numbers(sheet: Sheet, column: int) -> bool:
    values = sheet.numbers[:, column]
    return not (np.isnan(values[:1]).all() and np.isnan(values).all())


def _choose_features(
    sheet: Sheet, free: list[int], remarks: list[str]
) -> tuple[list[int], dict[int, str]]:
    text = [column for column in free if column in sheet.words and _is_text(sheet, column)]
    text = sorted({*text, *sheet.nominal.intersection(free)})
    plain = [column for column in free if column not in sheet.words and column not in sheet.nominal]
    empty = [column for column in plain if not _has_numbers(sheet, column)]
    kinds = kinds_of_numbers(sheet, sorted(set(plain) - set(empty)))

    def remark(wording: str, columns: list[int]) -> None:
        if columns:
            remarks.append(wording.format(_quoted(sheet.names[column] for column in columns)))

    remark("Not features, since they hold text or dates: {}.", text)
    remark("Not features, since they are empty: {}.", empty)
    for kind, wording in _REMARKS.items():
        remark(
            wording + " To use one as a feature, list it in features= (--features).",
            [column for column in kinds if kinds[column] == kind],
        )
    remark(
        "Used as features, though they look like keys: {}. "
        "If one is, name it with id= (--id) or exclude= (--exclude).",
        [column for column in kinds if kinds[column] == "suspect"],
    )
    left_out = {*text, *empty, *(column for column in kinds if kinds[column] != "suspect")}
    return [column for column in free if column not in left_out], kinds


def _is_text(sheet: Sheet, column: int) -> bool:
    """Whether a column with some text is a text column, rather than a spoilt numeric one."""
    words = sheet.words[column]
    numbers = np.count_nonzero(~np.isnan(sheet.numbers[:, column]))
    if named_as_key(sheet, column) or re.fullmatch(r"(?i)notes?|comments?", sheet.names[column]):
        return True
    if numbers >= words.sum():
        return column == 0 and named_as_entity(sheet.names[column])
    cells = sheet.typed(column)[words][:200]
    nearly = np.mean([isinstance(c, str) and bool(_NEARLY_A_NUMBER.fullmatch(c)) for c in cells])
    fractions = (sheet.numbers[:, column] % 1 > 0).any() if numbers else False
    # Fractions beside one or two words, such as "below limit", are measurements however few.
    if fractions and len(set(map(str, cells))) <= 2:
        return False
    # A few bands, such as <18 and >65, are categories.
    return bool(nearly < 0.9 or (not numbers and len(set(cells)) <= min(5, len(cells) / 2)))


def _require_numbers(sheet: Sheet, column: int) -> None:
    if column in sheet.doubts:
        raise SimnetError(sheet.doubts[column])
    if column in sheet.words:
        rows = np.flatnonzero(sheet.words[column])
        more = f" (and {counted(len(rows) - 1, 'more cell')} like it)" if len(rows) > 1 else ""
        raise SimnetError(
            f"Column {sheet.names[column]!r} should hold numbers, but {sheet.place(rows[0])} has "
            f"{str(sheet.typed(column)[rows[0]])[:60]!r}{more}. Correct or empty the cell, count "
            "its text as a gap with gaps= (--gaps), or leave the column out with exclude= "
            "(--exclude)."
        )


def require_finite(values: Matrix, names: list[str], place: Any) -> None:
    """Refuse infinity, naming its cell."""
    stored = values if isinstance(values, np.ndarray) else values.data
    if not np.isinf(stored).any():
        return
    if isinstance(values, np.ndarray):
        row, column = np.argwhere(np.isinf(values))[0]
    else:
        entry = np.argmax(np.isinf(stored))
        row, column = np.searchsorted(values.indptr, entry, "right") - 1, values.indices[entry]
    raise SimnetError(
        f"Column {names[column]!r} holds infinity in {place(row)}. Replace it with a finite "
        "number or a gap, or leave the column out."
    )


def _unnamed_categories(sheet: Sheet) -> bool:
    if not (0 in sheet.unnamed and 0 in sheet.words and named_as_key(sheet, 0)):
        return False
    return 1 < sheet.column(0).nunique() <= len(sheet) / 2


def _choose_id(sheet: Sheet, candidates: list[int], kinds: dict[int, str]) -> int | None:
    """The first key that tells all rows apart, else a leading text that does, else any key."""
    keys = [
        column
        for column in candidates
        if kinds.get(column) in {"key", "counter"}
        or (column in sheet.words and named_as_key(sheet, column))
    ]
    names = [
        column
        for column in candidates
        if column in sheet.words and (column == 0 or named_as_entity(sheet.names[column]))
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
            f"An earlier row's id repeats in {counted(len(renamed), 'row')}. Each stays a node of "
            f"its own, named as in {renamed[0]!r}."
        )
    return result
