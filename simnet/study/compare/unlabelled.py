"""The study of a table without categories, ranked by the criterion of ``discover``."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError
from simnet.sparsification import KNN, Sparsifier
from simnet.study.compare.result import Study
from simnet.study.compare.verdict import USUAL, figure, worded
from simnet.study.discover.sample import on_sample
from simnet.study.discover.trial import Trial
from simnet.study.neighbours import default_k
from simnet.study.networks import Builder

SCORE = "agreement"


def study_without_labels(
    builder: Builder, rules: list[Sparsifier] | None, settings: dict[str, Any]
) -> Study:
    table, grid, recipe = builder.table, builder.grid, builder.recipe
    if recipe.strata is not None:
        raise SimnetError("within needs categories to shuffle. Give labels, or leave within out.")
    present = np.flatnonzero(table.gaps < len(table.features))
    (sampled, rows), remarks = on_sample(builder), []
    if len(rows) < len(present):
        remarks += [f"The choices were compared on a sample of {len(rows):,} rows."]
    rules = rules or [KNN(default_k(len(rows)))]
    trial = Trial.of(sampled, rules, "Comparing")
    choices, ranked = list(trial.scores), trial.ranking(SCORE).rename_axis("rank")
    ranks = {choice: rank for rank, choice in enumerate(choices)}
    ranked["low"] = ranked["high"] = np.nan
    ranked["tied_with_best"] = ranked[SCORE] == ranked[SCORE].iloc[0]
    firsts = pd.Series([ranks[grid.cells[cell], rule] for cell, rule in choices], dtype="Int64")
    ranked["same_as"] = firsts.mask(firsts == ranked.index)
    usual = ranks.get((USUAL, trial.best[1]))
    best = builder.network(choices[0])
    study = Study(
        table=ranked,
        score=SCORE,
        verdict=_verdict(trial),
        p_value=None,
        usual=usual,
        per_category=pd.DataFrame(),
        neighbour_shares=pd.DataFrame(),
        misfits=pd.DataFrame(),
        drivers=pd.DataFrame(),
        features=pd.DataFrame(),
        permanova=pd.DataFrame(),
        design={},
        skipped=trial.skipped,
        remarks=(*best.remarks, *remarks),
        settings=settings | {"sparsifiers": list(map(str, rules))},
        source=table,
        builder=partial(builder.local().of_rank, choices),
    )
    vars(study)["best"] = best
    return study


def _verdict(trial: Trial) -> str:
    (cell, rule), scores = trial.best, trial.scores
    caution = "discover says whether the table has communities at all."
    if len(trial.views) == 1:
        return f"Without categories, a lone choice has nothing to agree with; {caution}"
    beside = ""
    if cell != USUAL and (USUAL, rule) in scores:
        beside = f", against {figure(scores[USUAL, rule], True)} for the usual {worded(USUAL)}"
    return (
        "Without categories, a choice scores by how well the others reproduce its communities, and "
        f"{worded(cell)} does best: {figure(scores[cell, rule], True)}{beside}. Only the order "
        f"counts, and it carries no interval or test; {caution}"
    )
