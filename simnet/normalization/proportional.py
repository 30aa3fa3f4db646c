"""Normalizations for features compared by ratios (Benatti & Costa, 2024)."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.matrices import extremes
from simnet.core.parameters import Number, parameter
from simnet.core.types import Array, Floats, Matrix
from simnet.normalization.base import Columns, Normalization
from simnet.normalization.cells import CellFormula, Cells, column_sums
from simnet.normalization.family import NORMALIZATIONS


def _root_mean_square(values: Matrix, farthest: Floats) -> Floats:
    """Of each column's values on the side of 0 where its ``farthest`` is; 0 where that is 0."""
    if not farthest.any():
        return np.zeros(len(farthest))
    unit = np.where(farthest != 0, farthest, np.inf)

    def terms(cells: Cells) -> tuple[Floats, Array]:
        shares = cells.x / cells.by_column(unit)
        np.maximum(shares, 0.0, out=shares)
        return np.square(shares, out=shares), beyond(cells.x, 0.0)

    beyond = np.greater if farthest.max() > 0 else np.less
    with np.errstate(over="ignore"):  # Only values on the other side can.
        squares, counts = column_sums(values, terms)
    result: Floats = np.abs(farthest) * np.sqrt(squares / np.maximum(counts, 1))
    return result


def _sign_scales(values: Matrix) -> tuple[Floats, Floats]:
    """ξp and ξn. A sign that a column lacks takes the other's scale, for the sake of new rows."""
    low, high = extremes(values)
    positive = _root_mean_square(values, np.maximum(high, 0))
    negative = _root_mean_square(values, np.minimum(low, 0))
    fallback = np.maximum(positive, negative)
    fallback[fallback == 0] = 1.0
    return np.where(positive > 0, positive, fallback), np.where(negative > 0, negative, fallback)


def _divided(scale: Floats, cells: Cells) -> Floats:
    return cells.x / cells.by_column(scale)


def _divided_by_sign(positive: Floats, negative: Floats, cells: Cells) -> Floats:
    return cells.x / np.where(cells.x > 0, cells.by_column(positive), cells.by_column(negative))


@NORMALIZATIONS.register
@dataclass(frozen=True)
class SPN(Normalization):
    """Separate proportional normalization: scale each sign by its own root mean square.

    Positive values are divided by ``ξp``, the root mean square of the column's positive values,
    and negative values by ``ξn`` likewise. Zeros count in neither and stay zero.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[-2], [0], [3], [4]], "spn")).round(5)
    array([-1.     ,  0.     ,  0.84853,  1.13137])
    """

    name: ClassVar[str] = "spn"
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        positive, negative = _sign_scales(values)
        if np.array_equal(positive, negative):
            return partial(_divided, positive)
        return partial(_divided_by_sign, positive, negative)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class JPN(Normalization):
    """Joint proportional normalization: scale both signs by the larger root mean square.

    All of a column's values are divided by ``max(ξp, ξn)``, as ``SPN`` defines them.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[-2], [0], [3], [4]], "jpn")).round(5)
    array([-0.56569,  0.     ,  0.84853,  1.13137])
    """

    name: ClassVar[str] = "jpn"
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return partial(_divided, np.maximum(*_sign_scales(values)))


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Proportional(Normalization):
    """Turn uniform features into proportional ones, by raising c to each value.

    ``c^x`` for ``x >= 0`` and ``-c^|x|`` below, which turns translations into scalings.

    Parameters
    ----------
    c
        The base.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> np.ravel(sn.normalize([[-2], [0], [3]], "proportional"))
    array([-4.,  1.,  8.])
    """

    name: ClassVar[str] = "proportional"
    overflow_advice: ClassVar[str] = (
        "Scale the values first, as in standard+proportional, or choose a smaller c."
    )
    c: float = parameter(Number(above=1), 2.0)

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return self._raised

    def _raised(self, cells: Cells) -> Floats:
        power = np.power(self.c, np.abs(cells.x))
        return np.where(cells.x < 0, -power, power)
