"""Which categories a graph keeps apart, which it confuses, and which rows sit with another."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.columns import object_array
from simnet.core.network import Network
from simnet.evaluation import category_means
from simnet.study.compare.design import Design


class CategoryTables(NamedTuple):
    """The frames of the same names in ``Study``."""

    per_category: pd.DataFrame
    confusions: pd.DataFrame
    misfits: pd.DataFrame


def describe_categories(network: Network, design: Design) -> CategoryTables:
    codes, count, names = design.codes, len(design.names), object_array(design.names)
    links, sources = design.links(network.adjacency)
    degrees = np.diff(links.indptr)
    votes = csr_array(
        (np.ones(links.nnz), (sources, codes[links.indices])), shape=(len(codes), count)
    ).tocoo()
    rows, voted, shares = votes.row, votes.col, votes.data / degrees[votes.row]

    sums = np.bincount(codes[rows] * count + voted, shares, count**2).reshape(count, count)
    linked = np.bincount(codes[degrees > 0], minlength=count)[:, None]
    confusions = sums / np.where(linked > 0, linked, np.nan)
    others = np.nan_to_num(confusions) * ~np.eye(count, dtype=bool)
    index = pd.Index(names, name="category", tupleize_cols=False)
    confused = np.where(others.any(axis=1), names[others.argmax(axis=1)], np.array(None))
    per_category = {
        "rows": np.bincount(codes[design.labelled]),
        "separation": category_means(design.node_scores(network.adjacency, codes), codes),
        "confused_with": pd.Series(confused, index, dtype=object),
        "share": others.max(axis=1),
    }

    # A row alone in its category has no choice but to sit with another.
    astray = np.flatnonzero((shares > 0.5) & (voted != codes[rows]) & design.scored[rows])
    astray = astray[np.argsort(-shares[astray], kind="stable")]
    misfits = {
        "row": rows[astray].astype(np.int64),
        "category": names[codes[rows[astray]]],
        "neighbours_category": names[voted[astray]],
        "share": shares[astray],
    }
    return CategoryTables(
        pd.DataFrame(per_category, index),
        pd.DataFrame(confusions, index, index.rename("neighbours")),
        pd.DataFrame(misfits, pd.Index(network.ids[rows[astray]], name="id", tupleize_cols=False)),
    )
