"""The top of a grid, with each cell and row sorted by kind."""

import re

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.tables.grid import Grid, flattened
from simnet.tables.options import Options
from simnet.tables.spelling import TRUTH, read_either_way

_COMMENT = re.compile(r"#(?!\d)|//|;;;|!|% ")


class Head:
    """The first rows of a grid, and of thousands of columns only the outer ones.

    Attributes
    ----------
    texts, values, filled, number, word
        For each cell: its text, its number, and whether it is anything, a number or a word.
    used, numeric
        For each column: whether the table uses it, and for numbers.
    comment, wide, data, naming, wanted
        For each row: whether it is marked as a comment, has about as many cells as the table,
        looks like data, looks like a header, and holds a name that the user gave.
    width
        The usual number of fields in a row of the table.
    """

    def __init__(self, grid: Grid, options: Options) -> None:
        width = grid.cells.num_columns
        self.columns = [at for at in range(width) if at < 200 or at >= width - 20]
        count = min(len(grid), (1000 if width < 100 else 300) + (options.header or 0))
        top = Grid(grid.cells.select(self.columns).slice(0, count), grid.widths[:count])
        self.widths, self.texts = top.widths, top.texts(np.arange(count))
        self.values, gap, plain = (
            part.reshape(-1, count).T
            for part in read_either_way(flattened(top.cells), options.gaps)
        )
        self.filled: Array = self.texts != ""
        folded = [text.casefold() for text in self.texts[~plain]]
        # With features in rows, the names that the user gave are those of rows.
        names = frozenset() if options.transpose else options.names
        truth, named = np.zeros((2, *plain.shape), dtype=bool)
        truth[~plain], named[~plain] = (
            [text in known for text in folded] for known in (TRUTH, names)
        )
        self.number = ~np.isnan(self.values) | truth
        self.word = ~self.number & ~gap
        self.wanted: Array = np.asarray(named.any(axis=1))
        self.comment = self.word[:, 0] & [bool(_COMMENT.match(text)) for text in self.texts[:, 0]]
        body = self._find_body()
        self.width = int(np.median(self.widths[body]))
        self.used: Array = self.filled[body].mean(axis=0) > 0.2
        numbers, words = self.number[body].sum(axis=0), self.word[body].sum(axis=0)
        self.numeric: Array = numbers >= np.maximum(words, 1)
        # Row numbers under an empty corner, beside nothing but text, cannot show the header.
        first = np.argmax(self.filled[:, 1:][:, self.used[1:]].all(axis=1))
        if self.used[1:].any() and not (self.numeric[1:].any() or self.filled[first, 0]):
            self.numeric[0], self.wide[first] = False, True
        numbers, words = (kind[:, self.numeric].sum(axis=1) for kind in (self.number, self.word))
        covers = self._covers()
        self.data = body & (numbers >= np.maximum(words, 1)) & ((numbers > words) | ~covers)
        self.naming = (words >= np.maximum(numbers, 1)) & covers
        # Words in place of numbers make no header of a row whose category the data shares.
        for column in np.flatnonzero(~self.numeric):
            seen = set(self.texts[self.data & self.word[:, column], column])
            self.naming &= self.wanted | [text not in seen for text in self.texts[:, column]]

    def _find_body(self) -> Array:
        """The rows that show what the table is like."""
        fill = self.filled.sum(axis=1)
        rows = self.number.any(axis=1)
        rows = rows & ~self.comment if (rows & ~self.comment).any() else rows
        if 10 * fill[rows].sum() <= fill[~self.comment].sum():
            rows = fill > 0
        if not rows.any():
            raise SimnetError(
                "The file is empty at the top. Name the header's row with header= (--header)."
            )
        # Weighing rows by their cells keeps a long preamble from passing for the table.
        self.wide: Array = fill > 0.6 * np.median(np.repeat(fill[rows], fill[rows]))
        body: Array = rows & self.wide
        return body

    def _covers(self) -> Array:
        """Which rows have a cell for most columns, as a header does and a title does not."""
        fill, numeric = self.filled.sum(axis=1), self.numeric.sum()
        enough = (fill >= 0.6 * self.used.sum()) | (fill >= max(numeric, 2)) | ~self.filled[:, 0]
        over_numbers = 2 * self.filled[:, self.numeric].sum(axis=1) >= numeric
        covers: Array = enough & over_numbers & (self.widths >= self.width - 1)
        return covers
