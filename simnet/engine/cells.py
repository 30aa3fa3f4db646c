"""Cells of nearby rows, and which pairs of cells need a scan. They prune wide tables.

Boxes and balls stop separating groups once there are many features. A projection on the line
between two cells' centres still does, since a distance is at least the gap along any direction.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simnet.core.jit import jitable
from simnet.core.threads import blocks
from simnet.core.types import Array, Ints
from simnet.engine.compiling import kernel_with_free_sums, specialized
from simnet.engine.points import EXTRAS, SIZE
from simnet.engine.scan import ALL, LATER, MIRRORED
from simnet.engine.workers import Workers
from simnet.similarity.screens import Screen

_SAMPLE_PER_CELL, _LLOYD_STEPS, _TRIAL_ROWS = 16, 3, 16


class Cells(NamedTuple):
    """Cell c holds the rows ``starts[c]:starts[c + 1]``."""

    starts: Ints
    centres: Array


def centre_scores(shape: Array, centres: Array) -> Array:
    """For each row, values that rank the centres as their Euclidean distances do."""
    scores = np.empty((len(shape), len(centres)), np.float32)
    _centre_scores(shape, np.ascontiguousarray(centres.T), np.square(centres).sum(axis=1), scores)
    return scores


@kernel_with_free_sums
def _centre_scores(shape: Array, by_feature: Array, squares: Array, scores: Array) -> None:
    width = len(by_feature)
    for row in range(len(shape)):
        out, x = scores[row], shape[row]
        for centre in range(len(out)):
            out[centre] = squares[centre] * np.float32(0.5)
        for feature in range(0, width - 3, 4):
            a, b, c, d = x[feature], x[feature + 1], x[feature + 2], x[feature + 3]
            p, q = by_feature[feature], by_feature[feature + 1]
            r, s = by_feature[feature + 2], by_feature[feature + 3]
            for centre in range(len(out)):
                out[centre] -= a * p[centre] + b * q[centre] + c * r[centre] + d * s[centre]
        for feature in range(width // 4 * 4, width):
            for centre in range(len(out)):
                out[centre] -= x[feature] * by_feature[feature, centre]


def find_cells(
    shape: Array, width: int, count: int, largest: int, workers: Workers
) -> tuple[Cells, Ints]:
    """Cluster rows by k-means on a sample; return cells of at most ``largest``, and the order."""
    chosen = np.random.default_rng(0).permutation(len(shape))[: count * _SAMPLE_PER_CELL]
    sample = np.ascontiguousarray(shape[chosen, :width])
    centres = _spread_out(sample, count)
    for _ in range(_LLOYD_STEPS):
        nearest = _nearest_centres(sample, centres, workers)
        order, sizes = np.argsort(nearest), np.bincount(nearest)
        sizes = sizes[sizes > 0]
        sums = np.add.reduceat(sample[order], np.cumsum(sizes) - sizes)
        centres = (sums / sizes[:, None]).astype(np.float32)
    nearest = _nearest_centres(shape, centres, workers)
    sizes = np.bincount(nearest, minlength=len(centres))
    pieces = -(-sizes // largest)
    cuts = [
        start + size * np.arange(parts) // max(parts, 1)
        for start, size, parts in zip(np.cumsum(sizes) - sizes, sizes, pieces, strict=True)
    ]
    cells = Cells(np.concatenate([*cuts, [len(shape)]]), np.repeat(centres, pieces, axis=0))
    return cells, np.argsort(nearest, kind="stable").astype(np.int32)


def _spread_out(sample: Array, count: int) -> Array:
    """Start from random rows, then add the farthest, so that no separate group is missed."""
    added = min(count // 2, 64)
    chosen, squares = list(range(count - added)), np.square(sample).sum(axis=1)
    apart = centre_scores(sample, sample[chosen]).min(axis=1) + squares / 2
    by_feature, scores = np.ascontiguousarray(sample.T), np.empty((1, len(sample)), np.float32)
    for _ in range(added):
        row = int(apart.argmax())
        chosen += [row]
        _centre_scores(sample[row : row + 1], by_feature, squares, scores)
        apart = np.minimum(apart, scores[0] + squares[row] / 2)
    centres: Array = sample[chosen]
    return centres


def _nearest_centres(shape: Array, centres: Array, workers: Workers) -> Ints:
    def nearest(start: int, stop: int) -> Array:
        return centre_scores(shape[start:stop], centres).argmin(axis=1).astype(np.uint16)

    return np.concatenate(workers.over_rows(nearest, len(shape), centres.size / 32 + len(centres)))


def cell_tasks(
    cells: Cells, split: int | None, width: int, budget: float
) -> list[tuple[int, int, int]]:
    """List each cell with ranges of the later cells, or of those across the split."""
    count = len(cells.centres)
    across = None if split is None else int(np.searchsorted(cells.starts, split))
    tasks = []
    for cell in range(across or count):
        first = across or cell + 1
        pair_work = int(cells.starts[cell + 1] - cells.starts[cell]) * cells.starts[-1] / count
        ranges = blocks(count - first, int(budget / (pair_work * width)) + 1)
        tasks += [(cell, first + start, first + stop) for start, stop in ranges]
    return tasks


@jitable(_nrt=False, forceinline=True, fastmath={"reassoc", "nsz", "contract"})
def _project(point: Array, direction: Array) -> float:
    total = 0.0
    for feature in range(len(direction)):
        total += point[feature] * direction[feature]
    return total


@cache
def plan_kernel(screen: Screen) -> Callable[..., int]:
    score = screen.score

    def plan(
        points: Array,
        cells: Cells,
        constants: Any,
        norm: int,
        limits: Array,
        task: tuple[int, int, int],
        once: bool,
        work: Array,
        queries: Ints,
        jobs: Ints,
    ) -> int:
        """Write the jobs for a cell and a range of others, and return their number.

        With a norm of 0, nothing is ruled out. ``queries`` must start with the cell's own rows.
        """
        width, (cell, first, last) = points.shape[1] - EXTRAS, task
        direction, along = work[:width], work[width:]
        own = (cells.starts[cell], cells.starts[cell + 1])
        listed, count = own[1] - own[0], 0
        for other in range(first, last):
            ranges = (own, (cells.starts[other], cells.starts[other + 1]))
            length = 1e-300
            for feature in range(width):
                direction[feature] = cells.centres[other, feature] - cells.centres[cell, feature]
                length += abs(direction[feature]) if norm == 1 else direction[feature] ** 2
            length = length / width / 2 if norm == 1 else np.sqrt(length) * (1 + 1e-9)
            for feature in range(width):
                direction[feature] = min(max(direction[feature] / length, -1.0), 1.0)
            # A few rows first. They are too hopeful, so if they rule out little, that is final.
            for rows in (_TRIAL_ROWS, len(points)):
                share, end, made = 0.0, listed, 0
                for side in range(1 + (not once and other != cell)):
                    (start, stop), (far_start, far_stop) = ranges[side], ranges[1 - side]
                    sign, edge, low, high = 1 - 2 * side, np.inf, np.float32(np.inf), np.float32(0)
                    for row in range(far_start, far_stop, max(1, (far_stop - far_start) // rows)):
                        if norm and not side:
                            along[row - far_start + own[1] - own[0]] = _project(
                                points[row], direction
                            )
                        edge = min(
                            edge, sign * along[row - far_start + (own[1] - own[0]) * (not side)]
                        )
                        low, high = (
                            min(low, points[row, width + SIZE]),
                            max(high, points[row, width + SIZE]),
                        )
                    begin, stride = end, max(1, (stop - start) // rows)
                    for row in range(start, stop, stride):
                        needed = limits[row] > -np.inf
                        if norm:
                            at = row - start + (own[1] - own[0]) * side
                            if not side:
                                along[at] = _project(points[row], direction)
                            gap, size = (
                                np.float32(max(edge - sign * along[at], 0.0)),
                                points[row, width + SIZE],
                            )
                            gap = gap * gap if norm == 2 else gap
                            needed = (
                                score(gap, size, low, min(size + gap, high), constants)
                                <= limits[row]
                            )
                        queries[end] = row
                        end += needed
                    share += (end - begin) * stride / (stop - start)
                    if end > begin:
                        job = jobs[count + made]
                        job[0], job[1], job[2], job[3], job[4] = (
                            begin,
                            end,
                            far_start,
                            far_stop,
                            LATER if once else ALL,
                        )
                        made += 1
                if share >= (0.9 if once or other != cell else 0.5):
                    job = jobs[count]
                    job[0], job[1], job[2], job[3] = 0, own[1] - own[0], ranges[1][0], ranges[1][1]
                    job[4], end, made = LATER if once else MIRRORED, listed, 1
                    break
            listed, count = end, count + made
        return count

    return specialized(plan, screen)
