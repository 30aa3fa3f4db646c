"""The similarities among the rows of a table, computed as they are asked for."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simnet.core.memory import require_memory
from simnet.core.types import Floats, Ints, Matrix
from simnet.engine.edges import Edges, Neighbours
from simnet.engine.exact.blocks import pair_matrix
from simnet.engine.exact.evaluator import Evaluator, stacked
from simnet.engine.exact.finishing import LOWEST, Finishing
from simnet.engine.exact.rows import Rows, all_rows
from simnet.engine.exact.search import Search
from simnet.engine.pairs import Pairs
from simnet.engine.plan import plan_search
from simnet.engine.routes import Route
from simnet.engine.settings import Engine
from simnet.similarity import Custom, Similarity

# The cost of a listed pair of 64 features.
_DEAR = 10


class FeaturePairs(Pairs):
    """The pairs among a table's rows. It computes what it is asked, and holds no N x N array.

    Parameters
    ----------
    values
        Normalized float64 rows, dense or CSR, with no missing value.
    similarity
        How a pair is scored.
    engine
        How and where to search.
    replicates
        A code for each row. Rows with the same code are never a pair.

    Examples
    --------
    >>> import numpy as np
    >>> from simnet.engine import Engine, FeaturePairs
    >>> from simnet.similarity import Jaccard
    >>> pairs = FeaturePairs(np.array([[1.0], [2.0], [3.0]]), Jaccard(), Engine())
    >>> pairs.nearest(1).rows.ravel().tolist(), pairs.route
    ([1, 2, 1], 'float64')
    """

    def __init__(
        self, values: Matrix, similarity: Similarity, engine: Engine, replicates: Ints | None = None
    ) -> None:
        super().__init__(values.shape[0], replicates, engine.max_edges)
        self._engine = engine
        self._evaluator = Evaluator(similarity.prepare(values), similarity)
        self._workers, self._weights_are_dear = engine.workers, self._evaluator.listed_cost > _DEAR
        numbers = np.arange(self.count, dtype=np.int32)
        self._rows = Rows(self._evaluator, numbers, np.column_stack([self.replicates, numbers]))
        self._search = plan_search(self._rows, engine)
        self._routes: dict[Route, None] = {}
        self.highest_key = similarity.highest_key
        if isinstance(similarity, Custom):
            self.highest_key = float(self.keys(numbers, numbers).max())

    @property
    def route(self) -> str:
        return "+".join(map(str, self._routes or [Route.FLOAT64]))

    @property
    def recall(self) -> float | None:
        return self._search.recall

    @cached_property
    def weighing(self) -> Finishing:
        finishing = self._evaluator.finishing
        return finishing.weighing(self._search.largest_distance() if finishing.is_distance else 1.0)

    def keys(self, sources: Ints, targets: Ints) -> Floats:
        return _evaluate(self._evaluator, sources, targets, self._evaluator.finishing, self._engine)

    def weights(self, sources: Ints, targets: Ints) -> Floats:
        return _evaluate(self._evaluator, sources, targets, self.weighing, self._engine)

    def row_sums(self) -> Floats:
        return self._search.row_sums(self.weighing)

    def settled_row_sums(self, rows: Ints) -> Floats:
        weighing = self.weighing

        def add_up(row: int) -> tuple[float, int]:
            others = np.flatnonzero(self.replicates != self.replicates[row])
            weights = self._evaluator.pairs(np.full(len(others), row), others, weighing)
            positive = weights[weights > 0]
            return positive.cumsum()[-1:].sum(), len(positive)  # Unlike sum, it has one order.

        return np.reshape(self._workers.run(add_up, [(row,) for row in rows]), (-1, 2)).T

    @cached_property
    def families(self) -> Ints:
        if self._evaluator.similarity.needs_shared_feature:
            return _linked_by_features(self._evaluator.values)
        return np.zeros(self.count, np.int32)

    def matrix(self) -> Floats:
        _allow_matrix(self.count, self.count)
        return pair_matrix(self._evaluator, None, self.weighing, self._engine.workers)

    def exactly_nearest(self, k: int) -> Neighbours:
        if self._search.exact is self._search:
            return self.nearest(k)
        return self._ask(self._search.exact, k, self._rows.numbers, np.full(self.count, LOWEST))

    def _top_k(self, k: int, queries: Ints, floors: Floats, apart: Ints | None) -> Neighbours:
        search = self._search
        if apart is not None:
            exclusions = np.column_stack([apart, self.replicates]).astype(np.int32)
            search = plan_search(replace(self._rows, exclusions=exclusions), self._engine).exact
        return self._ask(search, k, queries, floors)

    def _ask(self, search: Search, k: int, queries: Ints, floors: Floats) -> Neighbours:
        found = search.top_k(k, queries, floors)
        self._routes[search.route] = None
        return found

    def _above(self, floors: Floats, once: bool, most: float) -> Edges:
        found = self._search.above(floors, once, most)
        self._routes[self._search.route] = None
        return found


class NewPairs:
    """The pairs between fitted rows and new ones. A distance keeps the fitted rows' largest.

    Parameters
    ----------
    fitted, new
        Rows as ``FeaturePairs`` takes them, with the same features.
    similarity, engine
        As in ``FeaturePairs``. The search is always exact.

    Examples
    --------
    >>> import numpy as np
    >>> from simnet.engine import Engine, NewPairs
    >>> from simnet.similarity import Jaccard
    >>> NewPairs(np.array([[1.0], [8.0]]), np.array([[4.0]]), Jaccard(), Engine()).matrix()
    array([[0.25],
           [0.5 ]])
    """

    def __init__(self, fitted: Matrix, new: Matrix, similarity: Similarity, engine: Engine) -> None:
        self._split, self._engine = fitted.shape[0], engine
        self._evaluator = Evaluator(similarity.prepare(stacked(fitted, new)), similarity)

    @cached_property
    def _weighing(self) -> Finishing:
        evaluator, largest = self._evaluator, 1.0
        if evaluator.similarity.is_distance:
            fitted = Evaluator(evaluator.values[: self._split], evaluator.similarity)
            largest = plan_search(all_rows(fitted), self._engine).largest_distance()
        return evaluator.finishing.weighing(largest)

    def matrix(self) -> Floats:
        """The weights, with a row for each fitted row and a column for each new one."""
        _allow_matrix(self._split, self._evaluator.count - self._split)
        return pair_matrix(self._evaluator, self._split, self._weighing, self._engine.workers)

    def nearest(self, k: int) -> Neighbours:
        """Each new row's k best fitted rows."""
        queries = np.arange(self._split, self._evaluator.count, dtype=np.int32)
        search = plan_search(all_rows(self._evaluator, self._split), self._engine).exact
        return search.top_k(min(k, self._split), queries, np.full(len(queries), LOWEST))

    def weights(self, new: Ints, fitted: Ints) -> Floats:
        return _evaluate(self._evaluator, new + self._split, fitted, self._weighing, self._engine)


def _linked_by_features(values: Matrix) -> Ints:
    """Number the sets of rows that chains of shared non-zero features link. Empty rows are one."""
    from scipy.sparse.csgraph import connected_components

    count, width = values.shape
    filled: Any = values != 0
    if filled.sum(axis=0).max() == count:
        return np.zeros(count, np.int32)
    filled = csr_array(filled)
    lengths = np.diff(filled.indptr)
    firsts = np.where(lengths > 0, np.append(filled.indices, width)[filled.indptr[:-1]], width)
    ends = np.repeat(firsts, lengths), filled.indices
    links = csr_array((filled.data, ends), shape=(width + 1, width + 1))
    codes: Ints = connected_components(links, directed=False)[1][firsts]
    return codes


def _evaluate(
    evaluator: Evaluator, left: Ints, right: Ints, finishing: Finishing, engine: Engine
) -> Floats:
    out = np.empty(len(left))

    def fill(start: int, stop: int) -> None:
        out[start:stop] = evaluator.pairs(left[start:stop], right[start:stop], finishing)

    engine.workers.over_rows(fill, len(left), evaluator.listed_cost, "Weighing edges")
    return out


def _allow_matrix(height: int, width: int) -> None:
    require_memory(
        8 * height * width,
        f"A dense matrix of {height:,} x {width:,} similarities",
        "Use build_network, which keeps the strongest pairs and never holds the matrix.",
    )
