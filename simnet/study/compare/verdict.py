"""The answer in two sentences: the winner against the usual choice, and what qualifies that."""

from dataclasses import dataclass

import pandas as pd

from simnet.core.errors import counted
from simnet.normalization import CLR, JPN, SPN, Chain, Standard, Total, Unchanged
from simnet.similarity import Cosine, Euclidean
from simnet.study.compare.drivers import ROW_TOTAL
from simnet.study.compare.jackknife import LEVEL, separation_interval
from simnet.study.compare.ranking import ChoiceRanking
from simnet.study.compare.replicates import ReplicateKey
from simnet.study.compare.scoring import Measured
from simnet.study.grid import Cell, Choice

USUAL = Cell(Standard(), Euclidean())
SIGNIFICANT = 0.05
_MOST_DRIVERS = 3
_SLIGHT = 0.01


@dataclass(frozen=True, eq=False)
class Evidence:
    """``usual`` has the winner's sparsifier. ``label`` and ``within`` are worded for a reader."""

    ranking: ChoiceRanking
    table: pd.DataFrame
    usual: Measured | None
    drivers: pd.DataFrame
    key: ReplicateKey | None
    in_runs: bool
    label: str
    within: str | None

    def verdict(self) -> str:
        ranking = self.ranking
        clauses: list[str | None]
        if ranking.p_value > SIGNIFICANT:
            answer, clauses = self._nothing(), [self._powerless()]
        elif ranking.score == "separation":
            answer = self._winner() + self._against_usual()
            clauses = [self._size(), "the winner depends on k" if ranking.better_at else None]
        else:
            answer = self._winner() + self._against_standard()
            clauses = ["this score cannot compare similarities" * (len(ranking.contests) > 1)]
        caveats = "; ".join(filter(None, [*clauses, self._other_drivers(), self._independence()]))
        return f"{answer}. {caveats[0].upper()}{caveats[1:]}."

    @property
    def _categories(self) -> str:
        inside = f" within {self.within}" if self.within else ""
        return f"the {len(self.ranking.design.names):,} categories of {self.label}{inside}"

    def _figure(self, score: float) -> str:
        """With a third decimal if the best and the usual score would else look the same."""
        best, usual = self.ranking.best.estimate.value, self.usual
        close = usual is not None and 1e-12 < abs(best - usual.estimate.value) < _SLIGHT
        return figure(score, close or 0.99 <= best < 1)

    @property
    def _score(self) -> str:
        best, name = self.table.iloc[0], self.ranking.score
        value, low, high = (self._figure(best[column]) for column in (name, "low", "high"))
        return (
            f"{name.replace('_', ' ')} {value} on {best['sparsifier']} graphs, "
            f"{LEVEL:.0%} interval {low} to {high}, p = {self.ranking.p_value:.2g}"
        )

    def _nothing(self) -> str:
        return (
            f"No choice was shown to separate {self._categories} better than chance; the highest "
            f"is {worded(self.ranking.choices[0][0])} ({self._score})"
        )

    def _powerless(self) -> str | None:
        least = self.ranking.least_p_value
        if least <= SIGNIFICANT:
            return None
        return f"the sample is too small for this test, whose p cannot fall below about {least:.1g}"

    def _winner(self) -> str:
        cell = self.ranking.choices[0][0]
        if len(self.table) == 1:
            return f"Under {worded(cell)}, {self._categories} differ ({self._score})"
        if len(self.ranking.contests) > 1:
            return (
                f"Under {cell.similarity}, the best normalization for {self._categories} is "
                f"{cell.normalization} ({self._score})"
            )
        return f"The best choice for {self._categories} is {worded(cell)} ({self._score})"

    def _against_usual(self) -> str:
        best, usual, tied = self.ranking.best, self.usual, self.ranking.tied
        ties = int(self.table["tied_with_best"].sum()) - 1
        company = f", tied with {counted(ties, 'other')}" * bool(ties)
        if usual is None:
            return f"{company}; the usual {worded(USUAL)} cannot apply here"
        if usual is best:
            return f", which is the usual choice{company}"
        rival = f"the usual {worded(USUAL)} ({self._figure(usual.estimate.value)})"
        if not tied(best.estimate, usual.estimate):
            slight = best.estimate.value < usual.estimate.value + _SLIGHT
            return f"{company}{' and' if ties else ','} {'just ' * slight}ahead of {rival}"
        if not tied(usual.estimate, best.estimate):
            return f", but {rival}, which was not in the grid, beats it"
        return f", but the data cannot tell it from {rival}"

    def _against_standard(self) -> str:
        contest = self.ranking.contests[0]
        usual = next((c for c in contest[1:] if c[0].normalization == USUAL.normalization), None)
        if usual is None:
            return ""
        relation = "tied with" if self.table["tied_with_best"][contest.index(usual)] else "ahead of"
        return f", {relation} the usual standard ({figure(self.ranking.value(usual))})"

    def _size(self) -> str | None:
        """Said only if the rows' size shapes the usual graph more than their categories do."""
        keeping = self.table[[not _removes_size(choice) for choice in self.ranking.choices]]
        usual = self.drivers.set_index("kind")["usual"]
        if keeping.empty or keeping["tied_with_best"].any() or ROW_TOTAL not in usual:
            return None
        if not usual[ROW_TOTAL] > usual["label"]:
            return None
        best = figure(keeping["separation"].max())
        return f"removing each row's overall size is what matters (no choice with it passes {best})"

    def _other_drivers(self) -> str | None:
        """Above an insignificant label, only a score that is clearly above chance is news."""
        ranking, floor = self.ranking, 0.0
        if ranking.p_value > SIGNIFICANT:
            complete = ranking.score != "separation"
            shown_graph = ranking.best.by_k[ranking.design.k] if complete else ranking.best.estimate
            floor = separation_interval(shown_graph, ranking.design)[1]
        stronger = self.drivers[self.drivers["beats_label"] & (self.drivers["separation"] > floor)]
        if stronger.empty:
            return None
        shown = stronger.head(_MOST_DRIVERS)
        names = [
            f"{'the row total' if kind == ROW_TOTAL else repr(name)} ({figure(score)})"
            for name, kind, score in zip(
                shown.index, shown["kind"], shown["separation"], strict=True
            )
        ]
        graph = "best graph" if self.ranking.score == "separation" else "best kNN graph"
        return f"the {graph} follows {joined(names)} more closely than {self.label}"

    def _independence(self) -> str:
        design, key = self.ranking.design, self.key
        taken = "rows were taken as independent"
        if design.replicates is not None:
            units = int((design.kinds >= 0).sum())
            taken = f"the {units:,} sampling units were taken as independent"
        if key is not None:
            what = "the first part of the ids" if key.column is None else repr(key.column)
            sign = f"{what} looks like a replicate key ({key.sets:,} sets)"
        elif self.in_runs:
            sign = "consecutive rows look like replicates"
        else:
            return taken
        return f"{taken}, but {sign}, which would inflate these figures unless given as group"


def worded(cell: Cell) -> str:
    name = str(cell.normalization)
    return f"{'no normalization' if name == 'none' else name} with {cell.similarity}"


def figure(score: float, fine: bool = False) -> str:
    digits = 3 if fine else 2
    return f"{round(score, digits) + 0:.{digits}f}"


def joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _removes_size(choice: Choice) -> bool:
    """Whether rows are rescaled while they are still in proportion to what was measured."""
    normalization, similarity = choice[0]
    steps = normalization.steps if isinstance(normalization, Chain) else (normalization,)
    reshaping = (step for step in steps if not isinstance(step, Unchanged | SPN | JPN))
    return isinstance(next(reshaping, similarity), Total | CLR | Cosine)
