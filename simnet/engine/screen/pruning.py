"""Which rows of two inverted lists need a scan. This prunes wide tables.

Boxes and balls stop separating clusters once there are many features. A projection on the line
between two lists' centres still does, since no projection lengthens a distance.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from simnet.core.jit import jitable
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.compiling import inlined, specialized
from simnet.engine.exact.shortlists import Shortlists
from simnet.engine.screen.inverted_lists import InvertedLists
from simnet.engine.screen.points import EXTRAS, SIZE
from simnet.engine.screen.scan import (
    ALL,
    FIRST_QUERY,
    FIRST_ROW,
    INVERTED,
    LAST_QUERY,
    LAST_ROW,
    LATER,
    MIRRORED,
    MODE,
    ROOT,
    Job,
)
from simnet.engine.screen.scanning import ScanIndex
from simnet.engine.tuning import guarded
from simnet.similarity.screens import Screen

_TRIAL_ROWS = 16
#: Two lists are scanned whole, with each pair serving both rows, once the shares of their rows that
#: need the other list add up to this. The benchmark ``mirrored_jobs`` shows what that saves.
WORTH_MIRRORING = 0.9


def tasks_between(
    inverted: InvertedLists, split: int | None, width: int, budget: float
) -> list[tuple[int, int, int]]:
    """Pair each list with ranges of the later lists, or of those across the split."""
    count = len(inverted.centres)
    across = None if split is None else int(np.searchsorted(inverted.starts, split))
    tasks = []
    for this in range(across or count):
        first = across or this + 1
        pair_work = (
            int(inverted.starts[this + 1] - inverted.starts[this]) * inverted.starts[-1] / count
        )
        ranges = blocks(count - first, int(budget / (pair_work * width)) + 1)
        tasks += [(this, first + start, first + stop) for start, stop in ranges]
    return tasks


def jobs_between(
    index: ScanIndex, lists: Shortlists, task: tuple[int, int, int], once: bool
) -> tuple[Ints, Ints]:
    """The queries and the jobs for a list and a range of others. Its own rows come first."""
    assert index.inverted is not None
    (this, first, last), starts, screening = task, index.inverted.starts, index.screening
    own, others = starts[this + 1] - starts[this], starts[last] - starts[first]
    queries = np.empty(own * (last - first + 1) + others + 1, np.int32)
    queries[:own] = np.arange(starts[this], starts[this + 1])
    jobs = np.empty((2 * (last - first), len(Job._fields)), np.int64)
    norm = 0 if screening.farthest_first or first == this else screening.screen.norm
    work = np.zeros(index.points.shape[1] + own + others)
    made = guarded(
        _pruning_kernel(screening.screen), index.points, index.inverted,
        screening.rounded_constants, norm, lists.limits, task, once, WORTH_MIRRORING, work,
        queries, jobs,
    )  # fmt: skip
    return queries, jobs[:made]


@cache
def _pruning_kernel(screen: Screen) -> Callable[..., int]:
    score = screen.score

    def prune(
        points: Array,
        inverted: InvertedLists,
        constants: Any,
        norm: int,
        limits: Array,
        task: tuple[int, int, int],
        once: bool,
        worth_mirroring: float,
        work: Floats,
        queries: Ints,
        jobs: Ints,
    ) -> int:
        """Write the jobs for a list and a range of others, and return their number.

        With a norm of 0, nothing is ruled out. ``queries`` must start with that list's own rows.
        """
        width, (this, first, last) = points.shape[1] - EXTRAS, task
        own, count = (inverted.starts[this], inverted.starts[this + 1]), 0
        listed = size = own[1] - own[0]
        mode = LATER if once else ALL
        direction, along = work[:width], (work[width:], work[width + size :])
        for other in range(first, last):
            ranges = (own, (inverted.starts[other], inverted.starts[other + 1]))
            _point_at(inverted.centres[this], inverted.centres[other], norm, direction)
            # A few rows first. They are too hopeful, so if they rule out little, that is final.
            for most in (_TRIAL_ROWS, len(points)):
                share, end, made = 0.0, listed, 0
                for side in range(2 if norm else 0):
                    _project(points, _some(ranges[side], most), direction, along[side])
                for side in range(1 + (not once and other != this)):
                    rows, far = _some(ranges[side], most), _some(ranges[1 - side], most)
                    needed = _list_needed(
                        score, constants, norm, points, limits, 1 - 2 * side,
                        rows, along[side], far, along[1 - side], queries[end:],
                    )  # fmt: skip
                    _write(
                        jobs[count + made], end, end + needed, far, mode, this if side else other
                    )
                    share += needed * rows[2] / (rows[1] - rows[0])
                    end, made = end + needed, made + 1
                if share >= (worth_mirroring if other != this else 0.5):
                    whole = _some(ranges[1], len(points))
                    _write(jobs[count], 0, size, whole, LATER if once else MIRRORED, other)
                    end, made = listed, 1
                    break
            listed, count = end, count + made
        return count

    return specialized(prune, screen)


@inlined
def _some(rows: tuple[int, int], most: int) -> tuple[int, int, int]:
    """The start, stop and stride of about ``most`` rows of a range."""
    return rows[0], rows[1], max(1, (rows[1] - rows[0]) // most)


@inlined
def _write(job: Ints, first_query: int, last_query: int, rows: Any, mode: int, of: int) -> None:
    job[FIRST_QUERY], job[LAST_QUERY], job[FIRST_ROW], job[LAST_ROW] = (
        first_query,
        last_query,
        rows[0],
        rows[1],
    )
    job[MODE], job[ROOT], job[INVERTED] = mode, -1, of


@inlined
def _point_at(start: Array, end: Array, norm: int, direction: Floats) -> None:
    """A direction along which no distance grows: of length 1, or with parts up to 1."""
    length = 1e-300
    for feature in range(len(direction)):
        direction[feature] = end[feature] - start[feature]
        length += abs(direction[feature]) if norm == 1 else direction[feature] * direction[feature]
    length = length / len(direction) / 2 if norm == 1 else np.sqrt(length) * (1 + 1e-9)
    for feature in range(len(direction)):
        direction[feature] = min(max(direction[feature] / length, -1.0), 1.0)


@jitable(_nrt=False, fastmath={"reassoc", "nsz", "contract"})
def _project(points: Array, rows: tuple[int, int, int], direction: Floats, along: Floats) -> None:
    for row in range(*rows):
        point, total = points[row], 0.0
        for feature in range(len(direction)):
            total += point[feature] * direction[feature]
        along[row - rows[0]] = total


@inlined
def _list_needed(
    score: Any,
    constants: Any,
    norm: int,
    points: Array,
    limits: Array,
    sign: int,
    rows: tuple[int, int, int],
    along: Floats,
    far: tuple[int, int, int],
    far_along: Floats,
    needed: Ints,
) -> int:
    """List the rows that may have a candidate among the far ones, and return their number."""
    column, edge, count = points.shape[1] - EXTRAS + SIZE, np.inf, 0
    low, high = points[far[0], column], points[far[1] - 1, column]  # Lists ascend in size.
    for row in range(*far):
        edge = min(edge, sign * far_along[row - far[0]])
    for row in range(*rows):
        apart, size = np.float32(max(edge - sign * along[row - rows[0]], 0.0)), points[row, column]
        apart = apart * apart if norm == 2 else apart
        least = score(apart, size, low, min(size + apart, high), constants)
        needed[count] = row
        count += least <= limits[row] if norm else limits[row] > -np.inf
    return count
