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
    numeric = np.flatnonzero(np.isfinite(cells.numbers[entities[:50]]).any(axis=0))
    numbers, found, last = cells.numbers[:, numeric[:40]], [], int(entities[-1])
    # The last row needs no name if it is the sum, or a statistic without text under a blank row.
    set_apart = not keep[last - 1] and not any(words[last] for words in cells.words.values())
    if len(entities) > 4 and (
        _is_sum(numbers, entities)
        or (set_apart and _matches(numbers[last], numbers[entities[:-1]]))
    ):
        found, entities = [last], entities[:-1]
    texts = [words for words in cells.words.values() if words[entities].any()]
    # A subtotal sums up its section: the entities since the last summary.
    section, start, table_has_ended = entities, 0, False
    for row, title in sorted(titles.items()):
        above = int(np.searchsorted(entities, row))
        if above > start + 1:
            section, start = entities[start:above], above
        # Among the entities, a Max or an SD often has typical values, and so matches by chance.
        among = 0 < above < len(entities) and row - 1 not in found
        if among and re.fullmatch(f"(?i){_UNSURE}", title):
            continue
        # An entity whose rating is "average" has a name too. "Total Recall" has ordinary values.
        if above == len(entities) and not transposed and sum(own[row] for own in texts) <= 1:
            outgrows = (numbers[row] > np.fmax.reduce(numbers[entities])).any()
            table_has_ended |= bool(re.fullmatch(f"(?i)({_SURE}){_NOTE}", title))
            table_has_ended |= outgrows and "total" in title.lower()
        if table_has_ended or any(
            _matches(numbers[row], numbers[at]) for at in (section, entities)
        ):
            found.append(row)
    return sorted(found)


def _titles(cells: NumericCells, columns: list[Any], keep: Array) -> dict[int, str]:
    """The rows that have a word such as Total, with the word."""
    titles: dict[int, str] = {}
    for column, words in cells.words.items():
        spellings = pc.unique(columns[column]).drop_null()
        for text in spellings.filter(pc.match_substring_regex(trimmed(spellings), _SUMMARY))[:200]:
            has_it = np.asarray(pc.equal(columns[column], text).fill_null(False))
            rows, title = np.flatnonzero(has_it & keep & words), text.as_py().strip()
            # A word that many rows share, such as N or average, is a category.
            most = min(keep.sum() / 3, 200) if re.search("(?i)total|sum|mean", title) else 1
            if len(rows) <= max(most, 1):
                titles |= dict.fromkeys(rows.tolist(), title)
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
