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

ONLY_OUTLYING = (
    "The only evidence of communities is that some rows stand far from all others. Any other "
    "boundary may be just a convenient cut."
)
MISSED = (
    f"The table does have communities under {PLAIN.normalization} with {PLAIN.similarity}, which "
    "the best of the given choices does not show. Try the default choices."
)
_FEW_ROWS = 50
# A community is sure to show only if the sample has about this many of its rows.
_SEEN_ROWS = 30
_CONFIDENT = 0.75


def verdict(
    has_groups: bool, partition: Partition, confidence: Floats, cell: Cell, units: int
) -> str:
    count, lone = partition.n_groups, len(partition) - partition.n_groups
    if has_groups and count < 2:
        return "The table has communities, but the choices tried miss them. Try the defaults."
    if not has_groups:
        finding = (
            "The test finds no clear communities: the rows divide little better than a continuum"
        )
        if units < _FEW_ROWS:
            finding += f", though {counted(units, 'independent row')} can show only stark ones"
        cuts = f" The {count:,} listed may overlap or be mere cuts; only other evidence can tell."
        return f"{finding}.{cuts if count > 1 else ''}"
    alone = f" and {counted(lone, 'lone row')}" if lone else ""
    return (
        f"The table has communities. Its most stable division has {count:,} of them{alone}, is "
        f"seen best under {cell.normalization} with {cell.similarity}, and places "
        f"{np.mean(confidence >= _CONFIDENT):.0%} of the rows with a confidence of at least "
        f"{_CONFIDENT}."
    )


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


def sampling_note(sampled: int, rows: int) -> str:
    return (
        f"The choices were compared on {sampled:,} of the {rows:,} rows. A community of fewer "
        f"than about {_SEEN_ROWS * rows // sampled:,} rows is found only if it stands well apart."
    )
