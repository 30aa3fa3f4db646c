"""Random seeds, reduced to a number that is recorded with a result and repeats it."""

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.types import Seed


def as_seed(rng: Seed) -> int:
    """Reduce anything that ``numpy.random.default_rng`` takes to a number that repeats the run."""
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise SimnetError(
            f"The seed must be a whole number of at least 0, a Generator or None; got {rng!r}."
        ) from None
    return int(rng if isinstance(rng, int | np.integer) else generator.integers(2**32))
