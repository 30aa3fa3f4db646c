"""The pairs in a matrix that the user already has: similarities, distances or a graph's weights."""

from collections.abc import Iterator

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.memory import require_memory
from simnet.core.threads import blocks
from simnet.core.types import Floats, Ints, Matrix
from simnet.engine.compiling import engine_kernel
from simnet.engine.edges import Edges, Neighbours, TooManyEdges
from simnet.engine.exact.finishing import Finishing, finish
from simnet.engine.exact.ranking import enter_pairs, no_best_rows
from simnet.engine.pairs import Pairs
from simnet.engine.routes import Route
from simnet.similarity import Precomputed

_ENTRIES_AT_ONCE = 2**20


@engine_kernel
def _finish(main: Floats, factor: Floats, finishing: Finishing) -> bool:
    return finish(main, factor, len(main), finishing)


class StoredPairs(Pairs):
    """The pairs in a matrix, less its diagonal and any pair that a sparse one does not store.

    Parameters
    ----------
    matrix
        A symmetric float64 matrix, dense or CSR.
    method
        Whether it holds similarities or distances, and the exponent.
    max_edges, replicates
        As in ``Pairs``.

    Examples
    --------
    >>> import numpy as np
    >>> from simnet.engine import StoredPairs
    >>> from simnet.similarity import Precomputed
    >>> matrix = np.array([[1, 0.9, 0.2], [0.9, 1, 0.4], [0.2, 0.4, 1]])
    >>> StoredPairs(matrix, Precomputed(), 100).above(0.3).keys
    array([0.9, 0.4])
    """

    def __init__(
        self, matrix: Matrix, method: Precomputed, max_edges: int, replicates: Ints | None = None
    ) -> None:
        super().__init__(matrix.shape[0], replicates, max_edges)
        self._matrix = matrix
        self._method = method
        self._largest = float(self._matrix.max())
        self.highest_key = 0.0 if method.is_distance else max(1.0, self._largest)

    @property
    def route(self) -> str:
        return str(Route.STORED)

    @property
    def weighing(self) -> Finishing:
        return Finishing.of(self._method).weighing(self._largest)

    def keys(self, sources: Ints, targets: Ints) -> Floats:
        entries = self._entries_at(sources, targets)
        unstored = (entries == 0) & (not isinstance(self._matrix, np.ndarray))
        return np.where(unstored, -np.inf, self._keys_of(entries))

    def weights(self, sources: Ints, targets: Ints) -> Floats:
        return self._weights_of(self._entries_at(sources, targets))

    def row_sums(self) -> Floats:
        totals = np.zeros((2, self.count))
        for sources, _, keys in self._each_part(np.arange(self.count)):
            weights = self._weights_of(np.abs(keys))
            totals += [np.bincount(sources, line, self.count) for line in (weights, weights > 0)]
        return totals

    def matrix(self) -> Floats:
        if isinstance(self._matrix, np.ndarray):
            return self._weights_of(self._matrix.ravel()).reshape(self._matrix.shape)
        require_memory(8 * self.count**2, "This matrix made dense", "Choose another sparsifier.")
        weighted = self._matrix.copy()
        weighted.data = self._weights_of(weighted.data)
        return weighted.toarray()

    def _top_k(self, k: int, queries: Ints, floors: Floats, apart: Ints | None) -> Neighbours:
        best = no_best_rows(queries, floors, k, np.arange(self.count), self._workers)
        slot_of = np.empty(self.count, np.int32)
        slot_of[queries] = np.arange(len(queries))
        for part in self._each_part(queries):
            if apart is not None:
                part = part.only(apart[part.sources] != apart[part.targets])
            enter_pairs(best, slot_of, part.sources, part.targets, part.keys)
        return best.neighbours

    def _above(self, floors: Floats, once: bool, most: float) -> Edges:
        parts = []
        for part in self._each_part(np.arange(self.count)):
            reached = part.keys >= floors[part.sources]
            parts += [part.only(reached & (part.sources < part.targets) if once else reached)]
            if sum(len(kept.keys) for kept in parts) > most:
                raise TooManyEdges
        return Edges.joined(parts)

    def _each_part(self, queries: Ints) -> Iterator[Edges]:
        at_once = 1 + _ENTRIES_AT_ONCE * self.count // max(self._matrix.size, 1)
        for start, stop in blocks(len(queries), at_once):
            rows = queries[start:stop]
            part = self._matrix[rows]
            targets: Ints
            if isinstance(part, np.ndarray):
                lengths, entries = np.full(len(rows), self.count), part.ravel()
                targets = np.tile(np.arange(self.count), len(rows))
            else:
                lengths, targets, entries = np.diff(part.indptr), part.indices, part.data
            edges = Edges(np.repeat(rows, lengths), targets, self._keys_of(entries))
            yield edges.only(
                (edges.keys > -np.inf)
                & (self.replicates[edges.sources] != self.replicates[targets])
            )

    def _entries_at(self, sources: Ints, targets: Ints) -> Floats:
        return np.asarray(self._matrix[sources, targets]) if len(sources) else np.empty(0)

    def _keys_of(self, entries: Floats) -> Floats:
        return -entries if self._method.is_distance else np.where(entries > 0, entries, -np.inf)

    def _weights_of(self, entries: Floats) -> Floats:
        weights = entries.astype(np.float64)
        for start, stop in blocks(len(weights), _ENTRIES_AT_ONCE):
            if not _finish(weights[start:stop], np.ones(stop - start), self.weighing):
                raise SimnetError(f"{self._method} overflows on this matrix. Lower its exponent.")
        return weights
