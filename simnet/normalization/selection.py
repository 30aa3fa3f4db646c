"""Steps that keep some of the features, and leave their values as they are."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.matrices import largest_magnitude, unit_for
from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats, Ints, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.cells import Cells, column_sums, over_columns
from simnet.normalization.family import NORMALIZATIONS

_MOST_BINS, _FEWEST_IN_BIN = 20, 50


@dataclass(frozen=True)
class Selection(Normalization):
    """A step whose subclass says, in ``kept``, which features stay."""

    keeps_zeros: ClassVar[bool] = True
    keeps_scales: ClassVar[bool] = True
    leads_with_value: ClassVar[bool] = True

    def kept(self, values: Matrix) -> Ints:
        """The positions of the features that stay, in rising order."""
        raise NotImplementedError

    def fit(self, values: Matrix, columns: Columns) -> Step:
        kept = self.kept(values)
        return Step(self, [columns.names[at] for at in kept], partial(_only, kept))


def _only(kept: Ints, values: Matrix) -> Matrix:
    return values.take(kept, axis=1) if isinstance(values, np.ndarray) else values[:, kept]


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Prevalent(Selection):
    """Keep the features that are not 0 in at least some share of the rows.

    Parameters
    ----------
    share
        The least share of the rows.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.fit_normalization([[3, 0, 1], [5, 0, 0], [0, 2, 4]], "prevalent:0.5").features
    ['x0', 'x2']
    """

    name: ClassVar[str] = "prevalent"
    share: float = parameter(Number(at_least=0, at_most=1), 0.1)

    def kept(self, values: Matrix) -> Ints:
        shares = prevalence(values) / values.shape[0]
        if shares.max() < self.share:
            raise SimnetError(
                f"{self} keeps no feature: the most prevalent is in a share of {shares.max():.3g} "
                "of the rows. Choose a smaller share, and put this step before any that centres."
            )
        return np.flatnonzero(shares >= self.share)


def prevalence(values: Matrix) -> Ints:
    """For each feature, the number of rows in which it is neither 0 nor missing."""
    return over_columns(values, np.add, lambda cells: np.abs(cells.x) > 0).astype(np.int64)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Variable(Selection):
    """Keep the features that vary most for their mean.

    A feature's dispersion is ``ln(variance / mean |x|)``. The features are put in up to 20 bins of
    like means, of at least 50 each, and ranked by how far their dispersion lies above their bin's
    median, in its median absolute deviations. A constant feature is never kept.

    Parameters
    ----------
    count
        How many features to keep, at most.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.fit_normalization([[100, 1, 5], [110, 9, 5], [90, 2, 6]], "variable:1").features
    ['x1']

    References
    ----------
    Zheng and others, *Massively parallel digital transcriptional profiling of single cells*,
    Nature Communications 8 (2017).
    """

    name: ClassVar[str] = "variable"
    count: int = parameter(Number(at_least=1, whole=True), 2000)

    def kept(self, values: Matrix) -> Ints:
        sizes, variances = _moments(values)
        varying = np.flatnonzero(variances > 0)
        if not len(varying):
            raise SimnetError(f"{self} keeps no feature, since all are constant. Check the table.")
        sizes = sizes[varying]
        scores = np.log(variances[varying] / sizes)
        # Equal means share a bin, so that the order of the columns decides nothing.
        shares = np.linspace(0, 1, np.clip(len(sizes) // _FEWEST_IN_BIN, 1, _MOST_BINS) + 1)
        bins = np.searchsorted(np.quantile(sizes, shares[1:-1]), sizes)
        for members in (bins == own for own in np.unique(bins)):
            excess = scores[members] - np.median(scores[members])
            scores[members] = excess / (np.median(np.abs(excess)) or 1.0)
        return np.sort(varying[np.argsort(-scores, kind="stable")[: self.count]])


def _moments(values: Matrix) -> tuple[Floats, Floats]:
    """Each column's mean magnitude and variance, in a unit in which no square overflows."""
    count, unit = values.shape[0], unit_for(largest_magnitude(values))
    sums, sizes = column_sums(values, lambda cells: (cells.x / unit, np.abs(cells.x) / unit))
    means = sums / count

    def deviations(cells: Cells) -> tuple[Floats, Floats]:
        return np.square(cells.x / unit - cells.by_column(means)), np.ones_like(cells.x)

    squares, seen = column_sums(values, deviations)  # A sparse table's zeros are not seen.
    variances = (squares + (count - seen) * means**2) / count
    # What is left of a constant column is the rounding of its mean.
    return sizes / count, np.where(variances > (1e-14 * means) ** 2, variances, 0.0)
