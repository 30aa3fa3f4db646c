"""Move far-apart sets of rows together, so that float32 can tell apart the rows within each.

A column with a few Unix times beside ordinary ones would otherwise use up all of the precision.
Narrowing an empty stretch of a column shortens distances and lengthens none, so a screen of the
moved rows still rules out only what it should. Values move only toward 0, since the
screens of proportions bound their rounding by the rows' sizes.
"""

import numpy as np

from simnet.core.types import Floats

# A stretch is narrowed if it is this many times as wide as all narrower ones together.
_WIDER = 16
# There may be one such stretch for this many rows, so that most rows keep neighbours in their set.
_ROWS_IN_SET = 64
# A stretch must also be far wider than the rounding of the values at its ends.
_PRECISION = 2.0**-40


def shifts_together(values: Floats) -> Floats | None:
    """What to take from each value, or None if no sets lie far apart."""
    ascending = np.sort(np.pad(values, [(0, 1), (0, 0)]), axis=0)
    stretches = np.diff(ascending, axis=0)
    widths = np.sort(stretches[stretches > 0])
    before = np.cumsum(widths)[:-1]
    stands_out = widths[1:] > _WIDER * before
    stands_out[: max(len(before) - len(values) // _ROWS_IN_SET, 0)] = False
    if not stands_out.any():
        return None
    # No pair within a set is farther apart than this, so pairs across sets still come last.
    narrowed, least = before[stands_out][0], widths[1:][stands_out][0]
    shifts = np.empty_like(values)
    for column, line in enumerate(ascending.T):
        wide = stretches[:, column] >= max(least, _PRECISION * np.abs(line[[0, -1]]).max())
        lows, highs = line[np.append(True, wide)], line[np.append(wide, True)]
        new_lows = np.append(0, np.cumsum(highs - lows + narrowed)[:-1])
        of_zero = np.searchsorted(lows, 0, "right") - 1
        moves = lows - (new_lows - new_lows[of_zero] + lows[of_zero])
        shifts[:, column] = moves[np.searchsorted(lows, values[:, column], "right") - 1]
    return shifts
