"""Conversions between a Network and the graphs of networkx and igraph."""

from typing import TYPE_CHECKING, Any

from simnet.core.errors import SimnetError
from simnet.core.network import Network

if TYPE_CHECKING:
    import igraph


def as_network(graph: Any) -> Network:
    """Take any graph that simnet accepts."""
    if isinstance(graph, Network):
        return graph
    raise SimnetError(f"Expected a Network; got {type(graph).__name__}.")


def bare_igraph(network: Network) -> "igraph.Graph":
    """Make an igraph graph with the edges and their ``weight``, and nothing on the nodes."""
    import igraph

    sources, targets, weights = network.edges()
    graph = igraph.Graph(
        n=network.n_nodes, edges=zip(sources.tolist(), targets.tolist(), strict=True)
    )
    graph.es["weight"] = weights.tolist()
    return graph
