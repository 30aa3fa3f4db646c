"""Pairs under a normalization that learns from labels, each measured without its own rows' labels.

The rows are dealt to nine folds, set out as a 3 x 3 square. Its twelve *lines* are its rows, its
columns and its diagonals, which wrap around, and any two folds lie on exactly one. So the pairs on
each line are measured with what was learnt from the other two thirds, and no pair is missed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from simnet.core.errors import SimnetError
from simnet.core.types import Array, Ints, Matrix
from simnet.engine import Engine, FeaturePairs, Neighbours, Pairs, StoredPairs
from simnet.normalization import Chain, Normalization, Unchanged
from simnet.normalization.base import Columns
from simnet.similarity import Precomputed, Similarity
from simnet.study.grid import steps_of

#: A row's fold is its turn modulo 9, and its half is its turn modulo 2.
TURNS = 18
# More rows than this teach little more.
_MOST_ROWS = 10_000
# A rule that may keep any pair needs them all at once.
_MOST_ROWS_FOR_ALL_PAIRS = 3000


def split(normalization: Normalization) -> tuple[Normalization, Normalization]:
    """The steps before the first that learns, and the rest."""
    steps = steps_of(normalization)
    first = next(at for at, step in enumerate(steps) if step.learns)
    return Chain(steps[:first] or (Unchanged(),)), Chain(steps[first:])


@dataclass(frozen=True, eq=False)
class Learner:
    """Rows after the steps that need no labels, and the steps that remain."""

    values: Matrix
    features: list[str]
    steps: Normalization
    codes: Ints
    turns: Ints
    replicates: Ints | None

    def taught(self, teachers: Array, rows: Ints) -> Matrix:
        """Some rows, normalized by what the rows in a mask teach."""
        chosen = np.flatnonzero(teachers)
        if len(chosen) < 2:
            return self.values[rows]
        chosen = chosen[:: 1 + len(chosen) // _MOST_ROWS]
        columns = Columns(self.features, categories=self.codes[chosen])
        return self.steps.fit(self.values[chosen], columns).transform(self.values[rows])

    def _pairs(
        self, teachers: Array, rows: Ints, similarity: Similarity, engine: Engine
    ) -> FeaturePairs:
        replicates = None if self.replicates is None else self.replicates[rows]
        return FeaturePairs(self.taught(teachers, rows), similarity, engine, replicates)

    def nearest_for_half(
        self, half: int, k: int, queries: Ints, similarity: Similarity, engine: Engine
    ) -> Ints:
        """The neighbours of some rows of one half, by what the other half teaches."""
        # Among a few thousand rows, the test has all the power that it needs.
        rows = np.union1d(queries, np.arange(0, len(self.codes), 1 + len(self.codes) // _MOST_ROWS))
        pairs = self._pairs(self.turns % 2 != half, rows, similarity, engine)
        near = pairs.top_k(min(k, len(rows) - 1), rows.searchsorted(queries)).rows
        return np.where(near >= 0, rows[near], -1)

    def nearest_among_many(
        self, k: int, queries: Ints, similarity: Similarity, engine: Engine
    ) -> Ints:
        """The neighbours of a sample of a large table, which can spare the few rows that teach."""
        count = len(self.codes)
        spared = np.random.default_rng(0).random(count) < min(2 * _MOST_ROWS / count, 0.2)
        found = np.full((len(queries), k), -1)
        for half in range(2):
            teachers, asking = spared & (self.turns % 2 != half), self.turns[queries] % 2 == half
            rows = np.flatnonzero(~teachers)
            if asking.any() and len(rows) > 1:
                pairs = self._pairs(teachers, rows, similarity, engine)
                near = pairs.top_k(min(k, len(rows) - 1), rows.searchsorted(queries[asking])).rows
                found[asking, : near.shape[1]] = np.where(near >= 0, rows[near], -1)
        return found

    def nearest(self, k: int, queries: Ints, similarity: Similarity, engine: Engine) -> Neighbours:
        """The k best rows of each query, over the four lines that it lies on."""
        folds, k = self.turns % 9, min(k, len(self.codes) - 1)
        found, keys = [], []
        for direction, lines in enumerate(_directions(folds)):
            most = min(k, int(np.bincount(lines).max()))
            rows, best = np.full((len(queries), most), -1), np.full((len(queries), most), -np.inf)
            for line in range(3):
                members, asking = np.flatnonzero(lines == line), lines[queries] == line
                if len(members) > 1 and asking.any():
                    pairs = self._pairs(lines != line, members, similarity, engine)
                    count = min(most, len(members) - 1)
                    near = pairs.top_k(count, members.searchsorted(queries[asking]))
                    rows[asking, :count], best[asking, :count] = members[near.rows], near.keys
            # A pair within one fold lies on four lines, and the first speaks for it.
            if direction:
                best[folds[rows] == folds[queries, None]] = -np.inf
            found.append(rows)
            keys.append(best)
        rows, best = np.hstack(found), np.hstack(keys)
        order = np.argsort(-best, axis=1, kind="stable")[:, :k]
        rows, best = (np.take_along_axis(own, order, axis=1) for own in (rows, best))
        return Neighbours(np.where(best > -np.inf, rows, -1), best)

    def stored(self, k: int | None, similarity: Similarity, engine: Engine) -> Pairs:
        """Each row's k best pairs, or all for None."""
        count = len(self.codes)
        if k is None and count > _MOST_ROWS_FOR_ALL_PAIRS:
            raise SimnetError(
                f"Above {_MOST_ROWS_FOR_ALL_PAIRS:,} rows, a step that learns from labels is "
                "scored only on graphs of neighbours. Choose knn, mutual-knn or snn."
            )
        everyone = np.arange(count)
        sources, targets, keys = self.nearest(k or count, everyone, similarity, engine).edges(
            everyone
        )
        if similarity.is_distance:
            taught = self._pairs(np.ones(count, bool), everyone, similarity, engine)
            largest = max(taught.distance_at_zero, -keys.min(initial=0) * (1 + 1e-9))
            keys = 1 + keys / (largest or 1.0)
        chosen = csr_array((keys, (sources, targets)), shape=(count, count))
        matrix = csr_array(chosen.maximum(chosen.T))
        method = Precomputed(similarity.constants.d)
        return StoredPairs(matrix, method, engine.max_edges, self.replicates)


def _directions(folds: Ints) -> Iterator[Ints]:
    """For each of the four directions, the line of each row."""
    across, down = np.divmod(np.arange(9), 3)
    for lines in (across, down, across + down, across + 2 * down):
        yield (lines % 3)[folds]
