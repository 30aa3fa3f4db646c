"""The choices in order of their scores, with confidence intervals and ties with the best."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from simnet.core.types import Floats
from simnet.study.compare.design import Design
from simnet.study.compare.jackknife import Estimate, interval, separation_interval, tied
from simnet.study.compare.scoring import Measured
from simnet.study.compare.shuffles import p_value, repeated_truth
from simnet.study.grid import Choice, named
from simnet.study.neighbours import REPORTED_K
from simnet.study.runner import Skipped


@dataclass(frozen=True, eq=False)
class ChoiceRanking:
    """Choices that give the same graph share one ``Measured``. Equal scores keep grid order."""

    measured: dict[Choice, Measured]
    score: str
    design: Design

    @cached_property
    def contests(self) -> list[list[Choice]]:
        """The choices that can be ranked against each other, best first.

        Modularity grows with the exponent, so there each similarity has a contest of its own, and
        the contests are in the order of their winners' separation on kNN graphs.
        """
        contests: dict[object, list[Choice]] = {}
        for choice in sorted(self.measured, key=lambda c: -round(self.value(c), 12)):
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
    def p_value(self) -> float:
        """Within the winner's contest, times the number of contests."""
        return min(1.0, p_value(self._shuffled) * len(self.contests))

    @property
    def least_p_value(self) -> float:
        """What the p-value cannot fall below, since some shuffles only repeat the truth."""
        return min(1.0, repeated_truth(self._shuffled) * len(self.contests))

    @property
    def _shuffled(self) -> list[Floats]:
        return [self.measured[choice].shuffled for choice in self.contests[0]]

    def value(self, choice: Choice) -> float:
        return self.measured[choice].estimate.value

    def tied(self, leader: Estimate, other: Estimate) -> bool:
        rivals = len({self.measured[choice] for choice in self.contests[0]}) - 1
        return tied(leader, other, self.design, rivals)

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

    def table(self) -> pd.DataFrame:
        bounds = separation_interval if self.score == "separation" else interval
        rows: list[dict[str, object]] = []
        first: dict[Measured, int] = {}
        for contest in self.contests:
            leader = self.measured[contest[0]].estimate
            for choice in contest:
                own = self.measured[choice]
                low, high = bounds(own.estimate, self.design)
                rows.append(
                    named(choice)
                    | {self.score: own.estimate.value, "low": low, "high": high}
                    | {"tied_with_best": self.tied(leader, own.estimate)}
                    | {f"separation_k{k}": own.by_k[k].value for k in REPORTED_K}
                    | own.scores
                    | ({} if isinstance(own.communities, Skipped) else own.communities)
                    | {"same_as": first.get(own)}
                )
                first.setdefault(own, len(rows) - 1)
        table = pd.DataFrame(rows).rename_axis("rank")
        return table.assign(same_as=table.pop("same_as").astype("Int64"))
