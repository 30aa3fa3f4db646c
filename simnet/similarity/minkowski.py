"""The similarity from the Minkowski distance, which spans Manhattan, Euclidean and Chebyshev."""

import math
from dataclasses import dataclass

from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats, Matrix
from simnet.similarity import screens
from simnet.similarity.base import SIMILARITIES, Constants, Formula, Parameters
from simnet.similarity.distances import Distance, as_summed, difference, rescaled
from simnet.similarity.screens import Screening


def _add_power(total: float, term: float, parameters: Parameters) -> float:
    """Add ``term^p`` for a whole p below 8, by products, which run on vector registers."""
    bits, square = int(parameters[0]), term * term
    low = (term if bits & 1 else 1.0) * (square if bits & 2 else 1.0)
    return total + low * (square * square if bits & 4 else 1.0)


def _root(
    total: float, _: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    return math.pow(total, 1 / parameters[0]), 1.0


def _lengthen(length: float, term: float, parameters: Parameters) -> float:
    """``(length^p + term^p)^(1/p)``, as a multiple of the larger, so that no power overflows."""
    p, low, high = parameters[0], min(length, term), max(length, term)
    return high * math.pow(1 + math.pow(low / high, p), 1 / p) if low > 0 else high


_BY_POWERS = Formula(difference, _root, add=_add_power)
_BY_LENGTHS = Formula(difference, as_summed, add=_lengthen)


@SIMILARITIES.register
@dataclass(frozen=True)
class Minkowski(Distance):
    """Complement of the Minkowski distance, ``(1 - (Σ|x - y|^p)^(1/p) / largest distance)^d``.

    The larger p is, the more a pair is judged by the one feature in which it differs most.

    Parameters
    ----------
    p
        The order, at least 1: 1 is ``manhattan`` and 2 is ``euclidean``. Whole numbers below 8 are
        much faster than the others.
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[0, 0, 0], [3, 4, 5], [24, 0, 0]], "minkowski:3")[0].round(9))
    [1.   0.75 0.  ]
    """

    name = "minkowski"
    peaks_at_clamp = True
    is_exact_at_zero = False
    p: float = parameter(Number(at_least=1), 2.0)
    d: float = parameter(Number(above=0), 1.0)

    @property
    def formula(self) -> Formula:
        return _BY_POWERS if self.p in range(8) else _BY_LENGTHS

    @property
    def constants(self) -> Constants:
        return Constants(self.d, parameters=(self.p,))

    def prepare(self, values: Matrix) -> Matrix:
        """Scale the rows up until their sums just stay finite, so that small differences count."""
        return rescaled(values, 960 // int(self.p) if self.formula is _BY_POWERS else 960)

    def screening(self, values: Floats) -> Screening | None:
        return screens.distance_screening(values, int(self.p)) if self.p in (1, 2) else None
