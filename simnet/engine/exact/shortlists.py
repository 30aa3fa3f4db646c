"""Each row's shortlist: its best candidates so far by their float32 scores, kept sorted."""

from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Array, Floats, Ints
from simnet.engine.compiling import engine_kernel, inlined
from simnet.engine.workers import Workers

HIGHEST_LIMIT = 1e38
#: An entry packs a score above a position, so that entries sort as their scores do.
EMPTY = int(np.finfo(np.float32).max.view(np.int32)) << 32
#: Scans read this many rows at a time, and so up to this many past the end.
PADDING = 4
#: A list's room is a multiple of this many entries, which move together in a vector register.
ENTRIES = 8
_SHRINK, _LEAST, _WIDEN = np.array([2.0**-22, 1e-37, 3], np.float32)


class Shortlists(NamedTuple):
    """A list for each query. Every candidate whose score is within the query's limit is in it.

    The limit falls to a little above the k-th score, enough to hold any candidate that rounding
    could have put behind it. If those overflow the list, it falls below the last.

    Attributes
    ----------
    positions
        Each query's position among the scanned rows.
    entries
        A sentinel, then the candidates, best first. With no columns, the limits stay as they are
        and a scan lists every pair within them instead.
    relative, slack
        How far rounding can raise a score: by a share of it, and by an amount for each query.
    """

    positions: Ints
    entries: Ints
    limits: Array
    slack: Array
    locks: Ints
    relative: np.float32
    k: int


def score_limits(exact_scores: Floats, relative: float, slack: Array) -> Array:
    """The highest computed score that pairs with at most these exact scores can have."""
    bounded = np.clip(exact_scores, -HIGHEST_LIMIT, HIGHEST_LIMIT)
    limits = bounded + np.abs(bounded) * (relative + 2.0**-22) + slack + 1e-37
    result: Array = np.minimum(limits, HIGHEST_LIMIT).astype(np.float32)
    return result


def usual_capacity(k: int) -> int:
    """Room for k candidates and a few that tie with the last."""
    return -(-(k + max(6, k // 4)) // ENTRIES) * ENTRIES


def new_shortlists(
    positions: Ints,
    limits: Array,
    slack: Array,
    relative: float,
    k: int,
    capacity: int,
    workers: Workers,
) -> Shortlists:
    line = np.full(k and capacity + 1, EMPTY)
    line[:1] = np.iinfo(np.int64).min
    return Shortlists(
        np.ascontiguousarray(positions, np.int32),
        workers.filled(len(positions), line),
        np.concatenate([limits, np.full(PADDING, -np.inf, np.float32)]),
        (slack + _LEAST).astype(np.float32),
        np.zeros(len(positions), np.int32),
        np.float32(relative + _SHRINK),
        k,
    )


@inlined
def _flip_negative(bits: Any) -> Any:
    """Between a float's bits and an integer that sorts as the float does, either way."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@inlined
def packed(score: Any, position: int) -> Any:
    return (np.int64(_flip_negative(np.float32(score).view(np.int32))) << 32) | position


@inlined
def score_of(entry: Any) -> Any:
    return np.int32(_flip_negative(np.int32(entry >> 32))).view(np.float32)


@inlined
def score_of_key(key: float, origin: float, unit: float) -> np.float32:
    """The score of a float64 key, where there is no screen."""
    bounded = min(max((origin - key) * unit, -HIGHEST_LIMIT), HIGHEST_LIMIT)
    return np.float32(bounded if key > -np.inf else np.inf)


@inlined
def lowered_limit(limit: Any, kth: Any, last: Any, relative: Any, slack: Any) -> Any:
    """A list's limit, given the scores of its k-th and its last entry."""
    widened = kth + _WIDEN * (abs(kth) * relative + slack)
    return min(limit, min(widened, last - abs(last) * _SHRINK - _LEAST))


@inlined
def lower_limit(lists: Shortlists, slot: int, entry: Any) -> None:
    """Lower a list's limit to what it will be once an entry is in.

    Reading the list after the insertion would have to wait for its stores.
    """
    entries, room = lists.entries.flat, lists.entries.shape[1]
    at, last = slot * room + lists.k, slot * room + room - 1
    kth = score_of(max(entries[at - 1], min(entries[at], entry)))
    worst = score_of(max(entries[last - 1], min(entries[last], entry)))
    limits = lists.limits.flat
    limits[slot] = lowered_limit(limits[slot], kth, worst, lists.relative, lists.slack.flat[slot])


def listed_pairs(lists: Shortlists, order: Ints, start: int, stop: int) -> tuple[Ints, Ints]:
    """The queries of some slots, each repeated beside its candidates. ``order`` gives the rows."""
    queries, candidates = np.empty((2, (stop - start) * lists.entries.shape[1]), np.int32)
    count = _list_pairs(lists, order, start, stop, queries, candidates)
    return queries[:count], candidates[:count]


@engine_kernel
def _list_pairs(
    lists: Shortlists, order: Ints, start: int, stop: int, queries: Ints, candidates: Ints
) -> int:
    count = 0
    for slot in range(start, stop):
        query = order[lists.positions[slot]]
        for rank, entry in enumerate(lists.entries[slot, 1:]):
            if entry == EMPTY or (rank >= lists.k and score_of(entry) > lists.limits[slot]):
                break
            queries[count], candidates[count] = query, order[entry & 0xFFFFFFFF]
            count += 1
    return count


def capacity_for_ties(trial: Shortlists, order: Ints) -> int:
    """The room that holds the near ties of most queries, judging by a few with roomy lists.

    A query that overflows even those needs a second pass anyway, and so no room.
    """
    if not trial.k:
        return usual_capacity(0)
    queries, _ = listed_pairs(trial, order, 0, len(trial.positions))
    counts = np.bincount(queries, minlength=len(order))[order[trial.positions]]
    bits = (trial.entries[:, -1] >> 32).astype(np.int32)
    last = np.maximum(bits, 0).view(np.float32)  # Only the search for far pairs scores below 0.
    overflowed = (bits >= 0) & (trial.limits[: len(last)] >= last * (1 - 4 * _SHRINK) - 2 * _LEAST)
    needed = np.quantile(np.where(overflowed, 0, counts), 0.9)
    return max(usual_capacity(trial.k), int(needed * 1.25) // ENTRIES * ENTRIES + ENTRIES)
