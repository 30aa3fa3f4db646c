"""What a similarity consists of. The engine compiles these pieces for each device."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from simnet.core.memory import require_memory
from simnet.core.methods import Family, Method
from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats, Matrix
from simnet.similarity.screens import Screening

Parameters = tuple[float, ...]
Term = Callable[[float, float], float]
Add = Callable[[float, float, Parameters], float]
Parts = Callable[[float, float, float, float, int, Parameters], tuple[float, float]]


def plus(total: float, term: float, parameters: Parameters) -> float:
    return total + term


def no_term(x: float, y: float) -> float:
    return 0.0


class Formula(NamedTuple):
    """A similarity of two rows, in plain scalar Python.

    Attributes
    ----------
    term, second_term
        ``term(x, y)`` of one feature's two values. Each is summed over the features, in order. A
        row's size is the first sum with itself.
    parts
        ``parts(first, second, x_size, y_size, width, parameters)`` gives ``(main, factor)`` from
        the sums. The similarity is ``main^d · factor^e``, and pairs are ranked by the key
        ``main · factor^(e/d)``, which a large exponent cannot round together.
    add
        ``add(total, term, parameters)`` takes one more term into the first sum, for a formula
        that is no plain sum. A term of 0 must leave the total as it is.
    """

    term: Term
    parts: Parts
    second_term: Term = no_term
    add: Add = plus


class Constants(NamedTuple):
    """The exponents, which the engine applies, and the parameters that it hands to the formula."""

    d: float
    e: float = 0.0
    parameters: Parameters = ()


@dataclass(frozen=True)
class Similarity(Method):
    """How alike two rows are: the base class of the similarities.

    A subclass gives a ``formula`` and its ``constants``. For a formula of your own, ``Custom`` is
    the short way.

    Examples
    --------
    >>> import simnet as sn
    >>> isinstance(sn.similarity.SIMILARITIES.parse("jaccard:2"), sn.similarity.Similarity)
    True
    """

    #: Whether ``main`` is a distance, to be turned into ``1 - distance / largest distance``.
    is_distance: ClassVar[bool] = False
    #: Whether rows that are not identical often reach the highest key.
    saturates: ClassVar[bool] = False
    #: Whether a pair scores above 0 only if some feature is not 0 in both rows, or none in either.
    needs_shared_feature: ClassVar[bool] = False
    #: Whether the point of a box that is most similar to a row is that row, clamped to the box.
    peaks_at_clamp: ClassVar[bool] = False
    #: Whether the pairs that score above 0 are the same on a GPU, which rounds in its own way.
    is_exact_at_zero: ClassVar[bool] = True
    #: Whether the formula can run on sparse rows. Its terms must be 0 where both values are.
    takes_sparse: ClassVar[bool] = True

    @property
    def formula(self) -> Formula:
        """The functions that the engine compiles."""
        raise NotImplementedError

    @property
    def constants(self) -> Constants:
        """The numbers that go with them, which can change without compiling again."""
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
