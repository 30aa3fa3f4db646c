"""Numba's decorators, with the options that every kernel here shares."""

import hashlib
import platform
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from simnet.core.errors import SimnetError

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_PROCESSOR_SETTINGS = ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX")


@cache
def processor_features() -> str:
    """The instructions that this processor has, and the settings that tell Numba which to use."""
    listed = ""
    with suppress(OSError), Path("/proc/cpuinfo").open(encoding="utf-8") as lines:
        listed = next((line for line in lines if line.startswith(("flags", "Features"))), "")
    found = listed or np.show_config(mode="dicts").get("SIMD Extensions")
    settings = [getattr(numba.config, name, None) for name in _PROCESSOR_SETTINGS]
    return f"{platform.machine()} {found} {settings}"


def kernel(*, depends_on: str = "", **options: Any) -> Callable[[F], F]:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    The cached files are named after the processor's features, since unlike machines that share a
    folder can otherwise overwrite and then run each other's code. Numba notices edits to the
    function's own file alone, so ``depends_on`` puts anything else in the name too.
    """

    def decorate(function: F) -> F:
        digest = hashlib.sha256((processor_features() + depends_on).encode()).hexdigest()[:16]
        function.__qualname__ = f"{function.__name__}_{digest}"
        compiled: Any = uncached_kernel(function, **options)
        with suppress(RuntimeError, AttributeError):  # No folder is writable: run uncached.
            compiled.enable_caching()
            compiled._cache = _ForgivingCache(compiled._cache)
        return cast(F, compiled)

    return decorate


def uncached_kernel(function: F, **options: Any) -> F:
    """The same, compiled anew in each process."""
    if getattr(numba.config, "DISABLE_JIT", False):
        return cast(F, _refuse)
    return cast(F, numba.njit(nogil=True, **_OPTIONS, **options)(function))


def _refuse(*_: Any) -> None:
    raise SimnetError(
        "NUMBA_DISABLE_JIT is set, and simnet's kernels run only when compiled. Unset it."
    )


class _ForgivingCache:
    """Numba's cache, except that a damaged file or a full disk costs only the time to compile."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, types: Any, *more: Any) -> Any:
        with suppress(Exception):
            found = self._cache.load_overload(types, *more)
            # After a failed or a raced write, the index can point at code for other types.
            if found is None or found.signature.args == tuple(types):
                return found
        with suppress(OSError):
            self._cache.flush()
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            self._cache.save_overload(*arguments)


def jitable(**options: Any) -> Callable[[F], F]:
    """Let kernels call a function, which stays plain Python for other callers."""
    return cast(Callable[[F], F], register_jitable(**_OPTIONS, **options))
