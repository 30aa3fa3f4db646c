"""Rows rounded to bytes, and the bound that lets those bytes rule pairs out, on any device.

A frame is fitted to some rows: their box, a step, and an origin for each feature. Any row is
clamped to the box, measured in steps from the origin, clipped to a byte's range, and rounded. With
``outside`` for its distance to the box, and ``residual`` for how far the rounding moved it,

    L1(x, y) >= outside(x) + step * (sum of byte differences - residual(x) - residual(y))

for every y in the box. Clipping only brings rows closer, so a frame may ignore a heavy tail. The
same holds for Euclidean distances, with the two terms added as squares.

The formulas avoid branches, and run on one number or on many at once.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from simnet.core.matrices import extremes
from simnet.core.types import Array
from simnet.similarity.screens import ONE, SMALLEST, ZERO, Screening

#: Up to this many features, sums of squared bytes fit 31 bits, and the margins below hold.
WIDEST = 2**14
#: The lines of a frame.
LOW, HIGH, ORIGIN = range(3)
# Adding 2^23 leaves a float32 no room for a fraction. The margins are many times the rounding
# error of the float32 sums that go into a bar.
_TOP, _WHOLE, _MARGIN, _NO_BAR, _STEEP = np.array([255, 2**23, 2**-12, 2**30, 2**100], np.float32)
_SIZE_MARGIN, _LEAST_SIZE = np.array([2.0**-20, 2 * SMALLEST], np.float32)
_FINEST = 2.0**-60
_SAMPLED_ROWS, _SAMPLED_VALUES, _HALVINGS = 32, 8192, 4


class Frame(NamedTuple):
    """``lines`` has ``LOW``, ``HIGH`` and ``ORIGIN`` for each feature. ``scale`` is 1 / step."""

    lines: Array
    scale: np.float32


def can_round(screening: Screening) -> bool:
    """Whether the bound applies: to the nearest pairs, under a norm."""
    is_narrow = screening.values.shape[1] <= WIDEST
    return screening.screen.norm > 0 and is_narrow and not screening.farthest_first


def rounded(value: Any, low: Any, high: Any, origin: Any, scale: Any) -> tuple[Any, Any, Any]:
    """A value's byte, how far rounding moved it in steps, and how far it lies outside the box."""
    inside = min(max(value, low), high)
    level = min(max((inside - origin) * scale, ZERO), _TOP)
    byte = (level + _WHOLE) - _WHOLE
    return byte, level - byte, value - inside


def safe_residual(total: Any, width: Any, norm: int) -> Any:
    """A row's residual, rounded up, from the sum of its features' powers."""
    return (math.sqrt(total) if norm == 2 else total) * (ONE + _MARGIN) + width * _MARGIN


def size_gap(size: Any, low: Any, high: Any, norm: int) -> Any:
    """The least distance that sizes alone show, to a row whose size is from low to high."""
    gap = max(low - size, size - high) - (size + high) * _SIZE_MARGIN - _LEAST_SIZE
    return max(gap, ZERO) * (ONE if norm == 1 else ZERO)


def bar(
    reach: Any, limit: Any, gap: Any, outside: Any, residuals: Any, scale: Any, norm: int
) -> Any:
    """The largest sum over the bytes of a pair within ``reach``, or -1 if there is no such pair.

    ``reach`` comes from ``limit``, under which nothing scores if it is negative. ``reach`` and
    ``outside`` are squares under the Euclidean norm. ``residuals`` is the sum for both rows.
    """
    reach = reach * (ONE + _MARGIN)
    room = max(reach - outside * (ONE - _MARGIN), ZERO)
    steps = (math.sqrt(room) if norm == 2 else room) * scale + residuals
    shortfall = min(min(limit, reach - max(gap, outside * (ONE - _MARGIN))), ZERO)
    return max(min(steps * steps if norm == 2 else steps, _NO_BAR) + shortfall * _STEEP, -ONE)


def enclosing(frames: list[Frame]) -> Frame:
    """The frame around some others that clips nothing within them."""
    lines = np.stack([frame.lines for frame in frames])
    low, high = lines[:, LOW].min(axis=0), lines[:, HIGH].max(axis=0)
    step = np.float32(max(float((high - low).max()) / 255, _FINEST))
    return Frame(np.stack([low, high, low]), ONE / step)


def fit_frame(points: Array, width: int, norm: int) -> Frame:
    """The frame for the points' first columns in which a sample of them loses the least.

    A finer step rounds less, and clips more.
    """
    low, high = (ends[:width].astype(np.float32) for ends in extremes(points))
    wanted = max(_SAMPLED_ROWS // 4, min(_SAMPLED_ROWS, _SAMPLED_VALUES // width))
    sample = points[:: -(-len(points) // wanted), :width]
    widest = max(float((high - low).max()) / 255, _FINEST)
    # Outliers may stretch the box without end, so the finer steps start from the sample's own.
    usual = max(float(np.ptp(sample, axis=0).max()) / 255, _FINEST)
    finer = min(widest / 2, 2 * usual) / 2.0 ** np.arange(_HALVINGS)
    steps = np.append(widest, finer).astype(np.float32)[:, None, None]
    middle = np.sort(sample, axis=0)[len(sample) // 2]
    origins = np.maximum(low, np.minimum(middle - 128 * steps, high - 255 * steps))
    levels = np.rint(np.clip(sample - origins, 0, 255 * steps) / steps)
    losses = np.abs(levels * steps + origins - sample).astype(np.float64) ** norm
    best = (losses.sum(axis=2) ** (1 / norm)).sum(axis=1).argmin()
    return Frame(np.stack([low, high, origins[best, 0]]), ONE / steps[best, 0, 0])
