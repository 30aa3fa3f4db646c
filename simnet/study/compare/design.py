"""The sampling design: each row's category, its set of replicates, and its stratum."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import category_codes
from simnet.core.errors import SimnetError, counted
from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.evaluation import chance_shares, mean_separation, node_separation
from simnet.study.neighbours import default_k


@dataclass(frozen=True, eq=False)
class Design:
    """Codes for each row. A row without a category, or without a stratum, has the code -1.

    A *unit* is what was sampled independently: a set of replicates, or else a row.
    """

    codes: Ints
    names: list[Any]
    replicates: Ints | None
    strata: Ints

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
        if not design.scored.any():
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

    @cached_property
    def labelled(self) -> Array:
        return self.codes >= 0

    @cached_property
    def units(self) -> Ints:
        return np.arange(len(self.codes)) if self.replicates is None else self.replicates

    @cached_property
    def classes(self) -> Ints:
        """A number for each category in each stratum; -1 without a category."""
        return np.where(self.labelled, self.strata * len(self.names) + self.codes, -1)

    @cached_property
    def chance(self) -> Floats:
        """For each row, the share of the others in its stratum that have its category."""
        return chance_shares(self.codes, self.strata)

    @cached_property
    def scored(self) -> Array:
        """The rows that have, in their stratum, both a row of their category and one of another."""
        return (self.chance > 0) & (self.chance < 1)

    @cached_property
    def partners(self) -> Floats:
        """For each category in each stratum, how many of its rows a typical member may join."""
        own = self.classes[self.scored]
        free = copies(own) - copies(own * (int(self.units.max()) + 1) + self.units[self.scored])
        return np.asarray(pd.Series(free).groupby(own).median())

    @cached_property
    def room(self) -> float:
        """The number of partners that three quarters of the categories have."""
        return float(np.quantile(self.partners, 0.25, method="lower"))

    @cached_property
    def k(self) -> int:
        """The number of neighbours that suits the categories."""
        return default_k(len(self.codes), self.room)

    @cached_property
    def kinds(self) -> Ints:
        """Each unit's category: one past the last if it has several, and -1 if it has none."""
        units, codes = self.units[self.labelled], self.codes[self.labelled]
        kinds = np.full(int(self.units.max()) + 1, -1)
        kinds[units] = codes
        kinds[units[kinds[units] != codes]] = len(self.names)
        return kinds

    @cached_property
    def n_strata(self) -> int:
        return int(self.strata.max()) + 1

    def node_scores(self, adjacency: Sparse, codes: Ints) -> Floats:
        """Each node's separation by some codes, against chance in its own stratum."""
        if not self.strata.any():
            return node_separation(adjacency, codes)
        return node_separation(adjacency, np.where(self.strata < 0, -1, codes), self.strata)

    def separation(self, adjacency: Sparse, codes: Ints) -> float:
        return mean_separation(self.node_scores(adjacency, codes), codes)

    def links(self, adjacency: Sparse) -> tuple[Sparse, Ints]:
        """The edges between rows with categories, and the source of each stored entry."""
        if not self.labelled.all():
            adjacency = adjacency.copy()
            adjacency.data *= self.labelled[adjacency.indices]
            adjacency.data *= np.repeat(self.labelled, np.diff(adjacency.indptr))
            adjacency.eliminate_zeros()
        return adjacency, np.repeat(np.arange(len(self.codes)), np.diff(adjacency.indptr))


def copies(values: Ints) -> Ints:
    """How often each entry's value occurs."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]
