"""The permutation test: scores under shuffled categories, the same shuffles for every choice."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from simnet.core.jit import kernel
from simnet.core.memory import require_memory
from simnet.core.threads import blocks, thread_map
from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.study.compare.design import Design, sources_of
from simnet.study.networks import members

# Scores this close are the same score, added up in another order.
_ROUNDING = 1e-7

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Shuffles:
    """The category of each item (rows) in each shuffle (columns). Column 0 is the truth.

    ``items`` gives each row of the table its item: what moves together, or stays where it is.
    """

    design: Design
    items: Ints
    dealt: Array

    @classmethod
    def of(cls, design: Design, count: int, seed: int, stream: int = 0) -> "Shuffles":
        """Shuffle the units that have a row asking. The others keep their categories."""
        moving, n_categories = design.units >= 0, len(design.names)
        classes = design.n_strata * n_categories * (design.replicates is not None)
        require_memory(
            (4 * int(design.asking.sum()) + 64 * classes) * count,
            f"A test with {count:,} permutations",
            "Lower permutations.",
        )
        items, pools = _exchangeable(design)
        items = np.where(moving, items, len(pools) + design.codes.clip(0))
        truth = np.zeros(len(pools) + n_categories, np.min_scalar_type(n_categories))
        truth[items[design.labelled]] = design.codes[design.labelled]
        dealt = np.repeat(truth[:, None], count + 1, axis=1)
        # A stream of its own: labels that a user shuffled with the same seed must not recur here.
        rng = np.random.default_rng(seed).spawn(stream + 1)[stream]
        for pool in members(pools):
            hands = np.tile(truth[pool], (count, 1))
            dealt[pool, 1:] = rng.permuted(hands, axis=1, out=hands).T
        return cls(design, items, dealt)

    @property
    def codes(self) -> Array:
        """The category of each row (rows) in each shuffle (columns)."""
        return self.dealt[self.items]

    def sizes(self, rows: Array) -> Floats:
        """Count the rows in a mask by stratum, category and shuffle: by one, if all are alike."""
        return self.totals(rows, None if self.design.replicates is not None else 1)

    def totals(self, values: Array, shuffles: int | None = None) -> Floats:
        """Add up the rows' values by stratum, category and shuffle."""
        design, dealt = self.design, np.ascontiguousarray(self.dealt[:, :shuffles])
        rows = np.flatnonzero(design.labelled & (values != 0))
        # The rows of an item are added up first, since most items of a large table stand for many.
        joint, found = pd.factorize(self.items[rows] * design.n_strata + design.strata[rows])
        sums = np.zeros((design.n_strata, len(design.names), dealt.shape[1]))
        items, strata = np.divmod(found, design.n_strata)
        _add_values(dealt, items, strata, np.bincount(joint, values[rows]).astype(float), sums)
        return sums

    @cached_property
    def _scaling(self) -> tuple[Floats, Floats]:
        """By stratum, category and shuffle: the weight of a row's share, and that by chance."""
        sizes = self.sizes(self.design.labelled)
        chance = (sizes - 1) / np.maximum(sizes.sum(axis=1, keepdims=True) - 1, 1)
        comparable = (sizes > 1) & (chance < 1)
        counts = (self.sizes(self.design.asking) * comparable).sum(axis=0)
        scale = (1 - chance) * counts * np.count_nonzero(counts, axis=0)
        return np.divide(1, scale, np.zeros(scale.shape), where=comparable & (scale > 0)), chance

    def separation(self, adjacency: Sparse, threads: int = 1) -> Floats:
        """The separation under each shuffle, on a graph of the rows that have categories."""
        factors = 1 / np.maximum(np.diff(adjacency.indptr), 1)
        return self.alike(adjacency, np.ones(adjacency.nnz), factors, *self._scaling, threads)

    def modularity(self, adjacency: Sparse) -> Floats:
        """The modularity of the categories under each shuffle, on such a graph."""
        weights, ones = adjacency.data / adjacency.data.sum(), np.ones(len(self.items))
        plain = np.ones((self.design.n_strata, len(self.design.names), 1))
        inside = self.alike(adjacency, weights, ones, plain, 0 * plain)
        strengths = self.totals(np.bincount(sources_of(adjacency), weights, len(ones)))
        scores: Floats = inside - np.square(strengths.sum(axis=0)).sum(axis=0)
        return scores

    def alike(
        self,
        graph: Sparse,
        weights: Array,
        factors: Floats,
        slopes: Floats,
        chances: Floats,
        threads: int = 1,
    ) -> Floats:
        """Add up ``slope * (factor * the weight to its like - chance)`` over rows with edges."""
        rows, strata = np.flatnonzero(np.diff(graph.indptr)), self.design.strata.astype(np.int64)
        targets = self.items[graph.indices].astype(np.int32)
        edges = graph.indptr.astype(np.int64), targets, weights.astype(np.float32)

        def of_rows(span: tuple[int, int]) -> Floats:
            own = rows[slice(*span)]
            return _alike(own, self.dealt, self.items, strata, *edges, factors, slopes, chances)

        # The blocks do not depend on the threads, so neither does the rounding.
        parts = blocks(len(rows), _ROWS_AT_ONCE)
        with thread_map(max(min(threads, len(parts)), 1)) as run:
            return sum(run(of_rows, parts), np.zeros(self.dealt.shape[1]))


def p_value(scores: list[Floats]) -> float:
    """The share of the shuffles, the truth among them, whose best score reaches the true best."""
    best = np.max(scores, axis=0)
    return float(np.mean(best >= best[0] - _ROUNDING))


def repeated_truth(scores: list[Floats]) -> float:
    """The share of the shuffles that no choice tells from the truth. The p-value is never lower."""
    every = np.array(scores)
    return float(np.mean(np.abs(every[:, 1:] - every[:, :1]).max(axis=0) <= _ROUNDING))


def _exchangeable(design: Design) -> tuple[Ints, Ints]:
    """Give each row that moves an item, and each item a pool inside which items trade categories.

    A unit of one category is one item, pooled with those that reach into the same strata. A unit
    with several categories, as in a paired study, shuffles them among its own rows in a stratum.
    """
    rows = np.flatnonzero(design.units >= 0)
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


@kernel()
def _add_values(dealt: Array, items: Ints, strata: Ints, values: Floats, sums: Floats) -> None:
    for at in range(len(items)):
        own, totals = dealt[items[at]], sums[strata[at]]
        for shuffle in range(len(own)):
            totals[own[shuffle], shuffle] += values[at]


@kernel()
def _alike(
    rows: Ints,
    dealt: Array,
    items: Ints,
    strata: Ints,
    offsets: Ints,
    targets: Ints,
    weights: Array,
    factors: Floats,
    slopes: Floats,
    chances: Floats,
) -> Floats:
    count, none = dealt.shape[1], np.float32(0)
    alike, sums, step = np.empty(count, np.float32), np.zeros(count), min(slopes.shape[2] - 1, 1)
    for row in rows:
        own, edge, end = dealt[items[row]], offsets[row], offsets[row + 1]
        for shuffle in range(count):
            alike[shuffle] = 0
        # Shuffles run innermost, so that one vector instruction serves many; four edges at once.
        while edge < end:
            second, third, fourth = (
                min(edge + 1, end - 1),
                min(edge + 2, end - 1),
                min(edge + 3, end - 1),
            )
            a, b = dealt[targets[edge]], dealt[targets[second]]
            c, d = dealt[targets[third]], dealt[targets[fourth]]
            to_a, to_b = weights[edge], weights[second] if edge + 1 < end else none
            to_c = weights[third] if edge + 2 < end else none
            to_d = weights[fourth] if edge + 3 < end else none
            for shuffle in range(count):
                code = own[shuffle]
                alike[shuffle] += (
                    (to_a if a[shuffle] == code else none) + (to_b if b[shuffle] == code else none)
                ) + (
                    (to_c if c[shuffle] == code else none) + (to_d if d[shuffle] == code else none)
                )
            edge += 4
        slope, chance, factor = slopes[strata[row]], chances[strata[row]], factors[row]
        for shuffle in range(count):
            place = own[shuffle], shuffle * step
            sums[shuffle] += slope[place] * (factor * alike[shuffle] - chance[place])
    return sums
