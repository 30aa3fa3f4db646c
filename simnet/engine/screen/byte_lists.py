"""Inverted lists rounded to bytes, each in its own frame, so that no list's scale hurts another.

A query is rounded afresh for each list that it meets.
"""

from collections.abc import Callable
from functools import cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Array, Ints
from simnet.engine.compiling import aligned, inlined, specialized
from simnet.engine.screen.points import EXTRAS, SIZE
from simnet.engine.screen.rounding import (
    HIGH,
    LOW,
    ORIGIN,
    Frame,
    enclosing,
    fit_frame,
    rounded,
    safe_residual,
)
from simnet.engine.screen.sieve import WORD
from simnet.engine.screen.simd import LANES, STRETCH, item, lane_sum, store_whole, stretch
from simnet.engine.tuning import guarded
from simnet.engine.workers import Workers
from simnet.similarity.screens import Screen

#: What rounding leaves of a row besides its bytes. ``MOVED`` is how far it is from them in all.
ROW_SIZE, RESIDUAL, OUTSIDE, MOVED = range(4)
TRAITS = 4
_COARSER = 3


class ByteLists(NamedTuple):
    """List i has the frame ``lines[i]`` and ``scales[i]``, and the places from ``starts[i]`` on.

    Lists are filled up to whole packets with copies of their last rows. ``traits`` and ``squares``
    have a column for each place.
    """

    starts: Ints
    lines: Array
    scales: Array
    packets: Array
    traits: Array
    squares: Ints


def padded_width(width: int) -> int:
    return -(-width // STRETCH) * STRETCH


def byte_lists(points: Array, starts: Ints, screen: Screen, workers: Workers) -> ByteLists:
    """Round the points, where list i is ``starts[i]:starts[i + 1]``."""
    width, norm = points.shape[1] - EXTRAS, screen.norm
    word, kernel, frames = (
        WORD[norm],
        rounding_kernel(norm),
        _frames(points, starts, screen, workers),
    )
    words, places = -(-width // word), np.append(0, np.cumsum(-(-np.diff(starts) // LANES) * LANES))
    made = ByteLists(
        places,
        np.zeros((len(starts) - 1, 3, padded_width(width)), np.float32),
        np.empty(len(starts) - 1, np.float32),
        aligned(places[-1] * words * word, np.uint8).reshape(-1, words * word * LANES),
        np.empty((TRAITS, places[-1]), np.float32),
        np.empty(places[-1], np.int32),
    )

    def fill(first: int, last: int) -> None:
        for this, (start, stop) in enumerate(pairwise(starts[first : last + 1]), first):
            made.lines[this, :, :width], made.scales[this] = frame = frames[this]
            begin, end = places[this : this + 2]
            rows = np.minimum(np.arange(start, start + end - begin), stop - 1).astype(np.int32)
            codes = np.empty((len(rows), padded_width(width)), np.uint8)
            traits = np.empty((TRAITS, len(rows)), np.float32)
            squares = made.squares[begin:end]
            guarded(kernel, points, rows, made.lines[this], frame.scale, codes, traits, squares)
            made.traits[:, begin:end] = traits
            if norm == 2:  # Queries come with 128 taken off each byte.
                squares -= 256 * codes.sum(axis=1, dtype=np.int32)
            by_word = codes.view(f"u{word}")[:, :words].reshape(-1, LANES, words)
            packets = made.packets[begin // LANES : end // LANES].view(f"u{word}")
            packets.reshape(-1, words, LANES)[:] = by_word.transpose(0, 2, 1)

    workers.over_rows(fill, len(starts) - 1, 2 * points.size / (len(starts) - 1))
    return made


def _frames(points: Array, starts: Ints, screen: Screen, workers: Workers) -> list[Frame]:
    def fit(first: int, last: int) -> list[Frame]:
        parts = (points[start:stop] for start, stop in pairwise(starts[first : last + 1]))
        return [fit_frame(part, part.shape[1] - EXTRAS, screen.norm) for part in parts]

    count = len(starts) - 1
    frames = list(chain(*workers.over_rows(fit, count, 2 * points.size / count)))
    # A frame that clips no row also bounds distances from above, which spares a search for the
    # largest. That is worth a coarser step.
    usual = np.median(np.repeat([frame.scale for frame in frames], np.diff(starts)))
    whole = enclosing(frames)
    return [whole] * count if screen.is_distance and _COARSER * whole.scale >= usual else frames


@cache
def rounding_kernel(norm: int) -> Callable[..., None]:
    def round_list(
        points: Array, rows: Ints, lines: Array, scale: Any, codes: Array, traits: Array,
        squares: Ints,
    ) -> None:  # fmt: skip
        round_rows(points, rows, lines, scale, norm, codes, traits, squares)

    return specialized(round_list, (rounded, safe_residual))


@inlined
def power(difference: Any, norm: int) -> Any:
    return difference * difference if norm == 2 else abs(difference)


@inlined
def round_rows(
    points: Array,
    rows: Ints,
    lines: Array,
    scale: Any,
    norm: int,
    codes: Array,
    traits: Array,
    squares: Ints,
) -> None:
    """Write a line of bytes for each row. Under the Euclidean norm, also sum their squares."""
    stride, padded = points.shape[1], lines.shape[1]
    width = stride - EXTRAS
    for at in range(len(rows)):
        start = item(rows, at) * stride
        residual = outside = moved = stretch(points, 0, 0)
        for feature in range(0, width, STRETCH):
            value = stretch(points, start + feature, width - feature)
            low = stretch(lines, LOW * padded + feature, STRETCH)
            high = stretch(lines, HIGH * padded + feature, STRETCH)
            origin = stretch(lines, ORIGIN * padded + feature, STRETCH)
            byte, left, beyond = rounded(value, low, high, origin, scale)
            store_whole(codes, at * padded + feature, byte)
            residual, outside = residual + power(left, norm), outside + power(beyond, norm)
            moved = moved + power((value - origin) * scale - byte, norm)
        traits[ROW_SIZE, at] = item(points, start + width + SIZE)
        traits[RESIDUAL, at] = safe_residual(lane_sum(residual), np.float32(width), norm)
        traits[OUTSIDE, at] = lane_sum(outside)
        traits[MOVED, at] = safe_residual(lane_sum(moved), np.float32(width), norm)
        if norm == 2:
            total = np.int32(0)
            for feature in range(at * padded, (at + 1) * padded):
                byte = np.int32(item(codes, feature))
                total = np.int32(total + byte * byte)
            squares[at] = total
