"""What a similarity consists of. The engine compiles these pieces for each device."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from simnet.core.matrices import largest_magnitude, stored
from simnet.core.memory import require_memory
from simnet.core.methods import Family, Method
from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats, Matrix
from simnet.similarity.screens import Screening

Term = Callable[[float, float], float]
Parts = Callable[[float, float, float, float, int, float], tuple[float, float]]


class Formula(NamedTuple):
    """A similarity of two rows, in plain scalar Python.

    ``term(x, y)`` and ``second_term(x, y)`` are summed over the features, in order. A row's size is
    the first sum with itself. ``parts(first, second, x_size, y_size, width, alpha)`` then gives
    ``(main, factor)``. The similarity is ``main^d · factor^e``, and pairs are ranked by the key
    ``main · factor^(e/d)``, which a large exponent cannot round together.
    """

    term: Term
    parts: Parts
    second_term: Term | None = None


class Constants(NamedTuple):
    """The numbers that a formula needs besides the rows."""

    d: float
    e: float = 0.0
    alpha: float = 0.0


@dataclass(frozen=True)
class Similarity(Method):
    """How alike two rows are."""

    #: Whether ``main`` is minus a distance, to be turned into ``1 - distance / largest distance``.
    is_distance: ClassVar[bool] = False
    #: Whether rows that are not identical often reach the highest key.
    saturates: ClassVar[bool] = False
    #: Whether the formula can run on sparse rows. Its terms must be 0 where both values are.
    takes_sparse: ClassVar[bool] = True

    @property
    def formula(self) -> Formula:
        raise NotImplementedError

    @property
    def constants(self) -> Constants:
        raise NotImplementedError

    @property
    def highest_key(self) -> float:
        """The key of identical rows. A pair's distance is how far its key falls below this."""
        return 0.0 if self.is_distance else 1.0

    def prepare(self, values: Matrix) -> Matrix:
        """Check the rows, and put them in the form that the formula runs on."""
        if not self.takes_sparse and not isinstance(values, np.ndarray):
            advice = "Choose a similarity that keeps zeros, such as coincidence or cosine."
            require_memory(24 * math.prod(values.shape), f"A dense table for {self.name}", advice)
            values = values.toarray()
        return values

    def screening(self, values: Floats) -> Screening | None:
        """How float32 can rule out pairs of these prepared rows. Without it, all run in float64."""
        return None


@dataclass(frozen=True)
class Sharpened(Similarity):
    """A similarity whose first parameter is the exponent ``d``."""

    d: float = parameter(Number(above=0), 1.0)

    @property
    def constants(self) -> Constants:
        return Constants(self.d)


SIMILARITIES = Family[Similarity]("similarity", Similarity, example="coincidence:d=5,e=1")


def in_safe_range(values: Matrix) -> Matrix:
    """Rescale by a power of two, which is exact, if squares could overflow or underflow."""
    exponent = int(np.frexp(largest_magnitude(values))[1])
    if -60 < exponent <= 480:
        return values
    scaled = values.copy()
    np.ldexp(stored(scaled), 480 - exponent, out=stored(scaled))
    return scaled
