"""One view of dense and sparse tables, so that each formula is written once.

Work goes through blocks of rows that fit in the processor's cache, and no temporary is larger.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from simnet.core.matrices import fold_rows, stored, with_entries
from simnet.core.memory import require_memory
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints, Matrix

BLOCK_CELLS = 2**15
#: About so many cells, in whole columns, are sorted at a time.
SORT_CELLS = 2**18
_FEWEST_ROWS = 4


@dataclass(frozen=True)
class Cells:
    """Some rows of a dense table. ``x`` holds their values."""

    x: Floats

    def by_column(self, statistic: Array) -> Array:
        """Give each cell its column's entry."""
        return statistic

    def over_row(self, combine: np.ufunc, terms: Floats) -> Floats:
        """Give each cell the reduction of its row's terms."""
        reduced: Floats = combine.reduce(terms, axis=1, keepdims=True)
        return reduced

    def gather(self, combine: np.ufunc, terms: Array, totals: Floats) -> None:
        """Fold the terms into their columns' totals."""
        combine(totals, fold_rows(terms, combine), out=totals)


@dataclass(frozen=True)
class StoredCells(Cells):
    """Some rows of a sparse table. ``x`` holds the stored values only."""

    columns: Ints
    offsets: Ints

    def by_column(self, statistic: Array) -> Array:
        return statistic[self.columns]

    def over_row(self, combine: np.ufunc, terms: Floats) -> Floats:
        lengths = np.diff(self.offsets)
        filled = lengths > 0
        return np.repeat(combine.reduceat(terms, self.offsets[:-1][filled]), lengths[filled])

    def gather(self, combine: np.ufunc, terms: Array, totals: Floats) -> None:
        combine.at(totals, self.columns, terms.astype(np.float64, copy=False))


CellFormula = Callable[[Cells], Array]


def _in_blocks(values: Matrix) -> Iterator[tuple[slice, Cells]]:
    count = values.shape[0]
    rows = _FEWEST_ROWS + BLOCK_CELLS * count // max(1, stored(values).size)
    for start, stop in blocks(count, rows):
        if isinstance(values, np.ndarray):
            # Sums then run in one order, whatever the input's layout in memory.
            yield slice(start, stop), Cells(np.ascontiguousarray(values[start:stop]))
        else:
            offsets = values.indptr[start : stop + 1]
            span = slice(offsets[0], offsets[-1])
            yield span, StoredCells(values.data[span], values.indices[span], offsets - offsets[0])


def over_columns(
    values: Matrix, combine: np.ufunc, term: CellFormula, start: float = 0.0
) -> Floats:
    """Reduce a term of every cell to one number for each column."""
    totals = np.full(values.shape[1], start)
    for _, cells in _in_blocks(values):
        cells.gather(combine, term(cells), totals)
    return totals


def column_sums(values: Matrix, terms: Callable[[Cells], tuple[Array, Array]]) -> Floats:
    """Sum two terms of every cell in one pass, for two lines with a number for each column."""
    totals = np.zeros((2, values.shape[1]))
    for _, cells in _in_blocks(values):
        for term, total in zip(terms(cells), totals, strict=True):
            cells.gather(np.add, term, total)
    return totals


def map_cells(values: Matrix, formula: CellFormula, copies: int = 1) -> Matrix:
    """Make a new table of a formula's results, which are ``copies`` times as wide as the input."""
    count, width = values.shape
    result = np.empty((count, width * copies) if isinstance(values, np.ndarray) else values.nnz)
    for span, cells in _in_blocks(values):
        result[span] = formula(cells)
    return result if isinstance(values, np.ndarray) else with_entries(values, result)


def dense(values: Matrix, method: object, copies: int = 1) -> Floats:
    """Make a table dense, if there is room for it and for a result ``copies`` times as wide."""
    if isinstance(values, np.ndarray):
        return values
    count, width = values.shape
    require_memory(
        8.0 * count * width * (1 + copies),
        f"{method} does not keep zeros, so this sparse {count:,} x {width:,} table",
        "Choose a normalization that keeps zeros, such as spn, jpn, total or none.",
    )
    return values.toarray()


def cells_per_column(values: Matrix, marked: Array) -> Ints:
    """Count, for each column, the marks in a mask over ``stored(values)``."""
    if isinstance(values, np.ndarray):
        counts: Ints = np.count_nonzero(marked, axis=0)
        return counts
    return np.bincount(values.indices[marked], minlength=values.shape[1])
