"""Rank the choices without categories, by how well the others reproduce their communities."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simnet.core.types import Ints
from simnet.sparsification import Sparsifier
from simnet.study.discover.agreement import Ensemble
from simnet.study.discover.ladder import RESOLUTIONS, ladder
from simnet.study.grid import Choice, named
from simnet.study.networks import Builder, Spaces
from simnet.study.runner import Skipped, attempt, run_grid, sort_out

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
    def of(cls, builder: Builder, rules: list[Sparsifier], description: str) -> "Trial":
        grid = builder.grid
        ladders, skipped = sort_out(run_grid(builder, rules, _ladders, description))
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


def _ladders(spaces: Spaces, rules: list[Sparsifier]) -> dict[Sparsifier, Ints | Skipped]:
    seed = spaces.engine.seed
    return {rule: attempt(ladder, attempt(spaces.network, rule), seed) for rule in rules}
