"""The study of a table with categories: score every choice, rank them, and word the verdict."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from simnet.community import Auto, CommunityMethod
from simnet.core.network import Network
from simnet.sparsification import KNN, Sparsifier
from simnet.study.compare.categories import describe_categories
from simnet.study.compare.density import AtDensity, depends_on_scale
from simnet.study.compare.drivers import score_drivers
from simnet.study.compare.features import describe_features
from simnet.study.compare.jackknife import Estimate
from simnet.study.compare.notes import community_notes, design_notes, ranking_notes
from simnet.study.compare.permanova import permanova
from simnet.study.compare.plan import Plan
from simnet.study.compare.ranking import ChoiceRanking
from simnet.study.compare.result import Study
from simnet.study.compare.scoring import (
    Measured,
    Scorer,
    community_scores,
    graph_scores,
    is_complete,
)
from simnet.study.compare.shuffles import Shuffles
from simnet.study.compare.verdict import USUAL, Evidence
from simnet.study.grid import Cell, Choice
from simnet.study.matrices import NamedMatrix
from simnet.study.networks import Builder
from simnet.study.runner import Skipped, run_grid, sort_out

#: Up to this many rows, every graph's communities are scored by default. Past it, finding them
#: would take most of the time, and they play no part in the ranking.
ALL_COMMUNITIES_ROWS = 2000
#: Past the first number of rows, the second are scored, for an interval of about 0.01 either way.
ALL_SCORED_ROWS, SCORED_ROWS = 20_000, 5000
_NOT_THINNED = Skipped(
    "The totals differ between the categories, and a matrix cannot be drawn down to one depth. "
    "Compute it from rarefied counts, and give depth='none'."
)


def study_with_labels(
    plan: Plan,
    rules: list[Sparsifier] | None,
    communities: CommunityMethod | bool,
    has_features: bool,
    settings: dict[str, Any],
) -> Study:
    """``rules`` is None for the k that suits. ``communities`` is True for the default."""
    builder, design, table = plan.builder, plan.design, plan.builder.table
    sparsifiers = rules or [KNN(design.k)]
    # The usual choice is measured whether or not it is in the grid, and ranked only if it is.
    every = replace(builder, grid=builder.grid.including(USUAL)) if has_features else builder
    scorer = _scorer(plan, sparsifiers, communities, settings["permutations"])
    results = run_grid(
        every, sparsifiers, scorer.measure, "Comparing", int(scorer.design.asking.sum())
    )
    if plan.depth is not None:
        results |= {c: _NOT_THINNED for c in results if isinstance(c[0].similarity, NamedMatrix)}
    measured, skipped = sort_out({c: r for c, r in results.items() if c[0] in builder.grid.cells})
    ranking = ChoiceRanking(measured, scorer.score, scorer.design)
    cell, rule = ranking.choices[0]

    shown = rule if scorer.score == "separation" else KNN(design.k)
    best = builder.network((cell, shown))
    own = results.get((USUAL, rule))
    usual = own.estimate if isinstance(own, Measured) else None
    if depends_on_scale(rule):
        shown = AtDensity(rule, 2 * ranking.best.scores["edges"] / design.labelled.sum())
        equal = _at_equal_edges(every, ranking, shown, scorer)
        ranking, usual = replace(ranking, at_equal_edges=equal), equal.get(USUAL)
    networks = {cell: best}
    if usual is not None:
        is_best = usual is ranking.best.estimate
        networks[USUAL] = best if is_best else builder.network((USUAL, shown))
    leaders_only = communities is True and len(table) > ALL_COMMUNITIES_ROWS
    # Dividing two such large graphs would take as long as all the rest.
    leaders_only &= scorer.design.sample is None
    if scorer.score == "separation":
        leaders = {(one, rule): networks[one] for one in networks if one == cell or shown == rule}
        ranking = _completed(ranking, leaders, plan, leaders_only)

    ranked = ranking.table()
    if plan.no_test:
        ranked["low"] = ranked["high"] = np.nan
    drivers = score_drivers(
        table, design, best, networks.get(USUAL), builder.recipe.missing, has_features
    )
    verdict, rest = Evidence(plan, ranking, ranked, usual, drivers, settings).verdict()
    remarks = [*best.remarks, *design_notes(plan), *rest]
    remarks += ranking_notes(ranking, ranked, rules is None)
    remarks += community_notes(measured, ALL_COMMUNITIES_ROWS if leaders_only else None)
    contenders = {"best": cell} | ({} if usual is None else {"usual": USUAL})
    features, analyses = _analyses(plan, contenders, has_features, settings["permutations"])
    study = Study(
        table=ranked,
        score=scorer.score,
        verdict=verdict,
        p_value=None if plan.no_test else ranking.p_value,
        usual=ranking.choices.index((USUAL, rule)) if (USUAL, rule) in measured else None,
        **describe_categories(best, design)._asdict(),
        drivers=drivers,
        features=features,
        permanova=analyses,
        design=_facts(plan, ranking, usual),
        skipped=skipped,
        remarks=tuple(remarks),
        settings=settings | {"sparsifiers": list(map(str, sparsifiers))},
        source=table,
        builder=partial(builder.local().of_rank, ranking.choices),
    )
    if scorer.score == "separation":
        vars(study)["best"] = best
    return study


def _scorer(
    plan: Plan, rules: list[Sparsifier], communities: CommunityMethod | bool, permutations: int
) -> Scorer:
    builder, design, seed = plan.builder, plan.design, plan.builder.engine.seed
    method = communities if isinstance(communities, CommunityMethod) else None
    # Only a row's own nearest neighbours can be found without those of all other rows.
    by_lists = method is None and all(type(rule) is KNN and not rule.least_weight for rule in rules)
    if by_lists and design.labelled.sum() > ALL_SCORED_ROWS:
        design = design.scoring(design.drawn(SCORED_ROWS, np.random.default_rng(seed)))
    if communities is True and len(builder.table) <= ALL_COMMUNITIES_ROWS:
        method = Auto()
    halves, turns = [], builder.recipe.turns
    moved = design if plan.runs is None else replace(plan.shuffled, sample=design.sample)
    if turns is not None and any(cell.normalization.learns for cell in builder.grid.cells):
        halves = [
            Shuffles.of(moved.scoring(turns % 2 == half), permutations, seed, 1 + half)
            for half in range(2)
        ]
    score = "category_modularity" if all(map(is_complete, rules)) else "separation"
    return Scorer(design, Shuffles.of(moved, permutations, seed), halves, score, method, seed)


def _at_equal_edges(
    builder: Builder, ranking: ChoiceRanking, rule: Sparsifier, scorer: Scorer
) -> dict[Cell, Estimate]:
    """Every cell's separation under a rule that gives it as many edges as the winner has."""
    cells, winner = builder.grid.cells, ranking.choices[0][0]
    ranked = {cell for cell, _ in ranking.choices} | {USUAL}
    rivals = {
        own: first for own, first in cells.items() if own in ranked and first != cells[winner]
    }
    equal = {own: ranking.best.estimate for own in cells if cells[own] == cells[winner]}
    if rivals:
        again = replace(builder, grid=replace(builder.grid, cells=rivals))
        results = run_grid(again, [rule], scorer.estimate, "At equal edges")
        equal |= {cell: own for (cell, _), own in results.items() if isinstance(own, Estimate)}
    return equal


def _completed(
    ranking: ChoiceRanking, networks: dict[Choice, Network], plan: Plan, communities: bool
) -> ChoiceRanking:
    """Add, for a few choices, the scores that were too dear to take for all."""
    design, done = plan.design, dict[Measured, Measured]()
    for choice, network in networks.items():
        if (own := ranking.measured.get(choice)) is None or own in done:
            continue
        done[own] = own
        if ranking.design.sample is not None:
            whole = graph_scores(design.links(network.adjacency), design)
            done[own] = replace(own, scores=own.scores | whole)
        if communities:
            found = community_scores(network, Auto(), design, plan.builder.engine.seed)
            done[own] = replace(done[own], communities=found)
    measured = {choice: done.get(own, own) for choice, own in ranking.measured.items()}
    return replace(ranking, measured=measured)


def _analyses(
    plan: Plan, cells: dict[str, Cell], has_features: bool, permutations: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The frames ``features`` and ``permanova``."""
    builder, design, tested = plan.builder, plan.design, plan.tested(permutations)
    rows = {cell: permanova(builder, cell, plan.shuffled, tested) for cell in set(cells.values())}
    analyses = pd.DataFrame([rows[cell] for cell in cells.values()], pd.Index(cells, name="choice"))
    features = pd.DataFrame()
    if has_features:
        features = describe_features(builder, cells["best"].normalization, design, tested)
    if plan.no_test:
        analyses["p_value"] = analyses["dispersion_p_value"] = features["p_value"] = np.nan
    return features, analyses


def _facts(plan: Plan, ranking: ChoiceRanking, usual: Estimate | None) -> dict[str, Any]:
    """``Study.design``."""
    design = plan.design
    return {
        "rows": int(design.labelled.sum()),
        "scored_rows": int(ranking.design.asking.sum()),
        "units": design.n_units,
        "shuffled_units": plan.shuffled.n_units,
        "replicates_shown_by": plan.shown_by,
        "no_test": plan.no_test,
        "totals_p_value": plan.totals_p_value,
        "depth": plan.depth,
        "shallow_rows": plan.shallow,
        "usual_score": None if usual is None else usual.value,
        "expected_score": ranking.expected,
    }
