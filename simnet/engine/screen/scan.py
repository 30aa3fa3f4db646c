"""The float32 scan: a packet of queries, one in each lane, against rows or a tree of boxes."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Array, Ints
from simnet.engine.compiling import inlined, specialized
from simnet.engine.exact.shortlists import Shortlists
from simnet.engine.screen.points import ALSO_EXCLUDED, EXCLUDED, EXTRAS, SIZE, SUM
from simnet.engine.screen.primitives import offer
from simnet.engine.screen.simd import (
    LANES,
    item,
    load,
    lowest_bit,
    store,
    where_at_most,
    where_unequal,
    zeros,
)
from simnet.engine.screen.tree import AXIS, CHILD, START, STOP, Tree
from simnet.similarity.screens import RUN, Screen

#: A job takes its queries against all of its rows, or only against those after each query. In a
#: mirrored job, those rows are queries too, and each pair serves both.
ALL, LATER, MIRRORED = range(3)
#: A packet has a line for each feature, and then these: the points' extras, and working values.
_LIMIT, _DISTANCES, _SCORES, _FARTHEST = EXTRAS, EXTRAS + 1, EXTRAS + 5, EXTRAS + 6
PACKET_EXTRAS = _FARTHEST + 1
_NEVER = np.float32(-np.inf)
# Testing a box takes about as long as scanning this many rows.
_BOX_COST = 4


class Job(NamedTuple):
    """A row of the jobs array: a range of the query list, and a range of rows.

    Those rows may be all that lie under a tree's ``root``, or all of one inverted list.
    """

    first_query: int
    last_query: int
    start: int
    stop: int
    mode: int = ALL
    root: int = -1
    inverted: int = -1


FIRST_QUERY, LAST_QUERY, FIRST_ROW, LAST_ROW, MODE, ROOT, INVERTED = range(len(Job._fields))


class Scratch(NamedTuple):
    """One thread's working memory."""

    packet: Array
    stack: Ints


class Findings(NamedTuple):
    """``found`` takes slots and positions where lists are not kept.

    ``spans`` has a bound on the largest distance that each of the first queries has met.
    """

    found: Ints
    spans: Array


@cache
def scan_kernel(screen: Screen) -> Callable[..., tuple[int, int]]:
    step, distance, to_box, score, refine, _, _ = screen

    def scan(
        points: Array,
        tree: Tree,
        constants: Any,
        lists: Shortlists,
        queries: Ints,
        jobs: Ints,
        shared: bool,
        scratch: Scratch,
        findings: Findings,
    ) -> tuple[int, int]:
        """Return how many pairs were found, and how many rows were scanned.

        Jobs are used up as they run. When there is little room for more pairs, it returns early.
        """
        (packet, stack), (found, spans), count, scanned = scratch, findings, 0, 0
        width = points.shape[1] - EXTRAS
        extras = packet[width:]
        for job in jobs:
            mode = job[MODE]
            while job[FIRST_QUERY] < job[LAST_QUERY]:
                if not lists.k and count + 2 * LANES * (job[LAST_ROW] - job[FIRST_ROW]) > len(
                    found
                ):
                    return count, scanned
                slots = queries[job[FIRST_QUERY] : min(job[FIRST_QUERY] + LANES, job[LAST_QUERY])]
                _gather(points, lists, slots, packet)
                first_row = 0 if mode == ALL else lists.positions[slots[0]] + 1
                stack[0], depth = job[ROOT], 1
                while depth:
                    depth -= 1
                    node, start, stop = stack[depth], job[FIRST_ROW], job[LAST_ROW]
                    if node >= 0:
                        start, stop = tree.nodes[node, START], tree.nodes[node, STOP]
                        scanned += _BOX_COST
                        if stop <= first_row or not _near(
                            to_box, score, constants, packet, tree, node
                        ):
                            continue
                        child = tree.nodes[node, CHILD]
                        if child:
                            middle = packet[tree.nodes[node, AXIS], len(slots) // 2]
                            nearer = middle >= tree.cuts[node]
                            stack[depth], stack[depth + 1] = child + 1 - nearer, child + nearer
                            depth += 2
                            continue
                    for row in range(max(start, first_row), stop, 4):
                        scanned += 4
                        apart = _four_distances(step, distance, packet, points, row)
                        if _any_within(score, constants, apart, extras, points, lists, row, mode):
                            for at in range(min(4, stop - row)):
                                count = _take_candidates(
                                    score, refine, constants, extras, at, points[row + at, width:],
                                    row + at, lists, slots, mode, shared, found, count,
                                )  # fmt: skip
                for lane in range(min(len(slots), len(spans) - job[FIRST_QUERY])):
                    spans[job[FIRST_QUERY] + lane] = max(
                        spans[job[FIRST_QUERY] + lane], extras[_FARTHEST, lane]
                    )
                job[FIRST_QUERY] += LANES
        return count, scanned

    return specialized(scan, screen)


@inlined
def _gather(points: Array, lists: Shortlists, slots: Ints, packet: Array) -> None:
    stride = points.shape[1]
    for lane in range(LANES):
        slot = item(slots, min(lane, len(slots) - 1))
        start = item(lists.positions, slot) * stride
        for column in range(stride):
            packet[column, lane] = item(points, start + column)
        packet[stride - EXTRAS + _LIMIT, lane] = item(lists.limits, slot)
    store(packet, (stride - EXTRAS + _FARTHEST) * LANES, zeros())


@inlined
def _line(packet: Array, line: int) -> Any:
    return load(packet, line * LANES)


@inlined
def _near(to_box: Any, score: Any, constants: Any, packet: Array, tree: Tree, node: int) -> bool:
    """Whether a node's box may hold a candidate for any query."""
    low, high, total = tree.low[node], tree.high[node], zeros()
    width = len(low) - EXTRAS
    for feature in range(width):
        total = to_box(total, _line(packet, feature), low[feature], high[feature])
    sizes = _line(packet, width + SIZE)
    # A row's size exceeds the query's by no more than their distance.
    biggest = min(sizes + total, high[width + SIZE])
    scores = score(total, sizes, low[width + SIZE], biggest, constants)
    near = where_at_most(scores, _line(packet, width + _LIMIT))
    if low[width + EXCLUDED] == high[width + EXCLUDED]:
        near &= where_unequal(_line(packet, width + EXCLUDED), low[width + EXCLUDED])
    return bool(near)


@inlined
def _four_distances(step: Any, distance: Any, packet: Array, points: Array, row: int) -> Any:
    stride = points.shape[1]
    width, a = stride - EXTRAS, row * stride
    b, c, d = a + stride, a + 2 * stride, a + 3 * stride
    to_a = to_b = to_c = to_d = zeros()
    feature = 0
    while feature < width:
        run_a = run_b = run_c = run_d = zeros()
        end = min(feature + RUN, width)
        while feature < end:
            x = _line(packet, feature)
            run_a = step(run_a, x, item(points, a + feature))
            run_b = step(run_b, x, item(points, b + feature))
            run_c = step(run_c, x, item(points, c + feature))
            run_d = step(run_d, x, item(points, d + feature))
            feature += 1
        to_a, to_b, to_c, to_d = to_a + run_a, to_b + run_b, to_c + run_c, to_d + run_d
    sums = _line(packet, width + SUM)
    return (
        distance(to_a, sums, item(points, a + width + SUM)),
        distance(to_b, sums, item(points, b + width + SUM)),
        distance(to_c, sums, item(points, c + width + SUM)),
        distance(to_d, sums, item(points, d + width + SUM)),
    )


@inlined
def _any_within(
    score: Any,
    constants: Any,
    apart: Any,
    extras: Array,
    points: Array,
    lists: Shortlists,
    row: int,
    mode: int,
) -> bool:
    """Test four rows by one score, which is tight when their sizes are alike."""
    to_a, to_b, to_c, to_d = apart
    stride = points.shape[1]
    at = (row + 1) * stride - EXTRAS + SIZE
    a, b = item(points, at), item(points, at + stride)
    c, d = item(points, at + 2 * stride), item(points, at + 3 * stride)
    best, farthest = min(min(to_a, to_b), min(to_c, to_d)), max(max(to_a, to_b), max(to_c, to_d))
    store(extras, _FARTHEST * LANES, max(farthest, _line(extras, _FARTHEST)))
    if constants[0] < 0:
        best = farthest
    limit = _NEVER
    if mode == MIRRORED:
        limits = lists.limits[row:]
        limit = max(max(limits[0], limits[1]), max(limits[2], limits[3]))
    low, high = min(min(a, b), min(c, d)), max(max(a, b), max(c, d))
    scores = score(best, _line(extras, SIZE), low, high, constants)
    if not where_at_most(scores, max(_line(extras, _LIMIT), limit)):
        return False
    store(extras, _DISTANCES * LANES, to_a)
    store(extras, (_DISTANCES + 1) * LANES, to_b)
    store(extras, (_DISTANCES + 2) * LANES, to_c)
    store(extras, (_DISTANCES + 3) * LANES, to_d)
    return True


@inlined
def _take_candidates(
    score: Any,
    refine: Any,
    constants: Any,
    extras: Array,
    at: int,
    own: Array,
    row: int,
    lists: Shortlists,
    slots: Ints,
    mode: int,
    shared: bool,
    found: Ints,
    count: int,
) -> int:
    """Take the pairs of one row that are within a limit. ``own`` has that row's extras."""
    size, limit = own[SIZE], item(lists.limits, row) if mode == MIRRORED else _NEVER
    apart, sizes = _line(extras, _DISTANCES + at), _line(extras, SIZE)
    scores = score(apart, sizes, size, size, constants)
    lanes = where_at_most(scores, max(_line(extras, _LIMIT), limit)) & ((1 << len(slots)) - 1)
    lanes &= where_unequal(_line(extras, EXCLUDED), own[EXCLUDED])
    lanes &= where_unequal(_line(extras, ALSO_EXCLUDED), own[ALSO_EXCLUDED])
    if lanes:
        store(extras, _SCORES * LANES, refine(scores, apart, sizes, size, constants))
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        slot = item(slots, lane)
        position = item(lists.positions, slot)
        if mode != ALL and position >= row:
            continue
        tight = item(extras, _SCORES * LANES + lane)
        for side in range(1 + (mode == MIRRORED)):
            owner, candidate = (row, position) if side else (slot, row)
            if tight > item(lists.limits, owner):
                continue
            if lists.k:
                offer(lists, owner, tight, candidate, shared)
            else:
                found[count, 0], found[count, 1] = owner, candidate
                count += 1
        extras[_LIMIT, lane] = item(lists.limits, slot)
    return count
