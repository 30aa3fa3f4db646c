"""Principal components, which sum up a wide table in a few features."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from simnet.core.errors import SimnetError, counted
from simnet.core.matrices import as_dense, largest_magnitude, stored, unit_for
from simnet.core.parameters import Number, parameter
from simnet.core.threads import blocks
from simnet.core.types import Floats, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.family import NORMALIZATIONS

_BLOCK_CELLS = 2**22
# Up to so many rows or features, a square of them is decomposed sooner than ARPACK converges.
_LARGEST_SQUARE = 4096
_ROUNDING = 1e-10


@NORMALIZATIONS.register
@dataclass(frozen=True)
class PCA(Normalization):
    """Replace the features by their first principal components, centred and not whitened.

    ``(x - mean) · W``, where the columns of W are the covariance's leading eigenvectors, each with
    its largest entry positive, as in scikit-learn. A sparse table is never made dense whole.
    Components past the table's rank are 0.

    Parameters
    ----------
    count
        How many components; by default 50, or as many as the table has.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> sn.normalize(np.array([[0, 0], [3, 4], [6, 8]]), "pca:1").round(9).ravel() + 0
    array([-5.,  0.,  5.])
    """

    name: ClassVar[str] = "pca"
    keeps_scales: ClassVar[bool] = True
    leads_with_value: ClassVar[bool] = True
    count: int | None = parameter(Number(at_least=1, whole=True), None)

    def fit(self, values: Matrix, columns: Columns) -> Step:
        rows, width = values.shape
        count = self.count or min(50, rows, width)
        if count > min(rows, width):
            raise SimnetError(
                f"{self} asks for more components than a table of {counted(rows, 'row')} and "
                f"{counted(width, 'feature')} has. Choose at most {min(rows, width):,}."
            )
        unit = float(unit_for(largest_magnitude(values)))
        is_dense = isinstance(values, np.ndarray)
        scaled: Any = np.divide(stored(values), unit, order="C") if is_dense else values / unit
        mean = np.asarray(scaled.mean(axis=0))
        axes = _axes(scaled, mean, count)
        axes *= np.where(axes[np.abs(axes).argmax(axis=0), range(count)] < 0, -1, 1)
        # Past the table's rank there is only rounding, which a later step would scale up.
        spreads = np.ptp(scaled @ axes, axis=0)
        axes[:, spreads <= _ROUNDING * spreads.max()] = 0
        names = [f"PC{number + 1}" for number in range(count)]
        return Step(PCA(count), names, partial(_projected, mean * unit, np.ascontiguousarray(axes)))


def _axes(values: Matrix, mean: Floats, count: int) -> Floats:
    """The leading eigenvectors of the covariance, as columns."""
    from scipy.linalg import eigh, qr
    from scipy.linalg.blas import dsyrk

    rows, width = values.shape
    if min(rows, width) > _LARGEST_SQUARE and count < min(rows, width):
        from sklearn.decomposition import PCA

        fitted = PCA(count, svd_solver="arpack", random_state=0).fit(values)
        return np.asarray(fitted.components_.T)
    # The smaller of the two squares of the centred table has the same leading eigenvalues.
    side = min(rows, width)
    spans = blocks(max(rows, width), 1 + _BLOCK_CELLS // side)
    wide: Any = None
    if width > rows:
        wide = values.T if isinstance(values, np.ndarray) else values.T.tocsr()

    def block(start: int, stop: int) -> Floats:
        if wide is None:
            return as_dense(values[start:stop]) - mean
        return as_dense(wide[start:stop]) - mean[start:stop, None]

    square = np.zeros((side, side), order="F")
    for span in spans:  # This fills the upper half only, in half the time.
        dsyrk(1.0, block(*span).T, beta=1.0, c=square, overwrite_c=True)
    leading = (side - count, side - 1)
    vectors: Floats = eigh(square, lower=False, subset_by_index=leading)[1][:, ::-1]
    if wide is None:
        return vectors
    return np.asarray(qr(np.vstack([block(*span) @ vectors for span in spans]), mode="economic")[0])


def _projected(mean: Floats, axes: Floats, values: Matrix) -> Floats:
    from scipy.sparse import csr_array

    # Unlike BLAS, a sparse product sums each row in one order, so equal rows stay equal.
    if not isinstance(values, np.ndarray):
        return np.asarray(values @ axes - mean @ axes)
    spans = blocks(len(values), 1 + _BLOCK_CELLS // len(mean))
    return np.vstack([np.asarray(csr_array(values[slice(*s)] - mean) @ axes) for s in spans])
