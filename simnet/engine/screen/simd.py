"""A Numba type for many numbers at once, so that scalar formulas run on whole vector registers.

``Lanes`` takes arithmetic, ``min``, ``max``, ``abs`` and ``math.sqrt``, also with a scalar on
either side. LLVM maps it to whatever instructions the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from simnet.engine.exact.shortlists import ENTRIES

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES


def has_feature(*names: str) -> bool:
    """Whether Numba compiles for all of these sets of instructions."""
    return {f"+{name}" for name in names} <= set(_FEATURES.split(","))


#: float32 values in two registers, which with four rows at a time keeps every unit busy.
LANES = 32 if has_feature("avx512f") else 16
#: The features of one row that are taken at a time.
STRETCH = 16

_INT32 = ir.IntType(32)
typed_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype = dtype
        self.count = count or (LANES if dtype == types.float32 else ENTRIES)
        super().__init__(name=f"Lanes({dtype} x {self.count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def repeated(builder: Any, value: Any, count: int) -> Any:
    """A vector with one value in every lane."""
    empty = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT32, count), None))


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    return repeated(builder, context.cast(builder, value, kind, lanes.dtype), lanes.count)


def _compare(builder: Any, sign: str, left: Any, right: Any) -> Any:
    if isinstance(left.type.element, ir.IntType):
        return builder.icmp_signed(sign, left, right)
    return builder.fcmp_ordered(sign, left, right)


def _define(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def typer(left: Any, right: Any) -> Any:
        return next((kind for kind in (left, right) if isinstance(kind, Lanes)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return emit(
            builder, *(_spread(context, builder, *o, signature.return_type) for o in operands)
        )

    type_callable(function)(lambda context: typer)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *kinds)(lower)


def _plus(builder: Any, x: Any, y: Any) -> Any:
    return builder.fadd(x, y, flags=_FUSE)


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(_compare(builder, ">", x, y), x, y)


_FUSE = ("contract",)
_define(operator.add, _plus)
_define(operator.sub, lambda builder, x, y: builder.fsub(x, y, flags=_FUSE))
_define(operator.mul, lambda builder, x, y: builder.fmul(x, y, flags=_FUSE))
_define(operator.truediv, lambda builder, x, y: builder.fdiv(x, y))
_define(min, lambda builder, x, y: builder.select(_compare(builder, "<", x, y), x, y))
_define(max, _larger)


def _define_unary(function: Any, instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0].type
        kind, name = ir.FunctionType(vector, [vector]), f"llvm.{instruction}.v{vector.count}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    type_callable(function)(lambda context: lambda kind: kind if isinstance(kind, Lanes) else None)
    lower_builtin(function, Lanes)(lower)


_define_unary(abs, "fabs")
_define_unary(math.sqrt, "sqrt")


def _address(context: Any, builder: Any, signature: Any, values: Any, of: Any = None) -> Any:
    """The address of item ``values[1]`` of the flattened array ``values[0]``."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    item = builder.gep(data, [values[1]])
    return item if of is None else builder.bitcast(item, context.get_value_type(of).as_pointer())


@typed_intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes that start at an offset in a contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, signature.return_type)
        return builder.load(address, align=4)

    return Lanes(array.dtype)(array, types.intp), lower


@typed_intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write lanes at an offset in a contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return types.void(array, types.intp, lanes), lower


@typed_intrinsic
def store_whole(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write float32 lanes into an array of integers, dropping their fractions."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        whole = builder.fptosi(values[2], ir.VectorType(_INT32, lanes.count))
        kind = Lanes(array.dtype, lanes.count)
        whole = builder.trunc(whole, context.get_value_type(kind))
        builder.store(whole, _address(context, builder, signature, values, kind), align=1)

    return types.void(array, types.intp, lanes), lower


@typed_intrinsic
def stretch(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """``STRETCH`` values from an offset, of which those past ``count`` are read but become 0."""
    lanes = Lanes(types.float32, STRETCH)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, signature, values, lanes), align=4)
        numbers = ir.VectorType(_INT32, STRETCH)(list(range(STRETCH)))
        wanted = repeated(builder, builder.trunc(values[2], _INT32), STRETCH)
        return builder.select(builder.icmp_signed("<", numbers, wanted), loaded, loaded.type(None))

    return lanes(array, types.intp, types.intp), lower


def _across(emit: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def reduce(_: Any, lanes: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector = values[0]
            while half := vector.type.count // 2:
                picks = (list(range(start, start + half)) for start in (0, half))
                masks = map(ir.VectorType(_INT32, half), picks)
                vector = emit(builder, *(builder.shuffle_vector(vector, vector, m) for m in masks))
            return builder.extract_element(vector, _INT32(0))

        return lanes.dtype(lanes), lower

    return typed_intrinsic(reduce)


#: The sum of all lanes, and their largest value.
lane_sum, lane_max = _across(_plus), _across(_larger)


@typed_intrinsic
def item(_: Any, array: Any, offset: Any) -> Any:
    """One item of a contiguous array, without the test for a negative index."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values))

    return array.dtype(array, types.intp), lower


@typed_intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring an item of a contiguous array into the cache. Any offset is safe."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, types.intp), lower


@typed_intrinsic
def zeros(_: Any) -> Any:
    """float32 lanes of 0."""
    lanes = Lanes(types.float32)
    return lanes(), lambda context, *_: ir.Constant(context.get_value_type(lanes), None)


def _mask(sign: str) -> Callable[..., Any]:
    def where(_: Any, lanes: Any, other: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            right = _spread(context, builder, values[1], other, lanes)
            bits = builder.bitcast(_compare(builder, sign, values[0], right), ir.IntType(LANES))
            return builder.zext(bits, ir.IntType(64))

        return types.int64(lanes, other), lower

    return typed_intrinsic(where)


#: Comparisons, which give an integer with a bit for each lane.
where_at_most, where_unequal = _mask("<="), _mask("!=")


@typed_intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), lower


@typed_intrinsic
def try_lock(_: Any, locks: Any, offset: Any) -> Any:
    """Take the lock at an offset in an int32 array, if it is free."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        before = builder.atomic_rmw("xchg", address, _INT32(1), "acquire")
        return builder.icmp_signed("==", before, _INT32(0))

    return types.boolean(locks, types.intp), lower


@typed_intrinsic
def unlock(_: Any, locks: Any, offset: Any) -> Any:
    """Free a lock that ``try_lock`` took."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store_atomic(_INT32(0), _address(context, builder, signature, values), "release", 4)

    return types.void(locks, types.intp), lower
