"""Candidate pairs from low-precision scans on the processor.

An index skips most rows where the table allows it: a k-d tree on narrow tables, and inverted lists
on wide ones. The lists are scanned on bytes, if the screen is built on a norm.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.exact.candidates import SEARCHING, Consumer, Shortlisted
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.shortlists import Shortlists, capacity_for_ties, usual_capacity
from simnet.engine.routes import Route
from simnet.engine.screen import pruning, sieve
from simnet.engine.screen.byte_lists import byte_lists
from simnet.engine.screen.distant_sets import shifts_together
from simnet.engine.screen.inverted_lists import InvertedLists, inverted_lists
from simnet.engine.screen.points import EXTRAS, SIZE, ScreenScores, reordered, shape_of
from simnet.engine.screen.rounding import can_round
from simnet.engine.screen.scan import ALL, INVERTED, LATER, MIRRORED, MODE, Job
from simnet.engine.screen.scanning import ScanIndex
from simnet.engine.screen.simd import LANES
from simnet.engine.screen.tree import build_tree, least_scanned
from simnet.engine.workers import TASK_WORK, Workers
from simnet.similarity.screens import Screening

_WIDEST_FOR_TREE = 40
# Fewer queries than this don't repay arranging the rows.
_FEW_QUERIES = 256
# Bytes are so fast that short lists cost more than they rule out. On wide rows it matters more
# that a list holds one cluster, so that few pairs are scored before the limits are low.
_ROWS_IN_BYTE_LIST = 500, 1500
# How many times as fast as float32 a long scan is on bytes.
_GAIN_OF_BYTES = 4


@dataclass(frozen=True)
class Request:
    """One search. With k = 0, pairs go to ``consume`` instead of into shortlists."""

    queries: Ints
    floors: Floats
    k: int = 0
    once: bool = False
    consume: Consumer = lambda left, right: None


class Screened(ScreenScores):
    """A trial on a few queries shows which index prunes this table better."""

    route = Route.SCREEN

    def __init__(self, rows: Rows, screening: Screening, workers: Workers) -> None:
        super().__init__(rows, screening, workers)
        self._unordered = ScanIndex(screening, self._points, np.arange(rows.count, dtype=np.int32))
        self._on_bytes = can_round(screening) and sieve.serves(screening.screen.norm)

    @cached_property
    def finer(self) -> "Screened | None":
        screening = self._screening
        if not screening.screen.norm or screening.farthest_first or screening.centre.ndim > 1:
            return None
        if (shifts := shifts_together(screening.values)) is None:
            return None
        return Screened(self._rows, replace(screening, centre=shifts), self._workers)

    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        return self._search(Request(queries, floors, k))

    def generate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        self._search(Request(queries, floors, 0, once, consume))

    def _search(self, request: Request) -> Shortlisted:
        count, queries = self._rows.count, len(request.queries)
        if queries < _FEW_QUERIES:
            index = vars(self).get("_inverted", self._unordered)  # Its kernel is compiled already.
            return self._by_queries(index, request, count, usual_capacity(request.k))
        cost = _cost_of_lists(count, queries, self._width, self._on_bytes)
        has_tree = self._width <= _WIDEST_FOR_TREE
        # Building a tree, and compiling its scan, is spared where it is sure to lose.
        least = least_scanned(self._shape, self._width) if has_tree and self._on_bytes else math.inf
        if self._on_bytes and cost < count * least:
            return self._by_inverted_lists(request, self._pilot(self._inverted, request)[1])
        index = self._tree if has_tree else self._unordered
        scanned, capacity = self._pilot(index, request)
        if scanned * queries <= cost:
            return self._by_queries(index, request, scanned, capacity)
        return self._by_inverted_lists(request, capacity)

    @cached_property
    def _tree(self) -> ScanIndex:
        points, sides = self._points, self._rows.sides
        tree, order, points = build_tree(points, self._shape, sides, self._workers)
        if self._screening.farthest_first:
            # The distances to a box turned inside out are to its far side.
            tree = tree._replace(low=tree.high, high=tree.low)
        return ScanIndex(self._screening, points, order, tree)

    @cached_property
    def _shape(self) -> Array:
        return shape_of(self._points, self._screening)

    @cached_property
    def _inverted(self) -> ScanIndex:
        fewest = int(np.clip(100_000 // self._width, *_ROWS_IN_BYTE_LIST)) if self._on_bytes else 1
        return self._in_lists(lambda rows: min(math.isqrt(rows) // 3, rows // fewest))

    def _in_lists(self, how_many: Callable[[int], int]) -> ScanIndex:
        largest = int(min(4096, max(LANES, math.sqrt(4 * self._task_work / self._width))))
        starts, centres, orders = [], [], []
        for start, stop in self._rows.sides:
            count, shape = max(1, how_many(stop - start)), self._shape[start:stop]
            sizes = self._points[start:stop, SIZE - EXTRAS]
            inverted, order = inverted_lists(
                shape, sizes, self._width, count, largest, self._on_bytes, self._workers
            )
            starts += [inverted.starts[:-1] + start]
            centres += [inverted.centres]
            orders += [order + np.int32(start)]
        inverted = InvertedLists(
            np.concatenate([*starts, [self._rows.count]]), np.concatenate(centres)
        )
        order, screen = np.concatenate(orders), self._screening.screen
        points = reordered(self._points, order, self._workers)
        rounded = (
            byte_lists(points, inverted.starts, screen, self._workers) if self._on_bytes else None
        )
        return ScanIndex(self._screening, points, order, inverted=inverted, rounded=rounded)

    @property
    def _task_work(self) -> float:
        return TASK_WORK * (_GAIN_OF_BYTES if self._on_bytes else 1)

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
        slots = np.arange(len(lists.positions), dtype=np.int32)

        def run(first: int, last: int, side: int) -> int:
            ends = self._rows.sides[side]
            jobs = [Job(first, last, *ends, mode, side if has_tree else -1)]
            if index.inverted is not None:
                starts = index.inverted.starts
                jobs = [
                    Job(first, last, starts[this], starts[this + 1], mode, inverted=this)
                    for this in range(*np.searchsorted(starts, ends))
                ]
            return index.scan(lists, slots, np.array(jobs), request.consume)

        tasks = [
            (first + start, first + stop, side)
            for first, last, side in self._rows.by_side(lists.positions)
            for start, stop in blocks(last - first, size)
        ]
        return sum(self._workers.run(run, tasks, SEARCHING))

    def _by_inverted_lists(self, request: Request, capacity: int) -> Shortlisted:
        """Scan within each list, which gives every query a fair limit, then between the lists."""
        index, count, screening = self._inverted, self._rows.count, self._screening
        assert index.inverted is not None
        floors = np.full(count, np.inf)
        floors[index.positions[request.queries]] = request.floors
        lists = self._lists(np.arange(count), index.order, floors, request.k, capacity)
        starts, spans, merging = index.inverted.starts, np.zeros(count), Lock()
        lengths, is_whole = np.diff(starts), self._rows.split is None
        has_spans = screening.screen.is_distance and self._rows.evaluator.finishing.is_distance
        has_spans &= is_whole and screening.centre.ndim == 1

        def run(this: int, first: int, last: int) -> None:
            queries, jobs = pruning.jobs_between(index, lists, (this, first, last), request.once)
            unmet = set(range(first, last)) - set(jobs[jobs[:, MODE] == MIRRORED, INVERTED])
            shared, reached = (
                self._workers.threads > 1 and first != this,
                np.zeros(lengths[this], np.float32),
            )
            index.scan(lists, queries, jobs, request.consume, shared, reached)
            if has_spans:
                with merging:
                    own = spans[starts[this] : starts[this + 1]]
                    np.maximum(own, reached, out=own)
                    for other in unmet:  # Nothing is known of these pairs. One end of each will do.
                        shorter = this if lengths[this] < lengths[other] else other
                        spans[starts[shorter] : starts[shorter + 1]] = np.inf

        within = [(this, this, this + 1) for this in range(len(lengths) * is_whole)]
        between = pruning.tasks_between(
            index.inverted, self._rows.split, self._width + 16, self._task_work
        )
        for tasks in (within, between):
            costs = [float(lengths[own]) * (starts[b] - starts[a]) for own, a, b in tasks]
            self._workers.run(run, tasks, SEARCHING, costs)
        if not has_spans or np.isinf(spans).mean() > 0.5:
            return Shortlisted(lists, index.order)
        spans = spans * (1 + 4 * self.relative) + 4 * self.slack.max()
        spans = spans ** (1 / screening.power) / screening.unit
        return Shortlisted(lists, index.order, spans[index.positions])


def _cost_of_lists(count: int, queries: int, width: int, on_bytes: bool) -> float:
    """The pairs that a tree could scan in the time that inverted lists take, on many tables."""
    share = 0.45 * min(1, 10 / width) / (_GAIN_OF_BYTES if on_bytes else 1)
    return count * (share * queries + 10 * math.sqrt(count))
