"""What dense and sparse tables have in common."""

import numpy as np

from simnet.core.types import Floats, Matrix


def stored(values: Matrix) -> Floats:
    """The array that holds a table's values."""
    return values if isinstance(values, np.ndarray) else values.data


def has_missing(values: Matrix) -> bool:
    """Look for a missing value in one pass, with no temporary."""
    return bool(np.isnan(stored(values).min(initial=0.0)))


def largest_magnitude(values: Matrix) -> float:
    """The largest absolute value, found with no temporary."""
    return float(max(stored(values).max(initial=0), -stored(values).min(initial=0)))
