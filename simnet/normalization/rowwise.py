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
from simnet.normalization.cells import CellFormula, Cells, over_columns
from simnet.normalization.family import NORMALIZATIONS
from simnet.normalization.skewed import signed


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Total(Normalization):
    """Divide each row by the sum of its absolute values.

    A row of zeros stays as it is.

    Parameters
    ----------
    sum
        What each row is scaled to; by default, 1. scanpy's counts are usually scaled to 10000.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[1, 3], [10, -30]], "total")
    [[0.25, 0.75], [0.25, -0.75]]
    """

    name: ClassVar[str] = "total"
    is_fixed: ClassVar[bool] = True
    keeps_zeros: ClassVar[bool] = True
    leads_with_value: ClassVar[bool] = True
    sum: float | None = parameter(Number(above=0), None)

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return _shares if self.sum is None else self._scaled

    def _scaled(self, cells: Cells) -> Floats:
        return _shares(cells) * (self.sum or 1.0)


def _shares(cells: Cells) -> Floats:
    x = cells.x
    total = cells.over_row(np.add, np.abs(x))
    if (overflowed := np.isinf(total)).any():
        x = x * np.where(overflowed, 2.0**-64, 1.0)
        total = cells.over_row(np.add, np.abs(x))
    return x / np.where(total > 0, total, 1.0)


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Hellinger(Normalization):
    """Take the square root of each row's shares, for abundance tables.

    ``sqrt(x / Σx)``, which is ``total+sqrt``. The Euclidean distance is then Hellinger's.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[9, 16], [0, 5]], "hellinger")
    [[0.6, 0.8], [0.0, 1.0]]

    References
    ----------
    Legendre and Gallagher, *Ecologically meaningful transformations for ordination of species
    data*, Oecologia 129 (2001).
    """

    name: ClassVar[str] = "hellinger"
    is_fixed: ClassVar[bool] = True
    keeps_zeros: ClassVar[bool] = True

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return _roots_of_shares


def _roots_of_shares(cells: Cells) -> Floats:
    return signed(np.sqrt, Cells(_shares(cells)))


@NORMALIZATIONS.register
@dataclass(frozen=True)
class CLR(Normalization):
    """Centred log ratio of each row, for abundance tables.

    ``ln(x + pseudocount)`` minus the row's mean of the same. Negative values are an error.

    Parameters
    ----------
    pseudocount
        By default 0 for a table without zeros, and otherwise half its smallest positive value:
        0.5 for most counts. The fitted method records it.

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

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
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
