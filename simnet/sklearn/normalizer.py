"""A normalization as a scikit-learn transformer."""

import re
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, spmatrix
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from simnet.core.matrices import shares_memory
from simnet.core.types import Array
from simnet.normalization import NORMALIZATIONS, NormalizationLike, fit_normalization
from simnet.sklearn.base import TableEstimator


class Normalizer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Fill missing values and normalize, by the statistics of the fitted rows alone.

    Sparse input stays sparse under the methods that keep zeros. A column with no value in the
    fitted rows is left out, and a row with no value at all comes out as NaN.

    Parameters
    ----------
    method
        A method string or object, or a mapping ``{column: method}``.
    missing
        What fills a missing value: ``"neighbours"``, ``"median"`` or ``"zero"``. ``"error"``
        refuses them.

    Attributes
    ----------
    normalization_
        What ``fit_normalization`` gives.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.sklearn.Normalizer("complement").fit([[0], [4]]).transform([[1]])
    array([[0.25, 0.75]])
    """

    def __init__(self, method: NormalizationLike = "spn", *, missing: str = "neighbours") -> None:
        self.method = method
        self.missing = missing

    def fit(self, X: Any, y: Any = None) -> Self:
        """Measure the statistics of ``X``. Only ``relevance`` uses ``y``, the categories."""
        learns = y is not None and NORMALIZATIONS.parse(self.method).learns
        self.normalization_ = fit_normalization(
            self._fitted_rows(X, 1),
            self.method,
            self.missing,
            labels=np.asarray(y) if learns else None,
        )
        return self

    def transform(self, X: Any) -> Any:
        """Normalize the rows of ``X``, into a new float64 array."""
        table = self._new_rows(X)
        values = self.normalization_.apply(table).values
        if shares_memory(values, table.values):
            values = values.copy()
        if isinstance(X, spmatrix) and not isinstance(values, np.ndarray):
            return csr_matrix(values)
        return values

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns that ``transform`` gives."""
        given = super().get_feature_names_out(input_features)
        names = self.normalization_.features
        if not hasattr(self, "feature_names_in_"):
            # An array's columns were fitted as x0, x1, ...; a pipeline supplies their names later.
            names = [re.sub(r"x(\d+)", lambda at: str(given[int(at[1])]), name) for name in names]
        return np.array(names, dtype=object)
