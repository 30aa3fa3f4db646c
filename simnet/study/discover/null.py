"""Null samples: tables that are like a given one in every way but that they have no communities.

A null sample has the table's size, rank correlations, skews, ties and exact linear constraints, but
a Gaussian copula and a single peak in each feature. Shuffled columns would not do: they lose the
correlations, so that a continuum of sizes passes for communities, and keep any valley that shows in
one feature.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from simnet.core.types import Floats

# Densities are estimated between knots this many rows apart.
_KNOT_ROWS = 8
# A sum of standardized columns that varies less than this is a constant, but for rounding.
_CONSTANT = 0.01
_CORRECTIONS = 2


def null_sampler(
    values: Floats, rng: np.random.Generator
) -> Callable[[np.random.Generator], Floats]:
    """Fit to a table without missing values or constant columns. Returns a way to draw samples."""
    from scipy.special import ndtr

    count, width = values.shape
    _, wanted, axes = np.linalg.svd(_normal_scores(values), full_matrices=False)
    wanted, axes = wanted[: count - 1], axes[: count - 1]
    margins = np.column_stack([_one_peaked(column) for column in np.sort(values, axis=0).T])
    steps = np.diff(margins, axis=0)
    tied = np.pad(steps == 0, ((1, 1), (0, 0)))
    beside_tie, spreads = tied[:-2] | tied[2:], wanted.copy()

    def draw(rng: np.random.Generator) -> Floats:
        # A random rotation of the rows keeps every correlation exactly.
        noise = rng.normal(size=(count, len(spreads)))
        normal = (np.linalg.qr(noise - noise.mean(axis=0))[0] * spreads) @ axes
        places = ndtr(normal / normal.std(axis=0)) * (count - 1)
        below = np.minimum(places.astype(int), count - 2), np.arange(width)
        past = places - below[0]
        drawn: Floats = margins[below] + steps[below] * np.where(
            beside_tie[below], past.round(), past
        )
        return drawn

    # Ties weaken correlations, in the table and once more in a sample, so aim higher.
    for _ in range(_CORRECTIONS):
        reached = np.linalg.norm(_normal_scores(draw(rng)) @ axes.T, axis=0)
        spreads *= np.clip(wanted / np.maximum(reached, 1e-9), 0.5, 2)
    constrained = _constraints(values)
    return lambda rng: constrained(draw(rng))


def _normal_scores(values: Floats) -> Floats:
    from scipy.special import ndtri

    scores = ndtri((pd.DataFrame(values).rank().to_numpy() - 0.5) / len(values))
    standard: Floats = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    return standard


def _constraints(values: Floats) -> Callable[[Floats], Floats]:
    """Make a sample keep each sum of columns that is constant, such as that of percentages."""
    count, width = values.shape
    if count <= 2 * width:
        return lambda sample: sample
    centre, unit = values.mean(axis=0), values.std(axis=0)
    _, spreads, axes = np.linalg.svd((values - centre) / unit, full_matrices=False)
    fixed = axes[spreads < _CONSTANT * np.sqrt(count)]

    def constrained(sample: Floats) -> Floats:
        moved = sample - (sample - centre) / unit @ fixed.T @ fixed * unit
        return np.asarray(np.clip(moved, sample.min(axis=0), sample.max(axis=0)))

    return constrained


def _one_peaked(ordered: Floats) -> Floats:
    """Squeeze a sorted column wherever its density dips between two peaks. Ties stay ties."""
    knots = np.unique(np.append(ordered[::_KNOT_ROWS], ordered[-1]))
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    room = np.diff(knots) / np.diff(ranks)
    room = np.maximum(np.minimum.accumulate(room), np.minimum.accumulate(room[::-1])[::-1])
    squeezed = np.append(0, np.cumsum(room * np.diff(ranks)))
    # The value nearest to 0 stays put, since signs and ratios matter to some choices.
    fixed = np.clip(0, knots[0], knots[-1])
    squeezed += fixed - np.interp(fixed, knots, squeezed)
    return np.asarray(np.interp(ordered, knots, squeezed), dtype=float)
