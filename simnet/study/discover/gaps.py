"""Let plain gaps in the data overrule modularity, which is blind to them in two ways.

It cuts any large, flat group in pieces, and it attaches a group that has fewer rows than each row
has neighbours.
"""

import numpy as np
import pandas as pd

from simnet.core.partition import largest_first
from simnet.core.types import Ints
from simnet.engine import Pairs
from simnet.sparsification import KNN
from simnet.study.discover.agreement import Ensemble
from simnet.study.discover.null import GroupTest

# Islands are sought among the components of the graphs with these numbers of neighbours.
_NEIGHBOURS = (15, 4)
# How many islands a table without any may show by chance, at most.
_CHANCE_ISLANDS = 0.001
_MOST_DIMENSIONS, _SHREDS = 4, 3


def mend(membership: Ints, ensemble: Ensemble, test: GroupTest) -> Ints:
    """Keep whole each part that gaps surround, unless it has groups of its own."""
    if (gaps := ensemble.gaps()) is None:
        return membership
    parts, score = gaps
    members = [np.flatnonzero(parts == part) for part in np.unique(parts)]
    pieces = [len(np.unique(membership[rows])) for rows in members]
    # Long, curved groups pass the test, but are cut up all along, and differently each time.
    if min(pieces) >= _SHREDS and score > ensemble.scores.max():
        return parts
    mended = membership.copy()
    for rows, count in zip(members, pieces, strict=True):
        if count == 1 or not test.hints_at_groups(rows):
            mended[rows] = mended.max() + 1
    return largest_first(mended)


def find_islands(pairs: Pairs, groups: Ints | None) -> list[Ints]:
    """Number the sets of rows that stand far from all others: the large, then the small.

    A row in none gets -1. Seen from its most chosen row, an island has ``m`` distinct distances up
    to ``a``, and the nearest other row at ``b``. Where rows are spread evenly in ``d`` dimensions,
    the chance of that is about ``(a / b)^(m d)``. Copies of one row therefore make no island.
    Replicates, the rows that share a code in ``groups``, count once.
    """
    from scipy.sparse.csgraph import connected_components

    levels, rows = [], np.arange(pairs.count)
    dimension = _dimension(pairs) if groups is None else 1.0
    for k in _NEIGHBOURS:
        chosen = KNN(k).select(pairs)
        count, codes = connected_components(chosen, directed=False)
        if count == 1:
            continue
        popular = np.argsort(-np.bincount(chosen.indices, minlength=pairs.count), kind="stable")
        centres = popular[np.unique(codes[popular], return_index=True)[1]]
        others = rows[centres[codes] != rows]
        distances = pd.Series(1 - pairs.weights(centres[codes[others]], others)).round(12)
        inside = distances[distances > 0].groupby(codes[others][distances > 0])
        radius, seen = (
            fact.reindex(range(count), fill_value=0).to_numpy()
            for fact in (inside.max(), inside.nunique())
        )
        if groups is not None:
            seen = np.minimum(seen, pd.Series(groups).groupby(codes).nunique().to_numpy() - 1)
        queries, outside = np.sort(centres), np.ones(count)
        sources, targets, _ = pairs.top_k(1, queries, apart=codes).edges(queries)
        outside[codes[sources]] = 1 - pairs.weights(sources, targets)
        ratio = np.divide(radius, outside, out=np.ones(count), where=radius < outside)
        apart = ratio ** (seen * dimension) * pairs.count < _CHANCE_ISLANDS
        if apart.any():
            levels.append(np.where(apart[codes], codes, -1))
    return levels


def _dimension(pairs: Pairs) -> float:
    """A cautious count of dimensions: half of Levina and Bickel's estimate, within limits."""
    sources, targets, _ = pairs.nearest(_NEIGHBOURS[0]).edges(np.arange(pairs.count))
    distances = 1 - pairs.weights(sources, targets)
    logs = pd.Series(np.log(distances[distances > 0]))
    slack = (logs.groupby(sources[distances > 0]).transform("max") - logs).mean()
    return float(np.clip(0.5 / slack, 1, _MOST_DIMENSIONS)) if slack > 0 else 1.0


def freed(membership: Ints, islands: Ints) -> Ints:
    """The rows of the islands whose rows are mostly in communities that lie mostly elsewhere."""
    _, cell, sizes = np.unique(
        (islands.astype(np.int64) + 1) * len(membership) + membership,
        return_inverse=True,
        return_counts=True,
    )
    guests = 2 * sizes[cell] <= np.bincount(membership)[membership]
    attached = 2 * np.bincount(islands + 1, guests) > np.bincount(islands + 1)
    return np.flatnonzero(attached[islands + 1] & (islands >= 0))
