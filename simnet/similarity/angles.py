"""Similarities from the angle between two rows: the cosine and the correlations."""

import math
from dataclasses import dataclass

import numpy as np

from simnet.core.types import Floats, Matrix
from simnet.similarity import screens
from simnet.similarity.base import SIMILARITIES, Formula, Parameters, Sharpened
from simnet.similarity.screens import Screening


def _product(x: float, y: float) -> float:
    return x * y


def _cosine(
    product: float, _: float, x_size: float, y_size: float, width: int, parameters: Parameters
) -> tuple[float, float]:
    if x_size * y_size == 0:
        return (1.0 if x_size + y_size == 0 else 0.0), 1.0
    return min(max(product / math.sqrt(x_size * y_size), -1.0), 1.0), 1.0


@SIMILARITIES.register
@dataclass(frozen=True)
class Cosine(Sharpened):
    """Cosine of the angle between two rows, ``c = Σ xy / √(Σ x² Σ y²)``, as ``sgn(c) |c|^d``.

    Two all-zero rows score 1; an all-zero row scores 0 with any other.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[1, 0], [3, 4]], "cosine")[0, 1])
    0.6
    """

    name = "cosine"
    formula = Formula(_product, _cosine)
    saturates = True
    needs_shared_feature = True

    def prepare(self, values: Matrix) -> Matrix:
        return _rows_near_one(super().prepare(values))

    def screening(self, values: Floats) -> Screening:
        return screens.angle_screening(values)


@SIMILARITIES.register
@dataclass(frozen=True)
class Pearson(Cosine):
    """Pearson correlation of two rows: the cosine once each row's mean is taken off.

    Two constant rows score 1; a constant row scores 0 with any other.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[1, 2, 3], [1, 3, 2]], "pearson")[0, 1])
    0.5
    """

    name = "pearson"
    takes_sparse = False

    def prepare(self, values: Matrix) -> Matrix:
        rows = self._scores(np.asarray(super().prepare(values)))
        # From the first value, so that a constant row is exactly 0 and an offset costs no digits.
        shifted = np.ascontiguousarray(rows - rows[:, :1])
        return _rows_near_one(shifted - shifted.mean(axis=1, keepdims=True))

    def _scores(self, rows: Floats) -> Floats:
        return rows


@SIMILARITIES.register
@dataclass(frozen=True)
class Spearman(Pearson):
    """Spearman correlation of two rows: the Pearson correlation of the ranks within each.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.similarity_matrix([[1, 2, 3], [1, 10, 1000]], "spearman")[0, 1])
    1.0
    """

    name = "spearman"

    def _scores(self, rows: Floats) -> Floats:
        from scipy.stats import rankdata

        return np.asarray(rankdata(rows, axis=1), dtype=np.float64)


def _rows_near_one(values: Matrix) -> Matrix:
    """Scale each row by a power of two, which is exact, so that its squares stay in range."""
    if isinstance(values, np.ndarray):
        scaled: Floats = np.ldexp(values, -np.frexp(np.abs(values).max(axis=1, keepdims=True))[1])
        return scaled
    exponents = np.frexp(abs(values).max(axis=1).toarray().ravel())[1]
    sparse = values.copy()
    sparse.data = np.ldexp(values.data, -np.repeat(exponents, np.diff(values.indptr)))
    return sparse
