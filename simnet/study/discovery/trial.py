"""Try every choice on the same rows, and rank the choices."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from simnet.build.space import Space
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.engine import Engine
from simnet.sparsification import Sparsifier
from simnet.study.discovery.agreement import Ensemble
from simnet.study.discovery.ladder import RESOLUTIONS, ladder
from simnet.study.grid import Cell, Choice, Grid, named, run_grid, sort_out
from simnet.study.runner import Skipped, attempt

_MOST_SCALES = 5
# Another scale is listed if it scores this share of the best one's score.
_LEAST_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Trial:
    """The ensemble of the distinct choices, the scores of all, best first, and those skipped."""

    ensemble: Ensemble
    scores: dict[Choice, float]
    skipped: pd.DataFrame

    @classmethod
    def of(
        cls,
        table: Table,
        grid: Grid,
        rules: list[Sparsifier],
        engine: Engine,
        missing: str,
        groups: Ints | None,
        description: str,
    ) -> "Trial":
        work = partial(_ladders, rules, engine.seed)
        results = run_grid(table, grid, work, engine, missing, groups, description)
        ladders, skipped = sort_out(
            {
                (cell, rule): result if isinstance(result, Skipped) else result[rule]
                for cell, result in results.items()
                for rule in rules
            }
        )
        distinct = [(cell, rule) for cell, rule in ladders if grid.cells[cell] == cell]
        ensemble = Ensemble([ladders[choice] for choice in distinct])
        # Of choices that find the same best partition, the one that does best at other scales.
        merits = {
            choice: (round(float(scores.max()), 12), round(float(scores.mean()), 12))
            for choice, scores in zip(distinct, ensemble.scores, strict=True)
        }
        merits = {(cell, rule): merits[grid.cells[cell], rule] for cell, rule in ladders}
        order = sorted(merits, key=merits.__getitem__, reverse=True)
        return cls(ensemble, {choice: merits[choice][0] for choice in order}, skipped)

    @property
    def best(self) -> Choice:
        return next(iter(self.scores))

    def ranking(self, score: str) -> pd.DataFrame:
        """The choices, best first, with their scores in a column of the given name."""
        return pd.DataFrame(named(choice) | {score: own} for choice, own in self.scores.items())

    def scales(self) -> list[tuple[Ints, float]]:
        """The best partition of each number of communities, best first, and its relative score."""
        scores, memberships = self.ensemble.scores.ravel(), self.ensemble.memberships
        if not scores.any():
            return [(memberships[len(RESOLUTIONS) - 1], 1.0)]
        order = np.argsort(-scores, kind="stable")
        firsts = order[np.sort(np.unique(memberships.max(axis=1)[order], return_index=True)[1])]
        shares = scores / scores.max()
        stable = firsts[shares[firsts] >= _LEAST_SHARE][:_MOST_SCALES]
        return [(memberships[index], float(shares[index])) for index in stable]


def _ladders(
    rules: list[Sparsifier], seed: int, space: Space, cell: Cell
) -> dict[Sparsifier, Ints | Skipped]:
    return {rule: attempt(ladder, attempt(space.network, rule), seed) for rule in rules}
