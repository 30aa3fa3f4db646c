"""The CUDA kernels, compiled from the same formulas and screens as the processor's.

This is the only file that imports CUDA. Tables arrive in tiles, ``[tile][column][row in tile]``, so
that neighbouring threads read neighbouring values. Lengths are taken from ``shape``, because
``len`` of a two-dimensional array counts all its items here.
"""

import math
import warnings
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba_cuda_mlir import cuda as cuda
from numba_cuda_mlir.cuda.experimental import consteval as consteval

from simnet.core.functions import rebound
from simnet.engine.exact.finishing import LEAST_WEIGHT
from simnet.engine.exact.shortlists import lowered_limit, score_of_key
from simnet.engine.screen.points import EXTRAS, SIZE, SUM
from simnet.similarity.base import Formula, plus
from simnet.similarity.screens import RUN, Screen

THREADS = 128
#: Each thread of a screen takes this many queries against this many rows at a time.
QUERIES, ROWS = 4, 16
#: In float64, one query against this many rows.
EXACT_ROWS = 8
#: Far more than the GPU's own rounding of powers and products can move a key near 1.
KEY_SLACK = 1e-11

# A small table needs only a small grid, which is nothing for a user to act on.
warnings.filterwarnings("ignore", "Grid size .* under-utilization", module="numba_cuda_mlir")

to_device, device_array, is_available = cuda.to_device, cuda.device_array, cuda.is_available


def free_memory() -> int:
    return int(cuda.current_context().get_memory_info().free)


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    return cuda.jit(annotations_as_signatures=False, **options)  # type: ignore[no-any-return]


def inlined(function: Callable[..., Any]) -> Any:
    return jit(device=True, inline="always", experimental_ast_transforms=False)(function)


@cache
def on_device(function: Any) -> Any:
    """A plain function, and those that it calls, compiled for the GPU."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        return function
    return inlined(rebound(function, on_device))


_lowered_limit, _score_of_key = on_device(lowered_limit), on_device(score_of_key)


@jit()
def arrange(rows: Any, tile: int, tiled: Any) -> None:
    """Lay rows out in tiles, filling the last tile with copies of the last row."""
    at, columns = cuda.grid(1), rows.shape[1]
    if at < tiled.shape[0]:
        row = at // (columns * tile) * tile + at % tile
        tiled[at] = rows[min(row, rows.shape[0] - 1), at // tile % columns]


@inlined
def four(array: Any, at: int) -> Any:
    """Four values in one load."""
    values = cuda.vector.load(array, at, 4, alignment=16)
    return values.x, values.y, values.z, values.w


@inlined
def sixteen(array: Any, at: int) -> Any:
    return four(array, at) + four(array, at + 4) + four(array, at + 8) + four(array, at + 12)


@inlined
def _flip_negative(bits: Any) -> Any:
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@inlined
def entry_of(score: Any, row: int) -> Any:
    return np.int64(_flip_negative(cuda.libdevice.float_as_int(score))) << 32 | row


@inlined
def score_in(entry: Any) -> Any:
    return cuda.libdevice.int_as_float(_flip_negative(entry >> 32))


@inlined
def _record(lists: Any, slot: int, others: Any, other: int, score: Any) -> None:
    """Add a pair to its query's shortlist, which one thread owns, or to the pairs found."""
    own, counter, entries, limits, slack, found, relative, k, once = lists
    row = others[other, 0]
    if score > limits[slot] or (once and row <= own[slot, 0]):
        return
    if own[slot, 1] == others[other, 1] or own[slot, 2] == others[other, 2]:
        return
    if k == 0:
        at = cuda.atomic.add(counter, 0, 1)
        if at < found.shape[0]:
            found[at, 0], found[at, 1] = own[slot, 0], row
        return
    entry = entry_of(score, row)
    at = last = entries.shape[1] - 1
    while entries[slot, at - 1] > entry:
        entries[slot, at] = entries[slot, at - 1]
        at -= 1
    entries[slot, at] = entry
    kth, worst = score_in(entries[slot, k]), score_in(entries[slot, last])
    limits[slot] = _lowered_limit(limits[slot], kth, worst, relative, slack[slot])


@cache
def screen_kernel(screen: Screen, wide: bool) -> Any:
    """Rows within a tile must ascend in size. Blocks along y share the tiles between them."""
    step, distance, score, refine = map(
        on_device, (screen.step, screen.distance, screen.score, screen.refine)
    )

    def scan(queries: Any, tiles: Any, width: int, others: Any, constants: Any, lists: Any) -> None:
        first, limits = cuda.grid(1) * QUERIES, lists[3]
        columns, across = width + EXTRAS, THREADS * QUERIES
        own = cuda.blockIdx.x * columns * across + cuda.threadIdx.x * QUERIES
        sums = four(queries, own + (width + SUM) * across)
        sizes = four(queries, own + (width + SIZE) * across)
        totals = cuda.local.array((QUERIES, ROWS), np.float32)
        run = cuda.local.array((QUERIES, ROWS), np.float32)
        for tile in range(cuda.blockIdx.y, (others.shape[0] + ROWS - 1) // ROWS, cuda.gridDim.y):
            cuda.syncwarp()  # Else threads that took the rare case go on alone, and never rejoin.
            start = tile * columns * ROWS
            for base in range(0, width if wide else 1, RUN):
                for query in consteval(range(QUERIES)):
                    for row in consteval(range(ROWS)):
                        run[query, row] = 0
                x_at, y_at = own + base * across, start + base * ROWS
                end = start + min(base + RUN, width) * ROWS
                while y_at < end:  # A range would cost a fifth more instructions.
                    x, y = four(queries, x_at), sixteen(tiles, y_at)
                    x_at, y_at = x_at + across, y_at + ROWS
                    for query in consteval(range(QUERIES)):
                        for row in consteval(range(ROWS)):
                            run[query, row] = step(run[query, row], x[query], y[row])
                for query in consteval(range(QUERIES)):
                    for row in consteval(range(ROWS)):
                        total = run[query, row]
                        totals[query, row] = total + totals[query, row] if base else total
            y_sums = sixteen(tiles, start + (width + SUM) * ROWS)
            y_sizes = start + (width + SIZE) * ROWS
            low, high = tiles[y_sizes], tiles[y_sizes + ROWS - 1]
            bars = four(limits, first)
            passed = 0
            for query in consteval(range(QUERIES)):
                nearest = farthest = distance(totals[query, 0], sums[query], y_sums[0])
                for row in consteval(range(ROWS)):
                    totals[query, row] = distance(totals[query, row], sums[query], y_sums[row])
                    nearest = min(nearest, totals[query, row])
                if constants[0] < 0:
                    for row in consteval(range(ROWS)):
                        farthest = max(farthest, totals[query, row])
                    nearest = farthest
                if score(nearest, sizes[query], low, high, constants) <= bars[query]:
                    passed |= 1 << query
            if passed:
                # Registers cannot be indexed by a variable, so the rare case works on a copy.
                spilled = cuda.local.array((QUERIES, ROWS), np.float32)
                for query in consteval(range(QUERIES)):
                    for row in consteval(range(ROWS)):
                        spilled[query, row] = totals[query, row]
                while passed:
                    lane = cuda.ffs(passed) - 1
                    passed &= passed - 1
                    size, limit = (
                        queries[own + (width + SIZE) * across + lane],
                        limits[first + lane],
                    )
                    for at in range(min(ROWS, others.shape[0] - tile * ROWS)):
                        apart, y_size = spilled[lane, at], tiles[y_sizes + at]
                        rough = score(apart, size, y_size, y_size, constants)
                        if rough <= limit:
                            tight = refine(rough, apart, size, y_size, constants)
                            _record(lists, first + lane, others, tile * ROWS + at, tight)

    return jit(launch_bounds=(THREADS, 2 if wide else 4))(scan)


@inlined
def _never_fused(total: float, term: float, parameters: Any) -> Any:
    """A sum that is never fused with a product, so that a sum of 0 on the processor is 0 here."""
    return cuda.libdevice.dadd_rn(total, term)


@cache
def exact_kernel(formula: Formula, summing: bool) -> Any:
    """The last column of each table is the rows' sizes. It adds up weights, or records keys."""
    term, parts = on_device(formula.term), on_device(formula.parts)
    second_term = on_device(formula.second_term)
    add = _never_fused if formula.add is plus else on_device(formula.add)

    def scan(queries: Any, tiles: Any, width: int, others: Any, constants: Any, lists: Any) -> None:
        # ``largest`` is 0 unless for a distance.
        d, e, largest, origin, unit = (
            constants[0],
            constants[1],
            constants[2],
            constants[3],
            constants[4],
        )
        parameters = constants[5:]
        slot, own = cuda.grid(1), cuda.blockIdx.x * (width + 1) * THREADS + cuda.threadIdx.x
        if slot >= lists[0].shape[0]:
            return
        firsts = cuda.local.array(EXACT_ROWS, np.float64)
        seconds = cuda.local.array(EXACT_ROWS, np.float64)
        strength = degree = 0.0
        for tile in range(
            cuda.blockIdx.y, (others.shape[0] + EXACT_ROWS - 1) // EXACT_ROWS, cuda.gridDim.y
        ):
            cuda.syncwarp()
            start, in_tile = tile * (width + 1) * EXACT_ROWS, 0.0
            for row in consteval(range(EXACT_ROWS)):
                firsts[row] = seconds[row] = 0.0
            for feature in range(width):
                x = queries[own + feature * THREADS]
                for row in consteval(range(EXACT_ROWS)):
                    y = tiles[start + feature * EXACT_ROWS + row]
                    firsts[row] = add(firsts[row], term(x, y), parameters)
                    seconds[row] = cuda.libdevice.dadd_rn(seconds[row], second_term(x, y))
            for row in range(min(EXACT_ROWS, others.shape[0] - tile * EXACT_ROWS)):
                sizes = queries[own + width * THREADS], tiles[start + width * EXACT_ROWS + row]
                main, factor = parts(
                    firsts[row], seconds[row], sizes[0], sizes[1], width, parameters
                )
                main = -main if largest > 0 else main
                other = tile * EXACT_ROWS + row
                if not math.isfinite(main):
                    lists[1][1] = 1
                elif summing:
                    main = 1.0 + main / largest if largest > 0 else main
                    if main > 0 and lists[0][slot, 1] != others[other, 1]:
                        in_tile += max(_power(main, d) * _power(factor, e), LEAST_WEIGHT)
                        degree += 1
                elif (main > -KEY_SLACK or largest > 0) and _score_of_key(
                    main, origin, unit
                ) <= lists[3][slot]:
                    score = _score_of_key(main * _power(factor, e / d), origin, unit)
                    _record(lists, slot, others, other, score)
            strength += in_tile
        if summing:
            lists[2][slot, 0] += strength
            lists[2][slot, 1] += degree

    return jit()(scan)


@inlined
def _power(base: float, exponent: float) -> float:
    if exponent > 64 or exponent != int(exponent):
        return math.pow(base, exponent)
    product = 1.0
    for _ in range(int(exponent)):
        product *= base
    return product
