"""Whether a table has communities: its modularity against that of null samples, which have none."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from simnet.build.normalized import Normalized
from simnet.build.space import Space
from simnet.community.scales.csr import from_adjacency
from simnet.community.scales.ladder import Ladder
from simnet.community.scales.resampling import run_all
from simnet.core.errors import SimnetError
from simnet.core.matrices import as_dense
from simnet.core.table import Table
from simnet.core.types import Floats, Ints
from simnet.engine import Engine
from simnet.sparsification import KNN
from simnet.study.discover.null import null_sampler
from simnet.study.discover.sample import first_copies
from simnet.study.grid import Cell
from simnet.study.neighbours import default_k

#: A table has communities from this much evidence. Within ``MARGIN`` of it, that is borderline.
ENOUGH, MARGIN = 2.5, 0.5
_NULL_SAMPLES, _FEWEST_ROWS, _MOST_FEATURES = 16, 6, 2000
_RESOLUTIONS = np.geomspace(1 / 8, 8, 13)
# Added to the null samples' standard deviation, since no null model fits a large table exactly.
_MISFIT = 0.02
# Counts are thinned to the total that all but this share of the rows reach.
_SHALLOW = 0.1


@dataclass(frozen=True, eq=False)
class CommunityTest:
    """The test, on rows whose missing values are not filled.

    Attributes
    ----------
    replicates
        A code for each row. Replicates are clumps, and no evidence, so one row stands for each set.
    counts
        Whether the values are counts, whose noise grows with a row's total.
    """

    table: Table
    replicates: Ints | None
    counts: bool
    engine: Engine

    def evidence(self, cells: list[Cell]) -> dict[Cell, float]:
        """By how many standard deviations the rows divide better than null samples, in each view.

        The measure is ``log(1 - modularity)``, at the resolution where that gives the most.
        """
        rng, cells = np.random.default_rng([self.engine.seed, 1]), list(dict.fromkeys(cells))
        table = self._independent(rng)
        if len(table) < _FEWEST_ROWS or not table.features:
            return dict.fromkeys(cells, 0.0)
        values = np.asarray(table.values)
        draw = null_sampler(values, rng)
        levels = [name for own in table.codings if own.kind == "nominal" for name in own.features]
        nominal = np.isin(table.features, levels)

        def of_null(rng: np.random.Generator) -> Floats:
            drawn = draw(rng)
            # A row has one level of a nominal column, which a copula would not keep.
            drawn[:, nominal] = rng.permutation(values[:, nominal])
            return self._losses(replace(table, values=drawn), cells)

        runs = [partial(of_null, one) for one in rng.spawn(_NULL_SAMPLES)]
        own, *null = run_all([partial(self._losses, table, cells), *runs], self.engine.n_jobs)
        gains = (np.mean(null, axis=0) - own) / (np.std(null, axis=0, ddof=1) + _MISFIT)
        return dict(zip(cells, np.nan_to_num(gains.max(axis=1)).tolist(), strict=True))

    def _independent(self, rng: np.random.Generator) -> Table:
        """The rows as a dense table, without what makes clumps that are no communities."""
        rows = np.arange(len(self.table))
        if self.replicates is not None:
            # The rows are in random order, so paired samples give either condition.
            rows = np.sort(np.unique(self.replicates, return_index=True)[1])
        values = self.table.values[np.setdiff1d(rows, repeated_rows(self.table))]
        used = np.bincount(values.nonzero()[1], minlength=values.shape[1])
        columns = np.sort(np.argsort(-used, kind="stable")[:_MOST_FEATURES])
        values = values[:, columns]
        dense = _with_missing_drawn(as_dense(values), rng)
        if self.counts:
            dense = _at_equal_depth(dense, rng)
        varies = np.flatnonzero((dense != dense[:1]).any(axis=0))
        names = [self.table.features[column] for column in columns[varies]]
        return replace(self.table[: len(dense)], values=dense[:, varies], features=names)

    def _losses(self, table: Table, cells: list[Cell]) -> Floats:
        engine, rule = replace(self.engine, n_jobs=1), KNN(default_k(len(table)))
        normalized = cache(partial(Normalized.of, table))
        losses = np.full((len(cells), len(_RESOLUTIONS)), np.nan)
        for place, (normalization, similarity) in enumerate(cells):
            # A view may not apply to the varying columns alone, or to a null sample.
            with suppress(SimnetError):
                space = Space(normalized(normalization), similarity, engine)
                graph = from_adjacency(rule.apply(space.pairs))
                if graph.offsets[-1]:
                    least = Ladder.of(graph, engine.seed).losses(_RESOLUTIONS).min(axis=0)
                    losses[place] = np.log(least)
        return losses


def repeated_rows(table: Table) -> Ints:
    """The rows that repeat an earlier one, where chance does not explain that.

    Ratings coincide by chance. Measurements do not, so their copies are one row entered again.
    """
    firsts = first_copies(table)
    repeated = np.flatnonzero(firsts != np.arange(len(table)))
    distinct = table.values[np.unique(firsts)]
    pairs = math.comb(distinct.shape[0], 2)
    # How many pairs of rows would be equal if the columns were independent.
    expected = float(math.comb(len(table), 2))
    for column in range(min(len(table.features), _MOST_FEATURES) if pairs and len(repeated) else 0):
        ties = pd.Series(as_dense(distinct[:, [column]]).ravel()).value_counts(dropna=False)
        expected *= (ties * (ties - 1)).sum() / 2 / pairs
        if expected < 1:
            return repeated
    return repeated[:0]


def _with_missing_drawn(values: Floats, rng: np.random.Generator) -> Floats:
    """Fill each missing value with a random one of its column. Any cleverer way makes clumps."""
    rows, columns = np.nonzero(np.isnan(values))
    known = len(values) - np.bincount(columns, minlength=values.shape[1])
    drawn = rng.integers(np.maximum(known[columns], 1))
    filled = values.copy()
    filled[rows, columns] = np.nan_to_num(np.sort(values, axis=0)[drawn, columns])
    return filled


def _at_equal_depth(counts: Floats, rng: np.random.Generator) -> Floats:
    """Thin each row's counts to one expected total, and leave out the rows below it."""
    totals = counts.sum(axis=1)
    if not totals.any():
        return counts
    depth = np.quantile(totals[totals > 0], _SHALLOW, method="lower")
    deep = totals >= depth
    return np.asarray(
        rng.binomial(counts[deep].astype(np.int64), depth / totals[deep, None]), float
    )
