"""Fit a normalization to some rows, and apply it to the same rows or to others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simnet.core.coding import counted_once
from simnet.core.columns import category_codes
from simnet.core.errors import SimnetError, counted, listing
from simnet.core.matrices import as_dense, has_missing, missing_per_row
from simnet.core.table import Table
from simnet.core.types import Array, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.family import NORMALIZATIONS, NormalizationLike
from simnet.normalization.gaps import Medians
from simnet.normalization.levels import fit_step
from simnet.normalization.matching import matched, new_rows
from simnet.normalization.missing import (
    donors_of,
    filled,
    missing_per_column,
    way_to_fill,
    with_blank_rows,
)
from simnet.normalization.neighbours import Donors
from simnet.tables import as_table


@dataclass(frozen=True, eq=False, repr=False)
class FittedNormalization:
    """A normalization with the statistics of the rows that it was fitted to. It can be pickled.

    ``fit_normalization`` makes one. To fill missing values from neighbours it keeps those rows, and
    so does its pickle.

    Attributes
    ----------
    missing
        What fills a missing value.

    Examples
    --------
    >>> import simnet as sn
    >>> fitted = sn.fit_normalization([[0, 1], [2, 5]], "minmax")
    >>> fitted.features, fitted.apply([[1, 2]]).values
    (['x0', 'x1'], array([[0.5 , 0.25]]))
    """

    missing: str
    _columns: Columns
    _not_features: frozenset[object]
    _medians: Medians | None
    _step: Step
    _donors: Donors | None = None
    _n_jobs: int | None = None
    _is_chosen: bool = True

    @property
    def method(self) -> Normalization:
        """The method, with what it took from the data filled in, such as clr's pseudocount."""
        return self._step.method

    @property
    def features(self) -> list[str]:
        """The names of the columns that ``apply`` gives."""
        return list(self._step.features)

    @property
    def chosen_missing(self) -> str | None:
        """``missing`` as it was given: None if it was left to the default."""
        return self.missing if self._is_chosen else None

    def copy_of(self, table: Table) -> Table:
        """A copy of the fitted table. Where its rows are kept here anyway, it shares them."""
        rows = None if self._donors is None else self._donors.rows
        is_dense = isinstance(table.values, np.ndarray)
        if rows is not None and is_dense and rows.shape == table.values.shape:
            return replace(table, values=rows)
        return table.copy()

    def read(self, data: Any) -> Table:
        """Some rows as a Table in which the fitted columns are features, coded as they were."""
        return new_rows(data, self._columns)

    def apply(self, data: Any) -> Table:
        """Fill the missing values of some rows and normalize them, by the fitted statistics alone.

        Features are matched by name where both tables have names, else by position. A row with no
        value at all comes out as NaN. The table's ``remarks`` say what was filled or left out.
        """
        table = matched(self.read(data), self._columns, self._not_features)
        values = table.values
        remarks = []
        if left_out := [repr(self._columns.given[at]) for at in self._columns.left_out]:
            remarks += [
                f"Left out {counted(len(left_out), 'column')} with no value: {listing(left_out)}."
            ]
        blank = None
        if has_missing(values):
            way_to_fill(self.chosen_missing, table)
            _allow_missing(values, self._columns, self.missing)
            values, blank = _without_blank_rows(values)
            values, remark = _fill(values, self._columns, self._donors, self._medians, self._n_jobs)
            remarks += remark
        if values.shape[0]:
            values = self._step.transform(values)
        else:
            values = np.empty((0, len(self.features)))
        if blank is not None and blank.any():
            values = with_blank_rows(values, blank)
            rows = counted(int(blank.sum()), "row has", "rows have")
            remarks += [f"{rows} no value at all. By id: {listing(table.ids[blank], 5)}."]
        return replace(
            table,
            values=values,
            features=self.features,
            remarks=(*table.remarks, *remarks),
            undetected=None,
            codings=(),
        )

    def __repr__(self) -> str:
        return f"<FittedNormalization: {self.method}, {counted(len(self.features), 'feature')}>"


def fit_normalization(
    data: Any,
    method: NormalizationLike = "spn",
    missing: str | None = None,
    *,
    labels: Any = None,
    n_jobs: int | None = None,
) -> FittedNormalization:
    """Measure a normalization's statistics on some rows, to apply it to those or to others.

    Parameters
    ----------
    data
        A Table, array, nested list, sparse array, pandas or Polars frame, or AnnData.
    method
        A method string or object, or a mapping ``{column: method}``.
    missing
        What fills a missing value: ``"neighbours"``, the default, takes the mean of the 7 most
        similar fitted rows that have it; ``"median"`` the column's median; ``"zero"`` 0.
        ``"error"`` refuses it. A column with no value is left out, and a row with none affects
        nothing.
    labels
        The categories, for a step that learns from them, as ``relevance`` does: a column name, or
        a value for each row. By default, a Table's own.
    n_jobs
        The number of threads that look for neighbours; by default, all cores.

    Examples
    --------
    >>> import simnet as sn
    >>> fitted = sn.fit_normalization([[1], [2], [3]], "standard")
    >>> fitted.apply([[5], [0]]).values[:, 0]
    array([ 3., -2.])
    """
    chosen = NORMALIZATIONS.parse(method)
    table = as_table(data, labels)
    way, values = way_to_fill(missing, table), table.values
    columns = Columns(list(table.features), (), table.codings)
    if incomplete := has_missing(values):
        _allow_missing(values, columns, way)
        empty = np.flatnonzero(missing_per_column(values) == len(table))
        columns = replace(columns, left_out=tuple(empty.tolist()))
        values, blank = _without_blank_rows(values[:, columns.kept] if len(empty) else values)
    if 0 in values.shape:
        raise SimnetError("The table has no values to normalize. Check how it was read.")
    donors, medians = None, None
    if way == "neighbours":
        donors = donors_of(table, values)
        medians = Medians.of(donors.rows, copy=False)
    elif way == "median":
        medians = Medians.of(values)
    if incomplete:
        values, _ = _fill(values, columns, donors, medians, n_jobs)
    not_features = frozenset([*table.attributes, table.label_name, table.id_name])
    if chosen.learns and table.labels is not None:
        codes, names = category_codes(table.labels[~blank] if incomplete else table.labels)
        columns = replace(columns, categories=codes if len(names) > 1 else None)
    step, columns = fit_step(chosen, values, columns), replace(columns, categories=None)
    return FittedNormalization(
        way, columns, not_features, medians, step, donors, n_jobs, missing is not None
    )


def _allow_missing(values: Matrix, columns: Columns, way: str) -> None:
    if way == "error":
        counts, once = missing_per_column(values), counted_once(columns.names, columns.codings)
        raise SimnetError(
            f"The table has {counted(int(counts[once].sum()), 'missing value')}, in "
            f"{columns.named(counts > 0)}. Fill them, or choose 'neighbours', 'median' or 'zero'."
        )


def _without_blank_rows(values: Matrix) -> tuple[Matrix, Array]:
    blank = missing_per_row(values) == values.shape[1]
    return (values[np.flatnonzero(~blank)] if blank.any() else values), blank


def _fill(
    values: Matrix,
    columns: Columns,
    donors: Donors | None,
    medians: Medians | None,
    n_jobs: int | None,
) -> tuple[Matrix, list[str]]:
    """Fill from the donors, and what they leave with the medians or with 0; say what was done."""
    once = counted_once(columns.names, columns.codings)
    counts, ways = missing_per_column(values), []
    if donors and counts.any():
        result = donors.fill(as_dense(values), n_jobs)
        values, before = result if isinstance(values, np.ndarray) else type(values)(result), counts
        counts = missing_per_column(values)
        ways.append(((before - counts)[once].sum(), "from the most similar rows"))
    if counts.any():
        values = filled(values, medians.covering(counts > 0) if medians else np.zeros(len(counts)))
        ways.append((counts[once].sum(), "with the column's median" if medians else "with 0"))
    done = [f"{counted(int(count), 'missing value')} {way}" for count, way in ways if count]
    return values, [f"Filled {', and '.join(done)}."] if done else []
