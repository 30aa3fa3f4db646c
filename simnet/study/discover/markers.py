"""The features that mark each community."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from simnet.core.table import Table
from simnet.core.threads import blocks
from simnet.core.types import Floats, Ints

_MOST_MARKERS, _BLOCK_CELLS = 10, 2_000_000
# Cliff's delta is conventionally "medium" from here.
_LEAST_EFFECT = 1 / 3


def find_markers(table: Table, membership: Ints) -> pd.DataFrame:
    """List the features with the largest Cliff's delta between each community and all other rows.

    That is ``P(inside > outside) - P(inside < outside)``, which no column-wise normalization
    changes. Missing values are left out. Communities of one row have no markers.
    """
    values = table.values if isinstance(table.values, np.ndarray) else csc_array(table.values)
    # Communities of one row share a last code, so that many of them cost no more than one.
    marked = np.flatnonzero(np.bincount(membership) > 1)
    codes = np.full(membership.max() + 1, len(marked))
    codes[marked] = np.arange(len(marked))
    height = max(values.size // values.shape[1], len(marked), 1)
    found = []
    for start, stop in blocks(values.shape[1], max(_BLOCK_CELLS // height, 1)):
        effects = _deltas(csc_array(values[:, start:stop]), codes[membership])[: len(marked)]
        rows, columns = np.nonzero(np.abs(effects) >= _LEAST_EFFECT)
        part = {"community": marked[rows], "column": columns + start}
        found.append(pd.DataFrame(part | {"effect": effects[rows, columns]}))
    strongest = pd.concat(found).sort_values("effect", key=lambda d: -d.abs(), kind="stable")
    markers = strongest.groupby("community").head(_MOST_MARKERS)
    markers = markers.sort_values("community", kind="stable", ignore_index=True)
    medians = np.empty((2, len(markers)))
    for number, places in markers.groupby("community").indices.items():
        shown = values[:, markers["column"].to_numpy()[places]]
        shown = shown if isinstance(shown, np.ndarray) else shown.toarray()
        within = membership == number
        medians[:, places] = [np.nanmedian(shown[side], axis=0) for side in (within, ~within)]
    names = np.array(table.features, dtype=object)[markers["column"]]
    markers = markers.assign(feature=names, inside=medians[0], outside=medians[1])
    return markers[["community", "feature", "effect", "inside", "outside"]]


def _deltas(block: Any, codes: Ints) -> Floats:
    """Cliff's delta of each code (rows) in each column. Zeros share a rank, so none is sorted."""
    block.eliminate_zeros()
    data, sizes, (height, width) = block.data, np.bincount(codes), block.shape
    columns = np.repeat(np.arange(width), np.diff(block.indptr))
    cells = codes[block.indices] * width + columns

    def by_cell(weights: Floats) -> Floats:
        return np.bincount(cells, weights, len(sizes) * width).reshape(-1, width).astype(float)

    zeros = height - np.diff(block.indptr)
    zero_rank = np.bincount(columns, data < 0, width) + (zeros + 1) / 2
    ranks = pd.Series(data).groupby(columns).rank().to_numpy() + zeros[columns] * (data > 0)
    inside = sizes[:, None] - by_cell(np.isnan(data))
    known = inside.sum(axis=0)
    sums = inside * zero_rank + by_cell(np.nan_to_num(ranks - zero_rank[columns]))
    deltas: Floats = (2 * sums - inside * (known + 1)) / np.maximum(inside * (known - inside), 1)
    return deltas
