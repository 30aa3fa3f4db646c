"""The rows under the header as a Sheet, without blank rows, notes and totals."""

import re
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError, counted, listing
from simnet.core.types import Array, Floats, Ints
from simnet.tables.cells import Cells, read_cells
from simnet.tables.grid import Grid, strings
from simnet.tables.header import Header, find_header
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, column_names, number_column, text_column
from simnet.tables.totals import total_rows

_NOTE = re.compile(r"(?i)[#*†!]|//|(notes?|sources?|legend|exported|generated|end of)\b")


def grid_sheet(grid: Grid, options: Options, header: Header | None = None) -> Sheet:
    """Find the table in a grid, and read its cells."""
    header = header or find_header(grid, options)
    if header.start >= len(grid):
        raise SimnetError("The file has a header but no rows. Give a row for each entity.")
    columns = grid.cells.slice(header.start).columns
    cells = read_cells(
        columns,
        column_names(header.names)[0],
        lambda row: grid.place(header.start + row),
        options,
        grid.separator,
    )
    body = _Body(grid, header, cells)
    remarks = [*grid.remarks, *header.remarks, *cells.remarks]
    keep, skipped = body.entities()
    remarks += body.remark("notes or headings", skipped)
    totals = total_rows(cells, columns, keep, body.numeric, options.transpose)
    remarks += body.remark("totals or other summaries", totals)
    keep[totals] = False
    rows = np.flatnonzero(keep)
    if not len(rows):
        raise SimnetError("The file has a header but no rows. Give a row for each entity.")
    chosen: Any = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
    numbers = cells.numbers[chosen]
    words = {at: mask[chosen] for at, mask in cells.words.items() if mask[chosen].any()}
    used = _used_columns(header, numbers, words, remarks)
    doubts = cells.doubts | body.ragged(rows)
    names, unnamed, renamed = column_names(header.names[at] for at in used)

    def typed(column: int) -> Array:
        texts: Array = strings(columns[used[column]])[chosen]
        return texts

    def attribute(column: int) -> "pd.Series[Any]":
        values = numbers[:, used[column]]
        top = values[:2000]
        # So many different fractions are measurements, however each was typed.
        if used[column] not in words and len(np.unique(top[np.modf(top)[0] > 0])) > 200:
            return number_column(values)
        return text_column(typed(column), values, options.gaps)

    return Sheet(
        names,
        numbers[:, : len(used)] if used[-1] < len(used) else numbers[:, used],
        {column: words[at] for column, at in enumerate(used) if at in words},
        typed,
        attribute,
        row=lambda row: np.array(
            [cell or None for cell in body.texts(rows[[row]])[0, used]], object
        ),
        place=lambda row: grid.place(header.start + rows[row]),
        doubts={column: doubts[at] for column, at in enumerate(used) if at in doubts},
        unnamed=unnamed,
        remarks=(*remarks, *renamed),
    )


def _used_columns(
    header: Header, numbers: Floats, words: dict[int, Array], remarks: list[str]
) -> list[int]:
    # Margins, and the separators that end each line, make columns of nothing.
    used = [
        at
        for at, name in enumerate(header.names)
        if name or at in words or not np.isnan(numbers[:, at]).all()
    ]
    # Scribbles without a name, past an empty column to the right of the table, are no part of it.
    named = max((at for at, name in enumerate(header.names) if name), default=len(header.names))
    taken = set(used)
    edge = next((at for at in range(named, len(header.names)) if at not in taken), None)
    if edge is not None and used[-1] > edge:
        used = [at for at in used if at < edge]
        remarks.append("Left out the cells without a header to the right of the table.")
    if not used:
        raise SimnetError("The file has no numeric column. Give a table with columns of numbers.")
    return used


class _Body:
    """The rows under a header, some of which may be no entities."""

    def __init__(self, grid: Grid, header: Header, cells: Cells) -> None:
        self.grid, self.header, self.cells = grid, header, cells
        self.widths = grid.widths[header.start :]
        self.width = int(np.bincount(self.widths).argmax())
        present = ~np.isnan(cells.numbers)
        self.counts = np.count_nonzero(present, axis=1)
        self.numeric: Array = np.asarray(present.any(axis=0))
        self.stray = np.zeros(len(self.widths), dtype=bool)
        for column, words in cells.words.items():
            self.numeric[column] &= (
                np.count_nonzero(present[:, column]) >= words[self.counts > 0].sum()
            )
            if self.numeric[column]:
                self.stray |= words

    def texts(self, rows: Ints) -> Array:
        return self.grid.texts(self.header.start + rows)

    def remark(self, kind: str, rows: Ints) -> list[str]:
        """Say which rows were left out."""
        if not len(rows):
            return []
        shown = [
            f"{self.grid.place(self.header.start + row)} ({next(filter(None, cells), '')[:30]!r})"
            for row, cells in zip(rows, self.texts(rows[:4]), strict=False)
        ]
        more = f" and {len(rows) - 4:,} more" if len(rows) > 4 else ""
        return [f"Left out as {kind}: {listing(shown)}{more}."]

    def entities(self) -> tuple[Array, Ints]:
        """A mask of the rows that stand for entities, and the other rows that are not blank."""
        count = len(self.widths)
        typical = np.median(self.counts[self.counts > 0]) if self.counts.any() else 0
        last_rows = np.cumsum(self.counts[::-1] > 0)[::-1] <= 50
        odd = (self.counts == 0) | self.stray | (self.widths != self.width)
        # A spreadsheet may save a million blank rows, which must cost no Python loop.
        blank = self.counts == 0
        for column in self.grid.cells.slice(self.header.start).columns if blank.any() else []:
            blank &= np.asarray(column.is_null())
        rows = np.flatnonzero((odd | (last_rows & (self.counts < typical))) & ~blank)
        keep, skipped = ~blank, np.zeros(count, dtype=bool)
        if self.header.row is not None:
            names = [name for name in self.grid.texts(np.array([self.header.row]))[0] if name]
        texts = dict(zip(rows.tolist(), self.texts(rows), strict=True))
        filled = {row: [cell for cell in cells if cell] for row, cells in texts.items()}
        for row, cells in filled.items():
            repeats = self.header.row is not None and cells == names
            skipped[row] = bool(cells) and (repeats or self._is_note(row, cells, texts[row][0]))
            keep[row] = bool(cells) and not skipped[row]
        # Footnotes: the short rows that close the file, from a blank row or a note on.
        closing: list[int] = []
        for row in map(int, np.flatnonzero(~blank)[::-1]):
            if not (typical and row in filled and self._is_slight(row, filled[row], typical)):
                break
            closing.append(row)
        for row in reversed(closing):
            if not keep[max(row - 1, 0) : row + 1].all() or (
                self.stray[row] and not self.counts[row]
            ):
                skipped[row:] |= keep[row:]
                keep[row:] = False
                break
        return keep, np.flatnonzero(skipped)

    def _is_slight(self, row: int, cells: list[str], typical: float) -> bool:
        """Whether a row could be a footnote: it has words, and too few cells or numbers."""
        if not cells:
            return True
        if not self.counts[row]:
            apart = row > 0 and not any(self.texts(np.array([row - 1]))[0])
            short = self.widths[row] < self.width or len(cells) < max(self.numeric.sum(), 2)
            return bool(short or (apart and self.stray[row]))
        has_words = any(words[row] for words in self.cells.words.values())
        narrow = self.widths[row] < self.width or self.stray[row] or cells[0].endswith(":")
        return bool(has_words and narrow and 2 * self.counts[row] <= typical)

    def _is_note(self, row: int, cells: list[str], first: str) -> bool:
        # Rules, and under the header the dashes that stand for no unit.
        rule = r"[-–—=_:+ ]+" if row == 0 and len(cells) > 1 else r"[-=_:+ ]{3,}"
        if all(re.fullmatch(rule, cell) for cell in cells):
            return True
        if re.match(r"# |##|//", first) and (self.stray[row] or self.widths[row] != self.width):
            return True
        if self.counts[row] or not self.numeric.any():
            return bool(
                first.startswith("#") and not self.counts[row] and (row == 0 or len(cells) == 1)
            )
        alone = len(cells) == 1 and self.width > 1
        short = self.widths[row] < self.width
        marked = bool(_NOTE.match(first)) and self.cells.words.get(0, self.stray)[row]
        return bool(marked or (alone and first and (short or (self.stray[row] and self.width > 2))))

    def ragged(self, rows: Ints) -> dict[int, str]:
        """Refuse rows with too many cells; return doubts about the columns that short rows lack."""
        widths = self.widths[rows]
        doubts: dict[int, str] = {}
        named = max((at + 1 for at, name in enumerate(self.header.names) if name), default=0)
        width = max(named, int(np.bincount(widths).argmax()))

        def message(row: int, advice: str) -> str:
            place = self.grid.place(self.header.start + row).capitalize()
            cells = counted(int(self.widths[row]), "cell")
            return f"{place} has {cells}, but the table has {width} columns. {advice}"

        long = rows[widths > width]
        for row, cells in zip(long, self.texts(long), strict=True):
            if any(cells[width:]):
                advice = (
                    "Put quotes around any cell that holds the separator, or name the right one "
                    "with separator= (--separator)."
                )
                raise SimnetError(message(row, advice))
        for short in np.unique(widths[widths < width])[::-1]:
            advice = "Which are missing is unclear: write each gap as an empty cell or NA."
            doubts |= dict.fromkeys(
                range(short, width), message(rows[np.argmax(widths == short)], advice)
            )
        return doubts
