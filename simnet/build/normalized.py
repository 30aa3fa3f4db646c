"""The rows of a table after normalization: the points whose similarities are measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from simnet.core.columns import no_columns, object_array
from simnet.core.errors import SimnetError, counted
from simnet.core.matrices import shares_memory
from simnet.core.network import Origin, Transformation
from simnet.core.table import Table
from simnet.core.types import Ints, Matrix
from simnet.normalization import NormalizationLike, fit_normalization
from simnet.similarity import Similarity


@dataclass(frozen=True, eq=False)
class Normalized:
    """A table after normalization.

    ``missing`` counts the values that each row lacked before they were filled. ``fitted`` is None
    where new rows cannot be added.
    """

    table: Table
    missing: Ints
    method: str
    fitted: Transformation | None = None

    @classmethod
    def of(
        cls,
        table: Table,
        method: NormalizationLike,
        missing: str | None = None,
        n_jobs: int | None = None,
    ) -> "Normalized":
        require_two(len(table))
        return cls.by(fit_normalization(table, method, missing, n_jobs=n_jobs), table)

    @classmethod
    def by(cls, fitted: Transformation, table: Table) -> "Normalized":
        result = fitted.apply(table)
        # What is fitted must not change when the caller's array does.
        if shares_memory(result.values, table.values):
            result = result.copy()
        return cls(result, table.gaps, str(fitted.method), fitted)

    @cached_property
    def present(self) -> Ints:
        """The rows that have any value. The others stay as nodes without edges."""
        filled = self.missing.any() and self.fitted is not None
        return np.flatnonzero(self.table.gaps == 0) if filled else np.arange(len(self.table))

    @cached_property
    def values(self) -> Matrix:
        """The values of the rows that are present, in row-major order."""
        values = self.table.values
        values = values if len(self.present) == len(self.table) else values[self.present]
        return np.ascontiguousarray(values) if isinstance(values, np.ndarray) else values

    def origin(self, similarity: Similarity) -> Origin | None:
        """What a network of these rows keeps, so that new rows can be placed in it."""
        if self.fitted is None:
            return None
        return Origin(self.fitted, self.values, self.present, similarity)

    def transposed(self) -> "Normalized":
        """The same values, with a row for each feature."""
        table, values = self.table, self.values.T
        features = Table(
            ids=object_array(table.features),
            labels=None,
            label_name=None,
            attributes=no_columns(len(table.features)),
            values=values if isinstance(values, np.ndarray) else csr_array(values),
            features=[str(row) for row in table.ids[self.present]],
            remarks=table.remarks,
        )
        return Normalized(features, np.zeros(len(features), np.int64), self.method)


def require_two(count: int) -> None:
    if count < 2:
        raise SimnetError(
            f"A network needs at least two rows with values, and this table has "
            f"{counted(count, 'row')}. Check which way round it is."
        )
