"""The exact largest distance between any two rows, which turns a distance into a similarity.

The triangle inequality rules out most rows, and a search for the farthest pair does the rest.
"""

from collections.abc import Callable

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.edges import Neighbours
from simnet.engine.exact.blocks import each_block
from simnet.engine.exact.candidates import SEARCHING
from simnet.engine.exact.evaluator import Evaluator
from simnet.engine.exact.rows import Rows, all_rows
from simnet.engine.workers import Workers
from simnet.similarity.distances import Distance, Farthest

_HOPS = 3
# Up to this many rows, all pairs cost less than ruling some out.
_FEW_ROWS = 512
# This many queries take about as long in float64 as a screen takes to copy the rows.
_FEW_QUERIES = 200
# The rows with the longest spans are searched first. If those that may still go farther are then
# fewer than one in this many, nothing more need be ruled out.
_LONGEST, _FEW_SPANS = 128, 16
# Far more than the rounding error of a distance.
_MARGIN = 1 - 1e-9

TopK = Callable[[int, Ints, Floats], Neighbours]


def largest_distance(
    evaluator: Evaluator, workers: Workers, plan: Callable[[Rows], TopK], spans: Floats | None
) -> float:
    """``plan`` opens a search. No pair is longer than the ``spans`` of both its rows, if given."""
    similarity, values = evaluator.similarity, evaluator.values
    assert isinstance(similarity, Distance)
    rows, reached = np.arange(evaluator.count), 0.0

    def farthest(queries: Ints, among: Ints, reached: float) -> float:
        """The largest distance from any of the queries, or ``reached`` if that is larger."""
        kept = evaluator if len(among) == evaluator.count else Evaluator(values[among], similarity)
        if len(queries) <= _FEW_QUERIES and not evaluator.is_sparse:
            return max(reached, _farthest_in_blocks(kept, queries, workers))
        top_k = plan(all_rows(Evaluator(kept.values, Farthest(of=similarity))))
        # A few rows first. Where many pairs tie for the largest, that leaves none to rank.
        for chosen in (queries[:: 1 + len(queries) // 32], queries):
            floors = np.full(len(chosen), np.nextafter(reached, np.inf))
            reached = float(top_k(1, chosen.astype(np.int32), floors).keys.max(initial=reached))
        return reached

    if evaluator.count <= _FEW_ROWS and not evaluator.is_sparse:
        return _farthest_in_blocks(evaluator, rows, workers)
    queries = rows
    if spans is not None:
        longest = np.argsort(-spans)
        reached = farthest(np.sort(longest[:_LONGEST]), rows, reached)
        queries = np.sort(longest[_LONGEST : np.count_nonzero(spans > reached)])
        if _FEW_SPANS * len(queries) < len(rows):
            return farthest(queries, rows, reached)
    hopped, ends = _hop(evaluator, workers)
    if (reached := max(reached, hopped)) == 0:
        return 0.0
    if isinstance(values, np.ndarray):
        # A longer pair has radii that add up to more, about any centre, so one exceeds half.
        for centre in (values[:: 1 + len(rows) // 4096].mean(axis=0), values[ends].mean(axis=0)):
            radii = _radii(values, rows, centre, similarity, workers)
            kept = radii + radii.max() >= reached * _MARGIN
            outer = kept & (2 * radii >= reached * _MARGIN)
            queries = min(
                rows[outer], np.intersect1d(queries, rows[kept], assume_unique=True), key=len
            )
            rows = rows[kept]
    queries = (
        np.searchsorted(rows, queries) if 2 * len(queries) < len(rows) else np.arange(len(rows))
    )
    return farthest(queries, rows, reached)


def _farthest_in_blocks(evaluator: Evaluator, queries: Ints, workers: Workers) -> float:
    def visit(top: int, bottom: int, start: int, stop: int) -> float:
        return -float(evaluator.block(queries[top:bottom], start, stop).min())

    found, parts = [0.0], [(0, len(queries), 0, evaluator.count)]
    is_triangle = len(queries) == evaluator.count
    each_block(evaluator, parts, is_triangle, visit, workers, SEARCHING, found.extend)
    return max(found)


def _hop(evaluator: Evaluator, workers: Workers) -> tuple[float, list[int]]:
    """Go to the farthest row a few times. The last hop is seldom much short of the largest."""
    path, distances = [0], np.empty(evaluator.count)

    def measure(start: int, stop: int) -> None:
        distances[start:stop] = -evaluator.pairs(
            np.full(stop - start, path[-1]), np.arange(start, stop)
        )

    for _ in range(_HOPS):
        workers.over_rows(measure, evaluator.count, evaluator.listed_cost)
        path += [int(distances.argmax())]
    return float(distances.max()), path[-2:]


def _radii(
    values: Floats, rows: Ints, centre: Floats, distance: Distance, workers: Workers
) -> Floats:
    def measure(start: int, stop: int) -> Floats:
        last = stop - start
        some = np.take(values, np.append(rows[start:stop], 0), axis=0)
        some[last] = centre
        return -Evaluator(some, distance).pairs(np.arange(last), np.full(last, last))

    return np.concatenate(workers.over_rows(measure, len(rows), 4 * values.shape[1]))
