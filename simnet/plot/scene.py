"""What a picture of a network shows, in a figure or on a page: its points, edges and colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simnet.core.columns import find_column
from simnet.core.conversion import partition_of
from simnet.core.errors import SimnetError
from simnet.core.matrices import as_dense
from simnet.core.network import Network
from simnet.core.palette import palette_places
from simnet.core.partition import Partition
from simnet.core.table import Table
from simnet.core.types import Floats, Ints, Seed
from simnet.export.nodes import coordinates
from simnet.plot.coloring import CategoryColoring, Coloring, coloring_of, label_coloring
from simnet.plot.sizing import Sizing

# Past this many edges to a node, more ink shows no more structure.
_EDGES_PER_NODE = 20
_STATISTICS = ("degree", "strength", "clustering", "betweenness", "core", "component")


def points_of(network: Network, positions: Any, rng: Seed = 0) -> Floats:
    """Place each node as given, or by the layout that is named, or as saved, or by the default."""
    from simnet.layout import Layout, compute_layout

    if positions is None:
        saved = network.positions
        positions = compute_layout(network, rng=rng) if saved is None else saved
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
    """Colour the nodes by a partition in any usual form. One that is alone has no community."""
    divided = partition_of(network, partition)
    shared = divided.sizes > 1
    codes = np.where(shared, np.cumsum(shared) - 1, -1)[divided.membership]
    numbers = np.flatnonzero(shared).tolist()
    return CategoryColoring("community", codes, numbers, palette_places(codes), "alone")


def node_features(network: Network) -> Table | None:
    """The table that a network was built from, if its rows are the nodes."""
    return None if network.settings.get("nodes") == "features" else network.source


def chosen_coloring(network: Network, partition: Any, color: Any) -> Coloring | None:
    """Colour by ``color``, or else by the partition, or else by the label."""
    if color is None:
        if partition is None:
            return label_coloring(network)
        return community_coloring(network, partition)
    title, values, kind = node_values(network, partition, color, "color")
    if kind == "partition":
        return community_coloring(network, values)
    if kind == "label":
        return label_coloring(network)
    return coloring_of(title, values, measured=kind != "column" and title != "component")


def chosen_sizing(network: Network, partition: Any, size: Any) -> Sizing | None:
    """Size the nodes by ``size``, if it is given."""
    if size is None:
        return None
    title, values, kind = node_values(network, partition, size, "size")
    if kind == "partition":
        raise SimnetError("size needs a measurement, and communities are none. Try color.")
    return Sizing.of(title, values)


def node_values(network: Network, partition: Any, given: Any, role: str) -> tuple[str, Any, str]:
    """Find the title, the values and the kind of what a name stands for, or of given values.

    Of things with one name, a scale of the partition comes first; then the label, a column, a
    feature and a statistic.
    """
    if not isinstance(given, str):
        return str(getattr(given, "name", None) or ""), network.column(given, role), "column"
    divided = None if partition is None else partition_of(network, partition)
    scales, table = {} if divided is None else divided.by_scale(), node_features(network)
    label = [] if network.labels is None else [network.label_name or "label"]
    confident = divided is not None and divided.confidence is not None
    statistics = [*_STATISTICS, *["participation"] * bool(scales), *["confidence"] * confident]
    groups: dict[str, Any] = {
        "partition": scales,
        "label": label,
        "column": network.attributes,
        "feature": [] if table is None else table.features,
    }
    kinds: dict[Any, str] = {}
    for kind, names in groups.items():
        kinds |= {name: kind for name in names if name not in kinds}
    # A user's own "Strength" is meant, however it is typed.
    taken = {str(name).strip().casefold() for name in kinds}
    kinds |= {name: "statistic" for name in statistics if name not in taken}
    name = find_column(given, kinds)
    title, kind = str(name), kinds[name]
    if kind == "partition":
        return title, scales[title], kind
    if kind == "feature" and table is not None:
        return title, as_dense(table.values[:, [table.features.index(title)]])[:, 0], kind
    if kind == "statistic":
        return title, _statistic(network, divided, title), kind
    values = network.labels if kind == "label" else network.attributes[name].to_numpy(dtype=object)
    return title, values, kind


def _statistic(network: Network, partition: Partition | None, name: str) -> Any:
    if name == "confidence" and partition is not None:
        return partition.confidence
    if name == "strength":
        return network.strengths
    if name == "degree":
        return np.diff(network.adjacency.indptr) + (network.adjacency.diagonal() != 0)
    from simnet.description import describe

    # One source is enough where betweenness is not what is wanted.
    sources = None if name == "betweenness" else 1
    return describe(network, partition, sources=sources).nodes[name].to_numpy()
