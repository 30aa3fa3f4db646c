"""The float32 scan: a packet of queries, one in each lane, against rows or a tree of boxes."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Array, Ints
from simnet.engine.compiling import specialized
from simnet.engine.points import APART, EXTRAS, GROUP, SIZE, SUM
from simnet.engine.shortlists import Shortlists, offer
from simnet.engine.simd import (
    LANES,
    item,
    load,
    lowest_bit,
    store,
    where_at_most,
    where_unequal,
    zeros,
)
from simnet.engine.tree import AXIS, CHILD, START, STOP, Tree
from simnet.similarity.screens import RUN, Screen

#: A job takes its queries against all of its rows, or only against those after each query. In a
#: mirrored job, those rows are queries too, and each pair serves both.
ALL, LATER, MIRRORED = range(3)
#: A packet has a line for each column of the points, then for the limits and for working values.
PACKET_EXTRAS = EXTRAS + 10
_LIMIT, _DISTANCES, _SCORES, _FARTHEST = EXTRAS, EXTRAS + 1, EXTRAS + 5, EXTRAS + 9
_NEVER = np.float32(-np.inf)


class Job(NamedTuple):
    """A row of the jobs array: a range of the query list, and a range of rows or a tree's root."""

    first_query: int
    last_query: int
    start: int
    stop: int
    mode: int = ALL
    root: int = -1


@cache
def scan_kernel(screen: Screen) -> Callable[..., tuple[int, int]]:
    step, distance, gap, score, refine, _ = screen

    def scan(
        points: Array,
        tree: Tree,
        constants: Any,
        lists: Shortlists,
        queries: Ints,
        jobs: Ints,
        shared: bool,
        packet: Array,
        work: Ints,
        found: Ints,
    ) -> tuple[int, int]:
        """Return how many pairs are in ``found``, and how many rows and boxes were scanned.

        Jobs are used up as they run. When ``found`` is nearly full, call again for the rest.
        The packet's last line keeps the largest distances met.
        """
        stride = points.shape[1]
        width, listing, count, scanned = stride - EXTRAS, lists.entries.shape[1] == 0, 0, 0
        masks, stack = work[:4], work[4:]
        for job in jobs:
            mode, root = job[4], job[5]
            while job[0] < job[1]:
                if listing and count + 2 * LANES * (job[3] - job[2]) > len(found):
                    return count, scanned
                slots = queries[job[0] : min(job[0] + LANES, job[1])]
                job[0] += LANES
                for lane in range(LANES):
                    slot = slots[min(lane, len(slots) - 1)]
                    for column in range(stride):
                        packet[column, lane] = item(points, lists.positions[slot] * stride + column)
                    packet[width + _LIMIT, lane] = lists.limits[slot]
                used, lowest = (1 << len(slots)) - 1, lists.positions[slots[0]]
                sums = load(packet, (width + SUM) * LANES)
                sizes = load(packet, (width + SIZE) * LANES)
                largest = load(packet, (width + _FARTHEST) * LANES)
                stack[0], depth = root, 1
                while depth:
                    depth -= 1
                    node, start, stop = stack[depth], job[2], job[3]
                    if node >= 0:
                        start, stop = tree.nodes[node, START], tree.nodes[node, STOP]
                        if mode != ALL and stop <= lowest:
                            continue
                        low, high, total = tree.low[node], tree.high[node], zeros()
                        for feature in range(width):
                            x = load(packet, feature * LANES)
                            total = gap(total, x, low[feature], high[feature])
                        # A row's size differs from the query's by no more than their distance.
                        biggest = min(sizes + total, high[width + SIZE])
                        scores = score(total, sizes, low[width + SIZE], biggest, constants)
                        near = where_at_most(scores, load(packet, (width + _LIMIT) * LANES))
                        if low[width + GROUP] == high[width + GROUP]:
                            groups = load(packet, (width + GROUP) * LANES)
                            near &= where_unequal(groups, low[width + GROUP])
                        scanned += 4
                        if not near:
                            continue
                        child = tree.nodes[node, CHILD]
                        if child:
                            middle = packet[tree.nodes[node, AXIS], len(slots) // 2]
                            nearer = middle >= tree.cuts[node]
                            stack[depth], stack[depth + 1] = child + 1 - nearer, child + nearer
                            depth += 2
                            continue
                    if mode != ALL:
                        start = max(start, lowest + 1)
                    scanned += max(stop - start, 0)
                    for row in range(start, stop, 4):
                        a = row * stride
                        b, c, d = a + stride, a + 2 * stride, a + 3 * stride
                        to_a = to_b = to_c = to_d = zeros()
                        for base in range(0, width, RUN):
                            run_a = run_b = run_c = run_d = zeros()
                            for feature in range(base, min(base + RUN, width)):
                                x = load(packet, feature * LANES)
                                run_a = step(run_a, x, item(points, a + feature))
                                run_b = step(run_b, x, item(points, b + feature))
                                run_c = step(run_c, x, item(points, c + feature))
                                run_d = step(run_d, x, item(points, d + feature))
                            to_a, to_b = to_a + run_a, to_b + run_b
                            to_c, to_d = to_c + run_c, to_d + run_d
                        limits, passed, totals = (
                            load(packet, (width + _LIMIT) * LANES),
                            0,
                            (to_a, to_b, to_c, to_d),
                        )
                        for at in range(4):
                            extras = a + at * stride + width
                            apart = distance(totals[at], sums, item(points, extras + SUM))
                            size = item(points, extras + SIZE)
                            scores = score(apart, sizes, size, size, constants)
                            own_limit = item(lists.limits, row + at) if mode == MIRRORED else _NEVER
                            mask = where_at_most(scores, max(limits, own_limit))
                            store(packet, (width + _DISTANCES + at) * LANES, apart)
                            store(packet, (width + _SCORES + at) * LANES, scores)
                            largest = max(largest, apart)
                            masks[at] = mask
                            passed |= mask
                        if not passed:
                            continue
                        for at in range(min(4, stop - row)):
                            other, extras = row + at, a + at * stride + width
                            mask = masks[at] & used
                            for column in (GROUP, APART):
                                groups = load(packet, (width + column) * LANES)
                                mask &= where_unequal(groups, item(points, extras + column))
                            while mask:
                                lane = lowest_bit(mask)
                                mask &= mask - 1
                                slot = item(slots, lane)
                                position = item(lists.positions, slot)
                                if mode != ALL and position >= other:
                                    continue
                                tight = refine(
                                    item(packet, (width + _SCORES + at) * LANES + lane),
                                    item(packet, (width + _DISTANCES + at) * LANES + lane),
                                    item(packet, (width + SIZE) * LANES + lane),
                                    item(points, extras + SIZE),
                                    constants,
                                )
                                for side in range(1 + (mode == MIRRORED)):
                                    owner, candidate = (other, position) if side else (slot, other)
                                    if tight > item(lists.limits, owner):
                                        continue
                                    if listing:
                                        found[count, 0], found[count, 1] = owner, candidate
                                        count += 1
                                    else:
                                        offer(lists, owner, tight, candidate, shared)
                                packet[width + _LIMIT, lane] = item(lists.limits, slot)
                store(packet, (width + _FARTHEST) * LANES, largest)
        return count, scanned

    return specialized(scan, screen)
