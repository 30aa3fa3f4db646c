"""The remarks of a study: unscored rows, hubs, winners at another k, and other cautions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from simnet.core.errors import counted, in_words, listing
from simnet.study.compare.plan import Plan
from simnet.study.compare.ranking import ChoiceRanking
from simnet.study.compare.scoring import Measured, is_complete
from simnet.study.compare.verdict import figure, worded
from simnet.study.grid import Choice
from simnet.study.neighbours import REPORTED_K
from simnet.study.runner import Skipped

# A hub has this many times the mean degree.
_HUB = 5
# Shuffled categories that score this far from 0 on average are worth a remark.
_OFF_ZERO = 0.05


def design_notes(plan: Plan) -> Iterator[str]:
    design, labels = plan.design, plan.builder.table.labels
    if lacking := int(np.count_nonzero(pd.isna(np.asarray(labels)))):
        yield (
            f"{counted(lacking, 'row has', 'rows have')} no category, and so no score and no place "
            "among the neighbours of the others."
        )
    if plan.shallow:
        yield (
            f"{counted(plan.shallow, 'row has', 'rows have')} fewer than {plan.depth:,} counts, "
            "and so no edges or scores."
        )
    if outside := len(design.codes) - int(design.labelled.sum()) - lacking - plan.shallow:
        yield f"{counted(outside, 'row has', 'rows have')} no stratum, and so no edges or scores."
    if unscored := int(np.count_nonzero(design.labelled & ~design.comparable)):
        reason = "its category has no other row"
        if design.n_strata > 1:
            reason = "its stratum lacks a second row of its category, or any of another"
        yield f"A row has no score if {reason}; that applies to {counted(unscored, 'row')}."
    if design.replicates is not None:
        sets = pd.Series(design.sets[design.scored]).groupby(design.codes[design.scored]).nunique()
        if names := [repr(design.names[code]) for code in sets.index[sets == 1]]:
            yield (
                "A category that is a single set of replicates cannot score above chance: "
                f"{listing(names, 5)}."
            )
    if plan.shown_by:
        yield (
            "Replicates were never joined, and were shuffled and left out together. If the rows "
            "are independent after all, give group='none'."
        )
    if plan.depth is not None:
        yield "If the row totals are part of what you measure, give depth='none'."


def community_notes(measured: dict[Choice, Measured], most_rows: int | None) -> Iterator[str]:
    """``most_rows`` is given if the table has too many for every graph to be divided."""
    if most_rows is not None:
        yield (
            f"Above {most_rows:,} rows, communities are scored only for the best and the usual "
            "sparse graph. Give a method as communities to score every choice."
        )
    failed = [own.communities for own in measured.values() if isinstance(own.communities, Skipped)]
    if failed:
        choices = counted(len(failed), "choice has", "choices have")
        yield f"{choices} no communities. {failed[0].reason}"


def ranking_notes(ranking: ChoiceRanking, table: pd.DataFrame, chosen_k: bool) -> Iterator[str]:
    best, design, k = table.iloc[0], ranking.design, ranking.design.k
    if design.sample is not None:
        yield (
            f"The choices were scored on {design.sample.sum():,} rows, drawn evenly from the "
            "categories, each by its own nearest neighbours among all rows. More would not narrow "
            "the intervals usefully. The categories and drivers come from whole graphs, and "
            "communities were not sought."
        )
    if lone := sum(not own.can_win for own in ranking.measured.values()):
        graphs = counted(lone, "graph is", "graphs are")
        yield f"{graphs} mostly lone nodes, and so ranked last whatever the score."
    if chosen_k and k < max(REPORTED_K):
        scores = ", ".join(f"{figure(best[f'separation_k{n}'])} at k = {n}" for n in REPORTED_K)
        yield (
            f"In the smaller categories a row can join only {design.room:.0f} of its own kind, so "
            f"the ranking uses k = {k}. The winner scores {scores}."
        )
    if chosen_k and design.room < k:
        yield "With so few, even categories that are far apart score low. Try knn:1."
    by_chance = ranking.best.by_chance
    if (design.replicates is not None or design.n_strata > 1) and abs(by_chance) > _OFF_ZERO:
        yield (
            f"In this design, chance is not 0: shuffled categories score {figure(by_chance)} on "
            "average in the best graph. The p-value allows for that."
        )
    rules = {rule for _, rule in ranking.choices}
    if ranking.score != "separation":
        yield (
            "On complete graphs separation says nothing, so category_modularity ranks the choices. "
            f"The confusions, misfits and drivers come from the winner's knn:{k} graph."
        )
        if others := [contest[0] for contest in ranking.contests[1:]]:
            winners = in_words([f"{worded(c[0])} ({figure(ranking.value(c))})" for c in others])
            yield f"Each similarity is ranked apart. Under the others, the best is {winners}."
            yield (
                f"The similarities are listed by their winners' separation at k = {k}, and "
                "tied_with_best compares each choice with the best under its own similarity."
            )
        return
    rivals: dict[str, list[str]] = {}
    for at, choice in ranking.better_at.items():
        rivals.setdefault(worded(choice[0]), []).append(str(at))
    for rival, ks in rivals.items():
        yield f"At k = {in_words(ks)}, {rival} beats the winner."
    similarities = {cell.similarity for cell, _ in ranking.choices}
    names = [str(similarity).partition(":")[0] for similarity in similarities]
    if len(set(names)) < len(names):
        yield (
            "Separation ignores weights, so an exponent changes it only by changing which pairs "
            "are joined. The scores of the communities do use the weights."
        )
    if any(map(is_complete, rules)):
        yield (
            "Separation says nothing about a complete graph. Compare those by category_modularity, "
            "under one similarity."
        )
    if len(rules) > 1:
        yield "Sparser graphs tend to score higher, so read a sweep of sparsifiers beside edges."
    mean_degree = 2 * best["edges"] / design.labelled.sum()
    if best["largest_degree"] > _HUB * max(mean_degree, 2):
        yield (
            f"The best graph has a hub with {best['largest_degree']:,} neighbours, against a mean "
            f"of {mean_degree:.0f}. Look for a poor sample; mutual-knn removes hubs."
        )
