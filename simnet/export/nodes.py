"""What a file says about each node: its name, columns, colour and place."""

import json
from collections.abc import Collection, Hashable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simnet import __version__
from simnet.core.columns import (
    align,
    category_codes,
    distinct,
    find_column,
    free_name,
    object_array,
)
from simnet.core.conversion import partition_of
from simnet.core.errors import SimnetError, listing
from simnet.core.libraries import LABEL_KEY, PREFIX, named_columns
from simnet.core.memory import require_memory
from simnet.core.network import Network
from simnet.core.palette import colors_of
from simnet.core.partition import Partition
from simnet.core.table import Table
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats
from simnet.description.result import Description
from simnet.export.text import Column, legible

VERSION_KEY = PREFIX + "version"
IDS_KEY = PREFIX + "ids"
RENAMED_KEY = PREFIX + "renamed"

STRENGTH = "strength"

# Gephi stretches unequal sizes towards a span of 4 to 100, and the positions by the same factor.
NODE_SIZE, _LARGEST_SIZE = 4.0, 12.0


@dataclass(frozen=True)
class Nodes:
    """A network's nodes as one format will show them.

    Attributes
    ----------
    names
        The ids as legible text. All differ.
    columns
        The label, the partitions and the attributes, by titles that the format leaves free.
    colors, sizes, positions
        Each node's ``#rrggbb``, its radius, and its place as the caller gave it.
    facts
        The version, the methods, and what ``read_graph`` needs to undo the changes above.
    for_gephi
        Whether to guard what desktop Gephi would misread.
    """

    names: Array
    columns: dict[str, Column]
    colors: list[str]
    sizes: Floats
    positions: Floats | None
    facts: dict[str, str]
    for_gephi: bool = True

    def blocks(self) -> list[slice]:
        """Cut the nodes into pieces whose text is small."""
        size = max(1, 2**15 // (len(self.columns) + 4))
        return [slice(*block) for block in blocks(len(self.names), size)]


def gather_nodes(
    network: Network,
    partition: Any,
    positions: Any,
    more: list[tuple[Any, Array]],
    color: str | None,
    size: str | None,
    reserved: Collection[str],
) -> Nodes:
    """Gather the nodes for a format that keeps the column titles in ``reserved`` for itself."""
    partitions = named_partitions(network, partition, "community")
    # Partitions pick their titles first, so that "community" is always the one that was passed.
    named = [(name, found.membership) for name, found in partitions.items()]
    named += named_columns(network) + more
    names = [str(name) for name, _ in named]
    titles = _titles(names, reserved)
    columns = {title: Column.of(values) for title, (_, values) in zip(titles, named, strict=True)}

    facts = {VERSION_KEY: __version__, **{PREFIX + k: v for k, v in network.methods.items()}}
    for title, found in zip(titles, partitions.values(), strict=False):
        facts |= {f"partition.{title}.{role}": method for role, method in found.methods.items()}
        if found.stability is not None and found.stabilities is not None:
            facts[f"partition.{title}.stability"] = f"{found.stability:.3f}"
            each = found.stabilities[found.sizes > 1]
            facts[f"partition.{title}.stabilities"] = " ".join(f"{one:.3f}" for one in each)
    facts[IDS_KEY] = "long" if pd.api.types.infer_dtype(network.ids) == "integer" else "string"
    # A column that made way for another must not take the name back when the file is read.
    if renamed := {new: old for new, old in zip(titles, names, strict=True) if old not in columns}:
        facts[RENAMED_KEY] = json.dumps(renamed)

    painted = titles[0] if partitions else None
    if network.labels is not None:
        painted = facts[LABEL_KEY] = titles[len(partitions)]
        columns = {painted: columns[painted], **columns}

    def title_of(name: str) -> str:
        return titles[names.index(str(find_column(name, dict.fromkeys(names))))]

    painted = painted if color is None else title_of(color)
    measures = np.zeros(network.n_nodes) if size is None else network.strengths
    if size is not None and size != STRENGTH:
        if (sizing := columns[title_of(size)]).kind == "string":
            raise SimnetError(f"size takes a column of numbers, and {size!r} holds text.")
        measures = np.array(sizing.values, np.float64)
    values = np.zeros(network.n_nodes) if painted is None else columns[painted].categories()
    return Nodes(
        names=node_names(network.ids),
        columns=columns,
        colors=colors_of(category_codes(values)[0]),
        sizes=_sizes(measures),
        positions=None if positions is None else coordinates(positions, network.ids),
        facts={legible(key): legible(str(value)) for key, value in facts.items()},
    )


def _sizes(measures: Floats) -> Floats:
    """Radii whose areas run from the least measure to the greatest. A missing one is the least."""
    finite = measures[np.isfinite(measures)]
    # Measures that differ by rounding alone are equal.
    if not len(finite) or np.allclose(finite, finite[0], rtol=1e-9, atol=0):
        return np.full(len(measures), NODE_SIZE)
    low, high = finite.min() / 2, finite.max() / 2
    shares = np.nan_to_num((measures / 2 - low) / (high - low)).clip(0, 1)
    return np.asarray(np.sqrt(NODE_SIZE**2 + shares * (_LARGEST_SIZE**2 - NODE_SIZE**2)).round(3))


def statistics(description: Description | None, ids: Array) -> list[tuple[Any, Array]]:
    """List a description's node columns. The communities are the partition's to write."""
    if description is None:
        return []
    if not isinstance(description, Description):
        raise SimnetError(
            f"description takes what describe returns; got {type(description).__name__}."
        )
    nodes = description.nodes.drop(columns="community", errors="ignore")
    if nodes.index.equals(pd.Index(ids, tupleize_cols=False)):
        return [(name, values.to_numpy()) for name, values in nodes.items()]
    return aligned_columns(nodes, ids)


def aligned_columns(columns: Any, ids: Array) -> list[tuple[Any, Array]]:
    """List the names of a caller's own columns, with their values in node order."""
    if isinstance(columns, Table):
        values, rows = columns.values, pd.Index(distinct(columns.ids), tupleize_cols=False)
        require_memory(48 * len(rows) * values.shape[1], "Writing every feature", "Choose a few.")
        dense = values if isinstance(values, np.ndarray) else values.toarray()
        columns = pd.DataFrame(dense, rows, columns.features)
    if not isinstance(columns, Mapping | pd.DataFrame | None):
        raise SimnetError(
            f"columns takes a Table, a DataFrame or {{name: values}}; got {type(columns).__name__}."
        )
    given = () if columns is None else columns.items()
    return [(name, align(values, ids, f"the column {name!r}")) for name, values in given]


def node_names(ids: Array) -> Array:
    """Write ids as text that differs, since Gephi merges nodes of one name and drops blank ones."""
    if ids.dtype.kind in "iu":
        return object_array(map(str, ids.tolist()))
    return distinct(object_array(legible(str(node)) or "(blank)" for node in ids.tolist()))


def _titles(names: list[str], reserved: Collection[str]) -> list[str]:
    """Give each column its name, or else a numbered one. Gephi ignores case and outer spaces."""
    wanted = [legible(name).strip() or "column" for name in names]
    taken = {title.casefold() for title in reserved}
    titles = []
    for name in wanted:
        titles.append(free_name(name, [*taken, *wanted]) if name.casefold() in taken else name)
        taken.add(titles[-1].casefold())
    return titles


def named_partitions(network: Network, partition: Any, name: str) -> dict[Hashable, Partition]:
    """Take none, one, or a mapping of several partitions. A single one is called ``name``."""
    if partition is None:
        return {}
    # The other kind of mapping gives each node its community.
    several = isinstance(partition, Mapping) and not any(
        pd.api.types.is_scalar(value) or isinstance(value, Set) for value in partition.values()
    )
    return {
        title: partition_of(network, value)
        for title, value in (partition if several else {name: partition}).items()
    }


def coordinates(positions: Any, ids: Array) -> Floats:
    """Make a row of x and y for each node, from a mapping by id or from rows in node order."""
    if isinstance(positions, pd.DataFrame):
        positions = dict(zip(positions.index, positions.to_numpy(), strict=True))
    if isinstance(positions, Mapping):
        nodes = ids.tolist()
        if absent := [repr(node) for node in nodes if node not in positions]:
            raise SimnetError(
                f"positions has no place for the nodes {listing(absent, 3)}. "
                "Pass a layout of this graph, as compute_layout gives it."
            )
        positions = [positions[node] for node in nodes]
    try:
        points = np.array(positions if len(ids) else np.empty((0, 2)), dtype=np.float64)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.shape != (len(ids), 2) or not np.isfinite(points).all():
        raise SimnetError(
            f"positions must give each of the {len(ids):,} nodes two finite numbers, as in "
            "{node: (x, y)}. compute_layout makes such a layout."
        )
    return points


def fitted(points: Floats) -> Floats:
    """Centre a layout and scale it, in proportion, so that nodes of NODE_SIZE stand apart."""
    if not len(points):
        return points
    centred = points - (points.min(axis=0) / 2 + points.max(axis=0) / 2)
    # Each node gets the same room, up to the reach past which Gephi shrinks a layout.
    reach = np.clip(5 * NODE_SIZE * np.sqrt(len(points)), 300, 5000)
    return np.asarray(np.round(centred / (np.abs(centred).max() or 1) * reach, 3))
