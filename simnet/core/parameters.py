"""The kinds of value that a method's parameter takes, from Python or from a method string."""

import math
from dataclasses import MISSING, dataclass, field
from typing import Any, Protocol

import numpy as np

from simnet.core.errors import SimnetError


class Kind(Protocol):
    """Converts a value or its text, raising ValueError. ``str()`` says what is allowed."""

    def __call__(self, value: Any) -> Any: ...


def checked(name: str, kind: Kind, value: Any) -> Any:
    """Convert a value, or say what ``name`` allows."""
    try:
        return kind(value)
    except (TypeError, ValueError, OverflowError):
        raise SimnetError(f"{name} must be {kind}; got {value!r}.") from None


@dataclass(frozen=True)
class Number:
    """A finite number, within the bounds that are given."""

    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None
    whole: bool = False

    def __call__(self, value: Any) -> float:
        number = float(value)
        if (
            isinstance(value, bool)
            or not math.isfinite(number)
            or (self.whole and not number.is_integer())
            or (self.above is not None and number <= self.above)
            or (self.at_least is not None and number < self.at_least)
            or (self.below is not None and number >= self.below)
            or (self.at_most is not None and number > self.at_most)
        ):
            raise ValueError(value)
        return int(number) if self.whole else number

    def __str__(self) -> str:
        bounds = {
            "above": self.above,
            "of at least": self.at_least,
            "below": self.below,
            "of at most": self.at_most,
        }
        limits = " and ".join(f"{word} {at:g}" for word, at in bounds.items() if at is not None)
        return f"a {'whole' if self.whole else 'finite'} number {limits}".rstrip()


@dataclass(frozen=True)
class Numbers:
    """One finite number, or one for each column. A method string separates them with ``/``."""

    def __call__(self, value: Any) -> float | tuple[float, ...]:
        parts = value.split("/") if isinstance(value, str) else np.ravel(value).tolist()
        numbers = tuple(map(Number(), parts))
        return numbers[0] if len(numbers) == 1 else numbers

    def __str__(self) -> str:
        return "a finite number, or one for each column"


@dataclass(frozen=True)
class OneOf:
    """One of a few words."""

    words: tuple[str, ...]

    def __call__(self, value: Any) -> str:
        return self.words[self.words.index(canonical(str(value)))]

    def __str__(self) -> str:
        return "one of " + ", ".join(self.words)


def canonical(word: str) -> str:
    """Spell a name so that letter case and ``_`` for ``-`` don't matter."""
    return word.strip().lower().replace("_", "-")


def parameter(kind: Kind, default: Any = MISSING, *, keyword_only: bool = False) -> Any:
    """Declare a field of a method. A default of None means that the value is optional."""
    return field(default=default, kw_only=keyword_only, metadata={"kind": kind})


def spelled(value: object) -> str:
    """Write a value as a method string does: exactly, and without a needless ``.0``."""
    if isinstance(value, tuple):
        return "/".join(map(spelled, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
