"""How sure a score is: leave out each unit in turn, on the fixed graph.

Leaving a unit out removes its own rows' scores, and changes those of their neighbours. Resampling
the nodes' scores alone misses the second effect, and so gives intervals that are too narrow.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.evaluation import category_means, mean_separation, modularity
from simnet.study.compare.design import Design, sources_of

LEVEL = 0.95
_DRAWS = 400


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, and each unit's effect on it. The squared effects add up to its variance.

    If weights were ``learnt``, a unit also acts on the score by teaching, which the fixed graph
    does not show. The variance is then taken to be twice as large.
    """

    value: float
    effects: Array
    learnt: bool = False


def estimate_separation(adjacency: Sparse, design: Design, learnt: bool = False) -> Estimate:
    """On a graph of the rows that have categories."""
    scored, count = design.scored, len(design.kinds)
    links, codes, chance = adjacency[scored], design.codes[scored], design.chance[scored]
    sources, degrees = sources_of(links), np.diff(links.indptr)
    same = (codes[sources] == design.codes[links.indices]).astype(np.float64)
    alike = np.bincount(sources, same, len(codes))
    scores = np.where(degrees > 0, (alike / degrees.clip(1) - chance) / (1 - chance), 0)
    means, sizes = category_means(scores, codes), np.bincount(codes)
    weights = 1 / sizes[codes] / np.count_nonzero(sizes)
    own = np.bincount(design.units[scored], weights * (scores - means[codes]), count)

    rows, gone, lost, lost_alike = _by_unit(sources, design.units[links.indices], same, design)
    left = degrees[rows] - lost
    # A row that loses every neighbour would find new ones like those of its category.
    typical = chance + (1 - chance) * means[codes]
    after = np.where(left > 0, (alike[rows] - lost_alike) / np.maximum(left, 1), typical[rows])
    slopes = weights / (1 - chance)
    on_others = np.bincount(gone, slopes[rows] * (alike[rows] / degrees[rows] - after), count)
    return Estimate(mean_separation(scores, codes), _centred(own + on_others, design), learnt)


def estimate_modularity(adjacency: Sparse, design: Design, learnt: bool = False) -> Estimate:
    """To first order, a unit's effect is the sum over its edges of weight times derivative."""
    sources = sources_of(adjacency)
    own, other = design.codes[sources], design.codes[adjacency.indices]
    weights = adjacency.data / adjacency.data.sum()
    shares, same = np.bincount(own, weights, len(design.names)), own == other
    slopes = same - weights @ same - shares[own] - shares[other] + 2 * shares @ shares
    effects = np.bincount(design.units[sources], 2 * weights * slopes, len(design.kinds))
    return Estimate(modularity(adjacency, design.codes), _centred(effects, design), learnt)


def _by_unit(
    sources: Ints, units: Ints, same: Floats, design: Design
) -> tuple[Ints, Ints, Array | int, Array]:
    """For each row and each unit that it touches: both, the number of edges, and those alike."""
    if design.sample is not None:
        sources, same, units = sources[units >= 0], same[units >= 0], units[units >= 0]
    if design.replicates is None:
        return sources, units, 1, same
    # One pass adds up both: the real part counts the edges, and the imaginary part those alike.
    shape = len(design.scored), len(design.kinds)
    sums = csr_array((1 + 1j * same, (sources, units)), shape).tocoo()
    return sums.row, sums.col, sums.data.real, sums.data.imag


def _centred(effects: Array, design: Design) -> Array:
    """The categories' sizes are given, so units vary only around their own category's mean."""
    kinds = design.kinds
    sizes = np.bincount(kinds)[kinds]
    deviations = effects - np.bincount(kinds, effects)[kinds] / sizes
    scaled: Array = deviations * np.sqrt(sizes / np.maximum(sizes - 1, 1))
    return scaled.astype(np.float32)


def _spread(
    estimate: Estimate, design: Design, risk: float = (1 - LEVEL) / 2
) -> tuple[float, float]:
    """The variance, and Student's upper quantile at Satterthwaite's degrees of freedom."""
    from scipy.special import stdtrit

    kinds = design.kinds
    parts = np.bincount(kinds, np.square(estimate.effects, dtype=np.float64))
    parts *= 2 if estimate.learnt else 1
    freedoms, variance = np.maximum(np.bincount(kinds) - 1, 1), float(parts.sum())
    freedom = 1 / (np.square(parts / variance) / freedoms).sum() if variance else freedoms.sum()
    return variance, float(stdtrit(freedom, 1 - risk))


def interval(estimate: Estimate, design: Design) -> tuple[float, float]:
    """Student's interval."""
    variance, quantile = _spread(estimate, design)
    margin = quantile * variance**0.5
    return estimate.value - margin, estimate.value + margin


def separation_interval(estimate: Estimate, design: Design) -> tuple[float, float]:
    """Wilson's interval between the lowest possible score and 1, at the jackknife's variance.

    Near 1, errors are rare events: a sample with few of them also understates their variance.
    """
    lowest = design.lowest
    share = float(np.clip((estimate.value - lowest) / (1 - lowest), 0, 1))
    variance, quantile = _spread(estimate, design)
    if variance > 1e-24 and 0 < share < 1:
        trials = share * (1 - share) * (1 - lowest) ** 2 / variance
    else:
        sizes = np.unique_counts(design.kinds).counts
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
    learnt = best.learnt or other.learnt
    lead = Estimate(best.value - other.value, best.effects - other.effects, learnt)
    variance, quantile = _spread(lead, design, risk)
    return bool(lead.value <= quantile * variance**0.5 + 1e-12)


def luck(estimates: list[Estimate]) -> float:
    """How much of the best score is owed to picking it, on average.

    The scores are drawn again and again with the errors that the jackknife gives them together,
    and each draw's winner is compared with the score that it was drawn around.
    """
    effects = np.array([own.effects for own in estimates], np.float64)
    spreads, axes = np.linalg.eigh(effects @ effects.T)
    # The symmetric root is unique, so the draws do not hang on the signs of the axes.
    root = (axes * np.sqrt(spreads.clip(0))) @ axes.T
    half = np.random.default_rng(0).normal(size=(_DRAWS, len(estimates))) @ root
    errors = np.vstack([half, -half])
    winners = (errors + [own.value for own in estimates]).argmax(axis=1)
    return float(errors[np.arange(len(errors)), winners].mean())
