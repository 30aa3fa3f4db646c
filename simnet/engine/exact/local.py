"""The exact search on one machine, in three steps.

A candidate generator shortlists pairs, their float64 keys rank them, and each row's result is then
checked against what its shortlist is known to hold. Rows that fail the check get a second pass.
"""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.edges import Edges, Neighbours, TooManyEdges
from simnet.engine.exact.candidates import CandidateGenerator
from simnet.engine.exact.duplicates import Distinct, distinct_rows
from simnet.engine.exact.finishing import Finishing
from simnet.engine.exact.ranking import BestRows, no_best_rows
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.saturation import answer_saturated, fill_with_ties, often_tied
from simnet.engine.exact.search import Search
from simnet.engine.exact.shortlists import listed_pairs
from simnet.engine.exact.unscreened import KeyScores, share_let_through
from simnet.engine.tuning import ScreenFault
from simnet.engine.workers import Workers

T = TypeVar("T")

# A screen that lets through more than these shares of all pairs gives way: to a finer one, and to
# blocks in float64, where a pair costs a tenth as much as a listed one.
_COARSE, _CROWDED = 0.004, 0.1
# Fewer pairs than this are listed sooner than a walk through their ties is compiled.
_WORTH_WALKING = 2**22


class Planner(NamedTuple):
    """What the plan supplies to a search on one machine.

    ``generator(rows, crowded)`` is asked late, since the choice depends on how many rows are
    distinct, and again with ``crowded`` if its first choice turns out to rule out too little.
    """

    workers: Workers
    search: Callable[[Rows], Search]
    generator: Callable[[Rows, bool], CandidateGenerator]
    row_sums: Callable[[Rows, Finishing], Floats]


class LocalSearch(Search):
    def __init__(self, rows: Rows, planner: Planner) -> None:
        super().__init__(rows, planner.workers, planner.search)
        self._planner = planner
        self._generators: dict[int, CandidateGenerator] = {}
        # Left by a search that met every pair, which spares a second one for the largest distance.
        self._spans: Floats | None = None

    @cached_property
    def _distinct(self) -> Distinct:
        return distinct_rows(self.rows, self._workers)

    def _generator(self, rows: Rows) -> CandidateGenerator:
        """The generator for all rows, or for the distinct ones. Often those are the same."""
        if id(rows) not in self._generators:
            self._generators[id(rows)] = self._planner.generator(rows, False)
        return self._generators[id(rows)]

    def _despite_faults(self, search: Callable[..., T], *arguments: Any) -> T:
        """If a screen fails to compile, the plan offers none when it is asked again."""
        try:
            return search(*arguments)
        except ScreenFault:
            self._generators.clear()
            return search(*arguments)

    def top_k(self, k: int, queries: Ints, floors: Floats) -> Neighbours:
        return self._despite_faults(self._top_k, k, queries, floors)

    def above(self, floors: Floats, once: bool, most: float) -> Edges:
        return self._despite_faults(self._above, floors, once, most)

    def _top_k(self, k: int, queries: Ints, floors: Floats) -> Neighbours:
        best = no_best_rows(queries, floors, k, self.rows.numbers, self._workers)
        slots = answer_saturated(self.rows, best, self._workers)
        if not len(slots):
            return best.neighbours
        rows, of_row = self._distinct.rows, self._distinct.of_row
        generator = self._generator(rows)
        slots = self._from_shortlists(generator, best, slots)
        while better := self._better(generator, rows, of_row[queries[slots]], best.bars(slots)):
            generator = better
            slots = self._from_shortlists(generator, best.restart(slots), slots)
        if isinstance(generator, KeyScores) and len(slots) * rows.count >= _WORTH_WALKING:
            slots = self._around_ties(generator, best.restart(slots), slots)
        if len(slots):
            self._from_all_ties(generator, best.restart(slots), slots)
        self.route = generator.route
        return best.neighbours

    def _better(
        self,
        generator: CandidateGenerator,
        rows: Rows,
        queries: Ints,
        floors: Floats,
        in_vain: bool = False,
    ) -> CandidateGenerator | None:
        """Another generator, if this one rules out too little of the queries' pairs."""
        share = share_let_through(generator, rows, queries, floors, in_vain)
        if share > _COARSE and generator.finer:
            return generator.finer
        return self._planner.generator(rows, True) if share > _CROWDED else None

    def _from_shortlists(self, generator: CandidateGenerator, best: BestRows, slots: Ints) -> Ints:
        """Rank the shortlisted rows, and return the slots whose lists might lack a better one."""
        distinct, evaluator = self._distinct, self._distinct.rows.evaluator
        k = best.keys.shape[1]
        lists, order, spans = generator.shortlist(*distinct.start(best, slots), k)
        if spans is not None:
            self._spans = spans[distinct.of_row]
        owners = order[lists.positions]

        def rank(start: int, stop: int) -> None:
            left, right = listed_pairs(lists, order, start, stop)
            distinct.deliver(best, left, right, evaluator.pairs(left, right))

        copies = self.rows.count / distinct.rows.count
        cost = k * (evaluator.listed_cost + 4 * copies)
        self._workers.over_rows(rank, len(owners), cost, "Ranking neighbours")
        limits = np.empty(distinct.rows.count, np.float32)
        limits[owners] = lists.limits[: len(owners)]
        asked = distinct.of_row[best.owners[slots]]
        return slots[generator.limits(asked, best.bars(slots)) > limits[asked]]

    def _around_ties(self, generator: CandidateGenerator, best: BestRows, slots: Ints) -> Ints:
        """If many pairs tie at the floors, list only the better ones, and walk through the ties."""
        tied = best.floors.copy()
        if not often_tied(self.rows, best, slots, tied):
            return slots
        best.floors[slots] = np.nextafter(tied[slots], np.inf)
        self._from_all_ties(generator, best, slots)
        best.floors[slots] = tied[slots]
        unfilled = slots[best.counts[slots] < best.keys.shape[1]]
        return fill_with_ties(self.rows, best, unfilled, tied, self._workers)

    def _from_all_ties(self, generator: CandidateGenerator, best: BestRows, slots: Ints) -> None:
        """Rank every row that may reach the k-th key found so far."""
        distinct, lock = self._distinct, threading.Lock()

        def rank(left: Ints, right: Ints) -> None:
            keys = distinct.rows.evaluator.pairs(left, right)
            with lock:
                distinct.deliver(best, left, right, keys)

        generator.generate(*distinct.start(best, slots), False, rank)

    def _above(self, floors: Floats, once: bool, most: float) -> Edges:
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
            generator = self._generator(self.rows)
            while better := self._better(generator, self.rows, queries, floors[queries], True):
                generator = better
            generator.generate(queries, floors[queries], once, keep)
            self.route = generator.route
        return Edges.joined(parts)

    def row_sums(self, finishing: Finishing) -> Floats:
        return self._planner.row_sums(self.rows, finishing)

    def largest_distance(self) -> float:
        return self._largest_distance(self._spans)
