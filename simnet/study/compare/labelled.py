"""The study of a table with categories: score every choice, rank them, and word the verdict."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from simnet.community import Auto, CommunityMethod
from simnet.core.errors import counted
from simnet.core.network import Network
from simnet.sparsification import KNN, Sparsifier
from simnet.study.compare.categories import describe_categories
from simnet.study.compare.design import Design
from simnet.study.compare.drivers import score_drivers
from simnet.study.compare.notes import design_notes, ranking_notes
from simnet.study.compare.ranking import ChoiceRanking
from simnet.study.compare.replicates import in_runs, replicate_key
from simnet.study.compare.result import Study
from simnet.study.compare.scoring import Measured, Scorer, community_scores, is_complete
from simnet.study.compare.shuffles import Shuffles
from simnet.study.compare.verdict import USUAL, Evidence
from simnet.study.grid import Choice
from simnet.study.networks import Builder
from simnet.study.runner import Skipped, run_grid, sort_out

#: Up to this many rows, every graph's communities are scored by default. Past it, finding them
#: would take most of the time, and they play no part in the ranking.
ALL_COMMUNITIES_ROWS = 2000


def study_with_labels(
    builder: Builder,
    rules: list[Sparsifier] | None,
    communities: CommunityMethod | bool,
    settings: dict[str, Any],
) -> Study:
    """``rules`` is None for the k that suits. ``communities`` is True for the default."""
    table, recipe, seed = builder.table, builder.recipe, builder.engine.seed
    assert table.labels is not None
    design = Design.of(table.labels, recipe.replicates, recipe.strata)
    leaders_only = communities is True and len(table) > ALL_COMMUNITIES_ROWS
    method = communities if isinstance(communities, CommunityMethod) else None
    sparsifiers = rules or [KNN(design.k)]
    scorer = Scorer(
        design,
        Shuffles.of(design, settings["permutations"], seed),
        "category_modularity" if all(map(is_complete, sparsifiers)) else "separation",
        Auto() if communities is True and not leaders_only else method,
        seed,
    )
    # The usual choice is measured whether or not it is in the grid, and ranked only if it is.
    with_usual = replace(builder, grid=builder.grid.including(USUAL))
    results = run_grid(with_usual, sparsifiers, scorer.measure, "Comparing")
    measured, skipped = sort_out(
        {c: own for c, own in results.items() if c[0] in builder.grid.cells}
    )
    ranking = ChoiceRanking(measured, scorer.score, design)
    cell, rule = ranking.choices[0]
    usual = own if isinstance(own := results[USUAL, rule], Measured) else None

    shown = rule if scorer.score == "separation" else KNN(design.k)
    best_network = builder.network((cell, shown))
    usual_network = best_network if usual is ranking.best else None
    if usual is not None and usual_network is None:
        usual_network = builder.network((USUAL, shown))
    remarks = [*best_network.remarks, *design_notes(design, int(pd.notna(table.labels).sum()))]
    if leaders_only and shown == rule:
        leaders = {usual: usual_network, ranking.best: best_network}
        ranking = replace(ranking, measured=_with_communities(measured, leaders, design, seed))
        usual = ranking.measured.get((USUAL, rule), usual)
    if leaders_only:
        remarks += [
            f"Above {ALL_COMMUNITIES_ROWS:,} rows, communities are scored only for the best and "
            "the usual sparse graph. Give a method as communities to score every choice."
        ]

    ranked = ranking.table()
    drivers = score_drivers(table, design, best_network, usual_network, recipe.missing)
    key, runs = replicate_key(table, design), in_runs(best_network, design)
    label = "the label" if table.label_name is None else repr(table.label_name)
    within = settings["within"]
    within = within if within is None else repr(within) if isinstance(within, str) else "strata"
    remarks += ranking_notes(ranking, ranked, rules is None)
    remarks += _community_failures(measured)
    study = Study(
        table=ranked,
        score=scorer.score,
        verdict=Evidence(ranking, ranked, usual, drivers, key, runs, label, within).verdict(),
        p_value=ranking.p_value,
        usual=ranking.choices.index((USUAL, rule)) if (USUAL, rule) in measured else None,
        **describe_categories(best_network, design)._asdict(),
        drivers=drivers,
        features=pd.DataFrame(),
        permanova=pd.DataFrame(),
        design={"scored_rows": int(design.labelled.sum())},
        skipped=skipped,
        remarks=tuple(remarks),
        settings=settings | {"sparsifiers": list(map(str, sparsifiers))},
        source=table,
        builder=partial(builder.local().of_rank, ranking.choices),
    )
    if shown == rule:
        vars(study)["best"] = best_network
    return study


def _with_communities(
    measured: dict[Choice, Measured],
    networks: dict[Measured | None, Network | None],
    design: Design,
    seed: int,
) -> dict[Choice, Measured]:
    scored = {
        own: replace(own, communities=community_scores(network, Auto(), design, seed))
        for own, network in networks.items()
        if own is not None and network is not None and own in measured.values()
    }
    return {choice: scored.get(own, own) for choice, own in measured.items()}


def _community_failures(measured: dict[Choice, Measured]) -> list[str]:
    failed = [own.communities for own in measured.values() if isinstance(own.communities, Skipped)]
    if not failed:
        return []
    return [
        f"{counted(len(failed), 'choice has', 'choices have')} no communities. {failed[0].reason}"
    ]
