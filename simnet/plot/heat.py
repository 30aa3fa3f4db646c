"""The colours of a study's scores, in its pictures and its report."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize

HEAT = LinearSegmentedColormap.from_list("heat", ["#f4f8fb", "#a9d0e8", "#2b86bd", "#08406b"])
#: From this far along HEAT, white text is easier to read than black.
DARK = 0.64
#: Marks the best choice.
BEST = "#e69f00"


def heat_scale(scores: Any) -> Normalize:
    """Span the scores, but never so narrowly that a trifle looks like a large difference."""
    finite = np.asarray(scores)[np.isfinite(scores)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    return Normalize(min(low, high - max(abs(high), 0.1) / 8), high)
