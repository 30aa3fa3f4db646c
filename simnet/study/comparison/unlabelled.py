"""The study of a table without categories, ranked by the criterion of ``discover``."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.types import Ints
from simnet.sparsification import Sparsifier
from simnet.study.comparison.graphs import Builder, Choice
from simnet.study.comparison.ranking import named, sort_out
from simnet.study.comparison.result import Study
from simnet.study.comparison.verdict import USUAL, figure, worded
from simnet.study.discovery import ladder, score_choices, suited_knn
from simnet.study.discovery.ladder import sample_rows
from simnet.study.grid import Cell, run_grid
from simnet.study.runner import Skipped, attempt
from simnet.study.space import Space

SCORE = "agreement"


def study_without_labels(
    builder: Builder, rules: list[Sparsifier] | None, settings: dict[str, Any]
) -> Study:
    table, grid, recipe, seed = builder.table, builder.grid, builder.recipe, builder.engine.seed
    if recipe.strata is not None:
        raise SimnetError("within needs categories to shuffle. Give labels, or leave within out.")
    present = np.flatnonzero(table.gaps < len(table.features))
    rows, remarks = sample_rows(present, seed), []
    if len(rows) < len(present):
        remarks += [f"The choices were compared on a sample of {len(rows):,} rows."]
    rules = rules or [suited_knn(len(rows))]
    groups = None if recipe.groups is None else recipe.groups[rows]
    work = partial(_ladders, rules, seed)
    results = run_grid(table[rows], grid, work, builder.engine, recipe.missing, groups)
    ladders, skipped = sort_out(
        {
            (cell, rule): result if isinstance(result, Skipped) else result[rule]
            for cell, result in results.items()
            for rule in rules
        }
    )
    first = {(cell, rule): (grid.cells[cell], rule) for cell, rule in ladders}
    distinct = list(dict.fromkeys(first.values()))
    scores = dict(zip(distinct, score_choices([ladders[one] for one in distinct]), strict=True))
    choices = sorted(ladders, key=lambda choice: -scores[first[choice]])
    ranked = pd.DataFrame(map(named, choices)).rename_axis("rank")
    ranked[SCORE] = [scores[first[choice]] for choice in choices]
    ranked["low"] = ranked["high"] = np.nan
    ranked["tied_with_best"] = ranked[SCORE] == ranked[SCORE].iloc[0]
    twins = [None if first[one] == one else choices.index(first[one]) for one in choices]
    ranked["same_as"] = pd.array(twins, "Int64")
    usual = choices.index((USUAL, choices[0][1])) if (USUAL, choices[0][1]) in ladders else None
    best = builder.network(choices[0])
    study = Study(
        table=ranked,
        score=SCORE,
        verdict=_verdict(choices, ranked[SCORE].tolist(), usual),
        p_value=np.nan,
        usual=usual,
        per_category=pd.DataFrame(),
        confusions=pd.DataFrame(),
        misfits=pd.DataFrame(),
        drivers=pd.DataFrame(),
        skipped=skipped,
        remarks=(*best.remarks, *remarks),
        settings=settings | {"sparsifiers": list(map(str, rules))},
        source=table,
        builder=partial(builder.local().of_rank, choices),
    )
    vars(study)["best"] = best
    return study


def _ladders(
    rules: list[Sparsifier], seed: int, space: Space, cell: Cell
) -> dict[Sparsifier, Ints | Skipped]:
    return {rule: attempt(ladder, attempt(space.network, rule), seed) for rule in rules}


def _verdict(choices: list[Choice], scores: list[float], usual: int | None) -> str:
    beside = ""
    if usual:
        beside = f", against {figure(scores[usual])} for the usual {worded(USUAL)}"
    return (
        "Without categories, a choice scores by how well the others reproduce its communities, and "
        f"{worded(choices[0][0])} does best: {figure(scores[0])}{beside}. That carries no interval "
        "or test; discover says whether the table has groups at all."
    )
