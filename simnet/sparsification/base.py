"""What every sparsifier shares: from the pairs that it selects to a weighted graph."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simnet.core.methods import Family, Method
from simnet.core.parameters import Number, parameter
from simnet.core.types import Ints, Sparse
from simnet.engine import LOWEST, Pairs

#: A boolean CSR array of the pairs that a rule selects.
Pattern = Any


@dataclass(frozen=True)
class Sparsifier(Method):
    """Which pairs become edges: the base class of ``Rule`` and of ``Union``.

    Examples
    --------
    >>> import simnet as sn
    >>> isinstance(sn.sparsification.MST(), sn.sparsification.Sparsifier)
    True
    """

    leads_with_value = True

    def apply(self, pairs: Pairs) -> Sparse:
        """The symmetric matrix of the edges' weights."""
        raise NotImplementedError


@dataclass(frozen=True)
class Rule(Sparsifier):
    """The base class of a single rule. A subclass writes ``select``, and gets the rest.

    Parameters
    ----------
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> from simnet.sparsification.base import Rule, pattern
    >>> class AtLeastHalf(Rule):
    ...     name = "at-least-half"
    ...     def select(self, pairs):
    ...         sources, targets, _ = pairs.above(pairs.key_floor(0.5))
    ...         kept = pairs.weights(sources, targets) >= 0.5
    ...         return pattern(pairs.count, sources[kept], targets[kept])
    >>> sn.build_network([[2], [3], [9]], similarity="jaccard", sparsifier=AtLeastHalf()).n_edges
    1
    """

    min: float | None = parameter(Number(), None, keyword_only=True)

    def select(self, pairs: Pairs) -> Pattern:
        """The pairs that the rule keeps, each in either direction or in both."""
        raise NotImplementedError

    @property
    def least_weight(self) -> float:
        """A selected pair that weighs less than this is dropped."""
        return max(self.min or 0.0, 0.0)

    def floor(self, pairs: Pairs) -> float:
        """A key that every pair of at least the least weight reaches."""
        least = self.least_weight
        return float(pairs.key_floor(least)) if least > 0 else LOWEST

    def apply(self, pairs: Pairs) -> Sparse:
        adjacency = pairs.graph(self.select(pairs))
        weights = adjacency.data
        if len(weights) and weights.min() <= self.least_weight:
            weights[weights < self.least_weight] = 0
            adjacency.eliminate_zeros()
        return adjacency


@dataclass(frozen=True)
class Union(Sparsifier):
    """The edges of any of several rules, written ``cknn:7+mst``.

    Parameters
    ----------
    parts
        The rules.

    Examples
    --------
    >>> from simnet.sparsification import MST, CkNN, Union
    >>> print(Union((CkNN(7), MST())))
    cknn:7+mst
    """

    name = "union"
    parts: tuple[Sparsifier, ...]

    def apply(self, pairs: Pairs) -> Sparse:
        graphs = (part.apply(pairs) for part in self.parts)
        return reduce(lambda first, second: csr_array(first.maximum(second)), graphs)

    def __str__(self) -> str:
        return "+".join(map(str, self.parts))


SPARSIFIERS = Family[Sparsifier]("sparsifier", Sparsifier, Union, example="knn:15")


def pattern(count: int, sources: Ints, targets: Ints) -> Pattern:
    """The pattern of listed pairs."""
    ends = (sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False))
    return csr_array((np.ones(len(sources), bool), ends), shape=(count, count))


def pattern_by_row(rows: Ints) -> Pattern:
    """The pattern of each row's listed partners, where -1 is none."""
    count, k = rows.shape
    partners = np.sort(rows, axis=1)
    if (partners[:, 0] >= 0).all():
        indices, lengths = partners.ravel(), np.full(count, k)
    else:
        indices, lengths = partners[partners >= 0], np.count_nonzero(partners >= 0, axis=1)
    offsets = np.append(0, np.cumsum(lengths)).astype(
        np.int32 if len(indices) < 2**30 else np.int64
    )
    return csr_array((np.ones(len(indices), bool), indices, offsets), shape=(count, count))
