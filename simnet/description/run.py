"""``describe``: the statistics of a graph, its nodes and its communities."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.conversion import as_network, partition_of
from simnet.core.network import Network
from simnet.core.parameters import Number, checked
from simnet.core.partition import Partition, largest_first
from simnet.core.seeds import as_seed
from simnet.core.threads import thread_count
from simnet.core.types import Array, Seed
from simnet.description.communities import DividedEdges
from simnet.description.result import Description
from simnet.evaluation import modularity

#: By default, betweenness has as many sources as keep sources times edges within this.
MOST_STEPS, FEWEST_SOURCES = 200_000_000, 64


def describe(
    graph: Any,
    partition: Any = None,
    *,
    weight: Hashable | None = "weight",
    sources: int | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Description:
    """Describe a graph: its hubs, each community's prototype, and the bridges between communities.

    Strength, conductance and ``participation = 1 - Σ_c (s_c / s)²`` use the weights; ``s_c`` is the
    part of a node's strength ``s`` that leads to community ``c``. Clustering, betweenness, cores
    and assortativity ignore weights and self-loops. Each is defined and scaled as in networkx.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    partition
        The communities, in any form that ``evaluate`` takes, such as the name of a column.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.
    sources
        From how many nodes the shortest paths are counted. Betweenness is exact if that is all of
        them, as by default it is while nodes times edges stay within 200 million. On a larger
        graph the default is 200 million over the number of edges, and at least 64.
    rng
        The seed of that sample.
    n_jobs
        The number of threads; by default, all cores.

    Returns
    -------
    Description

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> description = sn.describe(nx.barbell_graph(3, 0), [0, 0, 0, 1, 1, 1])
    >>> description.nodes.loc[2, ["degree", "betweenness", "participation"]].astype(float).round(2)
    degree           3.00
    betweenness      0.60
    participation    0.44
    Name: 2, dtype: float64
    >>> description.bridges[["node", "other_node"]].values.tolist()
    [[2, 3]]

    References
    ----------
    Guimerà and Amaral, *Functional cartography of complex metabolic networks*, Nature 433, 895-900
    (2005). https://doi.org/10.1038/nature03288

    Brandes, *A faster algorithm for betweenness centrality*, Journal of Mathematical Sociology 25,
    163-177 (2001). https://doi.org/10.1080/0022250X.2001.9990249

    Geisberger, Sanders and Schultes, *Better approximation of betweenness centrality*, ALENEX
    (2008). https://doi.org/10.1137/1.9781611972887.9
    """
    from simnet.description.betweenness import betweenness

    network, seed, threads = as_network(graph, weight), as_seed(rng), thread_count(n_jobs)
    count, ids = network.n_nodes, network.ids
    found = (
        Partition(np.arange(count), ids) if partition is None else partition_of(network, partition)
    )
    if sources is None:
        sources = max(FEWEST_SOURCES, MOST_STEPS // max(network.n_edges, 1))
    sources = min(count, checked("sources", Number(at_least=1, whole=True), sources))

    columns, figures = _from_igraph(network)
    loops = network.adjacency.diagonal() != 0
    nodes = pd.DataFrame(
        {
            "degree": np.diff(network.adjacency.indptr).astype(np.int64) + loops,
            "strength": network.strengths,
            "clustering": columns.pop("clustering"),
            "betweenness": betweenness(network.adjacency, sources, seed, threads),
            **columns,
        },
        pd.Index(ids, name="id", tupleize_cols=False),
    )
    figures["betweenness_sources"] = sources
    edges = DividedEdges(network, found)
    prototypes = edges.prototypes()
    if partition is not None:
        nodes["community"] = found.membership
        nodes["participation"] = edges.participation()
        nodes["prototype"] = np.isin(np.arange(count), prototypes)
        figures["modularity"] = modularity(network.adjacency, found.membership)
    estimated = (
        f"Betweenness is estimated from the shortest paths of {sources:,} of the {count:,} nodes.",
    )
    remarks = estimated if sources < count else ()
    return Description(nodes, edges.communities(prototypes), edges.bridges(), figures, remarks)


def _from_igraph(network: Network) -> tuple[dict[str, Array], dict[str, float]]:
    """The nodes' columns and the graph's figures that need no weights and no paths."""
    import igraph

    count, (sources, targets, _) = network.n_nodes, network.edges()
    plain = sources != targets
    graph = igraph.Graph(count, zip(sources[plain].tolist(), targets[plain].tolist(), strict=True))
    columns = {
        "clustering": np.array(graph.transitivity_local_undirected(mode="zero"), float),
        "core": np.array(graph.coreness(), np.int64),
        "component": largest_first(np.array(graph.connected_components().membership, np.int64)),
    }
    degrees, sizes = np.array(graph.degree(), float), np.bincount(columns["component"])
    triples = degrees * (degrees - 1)
    return columns, {
        "nodes": count,
        "edges": network.n_edges,
        "components": len(sizes),
        "largest_component": int(sizes.max(initial=0)),
        "lone_nodes": int(np.count_nonzero(sizes == 1)),
        "density": 2 * network.n_edges / (count * (count - 1)) if count > 1 else 0.0,
        "mean_degree": 2 * network.n_edges / max(count, 1),
        "transitivity": float((columns["clustering"] * triples).sum() / max(triples.sum(), 1)),
        "mean_clustering": float(columns["clustering"].sum() / max(count, 1)),
        "assortativity": graph.assortativity_degree(directed=False),
    }
