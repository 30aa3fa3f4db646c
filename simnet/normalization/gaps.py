"""Gaps in a table: finding them, and the values that fill them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.matrices import stored
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints, Matrix
from simnet.normalization.cells import SORT_CELLS, cells_per_column, dense

_COPY_UP_TO_CELLS = 2**22


def gaps_per_column(values: Matrix) -> Ints:
    """Count each column's gaps."""
    return cells_per_column(values, np.isnan(stored(values)))


def blank_rows(values: Matrix) -> Array:
    """Mark the rows with no value at all."""
    gaps = np.isnan(stored(values))
    if isinstance(values, np.ndarray):
        return np.asarray(gaps.all(axis=1))
    return np.asarray(np.diff(np.flatnonzero(gaps).searchsorted(values.indptr)) == values.shape[1])


def filled(values: Matrix, fillers: Floats) -> Matrix:
    """Copy a table, with each column's filler in its gaps."""
    if isinstance(values, np.ndarray):
        return np.where(np.isnan(values), fillers, values)
    result = values.copy()
    gaps = np.isnan(result.data)
    result.data[gaps] = fillers[result.indices[gaps]]
    result.eliminate_zeros()
    return result


def with_blank_rows(values: Matrix, blank: Array) -> Matrix:
    """Put rows of NaN back where ``blank`` marks them."""
    width = values.shape[1]
    if isinstance(values, np.ndarray):
        result = np.full((len(blank), width), np.nan)
        result[~blank] = values
        return result
    from scipy.sparse import csr_array, vstack

    stacked = vstack([values, csr_array(np.full((1, width), np.nan))], format="csr")
    return stacked[np.where(blank, values.shape[0], np.cumsum(~blank) - 1)]


@dataclass
class Medians:
    """The medians of the fitted rows, each computed when it is first needed.

    Most tables have no gap and never need one. Until then this holds the rows: a copy if they are
    few, else the table itself with a checksum. A pickle holds all the medians, and no rows.
    """

    known: Floats
    rows: "Matrix | None" = None
    checksum: int | None = None

    @classmethod
    def of(cls, values: Matrix) -> "Medians":
        """Prepare for the medians of a table that has a value in every column."""
        unknown = np.full(values.shape[1], np.nan)
        if stored(values).size <= _COPY_UP_TO_CELLS:
            return cls(unknown, values.copy())
        return cls(unknown, values, _checksum(values))

    def covering(self, needed: Array) -> Floats:
        """Give an entry for each column, which is its median at least where ``needed``."""
        wanted = np.flatnonzero(needed & np.isnan(self.known))
        if self.rows is None or not len(wanted):
            return self.known
        if self.checksum is not None and _checksum(self.rows) != self.checksum:
            raise SimnetError(
                "The table that this normalization was fitted to has since been changed in place, "
                "so its medians are lost. Fit again, or fit to a copy."
            )
        rows: Any = self.rows
        if not isinstance(rows, np.ndarray):
            # Where most of a column's values are unstored zeros, so is its median.
            zeros = rows.shape[0] - np.bincount(rows.indices, minlength=rows.shape[1])
            mostly_zero = (2 * zeros > rows.shape[0] - gaps_per_column(rows))[wanted]
            self.known[wanted[mostly_zero]] = 0.0
            wanted, rows = wanted[~mostly_zero], rows.tocsc()
        for start, stop in blocks(len(wanted), 1 + SORT_CELLS // rows.shape[0]):
            block = rows[:, wanted[start:stop]]
            self.known[wanted[start:stop]] = _medians(dense(block, "median"))
        return self.known

    def __reduce__(self) -> tuple[Any, ...]:
        return Medians, (self.covering(np.isnan(self.known)),)


def _checksum(values: Matrix) -> int:
    return int(stored(values).view(np.uint64).sum())


def _medians(columns: Floats) -> Floats:
    """Unlike ``nanmedian``, this has no loop over the columns and cannot overflow."""
    ordered = np.array(columns.T, order="C")
    ordered.sort(axis=1)
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)
    low, high = (ordered[np.arange(len(ordered)), at] for at in ((counts - 1) // 2, counts // 2))
    medians: Floats = np.where(low == high, low, low / 2 + high / 2)
    return medians
