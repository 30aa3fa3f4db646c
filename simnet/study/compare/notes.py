"""The remarks of a study: unscored rows, hubs, winners at another k, and other cautions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from simnet.core.errors import counted, listing
from simnet.study.compare.design import Design
from simnet.study.compare.ranking import ChoiceRanking
from simnet.study.compare.scoring import is_complete
from simnet.study.compare.verdict import figure, joined, worded
from simnet.study.neighbours import REPORTED_K

# A hub has this many times the mean degree.
_HUB = 5
# Shuffled categories that score this far from 0 on average are worth a remark.
_OFF_ZERO = 0.05


def design_notes(design: Design, has_label: int) -> Iterator[str]:
    """``has_label`` counts the rows with a category, whether or not they have a stratum."""
    if lacking := len(design.codes) - has_label:
        yield f"{counted(lacking, 'row has', 'rows have')} no category, and no part in the scores."
    if outside := int(np.count_nonzero(design.strata < 0)):
        yield f"{counted(outside, 'row has', 'rows have')} no stratum, and so no edges or scores."
    if unscored := int(np.count_nonzero(design.labelled & ~design.scored)):
        reason = "its category has no other row"
        if design.strata.any():
            reason = "its stratum lacks a second row of its category, or any of another"
        yield f"A row has no score if {reason}; that applies to {counted(unscored, 'row')}."
    pairs = np.unique(np.stack([design.codes, design.units])[:, design.scored], axis=1)
    if len(lone := np.flatnonzero(np.bincount(pairs[0]) == 1)):
        names = listing([repr(design.names[code]) for code in lone], 5)
        yield f"A category that is a single set of replicates cannot score above chance: {names}."


def ranking_notes(ranking: ChoiceRanking, table: pd.DataFrame, chosen_k: bool) -> Iterator[str]:
    best, design, k = table.iloc[0], ranking.design, ranking.design.k
    if chosen_k and k < max(REPORTED_K):
        scores = ", ".join(f"{figure(best[f'separation_k{n}'])} at k = {n}" for n in REPORTED_K)
        yield (
            f"In the smaller categories a row can join only {design.room:.0f} of its own kind, so "
            f"the ranking uses k = {k}. The winner scores {scores}."
        )
    if chosen_k and design.room < k:
        yield "With so few, even categories that are far apart score low. Try knn:1."
    by_chance = float(ranking.best.shuffled[1:].mean())
    if (design.replicates is not None or design.strata.any()) and abs(by_chance) > _OFF_ZERO:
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
            winners = joined([f"{worded(c[0])} ({figure(ranking.value(c))})" for c in others])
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
        yield f"At k = {joined(ks)}, {rival} beats the winner."
    similarities = {cell.similarity for cell, _ in ranking.choices}
    if len({similarity.name for similarity in similarities}) < len(similarities):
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
    mean_degree = 2 * best["edges"] / len(design.codes)
    if best["largest_degree"] > _HUB * max(mean_degree, 2):
        yield (
            f"The best graph has a hub with {best['largest_degree']:,} neighbours, against a mean "
            f"of {mean_degree:.0f}. Look for a poor sample; mutual-knn removes hubs."
        )
