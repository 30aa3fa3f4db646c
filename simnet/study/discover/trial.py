"""Rank the choices without categories, by how well their communities come back."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simnet.community.scales.ranking import Rung, rank_rungs
from simnet.community.scales.resampling import Resampled
from simnet.core.types import Ints
from simnet.sparsification import Sparsifier
from simnet.study.grid import Cell, Choice, named
from simnet.study.networks import Builder, Spaces
from simnet.study.runner import Skipped, attempt, run_grid, sort_out


@dataclass(frozen=True, eq=False)
class Trial:
    """The resampled graph of each distinct choice, and their partitions, best first.

    ``scores`` gives every choice that of its best partition, and is in that order.
    """

    views: list[Resampled]
    rungs: list[Rung]
    scores: dict[Choice, float]
    skipped: pd.DataFrame

    @classmethod
    def of(
        cls,
        builder: Builder,
        rules: list[Sparsifier],
        description: str,
        says: Mapping[Cell, float] | None = None,
    ) -> "Trial":
        """``says`` weighs each cell's support for the partitions. By default they are equal."""
        cells = builder.grid.cells
        applied, skipped = sort_out(run_grid(builder, rules, _resampled, description))
        distinct = [(cell, rule) for cell, rule in applied if cells[cell] == cell]
        views = [applied[choice] for choice in distinct]
        weights = None if says is None else np.array([says[cell] for cell, _ in distinct])
        rungs = rank_rungs(views, weights, builder.engine.workers.threads)
        best: dict[Choice, float] = {}
        for rung in rungs:
            best.setdefault(distinct[rung.view], rung.score)
        scores = {
            (cell, rule): score
            for choice, score in best.items()
            for cell, rule in applied
            if (cells[cell], rule) == choice
        }
        return cls(views, rungs, scores, skipped)

    @property
    def best(self) -> Choice:
        return next(iter(self.scores))

    def ranking(self, score: str) -> pd.DataFrame:
        """The choices, best first, with their scores in a column of the given name."""
        return pd.DataFrame(named(choice) | {score: own} for choice, own in self.scores.items())

    def membership(self, rung: Rung) -> Ints:
        view = self.views[rung.view]
        return view.on_all_nodes(view.ladder.memberships[rung.place])


def _resampled(spaces: Spaces, rules: list[Sparsifier]) -> dict[Sparsifier, Resampled | Skipped]:
    def of(rule: Sparsifier) -> Resampled:
        engine, network = spaces.engine, spaces.network(rule)
        return Resampled.of(network.adjacency, engine.seed, engine.n_jobs, network.replicates)

    return {rule: attempt(of, rule) for rule in rules}
