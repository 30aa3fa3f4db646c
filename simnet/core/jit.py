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
        with suppress(RuntimeError):  # No folder is writable: run uncached.
            return cast(F, numba.njit(nogil=True, cache=True, **_OPTIONS, **options)(function))
        return cast(F, numba.njit(nogil=True, **_OPTIONS, **options)(function))

    return decorate


def jitable(**options: Any) -> Callable[[F], F]:
    """Let kernels call a function, which stays plain Python for other callers."""
    return cast(Callable[[F], F], register_jitable(**_OPTIONS, **options))
