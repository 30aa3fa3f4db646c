"""A table that has its features in rows, turned the usual way."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import free_name, object_array
from simnet.core.errors import SimnetError, quoted
from simnet.core.types import Array, Floats
from simnet.tables.arrays import as_matrix
from simnet.tables.assembly import role_remarks
from simnet.tables.limits import require_shape
from simnet.tables.options import Options
from simnet.tables.roles import SUMMARY, choose_roles, words_of
from simnet.tables.sheet import Sheet, column_names, matrix_sheet
from simnet.tables.spreadsheet.grid import cell_text
from simnet.tables.spreadsheet.spelling import text_column, without_codes

_FEATURE = re.compile(r"(otu|asv|gene|probe|tax(on)?|feature|wave\w*|m ?z|ppm|time|year)s?( \D*)?")
_ANNOTATION = re.compile(rf"{SUMMARY.pattern}|chr\w*|start|end|length|(row )?(m/?z|rt|retention.*)")


def transposed(sheet: Sheet, options: Options) -> Sheet:
    """Make a row of each column that the roles leave as a feature. Its name becomes the id."""
    sheet = replace(sheet, numbers=without_codes(sheet.numbers, options.gaps))
    # A row of text, such as the samples' categories, does not make their columns text.
    numbers = {column: np.isfinite(sheet.numbers[:, column]).sum() for column in sheet.words}
    words = {c: mask for c, mask in sheet.words.items() if mask.sum() > 2 * numbers[c]}
    plain = replace(sheet, words=words, nominal=sheet.nominal.union(words))
    naming = None if sheet.declares_features or sheet.ids is not None else _naming_column(plain)
    try:
        choice = Options(id="none", features=options.features, exclude=options.exclude)
        roles = choose_roles(plain, choice, naming)
    except SimnetError as error:
        raise SimnetError(
            f"{error} These are the file's own columns. To leave out some of its rows, add them to "
            "exclude_rows= (--exclude-rows)."
        ) from None
    kept = roles.features
    if not kept or max(kept) >= sheet.numbers.shape[1]:
        raise SimnetError(f"Each entity needs a column of numbers, among {quoted(sheet.names)}.")
    ids = None if sheet.unnamed.issuperset(kept) else _as_typed(sheet.names, kept)
    names = sheet.ids if naming is None else sheet.typed(naming)
    if sheet.declares_features:
        about = None if sheet.about_columns is None else sheet.about_columns.iloc[kept]
        result = matrix_sheet(as_matrix(sheet.block(kept).T), names, ids, about)
    else:
        if options.features is None:
            _require_only_entities([sheet.names[column] for column in kept], sheet.block(kept))
        result = _turned(sheet, kept, [None] * len(sheet) if names is None else names, options)
    remarks = (*sheet.remarks, *role_remarks(sheet, roles, advise=False), *result.remarks)
    id_name = None if ids is None else free_name("id", result.names)
    return replace(result, ids=ids, id_name=id_name, remarks=remarks)


def _naming_column(sheet: Sheet) -> int | None:
    """The column that holds the features' names, though they may be numbers: the first, if any."""
    if 0 in sheet.unnamed and 0 not in sheet.words and 1 in sheet.words:
        return 1  # After the row numbers that pandas and R write.
    steps, last = np.diff(sheet.numbers[:, 0]), np.diff(sheet.numbers[:, -1])
    # Wavelengths or times rise or fall throughout, and the last column does not.
    is_axis = 10 <= len(steps) == abs(np.sign(steps).sum()) and not (steps * last > 0).all()
    cornered = 0 in sheet.unnamed and len(sheet.unnamed) < len(sheet.names)
    before_text = 1 in sheet.words and len(sheet.names) > 2
    if is_axis or cornered or before_text or _FEATURE.fullmatch(words_of(sheet.names[0])):
        return 0
    return None if 0 in choose_roles(sheet, Options(id="none")).features else 0


def _require_only_entities(names: list[str], values: Floats) -> None:
    """Refuse columns that may as well describe the features, such as their lengths or masses."""
    unclear = [name for name in names if _ANNOTATION.fullmatch(name)]
    unclear += [names[at] for at in _unlike_the_rest(values) if not re.search(r"\d", names[at])]
    # Programs name all their samples' columns alike, as "LFQ intensity a" or "a Peak area".
    ends = {
        name: [" ".join([*words[:2], "*"]), " ".join(["*", *words[-2:]])]
        for name in names
        if len(words := name.split(" ")) > 2
    }
    shared = Counter(pattern for patterns in ends.values() for pattern in patterns)
    example = next((pattern for pattern, count in shared.most_common(1) if count > 1), None)
    if example:
        unclear += [name for name in names if all(shared[end] < 2 for end in ends.get(name, ()))]
    if unclear:
        raise SimnetError(
            f"The columns {quoted(dict.fromkeys(unclear))} may be entities, or may describe the "
            "features. Name the entities' columns with features= (--features), which takes "
            f"patterns: {example or 'S*'!r} for some, or '*' for all."
        )


def _unlike_the_rest(values: Floats) -> list[int]:
    """The few columns that lie twice as far from the median column as any other, in logs."""
    logs = np.arcsinh(np.nan_to_num(values[:: 1 + len(values) // 200]))
    if len(logs) < 10 or logs.shape[1] < 3:
        return []
    distances = np.abs(logs - np.median(logs, axis=1, keepdims=True)).mean(axis=0)
    order = np.argsort(-distances)[: (len(distances) + 1) // 2]
    leaps = distances[order[:-1]] > np.maximum(2 * distances[order[1:]], 1)
    return sorted(order[: np.flatnonzero(leaps).max(initial=-1) + 1].tolist())


def _as_typed(names: list[str], columns: list[int]) -> Array:
    """Take the suffix off repeated names, since a heading that repeats is a category."""
    given, stems = set(names), (re.sub(r" \(\d+\)$", "", names[column]) for column in columns)
    return object_array(s if s in given else names[c] for s, c in zip(stems, columns, strict=True))


def _turned(sheet: Sheet, kept: list[int], given: Any, options: Options) -> Sheet:
    require_shape(len(kept), len(sheet))
    if doubt := next((sheet.doubts[column] for column in kept if column in sheet.doubts), None):
        raise SimnetError(doubt)
    names, unnamed, remarks = column_names("" if n is None else cell_text(n) for n in given)
    numbers, old_row = np.asarray(sheet.block(kept)).T, sheet.row
    words: dict[int, Array] = {}
    for row, column in enumerate(kept):
        for at in np.flatnonzero(sheet.words.get(column, [])).tolist():
            words.setdefault(at, np.zeros(len(kept), dtype=bool))[row] = True

    @cache
    def typed(column: int) -> Array:
        assert old_row is not None
        return old_row(column)[kept]

    def attribute(column: int) -> "pd.Series[Any]":
        texts = object_array(None if cell is None else cell_text(cell) for cell in typed(column))
        return text_column(texts, numbers[:, column], options.gaps)

    undetected = [sheet.undetected[column] for column in kept if column in sheet.undetected]
    return Sheet(
        names,
        numbers,
        attribute,
        typed,
        place=lambda row: f"the file's column {sheet.names[kept[row]]!r}",
        row=lambda row: sheet.typed(kept[row]),
        words=words,
        undetected=dict.fromkeys(range(len(names)), undetected[0]) if undetected else {},
        unnamed=unnamed,
        remarks=remarks,
    )
