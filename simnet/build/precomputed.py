"""A matrix of similarities or distances that the user already has, checked before it is used."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError, listing
from simnet.core.matrices import as_dense, has_missing, largest_magnitude, stored
from simnet.core.table import Table
from simnet.core.types import Matrix
from simnet.similarity import Precomputed
from simnet.tables.containers import to_table
from simnet.tables.options import Options, texts

# What three printed decimals or float32 arithmetic may leave, as a share of the largest entry.
_ROUNDING = 0.002


def square_table(data: Any, labels: Any, method: Precomputed) -> Table:
    """The matrix as a symmetric Table, whose columns are matched to its rows by name."""
    options = Options()
    if isinstance(data, pd.DataFrame) and len(data.select_dtypes("number").columns) == len(data):
        # Every column is a node, also one that looks like a counter.
        options = Options(features=texts(data.select_dtypes("number").columns))
    table = _in_row_order(to_table(data, labels, options))
    values = _symmetric(table, method)
    tolerance = _ROUNDING * largest_magnitude(values)
    if method.is_distance:
        _require_distances(values, tolerance)
        if stored(values).min(initial=0) < 0:
            values = values.copy()
            np.maximum(stored(values), 0, out=stored(values))
    elif _looks_like_distances(values, tolerance):
        raise SimnetError(
            "The matrix holds its least values on the diagonal, as one of distances does. For "
            "distances, use 'precomputed-distance'. For similarities, put each row's similarity "
            "to itself, such as 1, on the diagonal."
        )
    return replace(table, values=values)


def _in_row_order(table: Table) -> Table:
    ids = [str(name) for name in table.ids]
    if table.features == ids:
        return table
    if len(table.features) <= len(ids) and {*table.features, *table.attributes} >= set(ids):
        return to_table(table, options=Options(features=tuple(ids)))
    # R changes names such as "a-1" in the header alone, which leaves the others in their places.
    shared = set(ids).intersection(table.features)
    moved = [a for a, b in zip(ids, table.features, strict=False) if a != b and a in shared]
    if moved and len(ids) == len(table.features) and list(table.ids) != list(range(len(ids))):
        raise SimnetError(
            f"The rows {listing([name for name in ids if name not in shared])} have no column of "
            "that name, and the others stand in another order. Name rows and columns alike."
        )
    return table


def _symmetric(table: Table, method: Precomputed) -> Matrix:
    matrix: Any = table.values
    height, width = matrix.shape
    if height != width:
        raise SimnetError(
            f"{method.name} takes a square matrix, and this one is {height:,} x {width:,}. For a "
            "table of features, choose another similarity."
        )
    if has_missing(matrix):
        raise SimnetError(
            f"{method.name} takes a matrix without missing values. Fill in both halves."
        )
    mismatch = abs(matrix - matrix.T)
    if (worst := mismatch.max()) > _ROUNDING * largest_magnitude(matrix):
        row, column = divmod(int(mismatch.argmax()), width)
        raise SimnetError(
            f"{method.name} takes a symmetric matrix, and row {table.ids[row]}, column "
            f"{table.ids[column]} holds {matrix[row, column]:g} against {matrix[column, row]:g} "
            "opposite. Make the two halves agree."
        )
    return table.values if worst == 0 else matrix / 2 + matrix.T / 2


def _require_distances(values: Matrix, tolerance: float) -> None:
    if stored(values).min(initial=0) < -tolerance:
        fault = "A distance cannot be negative."
    elif values.diagonal().min() > tolerance and values.diagonal().max() >= values.max():
        fault = "The matrix holds its largest value on the diagonal, where a distance is 0."
    else:
        return
    raise SimnetError(f"{fault} If these are similarities, use 'precomputed'.")


def _looks_like_distances(values: Any, tolerance: float) -> bool:
    """Whether the diagonal is least, in a matrix that is not a graph's with its absent edges."""
    count, least, largest = values.shape[0], values.min(), values.max()
    if least < -tolerance or least == largest or values.diagonal().max() > least + tolerance:
        return False
    # By the triangle inequality, no node lies at 0 from one end of the longest distance and near
    # the other. In a graph, most nodes are joined to neither end of the heaviest edge.
    ends = values[list(divmod(int(values.argmax()), count))]
    both = as_dense(ends)
    return not ((both.min(axis=0) <= 0) & (both.max(axis=0) < largest / 2)).any()
