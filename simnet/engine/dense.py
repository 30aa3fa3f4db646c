"""Float64 kernels for dense rows. Every sum runs in feature order, so all give the same bits."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from simnet.core.types import Floats, Ints
from simnet.engine.compiling import specialized
from simnet.engine.finishing import Rule, finish
from simnet.engine.simd import item, prefetch
from simnet.similarity.base import Formula

#: Pairs finished at a time, and features transposed at a time. Together they fit the L1 cache.
STRIP, DEPTH = 256, 16
# Listed pairs jump about the table, so their rows are fetched this many pairs early.
_AHEAD = 24


class Kernels(NamedTuple):
    """A formula, compiled for listed pairs and for a block of all pairs."""

    pairs: Callable[..., bool]
    block: Callable[..., bool]


def no_term(x: float, y: float) -> float:
    return 0.0


@cache
def dense_kernels(formula: Formula) -> Kernels:
    term, parts = formula.term, formula.parts
    has_second, second_term = formula.second_term is not None, formula.second_term or no_term

    def pairs(
        values: Floats, sizes: Floats, left: Ints, right: Ints, rule: Rule, out: Floats, work: Any
    ) -> bool:
        """Without sizes, give the first sums themselves."""
        width, factor, finite = values.shape[1], work[:STRIP], True
        for start in range(0, len(left), STRIP):
            count = min(STRIP, len(left) - start)
            main = out[start : start + count]
            # Two pairs at a time, since each sum must wait for its previous term.
            for at in range(0, count, 2):
                for ahead in range(start + at + _AHEAD, min(start + at + _AHEAD + 2, len(right))):
                    prefetch(sizes, right[ahead])
                    for feature in range(0, min(width, 64), 8):
                        prefetch(values, right[ahead] * width + feature)
                other = min(at + 1, count - 1)
                x, y = item(left, start + at) * width, item(right, start + at) * width
                u, v = item(left, start + other) * width, item(right, start + other) * width
                first = second = other_first = other_second = 0.0
                for feature in range(width):
                    a, b = item(values, x + feature), item(values, y + feature)
                    c, d = item(values, u + feature), item(values, v + feature)
                    first, other_first = first + term(a, b), other_first + term(c, d)
                    if has_second:
                        second += second_term(a, b)
                        other_second += second_term(c, d)
                main[at], factor[at] = first, second
                main[other], factor[other] = other_first, other_second
            if len(sizes):
                x_sizes, y_sizes = work[STRIP:], work[2 * STRIP :]
                for at in range(count):
                    x_sizes[at], y_sizes[at] = sizes[left[start + at]], sizes[right[start + at]]
                for at in range(count):
                    main[at], factor[at] = parts(
                        main[at], factor[at], x_sizes[at], y_sizes[at], width, rule.alpha
                    )
                finite &= finish(main, factor, count, rule)
        return finite

    def block(
        values: Floats, sizes: Floats, rows: Ints, start: int, rule: Rule, out: Floats, work: Any
    ) -> bool:
        width, finite = values.shape[1], True
        tile, seconds = work[: DEPTH * STRIP], work[DEPTH * STRIP :]
        for column in range(0, out.shape[1], STRIP):
            count = min(STRIP, out.shape[1] - column)
            y_sizes = sizes[start + column :]
            for base in range(0, width, DEPTH):
                depth = min(DEPTH, width - base)
                for at in range(count):
                    for feature in range(depth):
                        tile[feature * STRIP + at] = values[start + column + at, base + feature]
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
                            first[at] = (
                                first[at] + term(a, p) + term(b, q) + term(c, r) + term(d, s)
                            )
                            if has_second:
                                total = second[at] + second_term(a, p) + second_term(b, q)
                                second[at] = total + second_term(c, r) + second_term(d, s)
                    for feature in range(depth // 4 * 4, depth):
                        a, y = x[feature], tile[feature * STRIP :]
                        for at in range(count):
                            first[at] += term(a, y[at])
                            if has_second:
                                second[at] += second_term(a, y[at])
                    if base + depth == width:
                        x_size = sizes[rows[row]]
                        for at in range(count):
                            first[at], second[at] = parts(
                                first[at], second[at], x_size, y_sizes[at], width, rule.alpha
                            )
                        finite &= finish(first, second, count, rule)
        return finite

    pieces = (term, second_term, parts)
    return Kernels(specialized(pairs, pieces), specialized(block, pieces))
