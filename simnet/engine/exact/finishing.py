"""The last step of every formula: from its parts to a key, or to an edge's weight.

Pairs are ranked by keys, which leave out the exponent and the largest distance, since either could
round different pairs together.
"""

import math
from typing import NamedTuple

import numpy as np

from simnet.core.types import Floats
from simnet.engine.compiling import inlined
from simnet.similarity.base import Parameters, Similarity

#: The lowest floor on keys. Only a pair that can never be an edge has a key below it.
LOWEST = float(np.finfo(np.float64).min)
LEAST_WEIGHT = float(np.finfo(np.float64).tiny)


class Finishing(NamedTuple):
    """The numbers that a kernel needs: a similarity's constants, and whether to give weights.

    A distance's key is minus the distance, and its weight needs the ``largest`` distance.
    """

    d: float
    e: float
    parameters: Parameters
    is_distance: bool
    as_weights: bool = False
    largest: float = 1.0

    @classmethod
    def of(cls, similarity: Similarity) -> "Finishing":
        d, e, parameters = similarity.constants
        return cls(float(d), float(e), tuple(map(float, parameters)), similarity.is_distance)

    def weighing(self, largest: float) -> "Finishing":
        # When all rows are identical, every distance is 0 and any other is beyond the largest.
        return self._replace(as_weights=True, largest=max(largest, 5e-324))

    def key_floor(self, weights: Floats) -> Floats:
        """Keys just low enough that every pair with at least these weights reaches them."""
        with np.errstate(over="ignore"):
            roots = (np.maximum(weights, 0) * (1 - 1e-12)) ** (1 / self.d) * (1 - 1e-12)
            floors = (roots - 1) * self.largest if self.is_distance else roots
        return np.where(weights > LEAST_WEIGHT, floors, LOWEST)


@inlined
def _is_small_whole(exponent: float) -> bool:
    return exponent < 16 and exponent == int(exponent)


@inlined
def _power(base: float, exponent: float, by_squaring: bool) -> float:
    if not by_squaring:
        return math.pow(base, exponent)
    bits, square = int(exponent), base * base
    fourth = square * square
    low = (base if bits & 1 else 1.0) * (square if bits & 2 else 1.0)
    return low * ((fourth if bits & 4 else 1.0) * (fourth * fourth if bits & 8 else 1.0))


@inlined
def _weigh(
    main: Floats, factor: Floats, count: int, finishing: Finishing, by_squaring: bool
) -> bool:
    broken = 0
    for at in range(count):
        base = main[at]
        size = _power(abs(base), finishing.d, by_squaring) * _power(
            factor[at], finishing.e, by_squaring
        )
        broken |= not size < np.inf
        main[at] = math.copysign(max(size, LEAST_WEIGHT), base) if base else 0.0
    return broken == 0


@inlined
def _to_keys(main: Floats, factor: Floats, count: int, with_factor: bool) -> bool:
    broken = 0
    for at in range(count):
        broken |= not abs(main[at]) < np.inf
        key = main[at] * factor[at] if with_factor else main[at]
        main[at] = max(key, LEAST_WEIGHT) if main[at] > 0 else -np.inf
    return broken == 0


@inlined
def finish(main: Floats, factor: Floats, count: int, finishing: Finishing) -> bool:
    """Turn ``main`` into keys or weights, and say if all were finite.

    The choices are made outside the loops, so that those run on vector registers.
    """
    if finishing.as_weights:
        for at in range(count if finishing.is_distance else 0):
            main[at] = max(1.0 - main[at] / finishing.largest, 0.0)
        if _is_small_whole(finishing.d) and _is_small_whole(finishing.e):
            return _weigh(main, factor, count, finishing, True)
        return _weigh(main, factor, count, finishing, False)
    if finishing.is_distance:
        for at in range(count):
            main[at] = -main[at]
        return True
    exponent = finishing.e / finishing.d
    for at in range(count if exponent != 1 and exponent != 0 else 0):
        if main[at] > 0:
            factor[at] = factor[at] ** exponent
    if exponent:
        return _to_keys(main, factor, count, True)
    return _to_keys(main, factor, count, False)
