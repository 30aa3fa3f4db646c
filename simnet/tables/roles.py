"""Giving each column its role: feature, label, id or attribute."""

import re
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.core.types import Array
from simnet.tables.checks import coded_gaps, lookalikes, quoted, require_finite, require_numbers
from simnet.tables.ids import choose_id, distinct_ids, filled_ids
from simnet.tables.keys import kinds_of_numbers, named_as_entity, named_as_key
from simnet.tables.sheet import Sheet, number_column, objects
from simnet.tables.spelling import UNITS

# A measurement with something attached: <0.05, 12 kg, 3.1 ± 0.2, 4.5*
_NEARLY_A_NUMBER = re.compile(
    r"[<>≤≥~]=? ?[-+]?[\d.,]+([eE][-+]?\d+)?|[-+]?\d[\d.,]* ?(±.*|\+/-.*|\*+|\([\d.,]+\))"
    r"|[-+]?\d+[.,]\d+ ?[^\W\d]{1,4}|\W?[-+]?\d[\d.,]* ?(%|[$€£]|" + UNITS + r")|[$€£] ?-?[\d.,]+"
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
            f"No numeric column is left to use as a feature among {quoted(sheet.names)}. "
            + "".join(f"{remark} " for remark in remarks)
            + "Give a table with columns of numbers, or name them with features= (--features)."
        )
    for column in chosen:
        require_numbers(sheet, column)
    others = sorted(set(range(len(sheet.names))) - set(chosen) - {label_at, id_at})
    if label is None and 0 in others and 0 not in excluded and _unnamed_categories(sheet):
        label_at = others.pop(0)
        remarks.append("The first column has no name and its text repeats, so it is the label.")
    if id_at is None and ids is None:
        id_at = choose_id(sheet, [column for column in others if column not in excluded], kinds)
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
        if column in sheet.words or len(others) <= 200
        else number_column(sheet.numbers[:, column])
        for column in others
    }
    labels = None if label_at is None else objects(sheet.column(label_at))
    if label_at is not None and labels is not None:
        if all(category is None for category in labels):
            raise SimnetError(
                f"The label column {sheet.names[label_at]!r} is empty. Fill it, or name another."
            )
        remarks += lookalikes(labels)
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
            remarks.append(wording.format(quoted(sheet.names[column] for column in columns)))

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
