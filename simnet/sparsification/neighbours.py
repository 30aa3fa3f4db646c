"""Nearest-neighbour graphs: plain, mutual, shared and continuous."""

import math
from dataclasses import dataclass

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.parameters import Number, parameter
from simnet.core.threads import blocks
from simnet.engine import Pairs
from simnet.sparsification.base import SPARSIFIERS, Pattern, Rule, pattern, pattern_by_row

_COUNT = Number(at_least=1, whole=True)


@SPARSIFIERS.register
@dataclass(frozen=True)
class KNN(Rule):
    """Join two rows when either is among the other's k most similar.

    Parameters
    ----------
    k
        The number of neighbours that each row chooses.
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> rows = [[1], [2], [3], [9]]
    >>> list(sn.similarity_graph(rows, similarity="jaccard", sparsifier="knn:1").edges)
    [(0, 1), (1, 2), (2, 3)]
    """

    name = "knn"
    k: int = parameter(_COUNT, 15)

    def select(self, pairs: Pairs) -> Pattern:
        return pattern_by_row(pairs.nearest(self.k).rows)


@SPARSIFIERS.register
@dataclass(frozen=True)
class MutualKNN(KNN):
    """Join two rows when each is among the other's k most similar.

    Parameters
    ----------
    k
        The number of neighbours that each row chooses.
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> rows = [[1], [2], [3], [9]]
    >>> list(sn.similarity_graph(rows, similarity="jaccard", sparsifier="mutual-knn:1").edges)
    [(1, 2)]
    """

    name = "mutual-knn"

    def select(self, pairs: Pairs) -> Pattern:
        chosen = super().select(pairs)
        return chosen.multiply(chosen.T)


@SPARSIFIERS.register
@dataclass(frozen=True)
class SNN(KNN):
    """Join k-nearest neighbours that have at least ``shared`` of their k neighbours in common.

    Each row counts as its own neighbour too, as in Jarvis and Patrick's rule. By default,
    ``shared`` is a third of ``k + 1``, rounded up. Weights stay the similarities.

    Parameters
    ----------
    k
        The number of neighbours that each row chooses.
    shared
        How many rows the two neighbourhoods must have in common, at most ``k + 1``.
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> rows = [[10], [11], [12], [20], [23], [24]]
    >>> sn.build_network(rows, similarity="jaccard", sparsifier="snn:2,shared=3").n_edges
    6

    References
    ----------
    Jarvis and Patrick, *Clustering Using a Similarity Measure Based on Shared Near Neighbors*, IEEE
    Transactions on Computers C-22 (1973). https://doi.org/10.1109/T-C.1973.223640
    """

    name = "snn"
    shared: int | None = parameter(_COUNT, None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.shared or 0) > self.k + 1:
            raise SimnetError(
                f"In snn, shared must be at most k + 1; got {self.shared} for k = {self.k}."
            )

    def select(self, pairs: Pairs) -> Pattern:
        near, rows = pairs.nearest(self.k), np.arange(pairs.count, dtype=np.int32)
        needed = self.shared or math.ceil((near.rows.shape[1] + 1) / 3)
        circles = pattern_by_row(np.column_stack([rows, near.rows]))
        sources, targets, _ = near.edges(rows)
        enough = np.empty(len(sources), bool)
        for start, stop in blocks(len(sources), 2**22 // (near.rows.shape[1] + 1) + 1):
            common = circles[sources[start:stop]].multiply(circles[targets[start:stop]])
            enough[start:stop] = np.diff(common.indptr) >= needed
        return pattern(pairs.count, sources[enough], targets[enough])


@SPARSIFIERS.register
@dataclass(frozen=True)
class CkNN(Rule):
    """Continuous kNN: join rows where ``distance² < delta² · reach(i) · reach(j)``.

    ``reach`` is the distance to a row's k-th neighbour. The distance is the one that underlies the
    similarity, such as the Euclidean one, or else 1 minus the similarity at ``d = 1``.

    Parameters
    ----------
    k
        Which neighbour's distance is a row's reach.
    delta
        A factor on every reach. A larger one gives more edges.
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> rows = [[0], [1], [3], [20]]
    >>> list(sn.similarity_graph(rows, similarity="euclidean", sparsifier="cknn:2").edges)
    [(0, 1), (1, 2)]

    References
    ----------
    Berry and Sauer, *Consistent Manifold Representation for Topological Data Analysis*, Foundations
    of Data Science 1 (2019). https://doi.org/10.3934/fods.2019001
    """

    name = "cknn"
    k: int = parameter(_COUNT, 7)
    delta: float = parameter(Number(above=0), 1.0)

    def select(self, pairs: Pairs) -> Pattern:
        near, highest = pairs.nearest(self.k), pairs.highest_key
        reach = np.maximum(highest - near.keys[:, -1], 0)
        # Short of k neighbours, a row reaches as far as a similarity of 0.
        lacking = np.isinf(reach)
        if lacking.any():
            reach[lacking] = pairs.distance_at_zero
        reach *= self.delta
        # An edge is within the reach of one of its ends, so up to delta = 1 the lists hold it.
        if self.delta <= 1:
            sources, targets, keys = near.edges(np.arange(pairs.count))
        else:
            sources, targets, keys = pairs.above(
                np.where(reach > 0, highest - reach * (1 + 1e-12), np.inf)
            )
        distances = np.maximum(highest - keys, 0)
        with np.errstate(divide="ignore", invalid="ignore"):  # As ratios, so nothing overflows.
            close = distances / reach[sources] < reach[targets] / distances
        return pattern(pairs.count, sources[close], targets[close])
