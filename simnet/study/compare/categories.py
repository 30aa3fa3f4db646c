"""Which categories a graph keeps apart, which it confuses, and which rows sit with another."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.columns import object_array
from simnet.core.network import Network
from simnet.evaluation import category_means
from simnet.study.compare.design import Design, sources_of


class CategoryTables(NamedTuple):
    """The frames of the same names in ``Study``."""

    per_category: pd.DataFrame
    neighbour_shares: pd.DataFrame
    misfits: pd.DataFrame


def describe_categories(network: Network, design: Design) -> CategoryTables:
    codes, count, names = design.codes, len(design.names), object_array(design.names)
    links = design.links(network.adjacency)
    sources, degrees = sources_of(links), np.diff(links.indptr)
    votes = csr_array(
        (np.ones(links.nnz), (sources, codes[links.indices])), shape=(len(codes), count)
    ).tocoo()
    rows, voted, shares = votes.row, votes.col, votes.data / degrees[votes.row]

    linked = np.bincount(codes[degrees > 0], minlength=count)
    means = csr_array((shares / linked[codes[rows]], (codes[rows], voted)), (count, count)).tocoo()
    pairs = pd.DataFrame({"category": means.row, "neighbours": means.col, "share": means.data})
    others = pairs[means.row != means.col].sort_values("share", ascending=False, kind="stable")
    nearest = others.drop_duplicates("category")
    confused, share = np.full(count, None), np.zeros(count)
    confused[nearest["category"]] = names[nearest["neighbours"]]
    share[nearest["category"]] = nearest["share"]
    index = pd.Index(names, name="category", tupleize_cols=False)
    per_category = {
        "rows": np.bincount(codes[design.labelled]),
        "separation": category_means(design.node_scores(network.adjacency, codes), codes),
        "confused_with": pd.Series(confused, index, dtype=object),
        "share": share,
    }

    # A row alone in its category has no choice but to sit with another.
    astray = np.flatnonzero((shares > 0.5) & (voted != codes[rows]) & design.comparable[rows])
    astray = astray[np.argsort(-shares[astray], kind="stable")]
    misfits = {
        "row": rows[astray].astype(np.int64),
        "category": names[codes[rows[astray]]],
        "neighbours_category": names[voted[astray]],
        "share": shares[astray],
    }
    return CategoryTables(
        pd.DataFrame(per_category, index),
        pairs.assign(category=names[means.row], neighbours=names[means.col]),
        pd.DataFrame(misfits, pd.Index(network.ids[rows[astray]], name="id", tupleize_cols=False)),
    )
