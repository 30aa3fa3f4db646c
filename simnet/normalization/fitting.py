"""Fit a normalization to some rows, and apply it to the same rows or to others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simnet.core.errors import SimnetError, counted, listing
from simnet.core.table import Table
from simnet.core.types import Array, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.family import NORMALIZATIONS, NormalizationLike
from simnet.normalization.gaps import (
    Medians,
    blank_rows,
    filled,
    gaps_per_column,
    has_gaps,
    with_blank_rows,
)
from simnet.tables import as_table

_MISSING = ("median", "zero", "error")


@dataclass(frozen=True, eq=False, repr=False)
class FittedNormalization:
    """A normalization with the statistics of the rows that it was fitted to. It can be pickled.

    ``fit_normalization`` makes one.
    """

    missing: str
    _columns: Columns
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
        table = as_table(data)
        values = _matched(table, self._columns)
        remarks = []
        if left_out := [repr(self._columns.given[at]) for at in self._columns.left_out]:
            remarks += [
                f"Left out {counted(len(left_out), 'column')} with no value: {listing(left_out)}."
            ]
        blank = None
        if has_gaps(values):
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
            remarks += [f"{counted(int(blank.sum()), 'row has', 'rows have')} no value at all."]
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
    if missing not in _MISSING:
        raise SimnetError(f"missing must be one of {listing(_MISSING)}; got {missing!r}.")
    table = as_table(data)
    values, columns = table.values, Columns(list(table.features))
    if gapped := has_gaps(values):
        _allow_gaps(values, columns, missing)
        empty = np.flatnonzero(gaps_per_column(values) == len(table))
        columns = Columns(columns.given, tuple(empty.tolist()))
        values, _ = _without_blank_rows(values[:, columns.kept] if len(empty) else values)
    if 0 in values.shape:
        raise SimnetError("The table has no values to normalize. Check how it was read.")
    medians = Medians.of(values) if missing == "median" else None
    if gapped:
        values, _ = _fill(values, medians)
    return FittedNormalization(missing, columns, medians, chosen.fit(values, columns))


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


def _matched(table: Table, columns: Columns) -> Matrix:
    """The table's values in the columns that were fitted, in their order."""
    given, found = columns.given, list(table.features)
    if found != given and _are_names(found) and _are_names(given):
        position = {name: at for at, name in enumerate(found)}
        known = set(given)
        absent = [repr(name) for name in columns.names if name not in position]
        extra = [repr(name) for name in found if name not in known]
        if absent or extra:
            faults = [f"lack {listing(absent)}"] * bool(absent)
            faults += [f"also have {listing(extra)}"] * bool(extra)
            raise SimnetError(
                f"The features are not those that were fitted: these rows {' and '.join(faults)}. "
                "Give the same columns, in any order."
            )
        return table.values[:, [position[name] for name in columns.names]]
    if len(found) != len(given):
        raise SimnetError(
            f"These rows have {counted(len(found), 'feature')}, and the fitted rows had "
            f"{len(given):,}. Give the same columns."
        )
    return table.values[:, columns.kept] if columns.left_out else table.values


def _are_names(features: list[str]) -> bool:
    """Whether these are the user's names, and not those that a bare array is given."""
    return features != as_table(np.zeros((2, len(features)))).features
