"""Copies of plain Python functions, with those that they call, for compiling.

Compiled code keeps the globals that it read, so a user's formula is copied with their values.
"""

import inspect
from collections.abc import Callable, Hashable
from types import CellType, FunctionType
from typing import Any

import numpy as np


def _referred_to(function: FunctionType) -> dict[str, Any]:
    found = inspect.getclosurevars(function)
    return {**found.globals, **found.nonlocals}


def called_by(function: FunctionType) -> dict[str, FunctionType]:
    """The other plain functions that a function refers to by name."""
    values = _referred_to(function).items()
    return {name: f for name, f in values if isinstance(f, FunctionType) and f is not function}


def rebound(function: FunctionType, convert: Callable[[FunctionType], Any]) -> FunctionType:
    """Copy a function with the values that it now reads, converting the functions that it calls."""
    helpers = {name: convert(helper) for name, helper in called_by(function).items()}
    values = _referred_to(function) | helpers
    closure = tuple(CellType(values[name]) for name in function.__code__.co_freevars)
    names = {"__name__": "<formula>", **values}
    return FunctionType(function.__code__, names, None, function.__defaults__, closure)


def frozen(function: Any) -> Any:
    """A copy that later changes to global variables don't reach."""
    return rebound(function, frozen) if isinstance(function, FunctionType) else function


def state_of(value: Any) -> Hashable:
    """Something that changes whenever compiling the value again could give other code."""
    if isinstance(value, FunctionType):
        read = [other for other in _referred_to(value).values() if other is not value]
        return value.__code__, *map(state_of, [*read, *(value.__defaults__ or ())])
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value)
