"""A formula in float64 on sparse rows. Only terms of 0 are skipped, so it equals the dense form."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.compiling import inlined, specialized
from simnet.engine.exact.dense import STRIP, Kernels
from simnet.engine.exact.finishing import Finishing, finish
from simnet.similarity.base import Formula, no_term


class SparseRows(NamedTuple):
    """A table by rows and by columns. ``alone`` holds each row's two sums with an all-zero row."""

    offsets: Ints
    features: Ints
    values: Floats
    column_offsets: Ints
    column_rows: Ints
    column_values: Floats
    alone: Floats

    @classmethod
    def of(cls, matrix: Any, formula: Formula) -> "SparseRows":
        arrays = []
        for form in (matrix, matrix.tocsc()):
            arrays += [
                form.indptr.astype(np.int64),
                form.indices.astype(np.uint32),
                form.data.copy(),
            ]
        table = cls(*arrays, np.zeros((2, matrix.shape[0])))  # type: ignore[call-arg]
        _alone_kernel(formula)(table)
        return table


@inlined
def _first_at_least(ascending: Any, low: int, high: int, wanted: Any) -> int:
    """``searchsorted`` on a range, which Numba's own cannot do without allocating."""
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < wanted else (low, middle)
    return low


@cache
def _alone_kernel(formula: Formula) -> Any:
    term, second_term = formula.term, formula.second_term

    def alone(table: SparseRows) -> None:
        for row in range(len(table.offsets) - 1):
            for at in range(table.offsets[row], table.offsets[row + 1]):
                table.alone[0, row] += term(table.values[at], 0.0)
                table.alone[1, row] += second_term(table.values[at], 0.0)

    return specialized(alone, (term, second_term))


@cache
def sparse_kernels(formula: Formula) -> Kernels:
    """A block visits only the features that two rows share, and adds what each has alone.

    That is exact unless a lone value has a first term, as in a distance. The sum then cancels, so
    the block gives a ceiling on each key, and no weights. It needs a formula that is a plain sum.
    """
    term, parts, second_term, add = formula
    has_second = second_term is not no_term

    def pairs(
        table: SparseRows,
        sizes: Floats,
        left: Ints,
        right: Ints,
        finishing: Finishing,
        out: Floats,
        work: Any,
    ) -> bool:
        offsets, features, values = table.offsets, table.features, table.values
        width, factor, finite = len(table.column_offsets) - 1, work[:STRIP], True
        for start in range(0, len(left), STRIP):
            count = min(STRIP, len(left) - start)
            main = out[start : start + count]
            for at in range(count):
                x_row, y_row = left[start + at], right[start + at]
                x_at, x_end = offsets[x_row], offsets[x_row + 1]
                y_at, y_end = offsets[y_row], offsets[y_row + 1]
                first = second = 0.0
                while x_at < x_end or y_at < y_end:
                    x_feature = features[x_at] if x_at < x_end else width
                    y_feature = features[y_at] if y_at < y_end else width
                    has_x, has_y = x_feature <= y_feature, y_feature <= x_feature
                    x = values[min(x_at, len(values) - 1)] * has_x
                    y = values[min(y_at, len(values) - 1)] * has_y
                    first = add(first, term(x, y), finishing.parameters)
                    second += second_term(x, y)
                    x_at, y_at = x_at + has_x, y_at + has_y
                main[at] = first
                if len(sizes):
                    main[at], factor[at] = parts(
                        first, second, sizes[x_row], sizes[y_row], width, finishing.parameters
                    )
            if len(sizes):
                finite &= finish(main, factor, count, finishing)
        return finite

    def block(
        table: SparseRows,
        sizes: Floats,
        rows: Ints,
        start: int,
        finishing: Finishing,
        out: Floats,
        work: Any,
    ) -> bool:
        width, stop, finite = len(table.column_offsets) - 1, start + out.shape[1], True
        seconds = work
        for row in range(len(rows)):
            x_row, firsts = rows[row], out[row]
            for at in range(len(firsts)):
                firsts[at] = seconds[at] = 0.0
            for stored in range(table.offsets[x_row], table.offsets[x_row + 1]):
                x, feature = table.values[stored], table.features[stored]
                low, high = table.column_offsets[feature], table.column_offsets[feature + 1]
                low = _first_at_least(table.column_rows, low, high, start)
                if stop < len(sizes):
                    high = _first_at_least(table.column_rows, low, high, stop)
                others, ys = table.column_rows[low:high], table.column_values[low:high]
                for at in range(len(ys)):
                    y, to = ys[at], np.uint32(others[at] - start)
                    firsts[to] += term(x, y) - term(x, 0.0) - term(y, 0.0)
                    if has_second:
                        seconds[to] += second_term(x, y) - second_term(x, 0.0) - second_term(y, 0.0)
            rounding = (-1 if finishing.is_distance else 1) * (width + 8) * 2.0**-50
            for column in range(0, len(firsts), STRIP):
                count = min(STRIP, len(firsts) - column)
                main, factor, y_row = firsts[column:], seconds[column:], start + column
                y_first, y_second = table.alone[0, y_row:], table.alone[1, y_row:]
                y_sizes = sizes[y_row:]
                for at in range(count):
                    alone = table.alone[0, x_row] + y_first[at]
                    first = max(main[at] + alone + rounding * alone, 0.0) if alone else main[at]
                    second = factor[at] + table.alone[1, x_row] + y_second[at]
                    main[at], factor[at] = parts(
                        first, second, sizes[x_row], y_sizes[at], width, finishing.parameters
                    )
                finite &= finish(main, factor, count, finishing)
        return finite

    return Kernels(specialized(pairs, formula), specialized(block, formula))
