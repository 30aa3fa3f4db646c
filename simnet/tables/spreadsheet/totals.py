"""Rows that sum up the others, and so are no entities.

Such a row is named as a summary and has the arithmetic of one. At the table's end, either will do.
"""

import re
import warnings
from typing import Any

import numpy as np
import pyarrow.compute as pc

from simnet.core.types import Array, Floats
from simnet.tables.spreadsheet.grid import trimmed
from simnet.tables.spreadsheet.numbers import NumericCells

_SURE = (
    r"((grand|sub|column|overall)[ -]?)?(totals?|sums?|means?|averages?)|avg|median|"
    r"std?\.? ?dev\w*|standard (deviation|error)|"
    r"summe|gesamt\w*|mittelwert|totale|totaal|somme|suma|moyenne"
)
# Also the names of people, places or elements.
_UNSURE = r"min(imum)?|max(imum)?|sd|std|sem?|var(iance)?|count|n|all|overall|25%|50%|75%"
_NOTE = r"[.:]?( ?(\(.*\)|±.*))?"
_SUMMARY = rf"(?i)^({_SURE}|{_UNSURE}|(sub)?totals? .+|.+ (total|mean|average)){_NOTE}$"


def total_rows(cells: NumericCells, columns: list[Any], keep: Array, transposed: bool) -> list[int]:
    """Find the summary rows among those kept."""
    titles = _titles(cells, columns, keep)
    entities = np.setdiff1d(np.flatnonzero(keep), list(titles), assume_unique=True)
    if len(entities) < 2:
        return []
    # A few dozen columns are proof enough.
    numbers = cells.numbers[
        :, np.flatnonzero(np.isfinite(cells.numbers[entities[:50]]).any(axis=0))[:40]
    ]
    found, last = [], int(entities[-1])
    nameless = not keep[last - 1] and not any(words[last] for words in cells.words.values())
    if len(entities) > 4 and (
        _is_sum(numbers, entities) or (nameless and _matches(numbers[last], numbers[entities[:-1]]))
    ):
        found, entities = [last], entities[:-1]
    section, start, closed = entities, 0, False
    for row, title in sorted(titles.items()):
        if (end := int(np.searchsorted(entities, row))) > start + 1:
            section, start = entities[start:end], end
        # Among the entities, a Max or an SD often has typical values, and so matches by chance.
        if (
            0 < end < len(entities)
            and row - 1 not in found
            and re.fullmatch(f"(?i){_UNSURE}", title)
        ):
            continue
        # An entity whose rating is "average" has a name too. "Total Recall" has ordinary values.
        alone = sum(words[row] for words in cells.words.values() if words[entities].any()) <= 1
        outgrows = (
            "total" in title.lower() and (numbers[row] > np.fmax.reduce(numbers[entities])).any()
        )
        sure = alone and (outgrows or re.fullmatch(f"(?i)({_SURE}){_NOTE}", title))
        closed = closed or bool(sure and end == len(entities) and not transposed)
        if closed or any(_matches(numbers[row], numbers[rows]) for rows in (section, entities)):
            found.append(row)
    return sorted(found)


def _titles(cells: NumericCells, columns: list[Any], keep: Array) -> dict[int, str]:
    """The rows that have a word such as Total, with the word."""
    titles: dict[int, str] = {}
    for column, words in cells.words.items():
        spellings = pc.unique(columns[column]).drop_null()
        for text in spellings.filter(pc.match_substring_regex(trimmed(spellings), _SUMMARY))[:200]:
            rows = np.flatnonzero(
                np.asarray(pc.equal(columns[column], text).fill_null(False)) & keep & words
            )
            # A word that many rows share, such as N or average, is a category.
            most = min(keep.sum() / 3, 200) if re.search("(?i)total|sum|mean", text.as_py()) else 1
            titles |= dict.fromkeys(
                rows.tolist() if len(rows) <= max(most, 1) else [], text.as_py().strip()
            )
    return titles


def _is_sum(numbers: Floats, rows: Array) -> bool:
    """Whether the last row is the sum of the others, whatever it is called."""
    last, hits, misses = numbers[rows[-1]], 0, 0
    for column in np.flatnonzero(np.isfinite(last)):
        if np.isclose(np.nansum(numbers[rows[:-1], column]), last[column], 1e-4, 0):
            hits += last[column] != 0
        # A counter may run on into the total. A row of sparse counts misses by its zeros.
        elif (misses := misses + 1 + (last[column] == 0)) > 1:
            return False
    return hits >= 2


def _matches(row: Floats, others: Floats) -> bool:
    """Whether a row is a statistic of the others, allowing for the digits that it shows."""
    known = np.isfinite(row)
    row, others = row[known], others[:, known]
    with warnings.catch_warnings(action="ignore"):
        count, sd = np.sum(~np.isnan(others), axis=0), np.nanstd(others, axis=0, ddof=1)
        simple = (np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax, np.nanstd)
        statistics = [*(f(others, axis=0) for f in simple), count, sd, sd**2, sd / np.sqrt(count)]
    decimals = max((len(np.format_float_positional(x).partition(".")[2]) for x in row), default=0)
    slack = np.minimum(0.51 * 10.0**-decimals, 0.05 * np.abs(row)) + 1e-4 * np.abs(row)
    return bool(((np.abs(statistics - row) <= slack).sum(axis=1) >= 0.75 * len(row)).any())
