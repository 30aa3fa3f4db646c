"""The top of a grid, with each cell and row sorted by kind."""

import re

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.tables.options import Options
from simnet.tables.roles import named_as_key
from simnet.tables.spreadsheet.grid import Grid, flattened
from simnet.tables.spreadsheet.spelling import read_either_way

_COMMENT = re.compile(r"#(?!\d)|//|;;;|!|% ")
_LIMIT = re.compile(r"[<>≤≥]=? ?[\d.]")


class Top:
    """The first rows of a grid, and of thousands of columns only the outer ones.

    Attributes
    ----------
    texts, values, filled, number, word
        For each cell: its text, its number, and whether it is anything, a number or a word.
    columns, numeric
        For each column: its place in the grid, and whether it holds numbers.
    comment, wide, data, naming, wanted
        For each row: whether it is marked as a comment, has about as many cells as the table,
        looks like data, looks like a header, and holds a name that the user gave.
    width
        The usual number of fields in a row of the table.
    """

    def __init__(self, grid: Grid, options: Options) -> None:
        self._sort_cells(grid, options)
        self._sort_rows(self._find_body())

    def _sort_cells(self, grid: Grid, options: Options) -> None:
        width = grid.cells.num_columns
        self.columns = np.array([at for at in range(width) if at < 200 or at >= width - 20])
        count = min(len(grid), (1000 if width < 100 else 300) + (options.header or 0))
        top = Grid(grid.cells.select(self.columns.tolist()).slice(0, count), grid.widths[:count])
        self.widths, self.texts = top.widths, top.texts(np.arange(count))
        kinds = read_either_way(flattened(top.cells), options.gaps)
        self.values, missing = (part.reshape(-1, count).T for part in kinds)
        self.filled: Array = self.texts != ""
        self.number: Array = ~np.isnan(self.values)
        self.word: Array = ~self.number & ~missing
        names, rows = options.names, np.nonzero(self.word)[0]
        self.wanted = np.zeros(count, dtype=bool)
        self.wanted[rows[[text.casefold() in names for text in self.texts[self.word]]]] = True
        # "#OTU ID" opens a header, even where the other names are numbers.
        self.comment: Array = self.word[:, 0] & [
            bool(_COMMENT.match(first)) and not (named_as_key(first) and all(others))
            for first, *others in self.texts[:, :3]
        ]

    def _find_body(self) -> Array:
        """The rows that show what the table is like: wide ones with numbers, if it has any."""
        cells, rows = self.filled.sum(axis=1), self.number.any(axis=1) & ~self.comment
        if 10 * cells[rows].sum() <= cells[~self.comment].sum():
            rows = cells > 0
        if not rows.any():
            raise SimnetError(f"The file is empty in its first {len(rows):,} rows. Delete them.")
        # Weighing rows by their cells keeps a long preamble from passing for the table.
        self.wide: Array = cells > 0.6 * np.median(np.repeat(cells[rows], cells[rows]))
        return np.asarray(rows & self.wide)

    def _sort_rows(self, body: Array) -> None:
        self.width, used = int(np.median(self.widths[body])), self.filled[body].mean(axis=0) > 0.2
        self.numeric: Array = self.number[body].sum(axis=0) >= self.word[body].sum(axis=0).clip(1)
        # Row numbers under an empty corner, beside nothing but text, cannot show the header.
        first = np.argmax(self.filled[:, 1:][:, used[1:]].all(axis=1))
        if used[1:].any() and not (self.numeric[1:].any() or self.filled[first, 0]):
            self.numeric[0], self.wide[first] = False, True
        numbers, words = (kind[:, self.numeric].sum(axis=1) for kind in (self.number, self.word))
        covers = self._covers(used.sum())
        self.data: Array = body & (numbers >= words.clip(1)) & ((numbers > words) | ~covers)
        self.naming: Array = (words >= numbers.clip(1)) & covers
        # Words make no header if they are limits such as <1, or beside a category of the data's.
        for row in np.flatnonzero(self.naming & ~self.wanted):
            limits = all(map(_LIMIT.match, self.texts[row, self.word[row] & self.numeric]))
            shared = (self.texts[self.data] == self.texts[row]) & self.word[row] & ~self.numeric
            self.naming[row] = not (shared.any() or (limits and self.naming[:row].any()))

    def _covers(self, columns: int) -> Array:
        """The rows that have a cell for most of the columns, as a header does and a title not."""
        cells, numeric = self.filled.sum(axis=1), self.numeric.sum()
        covers: Array = (cells >= min(0.6 * columns, max(numeric, 2))) | ~self.filled[:, 0]
        covers &= 2 * self.filled[:, self.numeric].sum(axis=1) >= numeric
        # A comment must fit exactly.
        fits = np.isin(cells, [columns, self.width])
        fits |= (self.texts[:, 0] == "#") & (cells == self.width + 1)
        covers &= (self.widths >= self.width - 1) & (~self.comment | self.wanted | fits)
        return covers

    def heads(self, row: int) -> bool:
        """Whether a row, just above names, is part of their header."""
        if row < 0 or self.widths[row] < self.width - 1 or not self.filled[row, 1:].any():
            return False
        opens_with_a_name = self.naming[row] and self.texts[row, 0][1:2] not in "# "  # As #OTU.
        return bool(not self.comment[row] or opens_with_a_name)

    def first_data(self) -> int:
        """Where a table without a header starts: at the data, or at incomplete rows above it."""
        start = int(np.argmax(self.data if self.data.any() else self.wide))
        fits = self.filled[:, self.numeric].any(axis=1) & (self.widths == self.width)
        fits &= ~self.comment & (self.wide | ~self.word[:, self.numeric].any(axis=1))
        return int(np.flatnonzero(~fits[:start]).max(initial=-1)) + 1

    def numbers_are_names(self, row: int, place: str) -> bool:
        """Whether a first row of numbers, such as years, is the header. If unclear, it stops."""
        below = self.data & (np.arange(len(self.data)) > row)
        if not below.any():
            return False
        columns = self.numeric & self.number[row]
        values, others = self.values[row, columns], self.values[below][:, columns]
        own = [text for text in self.texts[row, self.word[row]] if text not in self.texts[below]]
        different, names = len(set(values)) == len(values), self.texts[below, 0]
        # The corner over the row names is empty, left out, or has a column's name.
        of_names = len(set(names) - {""}) == len(names) and not any(self.values[below, 0] % 1 > 0)
        corner = of_names and different and not self.filled[row, 0]
        corner |= (self.widths[below] == self.widths[row] + 1).all()
        corner |= any(self.wanted[row] or named_as_key(text) for text in own)
        # Names such as 2h have units that the data lack.
        units = [list(map(_has_unit, self.texts[at, columns])) for at in (row, below.argmax())]
        if corner or (all(units[0]) and not any(units[1])):
            return True
        # An axis rises or falls throughout. It is alone in that if the rows of data do not.
        steps = np.diff(values)
        axis = len(values) > 2 and abs(np.sign(steps).sum()) == len(steps)
        alone = axis and (np.sign(np.diff(others)) == np.sign(steps)).all(axis=1).mean() <= 0.2
        even = axis and np.allclose(steps, steps[0])
        whole = (values % 1 == 0).all() and (others % 1 > 0).mean() > 0.5
        apart = axis and not ((others >= values.min()) & (others <= values.max())).any()
        years = np.isin(values, range(1800, 2101)).all() and (apart or (axis and whole))
        # pandas names the columns of an array 0, 1, 2.
        counted = len(values) > 3 and np.array_equal(values, range(len(values)))
        long = alone and (counted or len(values) >= 10)
        if years or long or (even and whole and (alone or values[0] == 0)):
            return True
        # Weaker signs, such as a first word of another form than the row names, settle nothing.
        outlying = ~((others <= values).any(axis=0) & (others >= values).any(axis=0))
        stems = {re.sub(r"\d+", "0", text) for text in names}
        headed = self.texts[row, 0] in own and re.sub(r"\d+", "0", self.texts[row, 0]) not in stems
        unlike = len(values) > 2 and headed and (axis or outlying.mean() > 0.75)
        unlike |= len(values) > 3 and (whole or (even and alone))
        if (unlike and different) or (self.word[row] & self.numeric).any():
            raise SimnetError(
                f"It is unclear whether {place} ({', '.join(self.texts[row, :5])[:60]!r}) holds "
                f"column names or data. Say header={row + 1} or header='none' (--header)."
            )
        return False


def _has_unit(text: str) -> bool:
    return text[-1:].isalpha() or "%" in text
