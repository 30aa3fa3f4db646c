"""Replicates that only the order of the rows shows: rows that are like the next one in the table.

Two rows' *nearness* is the share of the other rows of their category that lie nearer to the first
than the second does. Among independent rows it averages a half, whatever their order.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from simnet.build.normalized import Normalized
from simnet.core.jit import kernel
from simnet.core.table import Table
from simnet.core.types import Floats, Ints
from simnet.engine import Engine, FeaturePairs, Pairs, StoredPairs
from simnet.similarity import Manhattan
from simnet.study.compare.design import Design
from simnet.study.compare.drivers import column_codes
from simnet.study.matrices import NamedMatrix
from simnet.study.networks import members
from simnet.tables import take_column

# Rows are replicates if their mean nearness to the next is under this. Pairs of twins have 0.25.
_REPLICATES = 0.3
# So have two large clusters in a category, which are no subjects. Three or more come under this.
_THREE_SETS, _LARGE = 0.2, 20
# By so many standard errors, the mean must first fall short of a half, and then still.
_SURELY, _STILL = 2.5, 2.0
# The nearness of near-equal rows, and how far from chance to always a class must repeat.
_TWINS, _IN_RUNS = 0.07, 0.25
_OTHERS, _LAGS, _LONGEST = 16, 8, 1000
_MOST_REPEATS = 12
# A column that holds this many rows for each value and category marks batches, not subjects.
_BATCH, _MOST_COLUMNS = 10, 20
# A large table is first tried in so many stretches of so many rows.
_STRETCHES, _STRETCH = 20, 100


class Runs(NamedTuple):
    """A number for each set of rows, and whether those are replicates or only somewhat alike."""

    codes: Ints
    are_replicates: bool


def find_runs(
    table: Table, design: Design, missing: str | None, shares: bool, matrix: NamedMatrix | None
) -> Runs | None:
    """None if the order shows nothing. ``shares`` says that a row's total is no part of it."""
    rows = np.flatnonzero(design.labelled & (table.gaps < len(table.features)))
    everyone, classes = np.arange(len(rows)), design.classes[rows]

    def pairs_of(chosen: Ints) -> Pairs:
        if matrix is None:
            return _pairs(table[rows[chosen]], classes[chosen], missing, shares)
        return StoredPairs(matrix.among(rows[chosen]), matrix, 1)

    def found(sets: Ints, are_replicates: bool) -> Runs:
        codes = len(rows) + np.arange(len(table))
        codes[rows] = sets
        return Runs(pd.factorize(codes)[0], are_replicates)

    if len(rows) < 8:
        return None
    starts = np.linspace(0, max(len(rows) - _STRETCH, 0), _STRETCHES).astype(int)
    tried = np.unique((starts[:, None] + np.arange(_STRETCH)).clip(0, len(rows) - 1))
    pairs = pairs_of(tried)
    # Rows that were sorted by batch or sex are alike for that reason, and no other.
    divisions = [classes, *islice(_with_batches(table, rows, classes), _MOST_COLUMNS)]
    nearnesses = [
        _Order.of(pairs, own[tried]).at_breaks(np.arange(len(tried))) for own in divisions
    ]
    least = int(np.argmin([_errors(own) for own in nearnesses]))
    is_alike = _errors(nearnesses[least]) > _SURELY
    # Where the category changes, the next row is no replicate, and counts as a half.
    mean = 0.5 + (nearnesses[least] - 0.5).sum() / len(tried)
    are_replicates = is_alike and mean < _REPLICATES
    for repeats in range(_MOST_REPEATS, 1, -1):
        # The whole series of subjects, measured again further down.
        period, rest = divmod(len(rows), repeats)
        if are_replicates or rest or (classes[period:] != classes[:-period]).any():
            continue
        first = np.arange(0, len(rows) - period, 1 + len(rows) // (2 * len(tried)))
        both = np.union1d(first, first + period)
        order = _Order.of(pairs_of(both), classes[both])
        nearness = order.nearness(both.searchsorted(first), both.searchsorted(first + period))
        # One error more, since several periods are tried.
        if _errors(nearness) > _SURELY + 1 and nearness.mean() < _REPLICATES:
            return found(everyone % period, True)
    # A mild likeness misleads only where the categories come in runs too.
    are_twins = is_alike and nearnesses[least].mean() < _TWINS
    if not (are_replicates or are_twins or (is_alike and _come_in_runs(classes))):
        return None
    order = _Order.of(pairs if len(tried) == len(rows) else pairs_of(everyone), divisions[least])
    if are_replicates:
        sets = order.replicates()
        if mean < _THREE_SETS or np.median(np.bincount(sets)[sets]) < _LARGE:
            return found(sets, True)
    return found(order.joined(everyone, _LAGS), False)


def marks_replicates(table: Table, feature: str, design: Design, missing: str | None) -> bool:
    """Whether rows that share a feature's value are more alike than rows one value apart.

    A subject's number does that. A measurement does not, since its next value is nearly the same.
    """
    if len(table.features) < 2:
        return False
    others, column = take_column(table, feature, "group")
    rows = np.flatnonzero(design.labelled & (others.gaps < len(others.features)))
    rows = rows[np.lexsort((column[rows], design.classes[rows]))][: _STRETCHES * _STRETCH]
    classes, places = design.classes[rows], np.arange(len(rows))
    order = _Order.of(_pairs(others[rows], places, missing, False), classes)
    values = pd.factorize(column[rows])[0]
    inside = np.flatnonzero(np.diff(values) == 0)
    within, across = order.nearness(inside, inside + 1), order.at_breaks(values)
    if not (len(within) and len(across)):
        return False
    error = np.sqrt((1 / len(within) + 1 / len(across)) / 12)
    return bool(across.mean() - within.mean() > _SURELY * error)


def _come_in_runs(classes: Ints) -> bool:
    """Whether a row has the class of the next clearly more often than by chance."""
    chance = float(np.square(np.bincount(classes) / len(classes)).sum())
    return bool(np.mean(classes[1:] == classes[:-1]) > chance + _IN_RUNS * (1 - chance))


def _errors(nearness: Floats) -> float:
    """By how many standard errors of independent rows the mean falls short of a half."""
    return float((0.5 - nearness).sum() * np.sqrt(12 / max(len(nearness), 1)))


def _with_batches(table: Table, rows: Ints, classes: Ints) -> Iterator[Ints]:
    """The classes, divided again by each column that has many rows for each of its values."""
    for _, column in table.attributes.items():
        codes = column_codes(column)[rows] + 1
        joint = pd.factorize(classes * (int(codes.max()) + 1) + codes)[0]
        if codes.any() and len(rows) >= _BATCH * (joint.max() + 1):
            yield joint


def _pairs(table: Table, classes: Ints, missing: str | None, shares: bool) -> Pairs:
    dense = isinstance(table.values, np.ndarray)
    method = "hellinger" if shares else "rank" if dense else "spn"
    values = Normalized.of(table, method, missing).values
    if isinstance(values, np.ndarray):
        values = _unsorted(values, classes)
    return FeaturePairs(values, Manhattan(), Engine(n_jobs=1))


def _unsorted(values: Floats, classes: Ints) -> Floats:
    """Take out what a column explains, if the rows were sorted by it: that makes no replicates."""
    steps = np.sign(np.diff(values, axis=0)[classes[1:] == classes[:-1]])
    rises, changes = np.abs(steps.sum(axis=0)), np.abs(steps).sum(axis=0)
    sorting = np.flatnonzero((changes >= 10) & (rises >= 0.8 * changes))
    if not len(sorting):
        return values
    column, rest = values[:, sorting[changes[sorting].argmax()]], np.zeros(values.shape)
    for rows in members(pd.factorize(classes)[0]):
        places = pd.Series(column[rows]).rank(pct=True).to_numpy()
        curve = np.polynomial.legendre.legvander(2 * places - 1, min(len(rows) // 10, 8) + 1)
        rest[rows] = values[rows] - curve @ np.linalg.lstsq(curve, values[rows])[0]
    return rest.round(9)


@dataclass(frozen=True, eq=False)
class _Order:
    """Rows in the table's order, with each one's distances to some others of its class."""

    pairs: Pairs
    classes: Ints
    others: Floats

    @classmethod
    def of(cls, pairs: Pairs, classes: Ints) -> "_Order":
        classes = pd.factorize(classes)[0]
        order, sizes = np.argsort(classes, kind="stable"), np.bincount(classes)
        starts, size = (sizes.cumsum() - sizes)[classes, None], sizes[classes, None]
        steps = 1 + np.random.default_rng(0).random((len(classes), _OTHERS)) * (size - 1)
        others = order[starts + (np.argsort(order)[:, None] - starts + steps.astype(int)) % size]
        rows = np.repeat(np.arange(len(classes)), _OTHERS)
        return cls(pairs, classes, _distances(pairs, rows, others.ravel()).reshape(others.shape))

    def nearness(self, rows: Ints, partners: Ints) -> Floats:
        own = _distances(self.pairs, rows, partners)[:, None]
        return np.asarray((np.sign(own - self.others[rows]).mean(axis=1) + 1) / 2)

    def at_breaks(self, sets: Ints) -> Floats:
        """The nearness of the two rows at each break between sets of one class."""
        ends = np.flatnonzero((sets[1:] != sets[:-1]) & (self.classes[1:] == self.classes[:-1]))
        return self.nearness(ends, ends + 1)

    def replicates(self) -> Ints:
        """Join rows into runs, and those into longer ones, until the breaks are real ones."""
        sets: Ints = np.arange(len(self.classes))
        stretches = _stretches(self.classes)
        while (joined := self.joined(_middles(sets), _LONGEST)[sets])[-1] < sets[-1]:
            sets = joined
            for own in [*_evened(sets, stretches), sets]:
                if self._are_apart(own):
                    return own
        return stretches

    def _are_apart(self, sets: Ints) -> bool:
        """Breaks were put where rows differ, so the middle rows of the sets are tried too."""
        rows = _middles(sets)
        follows = self.classes[rows[1:]] == self.classes[rows[:-1]]
        across = self.at_breaks(sets), self.nearness(rows[:-1][follows], rows[1:][follows])
        return not follows.any() or all(
            _errors(own) < _STILL and own.mean() > _REPLICATES / 2 for own in across
        )

    def joined(self, rows: Ints, longest: int) -> Ints:
        """Cut rows into the runs that keep near pairs together and far ones apart."""
        usual = np.median(self.others[rows], axis=1)
        usual = usual.clip(1e-6 * (usual.max() or 1.0))
        ratios, stretch = np.zeros((len(rows), _LAGS)), _stretches(self.classes)[rows]
        for lag in range(1, min(_LAGS + 1, len(rows))):
            own = _distances(self.pairs, rows[:-lag], rows[lag:])
            ratios[:-lag, lag - 1] = np.log((own / np.sqrt(usual[:-lag] * usual[lag:])).clip(0.05))
        follows = stretch[1:] == stretch[:-1]
        # Halfway, by ratio, between the distance of replicates and that of any two rows.
        gains = np.quantile(ratios[:-1, 0][follows], 0.3) / 2 - ratios
        return _best_runs(
            np.column_stack([np.zeros(len(rows)), gains.cumsum(axis=1)]), stretch, longest
        )


def _middles(sets: Ints) -> Ints:
    sizes = np.bincount(sets)
    return np.asarray(sizes.cumsum() - (sizes + 1) // 2)


def _evened(sets: Ints, stretches: Ints) -> Iterator[Ints]:
    """Sets of one size, as most designs have, where that agrees with most of the breaks found."""
    common, usual = int(np.gcd.reduce(np.bincount(stretches))), np.median(np.bincount(sets)[sets])
    for size in range(max(2, int(np.ceil(0.6 * usual))), min(common, _LONGEST) + 1):
        if common % size:
            continue
        starts = np.arange(size, len(sets), size)
        starts = starts[stretches[starts] == stretches[starts - 1]]
        found = np.count_nonzero(sets[starts] != sets[starts - 1])
        if len(starts) and found >= 0.7 * len(starts):
            yield np.arange(len(sets)) // size


def _distances(pairs: Pairs, rows: Ints, partners: Ints) -> Floats:
    return np.asarray(np.nan_to_num(pairs.highest_key - pairs.keys(rows, partners), posinf=1e100))


def _stretches(classes: Ints) -> Ints:
    return np.append(0, np.cumsum(classes[1:] != classes[:-1]))


@kernel()
def _best_runs(sums: Floats, stretch: Ints, longest: int) -> Ints:
    """The runs with the highest gain, where ``sums[i, n]`` is row i's gain from the next n rows."""
    count = len(sums)
    best, starts = np.zeros(count + 1), np.zeros(count + 1, np.int64)
    for stop in range(1, count + 1):
        best[stop], gain = -np.inf, 0.0
        for start in range(stop - 1, max(stop - 1 - longest, -1), -1):
            if stretch[start] != stretch[stop - 1]:
                break
            gain += sums[start, min(stop - 1 - start, _LAGS)]
            if best[start] + gain > best[stop]:
                best[stop], starts[stop] = best[start] + gain, start
    firsts, stop = np.zeros(count, np.int64), count
    while stop:
        stop = starts[stop]
        firsts[stop] = 1
    runs: Ints = firsts.cumsum() - 1
    return runs
