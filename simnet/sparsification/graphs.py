"""Thin a weighted graph that the user already has."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from scipy.sparse import diags_array

from simnet.core.conversion import as_network
from simnet.core.network import Network
from simnet.engine import MAX_EDGES, StoredPairs
from simnet.similarity import Precomputed
from simnet.sparsification.base import SPARSIFIERS, Sparsifier


def sparsify(graph: Any, rule: str | Sparsifier, *, weight: Hashable | None = "weight") -> Network:
    """Keep the edges of a weighted graph that a sparsifier selects, with their weights.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph. A higher weight means more alike.
        Every node stays, with its attributes; self-loops go.
    rule
        A sparsifier, such as ``"mst"`` or ``"disparity:0.05"``.
    weight
        The edge attribute that holds the weights.

    Returns
    -------
    Network
        The same nodes, with the edges that were kept.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> sn.sparsify(nx.les_miserables_graph(), "mst").n_edges
    76
    """
    network, sparsifier = as_network(graph, weight), SPARSIFIERS.parse(rule)
    # A heavy self-loop would pass for the largest weight, from which distances are measured.
    adjacency = network.adjacency - diags_array(network.adjacency.diagonal())
    if adjacency.nnz:
        limit = max(MAX_EDGES, network.n_edges)
        adjacency = sparsifier.apply(StoredPairs(adjacency, Precomputed(), limit))
    earlier = network.methods.get("sparsifier")
    methods = network.methods | {
        "sparsifier": f"{earlier}, then {sparsifier}" if earlier else str(sparsifier)
    }
    return replace(network, adjacency=adjacency, methods=methods)
