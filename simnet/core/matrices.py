"""What dense and sparse tables have in common."""

from typing import Any

import numpy as np

from simnet.core.types import Array, Floats, Ints, Matrix, Sparse

_LONG_ROW = 512


def stored(values: Matrix) -> Floats:
    """The array that holds a table's values."""
    return values if isinstance(values, np.ndarray) else values.data


def has_missing(values: Matrix) -> bool:
    """Look for a missing value in one pass, with no temporary."""
    return bool(np.isnan(stored(values).min(initial=0.0)))


def missing_per_row(values: Matrix) -> Ints:
    """Count each row's missing values."""
    if isinstance(values, np.ndarray):
        return np.asarray(np.count_nonzero(np.isnan(values), axis=1))
    return np.diff(np.flatnonzero(np.isnan(values.data)).searchsorted(values.indptr))


def largest_magnitude(values: Matrix) -> float:
    """The largest absolute value, found with no temporary."""
    return float(max(stored(values).max(initial=0), -stored(values).min(initial=0)))


def unit_for(magnitude: Any) -> Any:
    """A power of two near a size. Dividing by it is exact, and then no square overflows."""
    return np.ldexp(0.5, np.frexp(magnitude)[1])


def some_columns(values: Matrix, columns: Any) -> Matrix:
    """Take columns in any order. A sparse row's entries stay sorted, as the engine needs them."""
    if isinstance(values, np.ndarray):
        return values[:, columns]
    chosen: Sparse = values[:, columns]
    chosen.sort_indices()
    return chosen


def as_dense(values: Matrix) -> Floats:
    """The table as an array."""
    return values if isinstance(values, np.ndarray) else values.toarray()


def with_entries(values: Any, entries: Floats) -> Sparse:
    """A CSR table with other stored values. It shares the positions, unless some became 0."""
    from scipy.sparse import csr_array

    result: Sparse = csr_array((entries, values.indices, values.indptr), shape=values.shape)
    if not entries.all():
        result = result.copy()
        result.eliminate_zeros()
    return result


def shares_memory(first: Matrix, second: Matrix) -> bool:
    """Whether changing one table in place could change the other."""
    own, other = (getattr(values, "indices", values) for values in (first, second))
    return np.may_share_memory(own, other)


def side_by_side(pieces: list[Matrix], order: Ints) -> Matrix:
    """Join tables' columns in some order. The result is sparse if the widest piece is."""
    if isinstance(max(pieces, key=lambda piece: piece.shape[1]), np.ndarray):
        return np.hstack([as_dense(piece) for piece in pieces]).take(order, axis=1)
    from scipy.sparse import csr_array, hstack

    return some_columns(hstack([csr_array(piece) for piece in pieces], format="csr"), order)


def extremes(values: Matrix) -> tuple[Floats, Floats]:
    """Each column's minimum and maximum. Every column of a sparse table counts as holding a 0."""
    if isinstance(values, np.ndarray):
        return fold_rows(values, np.minimum, np.inf), fold_rows(values, np.maximum, -np.inf)
    low, high = np.zeros((2, values.shape[1]))
    np.minimum.at(low, values.indices, values.data)
    np.maximum.at(high, values.indices, values.data)
    return low, high


def fold_rows(values: Array, combine: np.ufunc, start: float | None = None) -> Floats:
    """Reduce an array to one row."""
    count, width = values.shape
    # NumPy pays for each row, so many short ones are first reduced as a few long ones.
    abreast = _LONG_ROW // max(width, 1)
    if abreast > 1 and count >= 4 * abreast and values.flags.c_contiguous:
        whole = count // abreast * abreast
        long = values[:whole].reshape(whole // abreast, abreast * width)
        long = combine.reduce(long, dtype=np.float64)
        values = np.concatenate([long.reshape(abreast, width), values[whole:]])
    return np.asarray(combine.reduce(values, dtype=np.float64, initial=start))
