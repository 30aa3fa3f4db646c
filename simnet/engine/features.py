"""The pairs among the rows of a table."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from simnet.core.memory import require_memory
from simnet.core.types import Floats, Ints, Matrix
from simnet.engine.dask.search import DistributedSearch
from simnet.engine.edges import Edges, Neighbours
from simnet.engine.exact.blocks import pair_matrix
from simnet.engine.exact.candidates import Rows, ungrouped
from simnet.engine.exact.diameter import largest_distance
from simnet.engine.exact.evaluator import Evaluator, stacked
from simnet.engine.exact.finishing import LOWEST, Rule
from simnet.engine.exact.search import Search
from simnet.engine.pairs import Pairs
from simnet.engine.settings import Engine
from simnet.similarity import Custom, Similarity


class FeaturePairs(Pairs):
    """Computes what it is asked from rows without gaps, and holds no N x N array."""

    def __init__(
        self, values: Matrix, similarity: Similarity, engine: Engine, groups: Ints | None = None
    ) -> None:
        super().__init__(values.shape[0], groups, engine.max_edges)
        self._engine = engine
        self._evaluator = Evaluator(similarity.prepare(values), similarity)
        numbers = np.arange(self.count, dtype=np.int32)
        self._rows = Rows(self._evaluator, numbers, np.column_stack([self.groups, numbers]))
        self._search = engine.exact_search(self._rows)
        self.highest_key = similarity.highest_key
        if isinstance(similarity, Custom):
            self.highest_key = float(self.keys(numbers, numbers).max())

    @cached_property
    def weighing(self) -> Rule:
        return _weighing(self._evaluator, self._engine, self._search.far_rows)

    def keys(self, sources: Ints, targets: Ints) -> Floats:
        return _evaluate(self._evaluator, sources, targets, self._evaluator.rule, self._engine)

    def weights(self, sources: Ints, targets: Ints) -> Floats:
        return _evaluate(self._evaluator, sources, targets, self.weighing, self._engine)

    def row_sums(self) -> Floats:
        return self._search.row_sums(self.weighing)

    def matrix(self) -> Floats:
        _allow_matrix(self.count, self.count)
        return pair_matrix(self._evaluator, None, self.weighing, self._engine.hardware.workers)

    def exactly_nearest(self, k: int) -> Neighbours:
        if self._engine.search == "exact":
            return self.nearest(k)
        return self._search.top_k(k, self._rows.numbers, np.full(self.count, LOWEST))

    def _top_k(self, k: int, queries: Ints, floors: Floats, apart: Ints | None) -> Neighbours:
        if apart is not None:
            groups = np.column_stack([apart, self.groups]).astype(np.int32)
            search = self._engine.exact_search(replace(self._rows, groups=groups))
            return search.top_k(k, queries, floors)
        whole = len(queries) == self.count
        return (self._whole_search if whole else self._search).top_k(k, queries, floors)

    def _above(self, floors: Floats, once: bool, most: float) -> Edges:
        return self._whole_search.above(floors, once, most)

    @cached_property
    def _whole_search(self) -> Search | DistributedSearch:
        if self._engine.search == "exact" or not isinstance(self._search, Search):
            return self._search
        from simnet.engine.screen.approximate import ApproximateSearch

        return ApproximateSearch(self._search, self._engine, self._record_recall)

    def _record_recall(self, recall: float) -> None:
        self.recall = min(recall, 1.0 if self.recall is None else self.recall)


class NewPairs:
    """The pairs between fitted rows and new ones. A distance keeps the fitted rows' largest."""

    def __init__(self, fitted: Matrix, new: Matrix, similarity: Similarity, engine: Engine) -> None:
        self._split, self._engine = fitted.shape[0], engine
        self._evaluator = Evaluator(similarity.prepare(stacked(fitted, new)), similarity)

    @cached_property
    def _weighing(self) -> Rule:
        evaluator = self._evaluator
        return _weighing(
            Evaluator(evaluator.values[: self._split], evaluator.similarity), self._engine
        )

    def matrix(self) -> Floats:
        """The weights, with a row for each fitted row and a column for each new one."""
        _allow_matrix(self._split, self._evaluator.count - self._split)
        return pair_matrix(
            self._evaluator, self._split, self._weighing, self._engine.hardware.workers
        )

    def nearest(self, k: int) -> Neighbours:
        """Each new row's k best fitted rows."""
        queries = np.arange(self._split, self._evaluator.count, dtype=np.int32)
        search = self._engine.exact_search(ungrouped(self._evaluator, self._split))
        return search.top_k(min(k, self._split), queries, np.full(len(queries), LOWEST))

    def weights(self, new: Ints, fitted: Ints) -> Floats:
        return _evaluate(self._evaluator, new + self._split, fitted, self._weighing, self._engine)


def _weighing(evaluator: Evaluator, engine: Engine, far_rows: Ints | None = None) -> Rule:
    is_distance = evaluator.rule.is_distance
    return evaluator.rule.weighing(
        largest_distance(evaluator, engine, far_rows) if is_distance else 1.0
    )


def _evaluate(evaluator: Evaluator, left: Ints, right: Ints, rule: Rule, engine: Engine) -> Floats:
    out = np.empty(len(left))

    def fill(start: int, stop: int) -> None:
        out[start:stop] = evaluator.pairs(left[start:stop], right[start:stop], rule)

    engine.hardware.workers.over_rows(fill, len(left), evaluator.listed_cost, "Weighing edges")
    return out


def _allow_matrix(height: int, width: int) -> None:
    require_memory(
        8 * height * width,
        f"A dense matrix of {height:,} x {width:,} similarities",
        "Use build_network, which keeps the strongest pairs and never holds the matrix.",
    )
