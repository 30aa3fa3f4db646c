"""A Numba type for many numbers at once, so that scalar formulas run on whole vector registers.

``Lanes`` takes arithmetic, ``min``, ``max`` and ``abs``, also with a scalar on either side. LLVM
maps it to whatever instructions the processor has.
"""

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
#: float32 values in two registers, which with four rows at a time keeps every unit busy.
LANES = 32 if "+avx512f" in _FEATURES else 16

_INT32 = ir.IntType(32)
_typed_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = LANES if dtype == types.float32 else ENTRIES
        super().__init__(name=f"Lanes({dtype} x {self.count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, kind, lanes.dtype), _INT32(0)
    )
    return builder.shuffle_vector(
        first, empty, ir.Constant(ir.VectorType(_INT32, lanes.count), None)
    )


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


_FUSE = ("contract",)
_define(operator.add, lambda builder, x, y: builder.fadd(x, y, flags=_FUSE))
_define(operator.sub, lambda builder, x, y: builder.fsub(x, y, flags=_FUSE))
_define(operator.mul, lambda builder, x, y: builder.fmul(x, y, flags=_FUSE))
_define(operator.truediv, lambda builder, x, y: builder.fdiv(x, y))
_define(min, lambda builder, x, y: builder.select(_compare(builder, "<", x, y), x, y))
_define(max, lambda builder, x, y: builder.select(_compare(builder, ">", x, y), x, y))


def _lower_abs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = values[0].type
    kind, name = ir.FunctionType(vector, [vector]), f"llvm.fabs.v{vector.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


type_callable(abs)(lambda context: lambda kind: kind if isinstance(kind, Lanes) else None)
lower_builtin(abs, Lanes)(_lower_abs)


def _address(context: Any, builder: Any, signature: Any, values: Any, of: Any = None) -> Any:
    """The address of item ``values[1]`` of the flattened array ``values[0]``."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    item = builder.gep(data, [values[1]])
    return item if of is None else builder.bitcast(item, context.get_value_type(of).as_pointer())


@_typed_intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes that start at an offset in a contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, signature.return_type)
        return builder.load(address, align=4)

    return Lanes(array.dtype)(array, types.intp), lower


@_typed_intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write lanes at an offset in a contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return types.void(array, types.intp, lanes), lower


@_typed_intrinsic
def item(_: Any, array: Any, offset: Any) -> Any:
    """One item of a contiguous array, without the test for a negative index."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values))

    return array.dtype(array, types.intp), lower


@_typed_intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring an item of a contiguous array into the cache. Any offset is safe."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, types.intp), lower


@_typed_intrinsic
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

    return _typed_intrinsic(where)


#: Comparisons, which give an integer with a bit for each lane.
where_at_most, where_unequal = _mask("<="), _mask("!=")


@_typed_intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), lower


@_typed_intrinsic
def try_lock(_: Any, locks: Any, offset: Any) -> Any:
    """Take the lock at an offset in an int32 array, if it is free."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        before = builder.atomic_rmw("xchg", address, _INT32(1), "acquire")
        return builder.icmp_signed("==", before, _INT32(0))

    return types.boolean(locks, types.intp), lower


@_typed_intrinsic
def unlock(_: Any, locks: Any, offset: Any) -> Any:
    """Free a lock that ``try_lock`` took."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store_atomic(_INT32(0), _address(context, builder, signature, values), "release", 4)

    return types.void(locks, types.intp), lower
