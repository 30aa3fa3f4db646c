"""Weights learnt from the labels: how much of each feature's variance lies between categories."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.matrices import as_dense, extremes
from simnet.core.parameters import Number, parameter
from simnet.core.threads import blocks
from simnet.core.types import Floats, Ints, Matrix
from simnet.normalization.base import Columns, Normalization
from simnet.normalization.cells import CellFormula
from simnet.normalization.composite import multiplied
from simnet.normalization.family import NORMALIZATIONS

_BLOCK_CELLS = 2**22


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Relevance(Normalization):
    """Weigh each feature by the share of its variance that lies between the categories.

    The weight is ``(η²)^power``, scaled so that the weights' root mean square is 1, where ``η²`` is
    the between-category sum of squares over the total. Put it last, after a step that makes the
    features' scales alike.

    The rows that it learnt from look better separated than new ones will, even on noise.
    ``compare`` allows for that.

    Parameters
    ----------
    power
        A larger one leaves more of the weight to the best features.

    Examples
    --------
    >>> import simnet as sn
    >>> rows = [[0, 5], [0, 7], [1, 5], [1, 7]]
    >>> fitted = sn.fit_normalization(rows, "relevance", labels=["a", "a", "b", "b"])
    >>> fitted.apply([[1, 1]]).values.round(3)
    array([[1.414, 0.   ]])
    """

    name: ClassVar[str] = "relevance"
    keeps_zeros: ClassVar[bool] = True
    keeps_scales: ClassVar[bool] = True
    power: float = parameter(Number(above=0), 1.0)

    @property
    def learns(self) -> bool:
        return True

    def weights(self, shares: Floats) -> Floats:
        """The weights for the features' ``η²``. If none tells the categories apart, all are 1."""
        if not shares.any():
            return np.ones(len(shares))
        powers = (shares / shares.max()) ** self.power
        return np.asarray(powers / np.sqrt(np.mean(np.square(powers))))

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        if columns.categories is None:
            raise SimnetError(
                "relevance learns from at least two categories. Give labels (--label), or leave "
                "this step out."
            )
        return partial(multiplied, self.weights(eta_squared(values, columns.categories)))


def eta_squared(values: Matrix, codes: Ints) -> Floats:
    """Each column's share of variance between categories; 0 if constant. -1 is no category."""
    from scipy.sparse import csc_array

    if not (codes >= 0).all():
        values, codes = values[np.flatnonzero(codes >= 0)], codes[codes >= 0]
    count, shares = len(codes), np.zeros(values.shape[1])
    if count < 2:
        return shares
    sizes = np.bincount(codes)
    members = csc_array((np.ones(count), codes, np.arange(count + 1)), (len(sizes), count))
    for start, stop in blocks(len(shares), 1 + _BLOCK_CELLS // count):
        part = centred(as_dense(values[:, start:stop]))
        between = (1 / np.maximum(sizes, 1)) @ np.square(np.asarray(members @ part))
        total = np.einsum("ij,ij->j", part, part)
        shares[start:stop] = between / np.where(total > 0, total, np.inf)
    # What is left where the categories' means are equal is rounding.
    return np.where(shares > 1e-20, np.minimum(shares, 1), 0)


def centred(values: Floats) -> Floats:
    """Columns less their means, each in a unit in which no square overflows. Constants become 0."""
    low, high = extremes(values)
    scaled = np.ldexp(values, -np.frexp(np.maximum(high, -low))[1])
    scaled -= scaled[0].copy()
    scaled -= np.einsum("ij->j", scaled) / len(scaled)
    return np.asarray(scaled)
