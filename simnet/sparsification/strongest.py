"""Rules that keep the strongest pairs, of the whole table or of each row's share."""

import math
from dataclasses import dataclass

import numpy as np

from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats
from simnet.engine import LOWEST, Edges, Pairs, TooManyEdges, tie_rank
from simnet.sparsification.base import SPARSIFIERS, Pattern, Rule, pattern

# Pairs in a sample that should pass the cut, which then errs by about 7%.
_SAMPLE_HITS = 200
# Far more than the rounding of a row's sum of weights, as a share of it, on any route.
_SUM_ERROR = 1e-8


@SPARSIFIERS.register
@dataclass(frozen=True)
class Complete(Rule):
    """Keep every pair whose similarity is above 0.

    Parameters
    ----------
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.build_network([[1], [2], [3], [9]], sparsifier="complete").n_edges
    6
    """

    name = "complete"

    def select(self, pairs: Pairs) -> Pattern:
        return pattern(pairs.count, *pairs.above(self.floor(pairs))[:2])


@SPARSIFIERS.register
@dataclass(frozen=True)
class Threshold(Complete):
    """Keep the pairs whose similarity is at least t.

    Parameters
    ----------
    t
        The least similarity of an edge.
    min
        The same, as in every rule. The higher of the two holds.

    Examples
    --------
    >>> import simnet as sn
    >>> rows = [[1], [2], [3], [9]]
    >>> list(sn.similarity_graph(rows, similarity="jaccard", sparsifier="threshold:0.4").edges)
    [(0, 1), (1, 2)]
    """

    name = "threshold"
    t: float = parameter(Number(at_least=0))

    @property
    def least_weight(self) -> float:
        return max(self.t, super().least_weight)


@SPARSIFIERS.register
@dataclass(frozen=True)
class Degree(Rule):
    """Keep the ``round(c · N / 2)`` strongest pairs, for a mean degree of c.

    Unlike a threshold, this gives different similarities the same number of edges.

    Parameters
    ----------
    c
        The mean degree.
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.build_network([[1], [2], [3], [9]], sparsifier="degree:2").n_edges
    4
    """

    name = "degree"
    c: float = parameter(Number(above=0), 15.0)

    def select(self, pairs: Pairs) -> Pattern:
        wanted = round(min(self.c, pairs.count - 1) * pairs.count / 2)
        pairs.allow(wanted, f"a mean degree of {self.c:g}")
        try:
            edges = _strongest(_at_least(pairs, wanted), wanted)
        except TooManyEdges:
            edges = _strongest_by_row(pairs, wanted)
        return pattern(pairs.count, edges.sources, edges.targets)


def _at_least(pairs: Pairs, wanted: int) -> Edges:
    """Somewhat more than the wanted number of the strongest pairs, by a cut from a sample."""
    size = min(_SAMPLE_HITS * pairs.n_pairs // max(wanted, 1), 32 * pairs.count) + 1000
    keys = -np.sort(-pairs.sample(size).keys)
    expected = size * wanted / pairs.n_pairs
    rank = math.ceil(expected + 3 * math.sqrt(expected))
    while True:
        floor = max(keys[rank], LOWEST) if rank < size else LOWEST
        edges = pairs.above(floor, most=4 * (rank + 8) / size * pairs.n_pairs)
        if len(edges.keys) >= wanted or floor == LOWEST:
            return edges
        rank = 2 * rank + 1


def _strongest_by_row(pairs: Pairs, wanted: int) -> Edges:
    """For a cut through a mass of ties: lengthen the rows' lists until each passes the cut."""
    unsure, k, floor = np.arange(pairs.count), 4 * wanted // pairs.count + 4, LOWEST
    kept = Edges.joined([])
    while len(unsure):
        k = min(k, pairs.count - 1)
        found = pairs.top_k(k, unsure, floor).edges(unsure)
        # Each pair counts once for each of its ends.
        kept = _strongest(
            Edges.joined([kept.only(~np.isin(kept.sources, unsure)), found]), 2 * wanted
        )
        floor = kept.keys.min(initial=np.inf) if len(kept.keys) == 2 * wanted else LOWEST
        filled = np.bincount(kept.sources, minlength=pairs.count)[unsure] == k
        unsure, k = unsure[filled & (k < pairs.count - 1)], 4 * k
    return kept


def _strongest(edges: Edges, count: int) -> Edges:
    if not 0 < count < len(edges.keys):
        return edges.only(np.arange(min(count, len(edges.keys))))
    cut = np.partition(edges.keys, -count)[-count]
    chosen, tied = edges.keys > cut, np.flatnonzero(edges.keys == cut)
    ranks = tie_rank(edges.sources[tied], edges.targets[tied])
    chosen[tied[np.argsort(ranks)[: count - np.count_nonzero(chosen)]]] = True
    return edges.only(chosen)


@SPARSIFIERS.register
@dataclass(frozen=True)
class Disparity(Rule):
    """Keep the pairs that take a significant share of either row's weight, at level alpha.

    Serrano, Boguñá and Vespignani's filter, on the complete graph: a row with n pairs of total
    weight s keeps one of weight w when ``(1 - w / s)^(n - 1) < alpha``.

    Parameters
    ----------
    alpha
        The significance level. A smaller one keeps fewer edges.
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> star = nx.Graph([("a", "b", {"weight": 8}), ("a", "c"), ("a", "d")])
    >>> list(sn.sparsify(star, "disparity:0.05").to_networkx().edges)
    [('a', 'b')]

    References
    ----------
    Serrano, Boguñá and Vespignani, *Extracting the Multiscale Backbone of Complex Weighted
    Networks*, PNAS 106 (2009). https://doi.org/10.1073/pnas.0808904106
    """

    name = "disparity"
    alpha: float = parameter(Number(above=0, at_most=1), 0.05)

    def select(self, pairs: Pairs) -> Pattern:
        bars = self._bars(*pairs.row_sums())
        floors = pairs.key_floor(np.maximum(bars * (1 - _SUM_ERROR), self.least_weight))
        sources, targets, _ = pairs.above(floors)
        weights = pairs.weights(sources, targets)
        # Each route adds up in its own order, so close calls are made on sums that all agree on.
        close = np.unique(sources[np.abs(weights - bars[sources]) <= _SUM_ERROR * weights])
        if len(close):
            bars[close] = self._bars(*pairs.settled_row_sums(close))
        kept = weights > bars[sources]
        return pattern(pairs.count, sources[kept], targets[kept])

    def _bars(self, strengths: Floats, degrees: Floats) -> Floats:
        """The weight that each row's pairs must exceed."""
        shares = -np.expm1(math.log(self.alpha) / np.maximum(degrees - 1, 1))
        return np.where(degrees > 1, strengths * shares, np.inf)
