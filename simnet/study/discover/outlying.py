"""Outlying components: a few rows that are close to each other and far from all the rest.

A k-nearest-neighbour graph ties a set of fewer than k rows to its surroundings however far they
are, so modularity absorbs it. A graph with fewer neighbours shows it as a component.
"""

import numpy as np
import pandas as pd

from simnet.core.types import Ints
from simnet.engine import Pairs
from simnet.sparsification import KNN

# They are sought among the components of the graphs with these numbers of neighbours.
_NEIGHBOURS = (15, 4)
# How many of them a table without any may show by chance, at most.
_BY_CHANCE = 0.001


def find_outlying(pairs: Pairs, replicates: Ints | None) -> list[Ints]:
    """Number the components that stand far from all other rows: the large, then the small.

    A row in none gets -1. Seen from its most chosen row, such a component has ``m`` distinct
    distances up to ``a``, and the nearest other row at ``b``. Where rows are spread evenly along a
    line, which is when such a gap is likeliest, the chance of it is about ``(a / b)^m``. Copies of
    one row therefore make none. Rows that share a code in ``replicates`` count once.
    """
    from scipy.sparse.csgraph import connected_components

    levels, rows = [], np.arange(pairs.count)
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
        if replicates is not None:
            seen = np.minimum(seen, pd.Series(replicates).groupby(codes).nunique().to_numpy() - 1)
        queries, outside = np.sort(centres), np.ones(count)
        sources, targets, _ = pairs.top_k(1, queries, apart=codes).edges(queries)
        outside[codes[sources]] = 1 - pairs.weights(sources, targets)
        ratio = np.divide(radius, outside, out=np.ones(count), where=radius < outside)
        # Many rows are never spread evenly, and a skewed cloud would stand far from its own tail.
        apart = ratio ** np.minimum(seen, _NEIGHBOURS[0]) * pairs.count < _BY_CHANCE
        if apart.any():
            levels.append(np.where(apart[codes], codes, -1))
    return levels


def absorbed_rows(membership: Ints, outlying: Ints) -> Ints:
    """The rows of the outlying components that were mostly put in communities lying elsewhere."""
    _, cell, sizes = np.unique(
        (outlying.astype(np.int64) + 1) * len(membership) + membership,
        return_inverse=True,
        return_counts=True,
    )
    guests = 2 * sizes[cell] <= np.bincount(membership)[membership]
    attached = 2 * np.bincount(outlying + 1, guests) > np.bincount(outlying + 1)
    return np.flatnonzero(attached[outlying + 1] & (outlying >= 0))
