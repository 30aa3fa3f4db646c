"""Compile kernels that are built around plain Python formulas, and cache them safely."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from simnet.core.functions import called_by
from simnet.core.jit import jitable, kernel, uncached_kernel
from simnet.core.types import Array

F = TypeVar("F", bound=Callable[..., Any])

# Without Numba's runtime, arrays are not reference counted, which threads would contend for.
# Kernels therefore allocate nothing.
_inline = jitable(_nrt=False, forceinline=True)
_inlined: set[Callable[..., Any]] = set()

_registering = threading.RLock()


def inlined(function: F) -> F:
    """Let kernels call a function at no cost. It stays plain Python for other callers."""
    if function not in _inlined:
        _inlined.add(_inline(function))
    return function


@cache
def _register(function: FunctionType) -> None:
    inlined(function)
    for helper in called_by(function).values():
        _register(helper)


@cache
def _source_hash() -> str:
    package = Path(__file__).parents[1]
    paths = sorted([*package.glob("similarity/**/*.py"), *package.glob("engine/**/*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _cached(function: F, names: Iterable[str] = (), **options: Any) -> F:
    return kernel(depends_on=" ".join([_source_hash(), *names]), _nrt=False, **options)(function)


def read_only(values: Array) -> Array:
    """A contiguous view that cannot be written, so that Numba compiles for one kind of array."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view


def aligned(count: int, dtype: type) -> Array:
    """An empty array that starts on a cache line, where loads are twice as fast."""
    spare: Array = np.empty(count + 64, dtype)
    skip = -spare.__array_interface__["data"][0] % 64 // spare.itemsize
    return spare[skip : skip + count]


def engine_kernel(function: F) -> F:
    """Compile a function that Python calls, with no change to its arithmetic."""
    return _cached(function)


def kernel_with_free_sums(function: F) -> F:
    """The same, for sums whose order, and so whose last bits, decide nothing."""
    return _cached(function, fastmath={"reassoc", "nsz", "contract"})


def specialized(function: F, pieces: Iterable[Any]) -> F:
    """Compile a kernel that closes over some plain functions.

    Users' own functions may read any global, so kernels with those are never cached on disk.
    """
    formulas = [piece for piece in pieces if callable(piece)]
    with _registering:
        for formula in formulas:
            if isinstance(formula, FunctionType):
                _register(formula)
    names = [f"{getattr(f, '__module__', '')}.{getattr(f, '__qualname__', '')}" for f in formulas]
    if all(name.startswith("simnet.") and "<locals>" not in name for name in names):
        return _cached(function, names)
    return uncached_kernel(function, _nrt=False)
