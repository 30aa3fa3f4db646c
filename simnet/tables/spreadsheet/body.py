"""The rows under the header as a Sheet, without blank rows, notes and totals."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError, counted, listing
from simnet.core.types import Array, Floats, Ints
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, column_names, number_column
from simnet.tables.spreadsheet.grid import Grid, strings
from simnet.tables.spreadsheet.header import find_header
from simnet.tables.spreadsheet.numbers import NumericCells, read_numbers
from simnet.tables.spreadsheet.spelling import text_column
from simnet.tables.spreadsheet.totals import total_rows

_NOTE = re.compile(r"(?i)[#*†!]|//|(notes?|sources?)\b")
_NO_ROWS = "The file has a header but no rows. Give a row for each entity."


def grid_sheet(grid: Grid, options: Options) -> Sheet:
    """Find the table in a grid, and read its cells."""
    header = find_header(grid, options)
    body = grid.below(header.start)
    if not len(body):
        raise SimnetError(_NO_ROWS)
    columns, names = body.cells.columns, column_names(header.names)[0]
    cells = read_numbers(columns, names, body.place, options, grid.separator)
    keep, notes = _entities(body, cells, header.cells)
    totals = total_rows(cells, columns, keep, bool(options.transpose))
    keep[totals] = False
    if not len(rows := np.flatnonzero(keep)):
        raise SimnetError(_NO_ROWS)
    remarks = [*header.remarks, *cells.remarks, *_left_out(body, "notes", notes)]
    remarks += _left_out(body, "totals or other summaries", totals)
    # A slice copies nothing.
    chosen: Any = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
    numbers = cells.numbers[chosen]
    words = {at: mask[chosen] for at, mask in cells.words.items() if mask[chosen].any()}
    doubts = cells.doubts | _ragged(body, rows, header.names, options)
    used = _used_columns(header.names, numbers, words, remarks)
    names, unnamed, renamed = column_names(header.names[at] for at in used)

    def typed(column: int) -> Array:
        return np.asarray(strings(columns[used[column]])[chosen])

    def attribute(column: int) -> "pd.Series[Any]":
        values, top = numbers[:, used[column]], numbers[:2000, used[column]]
        # So many different fractions are measurements, however each was typed.
        if used[column] not in words and len(np.unique(top[top % 1 > 0])) > 200:
            return number_column(values)
        return text_column(typed(column), values, options.gaps)

    def of_used(by_column: dict[int, Any]) -> dict[int, Any]:
        return {column: by_column[at] for column, at in enumerate(used) if at in by_column}

    return Sheet(
        names,
        numbers[:, : len(used)] if used[-1] < len(used) else numbers[:, used],
        attribute,
        typed,
        place=lambda row: body.place(rows[row]),
        row=lambda row: body.texts(rows[[row]], None)[0, used],
        words=of_used(words),
        doubts=of_used(doubts),
        undetected=of_used(cells.undetected),
        unnamed=unnamed,
        nominal=frozenset(of_used(dict.fromkeys(_zero_padded(columns, numbers, rows)))),
        remarks=(*remarks, *renamed),
    )


def _left_out(body: Grid, kind: str, rows: list[int]) -> list[str]:
    starts = (next(filter(None, cells), "")[:30] for cells in body.texts(np.array(rows[:4], int)))
    shown = [f"{body.place(row)} ({text!r})" for row, text in zip(rows, starts, strict=False)]
    return [f"Left out as {kind}: {listing([*shown, *rows[4:]], 4)}."] if rows else []


def _entities(body: Grid, cells: NumericCells, header: list[str]) -> tuple[Array, list[int]]:
    """A mask of the rows that stand for entities, and the other rows that are not blank.

    A row is *odd* if it has another width than most, or a word in a column of numbers. It is
    *slight* if it is no entity, or is odd and has under half the usual count of numbers.
    """
    present, width = ~np.isnan(cells.numbers), int(np.bincount(body.widths).argmax())
    counts, stray = np.count_nonzero(present, axis=1), np.zeros(len(body), dtype=bool)
    for column, words in cells.words.items():  # Words in a column of numbers are strays.
        stray |= words & (np.count_nonzero(present[:, column]) >= max(words[counts > 0].sum(), 1))
    # A spreadsheet may save a million blank rows, which must cost no Python loop.
    blank = counts == 0
    for column in body.cells.columns if blank.any() else []:
        blank &= np.asarray(column.is_null())
    keep, odd = ~blank, stray | (body.widths != width)
    rows, notes = np.flatnonzero((odd | (counts == 0)) & keep), []
    typical = np.median(counts[counts > 0]) if counts.any() else 0
    slight = blank.copy()
    for row, texts in zip(rows.tolist(), body.texts(rows).tolist(), strict=True):
        filled = [text for text in texts if text]
        line = r"[-–—=_:+ ]+" if row == 0 and len(filled) > 1 else r"[-=_:+ ]{3,}"
        marked = _NOTE.match(texts[0]) and (not counts[row] or texts[0][:2] in ("# ", "##", "//"))
        heading = filled == texts[:1] and odd[row] and not counts[row] and width > 1 + stray[row]
        ruled = all(re.fullmatch(line, text) for text in filled)
        if marked or heading or ruled or filled == header:
            keep[row] = False
            notes += [row] if filled else []
        slight[row] = not keep[row] or (odd[row] and 2 * counts[row] <= typical > 0)
    # Footnotes: the slight rows that close the file, from a blank row or a note on.
    end = np.flatnonzero(~slight).max(initial=-1) + 1
    if not keep[end:].all():
        end += np.argmin(keep[end:])
        notes += (end + np.flatnonzero(keep[end:])).tolist()
        keep[end:] = False
    return keep, sorted(notes)


def _ragged(body: Grid, rows: Ints, names: list[str], options: Options) -> dict[int, str]:
    """Refuse rows with too many cells; return doubts about the columns that short rows lack."""
    widths = body.widths[rows]
    width = max(np.flatnonzero(names).max(initial=-1) + 1, np.bincount(widths).argmax())

    def fault(row: int) -> str:
        cells = counted(int(body.widths[row]), "cell")
        return f"{body.place(row).capitalize()} has {cells}, but the table has {width} columns."

    long = rows[widths > width]
    if len(overfull := long[body.texts(long)[:, width:].astype(bool).any(axis=1)]):
        raise SimnetError(
            f"{fault(overfull[0])} Put quotes around any cell that holds the separator."
            + options.advice(separator="Or name the right one with separator= (--separator).")
        )
    advice = "Which are missing is unclear: write an empty cell or NA for each."
    lacking = range(widths.min(), width)
    return {column: f"{fault(rows[np.argmax(widths <= column)])} {advice}" for column in lacking}


def _used_columns(
    names: list[str], numbers: Floats, words: dict[int, Array], remarks: list[str]
) -> list[int]:
    """Leave out margins, and scribbles past an empty column to the right of the table."""
    blank = (at for at, name in enumerate(names) if not name and at not in words)
    empty = {at for at in blank if np.isnan(numbers[:, at]).all()}
    if not (used := [at for at in range(len(names)) if at not in empty]):
        raise SimnetError("The file has no numeric column. Give a table with columns of numbers.")
    last_named = max(np.flatnonzero(names), default=used[-1])
    edge = min((at for at in empty if at > last_named), default=len(names))
    if used[-1] > edge:
        remarks.append("Left out the cells without a header to the right of the table.")
    return [at for at in used if at < edge]


def _zero_padded(columns: list[Any], numbers: Floats, rows: Ints) -> Iterator[int]:
    """The columns of different codes such as 007, which are names and no amounts."""
    top = np.sort(numbers[:30], axis=0)
    for at in np.flatnonzero((top % 1 == 0).all(axis=0) & np.diff(top, axis=0).all(axis=0)):
        least = columns[at][rows[np.nanargmin(numbers[:, at])]].as_py()
        if re.fullmatch(r"""[ ="']*0\d+[ "]*""", least) and pd.Index(numbers[:, at]).is_unique:
            yield int(at)
