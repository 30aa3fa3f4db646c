"""Numba's decorators, with the options that every kernel here shares."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(**options: Any) -> Callable[[F], F]:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""

    def decorate(function: F) -> F:
        compiled = numba.njit(nogil=True, **_OPTIONS, **options)(function)
        with suppress(RuntimeError):  # No folder is writable: run uncached.
            compiled.enable_caching()
        return cast(F, compiled)

    return decorate


def jitable(**options: Any) -> Callable[[F], F]:
    """Let kernels call a function, which stays plain Python for other callers."""
    return cast(Callable[[F], F], register_jitable(**_OPTIONS, **options))
