"""The sampling design: each row's category, its set of replicates, and its stratum."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import category_codes
from simnet.core.errors import SimnetError, counted
from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.evaluation import chance_shares, mean_separation, node_separation
from simnet.study.learning import TURNS
from simnet.study.neighbours import default_k


@dataclass(frozen=True, eq=False)
class Design:
    """Codes for each row. A row without a category, or without a stratum, has the code -1.

    A *unit* is what was sampled independently: a set of replicates, or else a row. With
    ``sample``, only the rows in that mask are scored, though any may be their neighbour.
    """

    codes: Ints
    names: list[Any]
    replicates: Ints | None
    strata: Ints
    sample: Array | None = None

    @classmethod
    def of(cls, labels: Array, replicates: Ints | None, strata: Ints | None) -> "Design":
        """Check that the categories can be scored."""
        if strata is None:
            strata = np.zeros(len(labels), np.int64)
        design = cls(
            *category_codes(np.where(strata >= 0, labels, np.array(None))), replicates, strata
        )
        if len(design.names) < 2:
            raise SimnetError(
                f"compare needs at least two categories, and the labels have {len(design.names)}. "
                "Choose another column as the label, or use discover, which needs none."
            )
        if np.bincount(design.codes[design.labelled]).max() < 2:
            raise SimnetError(
                f"Each of the {counted(len(design.names), 'label')} has only one row, so there are "
                "no categories to separate. Choose a column whose values repeat."
            )
        if not design.comparable.any():
            raise SimnetError(
                "No stratum of within has two rows of one category and a row of another, so there "
                "is nothing to separate. Choose strata that cut across the categories."
            )
        if design.partners.max() == 0:
            raise SimnetError(
                "Each category is a single set of replicates, and replicates are never joined, so "
                "nothing can be scored. A category needs at least two such sets; check group."
            )
        return design

    def scoring(self, sample: Array) -> "Design":
        """The same, with only the rows in a mask scored."""
        return replace(self, sample=sample & self.asking)

    def among(self, rows: Ints) -> "Design":
        """The design of some rows alone."""
        replicates = None if self.replicates is None else self.replicates[rows]
        return Design(self.codes[rows], self.names, replicates, self.strata[rows])

    @cached_property
    def labelled(self) -> Array:
        return self.codes >= 0

    @cached_property
    def asking(self) -> Array:
        """The rows whose neighbours are looked at."""
        return self.labelled if self.sample is None else self.sample

    @cached_property
    def sets(self) -> Ints:
        """A number that only a row's replicates share."""
        return np.arange(len(self.codes)) if self.replicates is None else self.replicates

    @cached_property
    def n_units(self) -> int:
        return int(np.count_nonzero(np.bincount(self.sets[self.labelled])))

    @cached_property
    def units(self) -> Ints:
        """Numbers from 0 for the units that have a row asking; -1 for all other rows."""
        asked = np.bincount(self.sets[self.asking], minlength=int(self.sets.max()) + 1) > 0
        return np.where(asked[self.sets] & self.labelled, asked.cumsum()[self.sets] - 1, -1)

    @cached_property
    def kinds(self) -> Ints:
        """The category of each of those units: one past the last if it has several."""
        units, codes = self.units[self.units >= 0], self.codes[self.units >= 0]
        kinds = np.zeros(int(self.units.max()) + 1, np.int64)
        kinds[units] = codes
        kinds[units[kinds[units] != codes]] = len(self.names)
        return kinds

    @cached_property
    def classes(self) -> Ints:
        """A number for each category in each stratum; -1 without a category."""
        return np.where(self.labelled, self.strata * len(self.names) + self.codes, -1)

    @cached_property
    def chance(self) -> Floats:
        """For each row, the share of the others in its stratum that have its category."""
        return chance_shares(self.codes, self.strata)

    @cached_property
    def comparable(self) -> Array:
        """The rows that have, in their stratum, both a row of their category and one of another."""
        return (self.chance > 0) & (self.chance < 1)

    @cached_property
    def scored(self) -> Ints:
        """The positions of the rows that have a score."""
        return np.flatnonzero(self.comparable & self.asking)

    @cached_property
    def lowest(self) -> float:
        """The separation if no row had a neighbour of its category."""
        chance = self.chance[self.scored]
        return -mean_separation(chance / (1 - chance), self.codes[self.scored])

    @cached_property
    def partners(self) -> Floats:
        """For each category in each stratum, how many of its rows a typical member may join."""
        own, sets = self.classes[self.comparable], self.sets[self.comparable]
        taken = 1 if self.replicates is None else copies(own * (int(sets.max()) + 1) + sets)
        return np.asarray(pd.Series(copies(own) - taken).groupby(own).median())

    @cached_property
    def room(self) -> float:
        """The number of partners that three quarters of the categories have."""
        return float(np.quantile(self.partners, 0.25, method="lower"))

    @cached_property
    def k(self) -> int:
        """The number of neighbours that suits the categories."""
        return default_k(len(self.codes), self.room)

    @cached_property
    def n_strata(self) -> int:
        return int(self.strata.max()) + 1

    def turns(self, rng: np.random.Generator) -> Ints:
        """Deal whole units to folds in turn, so that each gets its share of every category."""
        classes = np.zeros(len(self.kinds), np.int64)
        classes[self.units[self.labelled]] = self.classes[self.labelled]
        classes[self.kinds == len(self.names)] = -1
        order = np.lexsort((rng.random(len(classes)), classes))
        turns: Ints = np.argsort(order)[self.units] % TURNS
        return turns

    def drawn(self, count: int, rng: np.random.Generator) -> Array:
        """A mask of about so many rows, equally many of each category as far as it has them."""
        sizes = np.bincount(self.codes[self.labelled])
        quotas = np.arange(1, count + 1)
        # With a quota of q, the sample has one row for each category and each rank up to q.
        totals = (len(sizes) - np.sort(sizes).searchsorted(quotas)).cumsum()
        quota = max(int(totals.searchsorted(count)) + 1, 2)
        ranks = pd.Series(rng.random(len(self.codes))).groupby(self.codes).rank(method="first")
        return np.asarray(self.labelled & (ranks.to_numpy() <= quota))

    def node_scores(self, adjacency: Sparse, codes: Ints) -> Floats:
        """Each node's separation by some codes, against chance in its own stratum."""
        if not self.strata.any():
            return node_separation(adjacency, codes)
        return node_separation(adjacency, np.where(self.strata < 0, -1, codes), self.strata)

    def separation(self, adjacency: Sparse, codes: Ints) -> float:
        return mean_separation(self.node_scores(adjacency, codes), codes)

    def links(self, adjacency: Sparse) -> Sparse:
        """The edges between rows with categories."""
        if self.labelled.all():
            return adjacency
        adjacency = adjacency.copy()
        adjacency.data *= self.labelled[adjacency.indices] & self.labelled[sources_of(adjacency)]
        adjacency.eliminate_zeros()
        return adjacency


def sources_of(adjacency: Sparse) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(adjacency.shape[0]), np.diff(adjacency.indptr))


def copies(values: Ints) -> Ints:
    """How often each entry's value occurs."""
    codes = pd.factorize(values)[0]
    return np.bincount(codes)[codes]
