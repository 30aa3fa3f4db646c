"""Candidate pairs from float32 scans on the processor.

An index skips most rows where the table allows it: a k-d tree on narrow tables, and inverted lists
on wide ones.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.compiling import aligned
from simnet.engine.exact.candidates import SEARCHING, CandidateGenerator, Consumer, Shortlisted
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.shortlists import (
    Shortlists,
    capacity_for_ties,
    new_shortlists,
    usual_capacity,
)
from simnet.engine.routes import Route
from simnet.engine.screen.inverted_lists import InvertedLists, inverted_lists
from simnet.engine.screen.points import by_size, exact_scores, make_points, reordered, shape_of
from simnet.engine.screen.pruning import pruning_kernel, tasks_between
from simnet.engine.screen.scan import ALL, LATER, MIRRORED, PACKET_EXTRAS, Job, Scratch, scan_kernel
from simnet.engine.screen.simd import LANES
from simnet.engine.screen.tree import Tree, build_tree, no_tree
from simnet.engine.workers import TASK_WORK, Workers
from simnet.similarity.screens import Screen, Screening

_WIDEST_FOR_TREE = 40
# Fewer queries than this don't repay arranging the rows.
_FEW_QUERIES = 256
_FOUND_AT_ONCE = 2**18


@dataclass(frozen=True)
class ScanIndex:
    """The points in scanning order, with the row at each position."""

    points: Array
    order: Ints
    tree: Tree = field(default_factory=no_tree)
    inverted: InvertedLists | None = None

    @cached_property
    def positions(self) -> Ints:
        positions = np.empty_like(self.order)
        positions[self.order] = np.arange(len(self.order))
        return positions


@dataclass(frozen=True)
class Request:
    """One search. With k = 0, pairs go to ``consume`` instead of into shortlists."""

    queries: Ints
    floors: Floats
    k: int = 0
    once: bool = False
    consume: Consumer = lambda left, right: None


class Screened(CandidateGenerator):
    """A trial on a few queries shows which index prunes this table better."""

    route = Route.SCREEN

    def __init__(self, rows: Rows, screening: Screening, workers: Workers) -> None:
        self._rows, self._screening, self._workers = rows, screening, workers
        self._width = screening.values.shape[1]
        self._constants = tuple(map(np.float32, screening.constants))
        points, self.slack = make_points(screening, rows.exclusions, workers)
        self.relative = screening.relative
        self._unordered = ScanIndex(points, np.arange(rows.count, dtype=np.int32))

    def exact_scores(self, keys: Floats) -> Floats:
        return exact_scores(self._screening, self._rows.evaluator.similarity.highest_key, keys)

    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        return self._search(Request(queries, floors, k))

    def generate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        self._search(Request(queries, floors, 0, once, consume))

    def _search(self, request: Request) -> Shortlisted:
        count, queries = self._rows.count, len(request.queries)
        if queries < _FEW_QUERIES:
            return self._by_queries(self._unordered, request, count, usual_capacity(request.k))
        index = self._tree if self._width <= _WIDEST_FOR_TREE else self._unordered
        scanned, capacity = self._pilot(index, request)
        if scanned * queries <= _cost_of_lists(count, queries, self._width):
            return self._by_queries(index, request, scanned, capacity)
        return self._by_inverted_lists(request, capacity)

    @cached_property
    def _tree(self) -> ScanIndex:
        points, sides = self._unordered.points, self._rows.sides
        tree, order, points = build_tree(points, self._shape, sides, self._workers)
        if self._screening.farthest_first:
            # The distances to a box turned inside out are to its far side.
            tree = tree._replace(low=tree.high, high=tree.low)
        return ScanIndex(points, order, tree)

    @cached_property
    def _shape(self) -> Array:
        return shape_of(self._unordered.points, self._screening)

    @cached_property
    def _inverted(self) -> ScanIndex:
        return self._in_lists(lambda rows: math.isqrt(rows) // 3)

    def _in_lists(self, how_many: Callable[[int], int]) -> ScanIndex:
        largest = int(min(4096, max(LANES, math.sqrt(4 * TASK_WORK / self._width))))
        starts, centres, orders = [], [], []
        for start, stop in self._rows.sides:
            count = max(1, how_many(stop - start))
            shape = self._shape[start:stop]
            inverted, order = inverted_lists(shape, self._width, count, largest, self._workers)
            starts += [inverted.starts[:-1] + start]
            centres += [inverted.centres]
            orders += [order + np.int32(start)]
        inverted = InvertedLists(
            np.concatenate([*starts, [self._rows.count]]), np.concatenate(centres)
        )
        order = by_size(self._unordered.points, np.concatenate(orders), inverted.starts)
        return ScanIndex(reordered(self._unordered.points, order), order, inverted=inverted)

    def _pilot(self, index: ScanIndex, request: Request) -> tuple[float, int]:
        """Try a few packets; return the rows scanned for each query, and the room for ties."""
        ascending = np.argsort(index.positions[request.queries])
        packets = min(16, 1 + len(ascending) // 8192)
        starts = (np.arange(packets) + 0.5) / packets * (len(ascending) // LANES)
        chosen = ascending[(starts.astype(int)[:, None] * LANES + np.arange(LANES)).ravel()]
        queries = request.queries[chosen]
        roomy = 8 * usual_capacity(min(request.k, 32)) + usual_capacity(request.k)
        lists = self._lists(
            index.positions[queries], queries, request.floors[chosen], request.k, roomy
        )
        scanned = self._scan_slots(index, lists, Request(queries, request.floors[chosen]), LANES)
        return scanned / packets, capacity_for_ties(lists, index.order)

    def _by_queries(
        self, index: ScanIndex, request: Request, scanned: float, capacity: int
    ) -> Shortlisted:
        """Take each query through the whole tree, or through all rows if there is no tree."""
        lists = self._lists_in_order(index, request, capacity)
        size = min(TASK_WORK / (scanned * (self._width + 16)), len(request.queries) / 8, 8192)
        self._scan_slots(index, lists, request, (int(size) // LANES + 1) * LANES)
        return Shortlisted(lists, index.order)

    def _lists_in_order(self, index: ScanIndex, request: Request, capacity: int) -> Shortlists:
        """A list for each query, by position, so that a packet's queries lie close together."""
        slot_at = np.full(self._rows.count, -1, np.int32)
        slot_at[index.positions[request.queries]] = np.arange(len(request.queries))
        positions = np.flatnonzero(slot_at >= 0)
        queries, floors = index.order[positions], request.floors[slot_at[positions]]
        return self._lists(positions, queries, floors, request.k, capacity)

    def _scan_slots(self, index: ScanIndex, lists: Shortlists, request: Request, size: int) -> int:
        mode, has_tree = LATER if request.once else ALL, len(index.tree.nodes) > 0
        jobs = [
            Job(
                first + start, first + stop, *self._rows.sides[side], mode, side if has_tree else -1
            )
            for first, last, side in self._rows.by_side(lists.positions)
            for start, stop in blocks(last - first, size)
        ]
        slots = np.arange(len(lists.positions), dtype=np.int32)

        def run(job: Job) -> int:
            return self._scan(index, lists, slots, np.array([job]), request.consume)[0]

        return sum(self._workers.run(run, [(job,) for job in jobs], SEARCHING))

    def _by_inverted_lists(self, request: Request, capacity: int) -> Shortlisted:
        """Scan within each list, which gives every query a fair limit, then between the lists."""
        index, count = self._inverted, self._rows.count
        inverted, prune = index.inverted, pruning_kernel(self._screening.screen)
        assert inverted is not None
        floors = np.full(count, np.inf)
        floors[index.positions[request.queries]] = request.floors
        lists = self._lists(np.arange(count), index.order, floors, request.k, capacity)
        prunes = not self._screening.farthest_first
        starts, shared = inverted.starts, self._workers.threads > 1

        def run(this: int, first: int, last: int) -> float:
            """Return the largest distance, or NaN if some pairs were ruled out."""
            own, others = starts[this + 1] - starts[this], starts[last] - starts[first]
            queries = np.empty(own * (last - first + 1) + others + 1, np.int32)
            queries[:own] = np.arange(starts[this], starts[this + 1])
            jobs, work = np.full((2 * (last - first), 6), -1), np.zeros(self._width + own + others)
            norm = self._screening.screen.norm * (prunes and first != this)
            made = prune(
                index.points, inverted, self._constants, norm, lists.limits, (this, first, last),
                request.once, work, queries, jobs,
            )  # fmt: skip
            whole = (jobs[:made, 4] == MIRRORED).sum() == last - first
            _, largest = self._scan(
                index, lists, queries, jobs[:made], request.consume, shared and first != this
            )
            return largest if whole else np.nan

        within = [(this, this, this + 1) for this in range(len(inverted.centres))]
        between = tasks_between(inverted, self._rows.split, self._width + 16, TASK_WORK)
        largest = np.zeros(len(inverted.centres))
        for tasks in (within if self._rows.split is None else [], between):
            costs = [
                float(starts[c + 1] - starts[c]) * (starts[b] - starts[a]) for c, a, b in tasks
            ]
            for task, reached in zip(
                tasks, self._workers.run(run, tasks, SEARCHING, costs), strict=True
            ):
                largest[task[0]] = np.maximum(largest[task[0]], reached)
        if self._rows.split is not None or np.isnan(largest).any():
            return Shortlisted(lists, index.order)
        reaching = largest >= largest.max() * (1 - 4 * self.relative) - 4 * self.slack.max()
        return Shortlisted(lists, index.order, index.order[np.repeat(reaching, np.diff(starts))])

    def _scan(
        self,
        index: ScanIndex,
        lists: Shortlists,
        slots: Ints,
        jobs: Ints,
        consume: Consumer,
        shared: bool = False,
    ) -> tuple[int, float]:
        """Run jobs; return the rows scanned by all packets, and the largest distance met."""
        scan, listing = scan_kernel(self._screening.screen), lists.entries.shape[1] == 0
        room = (
            _FOUND_AT_ONCE + 2 * LANES * (jobs[:, 3] - jobs[:, 2]).max(initial=0) if listing else 0
        )
        packet = aligned((self._width + PACKET_EXTRAS) * LANES, np.float32).reshape(-1, LANES)
        packet[self._width :], total = 0, 0
        scratch = Scratch(packet, np.empty(64, np.int64), np.empty((room, 2), np.int32))
        while (jobs[:, 0] < jobs[:, 1]).any():
            count, scanned = scan(
                index.points, index.tree, self._constants, lists, slots, jobs, shared, scratch
            )
            total += scanned
            if count:
                owners, candidates = scratch.found[:count].T
                consume(index.order[lists.positions[owners]], index.order[candidates])
        return total, float(packet[-1].max())


def compile_scan(screen: Screen) -> None:
    """Run the scan on no rows, so that a failure to compile it shows before a search starts."""
    rows, points = np.empty(0, np.int32), np.zeros((0, PACKET_EXTRAS), np.float32)
    lists = new_shortlists(rows, np.empty(0, np.float32), np.empty(0), 0.0)
    scratch = Scratch(points, np.empty(0, np.int64), np.empty((0, 2), np.int32))
    constants, jobs = tuple(np.zeros(4, np.float32)), np.empty((0, len(Job._fields)), np.int64)
    scan_kernel(screen)(points, no_tree(), constants, lists, rows, jobs, False, scratch)


def _cost_of_lists(count: int, queries: int, width: int) -> float:
    """The pairs that a tree could scan in the time that inverted lists take, on many tables."""
    return count * (0.45 * min(1, 10 / width) * queries + 10 * math.sqrt(count))
