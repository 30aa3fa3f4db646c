"""The verdict of ``discover``, and its remarks."""

from dataclasses import replace

import numpy as np

from simnet.core.errors import counted, listing
from simnet.core.partition import Partition
from simnet.core.table import Table
from simnet.core.types import Floats, Ints
from simnet.study.discover.markers import find_markers
from simnet.study.discover.null import PLAIN
from simnet.study.discover.trial import Trial
from simnet.study.grid import Cell

ONLY_ISLANDS = (
    "The only evidence of groups is that some rows stand far from all others. Any other boundary "
    "may be just a convenient cut."
)
MISSED = (
    f"The table does have groups under {PLAIN.normalization} with {PLAIN.similarity}, which the "
    "best of the given choices does not show. Try the default choices."
)
_FEW_ROWS = 50
# A group is sure to show only if the sample has about this many of its rows.
_SEEN_ROWS = 30
_CONFIDENT = 0.75


def verdict(
    has_groups: bool, partition: Partition, confidence: Floats, cell: Cell, units: int
) -> str:
    count, lone = partition.n_groups, len(partition) - partition.n_groups
    if has_groups and count < 2:
        return "The table has groups, but the choices that were tried miss them. Try the defaults."
    if not has_groups:
        finding = "The test finds no clear groups: the rows divide little better than a continuum"
        if units < _FEW_ROWS:
            finding += f", though {counted(units, 'independent row')} can show only stark ones"
        cuts = (
            f" The {count:,} communities may be overlapping groups or mere cuts, and only other "
            "evidence can tell."
        )
        return f"{finding}.{cuts if count > 1 else ''}"
    alone = f" and {counted(lone, 'lone row')}" if lone else ""
    return (
        f"The table has groups. Its most stable division is into {count:,} groups{alone}, seen "
        f"best under {cell.normalization} with {cell.similarity}, and places "
        f"{np.mean(confidence >= _CONFIDENT):.0%} of the rows with a confidence of at least "
        f"{_CONFIDENT}."
    )


def left_out(trial: Trial) -> list[str]:
    skipped = trial.skipped
    names = skipped["normalization"] + " with " + skipped["similarity"]
    by_reason = (names + " and " + skipped["sparsifier"]).groupby(skipped["reason"], sort=False)
    return [f"Left out {listing(own, 2)}: {reason}" for reason, own in by_reason]


def gap_notes(table: Table, membership: Ints) -> list[str]:
    """Name the communities that the number of gaps would mark, if it were a feature."""
    gaps = replace(table, values=table.gaps[:, None].astype(float), features=["gaps"])
    marks = find_markers(gaps, membership)
    marked = marks["community"][marks["effect"] > 0].tolist()
    if not marked:
        return []
    return [
        f"Gaps gather in {'community' if len(marked) == 1 else 'communities'} {listing(marked)}. "
        "Filling them makes rows alike, so check that more than their gaps holds those together."
    ]


def sampling_note(sampled: int, rows: int) -> str:
    return (
        f"The choices were compared on {sampled:,} of the {rows:,} rows. A group of fewer than "
        f"about {_SEEN_ROWS * rows // sampled:,} rows is found only if it stands well apart."
    )
