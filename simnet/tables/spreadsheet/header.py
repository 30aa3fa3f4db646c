"""Finding where a table starts under its titles, and what its columns are called.

The header is the last row of words that stands over the columns of numbers. Rows of units may
follow it, and rows of headings may come before it.
"""

import re
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from simnet.core.errors import SimnetError
from simnet.tables.options import Options
from simnet.tables.spreadsheet.grid import Grid
from simnet.tables.spreadsheet.spelling import UNITS
from simnet.tables.spreadsheet.top import Top

_UNIT = re.compile(
    rf"[(\[{{<].*[)\]}}>]|(in )?({UNITS})|.*[%°].*|\S{{1,5}}/\S{{1,5}}|[-–]|"
    r"(?i:numeric|categorical|continuous|text|count|ratio|a\.?u\.?|grams?|\w*met(er|re)s?)"
)


class Header(NamedTuple):
    """The column names, empty where there is none; their row's cells; the first row of data."""

    names: list[str]
    cells: list[str]
    start: int
    remarks: list[str]


def find_header(grid: Grid, options: Options) -> Header:
    """Find the header, and the row where the data starts."""
    if options.header and options.header >= len(grid):
        raise SimnetError(f"No row lies below the header, in {grid.place(options.header - 1)}.")
    top, remarks = Top(grid, options), []
    found = _last_row_of_names(top, grid) if options.header is None else options.header - 1
    if found < 0:
        start = top.first_data()
        if options.header is None:
            remarks.append(
                "Found no header, so the columns are named by number, from 1. If the first row "
                "holds their names, say so with header= (--header)."
            )
        return Header([""] * grid.cells.num_columns, [], start, _skipped(top, start) + remarks)
    rows = [found]
    while options.header is None and len(rows) < 4 and top.heads(rows[0] - 1):
        rows.insert(0, rows[0] - 1)
    # Under stacked names, pandas gives the name of the index a row of its own.
    below, stacked = found + 1, len(rows) > 1 and not top.filled[rows, 0].any()
    if _are_units(top, below) or (stacked and top.filled[below].sum() == top.word[below, 0] == 1):
        rows.append(below)
    first = rows[0]
    if options.transpose:  # The other rows, such as the samples' categories, become columns.
        rows = [next((row for row in rows if top.naming[row]), found)]
    start = rows[-1] + 1
    while len(rows) > 1 and _describes(top, rows[-1], rows[-2]):
        remarks.append(f"Skipped {grid.place(rows.pop())}, which holds units or descriptions.")
    if options.header is None and top.data[found]:
        remarks.append(
            f"Read the numbers in {grid.place(found)} as column names. If they are data, say "
            "header='none' (--header)."
        )
    remarks += [f"Read {grid.place(row)} as headings over the column names." for row in rows[:-1]]
    names = _placed(top, grid, rows[-1], _joined(top, grid, rows), options)
    cells = [text for text in grid.texts(np.array(rows[-1:]))[0] if text]
    return Header(names, cells, start, _skipped(top, first) + remarks)


def _skipped(top: Top, start: int) -> list[str]:
    rows = np.flatnonzero(top.filled[:start].any(axis=1))
    if not len(rows):
        return []
    title = " ".join(filter(None, top.texts[rows[0]]))[:50]
    return [f"Skipped {len(rows)} of the lines above the table, from {title!r}."]


def _last_row_of_names(top: Top, grid: Grid) -> int:
    """The last row of words above the data, or -1."""
    if not top.data.any():
        wanted = top.wanted & top.wide
        return int(np.argmax(wanted if wanted.any() else top.wide))
    first = int(np.argmax(top.data))
    if not top.naming[:first].any():
        # Settings such as "Temperature,25" look like data, but a header comes soon after them.
        header = int(np.argmax(top.naming))
        wider = top.filled[header].sum() > top.filled[first].sum()
        apart = header and (wider or top.wanted[header] or not top.filled[header - 1].any())
        if apart and top.data[:header].sum() < 5 and top.data[header:].any():
            first = header + int(np.argmax(top.data[header:]))
    named = np.flatnonzero(top.naming[:first])
    # A column that the user named outweighs any words above it.
    is_wanted = top.wanted[first] and not top.wanted[:first].any()
    if (is_wanted or not len(named)) and top.numbers_are_names(first, grid.place(first)):
        return first
    if len(named):
        return int(named[-1])
    # Too few names, right above the data, are a header that does not fit rather than a title.
    fewest = 1 if top.width == 2 and grid.separator == "," else 2
    misfit = top.word[first - 1].sum() == top.widths[first - 1] >= fewest
    return first - 1 if misfit and not top.comment[first - 1] else -1


def _are_units(top: Top, row: int) -> bool:
    cells = [cell for cell in top.texts[row : row + 1, top.numeric].flat if cell]
    if not cells or not top.word[row].any() or top.data[row] or top.wanted[row]:
        return False
    if re.fullmatch(r"(?i)units?:?|#q2:types", top.texts[row, 0]):
        return True
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= len(cells) + (len(cells) > 2)


def _describes(top: Top, row: int, upper: int) -> bool:
    """Whether a row only says more about the names in the row above it."""
    own, above = top.texts[row, top.numeric], top.texts[upper, top.numeric]
    if not all(above) or top.wanted[row] > top.wanted[upper]:
        return False
    wordier = len("".join(top.texts[row])) > 2 * len("".join(top.texts[upper]))
    worse = wordier or top.wanted[upper] or (len(set(own) - {""}) < len(own) and any(own))
    return _are_units(top, row) or (len(set(above)) == len(above) and bool(worse))


def _joined(top: Top, grid: Grid, rows: list[int]) -> list[str]:
    """Make one name for each column. Headings are put before names that repeat."""
    *headings, names = grid.texts(np.array(rows)).tolist()
    text = set(top.columns[~top.numeric])
    for upper in reversed(headings):
        numeric = [names[at] for at in top.columns[top.numeric] if names[at]]
        repeat = len(set(numeric)) < len(numeric)
        spans: list[str] = list(accumulate(upper, lambda left, cell: cell or left))
        names = [
            f"{span} {name}".strip() if repeat and name and at not in text else name or upper[at]
            for at, (name, span) in enumerate(zip(names, spans, strict=True))
        ]
    return [" ".join(name.split()) if "\n" in name else name for name in names]


def _placed(top: Top, grid: Grid, row: int, names: list[str], options: Options) -> list[str]:
    """Put the names over their columns, which a header of another width leaves open."""
    own = int(grid.widths[row])
    if names[0] == "#" and own == top.width + 1:
        return [*names[1:], ""]
    if top.numeric[0]:
        names = [re.sub(r"^# (?!of )", "", names[0]), *names[1:]]  # As numpy.savetxt writes.
    below = top.wide & (np.arange(len(top.wide)) > row)
    short = top.filled[below][:, (top.columns >= own) & (top.columns < top.width)].any()
    long = any(names[top.width :]) and (grid.separator == " " or top.width == 1)
    if not short and not long:
        return names
    if own == top.width - 1 and (own > 1 or grid.separator != "," or top.word[below].any()):
        # R leaves out the name of the row names. Measurements in front mean that the last has none.
        leading = top.values[below, 0]
        if not top.numeric[0] or len(set(leading[leading % 1 == 0])) == len(leading):
            return ["", *names[:-1]]
        if not top.numeric[top.columns == own].any():
            return names
    raise SimnetError(
        f"The header in {grid.place(row)} has {own} cells, but the rows have {top.width}. Name "
        "every column, and put quotes around names that hold the separator."
        + options.advice(separator="Or name the right mark with separator= (--separator).")
    )
