"""Exact searches on one machine: a device nominates pairs, and float64 keys decide."""

import threading
from functools import cached_property

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.edges import Edges, Neighbours, TooManyEdges
from simnet.engine.exact.candidates import Nominator, Rows
from simnet.engine.exact.duplicates import Distinct, distinct_rows
from simnet.engine.exact.finishing import Rule
from simnet.engine.exact.ranking import Ranking, new_ranking
from simnet.engine.exact.saturation import answer_saturated
from simnet.engine.exact.shortlists import listed_pairs
from simnet.engine.exact.unscreened import is_crowded, without_screen
from simnet.engine.plan import Processor


class Search:
    """Queries come in ascending order, each with a floor that a pair's key must reach."""

    def __init__(self, rows: Rows, device: Processor) -> None:
        self.rows, self._device, self._workers = rows, device, device.workers

    @cached_property
    def _distinct(self) -> Distinct:
        return distinct_rows(self.rows, self._workers)

    @cached_property
    def nominator(self) -> Nominator:
        """It works on the distinct rows."""
        return self._device.nominator(self._distinct.rows)

    @property
    def far_rows(self) -> Ints | None:
        """The numbers of rows among which is one end of the farthest pair, if that is known."""
        found = self.nominator.far_rows if "nominator" in vars(self) else None
        return None if found is None else self._distinct.rows.numbers[found]

    def top_k(self, k: int, queries: Ints, floors: Floats) -> Neighbours:
        """Find each query's k best rows."""
        ranking = new_ranking(queries, floors, k, self.rows.numbers)
        slots = answer_saturated(self.rows, ranking, self._workers)
        if len(slots):
            slots = self._from_shortlists(self.nominator, ranking, slots)
        if not len(slots):
            return ranking.neighbours
        nominator, rows = self.nominator, self._distinct.rows
        if is_crowded(
            nominator, rows, self._distinct.of_row[queries[slots]], ranking.bars()[slots]
        ):
            nominator = without_screen(rows, self._workers)
            slots = self._from_shortlists(nominator, ranking.restart(slots), slots)
        if len(slots):
            self._from_all_ties(nominator, ranking.restart(slots), slots)
        return ranking.neighbours

    def _from_shortlists(self, nominator: Nominator, ranking: Ranking, slots: Ints) -> Ints:
        """Rank the shortlisted rows, and return the slots whose lists might lack a better one."""
        distinct, evaluator = self._distinct, self._distinct.rows.evaluator
        k = ranking.keys.shape[1]
        lists, order = nominator.shortlist(*distinct.start(ranking, slots), k)
        owners = order[lists.positions]

        def rank(start: int, stop: int) -> None:
            left, right = listed_pairs(lists, order, start, stop)
            distinct.deliver(ranking, left, right, evaluator.pairs(left, right))

        copies = self.rows.count / distinct.rows.count
        cost = k * (evaluator.listed_cost + 4 * copies)
        self._workers.over_rows(rank, len(owners), cost, "Ranking neighbours")
        limits = np.empty(distinct.rows.count, np.float32)
        limits[owners] = lists.limits[: len(owners)]
        asked = distinct.of_row[ranking.owners[slots]]
        return slots[nominator.limits(asked, ranking.bars()[slots]) > limits[asked]]

    def _from_all_ties(self, nominator: Nominator, ranking: Ranking, slots: Ints) -> None:
        """Rank every row that may reach the k-th key found so far."""
        distinct, lock = self._distinct, threading.Lock()

        def rank(left: Ints, right: Ints) -> None:
            keys = distinct.rows.evaluator.pairs(left, right)
            with lock:
                distinct.deliver(ranking, left, right, keys)

        nominator.nominate(*distinct.start(ranking, slots), False, rank)

    def above(self, floors: Floats, once: bool, most: float) -> Edges:
        """Find each row's pairs that reach its floor; with ``once``, each pair in one direction."""
        parts: list[Edges] = []
        found = [0]

        def keep(left: Ints, right: Ints) -> None:
            keys = self.rows.evaluator.pairs(left, right)
            reached = np.flatnonzero(keys >= floors[left])
            parts.append(Edges(left.astype(np.int32), right.astype(np.int32), keys).only(reached))
            found[0] += len(reached)
            if found[0] > most:
                raise TooManyEdges

        queries = np.flatnonzero(floors < np.inf).astype(np.int32)
        if len(queries):
            # Every copy of a row has its own edges here, so identical rows are not merged.
            unmerged = "nominator" in vars(self) and self._distinct.rows is self.rows
            nominator = self.nominator if unmerged else self._device.nominator(self.rows)
            if is_crowded(nominator, self.rows, queries, floors[queries], in_vain=True):
                nominator = without_screen(self.rows, self._workers)
            nominator.nominate(queries, floors[queries], once, keep)
        return Edges.joined(parts)

    def row_sums(self, rule: Rule) -> Floats:
        """Two lines: the sum of each row's positive weights, and their number."""
        return self._device.row_sums(self.rows, rule)
