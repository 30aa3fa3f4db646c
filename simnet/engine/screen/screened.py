"""Nominate pairs by float32 scans on the processor, pruned by a tree or by cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.exact.candidates import SEARCHING, Consumer, Nominator, Rows, Shortlisted
from simnet.engine.exact.shortlists import Shortlists, capacity_for_ties, usual_capacity
from simnet.engine.screen.inverted_lists import Cells, find_cells
from simnet.engine.screen.points import by_size, exact_scores, make_points, reordered, shape_of
from simnet.engine.screen.pruning import cell_tasks, plan_kernel
from simnet.engine.screen.scan import ALL, LATER, MIRRORED, PACKET_EXTRAS, Job, Scratch, scan_kernel
from simnet.engine.screen.simd import LANES, aligned
from simnet.engine.screen.tree import Tree, build_tree, no_tree
from simnet.engine.workers import TASK_WORK, Workers
from simnet.similarity.screens import Screening

_WIDEST_FOR_TREE = 40
# Fewer queries than this don't repay arranging the rows.
_FEW_QUERIES = 256
_FOUND_AT_ONCE = 2**18


@dataclass(frozen=True)
class Layout:
    """The points in scanning order, with the row at each position."""

    points: Array
    order: Ints
    tree: Tree = field(default_factory=no_tree)
    cells: Cells | None = None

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


class Screened(Nominator):
    def __init__(self, rows: Rows, screening: Screening, workers: Workers) -> None:
        self._rows, self._screening, self._workers = rows, screening, workers
        self._width = screening.values.shape[1]
        self._constants = tuple(map(np.float32, screening.constants))
        points, self.slack = make_points(screening, rows.groups, workers)
        self.relative = screening.relative
        self._unordered = Layout(points, np.arange(rows.count, dtype=np.int32))

    def exact_scores(self, keys: Floats) -> Floats:
        return exact_scores(self._screening, self._rows.evaluator.similarity.highest_key, keys)

    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        return self._search(Request(queries, floors, k))

    def nominate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        self._search(Request(queries, floors, 0, once, consume))

    def _search(self, request: Request) -> Shortlisted:
        count, queries = self._rows.count, len(request.queries)
        if queries < _FEW_QUERIES:
            return self._by_queries(self._unordered, request, count, usual_capacity(request.k))
        layout = self._tree if self._width <= _WIDEST_FOR_TREE else self._unordered
        scanned, capacity = self._pilot(layout, request)
        if scanned * queries <= _cell_cost(count, queries, self._width):
            return self._by_queries(layout, request, scanned, capacity)
        return self._by_cells(request, capacity)

    @cached_property
    def _tree(self) -> Layout:
        points, sides = self._unordered.points, self._rows.sides
        tree, order, points = build_tree(points, self._shape, sides, self._workers)
        if self._screening.farthest_first:
            # The gaps to a box turned inside out are to its far side.
            tree = tree._replace(low=tree.high, high=tree.low)
        return Layout(points, order, tree)

    @cached_property
    def _shape(self) -> Array:
        return shape_of(self._unordered.points, self._screening)

    @cached_property
    def _cells(self) -> Layout:
        return self._in_cells(lambda rows: math.isqrt(rows) // 3)

    def _in_cells(self, how_many: Callable[[int], int]) -> Layout:
        largest = int(min(4096, max(LANES, math.sqrt(4 * TASK_WORK / self._width))))
        starts, centres, orders = [], [], []
        for start, stop in self._rows.sides:
            count = max(1, how_many(stop - start))
            shape = self._shape[start:stop]
            cells, order = find_cells(shape, self._width, count, largest, self._workers)
            starts += [cells.starts[:-1] + start]
            centres += [cells.centres]
            orders += [order + np.int32(start)]
        cells = Cells(np.concatenate([*starts, [self._rows.count]]), np.concatenate(centres))
        order = by_size(self._unordered.points, np.concatenate(orders), cells.starts)
        return Layout(reordered(self._unordered.points, order), order, cells=cells)

    def _pilot(self, layout: Layout, request: Request) -> tuple[float, int]:
        """Try a few packets; return the rows scanned for each query, and the room for ties."""
        ascending = np.argsort(layout.positions[request.queries])
        packets = min(16, 1 + len(ascending) // 8192)
        starts = (np.arange(packets) + 0.5) / packets * (len(ascending) // LANES)
        chosen = ascending[(starts.astype(int)[:, None] * LANES + np.arange(LANES)).ravel()]
        queries = request.queries[chosen]
        roomy = 8 * usual_capacity(min(request.k, 32)) + usual_capacity(request.k)
        lists = self._lists(
            layout.positions[queries], queries, request.floors[chosen], request.k, roomy
        )
        scanned = self._scan_slots(layout, lists, Request(queries, request.floors[chosen]), LANES)
        return scanned / packets, capacity_for_ties(lists, layout.order)

    def _by_queries(
        self, layout: Layout, request: Request, scanned: float, capacity: int
    ) -> Shortlisted:
        """Take each query through the whole tree, or through all rows if there is no tree."""
        lists = self._lists_in_order(layout, request, capacity)
        size = min(TASK_WORK / (scanned * (self._width + 16)), len(request.queries) / 8, 8192)
        self._scan_slots(layout, lists, request, (int(size) // LANES + 1) * LANES)
        return Shortlisted(lists, layout.order)

    def _lists_in_order(self, layout: Layout, request: Request, capacity: int) -> Shortlists:
        """A list for each query, by position, so that a packet's queries lie close together."""
        slot_at = np.full(self._rows.count, -1, np.int32)
        slot_at[layout.positions[request.queries]] = np.arange(len(request.queries))
        positions = np.flatnonzero(slot_at >= 0)
        queries, floors = layout.order[positions], request.floors[slot_at[positions]]
        return self._lists(positions, queries, floors, request.k, capacity)

    def _scan_slots(self, layout: Layout, lists: Shortlists, request: Request, size: int) -> int:
        mode, has_tree = LATER if request.once else ALL, len(layout.tree.nodes) > 0
        jobs = [
            Job(
                first + start, first + stop, *self._rows.sides[side], mode, side if has_tree else -1
            )
            for first, last, side in self._rows.by_side(lists.positions)
            for start, stop in blocks(last - first, size)
        ]
        slots = np.arange(len(lists.positions), dtype=np.int32)

        def run(job: Job) -> int:
            return self._scan(layout, lists, slots, np.array([job]), request.consume)[0]

        return sum(self._workers.run(run, [(job,) for job in jobs], SEARCHING))

    def _by_cells(self, request: Request, capacity: int) -> Shortlisted:
        """Scan within each cell, which gives every query a fair limit, then between the cells."""
        layout, count = self._cells, self._rows.count
        cells, plan = layout.cells, plan_kernel(self._screening.screen)
        assert cells is not None
        floors = np.full(count, np.inf)
        floors[layout.positions[request.queries]] = request.floors
        lists = self._lists(np.arange(count), layout.order, floors, request.k, capacity)
        prunes = not self._screening.farthest_first
        starts, shared = cells.starts, self._workers.threads > 1

        def run(cell: int, first: int, last: int) -> float:
            """Return the largest distance, or NaN if some pairs were ruled out."""
            own, others = starts[cell + 1] - starts[cell], starts[last] - starts[first]
            queries = np.empty(own * (last - first + 1) + others + 1, np.int32)
            queries[:own] = np.arange(starts[cell], starts[cell + 1])
            jobs, work = np.full((2 * (last - first), 6), -1), np.zeros(self._width + own + others)
            norm = self._screening.screen.norm * (prunes and first != cell)
            made = plan(
                layout.points, cells, self._constants, norm, lists.limits, (cell, first, last),
                request.once, work, queries, jobs,
            )  # fmt: skip
            whole = (jobs[:made, 4] == MIRRORED).sum() == last - first
            _, largest = self._scan(
                layout, lists, queries, jobs[:made], request.consume, shared and first != cell
            )
            return largest if whole else np.nan

        within = [(cell, cell, cell + 1) for cell in range(len(cells.centres))]
        between = cell_tasks(cells, self._rows.split, self._width + 16, TASK_WORK)
        largest = np.zeros(len(cells.centres))
        for tasks in (within if self._rows.split is None else [], between):
            costs = [
                float(starts[c + 1] - starts[c]) * (starts[b] - starts[a]) for c, a, b in tasks
            ]
            for task, reached in zip(
                tasks, self._workers.run(run, tasks, SEARCHING, costs), strict=True
            ):
                largest[task[0]] = np.maximum(largest[task[0]], reached)
        if self._rows.split is None and not np.isnan(largest).any():
            reaching = largest >= largest.max() * (1 - 4 * self.relative) - 4 * self.slack.max()
            self.far_rows = layout.order[np.repeat(reaching, np.diff(starts))]
        return Shortlisted(lists, layout.order)

    def _scan(
        self,
        layout: Layout,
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
                layout.points, layout.tree, self._constants, lists, slots, jobs, shared, scratch
            )
            total += scanned
            if count:
                owners, candidates = scratch.found[:count].T
                consume(layout.order[lists.positions[owners]], layout.order[candidates])
        return total, float(packet[-1].max())


def _cell_cost(count: int, queries: int, width: int) -> float:
    """The pairs that a tree could scan in the time that cells take, as measured on many tables."""
    return count * (0.45 * min(1, 10 / width) * queries + 10 * math.sqrt(count))
