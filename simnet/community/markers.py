"""``markers``: the features that mark each community or category."""

from collections.abc import Mapping, Set
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from simnet.community.base import COUNT
from simnet.core.columns import category_codes, distinct, object_array
from simnet.core.errors import SimnetError
from simnet.core.parameters import Number, checked
from simnet.core.partition import Partition, as_partition
from simnet.core.table import Table
from simnet.core.threads import blocks
from simnet.core.types import Floats, Ints
from simnet.tables import as_table

_MOST_MARKERS, _BLOCK_CELLS = 10, 2_000_000
# Cliff's delta is conventionally "medium" from here.
_LEAST_EFFECT = 1 / 3


def markers(
    data: Any, categories: Any = None, *, most: int = _MOST_MARKERS, least: float = _LEAST_EFFECT
) -> pd.DataFrame:
    """List the features that set each category or community apart from all other rows.

    A feature's effect is Cliff's delta, ``P(inside > outside) - P(inside < outside)``, which is
    twice the area under the ROC curve, less 1. No column-wise normalization changes it. There are
    no p-values, which would be false for communities that the same features made.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes. Missing values are left out.
    categories
        A Partition, a list of sets of ids or an igraph clustering; or a column name, a value for
        each row, or a Series or mapping by id. By default the table's label. Rows without a
        category are left out, and a category of one row has no markers.
    most
        The largest number of markers for each.
    least
        The smallest size of an effect that is listed, from 0 to 1.

    Returns
    -------
    pandas.DataFrame
        ``community`` (or ``category``), ``feature``, ``effect`` (from -1, lower than in all other
        rows, to 1, higher), and the medians ``inside`` and ``outside``. The strongest come first.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.markers(sn.datasets.iris(), most=1)["effect"].round(2).tolist()
    [-1.0, -0.59, 0.98]
    """
    limits = checked("most", COUNT, most), checked("least", Number(at_least=0, at_most=1), least)
    if _is_partition(categories):
        table = as_table(data)
        membership = as_partition(categories, distinct(table.ids)).membership
        return find_markers(table, membership, *limits)
    table = as_table(data, categories)
    if table.labels is None:
        raise SimnetError("markers needs categories: a Partition, a column name or a list.")
    codes, names = category_codes(table.labels)
    if len(names) < 2:
        raise SimnetError("markers needs at least two categories, to set one against the others.")
    labelled = table if codes.min() >= 0 else table[codes >= 0]
    found = find_markers(labelled, codes[codes >= 0], *limits)
    found.insert(0, "category", object_array(names)[found.pop("community")])
    return found


def _is_partition(given: Any) -> bool:
    parts = list(given.values()) if isinstance(given, Mapping) else given
    sets = isinstance(parts, list | tuple) and all(isinstance(one, Set | list) for one in parts)
    return sets or hasattr(type(given), "membership") or isinstance(given, Partition)


def find_markers(
    table: Table, membership: Ints, most: int = _MOST_MARKERS, least: float = _LEAST_EFFECT
) -> pd.DataFrame:
    """The same, for a Table and a code from 0 for each of its rows."""
    values = table.values if isinstance(table.values, np.ndarray) else csc_array(table.values)
    # Communities of one row share a last code, so that many of them cost no more than one.
    marked = np.flatnonzero(np.bincount(membership) > 1)
    codes = np.full(membership.max() + 1, len(marked))
    codes[marked] = np.arange(len(marked))
    height = max(values.size // values.shape[1], len(marked), 1)
    found = []
    for start, stop in blocks(values.shape[1], max(_BLOCK_CELLS // height, 1)):
        effects = _deltas(csc_array(values[:, start:stop]), codes[membership])[: len(marked)]
        rows, columns = np.nonzero(np.abs(effects) >= least)
        part = {"community": marked[rows], "column": columns + start}
        found.append(pd.DataFrame(part | {"effect": effects[rows, columns]}))
    strongest = pd.concat(found).sort_values("effect", key=lambda d: -d.abs(), kind="stable")
    kept = strongest.groupby("community").head(most)
    kept = kept.sort_values("community", kind="stable", ignore_index=True)
    medians = np.empty((2, len(kept)))
    for number, places in kept.groupby("community").indices.items():
        shown = values[:, kept["column"].to_numpy()[places]]
        shown = shown if isinstance(shown, np.ndarray) else shown.toarray()
        within = membership == number
        medians[:, places] = [np.nanmedian(shown[side], axis=0) for side in (within, ~within)]
    names = np.array(table.features, dtype=object)[kept["column"]]
    kept = kept.assign(feature=names, inside=medians[0], outside=medians[1])
    return kept[["community", "feature", "effect", "inside", "outside"]]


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
    ranks = _ranks(data, block.indptr, columns) + zeros[columns] * (data > 0)
    inside = sizes[:, None] - by_cell(np.isnan(data))
    known = inside.sum(axis=0)
    sums = inside * zero_rank + by_cell(np.nan_to_num(ranks - zero_rank[columns]))
    deltas: Floats = (2 * sums - inside * (known + 1)) / np.maximum(inside * (known - inside), 1)
    # A feature that either side lacks altogether says nothing.
    deltas[inside * (known - inside) == 0] = np.nan
    return deltas


def _ranks(data: Floats, bounds: Ints, columns: Ints) -> Floats:
    """Each value's rank in its column, from 1. Ties share their mean rank, and NaN has none."""
    order = np.concatenate([low + data[low:high].argsort() for low, high in pairwise(bounds)])
    ordered, ranks = data[order], np.empty(len(data))
    rises = (ordered[1:] != ordered[:-1]) | (columns[1:] != columns[:-1])
    runs = np.concatenate([[0], np.flatnonzero(rises) + 1, [len(data)]])
    ranks[order] = np.repeat((runs[:-1] + runs[1:] + 1) / 2, np.diff(runs)) - bounds[columns]
    return np.where(np.isnan(data), np.nan, ranks)
