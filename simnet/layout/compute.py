"""``compute_layout``: lay out each component of a graph, and pack the components side by side."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.seeds import as_seed
from simnet.core.threads import thread_count
from simnet.core.types import Floats, Positions, Seed
from simnet.layout.graph import LayoutGraph, drawable
from simnet.layout.methods import LAYOUTS, Conditions, Layout
from simnet.layout.packing import packed

_MASS_RANGE = 1e6


def compute_layout(
    graph: Any,
    method: str | Layout = "fruchterman-reingold",
    rng: Seed = 0,
    *,
    n_jobs: int | None = None,
    weight: Hashable | None = "weight",
    start: Mapping[Any, Any] | None = None,
    masses: Mapping[Any, float] | None = None,
) -> Positions:
    """Place a graph's nodes in the plane, so that strongly joined ones lie close together.

    Each component is laid out on its own and given an area in proportion to its number of nodes.
    Only the ratios of the weights matter, up to 1,000 times above and below the typical weight.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    method
        ``"fruchterman-reingold"``, ``"forceatlas2"`` or ``"spectral"``, or a method object.
    rng
        The seed.
    n_jobs
        The number of threads; by default, all cores. It does not change the result.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.
    start
        ``{node: (x, y)}``, at any scale, for some or all nodes. A force layout refines this.
    masses
        ``{node: mass}``, for some or all nodes. In a force layout, a heavier node repels more.

    Returns
    -------
    dict
        ``{node id: (x, y)}``, in node order and within [-1, 1], as networkx takes it.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> positions = sn.compute_layout(nx.karate_club_graph())
    >>> len(positions), max(abs(x) for x, y in positions.values())
    (34, 1.0)
    """
    layout = LAYOUTS.parse(method)
    generator, threads = np.random.default_rng(as_seed(rng)), thread_count(n_jobs)
    network = as_network(graph, weight)
    nodes = network.ids.tolist()
    if not nodes:
        return {}
    drawn = drawable(network.adjacency)
    conditions = Conditions(
        generator,
        threads,
        None if start is None else _completed(drawn, _start(start, nodes), generator),
        None if masses is None else _masses(masses, nodes),
    )
    x, y = packed(drawn, layout.place(drawn, conditions)).T.tolist()
    return dict(zip(nodes, zip(x, y, strict=True), strict=True))


def _by_node(given: Any, nodes: list[Hashable], shape: tuple[int, ...], fault: str) -> Floats:
    """A mapping's finite values in node order, with NaN for the nodes that it lacks."""
    if not isinstance(given, Mapping):
        raise SimnetError(fault)
    present = np.array([node in given for node in nodes])
    if given and not present.any():
        raise SimnetError(f"{fault} None of its keys is a node, such as {nodes[0]!r}.")
    try:
        found = np.array([given[node] for node in nodes if node in given], dtype=np.float64)
        found = found.reshape(present.sum(), *shape)
    except (TypeError, ValueError):
        raise SimnetError(fault) from None
    if not np.isfinite(found).all():
        raise SimnetError(fault)
    result = np.full((len(nodes), *shape), np.nan)
    result[present] = found
    return result


def _start(start: Any, nodes: list[Hashable]) -> Floats:
    return _by_node(start, nodes, (2,), "start must map nodes to two finite numbers, (x, y).")


def _masses(masses: Any, nodes: list[Hashable]) -> Floats:
    fault = f"masses must map nodes to numbers from {1 / _MASS_RANGE:g} to {_MASS_RANGE:g}."
    result = _by_node(masses, nodes, (), fault)
    if ((result < 1 / _MASS_RANGE) | (result > _MASS_RANGE)).any():
        raise SimnetError(fault)
    return result


def _completed(graph: LayoutGraph, start: Floats, generator: np.random.Generator) -> Floats | None:
    """Put nodes without a start near their neighbours, and part any that share a point."""
    known = ~np.isnan(start[:, 0])
    if not known.any():
        return None
    points = start / (np.abs(start[known]).max() or 1.0)
    points = np.where(known[:, None], points - points[known].mean(axis=0), 0.0)
    points /= np.abs(points).max() or 1.0
    if not known.all():
        ties = graph.adjacency @ known.astype(np.float64)
        near = graph.adjacency @ points / np.where(ties > 0, ties, 1.0)[:, None]
        points = np.where(known[:, None], points, near)
    points += generator.normal(size=points.shape) * np.where(known, 1e-5, 1e-2)[:, None]
    return points
