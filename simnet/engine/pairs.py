"""All pairs of rows, as a complete weighted graph that sparsifiers question and nobody stores."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.memory import require_memory
from simnet.core.types import Floats, Ints, Sparse
from simnet.engine.edges import Edges, Neighbours, TooManyEdges
from simnet.engine.exact.finishing import LOWEST, Finishing
from simnet.engine.symmetric import symmetric_graph
from simnet.engine.workers import Workers

# The working memory of a search, and of the graph with its default communities or its layout.
_BYTES_PER_NEIGHBOUR, _BYTES_PER_EDGE = 48, 100
# A sample is sized to hold this many edges when the graph is just at the limit.
_EXPECTED_IN_SAMPLE = 1000


class Pairs(ABC):
    """The pairs among ``count`` rows, each with a key to rank it by and a weight.

    A key rises with the weight. It is the similarity before its last monotone step, such as the
    exponent, or minus the distance. Searches never give a pair of replicates, nor one whose
    similarity is 0 or less, except that the farthest pair under a distance comes with weight 0.

    Parameters
    ----------
    count
        The number of rows.
    replicates
        A code for each row, the same for replicates of one sample; None if there are none.
    max_edges
        A question whose answer would be a larger graph than this is refused.

    Attributes
    ----------
    highest_key
        The key of identical rows. A pair's distance is how far its key falls below this.

    Examples
    --------
    >>> import numpy as np
    >>> from simnet.engine import Engine, FeaturePairs
    >>> from simnet.similarity import Jaccard
    >>> pairs = FeaturePairs(np.array([[1.0], [2.0], [8.0]]), Jaccard(d=2), Engine())
    >>> sources, targets, keys = pairs.above(pairs.key_floor(0.2))
    >>> keys, pairs.weights(sources, targets)
    (array([0.5]), array([0.25]))
    """

    highest_key: float
    _workers = Workers(1)
    #: Whether computing a weight takes longer than fetching it from a far place in memory.
    _weights_are_dear = False

    def __init__(self, count: int, replicates: Ints | None, max_edges: int) -> None:
        self.count, self.max_edges = count, max_edges
        self.replicates = (
            np.arange(count, dtype=np.int32) if replicates is None else replicates.astype(np.int32)
        )
        self._nearest = Neighbours(np.empty((count, 0), np.int32), np.empty((count, 0)))

    @property
    @abstractmethod
    def route(self) -> str:
        """The routes that the searches so far have taken, joined by ``+``."""

    @property
    def recall(self) -> float | None:
        """The lowest recall that an approximate search has measured here."""
        return None

    @property
    @abstractmethod
    def weighing(self) -> Finishing:
        """How the engine turns keys into weights."""

    def key_floor(self, weights: Floats | float) -> Floats:
        """Keys just low enough that every pair with at least these weights reaches them."""
        return self.weighing.key_floor(np.asarray(weights))

    @property
    def distance_at_zero(self) -> float:
        """How far below the highest key a similarity reaches 0."""
        return self.weighing.largest if self.weighing.is_distance else self.highest_key

    @abstractmethod
    def keys(self, sources: Ints, targets: Ints) -> Floats:
        """The keys of listed pairs."""

    @abstractmethod
    def weights(self, sources: Ints, targets: Ints) -> Floats:
        """The weights of listed pairs."""

    @abstractmethod
    def row_sums(self) -> Floats:
        """Two lines: the sum of each row's positive weights, and their number."""

    def settled_row_sums(self, rows: Ints) -> Floats:
        """The same for a few rows, with last bits that depend on neither route nor processor."""
        return self.row_sums()[:, rows]

    @cached_property
    def families(self) -> Ints:
        """A code for each row. Rows with different codes are known to have no similarity."""
        return np.zeros(self.count, np.int32)

    @abstractmethod
    def matrix(self) -> Floats:
        """All weights as a dense matrix, those of replicates included."""

    @abstractmethod
    def _top_k(self, k: int, queries: Ints, floors: Floats, apart: Ints | None) -> Neighbours: ...

    @abstractmethod
    def _above(self, floors: Floats, once: bool, most: float) -> Edges: ...

    def graph(self, selected: Any) -> Sparse:
        """The symmetric weights of a boolean CSR array's pairs, given in either direction."""
        return symmetric_graph(selected, self.weights, self._weights_are_dear, self._workers)

    def nearest(self, k: int) -> Neighbours:
        """Each row's k best rows, or all others if there are fewer. One search serves smaller k."""
        k = min(k, self.count - 1)
        if k > self._nearest.rows.shape[1]:
            self.allow(self.count * k / 2, f"joining each row to {k:,} others")
            self._nearest = self.top_k(k, np.arange(self.count))
        return Neighbours(self._nearest.rows[:, :k], self._nearest.keys[:, :k])

    def exactly_nearest(self, k: int) -> Neighbours:
        """The same, even where the search is approximate."""
        return self.nearest(k)

    def top_k(
        self, k: int, queries: Ints, floors: Floats | float = LOWEST, *, apart: Ints | None = None
    ) -> Neighbours:
        """The k best rows of each ascending query, among those whose keys reach its floor.

        Rows with the same value in ``apart`` are left out too: with k = 1 and the components of a
        graph, this finds each row's nearest other component.
        """
        require_memory(
            len(queries) * k * _BYTES_PER_NEIGHBOUR, f"A search for {k:,} neighbours", "Lower k."
        )
        floors = np.maximum(np.broadcast_to(floors, len(queries)), LOWEST)
        return self._top_k(k, queries.astype(np.int32), floors, apart)

    def above(self, floors: Floats | float, *, most: float | None = None) -> Edges:
        """The pairs whose keys reach a floor: one for all, or their source's own.

        Under one floor, each pair comes once. More pairs than ``most`` raise TooManyEdges.
        """
        once = np.ndim(floors) == 0
        floors = np.maximum(np.broadcast_to(floors, self.count), LOWEST)
        if most is not None:
            return self._above(floors, once, most)
        expected = self._estimate(floors)
        self.allow(expected, "this sparsifier")
        try:
            return self._above(floors, once, self.max_edges * (1 if once else 2))
        except TooManyEdges:
            raise self._refusal("this sparsifier", "more") from None

    def sample(self, size: int) -> Edges:
        """Pairs drawn at random, always the same. Those that cannot be edges have key -inf."""
        rng = np.random.default_rng(0)
        sources = np.arange(size) * self.count // size
        targets = (sources + rng.integers(1, self.count, size)) % self.count
        keys = self.keys(sources, targets)
        keys[self.replicates[sources] == self.replicates[targets]] = -np.inf
        return Edges(sources, targets, keys)

    @property
    def n_pairs(self) -> int:
        """The number of pairs, each counted once."""
        return self.count * (self.count - 1) // 2

    def _estimate(self, floors: Floats) -> float:
        affordable = min(self.max_edges, 10_000_000)
        if self.n_pairs <= affordable:
            return 0
        size = min(_EXPECTED_IN_SAMPLE * self.n_pairs // self.max_edges, 4 * self.count) + 10_000
        sources, targets, keys = self.sample(size)
        hits = np.count_nonzero(keys >= np.minimum(floors[sources], floors[targets]))
        # Rounded down by the sample's error, so that a graph within the limit is not refused.
        return float(max(hits - 4 * np.sqrt(hits * (1 - hits / size)), 0) / size * self.n_pairs)

    def allow(self, edges: float, what: str) -> None:
        """Refuse a graph that is past the limit on edges, or would not fit in memory."""
        if edges > self.max_edges:
            raise self._refusal(what, f"about {float(f'{edges:.2g}'):,.0f}")
        require_memory(
            edges * _BYTES_PER_EDGE, "This graph", "Choose a sparser rule, such as knn:15."
        )

    def _refusal(self, what: str, edges: str) -> SimnetError:
        return SimnetError(
            f"The limit is {self.max_edges:,} edges, and {what} would give {edges}. Choose "
            "a sparser rule, such as knn:15 or degree:20, or raise max_edges."
        )
