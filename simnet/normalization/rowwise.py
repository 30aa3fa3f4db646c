"""Normalizations that remove each row's overall size."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.matrices import stored
from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.cells import Cells, Formula, over_columns
from simnet.normalization.family import NORMALIZATIONS


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Total(Normalization):
    """Divide each row by the sum of its absolute values.

    A row of zeros stays as it is.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[1, 3], [10, -30]], "total")
    [[0.25, 0.75], [0.25, -0.75]]
    """

    name: ClassVar[str] = "total"
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> Formula:
        return _shares


def _shares(cells: Cells) -> Floats:
    x = cells.x
    total = cells.over_row(np.add, np.abs(x))
    if (overflowed := np.isinf(total)).any():
        x = x * np.where(overflowed, 2.0**-64, 1.0)
        total = cells.over_row(np.add, np.abs(x))
    return x / np.where(total > 0, total, 1.0)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class CLR(Normalization):
    """Centred log ratio of each row, for abundance tables.

    ``ln(x + pseudocount)`` minus the row's mean of the same. By default the pseudocount is 0 for a
    table without zeros, and otherwise half its smallest positive value: 0.5 for most counts. The
    fitted method records it. Negative values are an error.

    Examples
    --------
    >>> import simnet as sn
    >>> str(sn.fit_normalization([[0, 1, 8], [2, 5, 3]], "clr").method)
    'clr:pseudocount=0.5'
    """

    name: ClassVar[str] = "clr"
    pseudocount: float | None = parameter(Number(at_least=0), None)

    def fit(self, values: Matrix, columns: Columns) -> Step:
        if self.pseudocount is not None:
            return super().fit(values, columns)
        pseudocount = 0.0
        if np.count_nonzero(stored(values)) < values.shape[0] * values.shape[1]:
            smallest = over_columns(
                values, np.minimum, lambda cells: np.where(cells.x > 0, cells.x, np.inf), np.inf
            ).min()
            pseudocount = smallest / 2 if np.isfinite(smallest) else 1.0
        return replace(self, pseudocount=pseudocount).fit(values, columns)

    def formula(self, values: Matrix, columns: Columns) -> Formula:
        self._check(stored(values), columns)
        return partial(self._log_ratios, columns)

    def _check(self, x: Floats, columns: Columns) -> None:
        lowest = x.min()
        if lowest < 0:
            raise SimnetError(
                f"clr needs abundances, but there are negative values in "
                f"{columns.named(x.min(axis=0) < 0)}. Choose total or log, which allow them."
            )
        if lowest == 0 and not self.pseudocount:
            raise SimnetError(
                f"clr has a pseudocount of 0, but there are zeros in "
                f"{columns.named(x.min(axis=0) == 0)}. Give one above 0, as in clr:pseudocount=0.5."
            )

    def _log_ratios(self, columns: Columns, cells: Cells) -> Floats:
        self._check(cells.x, columns)
        logs: Floats = np.log(cells.x + (self.pseudocount or 0.0))
        logs -= logs[:, :1].copy()  # An even row then gives exact zeros.
        logs -= cells.over_row(np.add, logs) / logs.shape[1]
        return logs
