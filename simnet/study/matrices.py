"""Matrices that the user computed elsewhere, such as UniFrac, as similarities in a study's grid."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simnet.build.precomputed import square_table
from simnet.core.columns import distinct, no_columns
from simnet.core.errors import SimnetError, listing
from simnet.core.table import Table
from simnet.core.types import Ints, Matrix
from simnet.similarity import Precomputed, PrecomputedDistance


@dataclass(frozen=True)
class NamedMatrix(Precomputed):
    """A matrix of similarities among a study's rows, in their order."""

    label: str = field(kw_only=True)
    matrix: Matrix = field(kw_only=True, compare=False, repr=False)

    def among(self, rows: Ints) -> Matrix:
        return self.matrix if len(rows) == self.matrix.shape[0] else self.matrix[rows][:, rows]

    def as_table(self, table: Table) -> Table:
        """The matrix, named by the ids of the study's table."""
        ids = distinct(table.ids)
        return Table(ids, None, None, no_columns(len(ids)), self.matrix, list(map(str, ids)))

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True)
class NamedDistances(NamedMatrix):
    """The same for distances."""

    is_distance = True


def named_matrix(label: str, matrix: Matrix, method: Precomputed) -> NamedMatrix:
    kind = NamedDistances if method.is_distance else NamedMatrix
    return kind(method.d, label=label, matrix=matrix)


def rival_matrices(matrices: Any, table: Table) -> list[NamedMatrix]:
    """Check each matrix, and put it in the order of the table's rows."""
    if not isinstance(matrices, Mapping):
        raise SimnetError("matrices maps names to square matrices, as in {'unifrac': distances}.")
    return [_rival(str(name), data, table) for name, data in matrices.items()]


def _rival(name: str, data: Any, table: Table) -> NamedMatrix:
    if hasattr(data, "to_data_frame"):  # scikit-bio's DistanceMatrix.
        data = data.to_data_frame()
    try:
        method, square = _either(data)
    except SimnetError as error:
        raise SimnetError(f"In the matrix {name!r}: {error}") from None
    own, wanted = (
        pd.Index(distinct(ids), tupleize_cols=False).map(str) for ids in (square.ids, table.ids)
    )
    order = own.get_indexer(wanted)
    unnamed = any(pd.Index(one.ids).equals(pd.RangeIndex(len(one))) for one in (square, table))
    # Row numbers are no names, unless a frame's index holds them.
    if unnamed and len(own) == len(wanted) and (order.min() < 0 or not hasattr(data, "index")):
        order = np.arange(len(wanted))
    if order.min() < 0:
        raise SimnetError(
            f"The matrix {name!r}, of {len(own):,} rows such as {listing(own, 2)}, lacks the rows "
            f"{listing(wanted[order < 0], 3)}. Give it a row and a column for each of the table's."
        )
    return named_matrix(name, square.values[order][:, order], method)


def _either(data: Any) -> tuple[Precomputed, Table]:
    """Read a matrix as distances if its diagonal is least, and else as similarities."""
    method: Precomputed = Precomputed()
    try:
        return method, square_table(data, None, method)
    except SimnetError:
        method = PrecomputedDistance()
        return method, square_table(data, None, method)
