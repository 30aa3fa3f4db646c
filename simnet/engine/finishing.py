"""The last step of every formula: from its ``main`` and ``factor`` to a key or a weight."""

from typing import NamedTuple

import numpy as np

from simnet.core.types import Floats
from simnet.engine.compiling import inlined
from simnet.similarity import Similarity

#: The lowest floor on keys. Only a pair that can never be an edge has a key below it.
LOWEST = float(np.finfo(np.float64).min)
LEAST_WEIGHT = float(np.finfo(np.float64).tiny)


class Rule(NamedTuple):
    """What a kernel needs to finish a formula. ``largest`` is the largest distance."""

    d: float
    e: float
    alpha: float
    is_distance: bool
    as_weights: bool = False
    largest: float = 1.0

    @classmethod
    def of(cls, similarity: Similarity) -> "Rule":
        d, e, alpha = map(float, similarity.constants)
        return cls(d, e, alpha, similarity.is_distance)

    def weighing(self, largest: float) -> "Rule":
        # When all rows are identical, every distance is 0 and any other is beyond the largest.
        return self._replace(as_weights=True, largest=max(largest, 5e-324))

    def key_floor(self, weights: Floats) -> Floats:
        """Keys just low enough that every pair with at least these weights reaches them."""
        with np.errstate(over="ignore"):
            roots = (np.maximum(weights, 0) * (1 - 1e-12)) ** (1 / self.d) * (1 - 1e-12)
            floors = (roots - 1) * self.largest if self.is_distance else roots
        return np.where(weights > LEAST_WEIGHT, floors, LOWEST)


@inlined
def _multiply_by_power(product: Floats, base: Floats, count: int, exponent: float) -> None:
    """``product *= base^exponent``, using up ``base``. Whole exponents run on vector registers."""
    if exponent > 1024 or exponent != int(exponent):
        for at in range(count):
            product[at] *= base[at] ** exponent
        return
    remaining = int(exponent)
    while remaining:
        if remaining & 1:
            for at in range(count):
                product[at] *= base[at]
        remaining >>= 1
        if remaining:
            for at in range(count):
                base[at] *= base[at]


@inlined
def finish(main: Floats, factor: Floats, spare: Floats, count: int, rule: Rule) -> bool:
    """Turn ``main`` into keys or weights, using up the other arrays. Say if all were finite."""
    broken = 0
    for at in range(count):
        broken |= not abs(main[at]) < np.inf
    if rule.as_weights:
        if rule.is_distance:
            for at in range(count):
                main[at] = max(1.0 + main[at] / rule.largest, 0.0)
        power = spare[count : 2 * count]
        for at in range(count):
            spare[at], power[at] = abs(main[at]), 1.0
        _multiply_by_power(power, spare, count, rule.d)
        _multiply_by_power(power, factor, count, rule.e)
        for at in range(count):
            size = max(power[at], LEAST_WEIGHT)
            broken |= size == np.inf
            main[at] = size if main[at] > 0 else -size if main[at] < 0 else 0.0
    elif not rule.is_distance:
        for at in range(count):
            spare[at] = main[at]
        _multiply_by_power(spare, factor, count, rule.e / rule.d)
        for at in range(count):
            main[at] = max(spare[at], LEAST_WEIGHT) if main[at] > 0 else -np.inf
    return broken == 0
