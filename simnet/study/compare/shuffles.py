"""The permutation test: scores under shuffled categories, the same shuffles for every choice."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simnet.core.jit import kernel
from simnet.core.memory import require_memory
from simnet.core.threads import blocks, thread_map
from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.study.compare.design import Design
from simnet.study.networks import members

# Scores this close are the same score, added up in another order.
_ROUNDING = 1e-7

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Shuffles:
    """The categories of each row (rows) in each shuffle (columns). Column 0 is the truth.

    ``sizes`` counts the rows by stratum, category and shuffle.
    """

    design: Design
    codes: Array
    sizes: Floats

    @classmethod
    def of(cls, design: Design, count: int, seed: int) -> "Shuffles":
        classes = design.n_strata * len(design.names)
        require_memory(
            (3 * len(design.codes) + 64 * classes) * count,
            f"A test with {count:,} permutations",
            "Lower permutations.",
        )
        items, pools = _exchangeable(design)
        truth = np.zeros(len(pools), np.min_scalar_type(len(design.names)))
        truth[items[design.labelled]] = design.codes[design.labelled]
        dealt = np.repeat(truth[:, None], count + 1, axis=1)
        # A stream of its own: labels that a user shuffled with the same seed must not recur here.
        rng = np.random.default_rng(seed).spawn(1)[0]
        for pool in members(pools):
            hands = np.tile(truth[pool], (count, 1))
            dealt[pool, 1:] = rng.permuted(hands, axis=1, out=hands).T
        codes = dealt[items]
        return cls(design, codes, _totals(design, codes, design.labelled))

    def separation(self, adjacency: Sparse, threads: int = 1) -> Floats:
        """The separation under each shuffle."""
        design, sizes = self.design, self.sizes
        links = design.links(adjacency)[0]
        degrees = np.diff(links.indptr)
        weights, factors = np.ones(links.nnz), 1 / np.maximum(degrees, 1)
        shares = _alike(design, self.codes, links.indptr, links.indices, weights, factors, threads)
        all_linked = degrees[design.labelled].all()
        linked = sizes if all_linked else _totals(design, self.codes, degrees > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            chance = (sizes - 1) / (sizes.sum(axis=1, keepdims=True) - 1)
            scored = (sizes > 1) & (chance < 1)
            sums = np.where(scored, (shares - linked * chance) / (1 - chance), 0).sum(axis=0)
        counts = (sizes * scored).sum(axis=0)
        means = sums / np.maximum(counts, 1)
        scores: Floats = means.sum(axis=0) / np.maximum(np.count_nonzero(counts, axis=0), 1)
        return scores

    def modularity(self, adjacency: Sparse) -> Floats:
        """The modularity of the categories under each shuffle."""
        design = self.design
        links, sources = design.links(adjacency)
        weights, ones = links.data / links.data.sum(), np.ones(len(design.codes))
        inside = _alike(design, self.codes, links.indptr, links.indices, weights, ones)
        strengths = _totals(design, self.codes, np.bincount(sources, weights, len(ones)))
        scores: Floats = inside.sum(axis=(0, 1)) - np.square(strengths.sum(axis=0)).sum(axis=0)
        return scores


def p_value(scores: list[Floats]) -> float:
    """The share of the shuffles, the truth among them, whose best score reaches the true best."""
    best = np.max(scores, axis=0)
    return float(np.mean(best >= best[0] - _ROUNDING))


def repeated_truth(scores: list[Floats]) -> float:
    """The share of the shuffles that no choice tells from the truth. The p-value is never lower."""
    every = np.array(scores)
    return float(np.mean(np.abs(every[:, 1:] - every[:, :1]).max(axis=0) <= _ROUNDING))


def _exchangeable(design: Design) -> tuple[Ints, Ints]:
    """Give each row an item, and each item a pool inside which items trade their categories.

    A unit of one category is one item, pooled with those that reach into the same strata. A unit
    with several categories, as in a paired study, shuffles them among its own rows in a stratum.
    """
    rows = np.flatnonzero(design.labelled)
    units, strata = design.units[rows], design.strata[rows]
    mixed = design.kinds[units] == len(design.names)
    keys = strata
    if design.replicates is not None and strata.any():
        reach = pd.Series(strata).groupby(units).agg(frozenset)
        keys = pd.factorize(reach.reindex(units))[0]
    keys = np.where(mixed, -1 - (units * design.n_strata + strata), keys)
    items = np.zeros(len(design.codes), np.int64)
    items[rows], found = pd.factorize(np.where(mixed, -1 - rows, units))
    pools = np.empty(len(found), np.int64)
    pools[items[rows]] = pd.factorize(keys)[0]
    return items, pools


def _totals(design: Design, codes: Array, values: Array) -> Floats:
    """Add up the rows' values by stratum, category and shuffle: a row is always like itself."""
    offsets = np.append(0, np.cumsum(values != 0))
    rows = np.flatnonzero(values)
    return _alike(design, codes, offsets, rows, np.ones(len(rows)), values.astype(np.float64))


def _alike(
    design: Design,
    codes: Array,
    offsets: Ints,
    targets: Ints,
    weights: Floats,
    factors: Floats,
    threads: int = 1,
) -> Floats:
    """Add up each row's factor times its weight to its like, by stratum, category and shuffle."""
    shape = design.n_strata, len(design.names), codes.shape[1]
    strata = design.strata.astype(np.int64)
    graph = offsets.astype(np.int64), targets.astype(np.int32), weights.astype(np.float32)

    def of_rows(rows: tuple[int, int]) -> Floats:
        sums = np.zeros(shape)
        _add_alike(rows, codes, strata, *graph, factors, sums)
        return sums

    # The blocks do not depend on the threads, and all their sums take less room than the codes.
    parts = blocks(len(codes), max(_ROWS_AT_ONCE, 16 * shape[0] * shape[1]))
    with thread_map(min(threads, len(parts))) as run:
        return sum(run(of_rows, parts), np.zeros(shape))


@kernel()
def _add_alike(
    rows: tuple[int, int],
    codes: Array,
    strata: Ints,
    offsets: Ints,
    targets: Ints,
    weights: Array,
    factors: Floats,
    sums: Floats,
) -> None:
    count = codes.shape[1]
    alike = np.empty(count, np.float32)
    for row in range(*rows):
        if offsets[row] == offsets[row + 1]:
            continue
        own, totals = codes[row], sums[strata[row]]
        for shuffle in range(count):
            alike[shuffle] = 0
        for edge in range(offsets[row], offsets[row + 1]):
            other, weight = codes[targets[edge]], weights[edge]
            # Shuffles run innermost, so that one vector instruction serves many.
            for shuffle in range(count):
                alike[shuffle] += weight if own[shuffle] == other[shuffle] else np.float32(0)
        for shuffle in range(count):
            totals[own[shuffle], shuffle] += factors[row] * alike[shuffle]
