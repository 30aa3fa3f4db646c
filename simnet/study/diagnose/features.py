"""What kind each feature is, and which normalization suits it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from simnet.core.columns import category_codes
from simnet.core.table import Table
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints, Matrix

_SAMPLED_ROWS, _BLOCK_CELLS = 50_000, 1_000_000
_FEWEST_VALUES, _FEWEST_IN_CATEGORY = 20, 5
# A skew counts from this size, and from this many standard errors.
_LEAST_SKEW, _ERRORS = 0.4, 2.5
# Within a factor of 2, differences and ratios order the pairs almost alike.
_NARROW_ORDERS = np.log10(2)
# The density of a proportional feature's logarithm changes across its range by at most e to this.
_LEVEL_TILT = 1.5
_SUITED = {
    "uniform": "standard",
    "proportional": "spn",
    "right-skewed": "spn",
    "left-skewed": "rank",
    "constant": "none",
    "empty": "none",
}


def describe_features(table: Table) -> pd.DataFrame:
    """The frame that ``diagnose`` gives, with each feature judged alone."""
    values, rows = table.values, np.arange(len(table))
    if len(table) > _SAMPLED_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLED_ROWS, replace=False))
    codes = np.full(len(rows), -1)
    if table.labels is not None:
        codes = category_codes(table.labels[rows])[0]
        codes = np.where(np.bincount(codes + 1)[codes + 1] >= _FEWEST_IN_CATEGORY, codes, -1)
    sample = values[rows] if isinstance(values, np.ndarray) else csc_array(values[rows])
    height = max(sample.size // sample.shape[1], int(codes.max()) + 1, 1)
    with np.errstate(all="ignore"):
        shapes = [
            _shape(csc_array(sample[:, start:stop]), codes)
            for start, stop in blocks(sample.shape[1], max(_BLOCK_CELLS // height, 1))
        ]
        facts = _extent(values).join(pd.concat(shapes, ignore_index=True))
    kind, reason = _judge(facts)
    by_sign = np.where(facts["signs"] == "mixed", "standard", "spn")
    suggested = pd.Series(kind).map(_SUITED).fillna(pd.Series(by_sign))
    spans_orders = (facts["orders"] >= 2) & (facts["skew"].abs() > 1) & (facts["signs"] != "mixed")
    suggested[spans_orders & np.isin(kind, ["proportional", "right-skewed"])] = "log"
    shown = ["signs", "zeros", "gaps", "minimum", "maximum", "skew", "orders"]
    result = pd.DataFrame({"kind": kind, "suggested": suggested, "reason": reason})
    result = result.join(facts[[*shown, "density_slope", "spread_slope"]])
    result.index = pd.Index(table.features, name="feature")
    return result


def _extent(values: Matrix) -> pd.DataFrame:
    """The counts and the extremes, over all rows."""
    height, width = values.shape
    if isinstance(values, np.ndarray):
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        zeros, missing, least = np.zeros(width, int), np.zeros(width, int), np.full(width, np.inf)
        for start, stop in blocks(height, max(_BLOCK_CELLS // width, 1)):
            sizes = np.abs(values[start:stop])
            zeros += np.count_nonzero(sizes == 0, axis=0)
            missing += np.count_nonzero(np.isnan(sizes), axis=0)
            least = np.minimum(least, sizes.min(axis=0, initial=np.inf, where=sizes > 0))
    else:
        data, columns = values.data[values.data != 0], values.indices[values.data != 0]
        zeros = height - np.bincount(columns, minlength=width)
        missing = np.bincount(columns[np.isnan(data)], minlength=width)
        low, high = np.where(zeros, 0.0, np.nan), np.where(zeros, 0.0, np.nan)
        least = np.full(width, np.inf)
        np.fmin.at(low, columns, data)
        np.fmax.at(high, columns, data)
        np.fmin.at(least, columns, np.abs(data))
    signs = {"positive": low > 0, "negative": high < 0, "mixed": (low < 0) & (high > 0)}
    signs |= {"non-negative": high > 0, "non-positive": low < 0}
    orders = np.log10(np.maximum(-low, high)) - np.log10(least)
    return pd.DataFrame(
        {
            "signs": np.select(list(signs.values()), list(signs), "none"),
            "zeros": zeros,
            "gaps": missing,
            "minimum": low,
            "maximum": high,
            "orders": np.where(np.isfinite(orders), orders, np.nan),
        }
    )


@dataclass(frozen=True)
class _Bins:
    """Which bin each stored value is in, and how many unstored zeros each bin has besides."""

    of: Ints
    zeros: Array

    def total(self, values: Array | None = None) -> Array:
        return np.bincount(self.of, values, len(self.zeros))

    def highest(self, values: Floats) -> Floats:
        highest = np.full(len(self.zeros), -np.inf)
        np.maximum.at(highest, self.of, values)
        return highest

    def moments(self, values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The count, mean, standard deviation and skew."""
        count = self.total() + self.zeros
        mean = self.total(values) / count
        centred = values - mean[self.of]
        squares = centred * centred
        spread = np.sqrt((self.total(squares) + self.zeros * mean**2) / count)
        skew = (self.total(squares * centred) - self.zeros * mean**3) / count / spread**3
        return count, mean, spread, skew

    def asymmetry(self, values: Floats) -> Floats:
        """The stronger of two signs of a skew, in standard errors that hold for heavy tails too.

        One is the third moment. The other is how unevenly the values fall about their mean, which
        still shows a skew whose third moment rests on a few values.
        """
        count, mean, spread, _ = self.moments(values)
        own, zero = (values - mean[self.of]) / spread[self.of], -mean / spread

        def total(function: Callable[[Floats], Floats]) -> Floats:
            sums: Floats = self.total(function(own)) + self.zeros * function(zero)
            return sums

        third = total(lambda z: z * z * z)
        variance = total(lambda z: np.square(z * (z * z - 3))) - third**2 / count
        uneven = -total(np.sign) * np.sign(third)
        errors: Floats = np.fmax(np.abs(third) / np.sqrt(variance), uneven / np.sqrt(count))
        return errors


def _shape(block: Any, codes: Ints) -> pd.DataFrame:
    """The skews and the slopes of some columns, from their values that are not zero."""
    block.eliminate_zeros()
    height, width = block.shape
    stored, known = np.diff(block.indptr), ~np.isnan(block.data)
    columns = np.repeat(np.arange(width), stored)
    every, nonzero = (_Bins(columns[known], zeros) for zeros in (height - stored, np.zeros(width)))
    values = block.data[known]
    logs = np.log(np.abs(values))
    # In units of the largest magnitude, no power overflows.
    values = values / nonzero.highest(np.abs(values))[nonzero.of]
    count, _, _, skew = every.moments(values)
    n_sizes, _, _, size_skew = nonzero.moments(np.abs(values))
    low, high = -nonzero.highest(-logs), nonzero.highest(logs)
    tilt = _tilt((nonzero.total(logs) / n_sizes - low) / (high - low))
    top, bottom = every.highest(values), -every.highest(-values)
    between = every.total((values < top[every.of]) & (values > bottom[every.of]))
    kinds = int(codes.max()) + 2
    cells = columns * kinds + codes[block.indices] + 1
    zeros = np.tile(np.bincount(codes + 1), width) - np.bincount(cells, minlength=width * kinds)
    by_category = _Bins(cells[known], zeros).moments(values)[:3]
    slope, error = _spread_slope(*(moment.reshape(width, kinds)[:, 1:] for moment in by_category))
    facts = {
        "count": count,
        "n_sizes": n_sizes,
        "two_valued": (between == 0) & ((every.zeros == 0) | (top == bottom)),
        "skew": skew,
        "asymmetry": every.asymmetry(values),
        "size_skew": size_skew,
        "tilt": tilt,
        "density_slope": np.where(high > low, tilt / (high - low) - 1, np.nan),
    }
    return pd.DataFrame(facts | {"spread_slope": slope, "spread_error": error})


def _tilt(mean: Floats) -> Floats:
    """Fit the density ``exp(tilt · u)`` on [0, 1] by maximum likelihood, from the mean of u."""
    tilts = np.sinh(np.linspace(-12, 12, 2000))
    return np.interp(mean, 0.5 + 0.5 / np.tanh(tilts / 2) - 1 / tilts, tilts)


def _spread_slope(counts: Floats, means: Floats, spreads: Floats) -> tuple[Floats, Floats]:
    """Regress log spread on log mean over each row's categories; give the slope and its error."""
    # A spread below this is the rounding of a mean of equal values.
    used = (counts >= _FEWEST_IN_CATEGORY) & (spreads > 1e-12 * np.abs(means)) & (means != 0)
    # The variance of the logarithm of a normal sample's spread is 1 / (2 (n - 1)).
    weights = np.where(used, 2 * (counts - 1), 0)
    x, y = (np.log(np.where(used, np.abs(part), 1)) for part in (means, spreads))
    x, y = (part - (weights * part).sum(1)[:, None] / weights.sum(1)[:, None] for part in (x, y))
    leverage = np.where(used.sum(1) > 1, (weights * x * x).sum(1), np.nan)
    slope = (weights * x * y).sum(1) / leverage
    misfit = (weights * (y - slope[:, None] * x) ** 2).sum(1) / np.maximum(used.sum(1) - 2, 1)
    return slope, np.sqrt(np.maximum(misfit, 1) / leverage)


def _judge(facts: pd.DataFrame) -> tuple[Array, Array]:
    """Give each feature the kind and the reason of the first rule that fits it."""
    count, sizes, skew = facts["count"], facts["n_sizes"].clip(lower=1), facts["skew"]
    skewed = skew.abs() > np.maximum(_LEAST_SKEW, _ERRORS * np.sqrt(6 / count.clip(lower=1)))
    skewed &= facts["asymmetry"] > _ERRORS
    tailed = facts["size_skew"] > np.maximum(_LEAST_SKEW, _ERRORS * np.sqrt(6 / sizes))
    tailed &= sizes >= _FEWEST_VALUES
    # The magnitudes of any bell around 0 are skewed too, so mixed signs get no benefit of doubt.
    allowed = np.where(facts["signs"] == "mixed", 1, _LEVEL_TILT + np.sqrt(12 / sizes))
    level = (facts["tilt"].abs() < allowed) & ((facts["density_slope"] + 1).abs() < 0.5)
    narrow = facts["signs"].isin(["positive", "negative"]) & (facts["orders"] < _NARROW_ORDERS)

    def spread_near(slope: float) -> Any:
        reach = (facts["spread_slope"] - slope).abs() + 2 * facts["spread_error"]
        return (facts["signs"] != "mixed") & (reach < 0.5)

    rules = [
        (facts["minimum"].isna(), "empty", "no values"),
        (facts["minimum"] == facts["maximum"], "constant", "one value"),
        (count < _FEWEST_VALUES, "undetermined", "too few values"),
        (facts["two_valued"], "undetermined", "only two values"),
        (spread_near(1), "proportional", "spread grows with the category's mean"),
        (spread_near(0), "uniform", "spread does not follow the category's mean"),
        (narrow & ~skewed, "undetermined", "too narrow to tell ratios from differences"),
        (tailed & level & ~narrow, "proportional", "log-log density slope near -1"),
        (skewed & (skew > 0), "right-skewed", "long right tail, but not a proportional one"),
        (skewed, "left-skewed", "long left tail"),
        (skew.abs() > _LEAST_SKEW, "undetermined", "the skew rests on too few values"),
    ]
    fits, kinds, reasons = zip(*rules, strict=True)
    return np.select(fits, kinds, "uniform"), np.select(fits, reasons, "symmetric")
