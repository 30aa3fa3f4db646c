"""What is settled before any choice is scored: the replicates, the depth and the folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simnet.build.replicates import replicate_codes
from simnet.core.errors import SimnetError
from simnet.core.types import Ints
from simnet.study.compare.depth import SUSPECT, common_depth, thinned, totals_p_value, whole_counts
from simnet.study.compare.design import Design
from simnet.study.compare.replicates import ReplicateKey, replicate_key
from simnet.study.compare.runs import find_runs
from simnet.study.compare.variance import Tested
from simnet.study.diagnose.kinds import holds_counts
from simnet.study.matrices import NamedMatrix
from simnet.study.networks import Builder, rarefies
from simnet.tables import take_column

#: As ``group`` or ``depth``, it says to take the rows as they are.
NONE = "none"
BY_ORDER = "the order of the rows"


def is_none(given: object) -> bool:
    return isinstance(given, str) and given.lower() == NONE


@dataclass(frozen=True, eq=False)
class Plan:
    """A builder and a design that agree.

    Attributes
    ----------
    shown_by
        What showed replicates that the user had not named.
    coarser
        A key whose sets are larger than those that the user named.
    runs
        Runs of rows that are somewhat alike. They may be joined, but are shuffled together.
    no_test
        Why no honest test exists.
    totals_p_value
        In a table of counts, for their totals differing between the categories.
    shallow
        The number of labelled rows that have too few counts to be scored.
    """

    builder: Builder
    design: Design
    shown_by: str | None = None
    coarser: ReplicateKey | None = None
    runs: Ints | None = None
    no_test: str | None = None
    totals_p_value: float | None = None
    shallow: int = 0

    @classmethod
    def of(cls, builder: Builder, settings: dict[str, Any], own: NamedMatrix | None) -> "Plan":
        """``own`` is the table itself, if it is a precomputed matrix."""
        table, recipe = builder.table, builder.recipe
        counts = own is None and holds_counts(table)
        assert table.labels is not None
        plan = cls(builder, Design.of(table.labels, recipe.replicates, recipe.strata))
        if settings["group"] != NONE:
            plan = plan._with_replicates(counts, own)
        depth = settings["depth"]
        if depth != NONE and (depth is not None or counts):
            plan = plan._at_depth(depth, settings["permutations"])
        rng = np.random.default_rng(builder.engine.seed)
        return plan._with(codes=plan.design.codes, turns=plan.shuffled.turns(rng))

    @cached_property
    def shuffled(self) -> Design:
        """The design whose units the tests shuffle."""
        return self.design if self.runs is None else replace(self.design, replicates=self.runs)

    @property
    def depth(self) -> int | None:
        return self.builder.recipe.thinned.depth if self.builder.recipe.thinned else None

    def tested(self, permutations: int) -> Tested:
        """For the tests beside the main one: rows with a value, and with company in the stratum."""
        table, design = self.builder.table, self.shuffled
        usable = design.labelled & (table.gaps < len(table.features))
        usable &= np.bincount(design.strata + 1, usable)[design.strata + 1] > 1
        return Tested.of(design, usable, permutations, self.builder.engine.seed)

    def _with(self, **changes: Any) -> "Plan":
        recipe = replace(self.builder.recipe, **changes)
        return replace(self, builder=replace(self.builder, recipe=recipe))

    def _redesigned(self, **changes: Any) -> "Plan":
        plan = self._with(**changes)
        labels, recipe = plan.builder.table.labels, plan.builder.recipe
        assert labels is not None
        return replace(plan, design=Design.of(labels, recipe.replicates, recipe.strata))

    def _with_replicates(self, shares: bool, own: NamedMatrix | None) -> "Plan":
        table, recipe, plan = self.builder.table, self.builder.recipe, self
        key = replicate_key(table, self.design, recipe.missing)
        if recipe.replicates is not None:
            return replace(self, coarser=key)
        if key is not None:
            shown_by, codes = str(key), replicate_codes(np.where(key.codes < 0, np.nan, key.codes))
            if key.column in table.features:
                table = take_column(table, key.column, "group")[0]
                plan = replace(self, builder=replace(self.builder, table=table))
        elif (runs := find_runs(table, self.design, recipe.missing, shares, own)) is None:
            return self
        elif not runs.are_replicates:
            return replace(self, runs=runs.codes)
        else:
            shown_by, codes = BY_ORDER, runs.codes
        try:
            return replace(plan._redesigned(replicates=codes), shown_by=shown_by)
        except SimnetError:
            reason = (
                "each row is like the next, as in a time series, with no break between subjects"
            )
            single = f"{shown_by} shows only one subject for each category"
            return replace(self, no_test=single if key else reason)

    def _at_depth(self, depth: int | None, permutations: int) -> "Plan":
        builder, design = self.builder, self.design
        counts = whole_counts(builder.table, builder.recipe.missing)
        totals = np.asarray(counts.values.sum(axis=1))
        # At least the default number, so that a quick study decides as a full one does.
        p_value = totals_p_value(totals, self.tested(max(permutations, 999)))
        plan = replace(self, totals_p_value=p_value)
        if depth is None:
            if p_value > SUSPECT or all(rarefies(cell[0]) for cell in builder.grid.cells):
                return plan
            depth = common_depth(totals, design)
        strata = np.where(totals >= depth, design.strata, -1)
        try:
            plan = plan._redesigned(strata=strata)._with(thinned=thinned(counts, depth))
        except SimnetError as error:
            raise SimnetError(
                f"The rows cannot be compared at a depth of {depth:,} counts. {error} Or give "
                "another depth, or depth='none' to take the rows as they are."
            ) from None
        return replace(plan, shallow=int(np.count_nonzero(design.labelled & (totals < depth))))
