"""The networkx backend: ``nx.community.leiden_communities(G, backend="simnet")``.

The functions keep networkx's signatures and errors. What simnet cannot honour, it declines, and
networkx then falls back to its own code or says so.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from random import Random
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from networkx.algorithms.community.quality import NotAPartition

from simnet import evaluation
from simnet.community.graph import WeightedGraph
from simnet.community.leiden import leiden, potts
from simnet.community.levels import leiden_levels, louvain_levels, potts_levels
from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.partition import Partition, as_partition
from simnet.core.types import Array, Floats, Ints
from simnet.layout import ForceAtlas2, compute_layout

Graph: TypeAlias = "nx.Graph[Any]"
Communities: TypeAlias = list[set[Hashable]]

# The randomness of Leiden's refinement, which is the default of networkx and of igraph.
_THETA = 0.01


def convert_from_nx(graph: Graph, **_: Any) -> Graph:
    """Pass the graph through: each function converts it, with the weights that it is asked for."""
    return graph


def convert_to_nx(result: Any, **_: Any) -> Any:
    """Pass a result through: all are plain Python."""
    return result


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """Return True, or the reason for declining a call."""
    graph = args[0] if args else kwargs["G"]
    return "simnet takes undirected graphs only" if graph.is_directed() else True


def modularity(
    G: Graph, communities: Iterable[Any], weight: Any = "weight", resolution: float = 1
) -> float:
    """networkx's ``modularity``."""
    network = _network(G, weight)
    if not network.adjacency.nnz:
        raise NotImplementedError("modularity is undefined on a graph without weight")
    members = [list(community) for community in communities]
    try:
        membership = as_partition(members, network.ids).membership
    except SimnetError as error:
        raise NotAPartition(G, members) from error
    return evaluation.modularity(network.adjacency, membership, resolution)


def leiden_communities(
    G: Graph,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Random | None = None,
    metric: str = "modularity",
    theta: float = _THETA,
) -> Communities:
    """networkx's ``leiden_communities``. From 3.7 it passes a metric, by default ``"cpm"``."""
    divide, levels = _objective(metric, theta)
    ids, graph, number = _prepare(G, weight, resolution, seed)
    if max_level is None and len(graph.weights):
        return _sets(divide(graph, resolution, number), ids)
    return _sets(_last(levels(graph, resolution, number), max_level), ids)


def leiden_partitions(
    G: Graph,
    weight: Any = "weight",
    resolution: float = 1,
    seed: Random | None = None,
    metric: str = "modularity",
    theta: float = _THETA,
) -> Iterator[Communities]:
    """networkx's ``leiden_partitions``."""
    _, levels = _objective(metric, theta)
    ids, graph, number = _prepare(G, weight, resolution, seed)
    return (_sets(level, ids) for level in levels(graph, resolution, number))


def _objective(metric: str, theta: float) -> tuple[Callable[..., Ints], Callable[..., list[Ints]]]:
    if metric not in ("modularity", "cpm") or theta != _THETA:
        raise NotImplementedError("simnet takes the metric modularity or cpm, and no theta")
    return (potts, potts_levels) if metric == "cpm" else (leiden, leiden_levels)


def louvain_communities(
    G: Graph,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    max_level: int | None = None,
    seed: Random | None = None,
) -> Communities:
    """networkx's ``louvain_communities``."""
    ids, graph, number = _prepare(G, weight, resolution, seed)
    return _sets(_last(louvain_levels(graph, resolution, number, threshold), max_level), ids)


def louvain_partitions(
    G: Graph,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    seed: Random | None = None,
) -> Iterator[Communities]:
    """networkx's ``louvain_partitions``."""
    ids, graph, number = _prepare(G, weight, resolution, seed)
    return (_sets(level, ids) for level in louvain_levels(graph, resolution, number, threshold))


def forceatlas2_layout(
    G: Graph,
    pos: Mapping[Any, Any] | None = None,
    *,
    max_iter: int = 100,
    jitter_tolerance: float = 1.0,
    scaling_ratio: float = 2.0,
    gravity: float = 1.0,
    distributed_action: bool = False,
    strong_gravity: bool = False,
    node_mass: Mapping[Any, float] | None = None,
    node_size: Mapping[Any, float] | None = None,
    weight: Any = None,
    linlog: bool = False,
    seed: np.random.RandomState | np.random.Generator | None = None,
    dim: int = 2,
    store_pos_as: str | None = None,
) -> dict[Hashable, Floats]:
    """networkx's ``forceatlas2_layout``."""
    network = _network(G, weight)
    if dim != 2 or node_size is not None or jitter_tolerance != 1:
        raise NotImplementedError("simnet takes no dim, node_size or jitter_tolerance")
    number = None if seed is None else int.from_bytes(seed.bytes(4))
    with _declining():
        method = ForceAtlas2(
            max_iter,
            scaling_ratio=scaling_ratio,
            gravity=gravity,
            strong_gravity=strong_gravity,
            linlog=linlog,
            distributed_action=distributed_action,
        )
        points = compute_layout(network, method, number, start=pos, masses=node_mass)
    positions = dict(zip(points, np.array(list(points.values())), strict=True))
    if store_pos_as is not None:
        nx.set_node_attributes(G, positions, store_pos_as)
    return positions


@contextmanager
def _declining() -> Iterator[None]:
    try:
        yield
    except SimnetError as error:
        raise NotImplementedError(str(error)) from error


def _network(graph: Graph, weight: Any) -> Network:
    # networkx has just cached the pass-through, and would warn of a stale copy on the next call.
    (graph.__networkx_cache__ or {}).get("backends", {}).pop("simnet", None)
    if callable(weight):
        raise NotImplementedError("simnet takes the name of a weight, not a function")
    with _declining():
        if graph.is_multigraph():
            return as_network(_summed(graph, weight))
        return as_network(graph, weight)


def _summed(multigraph: Graph, weight: Any) -> Graph:
    """Add up parallel edges, as networkx does."""
    graph: Graph = nx.Graph()
    graph.add_nodes_from(multigraph)
    for source, target, amount in multigraph.edges(data=weight, default=1):
        so_far = graph.get_edge_data(source, target, {"weight": 0})["weight"]
        graph.add_edge(source, target, weight=so_far + amount)
    return graph


def _prepare(
    graph: Graph, weight: Any, resolution: float, seed: Random | None
) -> tuple[Array, WeightedGraph, int]:
    network = _network(graph, weight)
    if not 0 <= resolution < np.inf:
        raise NotImplementedError("simnet takes a finite resolution of at least 0")
    seed = seed or Random()
    # For a NumPy RandomState, networkx passes a stand-in that has only some of Random's methods.
    number = seed.getrandbits(32) if hasattr(seed, "getrandbits") else seed.randrange(2**31)
    return network.ids, WeightedGraph.of(network), number


def _last(levels: list[Ints], max_level: int | None) -> Ints:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    return levels[:max_level][-1]


def _sets(membership: Ints, ids: Array) -> Communities:
    return Partition(membership, ids).communities
