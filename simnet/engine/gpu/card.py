"""Find candidate pairs, and sum weights, on an NVIDIA GPU.

Queries go to the card in blocks that fit it, and the other rows stream past them, so a table may be
larger than the card's memory. The edges' keys and weights come from the processor.
"""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simnet.core.memory import require_memory
from simnet.core.progress import progress
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.exact.candidates import SEARCHING, CandidateGenerator, Consumer, Shortlisted
from simnet.engine.exact.finishing import Finishing
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.shortlists import Shortlists, usual_capacity
from simnet.engine.exact.unscreened import KeyScores
from simnet.engine.gpu import cuda
from simnet.engine.routes import Route
from simnet.engine.screen.points import EXTRAS, SIZE, ScreenScores
from simnet.engine.workers import Workers
from simnet.similarity.screens import RUN, Screening

# Pair-features in one launch: a fraction of a second, so that Ctrl-C is answered.
_LAUNCH_WORK = 3e12
_FOUND_AT_ONCE = 2**25
# Enough thread blocks to keep a large card busy.
_BUSY_BLOCKS = 1024

in_use = threading.RLock()


class Held(NamedTuple):
    """A block of shortlists on the card. The counters are of pairs found, and of broken keys."""

    identities: Any
    counters: Any
    entries: Any
    limits: Any
    slack: Any
    found: Any
    relative: np.float32
    k: int
    once: bool

    def copy_to_host(self, lists: Shortlists, part: slice) -> None:
        self.entries.copy_to_host(lists.entries[part])
        lists.limits[part] = self.limits.copy_to_host()[: part.stop - part.start]


def fitting(bytes_each: int, multiple: int) -> int:
    """How many items fit a quarter of the card's free memory."""
    return max(cuda.free_memory() // 4 // bytes_each // multiple, 1) * multiple


def identities(rows: Rows, chosen: Ints) -> Any:
    """Each chosen row's number and exclusions, on the card."""
    return cuda.to_device(np.column_stack([chosen, rows.exclusions[chosen]]).astype(np.int32))


def held_lists(
    lists: Shortlists, part: slice, own: Any, once: bool, across: int, least_room: int
) -> Held:
    """Put some lists on the card, with limits for whole blocks of ``across`` queries."""
    count = part.stop - part.start
    limits = np.pad(lists.limits[part], (0, -count % across), constant_values=-np.inf)
    entries = lists.entries[part] if lists.k else np.zeros((1, 1), np.int64)
    room = 1 if lists.k else max(least_room, min(_FOUND_AT_ONCE, fitting(8, 1)))
    arrays = map(cuda.to_device, (np.zeros(2, np.int64), entries, limits, lists.slack[part]))
    counters, entries, limits, slack = arrays
    found = cuda.device_array((room, 2), np.int32)
    return Held(own, counters, entries, limits, slack, found, lists.relative, lists.k, once)


def _count_found(counters: Any, rows: Rows) -> int:
    """Wait for the launch, and take its count."""
    count, broken = counters.copy_to_host()
    rows.evaluator.require_finite(not broken)
    counters.copy_to_device(np.zeros(2, np.int64))
    return int(count)


def pass_on(held: Held, rows: Rows, consume: Consumer, workers: Workers) -> bool:
    """Pass on the pairs that a launch found, unless they overflowed their room."""
    count = _count_found(held.counters, rows)
    if 0 < count <= held.found.shape[0]:
        found = held.found[:count].copy_to_host()
        workers.over_rows(lambda start, stop: consume(*found[start:stop].T), count, 16)
    return bool(count <= held.found.shape[0])


@dataclass(frozen=True)
class _Scan:
    """A kernel and the host's table for it. ``orders`` has each side's rows in streaming order."""

    rows: Rows
    kernel: Any
    table: Array
    constants: tuple[Any, ...]
    orders: list[Ints]
    #: The queries of one thread block, and the rows of one tile.
    across: int
    tile: int

    def blocks(self, queries: Ints, bytes_each: int) -> Iterator[tuple[slice, Ints]]:
        """Cut ascending queries into blocks that fit the card, each with the rows that it meets."""
        size = fitting(bytes_each + 2 * self.table[0].nbytes, self.across)
        for first, last, side in self.rows.by_side(queries):
            for start, stop in blocks(last - first, size):
                yield slice(first + start, first + stop), self.orders[side]

    def launches(self, queries: Ints, others: Ints, description: str) -> Iterator[Ints]:
        cost = (self.rows.evaluator.width + 16) * (1 if self.table.dtype == np.float32 else 8)
        size = (
            int(_LAUNCH_WORK / cost / max(len(queries), 2**17)) // self.tile * self.tile + self.tile
        )
        size = min(size, fitting(2 * self.table[0].nbytes, self.tile))
        with progress(description, len(others)) as advance:
            for start, stop in blocks(len(others), size):
                yield others[start:stop]
                advance(stop - start)

    def upload(self, rows: Ints, tile: int) -> tuple[Any, Any]:
        """Some rows in tiles, and each one's number and exclusions."""
        tiled = cuda.device_array(
            -(-len(rows) // tile) * tile * self.table.shape[1], self.table.dtype
        )
        chosen = cuda.to_device(np.take(self.table, rows, axis=0))
        cuda.arrange[-(-len(tiled) // 256), 256](chosen, tile, tiled)
        return tiled, identities(self.rows, rows)

    def launch(self, queries: Any, others: Ints, lists: tuple[Any, ...], share: bool) -> None:
        """With ``share``, several threads may serve one query."""
        tiles, known = self.upload(others, self.tile)
        count = -(-len(lists[0]) // self.across)
        grid = (count, -(-_BUSY_BLOCKS // count) if share else 1)
        width = self.rows.evaluator.width
        self.kernel[grid, cuda.THREADS](queries, tiles, width, known, self.constants, lists)


class _OnCard(CandidateGenerator):
    route = Route.GPU
    _scan: _Scan

    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        scan, lists = self._scan, self._lists(queries, queries, floors, k, usual_capacity(k))
        with in_use:
            for part, others in scan.blocks(queries, lists.entries[0].nbytes + 32):
                tiled, known = scan.upload(queries[part], scan.across)
                held = held_lists(lists, part, known, False, scan.across, 0)
                for rows in scan.launches(queries[part], others, SEARCHING):
                    scan.launch(tiled, rows, tuple(held), share=False)
                    _count_found(held.counters, scan.rows)
                held.copy_to_host(lists, part)
        return Shortlisted(lists, np.arange(scan.rows.count, dtype=np.int32))

    def generate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        scan, lists = self._scan, self._lists(queries, queries, floors)

        def list_pairs(tiled: Any, rows: Ints, held: Held) -> None:
            scan.launch(tiled, rows, tuple(held), share=True)
            if not pass_on(held, scan.rows, consume, self._workers):
                for half in np.split(rows, [-(-len(rows) // scan.tile) // 2 * scan.tile]):
                    list_pairs(tiled, half, held)

        with in_use:
            for part, others in scan.blocks(queries, 8 * scan.tile + 32):
                tiled, known = scan.upload(queries[part], scan.across)
                held = held_lists(
                    lists, part, known, once, scan.across, scan.tile * len(queries[part])
                )
                for rows in scan.launches(queries[part], others, SEARCHING):
                    list_pairs(tiled, rows, held)


class ScreenedOnCard(ScreenScores, _OnCard):
    def __init__(self, rows: Rows, screening: Screening, workers: Workers) -> None:
        super().__init__(rows, screening, workers)
        sizes = self._points[:, SIZE - EXTRAS]
        orders = [start + _tiles_by_size(sizes[start:stop]) for start, stop in rows.sides]
        kernel = cuda.screen_kernel(screening.screen, rows.evaluator.width > RUN)
        constants = screening.rounded_constants
        across = cuda.THREADS * cuda.QUERIES
        self._scan = _Scan(rows, kernel, self._points, constants, orders, across, cuda.ROWS)


def _tiles_by_size(sizes: Array) -> Ints:
    """Tiles of like sizes can be ruled out whole. Shuffled, they lower the limits early."""
    order = np.argsort(sizes)
    whole = order[: len(order) // cuda.ROWS * cuda.ROWS].reshape(-1, cuda.ROWS)
    shuffled = whole[np.random.default_rng(0).permutation(len(whole))]
    return np.concatenate([shuffled.ravel(), order[whole.size :]])


class UnscreenedOnCard(KeyScores, _OnCard):
    def __init__(self, rows: Rows, workers: Workers) -> None:
        super().__init__(rows, workers, cuda.KEY_SLACK)
        self._scan = _exact_scan(rows, rows.evaluator.finishing, self._origin, self._unit)


def _exact_scan(rows: Rows, finishing: Finishing, origin: float = 0.0, unit: float = 0.0) -> _Scan:
    kernel = cuda.exact_kernel(rows.evaluator.similarity.formula, finishing.as_weights)
    table = np.column_stack([dense_values(rows), rows.evaluator.sizes])
    largest = finishing.largest * finishing.is_distance
    constants = (finishing.d, finishing.e, largest, origin, unit, *finishing.parameters)
    orders: list[Ints] = [np.arange(start, stop) for start, stop in rows.sides]
    return _Scan(rows, kernel, table, constants, orders, cuda.THREADS, cuda.EXACT_ROWS)


def dense_values(rows: Rows) -> Floats:
    values = rows.evaluator.values
    if isinstance(values, np.ndarray):
        return values
    advice = "Leave the device as cpu, which keeps it sparse."
    require_memory(20 * math.prod(values.shape), "This table made dense for the GPU", advice)
    return values.toarray()


def row_sums(rows: Rows, finishing: Finishing) -> Floats:
    """Two lines: the sum of each row's positive weights, and their number."""
    scan, queries = _exact_scan(rows, finishing), np.arange(rows.count)
    totals = np.zeros((rows.count, 2))
    with in_use:
        counters = cuda.to_device(np.zeros(2, np.int64))
        for part, others in scan.blocks(queries, 32):
            tiled, known = scan.upload(queries[part], scan.across)
            sums = cuda.to_device(totals[part])
            for chosen in scan.launches(queries[part], others, "Summing weights"):
                scan.launch(tiled, chosen, (known, counters, sums), share=False)
                _count_found(counters, rows)
            sums.copy_to_host(totals[part])
    return totals.T
