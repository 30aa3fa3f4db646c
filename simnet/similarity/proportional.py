"""Similarities that compare by ratios, and so ignore a common scale.

For each feature, ``shared = min(|x|, |y|)`` when the signs agree and 0 otherwise, and
``total = |x| + |y| - shared``.
"""

from dataclasses import dataclass

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.matrices import largest_magnitude
from simnet.core.parameters import Number, parameter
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

# A share too small for float64 is still above zero.
_LEAST = float(np.finfo(np.float64).tiny)


def _shared(x: float, y: float) -> float:
    return abs(min(max(y, min(x, 0.0)), max(x, 0.0)))  # y, clamped to between 0 and x.


def _overlap(x: float, y: float) -> float:
    return min(abs(x), abs(y))


def _share(part: float, whole: float) -> float:
    return max(part / whole, _LEAST) if part > 0 else 0.0


def _shares(shared: float, x_size: float, y_size: float) -> tuple[float, float]:
    """The Jaccard index J and the interiority I."""
    jaccard, interiority = (
        _share(shared, x_size + y_size - shared),
        _share(shared, min(x_size, y_size)),
    )
    return (jaccard, interiority) if x_size + y_size > 0 else (1.0, 1.0)


def _coincidence(
    shared: float, _: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    return _shares(shared, x_size, y_size)


def _interiority(
    shared: float, _: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    return _shares(shared, x_size, y_size)[1], 1.0


def _signed_coincidence(
    shared: float, overlap: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    jaccard, interiority = _shares(overlap, x_size, y_size)
    alpha = parameters[0]
    balance = alpha * shared - (1 - alpha) * (overlap - shared)
    return 2 * (balance / overlap if overlap > 0 else alpha) * jaccard, interiority


def _bray_curtis(
    shared: float, _: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    return (_share(2 * shared, x_size + y_size) if x_size + y_size > 0 else 1.0), 1.0


def _ratio(x: float, y: float) -> float:
    return _share(_shared(x, y), max(abs(x), abs(y)))


def _canberra_ratio(x: float, y: float) -> float:
    return _share(2 * _shared(x, y), abs(x) + abs(y))


def _either(x: float, y: float) -> float:
    return 1.0 if abs(x) + abs(y) > 0 else 0.0


def _mean_ratio(
    ratios: float, counted: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    # Each feature that is 0 in both rows counts 1.
    return (ratios + (width - counted)) / width, 1.0


@dataclass(frozen=True)
class _Summable(Similarity):
    peaks_at_clamp = True

    def prepare(self, values: Matrix) -> Matrix:
        """Shrink, exactly, values so large that their sums would overflow."""
        return values * 2.0**-44 if largest_magnitude(values) > 2.0**980 else values


@SIMILARITIES.register
@dataclass(frozen=True)
class Coincidence(Sharpened, _Summable):
    """Jaccard index times interiority, ``J^d · I^e``. The paper's networks use d=5, e=1.

    Parameters
    ----------
    d
        The exponent of the Jaccard index.
    e
        The exponent of the interiority. Which pairs rank first depends on ``e / d`` alone.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[1, 2, -3], [2, -1, -1]], sn.similarity.Coincidence())[0, 1])
    0.125

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024), equation 42.
    """

    name = "coincidence"
    needs_shared_feature = True
    formula = Formula(_shared, _coincidence)
    e: float = parameter(Number(at_least=0), 1.0)

    @property
    def constants(self) -> Constants:
        return Constants(self.d, self.e)

    def screening(self, values: Floats) -> Screening | None:
        return screens.proportional_screening(values, self.e / self.d)


@SIMILARITIES.register
@dataclass(frozen=True)
class Jaccard(Sharpened, _Summable):
    """Real-valued Jaccard index, ``J^d`` with ``J = Σ shared / Σ total``.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[1, 2, -3], [2, -1, -1]], "jaccard")[0, 1])
    0.25

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024), equation 34.
    """

    name = "jaccard"
    needs_shared_feature = True
    formula = Formula(_shared, _coincidence)

    def screening(self, values: Floats) -> Screening | None:
        return screens.proportional_screening(values, 0.0)


@SIMILARITIES.register
@dataclass(frozen=True)
class Interiority(Sharpened, _Summable):
    """How far the smaller row lies inside the larger, ``(Σ shared / min(Σ|x|, Σ|y|))^d``.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[1, 2, -3], [2, -1, -1]], "interiority")[0, 1])
    0.5

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024), equation 41.
    """

    name = "interiority"
    needs_shared_feature = True
    formula = Formula(_shared, _interiority)
    saturates = True

    def screening(self, values: Floats) -> Screening | None:
        return screens.proportional_screening(values, None)


@SIMILARITIES.register
@dataclass(frozen=True)
class ModifiedJaccard(Sharpened):
    """Mean of each feature's own Jaccard index, ``(mean shared / total)^d``; 0/0 counts 1.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[0, 1], [0, 2]], "modified-jaccard")[0, 1])
    0.75

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024), equation 43.
    """

    name = "modified-jaccard"
    peaks_at_clamp = True
    formula = Formula(_ratio, _mean_ratio, _either)

    def screening(self, values: Floats) -> Screening | None:
        return screens.ratio_screening(values, screens.RATIO)


@SIMILARITIES.register
@dataclass(frozen=True)
class SignedCoincidence(_Summable):
    """Coincidence in which opposite signs count against a pair, ``I · sgn(J) |J|^d``.

    With ``m = min(|x|, |y|)`` for each feature, ``I = Σ m / min(Σ|x|, Σ|y|)`` and
    ``J = 2 (alpha · Σ m where signs agree - (1 - alpha) · Σ m where not) / Σ max(|x|, |y|)``.
    Identical rows score ``(2 alpha)^d``, which is 1 at the default alpha.

    Parameters
    ----------
    alpha
        How much agreeing signs count, from 0 to 1. Opposite ones count ``1 - alpha``.
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[1, 2], [-1, -2]], "signed-coincidence")[0, 1])
    -1.0
    """

    name = "signed-coincidence"
    is_exact_at_zero = False
    peaks_at_clamp = False
    needs_shared_feature = True
    formula = Formula(_shared, _signed_coincidence, _overlap)
    alpha: float = parameter(Number(at_least=0, at_most=1), 0.5)
    d: float = parameter(Number(above=0), 1.0)

    @property
    def constants(self) -> Constants:
        return Constants(self.d, 1.0, (self.alpha,))

    @property
    def highest_key(self) -> float:
        return 2 * self.alpha

    def screening(self, values: Floats) -> Screening | None:
        # The coincidence of the magnitudes bounds it, but loosely once many features have signs.
        if self.alpha == 0 or (values.min(axis=0) < 0).sum() > 3:
            return None
        return screens.proportional_screening(np.abs(values), 1 / self.d, 1 / self.highest_key)


@SIMILARITIES.register
@dataclass(frozen=True)
class BrayCurtis(Sharpened, _Summable):
    """One minus the Bray-Curtis dissimilarity, ``(2 Σ min(x, y) / Σ (x + y))^d``, for abundances.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[3, 1], [2, 2]], "bray-curtis")[0, 1])
    0.75

    References
    ----------
    Bray and Curtis, *An Ordination of the Upland Forest Communities of Southern Wisconsin*,
    Ecological Monographs 27 (1957). https://doi.org/10.2307/1942268
    """

    name = "bray-curtis"
    needs_shared_feature = True
    formula = Formula(_shared, _bray_curtis)

    def prepare(self, values: Matrix) -> Matrix:
        if values.min() < 0:
            raise SimnetError(
                "bray-curtis compares abundances, and these values include negative ones. Use a "
                "normalization that leaves none, such as minmax, or the similarity jaccard."
            )
        return super().prepare(values)

    def screening(self, values: Floats) -> Screening | None:
        return screens.abundance_screening(values)


@SIMILARITIES.register
@dataclass(frozen=True)
class Canberra(Sharpened, _Summable):
    """One minus the mean Canberra term, ``(1 - mean |x - y| / (|x| + |y|))^d``; 0/0 counts 0.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[0, 1], [0, 3]], "canberra")[0, 1])
    0.75

    References
    ----------
    Lance and Williams, *Computer Programs for Hierarchical Polythetic Classification*, The Computer
    Journal 9 (1966). https://doi.org/10.1093/comjnl/9.1.60
    """

    name = "canberra"
    formula = Formula(_canberra_ratio, _mean_ratio, _either)

    def screening(self, values: Floats) -> Screening | None:
        return screens.ratio_screening(values, screens.CANBERRA)
