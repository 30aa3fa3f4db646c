"""Fast float32 stand-ins for the formulas, which only rule pairs out.

A screen sums a distance over the features and turns it into a score, lower for closer pairs. Its
``Screening`` bounds how far rounding can raise that score, so no pair that matters is lost. The
functions avoid branches, since the engine runs them on many rows at once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from simnet.core.matrices import extremes
from simnet.core.types import Floats

ZERO, HALF, ONE, TWO = np.array([0, 0.5, 1, 2], np.float32)
ROUNDING = 2.0**-24
#: Sums restart after this many features, which keeps their rounding error small in wide tables.
RUN = 128
#: Values are scaled to below 2^40. Those under this count as 0, so that no square is subnormal.
SMALLEST = 2.0**-50
_SMALLEST, _SIZE_ROUNDING = np.array([SMALLEST, 4 * ROUNDING], np.float32)
_THIRD, _FIFTH, _SEVENTH, _NINTH, _TWELFTH = 1 / np.array([3, 5, 7, 9, 12], np.float32)
_SIX, _STEEPEST = np.array([6, 2**20], np.float32)


class Screen(NamedTuple):
    """The pieces of a screen.

    ``step(total, x, y)`` adds a feature, and ``distance(total, x_sum, y_sum)`` ends the sum.
    ``to_box(total, x, low, high)`` adds a feature of the distance from a row to a box.
    ``score(distance, x_size, low, high, constants)`` holds for any row whose size, the sum of its
    magnitudes, is from low to high. It may be too low; ``refine`` then gives a tight one.
    ``norm`` is p if the distance is the p-th power of a p-norm, and 0 if not. Such a screen also
    runs on bytes, for which ``reach(limit, x_size, low, high, constants)`` turns the score around:
    no pair at a greater distance scores within the limit.
    """

    step: Callable[..., Any]
    distance: Callable[..., Any]
    to_box: Callable[..., Any]
    score: Callable[..., Any]
    refine: Callable[..., Any]
    reach: Callable[..., Any]
    norm: int

    @property
    def is_distance(self) -> bool:
        """Whether the score is the distance itself."""
        return self.score is _scaled


def _add_minimum(total: Any, x: Any, y: Any) -> Any:
    return total + min(x, y)


def _l1_from_minima(total: Any, x_sum: Any, y_sum: Any) -> Any:
    # Two operations a feature, where |x - y| takes three.
    return max(x_sum + y_sum - TWO * total, ZERO)


def _l1_to_box(total: Any, x: Any, low: Any, high: Any) -> Any:
    return total + max(max(low - x, x - high), ZERO)


def _add_square(total: Any, x: Any, y: Any) -> Any:
    return total + (x - y) * (x - y)


def _l2_to_box(total: Any, x: Any, low: Any, high: Any) -> Any:
    outside = max(max(low - x, x - high), ZERO)
    return total + outside * outside


def _add_ratio(total: Any, x: Any, y: Any) -> Any:
    return total + min(abs(x - y) / max(max(abs(x), _SMALLEST), abs(y)), ONE)


def _ratio_to_box(total: Any, x: Any, low: Any, high: Any) -> Any:
    return _add_ratio(total, x, min(max(x, low), high))


def _add_canberra(total: Any, x: Any, y: Any) -> Any:
    return total + abs(x - y) / max(abs(x) + abs(y), _SMALLEST)


def _canberra_to_box(total: Any, x: Any, low: Any, high: Any) -> Any:
    return _add_canberra(total, x, min(max(x, low), high))


def _total(total: Any, x_sum: Any, y_sum: Any) -> Any:
    return total


def _scaled(distance: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    return distance * constants[0]


def _unrefined(score: Any, distance: Any, x_size: Any, y_size: Any, constants: Any) -> Any:
    return score


def _size_difference(size: Any, low: Any, high: Any, constants: Any) -> Any:
    """The last constant allows for the rounding of the sizes or of a distance."""
    return max(high - size, size - low) + (size + high) * constants[3]


def _outside(distance: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    """1 - I, rounded down."""
    excess = distance - _size_difference(size, low, high, constants)
    return min(max(excess, ZERO) * max(HALF / size, HALF / high), ONE)


def _bray_curtis_score(distance: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    return distance / (size + high)


def _coincidence_score(distance: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    """1 - J · I^p, with a parabola in place of the power."""
    apart = min(TWO * distance / (size + high + distance), ONE)
    outside = _outside(distance, size, low, high, constants)
    return apart + (ONE - apart) * outside * (constants[0] + constants[1] * outside)


def _refine_coincidence(score: Any, distance: Any, x_size: Any, y_size: Any, constants: Any) -> Any:
    """1 - J · I^p through a logarithm and an exponential that both err low, and by little."""
    power = constants[2]
    if power == 0 or power == 1:
        return score
    outside = _outside(distance, x_size, y_size, y_size, constants)
    apart = min(TWO * distance / (x_size + y_size + distance), ONE)
    # The series for the logarithm runs on the fourth root of I, where it converges fast.
    root = math.sqrt(ONE - outside)
    above_one = ONE + math.sqrt(root)
    z = outside / ((ONE + root) * above_one * above_one)
    w = z * z
    t = min(power * z * (ONE + w * (_THIRD + w * (_FIFTH + w * (_SEVENTH + w * _NINTH)))), TWO)
    # A Padé form gives 1 - I^(p/8), and three squarings 1 - I^p.
    lost = t / (ONE + t * (HALF + t * _TWELFTH))
    lost = lost * (TWO - lost)
    lost = lost * (TWO - lost)
    return apart + (ONE - apart) * lost * (TWO - lost)


def _limit_itself(limit: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    return limit


def _bray_curtis_reach(limit: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    return min(limit, ONE) * (size + high)


def _interiority_reach(limit: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    unlike = _size_difference(size, low, high, constants)
    return unlike + TWO * min(limit, ONE) * min(size, high)


def _coincidence_reach(limit: Any, size: Any, low: Any, high: Any, constants: Any) -> Any:
    """The root of a quadratic, with a line in place of the power, in a form that never cancels."""
    total, limit = size + high, min(max(limit, ZERO), ONE)
    # A lower slope only lengthens the reach, so it is cut off before its square can overflow.
    slope = min(HALF * min(constants[2], ONE) * total / min(size, high), _STEEPEST)
    shift = slope * _size_difference(size, low, high, constants) / total
    key, top = ONE - limit, ONE + shift
    root = math.sqrt((top - slope) * (top - slope) + key * (key + TWO * top + _SIX * slope))
    return TWO * total * (shift + limit) / (top + slope + key + root)


MANHATTAN = Screen(_add_minimum, _l1_from_minima, _l1_to_box, _scaled, _unrefined, _limit_itself, 1)
COINCIDENCE = MANHATTAN._replace(
    score=_coincidence_score, refine=_refine_coincidence, reach=_coincidence_reach
)
INTERIORITY = MANHATTAN._replace(score=_outside, reach=_interiority_reach)
BRAY_CURTIS = MANHATTAN._replace(score=_bray_curtis_score, reach=_bray_curtis_reach)
EUCLIDEAN = Screen(_add_square, _total, _l2_to_box, _scaled, _unrefined, _limit_itself, 2)
RATIO = EUCLIDEAN._replace(step=_add_ratio, to_box=_ratio_to_box, norm=0)
CANBERRA = RATIO._replace(step=_add_canberra, to_box=_canberra_to_box)


@dataclass(frozen=True)
class Screening:
    """A screen fitted to a table.

    The screen runs on ``(values - centre) · scale`` in float32. A pair whose key falls ``drop``
    below the highest has an exact score of ``((drop + noise) · unit)^power``. Its computed score
    exceeds that by at most the share ``relative``, plus ``slack(norms, sizes)`` for either row:
    the norm is that of the screened row, and the size is taken before centring. ``centre`` may have
    a line for each row, if that lengthens no distance and moves no value away from 0.
    """

    screen: Screen
    values: Floats
    centre: Floats
    scale: Floats
    relative: float
    slack: Callable[[Floats, Floats], Floats]
    unit: float = 1.0
    power: int = 1
    noise: float = 0.0
    constants: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)

    @property
    def farthest_first(self) -> bool:
        return self.constants[0] < 0

    @property
    def rounded_constants(self) -> tuple[np.float32, ...]:
        return tuple(map(np.float32, self.constants))

    def reversed(self) -> "Screening":
        """The screening of a distance, for finding the farthest pairs."""
        return replace(self, constants=(-1.0, 0.0, 0.0, 0.0))


def _sum_error(width: int) -> float:
    """The rounding error of a sum and of the steps around it, as a share of its terms' sizes."""
    return (2 * (min(width, RUN) + width // RUN) + 16) * ROUNDING


def key_noise(width: int) -> float:
    """The rounding error of a float64 key between 0 and 1."""
    return (width + 8) * 2.0**-50


def _scale_for(largest: Any) -> Floats:
    scale: Floats = np.ldexp(1.0, np.minimum(39 - np.frexp(largest)[1], 1000))
    return scale


def proportional_screening(values: Floats, power: float | None, unit: float = 1.0) -> Screening:
    """Screen ``J · I^power`` by L1 distances, or I alone if power is None."""
    (low, high), width = extremes(values), values.shape[1]
    error = _sum_error(width)
    if power is None:
        screen, growth, constants = INTERIORITY, 1.0, (1.0, 0.0, 0.0, error)
    else:
        slope = min(power, 2.0)
        bend = slope * (1 - slope) / 2 if slope <= 1 else 1 - slope
        screen, growth, constants = COINCIDENCE, 1 + power, (slope, bend, power, _SIZE_ROUNDING)

    def slack(norms: Floats, sizes: Floats) -> Any:
        return growth * (2 * error * norms + 4 * width * SMALLEST) / sizes

    return Screening(
        screen,
        values,
        # No value moves away from zero, so small rows keep their precision.
        centre=np.clip(0.0, low, high),
        scale=np.full(width, _scale_for(max(high.max(), -low.min()))),
        relative=growth * (error + 2.0**-19),
        slack=slack,
        unit=unit,
        noise=growth * key_noise(width) / unit,
        constants=constants,
    )


def abundance_screening(values: Floats) -> Screening:
    """Screen the Bray-Curtis dissimilarity, which rounding moves no more than it moves J."""
    return replace(proportional_screening(values, 0.0), screen=BRAY_CURTIS)


def distance_screening(values: Floats, norm: int) -> Screening:
    """Screen the Manhattan (1) or Euclidean (2) distance."""
    width, error = values.shape[1], _sum_error(values.shape[1])
    scale = float(_scale_for(max(values.max(), -values.min())))
    # (distance + shift)² is at most distance² (1 + share) + shift² (1 + 1 / share).
    share = 0.0 if norm == 1 else 2.0**-8 / width

    def slack(norms: Floats, sizes: Floats) -> Any:
        shift = 2 * (error if norm == 1 else 2 * ROUNDING) * norms + 2 * width * SMALLEST
        return shift if norm == 1 else 2 * shift**2 / share

    return Screening(
        MANHATTAN if norm == 1 else EUCLIDEAN,
        values,
        centre=np.median(values[:: max(1, len(values) // 100)], axis=0),
        scale=np.full(width, scale),
        relative=error + share,
        slack=slack,
        unit=scale,
        power=norm,
    )


def angle_screening(values: Floats) -> Screening:
    """Screen the cosine: between rows of length 1, the squared distance is 2 - 2 cos."""
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
    screening = distance_screening(values / np.where(lengths > 0, lengths, 1)[:, None], norm=2)
    noise = key_noise(values.shape[1])
    return replace(screening, unit=2 * screening.unit**2, power=1, noise=noise)


def ratio_screening(values: Floats, screen: Screen) -> Screening | None:
    """Screen a mean of ratios, unless a column spans too many orders of magnitude for float32."""
    magnitudes, width = np.abs(values), values.shape[1]
    scale = _scale_for(extremes(magnitudes)[1])
    if ((magnitudes < 2 * SMALLEST / scale) & (magnitudes > 0)).any():
        return None
    return Screening(
        screen,
        values,
        centre=np.zeros(width),
        scale=scale,
        relative=_sum_error(width),
        slack=lambda norms, sizes: np.full(len(norms), 4 * width * ROUNDING),
        unit=width,
        noise=key_noise(width),
    )
