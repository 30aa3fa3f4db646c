"""Find candidate pairs on a GPU with the byte screen.

Rows are sorted by size and cut into bands of one scale. Each band has its own frame, in which the
rows that meet it are rounded afresh. If all rows are queries and fit the card, each pair is met
once. Otherwise the bands stream past blocks of queries.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from simnet.core.progress import progress
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.exact.candidates import SEARCHING, Consumer, Shortlisted
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.shortlists import Shortlists, usual_capacity
from simnet.engine.gpu import byte_kernels, card, cuda
from simnet.engine.gpu.byte_kernels import THREADS, TILE, Tiles
from simnet.engine.routes import Route
from simnet.engine.screen.points import EXTRAS, SIZE, ScreenScores
from simnet.engine.screen.rounding import Frame, fit_frame
from simnet.engine.workers import Workers
from simnet.similarity.screens import Screening

# A band ends where sizes have grown by this factor, unless that would make more bands than this.
_ONE_SCALE, _MOST_BANDS = 1.4, 64
# Pair-features in one launch: a fraction of a second, so that Ctrl-C is answered.
_LAUNCH_WORK = 3e12
_TALLEST_GRID = 65_535


class _Launch(NamedTuple):
    """Some tiles of queries, each against the tiles that a range of ``others`` names."""

    queries: Tiles
    rows: Tiles
    scale: np.float32
    others: Any
    mirrored: bool
    across: range
    down: range

    def halves(self) -> "list[_Launch]":
        name, whole = ("down", self.down) if len(self.down) > 1 else ("across", self.across)
        parts: list[Any] = [whole[: len(whole) // 2], whole[len(whole) // 2 :]]
        return [self._replace(**{name: part}) for part in parts]


class BytesOnCard(ScreenScores):
    route = Route.GPU

    def __init__(self, rows: Rows, screening: Screening, workers: Workers) -> None:
        super().__init__(rows, screening, workers)
        self._kernel = byte_kernels.byte_kernel(screening.screen)
        self._sizes = self._points[: rows.count, SIZE - EXTRAS].copy()
        self._words = -(-self._width // 4)
        self._row_bytes = 20 * self._words + 32

    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        lists = self._search(queries, floors, k, False, lambda left, right: None)
        return Shortlisted(lists, np.arange(self._rows.count, dtype=np.int32))

    def generate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        self._search(queries, floors, 0, once, consume)

    def _search(
        self, queries: Ints, floors: Floats, k: int, once: bool, consume: Consumer
    ) -> Shortlists:
        parts = self._rows.by_side(queries)
        order = np.concatenate([a + np.argsort(self._sizes[queries[a:b]]) for a, b, _ in parts])
        queries = queries[order]
        lists = self._lists(queries, queries, floors[order], k, usual_capacity(k))
        with card.in_use, progress(SEARCHING, 1) as advance:
            size = card.fitting(self._row_bytes + lists.entries[0].nbytes, TILE)
            for first, last, side in parts:
                for start, stop in blocks(last - first, size):
                    part = slice(first + start, first + stop)
                    share = (stop - start) / len(queries)
                    self._search_block(
                        lists, part, side, once, consume, lambda done, of=share: advance(done * of)
                    )
        return lists

    def _search_block(
        self,
        lists: Shortlists,
        part: slice,
        side: int,
        once: bool,
        consume: Consumer,
        advance: Callable[..., None],
    ) -> None:
        queries = lists.positions[part]
        points, tiles = self._upload(queries)
        held = card.held_lists(lists, part, tiles.identities, once, 1, 2 * TILE * TILE)
        if len(queries) == self._rows.count:
            launches = self._among(points, tiles, self._sizes[queries])
            total = len(tiles.sizes) // TILE * (len(tiles.sizes) // TILE + 1) / 2
        else:
            start, stop = self._rows.sides[side]
            launches = self._past(tiles, start + np.argsort(self._sizes[start:stop]))
            total = len(tiles.sizes) // TILE * -(-(stop - start) // TILE)
        for launch in launches:
            self._run(launch, held, consume)
            advance(len(launch.across) * len(launch.down) / total)
        if lists.k:
            byte_kernels.settle_limits[len(tiles.sizes) // THREADS, THREADS](tuple(held))
            held.copy_to_host(lists, part)

    def _among(self, points: Array, tiles: Tiles, sizes: Array) -> Iterator[_Launch]:
        """Each band meets itself and the smaller rows, the nearest in size first."""
        back = cuda.to_device(np.arange(len(points) // TILE, dtype=np.int32))
        for band in _bands(sizes, len(sizes)):
            frame = fit_frame(points[band.start * TILE : band.stop * TILE], 4 * self._words, 1)
            self._round(tiles, band.stop, frame)
            for down in self._doubling(band.stop, len(band)):
                yield _Launch(tiles, tiles, frame.scale, back, True, band, down)

    def _past(self, tiles: Tiles, rows: Ints) -> Iterator[_Launch]:
        """Bands and their tiles come in random order, which lowers the limits early."""
        rng, across = np.random.default_rng(0), range(len(tiles.sizes) // TILE)
        bands = _bands(self._sizes[rows], card.fitting(self._row_bytes, TILE) // TILE)
        for band in (bands[at] for at in rng.permutation(len(bands))):
            points, others = self._upload(rows[band.start * TILE : band.stop * TILE])
            frame = fit_frame(points, 4 * self._words, 1)
            self._round(tiles, len(across), frame)
            self._round(others, len(band), frame)
            shuffled = cuda.to_device(rng.permutation(len(band)).astype(np.int32))
            for down in self._doubling(len(band), len(across)):
                yield _Launch(tiles, others, frame.scale, shuffled, False, across, down)

    def _doubling(self, count: int, across: int) -> Iterator[range]:
        """Short launches come first, so that the long ones find the limits in place."""
        affordable = int(_LAUNCH_WORK / (across * TILE * TILE * (self._width + 16))) + 1
        start = 0
        while start < count:
            stop = min(start + min(start + 1, affordable, _TALLEST_GRID), count)
            yield range(start, stop)
            start = stop

    def _run(self, launch: _Launch, held: card.Held, consume: Consumer) -> None:
        queries, rows, scale, others, mirrored, across, down = launch
        self._kernel[(len(across), len(down)), THREADS](
            tuple(queries), tuple(rows), self._words, scale, self._screening.rounded_constants,
            tuple(held), (across.start, others, down.start, mirrored),
        )  # fmt: skip
        if not card.pass_on(held, self._rows, consume, self._workers):
            for half in launch.halves():
                self._run(half, held, consume)

    def _upload(self, rows: Ints) -> tuple[Array, Tiles]:
        padded = np.pad(rows, (0, -len(rows) % TILE), "edge")
        count, width = len(padded), self._width
        points = np.zeros((count, 4 * self._words), np.float32)

        def fill(start: int, stop: int) -> None:
            points[start:stop, :width] = np.take(self._points, padded[start:stop], axis=0)[
                :, :width
            ]

        self._workers.over_rows(fill, count, width)
        return points, Tiles(
            cuda.to_device(points.reshape(-1)),
            cuda.to_device(self._sizes[padded]),
            card.identities(self._rows, rows),
            cuda.device_array(count * self._words, np.int32),
            cuda.device_array((2, count), np.float32),
            cuda.device_array((count // TILE, 2), np.float32),
        )

    def _round(self, tiles: Tiles, count: int, frame: Frame) -> None:
        """Round the first ``count`` tiles."""
        byte_kernels.round_rows[count * TILE // THREADS, THREADS](
            tuple(tiles), self._words, cuda.to_device(frame.lines), frame.scale
        )
        byte_kernels.summarize[count, 1](tuple(tiles))


def _bands(sizes: Array, most: int) -> list[range]:
    """Cut the tiles of rows that ascend in size into ranges of one scale, of at most ``most``."""
    firsts, bands, start = sizes[::TILE], [], 0
    while start < len(firsts):
        stop = int(np.searchsorted(firsts, _ONE_SCALE * firsts[start], "right"))
        stop = min(max(stop, start + len(firsts) // _MOST_BANDS), start + most, len(firsts))
        bands += [range(start, stop)]
        start = stop
    return bands
