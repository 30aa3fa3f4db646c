"""The byte screen on a GPU, for scores that are built on the L1 distance.

A thread block compares a tile of queries with a tile of rows, in the processor's three steps and
with its rounding and bound: limits become bars on sums of bytes, the pairs within a bar are scored
in float32, and those within a limit are offered to the shortlists, which take no locks.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simnet.engine.exact.shortlists import EMPTY, lowered_limit
from simnet.engine.gpu.cuda import (
    consteval,
    cuda,
    entry_of,
    four,
    inlined,
    jit,
    on_device,
    score_in,
    sixteen,
)
from simnet.engine.screen.rounding import HIGH, LOW, ORIGIN, bar, rounded, safe_residual, size_gap
from simnet.similarity.screens import RUN, ZERO, Screen

TILE, THREADS = 512, 256
# A warp takes a patch of 16 queries by 128 rows, and so each of its threads 16 by 4.
_WARP, _PATCH_ROWS, _ALL_LANES = 32, 128, 0xFFFFFFFF
# The lines of ``traits``, and the columns of ``summaries``.
_RESIDUAL, _OUTSIDE = range(2)

_rounded, _safe_residual = on_device(rounded), on_device(safe_residual)
_bar, _size_gap, _lowered_limit = on_device(bar), on_device(size_gap), on_device(lowered_limit)


class Tiles(NamedTuple):
    """Rows on the card, ascending in size, and filled up to whole tiles with copies of the last.

    ``points`` is flat, with ``words`` times four features for each row. ``identities`` has each
    true row's number and exclusions. ``round_rows`` writes the rest: ``codes`` as
    ``[tile][word][row]``, each row's ``traits``, and the worst of those in each tile.
    """

    points: Any
    sizes: Any
    identities: Any
    codes: Any
    traits: Any
    summaries: Any


def _instruction(name: str, ptx: str) -> Any:
    """A PTX instruction that makes one 32-bit integer of three."""
    return cuda.intrin.define(f"""
        func.func private @{name}(%x: i32, %y: i32, %z: i32) -> i32 attributes {{always_inline}} {{
          %out = llvm.inline_asm "{ptx} $0, $1, $2, $3;", "=r,r,r,r" %x, %y, %z
            : (i32, i32, i32) -> i32
          return %out : i32
        }}""")


_add_differences = _instruction("add_differences", "vabsdiff4.u32.u32.u32.add")
_shift_in = _instruction("shift_in", "shf.l.wrap.b32")


@jit()
def round_rows(tiles: Any, words: int, lines: Any, scale: Any) -> None:
    """One thread rounds each row, in the frame of ``lines`` and ``scale``."""
    points, _, _, codes, traits, _ = tiles
    row, residual, outside = cuda.grid(1), 0.0, 0.0
    for word in range(words):
        packed = np.int64(0)
        for at in range(4):
            feature = 4 * word + at
            value, origin = points[4 * words * row + feature], lines[ORIGIN, feature]
            byte, left, beyond = _rounded(
                value, lines[LOW, feature], lines[HIGH, feature], origin, scale
            )
            packed |= np.int64(byte) << 8 * at
            residual, outside = residual + np.float64(abs(left)), outside + np.float64(abs(beyond))
        codes[(row // TILE * words + word) * TILE + row % TILE] = np.int32(packed)
    traits[_RESIDUAL, row] = _safe_residual(np.float32(residual), np.float32(4 * words), 1)
    traits[_OUTSIDE, row] = outside


@jit()
def summarize(tiles: Any) -> None:
    """A block of one thread finds each tile's largest residual, and least distance to the box."""
    traits, summaries, tile = tiles[4], tiles[5], cuda.blockIdx.x
    residual, outside = ZERO, traits[_OUTSIDE, tile * TILE]
    for row in range(tile * TILE, (tile + 1) * TILE):
        residual = max(residual, traits[_RESIDUAL, row])
        outside = min(outside, traits[_OUTSIDE, row])
    summaries[tile, _RESIDUAL], summaries[tile, _OUTSIDE] = residual, outside


@inlined
def _limit(lists: Any, slot: int) -> Any:
    """Entries only ever fall, so a limit that is read early, or from a stale cache, is safe."""
    _, _, entries, limits, slack, _, relative, k, _ = lists
    limit = limits[slot]
    if k > 0:
        kth, last = score_in(entries[slot, k]), score_in(entries[slot, entries.shape[1] - 1])
        limit = _lowered_limit(limit, kth, last, relative, slack[slot])
    return limit


@jit()
def settle_limits(lists: Any) -> None:
    slot = cuda.grid(1)
    if slot < lists[0].shape[0]:
        lists[3][slot] = _limit(lists, slot)


@inlined
def _offer(lists: Any, slot: int, row: int, score: Any) -> None:
    """Each place in a list keeps the lesser of two entries, and the greater one moves on."""
    identities, counter, entries, _, _, found, _, k, _ = lists
    if score > _limit(lists, slot):
        return
    if k == 0:
        count = cuda.atomic.add(counter, 0, 1)
        if count < found.shape[0]:
            found[count, 0], found[count, 1] = identities[slot, 0], row
        return
    entry, at = entry_of(score, row), 1
    while entry < EMPTY and at < entries.shape[1]:
        if entries[slot, at] > entry:
            entry = max(entry, cuda.atomic.min(entries, (slot, at), entry))
        at += 1


@inlined
def _distance(queries: Any, x: int, rows: Any, y: int, width: int) -> Any:
    total = ZERO
    for base in range(0, width, RUN):
        run = ZERO
        for at in range(base, min(base + RUN, width), 4):
            a, b = four(queries[0], x * width + at), four(rows[0], y * width + at)
            run += abs(a[0] - b[0]) + abs(a[1] - b[1]) + abs(a[2] - b[2]) + abs(a[3] - b[3])
        total += run
    return total


@jit(device=True, inline="never", forceinline=True)  # Inlining any earlier skips ``consteval``.
def _sift(queries: Any, x_at: int, rows: Any, y_at: int, words: int, x: Any, y: Any) -> Any:
    """A bit for each of 16 by 4 pairs, set if the sum over its bytes is within either row's bar.

    ``x`` and ``y`` are -1 minus the bars. A sum starts from there, so its sign is the answer.
    """
    sums = cuda.local.array((16, 4), np.int32)
    for query in consteval(range(16)):
        for row in consteval(range(4)):
            sums[query, row] = min(x[query], y[row])
    end = y_at + words * TILE
    while y_at < end:
        a, b = sixteen(queries[3], x_at), four(rows[3], y_at)
        x_at, y_at = x_at + TILE, y_at + TILE
        for query in consteval(range(16)):
            for row in consteval(range(4)):
                sums[query, row] = _add_differences(a[query], b[row], sums[query, row])
    low = high = np.int32(0)
    for bit in consteval(range(31, -1, -1)):
        low = _shift_in(sums[bit // 4, bit % 4], low, np.int32(1))
        high = _shift_in(sums[8 + bit // 4, bit % 4], high, np.int32(1))
    return np.int64(high) << 32 | np.int64(low) & _ALL_LANES


@cache
def byte_kernel(screen: Screen) -> Any:
    """Block (x, y) takes query tile ``first + x`` against row tile ``others[start + y]``.

    If ``mirrored``, the rows are the queries, each pair serves both, and ``others`` counts tiles
    back from the queries' tile.
    """
    score, refine, reach = map(on_device, (screen.score, screen.refine, screen.reach))
    n_bars, n_warps = 2 * TILE, THREADS // _WARP
    n_patches, n_queued = TILE // 16 * (TILE // _PATCH_ROWS), 2 * THREADS

    @inlined
    def bar_of(own: Any, at: int, limit: Any, far: Any, tile: int, scale: Any, c: Any) -> Any:
        size, low, high = own[1][at], far[1][tile * TILE], far[1][(tile + 1) * TILE - 1]
        residuals = own[4][_RESIDUAL, at] + far[5][tile, _RESIDUAL]
        outside = own[4][_OUTSIDE, at] + far[5][tile, _OUTSIDE]
        furthest, gap = reach(limit, size, low, high, c), _size_gap(size, low, high, 1)
        return np.int32(_bar(furthest, limit, gap, outside, residuals, scale, 1))

    @inlined
    def take(
        queries: Any, x: int, rows: Any, y: int, words: int, c: Any, lists: Any, mirrored: bool
    ) -> None:
        own, other, once = queries[2], rows[2], lists[8]
        allowed = own[x, 1] != other[y, 1] and own[x, 2] != other[y, 2]
        if allowed and (mirrored or not once or own[x, 0] < other[y, 0]):
            apart = _distance(queries, x, rows, y, 4 * words)
            x_size, y_size = queries[1][x], rows[1][y]
            tight = refine(score(apart, x_size, y_size, y_size, c), apart, x_size, y_size, c)
            _offer(lists, x, other[y, 0], tight)
            if mirrored and not once:
                _offer(lists, y, own[x, 0], tight)

    def scan(
        queries: Any, rows: Any, words: int, scale: Any, constants: Any, lists: Any, tiles: Any
    ) -> None:
        first, others, start, mirrored = tiles
        x_tile, other = first + cuda.blockIdx.x, np.int64(others[start + cuda.blockIdx.y])
        y_tile = x_tile - other if mirrored else other
        if y_tile < 0:
            return
        bars = cuda.shared.array(n_bars, np.int32, alignment=16)
        queue = cuda.shared.array(n_queued, np.int32)
        x_first, y_first, thread, wanted = x_tile * TILE, y_tile * TILE, cuda.threadIdx.x, 0
        x_count, y_count = queries[2].shape[0], rows[2].shape[0]
        for at in range(thread, TILE, THREADS):
            x, y, x_bar, y_bar = x_first + at, y_first + at, np.int32(-1), np.int32(-1)
            if x < x_count:
                x_bar = bar_of(queries, x, _limit(lists, x), rows, y_tile, scale, constants)
            if mirrored and y < y_count:
                y_bar = bar_of(rows, y, _limit(lists, y), queries, x_tile, scale, constants)
            bars[at], bars[TILE + at] = -1 - x_bar, -1 - y_bar
            wanted |= int(max(x_bar, y_bar) >= 0)
        if not cuda.syncthreads_or(wanted):
            return

        lane, warp, queued = thread % _WARP, thread // _WARP, 0
        line = 2 * _WARP * warp
        for patch in range(warp, n_patches, n_warps):
            x_own, y_own = patch * 16 % TILE, patch * 16 // TILE * _PATCH_ROWS + lane * 4
            x_at, y_at = x_first * words + x_own, y_first * words + y_own
            x_bars, y_bars = sixteen(bars, x_own), four(bars, TILE + y_own)
            hits = _sift(queries, x_at, rows, y_at, words, x_bars, y_bars)
            # Hits wait in the warp's queue until there is one for every lane.
            while cuda.any_sync(_ALL_LANES, hits != 0):
                bit = cuda.ffs(hits) - 1
                query, row = x_own + (bit >> 2), y_own + (bit & 3)
                y_end = x_first + query if mirrored else y_count
                is_pair = hits != 0 and x_first + query < x_count and y_first + row < y_end
                hits &= hits - 1
                votes = np.int64(cuda.ballot_sync(_ALL_LANES, is_pair)) & _ALL_LANES
                if is_pair:
                    queue[line + queued + cuda.popc(votes & (1 << lane) - 1)] = query * TILE + row
                queued += cuda.popc(votes)
                cuda.syncwarp()
                if queued >= _WARP:
                    queued -= _WARP
                    pair = queue[line + queued + lane]
                    x, y = x_first + pair // TILE, y_first + pair % TILE
                    take(queries, x, rows, y, words, constants, lists, mirrored)
                    cuda.syncwarp()
        if lane < queued:
            pair = queue[line + lane]
            x, y = x_first + pair // TILE, y_first + pair % TILE
            take(queries, x, rows, y, words, constants, lists, mirrored)

    return jit(launch_bounds=(THREADS, 2))(scan)
