"""The float32 copy of a table that screens run on, and how far its rounding can move a score."""

import numpy as np

from simnet.core.types import Array, Floats, Ints
from simnet.engine.compiling import kernel_with_free_sums, read_only
from simnet.engine.exact.candidates import CandidateGenerator
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.shortlists import PADDING
from simnet.engine.workers import Workers
from simnet.similarity.screens import SMALLEST, Screening

#: After its features, a point has its sum, its size, and its two codes of ``Rows.exclusions``.
SUM, SIZE, EXCLUDED, ALSO_EXCLUDED = range(4)
EXTRAS = 4


class ScreenScores(CandidateGenerator):
    """Its scores are a screen's, on the points."""

    def __init__(self, rows: Rows, screening: Screening, workers: Workers) -> None:
        self._rows, self._screening, self._workers = rows, screening, workers
        self._width, self.relative = screening.values.shape[1], screening.relative
        self._points, self.slack = _make_points(screening, rows.exclusions, workers)

    def exact_scores(self, keys: Floats) -> Floats:
        with np.errstate(over="ignore"):
            drops = (self._rows.evaluator.similarity.highest_key - keys) * self._screening.unit
            return drops if self._screening.power == 1 else drops * np.abs(drops)


def _make_points(screening: Screening, exclusions: Ints, workers: Workers) -> tuple[Array, Floats]:
    """Return the points, followed by padding, and how far rounding can raise each one's scores."""
    values = read_only(screening.values)
    count, width = values.shape
    points, norms = np.empty((count + PADDING, width + EXTRAS), np.float32), np.empty(count)

    def fill(start: int, stop: int) -> None:
        part = slice(start, stop)
        centres = screening.centre[part] if screening.centre.ndim > 1 else screening.centre[None]
        norm = screening.screen.norm
        _fill(values[part], centres, screening.scale, norm, points[part], norms[part])
        # Whole numbers as the bits of floats, which keeps them distinct and in order.
        points[part, width + EXCLUDED :] = (exclusions[part] + np.int32(2**23)).view(np.float32)

    workers.over_rows(fill, count, width)
    points[count:] = points[count - 1]
    slack = screening.slack(norms, points[:count, width + SIZE].astype(np.float64))
    return points, slack + screening.noise * screening.unit


def reordered(points: Array, order: Ints, workers: Workers) -> Array:
    """The points in a new order, with their padding."""
    order, moved = np.pad(order, (0, PADDING), "edge"), np.empty_like(points)

    def move(start: int, stop: int) -> None:
        np.take(points, order[start:stop], axis=0, out=moved[start:stop], mode="clip")

    workers.over_rows(move, len(order), points.shape[1])
    return moved


def shape_of(points: Array, screening: Screening) -> Array:
    """The points in a space where those that the screen finds close lie close: ratios need logs."""
    if screening.screen.norm:
        return points[:-PADDING]
    features = points[:-PADDING, :-EXTRAS]
    magnitudes = np.abs(features[:: 1 + len(features) // 256])
    typical = np.median(magnitudes, axis=0) / 8 + magnitudes.mean(axis=0) / 256 + np.float32(1)
    shape: Array = np.arcsinh(features / typical)
    return shape


@kernel_with_free_sums
def _fill(
    values: Floats, centres: Floats, scale: Floats, norm: int, points: Array, norms: Floats
) -> None:
    width = values.shape[1]
    for row in range(len(values)):
        total = size = length = 0.0
        centre = centres[min(row, len(centres) - 1)]
        for feature in range(width):
            value = values[row, feature]
            centred = (value - centre[feature]) * scale[feature]
            point = np.float32(centred if abs(centred) >= SMALLEST else 0.0)
            points[row, feature] = point
            total += points[row, feature]
            size += abs(value * scale[feature])
            length += centred * centred if norm == 2 else abs(centred)
        points[row, width + SUM], points[row, width + SIZE] = total, max(size, SMALLEST)
        norms[row] = np.sqrt(length) if norm == 2 else length
