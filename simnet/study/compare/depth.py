"""Counts whose totals differ between the categories, and their drawing down to one depth.

A shallow sample lacks the rare features, whatever is done to its shares, so depth alone would part
the categories.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.build.normalized import Normalized
from simnet.core.matrices import stored
from simnet.core.table import Table
from simnet.core.types import Floats
from simnet.normalization import Rarefy
from simnet.normalization.base import Columns
from simnet.study.compare.design import Design
from simnet.study.compare.variance import Tested
from simnet.study.networks import Thinned

#: Totals count as different below this p-value. Missing a difference costs a false verdict, and
#: imagining one only some counts, so it is lenient.
SUSPECT = 0.1
# A category may lose this share of its rows, so that a few shallow samples do not set the depth.
_SHALLOW = 0.1
# A sample with less than this share of its category's median total has failed.
_FAILED = 0.1


def whole_counts(table: Table, missing: str | None) -> Table:
    """The table with its missing values filled by whole numbers."""
    if not table.gaps.any():
        return table
    filled = Normalized.of(table, "none", missing).table.copy()
    stored(filled.values)[...] = np.nan_to_num(stored(filled.values)).round()
    return filled


def totals_p_value(totals: Floats, tested: Tested) -> float:
    """Whether the categories differ in the level or in the spread of their totals, by ranks."""
    strata = tested.shuffles.design.strata
    ranks = pd.Series(totals[tested.rows]).groupby(strata).rank(pct=True)
    off_centre = (ranks - ranks.groupby(strata).transform("mean")).abs().round(12)
    return float(tested.p_values(np.column_stack([ranks, off_centre])).min())


def common_depth(totals: Floats, design: Design) -> int:
    """The greatest depth that nine tenths of the rows of every category reach, failures apart."""
    counted = design.labelled & (totals > 0)
    depths = pd.Series(totals[counted], design.codes[counted])
    usual = depths.groupby(level=0).transform("median")
    by_category = depths[depths >= _FAILED * usual].groupby(level=0)
    return int(by_category.quantile(_SHALLOW, interpolation="lower").min())


def thinned(counts: Table, depth: int) -> Thinned:
    """Draw the rows down to a depth, as ``rarefy`` does. Those that fall short become zeros."""
    totals = np.asarray(counts.values.sum(axis=1))
    deep = np.flatnonzero(totals >= depth)
    values = counts.values[deep]
    drawn: Any = Rarefy(depth).fit(values, Columns(counts.features)).transform(values)
    places = csr_array((np.ones(len(deep)), (deep, np.arange(len(deep)))), (len(totals), len(deep)))
    return Thinned(replace(counts, values=places @ drawn), depth)
