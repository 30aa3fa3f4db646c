"""The verdict of ``discover``, and its remarks."""

from dataclasses import replace

import numpy as np

from simnet.community import Scale
from simnet.community.markers import find_markers
from simnet.community.stability import STABLE, stability_sentence
from simnet.core.errors import counted, listing
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.study.discover.evidence import ENOUGH, MARGIN, repeated_rows
from simnet.study.discover.trial import Trial
from simnet.study.discover.views import PLAIN
from simnet.study.grid import Cell

ONLY_OUTLYING = (
    "The only evidence of communities is that some rows stand far from all others. Any other "
    "boundary may be just a convenient cut."
)
MISSED = (
    f"The table does have communities under {PLAIN.normalization} with {PLAIN.similarity}, which "
    "the best of the given choices does not show. Try the default choices."
)
_FEW_ROWS, _SHOWN_RIVALS = 50, 3
# A community is sure to show only if the sample has about this many of its rows.
_SEEN_ROWS = 30
# A scale that scores this share of the best one's score may win a rerun.
_RIVAL = 0.75
# Much the same division is a rival too if its count differs by this share.
_OTHER_COUNT = 0.25
# Copies are worth a remark from this share of the rows.
_MANY_COPIES = 0.05


def rival_counts(trial: Trial, scales: list[Scale]) -> list[int]:
    """The numbers of communities in the other divisions that score nearly as well as the first."""
    close = [rung for rung in trial.rungs if rung.score >= _RIVAL * trial.rungs[0].score > 0]
    counts = [np.count_nonzero(np.bincount(trial.membership(rung)) > 1) for rung in close]
    others = [count for count in counts if abs(count - counts[0]) >= _OTHER_COUNT * counts[0]]
    unlike = [scale.partition.n_groups for scale in scales[1:] if scale.score >= _RIVAL]
    # Outlying rows may have raised the first's count to that of such a division.
    return sorted({*unlike, *{*map(int, others)} - {scales[0].partition.n_groups}})


def verdict(
    has_groups: bool, evidence: float | None, best: Scale, rivals: list[int], cell: Cell, units: int
) -> tuple[list[str], bool]:
    """The sentences of the finding, and whether it is borderline.

    ``evidence`` is None where outlying rows settle the question.
    """
    partition, stability = best.partition, best.stability
    count, lone = partition.n_groups, len(partition) - partition.n_groups
    close = evidence is not None and abs(evidence - ENOUGH) < MARGIN
    if has_groups and count < 2:
        return [
            "The table has communities, but the choices tried miss them. Try the defaults."
        ], close
    if not has_groups:
        finding = "The test finds no clear communities: "
        finding += (
            "the evidence is borderline, and falls just short"
            if close
            else "the rows divide little better than a continuum"
        )
        if units < _FEW_ROWS:
            finding += f", though {counted(units, 'independent row')} can show only stark ones"
        cuts = (
            f"The {count:,} listed, with a stability of {stability:.2f}, may overlap or be mere "
            "cuts; only other evidence can tell."
        )
        return [f"{finding}.", *[cuts] * (count > 1)], close
    alone = f" and {counted(lone, 'lone row')}" if lone else ""
    sentences = [
        f"The table has communities{', though the evidence is borderline' * close}.",
        f"Its best division has {count:,} of them{alone}, and is seen under {cell.normalization} "
        f"with {cell.similarity}.",
        stability_sentence(stability),
    ]
    if rivals:
        sentences += [
            f"The choice of scale is borderline: another division, into "
            f"{' or '.join(map(str, rivals[:_SHOWN_RIVALS]))}, scores nearly as well."
        ]
    return sentences, close or bool(rivals) or round(stability, 2) < STABLE


def left_out(trial: Trial) -> list[str]:
    skipped = trial.skipped
    names = skipped["normalization"] + " with " + skipped["similarity"]
    by_reason = (names + " and " + skipped["sparsifier"]).groupby(skipped["reason"], sort=False)
    return [f"Left out {listing(own, 2)}: {reason}" for reason, own in by_reason]


def missing_value_notes(table: Table, membership: Ints) -> list[str]:
    """Name the communities that the number of missing values would mark, if it were a feature."""
    counts = replace(table, values=table.gaps[:, None].astype(float), features=["missing"])
    marks = find_markers(counts, membership)
    marked = marks["community"][marks["effect"] > 0].tolist()
    if not marked:
        return []
    where = f"{'community' if len(marked) == 1 else 'communities'} {listing(marked)}"
    return [
        f"Missing values gather in {where}. Filling them makes rows alike, so check that more than "
        "what they lack holds those together."
    ]


def copies_notes(tested: Table) -> list[str]:
    count = len(repeated_rows(tested))
    if count < _MANY_COPIES * len(tested):
        return []
    return [
        f"Copies of another row: {count:,} of the {len(tested):,} rows tested. They are no "
        "evidence of communities, but raise the stabilities. If they are not separate "
        "observations, drop them or mark them with group."
    ]


def sampling_note(sampled: int, rows: int) -> str:
    return (
        f"The choices were compared on {sampled:,} of the {rows:,} rows. A community of fewer "
        f"than about {_SEEN_ROWS * rows // sampled:,} rows is found only if it stands well apart."
    )
