"""The answer in words: the winner against the usual choice, then whatever qualifies it."""

from dataclasses import dataclass

import pandas as pd

from simnet.core.errors import counted
from simnet.core.findings import REPORTED_K
from simnet.normalization import CLR, Chain, Standard, Total
from simnet.similarity import Cosine, Euclidean
from simnet.study.comparison.drivers import ROW_TOTAL
from simnet.study.comparison.graphs import Choice
from simnet.study.comparison.jackknife import LEVEL
from simnet.study.comparison.ranking import Ranking
from simnet.study.comparison.replicates import ReplicateKey, Runs
from simnet.study.comparison.scoring import Measured
from simnet.study.grid import Cell

USUAL = Cell(Standard(), Euclidean())
SIGNIFICANT = 0.05
_MOST_DRIVERS = 3
_SLIGHT = 0.01


@dataclass(frozen=True, eq=False)
class Evidence:
    """``usual`` has the winner's sparsifier. ``label`` and ``within`` are worded for a reader."""

    ranking: Ranking
    table: pd.DataFrame
    usual: Measured | None
    drivers: pd.DataFrame
    key: ReplicateKey | None
    runs: Runs | None
    label: str
    within: str | None

    def verdict(self) -> str:
        ranking = self.ranking
        sentences: list[str | None]
        if ranking.p_value > SIGNIFICANT:
            sentences = [self._nothing()]
        elif ranking.score == "separation":
            sentences = [self._winner(), self._against_usual(), self._size(), self._other_k()]
        else:
            sentences = [self._winner(), self._against_standard()]
        return " ".join(filter(None, [*sentences, self._other_drivers(), self._independence()]))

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
            f"{name.replace('_', ' ')} {value} on {best['sparsifier']} graphs "
            f"({LEVEL:.0%} interval {low} to {high}"
        )

    @property
    def _p(self) -> str:
        return f"p = {self.ranking.p_value:.2g}"

    def _nothing(self) -> str:
        beside = ""
        if self.usual and self.usual is not self.ranking.best:
            beside = (
                f", and the usual {worded(USUAL)} has {self._figure(self.usual.estimate.value)}"
            )
        return (
            f"No choice was shown to separate {self._categories} better than chance ({self._p}). "
            f"The highest, {worded(self.ranking.choices[0][0])}, has {self._score})"
            f"{beside if self.ranking.score == 'separation' else ''}."
        )

    def _winner(self) -> str:
        choice, score = worded(self.ranking.choices[0][0]), f"{self._score}; {self._p})"
        if len(self.table) == 1:
            return f"Under {choice}, {self._categories} have {score}."
        if len(self.ranking.contests) > 1:
            normalization, similarity = self.ranking.choices[0][0]
            return (
                f"Under {similarity}, the best normalization for {self._categories} is "
                f"{normalization}: {score}."
            )
        return f"The best choice for {self._categories} is {choice}: {score}."

    def _against_usual(self) -> str:
        best, usual, tied = self.ranking.best, self.usual, self.ranking.tied
        ties = int(self.table["tied_with_best"].sum()) - 1
        company = f"; {counted(ties, 'other choice is', 'other choices are')} tied with the best"
        if usual is None:
            return f"The usual {worded(USUAL)} cannot apply here{company * bool(ties)}."
        if usual is best:
            return f"That is the usual choice{company * bool(ties)}."
        rival = f"usual {worded(USUAL)} ({self._figure(usual.estimate.value)})"
        if not tied(best.estimate, usual.estimate):
            slight = f", but by less than {_SLIGHT}" * (
                best.estimate.value < usual.estimate.value + _SLIGHT
            )
            return f"It beats the {rival}{slight}{company * bool(ties)}."
        if not tied(usual.estimate, best.estimate):
            return f"The {rival}, which was not in the grid, beats it."
        return f"The {rival} is tied with it: the data cannot tell the two apart."

    def _against_standard(self) -> str:
        contest = self.ranking.contests[0]
        usual = next((c for c in contest[1:] if c[0].normalization == USUAL.normalization), None)
        sentences = []
        if usual is not None:
            relation = (
                "tied with" if self.table["tied_with_best"][contest.index(usual)] else "behind"
            )
            score = figure(self.ranking.value(usual))
            sentences += [f"The usual standard ({score}) is {relation} it."]
        if others := [contest[0] for contest in self.ranking.contests[1:]]:
            winners = _joined([f"{worded(c[0])} ({figure(self.ranking.value(c))})" for c in others])
            sentences += [
                "This score cannot compare similarities, so each is ranked apart; the other "
                f"{'winners are' if len(others) > 1 else 'winner is'} {winners}."
            ]
        return " ".join(sentences)

    def _size(self) -> str | None:
        """Said only if the rows' size shapes the usual graph more than their categories do."""
        keeping = self.table[[not _removes_size(choice) for choice in self.ranking.choices]]
        usual = self.drivers.set_index("kind")["usual"]
        if keeping.empty or keeping["tied_with_best"].any() or ROW_TOTAL not in usual:
            return None
        if not usual[ROW_TOTAL] > usual["label"]:
            return None
        return (
            "Removing each row's overall size is what matters: the best choice that keeps it "
            f"scores {figure(keeping['separation'].max())}."
        )

    def _other_k(self) -> str | None:
        ranking, changes = self.ranking, dict[str, list[str]]()
        for k in REPORTED_K:
            winner = ranking.winner_at(k)
            if not ranking.tied(ranking.measured[winner].by_k[k], ranking.best.by_k[k]):
                changes.setdefault(worded(winner[0]), []).append(str(k))
        clauses = [f"{name} is better at k = {' and '.join(ks)}" for name, ks in changes.items()]
        return f"The winner depends on k: {', and '.join(clauses)}." if clauses else None

    def _other_drivers(self) -> str | None:
        """Above an insignificant label, only a score that is clearly above chance is news."""
        floor = self.table["high"].iloc[0] if self.ranking.p_value > SIGNIFICANT else 0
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
        return f"The {graph} follows {_joined(names)} more closely than {self.label}."

    def _independence(self) -> str:
        design, key = self.ranking.design, self.key
        taken = "Rows were taken as independent"
        if design.groups is not None:
            taken = f"The {int((design.kinds >= 0).sum()):,} groups were taken as independent"
        if key is not None:
            what = "the first part of the ids" if key.column is None else repr(key.column)
            return (
                f"{taken}, but {what} looks like a replicate key ({key.groups:,} groups, each "
                "inside one category); if it is, these figures are too good, so give it as group."
            )
        if self.runs is not None:
            return (
                f"{taken}, but consecutive rows look like replicates ({self.runs.joined:.0%} are "
                f"joined, against {self.runs.expected:.0%} by chance); if they are, these figures "
                "are too good, so give group."
            )
        return f"{taken}."


def worded(cell: Cell) -> str:
    name = str(cell.normalization)
    return f"{'no normalization' if name == 'none' else name} with {cell.similarity}"


def figure(score: float, fine: bool = False) -> str:
    digits = 3 if fine else 2
    return f"{round(score, digits) + 0:.{digits}f}"


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _removes_size(choice: Choice) -> bool:
    normalization, similarity = choice[0]
    steps = normalization.steps if isinstance(normalization, Chain) else (normalization,)
    return any(isinstance(step, Total | CLR) for step in steps) or isinstance(similarity, Cosine)
