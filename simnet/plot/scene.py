"""What a picture of a network shows, in a figure or on a page: its points, edges and colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simnet.core.columns import find_column
from simnet.core.errors import SimnetError
from simnet.core.libraries import named_columns
from simnet.core.network import Network
from simnet.core.partition import as_partition
from simnet.core.types import Floats, Ints, Seed
from simnet.export.nodes import coordinates
from simnet.plot.coloring import CategoryColoring, Coloring, coloring_of, label_coloring

# Past this many edges to a node, more ink shows no more structure.
_EDGES_PER_NODE = 20


def points_of(network: Network, positions: Any, rng: Seed = 0) -> Floats:
    """Place each node as given, or by the layout that is named, or by the default one."""
    from simnet.layout import Layout, compute_layout

    if positions is None:
        positions = compute_layout(network, rng=rng)
    elif isinstance(positions, str | Layout):
        positions = compute_layout(network, positions, rng)
    return coordinates(positions, network.ids)


def panel_points(networks: Sequence[Network], positions: Sequence[Any], rng: Seed) -> list[Floats]:
    """Place the nodes of square panels. Layouts made here fill them, and face as the first does."""
    placed: list[Floats] = []
    for network, given in zip(networks, positions, strict=True):
        points = points_of(network, given, rng)
        if given is None and len(points):
            points = _turned_to_fill(points)
            if placed and np.array_equal(network.ids, networks[0].ids):
                points = _facing(points, placed[0])
        placed.append(points)
    return placed


def _facing(points: Floats, model: Floats) -> Floats:
    """Of the eight ways to lay a square picture down, choose the one most like the model."""
    fits = (points - points.mean(axis=0)).T @ (model - model.mean(axis=0))
    if np.abs(fits[::-1]).trace() > np.abs(fits).trace():
        points, fits = points[:, ::-1], fits[::-1]
    return np.asarray(points * np.where(fits.diagonal() < 0, -1, 1))


def _turned_to_fill(points: Floats) -> Floats:
    """Turn a long layout so that it fits the smallest square, and so is drawn the largest."""
    turns = np.exp(1j * np.radians(np.arange(0, 90, 5)))
    turned = np.outer(turns, points[:, 0] + 1j * points[:, 1])
    sides = np.maximum(np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1))
    best = turned[sides.argmin() if sides.min() < 0.9 * sides[0] else 0]
    return np.column_stack([best.real, best.imag])


def visible_edges(network: Network, most: int) -> tuple[Ints, Ints, Floats]:
    """List the edges to draw: all of a sparse graph, else each node's strongest, about ``most``."""
    per_node = int(np.clip(most // max(network.n_nodes, 1), 1, _EDGES_PER_NODE))
    if network.n_edges > per_node * network.n_nodes:
        from simnet.sparsification import sparsify

        network = sparsify(network, f"knn:{per_node}")
    sources, targets, weights = network.edges()
    apart = sources != targets
    return sources[apart], targets[apart], weights[apart]


def community_coloring(network: Network, partition: Any) -> CategoryColoring:
    """Colour the nodes by a partition in any usual form."""
    return CategoryColoring.of("community", as_partition(partition, network.ids).membership)


def chosen_coloring(network: Network, partition: Any, color: Any) -> Coloring | None:
    """Colour by ``color``, or else by the partition, or else by the label."""
    if color is None:
        if partition is None:
            return label_coloring(network)
        return community_coloring(network, partition)
    if not isinstance(color, str):
        return coloring_of(str(getattr(color, "name", None) or ""), network.column(color, "color"))
    names = [name for name, _ in named_columns(network)]
    known = dict.fromkeys(names if partition is None else [*names, "community"])
    try:
        name = find_column(color, known)
    except SimnetError as error:
        raise SimnetError(f"{error} To colour by a feature, pass its values.") from None
    if partition is not None and name == "community":
        return community_coloring(network, partition)
    if network.labels is not None and name == names[0]:
        return label_coloring(network)
    return coloring_of(str(name), network.attributes[name].to_numpy(dtype=object))
