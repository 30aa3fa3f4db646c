"""A table that has its features in rows, turned the usual way."""

import re
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import object_array
from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.tables.checks import quoted
from simnet.tables.grid import cell_text
from simnet.tables.keys import kinds_of_numbers
from simnet.tables.limits import require_shape
from simnet.tables.sheet import Sheet, column_names, text_column

_FEATURE = re.compile(
    r"(?i)#? ?(otu|asv|gene|entrez|probe|tax|feature|variable|wave|m/?z|ppm|time|year)\D*"
)

_SUMMARY = re.compile(r"(?i)((row|grand)[ _]?)?(totals?|sum|mean|average|median)")
_ANNOTATION = re.compile(
    r"(?i)(.*[ _.]|gene|tax|entrez)?(id|description)|chr|chrom\w*|start|end|stop|length|"
    r"(row )?(m/?z|rt|retention[ _]time)"
)


def transposed(sheet: Sheet, exclude: list[Any], gaps: tuple[str, ...]) -> tuple[Sheet, list[Any]]:
    """Swap rows and columns; the old header becomes the first column.

    Columns that describe the features are left out, as are those that ``exclude`` names. The
    rest of ``exclude`` is returned.
    """
    folded = {name.casefold(): at for at, name in enumerate(sheet.names)}
    dropped = {
        folded[name] for name in (str(item).casefold() for item in exclude) if name in folded
    }
    dropped |= _descriptions(sheet)
    has_names = 0 in dropped or _names_features(sheet)
    # Row numbers, as pandas and R write them, may stand before the names.
    named_by = int(
        0 in sheet.unnamed and 0 not in sheet.words and 1 in dropped.intersection(sheet.words)
    )
    remarks = list(sheet.remarks)
    if described := [sheet.names[at] for at in sorted(dropped - {0, named_by})]:
        remarks.append(f"Left out, as columns that describe the features: {quoted(described)}.")
    kept = [at for at in range(has_names, len(sheet.names)) if at not in dropped]
    if not kept:
        raise SimnetError(
            "The table has no numeric column to become a row. Leave out transpose= (--transpose)."
        )
    for at in kept:
        if at in sheet.doubts:
            raise SimnetError(sheet.doubts[at])
    require_shape(len(kept), len(sheet))
    given = sheet.typed(named_by) if has_names else [None] * len(sheet)
    names, unnamed, renamed = column_names(
        "" if name is None else cell_text(name) for name in given
    )
    has_ids = not set(kept) <= sheet.unnamed
    id_name = column_names([*names, "id"])[0][-1]
    numbers = np.full((len(kept), len(sheet) + has_ids), np.nan)
    numbers[:, has_ids:] = sheet.block(kept).T
    words: dict[int, Array] = {0: np.ones(len(kept), dtype=bool)} if has_ids else {}
    for row, at in enumerate(kept):
        for old_row in np.flatnonzero(sheet.words.get(at, [])).tolist():
            words.setdefault(old_row + has_ids, np.zeros(len(kept), dtype=bool))[row] = True

    @cache
    def typed(column: int) -> Array:
        if column < has_ids:
            return object_array(_as_typed(sheet.names[at], folded) for at in kept)
        return sheet.row(column - has_ids)[kept]

    def attribute(column: int) -> "pd.Series[Any]":
        texts = object_array(None if cell is None else cell_text(cell) for cell in typed(column))
        return text_column(texts, numbers[:, column], gaps)

    result = Sheet(
        [id_name] * has_ids + names,
        numbers,
        words,
        typed,
        attribute,
        row=lambda row: object_array(typed(column)[row] for column in range(numbers.shape[1])),
        place=lambda row: f"the file's column {sheet.names[kept[row]]!r}",
        unnamed=frozenset(at + has_ids for at in unnamed),
        index=0 if has_ids else None,
        remarks=(*remarks, *renamed),
    )
    return result, [name for name in exclude if str(name).casefold() not in folded]


def _as_typed(name: str, names: dict[str, int]) -> str:
    """Take the suffix off a repeated name, since a heading that repeats is a category or group."""
    stem = re.sub(r" \(\d+\)$", "", name)
    return stem if stem.casefold() in names else name


def _descriptions(sheet: Sheet) -> set[int]:
    """The columns of text, the summaries, and the annotations that come before the entities."""
    found = {
        at
        for at, words in sheet.words.items()
        if words.sum() > 2 * np.isfinite(sheet.numbers[:, at]).sum()
    }
    found |= {at for at, name in enumerate(sheet.names) if _SUMMARY.fullmatch(name)}
    for at, name in enumerate(sheet.names[1:-1], 1):
        if at not in found and not _ANNOTATION.fullmatch(name):
            break
        found.add(at)
    return found


def _names_features(sheet: Sheet) -> bool:
    """Whether the first column holds the features' names, though they may be numbers."""
    if 0 in sheet.words or sheet.index == 0 or _FEATURE.fullmatch(sheet.names[0]):
        return True
    steps = np.diff(sheet.numbers[:, 0])
    # Wavelengths or times.
    if (
        len(steps) >= 10
        and not (np.diff(sheet.numbers[:, -1]) * steps > 0).all()
        and abs(np.sign(steps).sum()) == len(steps)
    ):
        return True
    if 0 in sheet.unnamed:
        return len(sheet.unnamed) < len(sheet.names)
    return not np.isnan(sheet.numbers[:, 0]).all() and kinds_of_numbers(sheet, [0]).get(0) in {
        "key",
        "counter",
    }
