"""Rows that sum up the others, and so are no entities."""

import re
import warnings
from typing import Any

import numpy as np
import pyarrow.compute as pc

from simnet.core.types import Array, Floats, Ints
from simnet.tables.cells import Cells
from simnet.tables.grid import trimmed

_SURE = (
    r"(?:(?:grand|sub|column|overall)[ -]?)?(?:totals?|sums?|means?|averages?)|avg|median|"
    r"std\.? ?dev\w*|st\.? ?dev\w*|standard (?:deviation|error)|summe|gesamt\w*|mittelwert|"
    r"totale|totaal|totaux|somme|soma|suma|moyenne|promedio|итого|合计|合計"
)
# Also the names of people, places or elements.
_UNSURE = (
    r"min|max|minimum|maximum|sd|std|se|sem|var|variance|count|n|all|overall|m[eé]dia|25%|50%|75%"
)
_SUMMARY = (
    rf"(?i)^(?:{_SURE}|{_UNSURE}|(?:sub)?totals? .+|.+ (?:total|mean|average))"
    r"[.:]?(?: ?(?:\(.*\)|±.*))?$"
)
_MOST_SUMMARIES = 2000


def total_rows(
    cells: Cells, columns: list[Any], keep: Array, numeric: Array, transposed: bool
) -> Ints:
    """Find the summary rows among those kept: by their arithmetic, or by their name and place."""
    titles = _titles(cells, columns, keep)
    end = int(len(keep) - 1 - np.argmax(keep[::-1]))
    # A nameless row that stands apart at the end may be a mean; only its arithmetic can tell.
    if (
        end > 3
        and not keep[end - 1]
        and keep[: end - 1].all()
        and not any(w[end] for w in cells.words.values())
    ):
        titles[end] = ""
    plain = keep.copy()
    plain[list(titles)] = False
    entities = np.flatnonzero(plain)
    if len(entities) < 2 or not numeric.any():
        return np.arange(0)
    found = []
    if _is_untitled_total(cells.numbers, entities):
        found, entities = [int(entities[-1])], entities[:-1]
    if not titles:
        return np.array(found, dtype=np.int64)
    # A few dozen columns are proof enough.
    numbers = cells.numbers[:, np.flatnonzero(numeric)[:40]]
    overall = _statistics(numbers[entities])
    group, start = overall, 0
    for row in sorted(titles):
        end = int(np.searchsorted(entities, row))
        if end > start:
            group, start = (
                _statistics(numbers[entities[start:end]]) if end > start + 1 else overall,
                end,
            )
        # Among the entities, a Max or an SD often has typical values, and so matches by chance.
        amid = 0 < end < len(entities) and not {row - 1, row + 1} & set(found)
        if amid and re.fullmatch(rf"(?i){_UNSURE}", titles[row]):
            continue
        if _matches(numbers[row], overall) or _matches(numbers[row], group):
            found.append(row)
    once = [row for row, title in titles.items() if list(titles.values()).count(title) == 1]
    closing = [row for row in once if row > entities[-1]]
    sure = [
        row
        for row in closing
        if _is_surely_named(titles[row], numbers[row], numbers[entities])
        and sum(words[row] for words in cells.words.values() if words[entities].any()) <= 1
    ]
    if sure and not transposed:
        found += [row for row in closing if row >= min(sure)]
    return np.unique(np.array(found, dtype=np.int64))


def _is_surely_named(title: str, row: Floats, entities: Floats) -> bool:
    """Whether a title alone marks a summary. "Total Recall" does only above all other rows."""
    if re.match(r"(?i)totals? +[^\W\d]", title):
        return bool((row > np.fmax.reduce(entities)).any())
    return bool(re.match(rf"(?i)({_SURE})\b", title))


def _titles(cells: Cells, columns: list[Any], keep: Array) -> dict[int, str]:
    """The rows that have a word such as Total, with the word."""
    titles: dict[int, str] = {}
    for column, words in cells.words.items():
        spellings = pc.unique(columns[column]).drop_null()
        summaries = spellings.filter(pc.match_substring_regex(trimmed(spellings), _SUMMARY))
        for summary in summaries[:_MOST_SUMMARIES].to_pylist():
            rows = np.flatnonzero(
                np.asarray(pc.equal(columns[column], summary).fill_null(False)) & keep & words
            )
            # A word that many rows share, such as N or average, is a category.
            if len(rows) == 1 or (
                re.search("(?i)total|sum|mean", summary)
                and 3 * len(rows) <= min(keep.sum(), _MOST_SUMMARIES)
            ):
                titles |= dict.fromkeys(rows.tolist(), summary.strip())
    return titles


def _is_untitled_total(numbers: Floats, entities: Ints) -> bool:
    """Whether the last row is the sum of the others, whatever it is called."""
    last, others = numbers[entities[-1]], entities[:-1]
    if len(others) < 4:
        return False
    hits = misses = 0
    # Zeros count too: a row of sparse counts may well equal the sum in the few columns it fills.
    for column in np.flatnonzero(np.isfinite(last)):
        if np.isclose(np.nansum(numbers[others, column]), last[column], 1e-4, 0):
            hits += last[column] != 0
        else:
            misses += 1 if last[column] else 2
        # One miss other than a zero is allowed, since a counter may run on into the total.
        if misses > 1 or hits >= 40:
            break
    return hits >= 2 and misses <= 1


def _statistics(numbers: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        count, variance = np.sum(~np.isnan(numbers), axis=0), np.nanvar(numbers, axis=0, ddof=1)
        simple = (np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax, np.nanstd)
        spread = [count, variance, np.sqrt(variance), np.sqrt(variance / count)]
        return np.array([*(function(numbers, axis=0) for function in simple), *spread])


def _matches(row: Floats, statistics: Floats) -> bool:
    """Whether a row is one of the statistics, allowing for the digits that it shows."""
    known = np.isfinite(row)
    if not known.any():
        return True
    row = row[known]
    decimals = max(len(np.format_float_positional(value).partition(".")[2]) for value in row)
    error = np.abs(statistics[:, known] - row)
    close = error <= np.minimum(0.51 * 10.0**-decimals, 0.05 * np.abs(row)) + 1e-4 * np.abs(row)
    return bool((close.mean(axis=1) >= 0.75).any())
