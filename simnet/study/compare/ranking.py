"""The choices in order of their scores, with confidence intervals and ties with the best."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from simnet.core.types import Floats
from simnet.study.compare.design import Design
from simnet.study.compare.jackknife import Estimate, interval, luck, separation_interval, tied
from simnet.study.compare.scoring import Measured
from simnet.study.compare.shuffles import p_value, repeated_truth
from simnet.study.grid import Cell, Choice, named
from simnet.study.neighbours import REPORTED_K
from simnet.study.runner import Skipped

_COUNTS = ("edges", "largest_degree", "isolated")
# Choices further down have no chance of coming first.
_MOST_CONTENDERS = 200


@dataclass(frozen=True, eq=False)
class ChoiceRanking:
    """Choices that give the same graph share one ``Measured``. Equal scores keep grid order.

    A graph that is mostly lone nodes comes after all others. If the winner's rule depends on the
    similarity's scale, ``at_equal_edges`` has every cell's separation with as many edges.
    """

    measured: dict[Choice, Measured]
    score: str
    design: Design
    at_equal_edges: dict[Cell, Estimate] = field(default_factory=dict)

    @cached_property
    def contests(self) -> list[list[Choice]]:
        """The choices that can be ranked against each other, best first.

        Modularity grows with the exponent, so there each similarity has a contest of its own, and
        the contests are in the order of their winners' separation on kNN graphs.
        """

        def merit(choice: Choice) -> tuple[bool, float]:
            return self.measured[choice].can_win, round(self.value(choice), 12)

        contests: dict[object, list[Choice]] = {}
        for choice in sorted(self.measured, key=merit, reverse=True):
            key = None if self.score == "separation" else choice[0].similarity
            contests.setdefault(key, []).append(choice)
        k = self.design.k
        return sorted(contests.values(), key=lambda own: -self.measured[own[0]].by_k[k].value)

    @cached_property
    def choices(self) -> list[Choice]:
        return [choice for contest in self.contests for choice in contest]

    @property
    def best(self) -> Measured:
        return self.measured[self.choices[0]]

    @cached_property
    def _contenders(self) -> list[Measured]:
        """The distinct graphs that could have won the first contest."""
        graphs = dict.fromkeys(self.measured[choice] for choice in self.contests[0])
        return [own for own in graphs if own.can_win == self.best.can_win]

    @cached_property
    def p_value(self) -> float:
        """Within the winner's contest, times the number of contests."""
        return min(1.0, p_value(self._shuffled) * len(self.contests))

    @property
    def least_p_value(self) -> float:
        """What the p-value cannot fall below, since some shuffles only repeat the truth."""
        fixed = [own.shuffled for own in self._contenders if not own.estimate.learnt]
        return min(1.0, repeated_truth(fixed or self._shuffled) * len(self.contests))

    @property
    def _shuffled(self) -> list[Floats]:
        return [own.shuffled for own in self._contenders]

    @cached_property
    def expected(self) -> float:
        """The best score, less what it owes to being picked as the best."""
        contenders = self._contenders[:_MOST_CONTENDERS]
        return self.best.estimate.value - luck([own.estimate for own in contenders])

    def value(self, choice: Choice) -> float:
        return self.measured[choice].estimate.value

    def tied(self, leader: Estimate, other: Estimate) -> bool:
        return tied(leader, other, self.design, len(self._contenders) - 1)

    def _winner_at(self, k: int) -> Choice:
        """The choice whose kNN graph separates best at some k."""
        return max(self.choices, key=lambda choice: round(self.measured[choice].by_k[k].value, 12))

    @cached_property
    def better_at(self) -> dict[int, Choice]:
        """By k, the choice whose kNN graph clearly beats the winner's, if there is one."""
        winners = {k: self._winner_at(k) for k in REPORTED_K}
        return {
            k: winner
            for k, winner in winners.items()
            if not self.tied(self.measured[winner].by_k[k], self.best.by_k[k])
        }

    @cached_property
    def better_at_equal_edges(self) -> Cell | None:
        """The cell that clearly beats the winner once it has as many edges, if there is one."""
        equal = self.at_equal_edges
        cell = max(equal, key=lambda cell: round(equal[cell].value, 12), default=None)
        return None if cell is None or self.tied(equal[cell], self.best.estimate) else cell

    def table(self) -> pd.DataFrame:
        bounds = separation_interval if self.score == "separation" else interval
        rows: list[dict[str, object]] = []
        first: dict[Measured, int] = {}
        # Each cell meets the winner on equal terms once, in its own best row.
        equal = dict(self.at_equal_edges)
        for contest in self.contests:
            leader = self.measured[contest[0]].estimate
            for choice in contest:
                own, again = self.measured[choice], equal.pop(choice[0], None)
                low, high = bounds(own.estimate, self.design)
                is_tied = own.can_win and self.tied(leader, again or own.estimate)
                rows.append(
                    named(choice)
                    | {self.score: own.estimate.value, "low": low, "high": high}
                    | {"tied_with_best": is_tied}
                    | ({} if again is None else {"at_equal_edges": again.value})
                    | {f"separation_k{k}": own.by_k[k].value for k in REPORTED_K}
                    | own.scores
                    | ({} if isinstance(own.communities, Skipped) else own.communities)
                    | {"same_as": first.get(own)}
                )
                first.setdefault(own, len(rows) - 1)
        table = pd.DataFrame(rows).rename_axis("rank")
        table = table.astype({name: "Int64" for name in _COUNTS if table[name].hasnans})
        return table.assign(same_as=table.pop("same_as").astype("Int64"))
