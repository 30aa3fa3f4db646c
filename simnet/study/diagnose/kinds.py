"""Whether a table as a whole holds counts or compositions, or is wide."""

import numpy as np

from simnet.core.matrices import as_dense, stored
from simnet.core.table import Table
from simnet.core.types import Matrix
from simnet.normalization.cells import column_sums, over_columns

# So many whole numbers in a row are counts even if none is 0.
_MANY_FEATURES = 20
# Scales of cover, such as Domin's, and of ratings end here at the latest.
_HIGHEST_CLASS = 10


def holds_counts(table: Table) -> bool:
    """Whether the values are counts of one kind of thing, such as reads or individuals.

    Counts are whole and not negative, and have many features, or a zero in three of every four.
    Unlike ratings and cover classes, they pass 10 and share no ceiling. Unlike flags or ages, they
    vary at least as much as Poisson counts do.
    """
    values = table.values
    (rows, width), cells = values.shape, stored(values)
    if table.codings or width < 3 or rows < 2 or np.fmin.reduce(cells, axis=None, initial=0) < 0:
        return False
    if (cells[:100] % 1 > 0).any() or over_columns(values, np.add, lambda own: own.x % 1 > 0).any():
        return False
    has_zero = over_columns(values, np.add, lambda own: own.x != 0) < rows
    if width < _MANY_FEATURES and has_zero.mean() < 0.75:
        return False
    highest = over_columns(values, np.fmax, lambda own: own.x)
    used = highest > 0
    if not used.any() or not _HIGHEST_CLASS < highest[used].max() <= 2**53:
        return False
    known = rows - over_columns(values, np.add, lambda own: np.isnan(own.x))[used]
    sums, squares = column_sums(values, lambda own: (x := np.nan_to_num(own.x), x * x))[:, used]
    dispersions = (squares / sums - sums / known) * known / np.maximum(known - 1, 1)
    too_steady = dispersions < 1 - 3 * np.sqrt(2 / known)
    usual, high = np.quantile(highest[used], [0.5, 0.9])
    return bool(usual < high < highest.max() and too_steady.mean() <= 0.1)


def holds_compositions(table: Table) -> bool:
    """Whether the values are parts of a whole: not negative, with one total but for rounding."""
    values = table.values
    if table.codings or values.shape[1] < 2 or np.fmin.reduce(stored(values), None, initial=0) < 0:
        return False
    totals = np.asarray(values.sum(axis=1))
    complete = np.flatnonzero(np.isfinite(totals) & (totals > 0))
    if len(complete) < max(3, len(table) / 10):
        return False
    if np.ptp(totals[complete]) > 0.05 * totals[complete].min():
        return False
    # A large constant in every row steadies the totals too, but the parts do not make up for
    # each other.
    unit = totals[complete].max()
    parts: Matrix = values[complete[:: 1 + len(complete) * values.shape[1] // 10**6]]
    of_parts = np.var(as_dense(parts) / unit, axis=0).sum()
    return bool(np.var(totals[complete] / unit) < 0.05 * of_parts)


def is_wide(table: Table) -> bool:
    """Whether there are more features than rows and over 50 of them, or over 1,000 in any case."""
    return len(table.features) > min(max(len(table), 50), 1000)
