"""Search among distinct rows only, so that many identical ones cost no more than one."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simnet.core.matrices import stored
from simnet.core.types import Floats, Ints, Matrix
from simnet.engine.compiling import engine_kernel, read_only
from simnet.engine.exact.evaluator import Evaluator
from simnet.engine.exact.ranking import BestRows, enter, enter_pairs
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.ties import Circles, circles, place, sorted_by_set, start_walk, walk
from simnet.engine.workers import Workers

# Up to this many tied pairs a row, a search takes identical rows in its stride.
_TOLERATED = 4
#: Among fewer rows than this, ranking all pairs is quicker than compiling a search for copies.
FEWEST_MERGED = 256


class _Queries(NamedTuple):
    """The slots that distinct row r answers for are ``slots[starts[r]:starts[r + 1]]``."""

    starts: Ints
    slots: Ints


class Distinct:
    """The rows to search among, and how their results reach the queries. Here, all of the rows."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.of_row: Ints = np.arange(rows.count, dtype=np.int32)

    def start(self, best: BestRows, slots: Ints) -> tuple[Ints, Floats]:
        """Begin to answer some slots; return the distinct rows to ask about, and their floors."""
        self._slot_of = np.empty(self.rows.count, np.int32)
        self._slot_of[best.owners[slots]] = slots
        return best.owners[slots], best.floors[slots]

    def deliver(self, best: BestRows, left: Ints, right: Ints, keys: Floats) -> None:
        """Offer pairs of distinct rows to the queries that the left one stands for."""
        enter_pairs(best, self._slot_of, left, right, keys)


class _Merged(Distinct):
    def __init__(self, rows: Rows, firsts: Ints, of_row: Ints, workers: Workers) -> None:
        self._workers = workers
        self._exclusions, self.of_row = rows.exclusions, of_row
        self._circles = circles(of_row, rows.numbers)
        # Identical rows that are not all replicates may join anyone, so they get a new code.
        exclusions = rows.exclusions[firsts]
        for column in range(2):
            own = rows.exclusions[:, column]
            mixed = of_row[own != own[firsts].take(of_row)]
            exclusions[mixed, column] = own.max() + 1 + mixed
        self._joins_copies = (exclusions != rows.exclusions[firsts]).all(axis=1) & (
            rows.split is None
        )
        split = None if rows.split is None else int(np.searchsorted(firsts, rows.split))
        evaluator = Evaluator(rows.evaluator.values[firsts], rows.evaluator.similarity)
        self.rows = Rows(evaluator, rows.numbers[firsts], exclusions, split)

    def start(self, best: BestRows, slots: Ints) -> tuple[Ints, Floats]:
        distinct = self.of_row[best.owners[slots]]
        counts = np.bincount(distinct, minlength=self.rows.count)
        starts, asked = np.concatenate([[0], np.cumsum(counts)]), np.flatnonzero(counts)
        by_row = sorted_by_set(distinct, np.arange(len(slots)), starts)
        self._queries = _Queries(starts, slots.take(by_row).astype(np.int32))
        copied = asked[self._joins_copies[asked]]

        def join_copies(start: int, stop: int) -> None:
            some = copied[start:stop]
            self.deliver(best, some, some, self.rows.evaluator.pairs(some, some))

        self._workers.over_rows(join_copies, len(copied), 4 * best.keys.size / len(asked))
        floors = np.minimum.reduceat(best.bars(self._queries.slots), starts[asked])
        return asked.astype(np.int32), floors

    def deliver(self, best: BestRows, left: Ints, right: Ints, keys: Floats) -> None:
        left, right = (np.ascontiguousarray(rows, np.int32) for rows in (left, right))
        _deliver(best, self._queries, self._circles, self._exclusions, left, right, keys)


def distinct_rows(rows: Rows, workers: Workers) -> Distinct:
    """Merge identical rows, on each side of the split, if there are enough to matter."""
    values: Any = rows.evaluator.values
    if rows.count < FEWEST_MERGED:
        return Distinct(rows)
    prints = _fingerprints(values, workers)
    runs = np.diff(np.flatnonzero(np.diff(np.sort(prints), prepend=-np.inf, append=np.inf)))
    if (runs**2.0).sum() <= _TOLERATED * rows.count:
        return Distinct(rows)
    first = np.empty(rows.count, np.int64)
    for start, stop in rows.sides:
        codes = pd.factorize(prints[start:stop])[0]  # Numbered as they first appear.
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
        first[start:stop] = start + firsts[codes]
    differs = (values != values[first]).nonzero()[0]
    first[differs] = differs
    is_first = first == np.arange(rows.count)
    return _Merged(
        rows, np.flatnonzero(is_first), (np.cumsum(is_first) - 1).astype(np.int32)[first], workers
    )


def _fingerprints(values: Matrix, workers: Workers) -> Floats:
    """A number for each row, equal for identical rows and seldom for others."""
    prints = np.empty(values.shape[0])
    if isinstance(values, np.ndarray):
        offsets, features = np.arange(len(values) + 1) * values.shape[1], np.empty(0, np.int64)
    else:
        offsets, features = values.indptr.astype(np.int64), values.indices.astype(np.int64)
    flat = read_only(stored(values)).reshape(-1)

    def fill(start: int, stop: int) -> None:
        _hash_rows(flat, offsets[start:], features, prints[start:stop])

    workers.over_rows(fill, len(prints), 1 + len(flat) / len(prints))
    return prints


@engine_kernel
def _hash_rows(stored: Floats, offsets: Ints, features: Ints, prints: Floats) -> None:
    for row in range(len(prints)):
        total, start = np.uint64(0), offsets[row]
        values = stored[start : offsets[row + 1]]
        for at in range(len(values)):
            bits = np.float64(values[at] + 0.0).view(np.uint64)  # Adding 0 makes -0 into 0.
            feature = features[start + at] if len(features) else at
            total += place((bits ^ (bits >> np.uint64(33))) + np.uint64(feature << 20))
        prints[row] = total >> np.uint64(11)


@engine_kernel
def _deliver(
    best: BestRows,
    queries: _Queries,
    rings: Circles,
    exclusions: Ints,
    left: Ints,
    right: Ints,
    keys: Floats,
) -> None:
    for pair in range(len(keys)):
        key, copies = keys[pair], right[pair]
        for slot in queries.slots[queries.starts[left[pair]] : queries.starts[left[pair] + 1]]:
            if key < max(best.floors[slot], best.keys[slot, -1]):
                continue
            row = best.owners[slot]
            number, unmet = best.numbers[row], rings.starts[copies + 1] - rings.starts[copies]
            ahead, behind = start_walk(rings, copies, number)
            while unmet:
                other, ahead, behind = walk(rings, copies, number, ahead, behind)
                if other < 0:
                    continue
                unmet -= 1
                allowed = (
                    exclusions[row, 0] != exclusions[other, 0]
                    and exclusions[row, 1] != exclusions[other, 1]
                )
                if allowed and not enter(best, slot, other, key):
                    break
