"""Normalizations that reshape each column, for skewed features and outliers."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Floats, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.cells import (
    SORT_CELLS,
    CellFormula,
    Cells,
    dense,
    map_cells,
    over_columns,
)
from simnet.normalization.family import NORMALIZATIONS
from simnet.normalization.uniform import Standard


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Rank(Normalization):
    """Replace each value by its rank in the column, scaled to lie between 0 and 1.

    ``(rank - 1/2) / N``, where tied values share their mean rank. For any value, new ones
    included, that is the share of the fitted rows below it plus half the share equal to it.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[7], [1000], [7], [-3]], "rank"))
    array([0.5  , 0.875, 0.5  , 0.125])
    """

    name: ClassVar[str] = "rank"

    def fit(self, values: Matrix, columns: Columns) -> Step:
        ordered = np.array(dense(values, self, 2).T, order="C")
        ordered.sort(axis=1)
        return Step(self, columns.names, partial(self._ranked, ordered))

    def _ranked(self, ordered: Floats, values: Matrix) -> Floats:
        table = dense(values, self)
        result = np.empty(table.shape)
        count = ordered.shape[1]
        for start, stop in blocks(len(ordered), 1 + SORT_CELLS // len(table)):
            columns = np.ascontiguousarray(table[:, start:stop].T)
            # Searching for the values in rising order keeps the search within the cache.
            order = columns.argsort(axis=1)
            rising = np.take_along_axis(columns, order, axis=1)
            twice = [
                fitted.searchsorted(wanted) + fitted.searchsorted(wanted, "right")
                for fitted, wanted in zip(ordered[start:stop], rising, strict=True)
            ]
            np.put_along_axis(result.T[start:stop], order, np.divide(twice, 2 * count), axis=1)
        return result


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Log(Normalization):
    """Take a logarithm that allows zeros and negative values, then standardize.

    With ``s`` the column's smallest non-zero magnitude, the logarithm is
    ``sgn(x) (1 + ln(|x| / s))``, and ``x / s`` between ``-s`` and ``s``. So the unit does not
    matter, and a positive column gives exactly its standardized logarithm.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[1], [10], [100]], "log")).round(9) + 0
    array([-1.,  0.,  1.])
    """

    name: ClassVar[str] = "log"

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        smallest = over_columns(
            values, np.minimum, lambda cells: np.where(cells.x, np.abs(cells.x), np.inf), np.inf
        )
        logarithm = partial(_symmetric_log, smallest)
        return partial(_then, logarithm, Standard().formula(map_cells(values, logarithm), columns))


def _symmetric_log(smallest: Floats, cells: Cells) -> Floats:
    size = np.abs(cells.x)
    with np.errstate(all="ignore"):
        ratio = size / smallest
        logs = np.log(np.maximum(ratio, 1.0))
        if (overflowed := np.isinf(ratio)).any():
            logs[overflowed] = (np.log(size) - np.log(smallest))[overflowed]
    signed: Floats = np.copysign(np.minimum(ratio, 1.0) + logs, cells.x)
    return signed


def _then(first: CellFormula, second: CellFormula, cells: Cells) -> Floats:
    return second(Cells(first(cells)))


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Sqrt(Normalization):
    """Take the square root of each value, keeping its sign.

    ``sgn(x) sqrt(|x|)``, with no other scaling.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[4, 0, -9]], "sqrt")
    [[2.0, 0.0, -3.0]]
    """

    name: ClassVar[str] = "sqrt"
    is_fixed: ClassVar[bool] = True
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return partial(signed, np.sqrt)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Log1p(Normalization):
    """Take the logarithm of 1 plus each value, keeping its sign.

    ``sgn(x) ln(1 + |x|)``, with no other scaling. Unlike ``log``, it keeps zeros.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> sn.normalize(np.array([[0, np.e - 1]]), "log1p")
    array([[0., 1.]])
    """

    name: ClassVar[str] = "log1p"
    is_fixed: ClassVar[bool] = True
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return partial(signed, np.log1p)


def signed(function: np.ufunc, cells: Cells) -> Floats:
    """Apply a function to the magnitudes, and give them their signs back."""
    result: Floats = np.copysign(function(np.abs(cells.x)), cells.x)
    return result
