"""What the estimators share: scikit-learn's input checks, ending in a Table."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from simnet.core.table import Table
from simnet.tables.arrays import matrix_table


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """Every column of ``X`` is a feature, as everywhere in scikit-learn. NaN is a missing value."""

    missing: str

    def _fitted_rows(self, X: Any, fewest: int) -> Table:
        return self._table(X, reset=True, ensure_min_samples=fewest)

    def _new_rows(self, X: Any) -> Table:
        check_is_fitted(self)
        return self._table(X, reset=False)

    def _table(self, X: Any, **checks: Any) -> Table:
        finite = True if self.missing == "error" else "allow-nan"
        values = validate_data(
            self, X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=finite, **checks
        )
        return matrix_table(values, features=getattr(self, "feature_names_in_", None))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.missing != "error"
        return tags
