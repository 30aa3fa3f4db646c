"""Normalizations for features compared by ratios (Benatti & Costa, 2024)."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats, Matrix
from simnet.normalization.base import Columns, Normalization
from simnet.normalization.cells import Cells, Formula, over_columns, stored
from simnet.normalization.family import NORMALIZATIONS


def _root_mean_square(values: Matrix, sign: int) -> Floats:
    """Of each column's values of one sign; 0 where there are none."""
    if sign < 0 and stored(values).min(initial=0.0) == 0:
        return np.zeros(values.shape[1])
    outward, beyond = (np.maximum, np.greater) if sign > 0 else (np.minimum, np.less)
    largest = np.abs(over_columns(values, outward, lambda cells: cells.x))
    unit = np.where(largest > 0, largest, 1.0)
    squares = over_columns(
        values, np.add, lambda cells: (outward(cells.x, 0.0) / cells.by_column(unit)) ** 2
    )
    counts = over_columns(values, np.add, lambda cells: beyond(cells.x, 0.0))
    result: Floats = largest * np.sqrt(squares / np.maximum(counts, 1))
    return result


def _sign_scales(values: Matrix) -> tuple[Floats, Floats]:
    """ξp and ξn. A sign that a column lacks takes the other's scale, for the sake of new rows."""
    positive, negative = _root_mean_square(values, 1), _root_mean_square(values, -1)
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
    >>> import simnet as sn
    >>> np.ravel(sn.normalize([[-2], [0], [3], [4]], "spn")).round(5)
    array([-1.     ,  0.     ,  0.84853,  1.13137])
    """

    name: ClassVar[str] = "spn"
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> Formula:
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
    >>> import simnet as sn
    >>> np.ravel(sn.normalize([[-2], [0], [3], [4]], "jpn")).round(5)
    array([-0.56569,  0.     ,  0.84853,  1.13137])
    """

    name: ClassVar[str] = "jpn"
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> Formula:
        return partial(_divided, np.maximum(*_sign_scales(values)))


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Proportional(Normalization):
    """Turn uniform features into proportional ones, by raising c to each value.

    ``c^x`` for ``x >= 0`` and ``-c^|x|`` below, which turns translations into scalings.

    Examples
    --------
    >>> import simnet as sn
    >>> np.ravel(sn.normalize([[-2], [0], [3]], "proportional"))
    array([-4.,  1.,  8.])
    """

    name: ClassVar[str] = "proportional"
    overflow_advice: ClassVar[str] = (
        "Scale the values first, as in standard+proportional, or choose a smaller c."
    )
    c: float = parameter(Number(above=1), 2.0)

    def formula(self, values: Matrix, columns: Columns) -> Formula:
        return self._raised

    def _raised(self, cells: Cells) -> Floats:
        power = np.power(self.c, np.abs(cells.x))
        return np.where(cells.x < 0, -power, power)
