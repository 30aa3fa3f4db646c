"""The medians that fill missing values. Stored normalizations know this module by its name."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Matrix
from simnet.normalization.cells import SORT_CELLS, dense


@dataclass
class Medians:
    """The medians of the fitted rows, each computed when it is first needed.

    Most tables have no missing value and never need one. Until then this holds a copy of the
    ``columns`` whose medians are open. A pickle holds all the medians, and no rows.
    """

    known: Floats
    rows: Any = None
    columns: Array | None = None

    @classmethod
    def of(cls, values: Matrix, copy: bool = True) -> "Medians":
        """Prepare for the medians of a table that has a value in every column."""
        count, width = values.shape
        if isinstance(values, np.ndarray):
            return cls(np.full(width, np.nan), values.copy() if copy else values, np.arange(width))
        # Where most of a column's cells are unstored zeros, so is its median.
        is_open = 2 * np.bincount(values.indices, minlength=width) >= count
        columns = np.flatnonzero(is_open)
        return cls(np.where(is_open, np.nan, 0.0), values[:, columns], columns)

    def covering(self, needed: Array) -> Floats:
        """Give an entry for each column, which is its median at least where ``needed``."""
        if self.columns is not None:
            wanted = np.flatnonzero((needed & np.isnan(self.known))[self.columns])
            for start, stop in blocks(len(wanted), 1 + SORT_CELLS // self.rows.shape[0]):
                block = dense(self.rows[:, wanted[start:stop]], "median")
                self.known[self.columns[wanted[start:stop]]] = _medians(block)
        return self.known

    def __reduce__(self) -> tuple[Any, ...]:
        return Medians, (self.covering(np.isnan(self.known)),)


def _medians(columns: Floats) -> Floats:
    """Unlike ``nanmedian``, this has no loop over the columns and cannot overflow."""
    ordered = np.array(columns.T, order="C")
    ordered.sort(axis=1)
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)
    low, high = (ordered[np.arange(len(ordered)), at] for at in ((counts - 1) // 2, counts // 2))
    medians: Floats = np.where(low == high, low, low / 2 + high / 2)
    return medians
