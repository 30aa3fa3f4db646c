"""A formula in float64 on dense rows, for listed pairs and for blocks of all pairs.

Every sum runs in feature order, so both give the same bits. Indexing through ``flat`` spares the
test for a negative index, which would keep loops off the vector registers.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.compiling import inlined, specialized
from simnet.engine.exact.finishing import Finishing, finish
from simnet.engine.tuning import Primitives, Tuned
from simnet.similarity.base import Formula, no_term, plus

#: Pairs finished at a time, and features transposed at a time. Together they fit the L1 cache.
STRIP, DEPTH = 256, 16
# Listed pairs jump about the table, so their rows are fetched this many pairs early.
_AHEAD = 24
# Terms of a listed pair computed at a time.
_RUN = 128
#: The working memory of listed pairs.
PAIRS_WORK = 3 * STRIP + 8 * _RUN


class Kernels(NamedTuple):
    """A formula, compiled for listed pairs and for a block of all pairs."""

    pairs: Callable[..., bool]
    block: Callable[..., bool]


@inlined
def _four_sums(add: Any, parameters: Any, sums: Any, terms: Floats, start: int, count: int) -> Any:
    a, b, c, d = sums
    for at in range(start, start + count):
        a = add(a, terms.flat[at], parameters)
        b = add(b, terms.flat[at + _RUN], parameters)
        c = add(c, terms.flat[at + 2 * _RUN], parameters)
        d = add(d, terms.flat[at + 3 * _RUN], parameters)
    return a, b, c, d


@cache
def dense_kernels(formula: Formula) -> Kernels:
    return Kernels(Tuned(partial(_pairs_kernel, formula)), Tuned(partial(_block_kernel, formula)))


def _pairs_kernel(formula: Formula, primitives: Primitives) -> Callable[..., bool]:
    term, parts, second_term, add = formula
    has_second, prefetch = second_term is not no_term, primitives.prefetch

    def pairs(
        values: Floats,
        sizes: Floats,
        left: Ints,
        right: Ints,
        finishing: Finishing,
        out: Floats,
        work: Any,
    ) -> bool:
        """Without sizes, give the first sums themselves."""
        width, factor, finite = values.shape[1], work[:STRIP], True
        terms, parameters = work[3 * STRIP :], finishing.parameters
        for start in range(0, len(left), STRIP):
            count = min(STRIP, len(left) - start)
            main = out[start : start + count]
            # A sum must wait for its previous term, so the terms come first, on vector registers,
            # and then four pairs' sums advance side by side.
            for at in range(0, count, 4):
                for ahead in range(start + at + _AHEAD, min(start + at + _AHEAD + 4, len(right))):
                    prefetch(sizes, right[ahead])
                    for feature in range(0, min(width, 64), 8):
                        prefetch(values, right[ahead] * width + feature)
                firsts = seconds = (0.0, 0.0, 0.0, 0.0)
                for base in range(0, width, _RUN):
                    run = min(_RUN, width - base)
                    for pair in range(4):
                        listed, line = start + min(at + pair, count - 1), terms[pair * _RUN :]
                        x, y = left.flat[listed] * width + base, right.flat[listed] * width + base
                        for feature in range(run):
                            a, b = values.flat[x + feature], values.flat[y + feature]
                            line[feature] = term(a, b)
                            if has_second:
                                line[feature + 4 * _RUN] = second_term(a, b)
                    firsts = _four_sums(add, parameters, firsts, terms, 0, run)
                    if has_second:
                        seconds = _four_sums(plus, parameters, seconds, terms, 4 * _RUN, run)
                for pair in range(min(4, count - at)):
                    main[at + pair], factor[at + pair] = firsts[pair], seconds[pair]
            if len(sizes):
                x_sizes, y_sizes = work[STRIP:], work[2 * STRIP :]
                for at in range(count):
                    x_sizes[at], y_sizes[at] = sizes[left[start + at]], sizes[right[start + at]]
                for at in range(count):
                    main[at], factor[at] = parts(
                        main[at], factor[at], x_sizes[at], y_sizes[at], width, parameters
                    )
                finite &= finish(main, factor, count, finishing)
        return finite

    return specialized(pairs, (*formula, plus, prefetch))


def _block_kernel(formula: Formula, primitives: Primitives) -> Callable[..., bool]:
    term, parts, second_term, add = formula
    has_second, prefetch = second_term is not no_term, primitives.prefetch

    def block(
        values: Floats,
        sizes: Floats,
        rows: Ints,
        start: int,
        finishing: Finishing,
        out: Floats,
        work: Any,
    ) -> bool:
        width, finite, parameters = values.shape[1], True, finishing.parameters
        tile, seconds = work[: DEPTH * STRIP], work[DEPTH * STRIP :]
        for column in range(0, out.shape[1], STRIP):
            count = min(STRIP, out.shape[1] - column)
            y_sizes = sizes[start + column :]
            for base in range(0, width, DEPTH):
                depth = min(DEPTH, width - base)
                for at in range(count):
                    source = (start + column + at) * width + base
                    prefetch(values, source + 2 * DEPTH)
                    prefetch(values, source + 2 * DEPTH + 8)
                    for feature in range(depth):
                        tile[np.uint64(feature * STRIP + at)] = values.flat[source + feature]
                for row in range(len(rows)):
                    x, first = values[rows[row], base:], out[row, column:]
                    second = seconds[row * STRIP * has_second :]
                    if base == 0:
                        for at in range(count):
                            first[at] = second[at] = 0.0
                    for feature in range(0, depth - 3, 4):
                        a, b, c, d = x[feature], x[feature + 1], x[feature + 2], x[feature + 3]
                        y = tile[feature * STRIP :]
                        for at in range(count):
                            p, q, r, s = y[at], y[at + STRIP], y[at + 2 * STRIP], y[at + 3 * STRIP]
                            total = add(first[at], term(a, p), parameters)
                            total = add(total, term(b, q), parameters)
                            total = add(total, term(c, r), parameters)
                            first[at] = add(total, term(d, s), parameters)
                            if has_second:
                                total = second[at] + second_term(a, p) + second_term(b, q)
                                second[at] = total + second_term(c, r) + second_term(d, s)
                    for feature in range(depth // 4 * 4, depth):
                        a, y = x[feature], tile[feature * STRIP :]
                        for at in range(count):
                            first[at] = add(first[at], term(a, y[at]), parameters)
                            if has_second:
                                second[at] += second_term(a, y[at])
                    if base + depth == width:
                        x_size = sizes[rows[row]]
                        for at in range(count):
                            first[at], second[at] = parts(
                                first[at], second[at], x_size, y_sizes[at], width, parameters
                            )
                        finite &= finish(first, second, count, finishing)
        return finite

    return specialized(block, (*formula, prefetch))
