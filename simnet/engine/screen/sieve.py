"""The inner loop of the byte scan, written as LLVM instructions.

A packet holds the bytes of ``LANES`` rows as ``[word][row]``, so that a vector register takes one
word of several rows. Each query's word is repeated across a register and compared with them all.
"""

import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from simnet.engine.screen.simd import LANES, has_feature, repeated, typed_intrinsic

#: The queries that one call takes against a packet.
QUERIES = 8
#: The bytes of a word under each norm: as many as one instruction sums into a lane.
WORD = {1: 8, 2: 4}

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_REGISTER = 64 if has_feature("avx512f", "avx512bw") else 32 if has_feature("avx2") else 16
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_DIFFERENCES = {64: "avx512.psad.bw.512", 32: "avx2.psad.bw", 16: "sse2.psad.bw"}
# Half of the vector registers hold sums, and the rest what is added to them.
_SUMS = 16 if _REGISTER == 64 else 8


def serves(norm: int) -> bool:
    """Whether bytes are faster than float32 here. Squares need an instruction for dot products."""
    dots = has_feature("avx512vnni") if _REGISTER == 64 else has_feature("avx2", "avxvnni")
    return norm == 1 or (norm == 2 and dots)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _pick(builder: Any, first: Any, second: Any, lanes: range) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(list(lanes)))


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.icmp_signed(">", x, y), x, y)


def _add_differences(builder: Any, total: Any, rows: Any, query: Any) -> Any:
    """Add each word's sum of absolute differences to its 64-bit lane."""
    x, y = (builder.bitcast(words, ir.VectorType(_I8, _REGISTER)) for words in (rows, query))
    if _IS_X86:
        sums = _call(builder, f"llvm.x86.{_DIFFERENCES[_REGISTER]}", rows.type, x, y)
    else:  # Plain vector arithmetic, which LLVM maps to any processor.
        above = builder.icmp_unsigned(">", x, y)
        sums = builder.sub(builder.select(above, x, y), builder.select(above, y, x))
        for bits in (16, 32, 64):
            count = sums.type.count
            halves = (_pick(builder, sums, sums, range(at, count, 2)) for at in range(2))
            wider = ir.VectorType(ir.IntType(bits), count // 2)
            sums = builder.add(*(builder.zext(half, wider) for half in halves))
    return sums if total is None else builder.add(total, sums)


def _add_products(builder: Any, total: Any, rows: Any, query: Any) -> Any:
    """Add each word's dot product, of unsigned bytes with signed ones, to its 32-bit lane."""
    name = f"llvm.x86.avx512.vpdpbusd.{8 * _REGISTER}"
    return _call(builder, name, rows.type, rows.type(None) if total is None else total, rows, query)


class _Writer:
    """Writes the instructions of one call. Arrays arrive as pointers to their first item."""

    def __init__(self, builder: Any, norm: int) -> None:
        self._builder, self._norm = builder, norm
        self._word = ir.IntType(8 * WORD[norm])
        self._words = ir.VectorType(self._word, _REGISTER // WORD[norm])
        self._registers = LANES // self._words.count
        self.together = max(1, min(QUERIES, _SUMS // self._registers))

    def address(self, pointer: Any, offset: Any, kind: Any) -> Any:
        offset = _I64(offset) if isinstance(offset, int) else offset
        return self._builder.bitcast(self._builder.gep(pointer, [offset]), kind.as_pointer())

    def load(self, pointer: Any, offset: Any, kind: Any) -> Any:
        return self._builder.load(self.address(pointer, offset, kind), align=1)

    def sums(self, packet: Any, queries: list[Any], words: Any) -> list[Any]:
        """For each query, a vector of its sums with the packet's rows."""
        builder, step = self._builder, WORD[self._norm]
        add = _add_differences if self._norm == 1 else _add_products

        def with_word(totals: list[Any], word: Any) -> list[Any]:
            line = builder.gep(packet, [builder.mul(word, _I64(step * LANES))])
            rows = [self.load(line, at * _REGISTER, self._words) for at in range(self._registers)]
            own = [self.load(query, builder.mul(word, _I64(step)), self._word) for query in queries]
            pairs = [(y, repeated(builder, x, self._words.count)) for x in own for y in rows]
            return [add(builder, total, *pair) for total, pair in zip(totals, pairs, strict=True)]

        first = with_word([None] * (len(queries) * self._registers), _I64(0))
        held = [cgutils.alloca_once_value(builder, total) for total in first]
        with cgutils.for_range(builder, words, start=_I64(1)) as loop:
            totals = with_word([builder.load(place) for place in held], loop.index)
            for total, place in zip(totals, held, strict=True):
                builder.store(total, place)
        totals = [builder.load(place) for place in held]
        while len(totals) > len(queries):
            lanes = range(2 * totals[0].type.count)
            totals = [
                _pick(builder, totals[at], totals[at + 1], lanes) for at in range(0, len(totals), 2)
            ]
        if self._norm == 2:
            return totals
        return [builder.trunc(total, ir.VectorType(_I32, LANES)) for total in totals]


def _sieve(norm: int, keeps_peak: bool) -> Callable[..., Any]:
    """Compile ``sift(packet, row_terms, queries, query_terms, words, peak, hits, count, tag)``.

    It finds the pairs whose sum is within the bar of either row. For each query that has any, it
    adds to ``hits`` the tag, plus the query's number, above a bit for each row, and it returns the
    new count. The terms are each a tuple of bars and of sums of squares. ``peak`` keeps the largest
    sums that were met.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def pointers(at: int) -> list[Any]:
            kind, value = signature.args[at], values[at]
            if isinstance(kind, types.Array):
                return [context.make_array(kind)(context, builder, value).data]
            arrays = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
            return [context.make_array(of)(context, builder, array).data for of, array in arrays]

        (packet,), row_terms, (codes,), query_terms = map(pointers, range(4))
        (peak,), (hits,), words, (count, tag) = pointers(5), pointers(6), values[4], values[7:]
        writer, lanes = _Writer(builder, norm), ir.VectorType(_I32, LANES)
        shape = context.make_array(signature.args[2])(context, builder, values[2]).shape
        stride = builder.extract_value(shape, 1)
        for first in range(0, QUERIES, writer.together):
            numbers = range(first, first + writer.together)
            queries = [builder.gep(codes, [builder.mul(stride, _I64(at))]) for at in numbers]
            all_sums = writer.sums(packet, queries, words)
            bars, squares = (writer.load(terms, 0, lanes) for terms in row_terms)
            largest = writer.load(peak, 0, lanes)
            for at, sums in zip(numbers, all_sums, strict=True):
                own_bar, own_squares = (
                    repeated(builder, writer.load(terms, at, _I32), LANES) for terms in query_terms
                )
                if norm == 2:
                    sums = builder.sub(builder.add(squares, own_squares), builder.add(sums, sums))
                largest = _larger(builder, largest, sums)
                within = builder.icmp_signed("<=", sums, _larger(builder, bars, own_bar))
                bits = builder.zext(builder.bitcast(within, ir.IntType(LANES)), _I64)
                label = builder.shl(builder.add(tag, _I64(at)), _I64(32))
                builder.store(builder.or_(label, bits), builder.gep(hits, [count]))
                found = builder.icmp_unsigned("!=", bits, _I64(0))
                count = builder.add(count, builder.zext(found, _I64))
            if keeps_peak:
                builder.store(largest, writer.address(peak, 0, lanes), align=1)
        return count

    def sift(
        _: Any, packet: Any, row_terms: Any, queries: Any, query_terms: Any, words: Any,
        peak: Any, hits: Any, count: Any, tag: Any,
    ) -> Any:  # fmt: skip
        arrays, number = (packet, row_terms, queries, query_terms), types.int64
        return number(*arrays, number, peak, hits, number, number), lower

    return typed_intrinsic(sift)


_sift_differences, _sift_distances = _sieve(1, False), _sieve(1, True)
_sift_squares = _sieve(2, True)


# Kernels close over these wrappers, because one that closes over an intrinsic is never found again
# in Numba's cache.
def sift_differences(*arguments: Any) -> Any:
    return _sift_differences(*arguments)


def sift_distances(*arguments: Any) -> Any:
    return _sift_distances(*arguments)


def sift_squares(*arguments: Any) -> Any:
    return _sift_squares(*arguments)
