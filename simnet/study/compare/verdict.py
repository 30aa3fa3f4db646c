"""The answer in up to three sentences: the winner, its main caution, and how rows were sampled."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from simnet.core.errors import counted, in_words
from simnet.normalization import CLR, JPN, SPN, Hellinger, Standard, Total, Unchanged
from simnet.similarity import Cosine, Euclidean
from simnet.study.compare.depth import SUSPECT
from simnet.study.compare.drivers import ROW_TOTAL
from simnet.study.compare.jackknife import LEVEL, Estimate, separation_interval
from simnet.study.compare.plan import BY_ORDER, Plan
from simnet.study.compare.ranking import ChoiceRanking
from simnet.study.grid import Cell, Choice, steps_of
from simnet.study.matrices import NamedMatrix

USUAL = Cell(Standard(), Euclidean())
SIGNIFICANT = 0.05
_MOST_DRIVERS = 3
_SLIGHT, _LUCKY = 0.01, 0.03


@dataclass(frozen=True, eq=False)
class Evidence:
    """``usual`` has the winner's sparsifier, or as many edges if that depends on the scale."""

    plan: Plan
    ranking: ChoiceRanking
    table: pd.DataFrame
    usual: Estimate | None
    drivers: pd.DataFrame
    settings: dict[str, Any]

    def verdict(self) -> tuple[str, list[str]]:
        """The verdict, and the cautions that it has no room for."""
        ranking, plan = self.ranking, self.plan
        columns, row_total = self._driven_by("column"), self._driven_by(ROW_TOTAL)
        if not ranking.best.can_win:
            answer = "No choice wins, since every graph is mostly lone nodes"
            cautions = ["a lower threshold or a rule such as knn:15 joins more rows", columns]
        elif self._is_chance:
            answer, cautions = self._nothing(), [self._powerless(), columns]
        elif ranking.score == "separation":
            answer = self._winner() + self._against_usual()
            by_k = "the winner depends on k" if ranking.better_at else None
            cautions = [self._by_density(), columns, self._size(), by_k, self._luck()]
        else:
            answer = self._winner() + self._against_standard()
            several = len(ranking.contests) > 1
            cautions = [columns, "this score cannot compare similarities" if several else None]
        sampling, totals = self._independence(), self._totals()
        if plan.no_test or plan.coarser:
            cautions.insert(0, totals)
        elif totals:
            sampling += f", and {totals}"
        said = [_sentence(caution) for caution in [*cautions, row_total] if caution]
        return " ".join([_sentence(answer), *said[:1], _sentence(sampling)]), said[1:]

    @property
    def _is_chance(self) -> bool:
        return not self.plan.no_test and self.ranking.p_value > SIGNIFICANT

    @property
    def _label(self) -> str:
        name = self.plan.builder.table.label_name
        return "the label" if name is None else repr(name)

    @property
    def _categories(self) -> str:
        within = self.settings["within"]
        inside = f" within {within!r}" if isinstance(within, str) else " within strata"
        count = len(self.ranking.design.names)
        return f"the {count:,} categories of {self._label}{inside * (within is not None)}"

    def _figure(self, score: float) -> str:
        """With a third decimal if the best and the usual score would else look the same."""
        best, usual = self.ranking.best.estimate.value, self.usual
        close = usual is not None and 1e-12 < abs(best - usual.value) < _SLIGHT
        return figure(score, close or 0.99 <= best < 1)

    @property
    def _score(self) -> str:
        best, name = self.table.iloc[0], self.ranking.score
        value, low, high = (self._figure(best[column]) for column in (name, "low", "high"))
        score = f"{name.replace('_', ' ')} {value} on {best['sparsifier']} graphs"
        if self.plan.no_test:
            return score
        return f"{score}, {LEVEL:.0%} interval {low} to {high}, p = {self.ranking.p_value:.2g}"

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
        if self.plan.no_test:
            return f"For {self._categories}, {worded(cell)} scores highest ({self._score})"
        if len(self.table) == 1:
            return f"Under {worded(cell)}, {self._categories} differ ({self._score})"
        if len(self.ranking.contests) > 1:
            return (
                f"Under {cell.similarity}, the best normalization for {self._categories} is "
                f"{cell.normalization} ({self._score})"
            )
        return f"The best choice for {self._categories} is {worded(cell)} ({self._score})"

    def _against_usual(self) -> str:
        best, usual, tied = self.ranking.best.estimate, self.usual, self.ranking.tied
        ties = int(self.table["tied_with_best"].sum()) - 1
        company = f", tied with {counted(ties, 'other')}" * bool(ties and not self.plan.no_test)
        if usual is None:
            return company
        if usual is best:
            return f", which is the usual choice{company}"
        terms = " at as many edges" * bool(self.ranking.at_equal_edges)
        rival = f"the usual {worded(USUAL)} ({self._figure(usual.value)}{terms})"
        if self.plan.no_test:
            return f", beside {rival}"
        if not tied(best, usual):
            slight = best.value < usual.value + _SLIGHT
            return f"{company}{' and' if ties else ','} {'just ' * slight}ahead of {rival}"
        if not tied(usual, best):
            absent = ", which was not in the grid," * (USUAL not in self.plan.builder.grid.cells)
            return f", but {rival}{absent} beats it"
        return f", in a tie: the data cannot tell it from {rival}"

    def _against_standard(self) -> str:
        contest = self.ranking.contests[0]
        usual = next((c for c in contest[1:] if c[0].normalization == USUAL.normalization), None)
        if usual is None or self.plan.no_test:
            return ""
        relation = "tied with" if self.table["tied_with_best"][contest.index(usual)] else "ahead of"
        return f", {relation} the usual standard ({figure(self.ranking.value(usual))})"

    def _by_density(self) -> str | None:
        cell = self.ranking.better_at_equal_edges
        if cell is None or cell == USUAL:
            return None
        score = figure(self.ranking.at_equal_edges[cell].value)
        return (
            f"it owes its place to its density, since at as many edges {worded(cell)} has {score}"
        )

    def _totals(self) -> str | None:
        p_value, depth = self.plan.totals_p_value, self.plan.depth
        if p_value is None or (depth is None and p_value > SIGNIFICANT):
            return None
        how = "differ" if p_value <= SIGNIFICANT else "may differ"
        differ = f"the row totals {how} between the categories (p = {p_value:.2g})"
        if depth is None:
            return differ
        equal = f"every row was rarefied to {depth:,} counts"
        return equal if p_value > SUSPECT else f"{equal} because {differ}"

    def _luck(self) -> str | None:
        expected = self.ranking.expected
        if self.plan.no_test or self.ranking.best.estimate.value < expected + _LUCKY:
            return None
        return (
            f"picking the best flatters its score, so expect about {figure(expected)} on new rows"
        )

    def _size(self) -> str | None:
        """Said only if the rows' size shapes the usual graph more than their categories do."""
        keeping = self.table[[not _removes_size(choice) for choice in self.ranking.choices]]
        usual = self.drivers.set_index("kind")["usual"]
        if keeping.empty or keeping["tied_with_best"].any() or ROW_TOTAL not in usual:
            return None
        if self.plan.depth is not None or not usual[ROW_TOTAL] > usual["label"]:
            return None
        best = figure(keeping["separation"].max())
        return f"removing each row's overall size is what matters (no choice with it passes {best})"

    def _driven_by(self, kind: str) -> str | None:
        """Above an insignificant label, only a score that is clearly above chance is news."""
        ranking, floor = self.ranking, 0.0
        if self._is_chance:
            complete = ranking.score != "separation"
            shown_graph = ranking.best.by_k[ranking.design.k] if complete else ranking.best.estimate
            floor = separation_interval(shown_graph, ranking.design)[1]
        own = self.drivers[self.drivers["kind"] == kind]
        stronger = own[own["beats_label"] & (own["separation"] > floor)]
        if stronger.empty:
            return None
        names = [
            f"{'the row total' if kind == ROW_TOTAL else repr(name)} ({figure(score)})"
            for name, score in stronger["separation"].head(_MOST_DRIVERS).items()
        ]
        graph = "best graph" if self.ranking.score == "separation" else "best kNN graph"
        return f"the {graph} follows {in_words(names)} more closely than it does {self._label}"

    def _independence(self) -> str:
        plan, units = self.plan, self.plan.design.n_units
        if plan.no_test:
            return (
                f"there is no p-value or interval, since {plan.no_test}; name the independent "
                "units as group, or give group='none'"
            )
        if plan.shown_by == BY_ORDER:
            return (
                f"neighbouring rows are alike, so {units:,} runs of them were taken as replicates"
            )
        if plan.shown_by:
            return f"{plan.shown_by} shows {units:,} sets of replicates, which were allowed for"
        if plan.runs is not None and self._is_chance:
            runs = plan.shuffled.n_units
            return (
                f"neighbouring rows are somewhat alike, so the test shuffles {runs:,} runs of them"
            )
        if plan.design.replicates is None:
            return "rows were taken as independent"
        taken = f"the {units:,} sampling units were taken as independent"
        if plan.coarser is None:
            return taken
        return (
            f"{taken}, but {plan.coarser} looks like a key to larger ones ({plan.coarser.sets:,} "
            "sets), which would inflate these figures unless given as group"
        )


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def worded(cell: Cell) -> str:
    if isinstance(cell.similarity, NamedMatrix):
        return f"the matrix {cell.similarity.label!r}"
    name = str(cell.normalization)
    return f"{'no normalization' if name == 'none' else name} with {cell.similarity}"


def figure(score: float, fine: bool = False) -> str:
    digits = 3 if fine else 2
    return f"{round(score, digits) + 0:.{digits}f}"


def _removes_size(choice: Choice) -> bool:
    """Whether rows are rescaled while they are still in proportion to what was measured."""
    normalization, similarity = choice[0]
    reshaping = (
        step for step in steps_of(normalization) if not isinstance(step, Unchanged | SPN | JPN)
    )
    return isinstance(next(reshaping, similarity), Total | Hellinger | CLR | Cosine)
