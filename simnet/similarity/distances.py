"""Similarities from distances: 1 for identical rows, and 0 for the two rows farthest apart."""

import math
from dataclasses import dataclass

import numpy as np

from simnet.core.matrices import largest_magnitude, stored
from simnet.core.types import Floats, Matrix
from simnet.similarity import screens
from simnet.similarity.base import (
    SIMILARITIES,
    Constants,
    Formula,
    Parameters,
    Sharpened,
    Similarity,
)
from simnet.similarity.screens import Screening


@dataclass(frozen=True)
class Distance(Similarity):
    """The base class of ``(1 - distance / largest distance between any two rows)^d``.

    The ``main`` part of a subclass's formula is the distance. It must obey the triangle inequality,
    by which the engine finds the largest, and a common scale of the rows must scale it alike.

    Examples
    --------
    >>> import simnet as sn
    >>> isinstance(sn.similarity.Manhattan(), sn.similarity.Distance)
    True
    """

    is_distance = True

    def prepare(self, values: Matrix) -> Matrix:
        """Rescale the rows if their squares could overflow or underflow."""
        rows = super().prepare(values)
        return rows if 2.0**-60 <= largest_magnitude(rows) < 2.0**480 else rescaled(rows, 480)


def rescaled(values: Matrix, exponent: int) -> Matrix:
    """Bring the largest value just under ``2^exponent`` by a power of two, which is exact."""
    shift, scaled = exponent - int(np.frexp(largest_magnitude(values))[1]), values.copy()
    np.ldexp(stored(scaled), shift, out=stored(scaled))
    return scaled


@dataclass(frozen=True)
class Farthest(Similarity):
    """A distance itself as the key, so that the best pair is the farthest one."""

    name = "farthest"
    highest_key = 0.0  # Keys are measured from here, though they lie above it.
    of: Distance

    @property
    def formula(self) -> Formula:
        return self.of.formula

    @property
    def constants(self) -> Constants:
        return self.of.constants._replace(d=1.0)

    def screening(self, values: Floats) -> Screening | None:
        screening = self.of.screening(values)
        return screening and screening.reversed()


def difference(x: float, y: float) -> float:
    return abs(x - y)


def _squared_difference(x: float, y: float) -> float:
    return (x - y) * (x - y)


def as_summed(
    total: float, _: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    return total, 1.0


def _root(
    total: float, _: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    return math.sqrt(total), 1.0


@SIMILARITIES.register
@dataclass(frozen=True)
class Euclidean(Sharpened, Distance):
    """Complement of the Euclidean distance, ``(1 - distance / largest distance)^d``.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[0, 0], [3, 4], [12, 16]], "euclidean")[0])
    [1.   0.75 0.  ]
    """

    name = "euclidean"
    peaks_at_clamp = True
    formula = Formula(_squared_difference, _root)

    def screening(self, values: Floats) -> Screening:
        return screens.distance_screening(values, norm=2)


@SIMILARITIES.register
@dataclass(frozen=True)
class Manhattan(Sharpened, Distance):
    """Complement of the Manhattan distance, ``(1 - Σ|x - y| / largest distance)^d``.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[0, 0], [1, 1], [3, 5]], "manhattan")[0])
    [1.   0.75 0.  ]
    """

    name = "manhattan"
    peaks_at_clamp = True
    formula = Formula(difference, as_summed)

    def screening(self, values: Floats) -> Screening:
        return screens.distance_screening(values, norm=1)
