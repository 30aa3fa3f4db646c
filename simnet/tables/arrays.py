"""Arrays, nested lists and sparse matrices as float64 values."""

import os
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import no_columns
from simnet.core.errors import SimnetError
from simnet.core.matrices import with_entries
from simnet.core.memory import require_memory
from simnet.core.table import Table
from simnet.core.types import Floats, Matrix, Sparse
from simnet.tables.checks import require_finite
from simnet.tables.sheet import array_features, column_names


def is_sparse(data: Any) -> bool:
    """Whether this is one of SciPy's sparse containers, without importing SciPy."""
    return any(kind.__module__.startswith("scipy.sparse") for kind in type(data).__mro__)


def as_matrix(data: Any) -> Matrix:
    """A float64 array, or a canonical CSR array. One that is already so is not copied."""
    values: Matrix = _sparse(data) if is_sparse(data) else _dense(data)
    if values.shape[1] == 0:
        raise SimnetError("The data has no numeric column. Give at least one feature.")
    return values


def matrix_table(data: Any, features: Any = None) -> Table:
    """Make a Table in which every column is a feature, and the rows are numbered."""
    values = as_matrix(data)
    rows, columns = values.shape
    names = list(array_features(columns)) if features is None else column_names(features)[0]
    require_finite(values, names, "row {}".format)
    return Table(np.arange(rows), None, None, no_columns(rows), values, names)


def complex_numbers(holder: str) -> SimnetError:
    """Make the error for complex input."""
    return SimnetError(
        f"{holder} holds complex numbers. Give their magnitudes, or their real and imaginary "
        "parts as separate features."
    )


def _check(array: Any) -> None:
    if array.ndim == 1:
        raise SimnetError(
            "The data has one dimension, but a table has two: a row for each entity and a column "
            "for each feature. For a single feature, use numpy.reshape(data, (-1, 1))."
        )
    if array.ndim != 2:
        raise SimnetError(
            f"The data has {array.ndim} dimensions, but a table has two. To give each entity one "
            "row, use data.reshape(len(data), -1)."
        )
    if array.dtype.kind == "c":
        raise complex_numbers("The data")


def _sparse(data: Any) -> Sparse:
    from scipy.sparse import csr_array

    _check(data)
    require_memory(64 * sum(data.shape), "A table of this shape", "Give fewer rows or columns.")
    values = csr_array(data if data.format == "csr" else data.astype(np.float64, copy=False))
    if not values.has_canonical_format:
        values = values.astype(np.float64)
        values.sum_duplicates()
    return with_entries(values, values.data.astype(np.float64, copy=False))


def _dense(data: Any) -> Floats:
    try:
        array = np.asarray(data)
    except ValueError:
        raise SimnetError(
            "The rows differ in length. Give each row one number for each feature, with NaN or "
            "None where a value is missing."
        ) from None
    if array.ndim == 0:
        hint = " To read a file, use read_table." if isinstance(data, str | os.PathLike) else ""
        raise SimnetError(
            "The data must be a Table, an array, a nested list, a sparse array, a data frame, an "
            f"AnnData or a graph with numeric node attributes; got {type(data).__name__}.{hint}"
        )
    _check(array)
    if np.ma.is_masked(data):
        array = np.where(data.mask, np.nan, array)
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    if array.dtype.kind not in "OUST":
        raise SimnetError(f"The data holds {array.dtype} values. Convert them to numbers.")
    cells = np.where(pd.isna(array), np.nan, array.astype(object))
    if any(issubclass(kind, complex | np.complexfloating) for kind in set(map(type, cells.flat))):
        raise complex_numbers("The data")
    try:
        return cells.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise SimnetError(
            f"An array or list must hold only numbers ({error}). Give a data frame to keep text "
            "beside them, or pass categories as labels=."
        ) from None
