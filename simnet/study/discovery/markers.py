"""The features that mark each community."""

import numpy as np
import pandas as pd

from simnet.core.table import Table
from simnet.core.threads import blocks
from simnet.core.types import Floats, Ints

_MOST_MARKERS, _BLOCK_CELLS = 10, 2_000_000
# Cliff's delta is conventionally "medium" from here.
_LEAST_EFFECT = 1 / 3


def find_markers(table: Table, membership: Ints) -> pd.DataFrame:
    """List the features with the largest Cliff's delta between each community and all other rows.

    That is ``P(inside > outside) - P(inside < outside)``, which no column-wise normalization
    changes. Gaps are left out. Communities of one row have no markers.
    """
    sizes = np.bincount(membership)
    found = []
    for start, stop in blocks(len(table.features), max(_BLOCK_CELLS // len(table), 1)):
        ranks = pd.DataFrame(_columns(table, np.arange(start, stop))).rank()
        grouped = ranks.groupby(membership)
        inside, known = grouped.count(), ranks.count()
        effects = ((2 * grouped.mean() - known - 1) / (known - inside))[sizes > 1].to_numpy()
        rows, columns = np.nonzero(np.isfinite(effects) & (np.abs(effects) >= _LEAST_EFFECT))
        community = np.flatnonzero(sizes > 1)[rows]
        part = {"community": community, "column": columns + start, "effect": effects[rows, columns]}
        found.append(pd.DataFrame(part))
    strongest = pd.concat(found).sort_values("effect", key=lambda d: -d.abs(), kind="stable")
    markers = strongest.groupby("community").head(_MOST_MARKERS)
    markers = markers.sort_values("community", kind="stable", ignore_index=True)
    medians = np.empty((2, len(markers)))
    for number, places in markers.groupby("community").indices.items():
        values = _columns(table, markers["column"].to_numpy()[places])
        within = membership == number
        medians[:, places] = [np.nanmedian(values[side], axis=0) for side in (within, ~within)]
    names = np.array(table.features, dtype=object)[markers["column"]]
    markers = markers.assign(feature=names, inside=medians[0], outside=medians[1])
    return markers[["community", "feature", "effect", "inside", "outside"]]


def _columns(table: Table, columns: Ints) -> Floats:
    values = table.values[:, columns]
    return values if isinstance(values, np.ndarray) else values.toarray()
