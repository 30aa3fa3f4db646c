"""The fixed pseudo-random order in which tied pairs are taken.

Each row has two hashes, a place and an aim on a circle. A pair's rank is the shorter way from the
aim of one row to the place of the other. It depends on the two row numbers alone and is symmetric,
like a hash of the pair. Unlike one, it lets a row list its first partners in a large set of tied
rows without looking at the rest: they follow its aim, or their aims precede its place.
"""

from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Array, Ints
from simnet.engine.compiling import engine_kernel, inlined

_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)
_GOLDEN, _FIRST, _SECOND = _MULTIPLIERS


@inlined
def _hash(number: Any, salt: int) -> Any:
    """The finalizer of SplitMix64, on a number or an array."""
    bits = (np.uint64(number) * np.uint64(2) + np.uint64(salt)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@inlined
def place(number: Any) -> Any:
    return _hash(number, 1)


@inlined
def aim(number: Any) -> Any:
    return _hash(number, 2)


@inlined
def tie_rank(first: Any, second: Any) -> Any:
    """The rank of a pair among those that tie with it. The lower is taken first.

    Parameters
    ----------
    first, second
        Arrays of row numbers, in either order.

    Examples
    --------
    >>> import numpy as np
    >>> from simnet.engine import tie_rank
    >>> tie_rank(np.array([3]), np.array([8])) == tie_rank(np.array([8]), np.array([3]))
    array([ True])
    """
    return np.minimum(place(second) - aim(first), place(first) - aim(second))


class Circle(NamedTuple):
    """Rows sorted by one hash, with their other hash beside it."""

    rows: Ints
    hashes: Array
    others: Array


class Circles(NamedTuple):
    """Sets of rows, ``starts[s]:starts[s + 1]`` for set s, each sorted by place and by aim."""

    starts: Ints
    by_place: Circle
    by_aim: Circle


def circles(sets: Array, numbers: Ints) -> Circles:
    """Arrange the rows, given each one's set and number."""

    def arranged(hashes: Array, others: Array) -> Circle:
        order = sorted_by_set(sets, np.argsort(hashes), starts)
        return Circle(order, hashes.take(order), others.take(order))

    places, aims = place(numbers), aim(numbers)
    starts = np.concatenate([[0], np.cumsum(np.bincount(sets))])
    return Circles(starts, arranged(places, aims), arranged(aims, places))


@inlined
def _find(hashes: Array, low: int, high: int, wanted: Any) -> int:
    """Hashes are spread evenly, so two guesses land within a few of the first at least wanted."""
    at = low + int(wanted * 2.0**-64 * (high - low - 1))
    at += int((float(wanted) - float(hashes[at])) * 2.0**-64 * (high - low))
    at = min(max(at, low), high)
    while at < high and hashes[at] < wanted:
        at += 1
    while at > low and hashes[at - 1] >= wanted:
        at -= 1
    return at


@inlined
def start_walk(rings: Circles, of: int, number: int) -> tuple[int, int]:
    """Where the row with this number starts its walk through one set."""
    low, high = rings.starts[of], rings.starts[of + 1]
    ahead = _find(rings.by_place.hashes, low, high, aim(number))
    return ahead, _find(rings.by_aim.hashes, low, high, place(number)) - 1


@inlined
def walk(rings: Circles, of: int, number: int, ahead: int, behind: int) -> tuple[int, int, int]:
    """Take a step: the next partner in tie order, or -1 for one already met, and the new position.

    The walk ends when it has given as many partners as the set has rows.
    """
    low, high = rings.starts[of], rings.starts[of + 1]
    ahead = low if ahead == high else ahead
    behind = high - 1 if behind < low else behind
    forward = rings.by_place.hashes.flat[ahead] - aim(number)
    backward = place(number) - rings.by_aim.hashes.flat[behind]
    is_new = forward <= place(number) - rings.by_place.others.flat[ahead]
    next_ahead = rings.by_place.rows.flat[ahead] if is_new else -1
    is_new = backward < rings.by_aim.others.flat[behind] - aim(number)
    next_behind = rings.by_aim.rows.flat[behind] if is_new else -1
    goes_on = int(forward <= backward)
    return next_ahead * goes_on + next_behind * (1 - goes_on), ahead + goes_on, behind - 1 + goes_on


def sorted_by_set(sets: Array, order: Ints, starts: Ints) -> Ints:
    """Sort rows by their sets, keeping their order within each, in linear time."""
    dealt = np.empty(len(order), np.int32)
    _deal(sets.astype(np.int32, copy=False), order, starts.copy(), dealt)
    return dealt


@engine_kernel
def _deal(sets: Ints, order: Ints, next_free: Ints, dealt: Ints) -> None:
    for row in order:
        dealt[next_free[sets[row]]] = row
        next_free[sets[row]] += 1
