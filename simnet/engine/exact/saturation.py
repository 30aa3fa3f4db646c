"""Answer the queries whose last neighbours tie with a large share of all rows.

Under interiority in two dimensions, half of all pairs score exactly 1. Only the order of ties then
matters, so a query walks the rows in that order until its list is full.
"""

import math

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.compiling import engine_kernel
from simnet.engine.exact.ranking import BestRows
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.ties import Circles, circles, start_walk, walk
from simnet.engine.workers import Workers

_SAMPLED_PAIRS, _QUERIES_AT_ONCE = 4096, 2048


def answer_saturated(rows: Rows, best: BestRows, workers: Workers) -> Ints:
    """Fill the lists that this can, and return the slots that are left."""
    similarity, slots = rows.evaluator.similarity, np.arange(len(best.owners))
    if not similarity.saturates:
        return slots
    highest = np.full(len(slots), similarity.highest_key)
    if not often_tied(rows, best, slots, highest):
        return slots
    return fill_with_ties(rows, best, slots, highest, workers)


def fill_with_ties(rows: Rows, best: BestRows, slots: Ints, tied: Floats, workers: Workers) -> Ints:
    """Fill lists that hold all rows above their ``tied`` key; empty and return those that fail."""
    evaluator, k, patience = rows.evaluator, best.keys.shape[1], _patience(rows, best)
    rings = circles(np.arange(rows.count) >= (rows.split or rows.count), rows.numbers)
    shortest = min(stop - start for start, stop in rows.sides)

    def answer(start: int, stop: int) -> None:
        active, steps, taken = slots[start:stop], k, 0
        places = np.full((len(active), 2), -2)
        while len(active) and taken + steps <= shortest:
            owners, others = best.owners[active], np.empty((len(active), steps), np.int32)
            sides = np.zeros(len(active), np.int64) + (owners < (rows.split or 0))
            _walk_on(rings, rows.numbers, owners, sides, places, others)
            keys = evaluator.pairs(np.repeat(owners, steps), others.ravel())
            _enter_ties(best, rows.exclusions, active, others, keys.reshape(-1, steps), tied)
            taken, counts = taken + steps, best.counts[active]
            hopeful = (counts < k) & ((counts + 1) * patience > taken)
            active, places, steps = active[hopeful], places[hopeful], min(max(k, taken // 2), 1024)

    workers.over_rows(answer, len(slots), 2**19 / _QUERIES_AT_ONCE * max(1, k / 16))
    unanswered: Ints = slots[best.counts[slots] < k]
    best.restart(unanswered)
    return unanswered


def _patience(rows: Rows, best: BestRows) -> float:
    """A walk that finds a tie less often than once in so many steps is slower than listing them."""
    return math.sqrt(rows.count / best.keys.shape[1])


def often_tied(rows: Rows, best: BestRows, slots: Ints, tied: Floats) -> bool:
    """Whether enough pairs have their slot's ``tied`` key to repay a walk."""
    evaluator, patience, picks = rows.evaluator, _patience(rows, best), np.random.default_rng(0)
    if patience < 8 or not len(slots):
        return False
    chosen = picks.choice(slots, _SAMPLED_PAIRS)
    left, right = best.owners[chosen], picks.integers(rows.count, size=_SAMPLED_PAIRS)
    ties = evaluator.pairs(left, right) == tied[chosen]
    # Identical rows have a faster way of their own.
    differ = (evaluator.values[left[ties]] != evaluator.values[right[ties]]).sum(axis=1)
    return bool(np.count_nonzero(differ) * patience > 2 * _SAMPLED_PAIRS)


@engine_kernel
def _walk_on(
    rings: Circles, numbers: Ints, owners: Ints, sides: Ints, places: Ints, others: Ints
) -> None:
    for query in range(len(owners)):
        number, side = numbers[owners[query]], sides[query]
        ahead, behind = places[query, 0], places[query, 1]
        if ahead < 0:
            ahead, behind = start_walk(rings, side, number)
        step = 0
        while step < others.shape[1]:
            other, ahead, behind = walk(rings, side, number, ahead, behind)
            others[query, step] = other
            step += other >= 0
        places[query, 0], places[query, 1] = ahead, behind


@engine_kernel
def _enter_ties(
    best: BestRows, exclusions: Ints, slots: Ints, others: Ints, keys: Floats, tied: Floats
) -> None:
    """The rows come in tie order, so each goes at the end of its list."""
    for query, slot in enumerate(slots):
        row, count, key = best.owners[slot], best.counts[slot], tied[slot]
        for step in range(others.shape[1]):
            other = others[query, step]
            allowed = (exclusions[row, 0] != exclusions[other, 0]) & (
                exclusions[row, 1] != exclusions[other, 1]
            )
            best.rows[slot, count], best.keys[slot, count] = other, key
            count += allowed & (keys[query, step] == key) & (key >= best.floors[slot])
            if count == best.keys.shape[1]:
                break
        best.counts[slot] = count
        if count < best.keys.shape[1]:
            best.rows[slot, count], best.keys[slot, count] = -1, -np.inf
