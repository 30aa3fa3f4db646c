"""How sure a score is: leave out each unit in turn, on the fixed graph.

Leaving a unit out removes its own rows' scores, and changes those of their neighbours. Resampling
the nodes' scores alone misses the second effect, and so gives intervals that are too narrow.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.evaluation import category_means, mean_separation, modularity
from simnet.study.compare.design import Design

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, and each unit's effect on it. The squared effects add up to its variance."""

    value: float
    effects: Array


def estimate_separation(adjacency: Sparse, design: Design) -> Estimate:
    codes, units, count = design.codes, design.units, len(design.kinds)
    scores = design.node_scores(adjacency, codes)
    means = category_means(scores, codes)
    sizes = np.bincount(codes[design.scored], minlength=len(design.names))
    weights = design.scored / np.maximum(sizes[codes], 1) / np.count_nonzero(sizes)
    own = np.bincount(units, np.nan_to_num(weights * (scores - means[codes])), count)

    links, sources = design.links(adjacency)
    same = (codes[sources] == codes[links.indices]).astype(np.float64)
    degrees, alike = np.diff(links.indptr), np.bincount(sources, same, len(codes))
    rows, gone, lost, lost_alike = _by_unit(sources, links.indices, same, design)
    left = degrees[rows] - lost
    # A row that loses every neighbour would find new ones like those of its category.
    typical = design.chance + (1 - design.chance) * np.nan_to_num(means[codes])
    after = np.where(left > 0, (alike[rows] - lost_alike) / np.maximum(left, 1), typical[rows])
    slopes = weights / np.where(design.scored, 1 - design.chance, 1)
    on_others = np.bincount(gone, slopes[rows] * (alike[rows] / degrees[rows] - after), count)
    return Estimate(mean_separation(scores, codes), _centred(own + on_others, design))


def estimate_modularity(adjacency: Sparse, design: Design) -> Estimate:
    """To first order, a unit's effect is the sum over its edges of weight times derivative."""
    links, sources = design.links(adjacency)
    own, other = design.codes[sources], design.codes[links.indices]
    weights = links.data / links.data.sum()
    shares, same = np.bincount(own, weights, len(design.names)), own == other
    slopes = same - weights @ same - shares[own] - shares[other] + 2 * shares @ shares
    effects = np.bincount(design.units[sources], 2 * weights * slopes, len(design.kinds))
    return Estimate(modularity(adjacency, design.codes), _centred(effects, design))


def _by_unit(
    sources: Ints, targets: Ints, same: Floats, design: Design
) -> tuple[Ints, Ints, Array | int, Array]:
    """For each row and each unit that it touches: both, the number of edges, and those alike."""
    if design.replicates is None:
        return sources, targets, 1, same
    # One pass adds up both: the real part counts the edges, and the imaginary part those alike.
    shape = len(design.codes), len(design.kinds)
    sums = csr_array((1 + 1j * same, (sources, design.replicates[targets])), shape).tocoo()
    return sums.row, sums.col, sums.data.real, sums.data.imag


def _centred(effects: Array, design: Design) -> Array:
    """The categories' sizes are given, so units vary only around their own category's mean."""
    kinds = design.kinds + 1
    sizes = np.bincount(kinds)[kinds]
    deviations = effects - np.bincount(kinds, effects)[kinds] / sizes
    scaled: Array = deviations * np.sqrt(sizes / np.maximum(sizes - 1, 1))
    return scaled.astype(np.float32)


def _spread(effects: Array, design: Design, risk: float = (1 - LEVEL) / 2) -> tuple[float, float]:
    """The variance, and Student's upper quantile at Satterthwaite's degrees of freedom."""
    from scipy.special import stdtrit

    kinds = design.kinds + 1
    parts = np.bincount(kinds, np.square(effects, dtype=np.float64))
    freedoms, variance = np.maximum(np.bincount(kinds) - 1, 1), float(parts.sum())
    freedom = 1 / (np.square(parts / variance) / freedoms).sum() if variance else freedoms.sum()
    return variance, float(stdtrit(freedom, 1 - risk))


def interval(estimate: Estimate, design: Design) -> tuple[float, float]:
    """Student's interval."""
    variance, quantile = _spread(estimate.effects, design)
    margin = quantile * variance**0.5
    return estimate.value - margin, estimate.value + margin


def separation_interval(estimate: Estimate, design: Design) -> tuple[float, float]:
    """Wilson's interval between the lowest possible score and 1, at the jackknife's variance.

    Near 1, errors are rare events: a sample with few of them also understates their variance.
    """
    odds = design.chance / np.where(design.scored, 1 - design.chance, np.nan)
    lowest = -mean_separation(odds, design.codes)
    share = float(np.clip((estimate.value - lowest) / (1 - lowest), 0, 1))
    variance, quantile = _spread(estimate.effects, design)
    if variance > 1e-24 and 0 < share < 1:
        trials = share * (1 - share) * (1 - lowest) ** 2 / variance
    else:
        sizes = np.unique_counts(design.kinds[design.kinds >= 0]).counts
        trials = len(sizes) ** 2 / (1 / sizes).sum()
    pull = quantile**2 / trials
    middle = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = (float(lowest + (1 - lowest) * end) for end in (middle - margin, middle + margin))
    return min(low, estimate.value), max(min(high, 1.0), estimate.value)


def tied(best: Estimate, other: Estimate, design: Design, rivals: int) -> bool:
    """Whether the lead is within its own margin, with the same units left out of both graphs.

    Any of a choice's rivals could have come first by luck, so they share the risk of an error, as
    in Hsu's multiple comparisons with the best.
    """
    risk = (1 - LEVEL) / max(rivals, 2)
    variance, quantile = _spread(best.effects - other.effects, design, risk)
    return bool(best.value - other.value <= quantile * variance**0.5 + 1e-12)
