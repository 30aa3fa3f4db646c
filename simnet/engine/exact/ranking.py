"""Each row's k nearest neighbours as they are found: by float64 key, then in the order of ties."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.compiling import inlined, specialized
from simnet.engine.edges import Neighbours
from simnet.engine.exact.ties import tie_rank
from simnet.engine.tuning import Primitives, Tuned
from simnet.engine.workers import Workers

_AHEAD = 64


class BestRows(NamedTuple):
    """Neighbours in the making. ``owners`` has each query's row; ``numbers`` settle ties."""

    rows: Ints
    keys: Floats
    counts: Ints
    floors: Floats
    owners: Ints
    numbers: Ints

    @property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.rows, self.keys)

    def bars(self, slots: Ints) -> Floats:
        """The key that a row must reach to enter each of some lists."""
        bars: Floats = np.maximum(self.floors[slots], self.keys[slots, -1])
        return bars

    def restart(self, slots: Ints) -> "BestRows":
        """Empty some lists, keeping what is known of the keys that they will reach."""
        self.floors[slots] = self.bars(slots)
        self.rows[slots], self.keys[slots], self.counts[slots] = -1, -np.inf, 0
        return self


def no_best_rows(owners: Ints, floors: Floats, k: int, numbers: Ints, workers: Workers) -> BestRows:
    count = len(owners)
    return BestRows(
        workers.filled(count, np.full(k, -1, np.int32)),
        workers.filled(count, np.full(k, -np.inf)),
        np.zeros(count, np.int32),
        np.array(floors, np.float64),
        np.ascontiguousarray(owners, np.int32),
        np.ascontiguousarray(numbers, np.int32),
    )


@inlined
def _beats(best: BestRows, slot: int, row: int, key: float, rank: int) -> bool:
    held = best.keys[slot, rank]
    if key != held:
        return bool(key > held)
    numbers = best.numbers
    own = numbers[best.owners[slot]]
    return bool(tie_rank(own, numbers[row]) < tie_rank(own, numbers[best.rows[slot, rank]]))


@inlined
def enter(best: BestRows, slot: int, row: int, key: float) -> bool:
    """Put a row in a query's list, and say whether it got in."""
    count, k = best.counts[slot] + 0, best.keys.shape[1]
    if not key >= best.floors[slot]:
        return False
    low, high, middle = 0, count, count - 1  # Rows mostly arrive in order, so try the end first.
    while low < high:
        low, high = (low, middle) if _beats(best, slot, row, key, middle) else (middle + 1, high)
        middle = (low + high) // 2
    if low == k:
        return False
    rows, keys = best.rows[slot], best.keys[slot]
    for rank in range(min(count, k - 1), low, -1):
        rows[rank], keys[rank] = rows[rank - 1], keys[rank - 1]
    rows[low], keys[low], best.counts[slot] = row, key, min(count + 1, k)
    return True


def enter_pairs(best: BestRows, slot_of: Ints, queries: Ints, rows: Ints, keys: Floats) -> None:
    """Offer each row to the list of the query beside it. ``slot_of`` has each query's slot."""
    slot_of, queries, rows = (np.ascontiguousarray(c, np.int32) for c in (slot_of, queries, rows))
    _enter_pairs(best, slot_of, queries, rows, np.ascontiguousarray(keys))


@Tuned
def _enter_pairs(primitives: Primitives) -> Callable[..., None]:
    prefetch = primitives.prefetch

    def enter_all(best: BestRows, slot_of: Ints, queries: Ints, rows: Ints, keys: Floats) -> None:
        k, fetched = best.keys.shape[1], -1
        for pair in range(len(keys)):
            # Queries come in the order of the scan, so their lists lie all over the memory.
            ahead = queries[min(pair + _AHEAD, len(keys) - 1)]
            if ahead != fetched:
                slot, fetched = slot_of[ahead], ahead
                prefetch(slot_of, queries[min(pair + 2 * _AHEAD, len(keys) - 1)])
                prefetch(best.counts, slot)
                prefetch(best.floors, slot)
                for rank in range(0, min(k, 16) + 8, 8):
                    prefetch(best.keys, slot * k + rank)
                    prefetch(best.rows, slot * k + rank)
            enter(best, slot_of[queries[pair]], rows[pair], keys[pair])

    return specialized(enter_all, (prefetch,))
