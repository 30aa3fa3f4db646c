"""Missing values: finding them, and the ways to fill them."""

from weakref import WeakKeyDictionary

import numpy as np

from simnet.core.errors import SimnetError, listing
from simnet.core.matrices import as_dense, has_missing, stored
from simnet.core.table import Table
from simnet.core.types import Array, Floats, Ints, Matrix
from simnet.normalization.cells import cells_per_column
from simnet.normalization.neighbours import Donors

MISSING_CHOICES = ("neighbours", "median", "zero", "error")
#: A sparse table with more cells than this is not made dense to look for neighbours.
MOST_DENSE_CELLS = 2**25

_DONORS: WeakKeyDictionary[Table, Donors] = WeakKeyDictionary()


def way_to_fill(missing: str | None, table: Table) -> str:
    """Check the user's choice. Without one, it is neighbours, unless a cell needs a choice."""
    if missing is None and table.undetected and has_missing(table.values):
        raise SimnetError(table.undetected)
    way = "neighbours" if missing is None else str(missing).lower().replace("bors", "bours")
    if way not in MISSING_CHOICES:
        raise SimnetError(f"missing must be one of {listing(MISSING_CHOICES)}; got {missing!r}.")
    is_sparse, cells = not isinstance(table.values, np.ndarray), len(table) * len(table.features)
    return "median" if way == "neighbours" and is_sparse and cells > MOST_DENSE_CELLS else way


def donors_of(table: Table, values: Matrix) -> Donors:
    """A copy of a table's fitted rows. Its normalizations all share it, and its search."""
    rows, known = as_dense(values), _DONORS.get(table)
    if known is None or not np.array_equal(known.rows, rows, equal_nan=True):
        known = _DONORS[table] = Donors(np.array(rows, order="C"))
    return known


def missing_per_column(values: Matrix) -> Ints:
    """Count each column's missing values."""
    return cells_per_column(values, np.isnan(stored(values)))


def filled(values: Matrix, fillers: Floats) -> Matrix:
    """Copy a table, with each column's filler at its missing values."""
    if isinstance(values, np.ndarray):
        return np.where(np.isnan(values), fillers, values)
    result = values.copy()
    missing = np.isnan(result.data)
    result.data[missing] = fillers[result.indices[missing]]
    result.eliminate_zeros()
    return result


def with_blank_rows(values: Matrix, blank: Array) -> Matrix:
    """Put rows of NaN back where ``blank`` marks them."""
    width = values.shape[1]
    if isinstance(values, np.ndarray):
        result = np.full((len(blank), width), np.nan)
        result[~blank] = values
        return result
    from scipy.sparse import csr_array, vstack

    stacked = vstack([values, csr_array(np.full((1, width), np.nan))], format="csr")
    return stacked[np.where(blank, values.shape[0], np.cumsum(~blank) - 1)]
