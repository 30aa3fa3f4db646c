"""The table of features that every network starts from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.coding import Coding, counted_once
from simnet.core.columns import align, distinct, find_column
from simnet.core.errors import SimnetError, counted
from simnet.core.matrices import as_dense, has_missing, missing_per_row
from simnet.core.provenance import Provenance
from simnet.core.types import Array, Ints, Matrix


@dataclass(frozen=True, eq=False, repr=False)
class Annotated:
    """What is known about each row or node, besides its numbers or edges."""

    ids: Array
    labels: Array | None
    label_name: str | None
    attributes: pd.DataFrame

    def column(self, column: Any, role: str = "labels") -> Array:
        """Get one value for each row, from a column's name or from the values themselves."""
        if isinstance(column, str):
            label = [] if self.label_name is None else [self.label_name]
            name = find_column(column, [*label, *self.attributes.columns])
            column = self.labels if name in label else self.attributes[name].to_numpy(dtype=object)
        return align(column, self.ids, role)


@dataclass(frozen=True, eq=False, repr=False)
class Table(Annotated):
    """Rows of numeric features, with what else is known about each row.

    ``table[mask]`` gives some of its rows, chosen by a boolean mask, positions or a slice. A row
    that is chosen twice gets a second id, as in ``a (2)``.

    Attributes
    ----------
    values
        float64, with NaN at missing values. A CSR array if the input was sparse.
    features
        The names of the columns of ``values``.
    ids
        Each row's id, as typed. The row numbers from 0 if the table has no ids.
    labels
        Each row's category, with None where it has none; None if the table has no categories.
    label_name, id_name
        The columns that the labels and the ids came from.
    attributes
        The other columns, in row order. They become node attributes.
    remarks
        What a user should know about how the table was read or changed.
    undetected
        Names a cell such as ``ND``, if there is one. It may mean a value too small to detect or
        one that was not measured, so nothing fills it until ``missing`` is given.
    codings
        How each column of text among the features was coded.
    provenance
        The file or the built-in data set that it was read from, for reports; otherwise None.

    Examples
    --------
    >>> import simnet as sn
    >>> table = sn.datasets.iris()
    >>> table[table.labels == "setosa"].values.shape
    (50, 4)
    """

    values: Matrix
    features: list[str]
    id_name: str | None = None
    remarks: tuple[str, ...] = ()
    undetected: str | None = None
    codings: tuple[Coding, ...] = ()
    provenance: Provenance | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Any) -> "Table":
        try:
            chosen = np.atleast_1d(np.arange(len(self))[rows])
        except IndexError as error:
            raise SimnetError(
                f"Choose rows by a mask of {len(self):,} booleans, positions or a slice ({error})."
            ) from None
        return replace(
            self,
            values=self.values[chosen],
            ids=distinct(self.ids[chosen]),
            labels=None if self.labels is None else self.labels[chosen],
            attributes=self.attributes.iloc[chosen].reset_index(drop=True),
        )

    def copy(self) -> "Table":
        """The same table with values of its own, which no change to the caller's array reaches."""
        return replace(self, values=self.values.copy())

    @property
    def gaps(self) -> Ints:
        """The number of missing values in each row. A row with no value lacks every feature."""
        if not has_missing(self.values):  # Much quicker than counting.
            return np.zeros(len(self), np.int64)
        counts = missing_per_row(self.values)
        if not self.codings:
            return counts
        once = self.values[:, np.flatnonzero(counted_once(self.features, self.codings))]
        return np.where(counts == len(self.features), counts, missing_per_row(once))

    def __repr__(self) -> str:
        return f"<Table: {self}>"

    def _repr_html_(self) -> str:
        from simnet.core.display import MOST_COLUMNS, MOST_ROWS, card

        top = self[:MOST_ROWS]
        numbers = top.values[:, :MOST_COLUMNS]
        dense = as_dense(numbers)
        named = [(self.id_name or "", top.ids), (self.label_name or "label", top.labels)]
        front = [pd.Series(values, name=name) for name, values in named if values is not None]
        features = pd.DataFrame(dense, columns=self.features[:MOST_COLUMNS])
        corner = pd.concat([*front, features], axis=1)
        shape = len(self), len(front) + len(self.features)
        return card("Table", str(self), table=corner, shape=shape, notes=self.remarks)

    def __str__(self) -> str:
        facts = [counted(len(self), "row"), counted(len(self.features), "feature")]
        if self.labels is not None:
            categories = len(set(self.labels) - {None})
            facts += [
                f"label {self.label_name!r} ({counted(categories, 'category', 'categories')})"
            ]
        if self.id_name is not None:
            facts += [f"id {self.id_name!r}"]
        return ", ".join([*facts, counted(int(self.gaps.sum()), "missing value")])
