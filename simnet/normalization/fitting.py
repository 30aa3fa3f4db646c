"""Fit a normalization to some rows, and apply it to the same rows or to others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simnet.core.errors import SimnetError, counted, listing
from simnet.core.matrices import has_missing
from simnet.core.table import Table
from simnet.core.types import Array, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.family import NORMALIZATIONS, NormalizationLike
from simnet.normalization.gaps import (
    Medians,
    blank_rows,
    filled,
    gaps_per_column,
    with_blank_rows,
)
from simnet.normalization.matching import matched
from simnet.tables import as_table

MISSING_CHOICES = ("median", "zero", "error")


@dataclass(frozen=True, eq=False, repr=False)
class FittedNormalization:
    """A normalization with the statistics of the rows that it was fitted to. It can be pickled.

    ``fit_normalization`` makes one.
    """

    missing: str
    _columns: Columns
    _not_features: frozenset[object]
    _medians: Medians | None
    _step: Step

    @property
    def method(self) -> Normalization:
        """The method, with what it took from the data filled in, such as clr's pseudocount."""
        return self._step.method

    @property
    def features(self) -> list[str]:
        """The names of the columns that ``apply`` gives."""
        return list(self._step.features)

    def apply(self, data: Any) -> Table:
        """Fill the gaps in some rows and normalize them, by the fitted statistics alone.

        Features are matched by name where both tables have names, else by position. A row with no
        value at all comes out as NaN. The table's ``remarks`` say what was filled or left out.
        """
        table = matched(as_table(data), self._columns, self._not_features)
        values = table.values
        remarks = []
        if left_out := [repr(self._columns.given[at]) for at in self._columns.left_out]:
            remarks += [
                f"Left out {counted(len(left_out), 'column')} with no value: {listing(left_out)}."
            ]
        blank = None
        if has_missing(values):
            _allow_gaps(values, self._columns, self.missing)
            values, blank = _without_blank_rows(values)
            values, count = _fill(values, self._medians)
            if count:
                filler = "0" if self._medians is None else "the column's median"
                remarks += [f"Filled {counted(count, 'gap')} with {filler}."]
        if values.shape[0]:
            values = self._step.transform(values)
        else:
            values = np.empty((0, len(self.features)))
        if blank is not None and blank.any():
            values = with_blank_rows(values, blank)
            rows = counted(int(blank.sum()), "row has", "rows have")
            remarks += [f"{rows} no value at all: {listing(table.ids[blank], 5)}."]
        return replace(
            table, values=values, features=self.features, remarks=(*table.remarks, *remarks)
        )

    def __repr__(self) -> str:
        return f"<FittedNormalization: {self.method}, {counted(len(self.features), 'feature')}>"


def fit_normalization(
    data: Any, method: NormalizationLike = "spn", missing: str = "median"
) -> FittedNormalization:
    """Measure a normalization's statistics on some rows, to apply it to those or to others.

    Parameters
    ----------
    data
        A Table, array, nested list, sparse array, pandas or Polars frame, or AnnData.
    method
        A method string or object, or a mapping ``{column: method}``.
    missing
        What fills a gap: ``"median"``, of the column's fitted rows, or ``"zero"``. ``"error"``
        refuses gaps. A column with no value is left out, and a row with none affects nothing.

    Examples
    --------
    >>> import simnet as sn
    >>> fitted = sn.fit_normalization([[1], [2], [3]], "standard")
    >>> fitted.apply([[5], [0]]).values[:, 0]
    array([ 3., -2.])
    """
    chosen = NORMALIZATIONS.parse(method)
    check_missing(missing)
    table = as_table(data)
    values, columns = table.values, Columns(list(table.features))
    if gapped := has_missing(values):
        _allow_gaps(values, columns, missing)
        empty = np.flatnonzero(gaps_per_column(values) == len(table))
        columns = Columns(columns.given, tuple(empty.tolist()))
        values, _ = _without_blank_rows(values[:, columns.kept] if len(empty) else values)
    if 0 in values.shape:
        raise SimnetError("The table has no values to normalize. Check how it was read.")
    medians = Medians.of(values) if missing == "median" else None
    if gapped:
        values, _ = _fill(values, medians)
    not_features = frozenset([*table.attributes, table.label_name, table.id_name])
    return FittedNormalization(missing, columns, not_features, medians, chosen.fit(values, columns))


def check_missing(missing: str) -> None:
    """Refuse an unknown way to treat gaps."""
    if missing not in MISSING_CHOICES:
        raise SimnetError(f"missing must be one of {listing(MISSING_CHOICES)}; got {missing!r}.")


def _allow_gaps(values: Matrix, columns: Columns, missing: str) -> None:
    if missing == "error":
        gaps = gaps_per_column(values)
        raise SimnetError(
            f"The table has {counted(int(gaps.sum()), 'gap')}, in {columns.named(gaps > 0)}. "
            "Fill them, or set missing to 'median' or 'zero'."
        )


def _without_blank_rows(values: Matrix) -> tuple[Matrix, Array]:
    blank = blank_rows(values)
    return (values[np.flatnonzero(~blank)] if blank.any() else values), blank


def _fill(values: Matrix, medians: Medians | None) -> tuple[Matrix, int]:
    gaps = gaps_per_column(values)
    if not gaps.any():
        return values, 0
    fillers = np.zeros(len(gaps)) if medians is None else medians.covering(gaps > 0)
    return filled(values, fillers), int(gaps.sum())
