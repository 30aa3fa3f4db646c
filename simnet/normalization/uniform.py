"""Normalizations that shift and scale each column, for features compared by differences."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.columns import distinct, object_array
from simnet.core.errors import SimnetError, counted
from simnet.core.matrices import extremes, stored, unit_for
from simnet.core.parameters import Numbers, parameter
from simnet.core.types import Floats, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.cells import SORT_CELLS, CellFormula, Cells, column_sums, over_columns
from simnet.normalization.family import NORMALIZATIONS


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Unchanged(Normalization):
    """Leave the values as they are.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[1, 30], [2, 40]], "none")
    [[1.0, 30.0], [2.0, 40.0]]
    """

    name: ClassVar[str] = "none"
    keeps_zeros: ClassVar[bool] = True
    keeps_scales: ClassVar[bool] = True

    def fit(self, values: Matrix, columns: Columns) -> Step:
        return Step(self, columns.names, _unchanged)


def _unchanged(values: Matrix) -> Matrix:
    return values


def _units(low: Floats, high: Floats) -> Floats:
    """A unit for each column. A constant one gets infinity, which takes every value to 0."""
    return np.where(low == high, np.inf, unit_for(np.maximum(-low, high)))


@dataclass(frozen=True)
class _Affine:
    """``(x / unit - centre - nudge) / spread``. The nudge is what the centre lost to rounding."""

    unit: Floats
    centre: Floats
    spread: Floats
    nudge: Floats | None = None

    def __post_init__(self) -> None:
        self.spread[self.spread == 0] = 1.0
        self.centre[np.isinf(self.unit)] = -0.0  # So that a constant column is 0, and never -0.

    def __call__(self, cells: Cells) -> Floats:
        result = cells.x / self.unit
        result -= self.centre
        if self.nudge is not None:
            result -= self.nudge
        result /= self.spread
        return result


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Standard(Normalization):
    """Subtract the mean and divide by the standard deviation.

    ``(x - mean) / sd``, with ``N - 1`` in sd. A constant column becomes 0.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[1], [2], [3]], "standard"))
    array([-1.,  0.,  1.])
    """

    name: ClassVar[str] = "standard"

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        count = values.shape[0]
        unit = _units(*extremes(values))
        mean = over_columns(values, np.add, lambda cells: cells.x / unit) / count

        def deviations(cells: Cells) -> tuple[Floats, Floats]:
            deviation = cells.x / unit
            deviation -= mean
            return deviation, deviation * deviation

        lost, squares = column_sums(values, deviations)
        variance = np.maximum(squares - lost * lost / count, 0) / max(count - 1, 1)
        return _Affine(unit, mean, np.sqrt(variance), lost / count)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Robust(Normalization):
    """Subtract the median and divide by the interquartile range.

    Where the quartiles are equal, the divisor is the mean absolute deviation from the median, so
    the result never depends on the unit. A constant column becomes 0.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[1], [2], [3], [4], [99]], "robust"))
    array([-1. , -0.5,  0. ,  0.5, 48. ])
    """

    name: ClassVar[str] = "robust"

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        low, high = extremes(values)
        # Scaled down only to keep sums finite: an outlier must not flush the quartiles to 0.
        unit = _units(low, high)
        unit = np.where(np.isinf(unit), unit, np.minimum(unit, 2.0**64))
        median, spread = np.empty((2, len(unit)))
        step = max(1, SORT_CELLS // values.shape[0])
        for start in range(0, len(unit), step):
            span = slice(start, start + step)
            scaled = np.divide(stored(values).T[span], unit[span, None], order="C")
            scaled.sort(axis=1)
            first, median[span], third = np.quantile(scaled, [0.25, 0.5, 0.75], axis=1)
            deviation = np.abs(scaled - median[span, None]).mean(axis=1)
            spread[span] = np.where(third > first, third - first, deviation)
        return _Affine(unit, median, spread)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class MinMax(Normalization):
    """Map each column's range to [0, 1].

    ``a = (x - minimum) / (maximum - minimum)``, clipped to [0, 1]. A constant column becomes 0.

    Parameters
    ----------
    minimum, maximum
        One number, or one for each column. By default they come from the data.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[2], [5], [12]], "minmax:minimum=0,maximum=10"))
    array([0.2, 0.5, 1. ])
    """

    name: ClassVar[str] = "minmax"
    minimum: float | tuple[float, ...] | None = parameter(Numbers(), None)
    maximum: float | tuple[float, ...] | None = parameter(Numbers(), None)

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        low, high = extremes(values)
        low, high = self._bound("minimum", low, columns), self._bound("maximum", high, columns)
        if (low > high).any():
            raise SimnetError(
                f"In {self.name}, the minimum is above the maximum for "
                f"{columns.named(low > high)}. Check the bounds against the data."
            )
        unit = _units(low, high)
        return partial(_within, _Affine(unit, low / unit, high / unit - low / unit))

    def _bound(self, which: str, measured: Floats, columns: Columns) -> Floats:
        bound = getattr(self, which)
        if not isinstance(bound, tuple):
            return measured if bound is None else np.full_like(measured, bound)
        if len(bound) != len(columns.given):
            raise SimnetError(
                f"In {self.name}, {which} has {counted(len(bound), 'value')} for "
                f"{counted(len(columns.given), 'column')}. Give one, or one for each column."
            )
        return np.array(bound, dtype=np.float64)[columns.kept]


def _within(scale: CellFormula, cells: Cells) -> Floats:
    scaled = scale(cells)
    return np.clip(scaled, 0.0, 1.0, out=scaled)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Complement(MinMax):
    """Complement coding: each minmax column a, and then each 1 - a.

    M columns become 2M. Every row then sums to M, which turns the Jaccard index into a comparison
    of differences: ``J = (M - L) / (M + L)``, with L the Manhattan distance between the ``a``.

    Parameters
    ----------
    minimum, maximum
        As in ``MinMax``.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[0], [1], [4]], "complement")
    [[0.0, 1.0], [0.25, 0.75], [1.0, 0.0]]
    """

    name: ClassVar[str] = "complement"
    copies: ClassVar[int] = 2

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return partial(_with_complement, super().formula(values, columns))

    def output_features(self, names: list[str]) -> list[str]:
        return list(distinct(object_array(names + [f"1 - {name}" for name in names])))


def _with_complement(scale: CellFormula, cells: Cells) -> Floats:
    scaled = scale(cells)
    return np.hstack([scaled, 1 - scaled])
