"""Try every choice on the same rows, and rank the choices."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError, listing
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.engine import Engine
from simnet.sparsification import Sparsifier
from simnet.study.discovery.agreement import Ensemble
from simnet.study.discovery.ladder import RESOLUTIONS, ladder
from simnet.study.grid import Cell, Grid, run_grid
from simnet.study.runner import Skipped, attempt
from simnet.study.space import Space

_MOST_SCALES = 5
# Another scale is listed if it scores this share of the best one's score.
_LEAST_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Trial:
    """The ensemble of the distinct choices, the best of them, and the ranking of all."""

    ensemble: Ensemble
    cell: Cell
    rule: Sparsifier
    ranking: pd.DataFrame
    remarks: list[str]

    @classmethod
    def of(
        cls,
        table: Table,
        grid: Grid,
        rules: list[Sparsifier],
        engine: Engine,
        missing: str,
        groups: Ints | None,
    ) -> "Trial":
        work = partial(_ladders, rules, engine.seed)
        results = run_grid(table, grid, work, engine, missing, groups, "Discovering")
        ladders: dict[tuple[Cell, Sparsifier], Ints] = {}
        skipped: dict[str, list[str]] = {}
        for cell in grid.distinct:
            result = results[cell]
            found = [result] * len(rules) if isinstance(result, Skipped) else result
            for rule, rungs in zip(rules, found, strict=True):
                if isinstance(rungs, Skipped):
                    name = f"{cell.normalization} with {cell.similarity} and {rule}"
                    skipped.setdefault(rungs.reason, []).append(name)
                else:
                    ladders[cell, rule] = rungs
        if not ladders:
            raise SimnetError(f"No choice applies to this table. {next(iter(skipped))}")
        ensemble = Ensemble(list(ladders.values()))
        # Of choices that find the same best partition, the one that does best at other scales.
        merits = {
            choice: (-round(scores.max(), 12), -round(scores.mean(), 12))
            for choice, scores in zip(ladders, ensemble.scores, strict=True)
        }
        listed = [
            (merits[first, rule], cell, rule)
            for cell, first in grid.cells.items()
            for rule in rules
            if (first, rule) in merits
        ]
        listed.sort(key=lambda entry: entry[0])
        ranking = pd.DataFrame(
            [(*map(str, (*cell, rule)), -merit[0]) for merit, cell, rule in listed],
            columns=["normalization", "similarity", "sparsifier", "score"],
        )
        remarks = [f"Left out {listing(names, 2)}: {why}" for why, names in skipped.items()]
        return cls(ensemble, *listed[0][1:], ranking, remarks)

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


def _ladders(rules: list[Sparsifier], seed: int, space: Space, cell: Cell) -> list[Ints | Skipped]:
    return [attempt(ladder, attempt(space.network, rule), seed) for rule in rules]
