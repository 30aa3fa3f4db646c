"""Filling a missing value from the most similar rows that have it.

The columns are standardized, so their units don't matter. Each missing value gets a first guess by
ridge regression on the row's other values, which lets the engine search whole rows. The value is
then the mean of the 7 nearest rows that have it, by Manhattan distance.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from simnet.core.matrices import unit_for
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints

_DONORS = 7
# How many neighbours are searched at first, and then for the values that too few of those have.
_SEARCHES = (32, 256)
_RIDGE, _STEPS = 0.1, 10
_BLOCK_CELLS = 2**21


@dataclass(eq=False)
class Donors:
    """The fitted rows, with NaN where they lack a value. A pickle holds them and nothing else."""

    rows: Floats
    _own: Floats | None = field(default=None, repr=False)

    def fill(self, values: Floats, n_jobs: int | None) -> Floats:
        """Copy some rows with their missing values filled; NaN stays where nothing can fill it."""
        if not np.array_equal(values, self.rows, equal_nan=True):
            return self._filled(values, n_jobs)
        # Fitting and applying ask the same, and so does each normalization of a study.
        if self._own is None:
            self._own = self._filled(self.rows, n_jobs)
        return self._own.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return Donors, (self.rows,)

    @cached_property
    def _scales(self) -> tuple[Floats, Floats, Floats]:
        """A unit in which no square overflows, and in it each column's mean and deviation."""
        low, high = np.nanmin(self.rows, axis=0), np.nanmax(self.rows, axis=0)
        unit = unit_for(np.maximum(-low, high))
        scaled = self.rows / unit
        spread = np.where(low < high, np.nanstd(scaled, axis=0), np.inf)
        return unit, np.nanmean(scaled, axis=0), spread

    def _standardized(self, values: Floats) -> Floats:
        unit, mean, spread = self._scales
        with np.errstate(all="ignore"):
            # A new row may lie any distance away.
            return np.clip((values / unit - mean) / spread, -1e6, 1e6)

    @cached_property
    def _points(self) -> tuple[Floats, Floats]:
        """The rows as the search sees them, and a factor F of their covariance FᵀF."""
        standardized = self._standardized(self.rows)
        factor = _factor(_guessed(standardized, _factor(np.nan_to_num(standardized))))
        return _guessed(standardized, factor), factor

    def _filled(self, values: Floats, n_jobs: int | None) -> Floats:
        from simnet.engine import Engine, NewPairs
        from simnet.similarity import Manhattan

        result, missing = values.copy(), np.isnan(values)
        informed = (~missing & np.isfinite(self._scales[2])).any(axis=1)
        rows = np.flatnonzero(missing.any(axis=1) & informed)
        points, factor = self._points
        for count in _SEARCHES:
            short: list[Array] = [rows[:0]]
            for start, stop in blocks(len(rows), 2 * _BLOCK_CELLS // count):
                part = rows[start:stop]
                if values is self.rows:
                    queries = points[part]
                else:
                    queries = _guessed(self._standardized(values[part]), factor)
                pairs = NewPairs(points, queries, Manhattan(), Engine(n_jobs=n_jobs))
                short.append(self._average(pairs.nearest(count).rows, part, missing, result))
            rows = np.concatenate(short) if count < len(points) else rows[:0]
        return result

    def _average(self, nearest: Ints, rows: Ints, missing: Array, result: Floats) -> Ints:
        """Fill some rows from their neighbours, and return those that found too few donors."""
        slots, columns = np.nonzero(missing[rows])
        unit, short = self._scales[0], np.zeros(len(rows), dtype=bool)
        for start, stop in blocks(len(slots), 1 + _BLOCK_CELLS // nearest.shape[1]):
            slot, column = slots[start:stop], columns[start:stop]
            offered = self.rows[nearest[slot], column[:, None]] / unit[column, None]
            taken = ~np.isnan(offered) & (nearest[slot] >= 0)
            taken &= np.cumsum(taken, axis=1, dtype=np.int16) <= _DONORS
            found, first = taken.sum(axis=1), offered[range(len(slot)), taken.argmax(axis=1)]
            # Summing the differences from one donor gives exactly its value where all agree.
            with np.errstate(invalid="ignore"):
                mean = first + np.where(taken, offered - first[:, None], 0).sum(axis=1) / found
            result[rows[slot], column] = mean * unit[column]
            short[slot[found < _DONORS]] = True
        return rows[short]


def _factor(rows: Floats) -> Floats:
    """A matrix F whose FᵀF is the rows' covariance, with no more rows than it needs."""
    if len(rows) <= rows.shape[1]:
        return np.asarray(rows / np.sqrt(len(rows)))
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return np.asarray((axes * np.sqrt(variances.clip(0))).T)


def _guessed(rows: Floats, factor: Floats) -> Floats:
    """Put ``Σ_mo (Σ_oo + ridge)⁻¹ x_o`` at each row's missing values m, from its other values o.

    Each row has its own equations, and conjugate gradients solve them all at once.
    """
    result = rows.copy()
    lacking = np.flatnonzero(np.isnan(rows).any(axis=1))
    for start, stop in blocks(len(lacking), max(64, 2**17 // rows.shape[1])):
        part = rows[lacking[start:stop]]
        known, residual = ~np.isnan(part), np.nan_to_num(part)
        solution, direction = np.zeros(part.shape), residual.copy()
        size = np.square(residual).sum(axis=1, keepdims=True)
        for _ in range(_STEPS):
            image = known * (direction @ factor.T @ factor) + _RIDGE * direction
            step = size / (direction * image).sum(axis=1, keepdims=True).clip(1e-300)
            solution += step * direction
            residual -= step * image
            before, size = size, np.square(residual).sum(axis=1, keepdims=True)
            direction = residual + size / before.clip(1e-300) * direction
        result[lacking[start:stop]] = np.where(known, part, solution @ factor.T @ factor)
    return result
