"""Reductions that need the float64 weight of every pair: row sums, and the whole matrix."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Floats, Ints
from simnet.engine.compiling import kernel_with_free_sums, specialized
from simnet.engine.exact.evaluator import Evaluator
from simnet.engine.exact.finishing import Finishing
from simnet.engine.exact.rows import Rows
from simnet.engine.tuning import Primitives, Tuned
from simnet.engine.workers import TASK_WORK, Workers

T = TypeVar("T")

_BLOCK_PAIRS, _TALLEST = 2**16, 256
# In pair-features. Less work than this is done in a few large blocks, on one thread.
_WORTH_THREADS = 2e7
# The lines of a large matrix are far apart, so each is fetched this many early.
_AHEAD = 3


def each_block(
    evaluator: Evaluator,
    parts: list[tuple[int, int, int, int]],
    triangle: bool,
    visit: Callable[[int, int, int, int], T],
    workers: Workers,
    description: str,
    collect: Callable[[list[T]], None] = lambda results: None,
) -> None:
    """Visit blocks that tile each part, a range of queries by a range of rows.

    With ``triangle``, the queries are the rows, and blocks wholly below the diagonal are skipped.
    ``collect`` gets the results in an order that does not depend on the threads.
    """
    work = sum((b - a) * (d - c) for a, b, c, d in parts) * evaluator.pair_cost
    height, width = _block_shape(evaluator, work)
    reach = width * (1 + int(TASK_WORK / 8 / (height * width * evaluator.pair_cost)))
    tasks = []
    for first_query, last_query, start, stop in parts:
        # The first stripe of a triangle is shorter, so that the others fill whole vectors.
        short = -stop % 8 if triangle else 0
        for upper, lower in blocks(last_query - first_query + short, height):
            top, bottom = max(upper - short, 0), lower - short
            left = top if triangle else start
            tasks += [
                (first_query + top, first_query + bottom, left + begin, left + end)
                for begin, end in blocks(stop - left, reach)
            ]

    def run(top: int, bottom: int, left: int, right: int) -> list[T]:
        return [visit(top, bottom, left + a, left + b) for a, b in blocks(right - left, width)]

    costs = [float(bottom - top) * (right - left) for top, bottom, left, right in tasks]
    (workers if work >= _WORTH_THREADS else Workers(1)).run(run, tasks, description, costs, collect)


def _block_shape(evaluator: Evaluator, work: float) -> tuple[int, int]:
    if evaluator.is_sparse:  # Each row pays for its features in each block, so blocks are wide.
        height, pairs = 8, 2 * _BLOCK_PAIRS
    else:
        shared_out = min(32 + evaluator.count // 128 * 8, _TALLEST)
        height, pairs = _TALLEST if work < _WORTH_THREADS else shared_out, _BLOCK_PAIRS
    width = int(min(pairs, TASK_WORK / 8 / evaluator.pair_cost)) // height
    # An odd number of cache lines, or else a block's columns would compete for one set of them.
    return height, max(width // 16 * 16 - 8, 136)


def _each_pair_once(count: int, split: int | None) -> list[tuple[int, int, int, int]]:
    return [(0, count, 0, count) if split is None else (0, split, split, count)]


def row_sums(rows: Rows, finishing: Finishing, workers: Workers) -> Floats:
    """Two lines: the sum of each row's positive weights, and their number."""

    def add(top: int, bottom: int, start: int, stop: int) -> tuple[int, Floats, int, Floats]:
        weights = rows.evaluator.block(np.arange(top, bottom), start, stop, finishing)
        across, down = np.zeros((2, bottom - top)), np.zeros((2, stop - start))
        _add_up(weights, exclusions, top, start, across, down)
        return top, across, start, down

    def collect(results: list[tuple[int, Floats, int, Floats]]) -> None:
        for top, across, start, down in results:
            totals[:, top : top + across.shape[1]] += across
            totals[:, start : start + down.shape[1]] += down

    exclusions, totals = np.ascontiguousarray(rows.exclusions[:, 0]), np.zeros((2, rows.count))
    parts, triangle = _each_pair_once(rows.count, rows.split), rows.split is None
    each_block(rows.evaluator, parts, triangle, add, workers, "Summing weights", collect)
    return totals


@kernel_with_free_sums
def _add_up(
    weights: Floats, exclusions: Ints, top: int, start: int, across: Floats, down: Floats
) -> None:
    for row in range(len(weights)):
        later, own = max(0, top + row + 1 - start), exclusions[top + row]
        line, others = weights[row, later:], exclusions[start + later :]
        sums, counts = down[0, later:], down[1, later:]
        total = count = 0.0
        for at in range(len(line)):
            joined = 1.0 if (line[at] > 0) & (others[at] != own) else 0.0
            total, count = total + line[at] * joined, count + joined
            sums[at] += line[at] * joined
            counts[at] += joined
        across[0, row], across[1, row] = total, count


def pair_matrix(
    evaluator: Evaluator, split: int | None, finishing: Finishing, workers: Workers
) -> Floats:
    """The keys or weights among all rows, or between those before the split and the rest."""
    offset = split or 0
    matrix = np.empty((split or evaluator.count, evaluator.count - offset))

    def fill(top: int, bottom: int, start: int, stop: int) -> None:
        weights = evaluator.block(np.arange(top, bottom), start, stop, finishing)
        _place(weights, top, start - offset, split is None, matrix)

    parts = _each_pair_once(evaluator.count, split)
    each_block(evaluator, parts, split is None, fill, workers, "Computing similarities")
    return matrix


@Tuned
def _place(primitives: Primitives) -> Callable[..., None]:
    prefetch = primitives.prefetch

    def place(block: Floats, top: int, left: int, mirrored: bool, matrix: Floats) -> None:
        (height, width), stride = block.shape, matrix.shape[1]
        for row in range(height):
            for at in range(0, width, 8):
                prefetch(matrix, (top + row + _AHEAD) * stride + left + at)
            line, values = matrix[top + row, left:], block[row]
            for at in range(width):
                line[at] = values[at]
        for column in range(width if mirrored else 0):
            for at in range(0, height, 8):
                prefetch(matrix, (left + column + _AHEAD) * stride + top + at)
            line = matrix[left + column, top:]
            for row in range(height):
                line[row] = block.flat[row * width + column]

    return specialized(place, [prefetch])
