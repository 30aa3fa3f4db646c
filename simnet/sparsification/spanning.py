"""The maximum spanning forest, and the threshold at which the graph holds together."""

from dataclasses import dataclass

import numpy as np

from simnet.core.types import Array, Floats, Ints
from simnet.engine import Edges, Pairs, tie_rank
from simnet.sparsification.base import SPARSIFIERS, Pattern, Rule, pattern

# Lists of this length hold nearly all of the forest's edges, so that few rows need another search.
_LISTED = 12


@SPARSIFIERS.register
@dataclass(frozen=True)
class MST(Rule):
    """The maximum spanning forest: the strongest edges that connect whatever can be connected.

    Parameters
    ----------
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> list(sn.similarity_graph([[1], [2], [9], [3]], sparsifier="mst").edges)
    [(0, 1), (1, 3), (2, 3)]
    """

    name = "mst"

    def select(self, pairs: Pairs) -> Pattern:
        return pattern(pairs.count, *_Forest(pairs).grow()[:2])


@SPARSIFIERS.register
@dataclass(frozen=True)
class Percolation(Rule):
    """The highest threshold that keeps the graph as connected as it can be.

    That is the weight of the weakest edge in the maximum spanning forest.

    Parameters
    ----------
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.build_network([[4], [5], [6], [20]], sparsifier="percolation").n_edges
    4
    """

    name = "percolation"

    def select(self, pairs: Pairs) -> Pattern:
        weakest = float(_Forest(pairs).grow().keys.min(initial=np.inf))
        return pattern(pairs.count, *pairs.above(max(weakest, self.floor(pairs)))[:2])


class _Forest:
    """Borůvka's rounds: each component takes its best edge to another, until none has one."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs, self._rows = pairs, np.arange(pairs.count)
        self._component: Ints = self._rows
        near = pairs.exactly_nearest(_LISTED)
        #: Pairs that leave a component, each row's best first.
        self._known = near.edges(self._rows)
        #: No pair of a row that is not known has a higher key than this.
        self._ceilings = near.keys[:, -1].copy()

    def grow(self) -> Edges:
        from scipy.sparse.csgraph import connected_components

        rounds = []
        while len((chosen := self._best_edges()).keys):
            rounds += [chosen]
            ends = self._component[chosen.sources], self._component[chosen.targets]
            merged = connected_components(
                pattern(self._component.max() + 1, *ends), directed=False
            )[1]
            self._component = component = merged[self._component]
            self._known = self._known.only(
                component[self._known.sources] != component[self._known.targets]
            )
        return Edges.joined(rounds)

    def _best_edges(self) -> Edges:
        """The best edge of each of some components. Any such edge is in the forest."""
        component, known = self._component, self._known
        unsure = self._unsure()
        waiting = np.zeros(component.max() + 1, bool)
        waiting[component[unsure]] = True
        # While many components can go on without a search, the rest wait, and so grow larger.
        if 4 * np.count_nonzero(~waiting & (self._best_keys() > -np.inf)) < np.count_nonzero(
            waiting
        ):
            largest = self._largest_of_families()
            for stride in (64, 1):  # A few rows first, whose finds spare most of the others.
                unsure = self._unsure()
                self._search(unsure[~largest[component[unsure]]][::stride])
            waiting, known = largest, self._known
        owners = component[known.sources]
        best = known.only((known.keys == self._best_keys()[owners]) & ~waiting[owners])
        order = np.argsort(tie_rank(best.sources, best.targets))
        return best.only(order[np.unique(component[best.sources[order]], return_index=True)[1]])

    def _largest_of_families(self) -> Array:
        """Mark each family's largest component. It need never search: the others will find it."""
        sizes = np.bincount(self._component)
        families = np.empty(len(sizes), np.int32)
        families[self._component] = self._pairs.families
        descending, largest = np.argsort(-sizes, kind="stable"), np.zeros(len(sizes), bool)
        largest[descending[np.unique(families[descending], return_index=True)[1]]] = True
        return largest

    def _best_keys(self) -> Floats:
        keys = np.full(self._component.max() + 1, -np.inf)
        np.maximum.at(keys, self._component[self._known.sources], self._known.keys)
        return keys

    def _unsure(self) -> Ints:
        """The rows that know no way out, yet may have one as good as their component's best."""
        hopeful: Array = (self._ceilings >= self._best_keys()[self._component]) & (
            self._ceilings > -np.inf
        )
        hopeful[self._known.sources] = False
        return np.flatnonzero(hopeful)

    def _search(self, rows: Ints) -> None:
        if len(rows):
            floors = self._best_keys()[self._component[rows]]
            found = self._pairs.top_k(1, rows, floors, apart=self._component)
            self._ceilings[rows] = np.maximum(found.keys[:, 0], np.nextafter(floors, -np.inf))
            self._known = Edges.joined([self._known, found.edges(rows)])
