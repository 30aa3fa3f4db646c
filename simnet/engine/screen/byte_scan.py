"""The byte scan: a band of queries against a band of one inverted list's rows, in three steps.

Each row's limit becomes a bar on sums of bytes. The pairs within a bar are scored in float32, and
those within a limit are then offered to the shortlists. Each step finishes the whole block before
the next begins, so that almost no branch depends on the data.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Array, Ints
from simnet.engine.compiling import aligned, inlined, specialized
from simnet.engine.exact.shortlists import Shortlists
from simnet.engine.screen.byte_lists import (
    MOVED,
    OUTSIDE,
    RESIDUAL,
    ROW_SIZE,
    TRAITS,
    ByteLists,
    padded_width,
    power,
    round_rows,
)
from simnet.engine.screen.points import ALSO_EXCLUDED, EXCLUDED, EXTRAS, SIZE
from simnet.engine.screen.primitives import offer
from simnet.engine.screen.rounding import bar, rounded, safe_residual, size_gap
from simnet.engine.screen.scan import (
    ALL,
    FIRST_QUERY,
    FIRST_ROW,
    INVERTED,
    LAST_QUERY,
    LAST_ROW,
    MIRRORED,
    MODE,
    Findings,
)
from simnet.engine.screen.sieve import QUERIES, WORD, sift_differences, sift_distances, sift_squares
from simnet.engine.screen.simd import (
    LANES,
    STRETCH,
    item,
    lane_max,
    lane_sum,
    load,
    lowest_bit,
    prefetch,
    store,
    store_whole,
    stretch,
    where_at_most,
    zeros,
)
from simnet.similarity.screens import ZERO, Screen

#: The most rows in a band. Its rows share a range of sizes, so a short list has shorter bands.
BAND = 128
_BANDS_IN_LIST = 12
_PAIRS = BAND * BAND + LANES
# Once the pairs scored in vain pass this share of all, and this number, float32 alone is faster.
_IN_VAIN, _FEW_IN_VAIN = 1 / 8, 2**16
_NEVER = np.float32(-np.inf)
# Numba would compile a helper a second time for a literal 0.
_START: Any = np.int64(0)


class Bands(NamedTuple):
    """One thread's working memory: the rounded queries, the bars, and a block's pairs."""

    positions: Ints
    codes: Array
    traits: Array
    squares: Ints
    limits: Array
    bars: Ints
    peak: Ints
    hits: Ints
    pairs: Ints
    values: Array


def new_bands(width: int) -> Bands:
    shapes: list[tuple[tuple[int, ...], type]] = [
        ((BAND,), np.int32),
        ((BAND, padded_width(width)), np.uint8),
        ((TRAITS, BAND), np.float32),
        ((BAND,), np.int32),
        ((BAND,), np.float32),
        ((2 * BAND,), np.int32),
        ((LANES,), np.int32),
        ((2 * _PAIRS,), np.int64),
        ((_PAIRS,), np.int32),
        ((3, _PAIRS), np.float32),
    ]
    return Bands(*(aligned(math.prod(shape), kind).reshape(shape) for shape, kind in shapes))


@cache
def byte_kernel(screen: Screen) -> Callable[..., tuple[int, bool]]:
    score, refine, reach, norm = screen.score, screen.refine, screen.reach, screen.norm
    is_distance, word = screen.is_distance, WORD[norm]
    sift = sift_squares if norm == 2 else sift_distances if is_distance else sift_differences

    def byte_scan(
        points: Array,
        packed: ByteLists,
        constants: Any,
        lists: Shortlists,
        queries: Ints,
        jobs: Ints,
        shared: bool,
        own: Bands,
        findings: Findings,
    ) -> tuple[int, bool]:
        """Return how many pairs were found, and whether bytes rule out too little to go on.

        Jobs are used up from their ends, so that the rows of a list meet like sizes first. When
        there is little room for more pairs, it returns early.
        """
        count = scanned = in_vain = 0
        words = (points.shape[1] - EXTRAS + word - 1) // word
        for job in jobs:
            start, stop, mode, this = job[FIRST_ROW], job[LAST_ROW], job[MODE], job[INVERTED]
            band = min((stop - start) // (_BANDS_IN_LIST * LANES) * LANES + LANES, BAND)
            scale, offset = packed.scales[this], packed.starts[this] - start
            while job[FIRST_QUERY] < job[LAST_QUERY]:
                if not lists.k and count + 2 * BAND * (stop - start) > len(findings.found):
                    return count, False
                if in_vain > _FEW_IN_VAIN + _IN_VAIN * scanned:
                    return count, True
                first = job[FIRST_QUERY] + (job[LAST_QUERY] - job[FIRST_QUERY] - 1) // band * band
                slots, job[LAST_QUERY] = queries[first : job[LAST_QUERY]], first
                filled = (len(slots) + LANES - 1) // LANES * LANES
                for at in range(filled):
                    own.positions[at] = item(lists.positions, item(slots, min(at, len(slots) - 1)))
                round_rows(
                    points, own.positions[:filled], packed.lines[this], scale, norm, own.codes,
                    own.traits, own.squares,
                )  # fmt: skip
                if norm == 2:
                    _make_signed(own, filled)
                own_range = _summary(own.traits, _START, filled)
                begin = start if mode == ALL else max(start, own.positions[0])
                span = ZERO
                for row in range(start + (begin - start) // band * band, stop, band):
                    length, place = min(band, stop - row), row + offset
                    row_range = _summary(packed.traits, place, length)
                    for at in range(filled):
                        limit = item(lists.limits, item(slots, min(at, len(slots) - 1)))
                        own.limits[at] = limit if at < len(slots) else _NEVER
                    wanted = _set_bars(
                        reach, constants, norm, scale, own.limits, own.traits, _START, filled,
                        row_range, own.bars,
                    )  # fmt: skip
                    for at in range(band):
                        is_query = mode == MIRRORED and at < length
                        own.limits[at] = item(lists.limits, row + at) if is_query else _NEVER
                    wanted |= _set_bars(
                        reach, constants, norm, scale, own.limits, packed.traits, place, length,
                        own_range, own.bars[BAND:],
                    )  # fmt: skip
                    if not wanted:
                        span = -_NEVER
                        continue
                    hits = 0
                    for at in range(LANES):
                        own.peak[at] = 0
                    for lane in range(0, length, LANES):
                        packet = packed.packets[(place + lane) // LANES]
                        terms = own.bars[BAND + lane :], packed.squares[place + lane :]
                        for at in range(0, len(slots), QUERIES):
                            hits = sift(
                                packet, terms, own.codes[at:], (own.bars[at:], own.squares[at:]),
                                words, own.peak, own.hits, hits, lane * BAND + at,
                            )  # fmt: skip
                    if is_distance:
                        span = max(span, _span(own.peak, own_range[4] + row_range[4], scale, norm))
                    pairs = _list_pairs(own, hits, row, length, len(slots), mode)
                    _measure(points, own, pairs, row, norm)
                    taken = _score(score, refine, constants, lists, own, pairs, slots, row, mode)
                    count = _take(points, lists, own, taken, shared, findings.found, count)
                    scanned += length * len(slots)
                    in_vain += max(pairs - taken, 0)
                for at in range(first, min(first + len(slots), len(findings.spans))):
                    findings.spans[at] = max(findings.spans[at], span)
        return count, False

    return specialized(byte_scan, (*screen, sift, rounded, bar, size_gap, safe_residual))


@inlined
def _make_signed(own: Bands, count: int) -> None:
    """Dot products need a query's bytes less 128. The rows' squares make up for that."""
    codes = own.codes.flat
    for at in range(count * own.codes.shape[1]):
        codes[at] ^= 128


@inlined
def _summary(traits: Array, start: int, count: int) -> Any:
    """A band's least and largest size, and the worst that rounding did to any of its rows."""
    stride = traits.shape[1]
    least = largest = residual = inside = moved = zeros() + _NEVER
    for at in range(start, start + count, LANES):
        sizes = load(traits, ROW_SIZE * stride + at)
        least, largest = max(least, ZERO - sizes), max(largest, sizes)
        residual = max(residual, load(traits, RESIDUAL * stride + at))
        inside = max(inside, ZERO - load(traits, OUTSIDE * stride + at))
        moved = max(moved, load(traits, MOVED * stride + at))
    low, outside = -lane_max(least), -lane_max(inside)
    return low, lane_max(largest), lane_max(residual), outside, lane_max(moved)


@inlined
def _set_bars(
    reach: Any,
    constants: Any,
    norm: int,
    scale: Any,
    limits: Array,
    traits: Array,
    start: int,
    count: int,
    others: Any,
    bars: Ints,
) -> bool:
    """Set the bars of one band's rows against the other band, and say if any pair can pass."""
    (low, high, residual, outside, _), stride, wanted = others, traits.shape[1], 0
    for at in range(0, count, LANES):
        limit, sizes = load(limits, at), load(traits, ROW_SIZE * stride + start + at)
        residuals = load(traits, RESIDUAL * stride + start + at) + residual
        beyond = load(traits, OUTSIDE * stride + start + at) + outside
        furthest = reach(limit, sizes, low, high, constants)
        gap = size_gap(sizes, low, high, norm)
        highest = bar(furthest, limit, gap, beyond, residuals, scale, norm)
        store_whole(bars, at, highest)
        wanted |= where_at_most(ZERO - highest, ZERO)
    return wanted != 0


@inlined
def _span(peak: Ints, moved: Any, scale: Any, norm: int) -> Any:
    """A bound on the distances within a block."""
    largest = 0
    for at in range(LANES):
        largest = max(largest, item(peak, at))
    return power((safe_residual(np.float32(largest), ZERO, norm) + moved) / scale, norm)


@inlined
def _list_pairs(own: Bands, hits: int, row: int, rows: int, queries: int, mode: int) -> int:
    """Turn the hits' bits into pairs, each ``row * BAND + query``, and return their number."""
    pairs, count = own.pairs.flat, 0
    for at in range(hits):
        hit = item(own.hits, at)
        query, lane = hit >> 32 & (BAND - 1), (hit >> 32) // BAND
        earlier = 0 if mode == ALL else item(own.positions, query) + 1 - row - lane
        bits = hit & (1 << min(rows - lane, LANES)) - 1 & -1 << min(max(earlier, 0), LANES)
        while bits and query < queries:
            pairs[count] = (hit >> 32) + lowest_bit(bits) * BAND
            bits, count = bits & (bits - 1), count + 1
    return count


@inlined
def _apart(points: Array, x: int, y: int, count: int, norm: int) -> Any:
    return power(stretch(points, x, count) - stretch(points, y, count), norm)


@inlined
def _measure(points: Array, own: Bands, pairs: int, row: int, norm: int) -> None:
    """Write each pair's float32 distance and its rows' sizes."""
    stride, values = points.shape[1], own.values.flat
    width = stride - EXTRAS
    whole = (width - 1) // STRETCH * STRETCH
    for at in range(pairs):
        pair = item(own.pairs, at)
        x, y = item(own.positions, pair & (BAND - 1)) * stride, (row + pair // BAND) * stride
        rest, feature = width - whole, 0
        total = _apart(points, x + whole, y + whole, rest, norm)
        while feature + 4 * STRETCH <= whole:
            a, b = x + feature, y + feature
            run = _apart(points, a, b, STRETCH, norm)
            for more in range(STRETCH, 4 * STRETCH, STRETCH):
                run = run + _apart(points, a + more, b + more, STRETCH, norm)
            total, feature = total + run, feature + 4 * STRETCH
        while feature < whole:
            total = total + _apart(points, x + feature, y + feature, STRETCH, norm)
            feature += STRETCH
        values[at] = lane_sum(total)
        values[_PAIRS + at] = item(points, x + width + SIZE)
        values[2 * _PAIRS + at] = item(points, y + width + SIZE)
    for line in range(3):  # Or else whatever fills the last vector might be slow to divide.
        store(own.values, line * _PAIRS + pairs, zeros() + np.float32(1))


@inlined
def _score(
    score: Any,
    refine: Any,
    constants: Any,
    lists: Shortlists,
    own: Bands,
    pairs: int,
    slots: Ints,
    row: int,
    mode: int,
) -> int:
    """List the offers that are within a limit: slots in ``hits``, above their candidates."""
    values, offers, count = own.values, own.hits.flat, 0
    for at in range(0, pairs, LANES):
        apart, x_size = load(values, at), load(values, _PAIRS + at)
        y_size = load(values, 2 * _PAIRS + at)
        rough = score(apart, x_size, y_size, y_size, constants)
        store(values, at, refine(rough, apart, x_size, y_size, constants))
    scores = values.flat
    for at in range(pairs):
        pair, tight = item(own.pairs, at), item(values, at)
        slot, other = item(slots, pair & (BAND - 1)), row + pair // BAND
        position = item(own.positions, pair & (BAND - 1))
        offers[count], scores[_PAIRS + count] = np.int64(slot) << 32 | other, tight
        count += tight <= item(lists.limits, slot)
        if mode == MIRRORED:
            offers[count], scores[_PAIRS + count] = other << 32 | position, tight
            count += tight <= item(lists.limits, other)
    return count


@inlined
def _take(
    points: Array, lists: Shortlists, own: Bands, offers: int, shared: bool, found: Ints, count: int
) -> int:
    stride, room = points.shape[1], lists.entries.shape[1]
    for at in range(offers):
        for line in range(0, min(room, 32), 8):
            prefetch(lists.entries, (item(own.hits, at) >> 32) * room + line)
    for at in range(offers):
        slot, other = item(own.hits, at) >> 32, item(own.hits, at) & 0xFFFFFFFF
        tight = item(own.values, _PAIRS + at)
        x, y = (item(lists.positions, slot) + 1) * stride - EXTRAS, (other + 1) * stride - EXTRAS
        allowed = (item(points, x + EXCLUDED) != item(points, y + EXCLUDED)) & (
            item(points, x + ALSO_EXCLUDED) != item(points, y + ALSO_EXCLUDED)
        )
        if allowed & (tight <= item(lists.limits, slot)):
            if lists.k:
                offer(lists, slot, tight, other, shared)
            else:
                found[count, 0], found[count, 1] = slot, other
                count += 1
    return count
