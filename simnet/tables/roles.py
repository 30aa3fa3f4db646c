"""Giving each column its role: feature, label, id or attribute."""

import re
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.core.types import Array
from simnet.tables.checks import coded_gaps, lookalikes, quoted, require_finite, require_numbers
from simnet.tables.ids import choose_id, distinct_ids, filled_ids, numbers_rows
from simnet.tables.keys import kinds_of_numbers, named_as_entity, named_as_key
from simnet.tables.sheet import Sheet, number_column, objects
from simnet.tables.spelling import UNITS

# A measurement with something attached: <0.05, 12 kg, 3.1 ± 0.2, 4.5*
_NEARLY_A_NUMBER = re.compile(
    r"[<>≤≥~]=? ?[-+]?[\d.,]+([eE][-+]?\d+)?|[-+]?\d[\d.,]* ?(±.*|\+/-.*|\*+|\([\d.,]+\))"
    r"|[-+]?\d+[.,]\d+ ?[^\W\d]{1,4}|\W?[-+]?\d[\d.,]* ?(%|[$€£]|" + UNITS + r")|[$€£] ?-?[\d.,]+"
)
_REASONS = {
    "text": "text or dates",
    "empty": "empty",
    "key": "keys",
    "counter": "row numbers",
    "category": "categories, going by the name",
    "total": "the sum of the others",
    "date": "dates",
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
    numbered = numbers_rows(id, sheet.names)
    id_at = None if numbered else sheet.index if id is None else sheet.find(id)
    ids = None if numbered else ids
    excluded = set(_find_all(sheet, exclude))
    taken = excluded | {label_at, id_at, sheet.index if numbered else None}
    remarks = list(sheet.remarks)
    free = [column for column in range(len(sheet.names)) if column not in taken]
    if features is None:
        kinds = _kinds(sheet, free)
        chosen = [column for column in free if kinds.get(column, "suspect") == "suspect"]
    else:
        chosen = [column for column in _find_all(sheet, features) if column not in taken]
        kinds = _kinds(sheet, sorted(set(free) - set(chosen)))
    if not chosen:
        raise SimnetError(
            f"No numeric column is left to use as a feature among {quoted(sheet.names)}. "
            + "".join(f"{remark} " for remark in [*remarks, *_explained(sheet, kinds)])
            + "Give a table with columns of numbers, or name them with features= (--features)."
        )
    for column in chosen:
        require_numbers(sheet, column)
    others = sorted(set(range(len(sheet.names))) - set(chosen) - {label_at, id_at})
    if label is None and 0 in others and 0 not in excluded and _unnamed_categories(sheet):
        label_at = others.pop(0)
        remarks.append("The first column has no name and its text repeats, so it is the label.")
    if id_at is None and ids is None and not numbered:
        id_at = choose_id(sheet, [column for column in others if column not in excluded], kinds)
    if features is None:
        # Text that became the id or the label needs no word; numbers that did might be missed.
        placed = {at for at in (id_at, label_at) if at is not None and kinds.get(at) == "text"}
        remarks += _explained(sheet, {at: kind for at, kind in kinds.items() if at not in placed})
    if id_at is not None:
        ids = filled_ids(sheet.typed(id_at), remarks)
        # A key that repeats still groups rows, so it stays as an attribute too.
        repeats = pd.Index(ids).has_duplicates and id_at != label_at
        others = sorted({*others, id_at} if repeats else set(others) - {id_at})
    values, names = sheet.block(chosen), [sheet.names[column] for column in chosen]
    require_finite(values, names, sheet.place)
    remarks += coded_gaps(values, names)
    # Thousands of unused features are not worth a look at how each was typed.
    attributes = {
        sheet.names[column]: sheet.column(column)
        if column in sheet.words or column in sheet.nominal or len(others) <= 200
        else number_column(sheet.numbers[:, column])
        for column in others
    }
    labels = None if label_at is None else objects(sheet.column(label_at))
    if label_at is not None and labels is not None:
        if pd.isna(labels).all():
            raise SimnetError(
                f"The label column {sheet.names[label_at]!r} is empty. Fill it, or name another."
            )
        remarks += lookalikes(labels)
        if "NA" in set(labels):
            remarks.append("'NA' counts as a category. If it marks gaps, empty those cells.")
    return Table(
        ids=np.arange(len(sheet)) if ids is None else distinct_ids(ids, remarks),
        labels=labels,
        label_name=None if label_at is None else sheet.names[label_at],
        attributes=pd.DataFrame(attributes, index=pd.RangeIndex(len(sheet))),
        values=values,
        features=names,
        id_name=None if id_at is None else sheet.names[id_at],
        remarks=tuple(remarks),
    )


def _find_label(sheet: Sheet, label: object) -> int:
    try:
        return sheet.find(label)
    except SimnetError as error:
        if 0 in sheet.words and str(label) in sheet.typed(0):
            advice = "A row has that name: for features in rows, use transpose=True (--transpose)."
        elif len(sheet.unnamed) == len(sheet.names):
            advice = "Give the column's number, or the header's row with header= (--header)."
        else:
            raise
        raise SimnetError(f"{error} {advice}") from None


def _find_all(sheet: Sheet, names: Any) -> list[int]:
    exact = {name: column for column, name in enumerate(sheet.names)}
    found = (exact[str(name)] if str(name) in exact else sheet.find(name) for name in names or [])
    return list(dict.fromkeys(found))


def _kinds(sheet: Sheet, free: list[int]) -> dict[int, str]:
    """Find the columns that are no plain measurement, and what each is instead."""
    kinds = {
        at: "text"
        for at in free
        if at in sheet.nominal or (at in sheet.words and _is_text(sheet, at))
    }
    plain = [column for column in free if column not in sheet.words and column not in kinds]
    blank = np.asarray(np.isnan(sheet.numbers[:1]).all(axis=0))
    kinds |= {at: "empty" for at in plain if blank[at] and np.isnan(sheet.numbers[:, at]).all()}
    return kinds | kinds_of_numbers(sheet, [column for column in plain if column not in kinds])


def _explained(sheet: Sheet, kinds: dict[int, str]) -> list[str]:
    """Say why columns are not features, and which features may be keys."""
    names: dict[str, list[str]] = {}
    for column, kind in kinds.items():
        names.setdefault(kind, []).append(sheet.names[column])
    remarks = [
        f"Left out of the features as {reason}: {quoted(names[kind])}."
        + " To use such a column, list it in features= (--features)."
        * (kind not in {"text", "empty"})
        for kind, reason in _REASONS.items()
        if kind in names
    ]
    if "suspect" in names:
        remarks.append(
            f"Kept among the features, though perhaps keys: {quoted(names['suspect'])}. "
            "Name a key with id= (--id) or exclude= (--exclude)."
        )
    return remarks


def _is_text(sheet: Sheet, column: int) -> bool:
    """Whether a column with some text is a text column, rather than a spoilt numeric one."""
    words = sheet.words[column]
    numbers = np.count_nonzero(~np.isnan(sheet.numbers[:, column]))
    fractions = (sheet.numbers[:, column] % 1 > 0).any() if numbers else False
    if re.fullmatch(r"(?i)notes?|comments?", sheet.names[column]):
        return True
    if numbers >= words.sum():
        # Ids such as 10, 11, 11b.
        leading = column == 0 and named_as_entity(sheet.names[0]) and len(sheet.names[0]) > 1
        named = named_as_key(sheet, column) or (leading and pd.Index(sheet.typed(0)).is_unique)
        return named and not fractions
    if named_as_key(sheet, column):
        return True
    cells = sheet.typed(column)[words][:200]
    nearly = np.mean([isinstance(c, str) and bool(_NEARLY_A_NUMBER.fullmatch(c)) for c in cells])
    # Fractions beside one or two words, such as "below limit", are measurements however few.
    if fractions and len(set(map(str, cells))) <= 2:
        return False
    # A few bands, such as <18 and >65, are categories.
    return bool(nearly < 0.9 or (not numbers and len(set(cells)) <= min(5, len(cells) / 2)))


def _unnamed_categories(sheet: Sheet) -> bool:
    if not (0 in sheet.unnamed and 0 in sheet.words and named_as_key(sheet, 0)):
        return False
    return 1 < sheet.column(0).nunique() <= len(sheet) / 2
