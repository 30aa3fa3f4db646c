"""The measured choices in order, with their intervals and ties."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.findings import REPORTED_K
from simnet.study.comparison.design import Design
from simnet.study.comparison.graphs import Choice
from simnet.study.comparison.jackknife import Estimate, interval, separation_interval, tied
from simnet.study.comparison.scoring import Measured
from simnet.study.comparison.shuffles import p_value
from simnet.study.runner import Skipped

T = TypeVar("T")

ROLES = ["normalization", "similarity", "sparsifier"]


@dataclass(frozen=True, eq=False)
class Ranking:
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
        shuffled = [self.measured[choice].shuffled for choice in self.contests[0]]
        return min(1.0, p_value(shuffled) * len(self.contests))

    def value(self, choice: Choice) -> float:
        return self.measured[choice].estimate.value

    def tied(self, leader: Estimate, other: Estimate) -> bool:
        rivals = len({self.measured[choice] for choice in self.contests[0]}) - 1
        return tied(leader, other, self.design, rivals)

    def winner_at(self, k: int) -> Choice:
        """The choice whose kNN graph separates best at some k."""
        return max(self.choices, key=lambda choice: round(self.measured[choice].by_k[k].value, 12))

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


def named(choice: Choice) -> dict[str, object]:
    """The method strings of a choice, by role."""
    return dict(zip(ROLES, map(str, (*choice[0], choice[1])), strict=True))


def sort_out(results: dict[Choice, T | Skipped]) -> tuple[dict[Choice, T], pd.DataFrame]:
    """Part the choices that applied from those that did not, which are listed with the reason."""
    applied = {choice: own for choice, own in results.items() if not isinstance(own, Skipped)}
    skipped = [
        named(choice) | {"reason": own.reason}
        for choice, own in results.items()
        if isinstance(own, Skipped)
    ]
    if not applied:
        reasons = list(dict.fromkeys(row["reason"] for row in skipped))
        opening = "No choice applies to this table. " if len(reasons) > 1 else ""
        raise SimnetError(f"{opening}{reasons[0]}")
    return applied, pd.DataFrame(skipped, columns=[*ROLES, "reason"])
