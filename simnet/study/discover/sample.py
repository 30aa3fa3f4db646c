"""The rows that are studied, in a form that the order of rows and columns does not change."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from simnet.core.coding import sources
from simnet.core.table import Table
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints, Matrix
from simnet.study.networks import Builder

#: Choices are compared on at most this many rows.
SAMPLED_ROWS = 2000
_BLOCK_CELLS = 2**20


def on_sample(builder: Builder, drop_units: bool = False) -> tuple[Builder, Ints]:
    """Draw rows that have values, and sort them and the columns by a hash of their contents.

    Returns the study of those rows, and their positions. With ``drop_units``, each column becomes
    shares of its largest size, in single precision, so that a change of unit leaves no trace.
    """
    table = builder.table
    units = _largest(table.values)
    row_keys = np.full(len(table), builder.engine.seed % 2**64, np.uint64)
    column_keys = np.zeros(len(units), np.uint64)
    # The second round tells apart the columns that hold the same values in another order.
    for _ in range(2):
        column_keys = _hashed(table.values, units, row_keys, column_keys)[1]
        row_keys = _hashed(table.values, units, row_keys, column_keys)[0]
    present = np.flatnonzero(table.gaps < len(table.features))
    rows = _drawn(present[np.argsort(row_keys[present], kind="stable")], builder.engine.seed)
    studied = builder.on_rows(rows)
    return replace(studied, table=_sorted(studied.table, column_keys, units, drop_units)), rows


def first_copies(table: Table) -> Ints:
    """For each row, the position of the first that has the same values."""
    values = table.values
    if isinstance(values, np.ndarray):
        keys = [row.tobytes() for row in values + 0.0]
    else:
        parts = (np.split(one, values.indptr[1:-1]) for one in (values.indices, values.data))
        keys = [places.tobytes() + data.tobytes() for places, data in zip(*parts, strict=True)]
    firsts: dict[bytes, int] = {}
    return np.array([firsts.setdefault(key, row) for row, key in enumerate(keys)])


def _drawn(rows: Ints, seed: int) -> Ints:
    """Shuffle, since copies of a row share a hash and would be drawn together."""
    return np.random.default_rng(seed).permutation(rows)[:SAMPLED_ROWS]


def _sorted(table: Table, keys: Array, units: Floats, drop_units: bool) -> Table:
    # The features of a coded column stay side by side, and have no unit to drop.
    origins = np.array(sources(table.features, table.codings), object)
    _, firsts, owners = np.unique(origins, return_index=True, return_inverse=True)
    columns = np.argsort(keys[firsts[owners]], kind="stable")
    units = np.where(np.isin(origins, [coding.name for coding in table.codings]), 1, units)
    values = table.values[:, columns]
    if drop_units:
        values = _unitless(values, units[columns], float)
    if not isinstance(values, np.ndarray):
        values.sort_indices()
    return replace(table, values=values, features=[table.features[at] for at in columns])


def _largest(values: Matrix) -> Floats:
    largest = np.zeros(values.shape[1])
    if isinstance(values, np.ndarray):
        largest = np.fmax(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    else:
        np.fmax.at(largest, values.indices, np.abs(values.data))
    return np.where(largest > 0, largest, 1)


def _unitless(values: Matrix, units: Floats, kind: type) -> Matrix:
    if not isinstance(values, np.ndarray):
        shares = (values.data / units[values.indices]).astype(np.float32)
        return csr_array((shares.astype(kind), values.indices, values.indptr), values.shape)
    exact = values / units
    rounded: Floats = exact.astype(np.float32).astype(kind)
    if kind is float:
        # Rounding would erase a column that varies little beside its size, as a timestamp does.
        narrow = np.fmax.reduce(exact) - np.fmin.reduce(exact) < 1e-3
        rounded[:, narrow] = exact[:, narrow]
    return rounded


def _hashed(values: Matrix, units: Floats, rows: Array, columns: Array) -> tuple[Array, Array]:
    """Hash each cell with the keys of its row and column, and add those up both ways."""
    by_row, by_column = rows.copy(), columns.copy()
    for start, stop in blocks(len(rows), max(_BLOCK_CELLS * len(rows) // max(values.size, 1), 1)):
        cells = csr_array(_unitless(values[start:stop], units, np.float32)).tocoo()
        bits = np.nan_to_num(cells.data, nan=2).view(np.uint32)
        mixed = _mixed(_mixed(bits + rows[start + cells.row]) + columns[cells.col])
        mixed[cells.data == 0] = 0
        np.add.at(by_row, start + cells.row, mixed)
        np.add.at(by_column, cells.col, mixed)
    return by_row, by_column


def _mixed(keys: Array) -> Array:
    for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(odd)
    return np.asarray(keys ^ (keys >> np.uint64(31)))
