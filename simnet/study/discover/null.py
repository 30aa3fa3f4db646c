"""Whether a table has communities: its modularity against that of null samples, which have none.

A null sample has the table's size, rank correlations, skews and ties, but a Gaussian copula and a
single peak in each feature. Shuffled columns would not do: they lose the correlations, which then
pass for communities, and keep any valley that shows in one feature.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from simnet.build.normalized import Normalized
from simnet.build.space import Space
from simnet.community.graph import WeightedGraph
from simnet.community.sweep import Candidate
from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.core.types import Floats, Ints
from simnet.engine import Engine
from simnet.normalization import SPN, Standard
from simnet.similarity import Coincidence, Manhattan
from simnet.sparsification import KNN
from simnet.study.discover.ladder import RESOLUTIONS, ladder
from simnet.study.grid import Cell
from simnet.study.neighbours import default_k

#: A choice that makes no communities of its own, as those do that compare centred signs.
PLAIN = Cell(Standard(), Manhattan())
#: Its counterpart for proportional features. Centring hides communities in sparse counts.
_PROPORTIONAL = Cell(SPN(), Coincidence(5, 1))
_NULL_SAMPLES, _FEWEST_ROWS, _MOST_FEATURES = 8, 6, 2000
# A gain, the fall in log(1 - modularity) from null samples to the table, counts from this size.
_LEAST_GAIN = 0.1
# Densities are estimated between knots this many rows apart.
_KNOT_ROWS = 8


@dataclass(frozen=True, eq=False)
class CommunityTest:
    """The test, on a table with no missing value. Rows that share a code are ``replicates``."""

    table: Table
    replicates: Ints | None
    engine: Engine
    _leads: dict[Cell, float] = field(init=False, default_factory=dict)

    def finds_communities(self, cell: Cell) -> bool:
        return self._lead(cell) > _LEAST_GAIN

    def finds_communities_in_any_view(self, best: Cell) -> bool:
        """Uneven depths make counts gain a little by ratios, so that view needs twice the gain."""
        found = self.finds_communities(PLAIN) or self.finds_communities(best)
        return found or self._lead(_PROPORTIONAL) > 2 * _LEAST_GAIN

    def hints_at_communities(self, rows: Ints) -> bool:
        """A milder test, for some rows that the choices already agree to divide."""
        gain, spread = self._gains(rows, PLAIN)
        return bool(np.any(gain > np.maximum(2 * spread, _LEAST_GAIN)))

    def _lead(self, cell: Cell) -> float:
        """The table's largest gain at any resolution, less three of its standard deviations."""
        if cell not in self._leads:
            gain, spread = self._gains(np.arange(len(self.table)), cell)
            self._leads[cell] = float(np.max(gain - 3 * spread))
        return self._leads[cell]

    def _gains(self, rows: Ints, cell: Cell) -> tuple[Floats, Floats]:
        """The mean gain over the null samples at each resolution, and its standard deviation."""
        if self.replicates is not None:
            # Replicates are clumps, and no evidence of communities, so one row stands for each
            # set. It is drawn at random, since the first rows of paired samples share a condition.
            rows = np.random.default_rng([self.engine.seed, 2]).permutation(rows)
            rows = np.sort(rows[np.unique(self.replicates[rows], return_index=True)[1]])
        table, nothing = varying(self.table[rows]), (np.zeros(1), np.zeros(1))
        if len(rows) < _FEWEST_ROWS or not table.features:
            return nothing
        try:
            own = self._losses(table, cell)
            gains = [
                self._losses(replace(table, values=values), cell) - own
                for values in _null_samples(np.asarray(table.values), self.engine.seed)
            ]
        except SimnetError:
            # A choice may not apply to the varying columns alone, or to a null sample.
            return nothing
        return np.mean(gains, axis=0), np.std(gains, axis=0, ddof=1)

    def _losses(self, table: Table, cell: Cell) -> Floats:
        space = Space(Normalized.of(table, cell.normalization), cell.similarity, self.engine)
        network = space.network(KNN(default_k(len(table))))
        graph = WeightedGraph.of(network)
        if not len(graph.weights):
            return np.zeros(len(RESOLUTIONS))
        found = [Candidate.of(graph, rung, 1.0) for rung in ladder(network, self.engine.seed)]
        losses: Floats = np.log([min(one.loss(level) for one in found) for level in RESOLUTIONS])
        return losses


def with_missing_drawn(table: Table, seed: int) -> Table:
    """Fill each missing value of a dense table with a random one of its column, if it has any.

    Medians would make a clump of the rows that lack the same features.
    """
    values = np.array(table.values)
    rows, columns = np.nonzero(np.isnan(values))
    known = len(values) - np.bincount(columns, minlength=values.shape[1])
    drawn = np.random.default_rng([seed, 3]).integers(np.maximum(known[columns], 1))
    values[rows, columns] = np.sort(values, axis=0)[drawn, columns]
    return replace(table, values=values)


def varying(table: Table) -> Table:
    """Make a table dense, without its constant columns. Of very many, keep the widest."""
    values = table.values
    spans = values.max(axis=0) / 2 - values.min(axis=0) / 2
    spans = spans if isinstance(spans, np.ndarray) else spans.toarray()
    widest = np.argsort(-spans, kind="stable")[:_MOST_FEATURES]
    columns = np.sort(widest[spans[widest] > 0])
    kept = values[:, columns]
    names = [table.features[column] for column in columns]
    return replace(
        table, values=kept if isinstance(kept, np.ndarray) else kept.toarray(), features=names
    )


def _null_samples(values: Floats, seed: int) -> Iterator[Floats]:
    from scipy.special import ndtr, ndtri

    count, rng = len(values), np.random.default_rng([seed, 1])
    scores = ndtri((pd.DataFrame(values).rank().to_numpy() - 0.5) / count)
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    _, spreads, axes = np.linalg.svd(scores, full_matrices=False)
    margins = np.column_stack([_one_peaked(column) for column in np.sort(values, axis=0).T])
    steps = np.diff(margins, axis=0)
    tied = np.pad(steps == 0, ((1, 1), (0, 0)))
    beside_tie = tied[:-2] | tied[2:]
    for _ in range(_NULL_SAMPLES):
        # A random rotation of the rows keeps every correlation exactly.
        noise = rng.normal(size=(count, len(spreads)))
        normal = (np.linalg.qr(noise - noise.mean(axis=0))[0] * spreads) @ axes
        places = ndtr(normal) * (count - 1)
        below = np.minimum(places.astype(int), count - 2), np.arange(values.shape[1])
        past = places - below[0]
        yield margins[below] + steps[below] * np.where(beside_tie[below], past.round(), past)


def _one_peaked(ordered: Floats) -> Floats:
    """Squeeze a sorted column wherever its density dips between two peaks. Ties stay ties."""
    knots = np.unique(np.append(ordered[::_KNOT_ROWS], ordered[-1]))
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    room = np.diff(knots) / np.diff(ranks)
    room = np.maximum(np.minimum.accumulate(room), np.minimum.accumulate(room[::-1])[::-1])
    squeezed = np.append(0, np.cumsum(room * np.diff(ranks)))
    # The value nearest to 0 stays put, since signs and ratios matter to some choices.
    fixed = np.clip(0, knots[0], knots[-1])
    squeezed += fixed - np.interp(fixed, knots, squeezed)
    return np.asarray(np.interp(ordered, knots, squeezed), dtype=float)
