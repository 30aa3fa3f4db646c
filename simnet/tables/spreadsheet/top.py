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
        width = grid.cells.num_columns
        self.columns = np.array([at for at in range(width) if at < 200 or at >= width - 20])
        count = min(len(grid), (1000 if width < 100 else 300) + (options.header or 0))
        top = Grid(grid.cells.select(self.columns.tolist()).slice(0, count), grid.widths[:count])
        self.widths, self.texts = top.widths, top.texts(np.arange(count))
        kinds = read_either_way(flattened(top.cells), options.gaps)
        self.values, missing = (part.reshape(-1, count).T for part in kinds)
        self.filled: Array = self.texts != ""
        self.number = ~np.isnan(self.values)
        self.word, names = ~self.number & ~missing, options.names
        cells = zip(np.nonzero(self.word)[0], self.texts[self.word], strict=True)
        self.wanted = np.isin(
            range(count), [row for row, text in cells if text.casefold() in names]
        )
        # "#OTU ID" opens a header, even where the other names are numbers.
        self.comment = self.word[:, 0] & [
            bool(_COMMENT.match(first)) and not (named_as_key(first) and all(others))
            for first, *others in self.texts[:, :3]
        ]
        fill, rows = self.filled.sum(axis=1), self.number.any(axis=1) & ~self.comment
        rows = rows if 10 * fill[rows].sum() > fill[~self.comment].sum() else fill > 0
        if not rows.any():
            raise SimnetError(f"The file is empty in its first {count:,} rows. Delete them.")
        # Weighing rows by their cells keeps a long preamble from passing for the table.
        self.wide: Array = fill > 0.6 * np.median(np.repeat(fill[rows], fill[rows]))
        body = rows & self.wide
        self.width, used = int(np.median(self.widths[body])), self.filled[body].mean(axis=0) > 0.2
        self.numeric: Array = self.number[body].sum(axis=0) >= self.word[body].sum(axis=0).clip(1)
        # Row numbers under an empty corner, beside nothing but text, cannot show the header.
        first = np.argmax(self.filled[:, 1:][:, used[1:]].all(axis=1))
        if used[1:].any() and not (self.numeric[1:].any() or self.filled[first, 0]):
            self.numeric[0], self.wide[first] = False, True
        numbers, words = (kind[:, self.numeric].sum(axis=1) for kind in (self.number, self.word))
        # A header has a cell for most columns, and a title does not. A comment must fit exactly.
        covers = (
            (fill >= 0.6 * used.sum()) | (fill >= max(self.numeric.sum(), 2)) | ~self.filled[:, 0]
        )
        covers &= 2 * self.filled[:, self.numeric].sum(axis=1) >= self.numeric.sum()
        fits = np.isin(fill, [used.sum(), self.width])
        fits |= (self.texts[:, 0] == "#") & (fill == self.width + 1)
        covers &= (self.widths >= self.width - 1) & (~self.comment | self.wanted | fits)
        self.data = body & (numbers >= words.clip(1)) & ((numbers > words) | ~covers)
        self.naming = (words >= numbers.clip(1)) & covers
        # Words make no header if they are limits such as <1, or beside a category of the data's.
        for row in np.flatnonzero(self.naming & ~self.wanted):
            limits = all(map(_LIMIT.match, self.texts[row, self.word[row] & self.numeric]))
            shared = (self.texts[self.data] == self.texts[row]) & self.word[row] & ~self.numeric
            self.naming[row] = not (shared.any() or (limits and self.naming[:row].any()))

    def heads(self, row: int) -> bool:
        """Whether a row, just above names, is part of their header."""
        if row < 0 or self.widths[row] < self.width - 1 or not self.filled[row, 1:].any():
            return False
        return not self.comment[row] or bool(
            self.naming[row] and self.texts[row, 0][1:2] not in "# "
        )

    def first_data(self) -> int:
        """Where a table without a header starts: at the data, or at incomplete rows above it."""
        start = int(np.argmax(self.data if self.data.any() else self.wide))
        fits = self.filled[:, self.numeric].any(axis=1) & (self.widths == self.width)
        fits &= ~self.comment & (self.wide | ~self.word[:, self.numeric].any(axis=1))
        return int(np.flatnonzero(~fits[:start]).max(initial=-1)) + 1

    def numbers_are_names(self, row: int, place: str, titled: bool) -> bool:
        """Whether a row of numbers, such as years, is the header. ``titled`` has words above it."""
        below = self.data & (np.arange(len(self.data)) > row)
        own = [text for text in self.texts[row, self.word[row]] if text not in self.texts[below]]
        if titled or not below.any():
            return bool(below.any() and own and self.wanted[row] and not self.wanted[:row].any())
        columns = self.numeric & self.number[row]
        values, others = self.values[row, columns], self.values[below][:, columns]
        steps, names = np.diff(values), self.texts[below, 0]
        different = len(set(values)) == len(values)
        # The corner over the row names is empty, left out, or named as a key.
        corner = not self.filled[row, 0] and len(set(names) - {""}) == len(names)
        corner = corner and different and not (self.values[below, 0] % 1 > 0).any()
        corner = corner or (self.widths[below] == self.widths[row] + 1).all()
        units = [
            sum(t[-1:].isalpha() or "%" in t for t in self.texts[at, columns])
            for at in (row, below.argmax())
        ]
        if (
            corner
            or (own and self.wanted[row])
            or any(map(named_as_key, own))
            or units == [len(values), 0]
        ):
            return True
        # An axis rises or falls throughout, and the data do not.
        axis = len(values) > 2 and abs(np.sign(steps).sum()) == len(steps)
        alone = axis and (np.sign(np.diff(others)) == np.sign(steps)).all(axis=1).mean() <= 0.2
        whole = (values % 1 == 0).all() and (others % 1 > 0).mean() > 0.5
        even = axis and np.allclose(steps, steps[0])
        apart = axis and not ((others >= values.min()) & (others <= values.max())).any()
        years = np.isin(values, range(1800, 2101)).all() and (apart or (axis and whole))
        # pandas names the columns of an array 0, 1, 2.
        counted = len(values) > 3 and np.array_equal(values, range(len(values)))
        if (
            years
            or (alone and (counted or len(values) >= 10))
            or (even and whole and (alone or values[0] == 0))
        ):
            return True
        outlying = ~((others <= values).any(axis=0) & (others >= values).any(axis=0))
        stems = {re.sub(r"\d+", "0", text) for text in names}
        headed = self.texts[row, 0] in own and re.sub(r"\d+", "0", self.texts[row, 0]) not in stems
        unlike = different and len(values) > 2 and headed and (axis or outlying.mean() > 0.75)
        odd = different and len(values) > 3 and (whole or (even and alone))
        if unlike or odd or (self.word[row] & self.numeric).any():
            raise SimnetError(
                f"It is unclear whether {place} ({', '.join(self.texts[row, :5])[:60]!r}) holds "
                f"column names or data. Say header={row + 1} or header='none' (--header)."
            )
        return False
