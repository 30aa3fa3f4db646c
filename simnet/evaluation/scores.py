"""``evaluate``: a graph's separation and modularity, and how communities match categories."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from simnet.core.columns import category_codes
from simnet.core.conversion import as_network, partition_of
from simnet.core.types import Ints
from simnet.evaluation.contingency import agreement
from simnet.evaluation.structure import modularity, separation


def evaluate(
    graph: Any, labels: Any = None, partition: Any = None, *, weight: Hashable | None = "weight"
) -> dict[str, float]:
    """Score a graph against its nodes' categories, and score its communities.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    labels
        The categories: a node attribute's name, a sequence in node order, or a Series or mapping
        by node id. By default the network's own. Nodes without one are left out of the scores
        against categories, which are NaN with fewer than two categories.
    partition
        The communities: a Partition, a list of sets of nodes, or any form that ``labels`` takes.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.

    Returns
    -------
    dict
        With labels, ``separation``, ``category_modularity`` and the count ``unlabelled``. With a
        partition, ``modularity`` and the count ``communities``, without lone nodes. With both,
        ``ari``, ``ami`` and ``nmi``. Always ``largest_degree``.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> scores = sn.evaluate(nx.karate_club_graph(), labels="club")
    >>> round(scores["separation"], 2), scores["largest_degree"]
    (0.78, 17)

    References
    ----------
    Newman, *Analysis of weighted networks*, Physical Review E 70, 056131 (2004).
    https://doi.org/10.1103/PhysRevE.70.056131

    Hubert and Arabie, *Comparing partitions*, Journal of Classification 2, 193-218 (1985).
    https://doi.org/10.1007/BF01908075

    Vinh, Epps and Bailey, *Information theoretic measures for clusterings comparison*, Journal of
    Machine Learning Research 11, 2837-2854 (2010).
    """
    network = as_network(graph, weight)
    adjacency = network.adjacency
    column = network.labels if labels is None else network.column(labels)
    scores: dict[str, float] = {}
    if column is not None:
        codes, names = category_codes(column)
        comparable = len(names) >= 2
        scores["separation"] = separation(adjacency, codes)
        scores["category_modularity"] = modularity(adjacency, codes) if comparable else np.nan
    if partition is not None:
        found = partition_of(network, partition)
        scores["modularity"] = modularity(adjacency, found.membership)
        if column is not None:
            scores |= against_categories(codes, found.membership)
        scores["communities"] = found.n_groups
    if column is not None:
        scores["unlabelled"] = int(np.count_nonzero(codes < 0))
    degrees = np.diff(adjacency.indptr) - (adjacency.diagonal() != 0)
    scores["largest_degree"] = int(degrees.max(initial=0))
    return scores


def against_categories(codes: Ints, membership: Ints) -> dict[str, float]:
    """The ``ari``, ``ami`` and ``nmi`` over the nodes that have a category; NaN without two."""
    if codes.max(initial=0) < 1:
        return dict.fromkeys(("ari", "ami", "nmi"), np.nan)
    return agreement(codes[codes >= 0], membership[codes >= 0])
