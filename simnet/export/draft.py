"""The nodes, columns and edges read from a graph file, checked and made into a Network."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any

import numpy as np

from simnet.core.columns import free_name, object_array
from simnet.core.conversion import assemble, checked_weights, symmetric
from simnet.core.errors import SimnetError, counted, listing
from simnet.core.libraries import LABEL_KEY
from simnet.core.memory import require_memory
from simnet.core.network import Network
from simnet.core.types import Array, Floats, Sparse
from simnet.export.edges import EXACT_WEIGHT, HEAVIEST, LIGHTEST
from simnet.export.nodes import IDS_KEY, RENAMED_KEY, VERSION_KEY

# Only an integer that is written back in the same way: 007 is text.
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
BOOLEANS = {"true": True, "false": False, "1": True, "0": False}

#: Edges are checked and converted this many at a time.
EDGES_AT_ONCE = 512
EdgeValues = Mapping[str, Sequence[str | None]]

# What says which edge it is, and so cannot be its weight.
_EDGE_NAMES = {
    *("source", "target", "type", "id", "label", "edge label", "timeset", "networkx_key"),
    *("suid", "name", "shared name", "selected", "interaction", "shared interaction"),
}

_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["byte", "short", "int", "integer", "long", "biginteger"], int),
    **dict.fromkeys(["float", "double", "bigdecimal"], float),
    "boolean": lambda text: BOOLEANS[text.strip().lower()],
}


@dataclass
class Field:
    """A node column: its title, its declared type, and its texts by the node's row."""

    title: str
    kind: str
    default: str | None = None
    texts: dict[int, str] = field(default_factory=dict)

    def values(self, count: int) -> list[Any]:
        """Parse a value for each of ``count`` nodes, with None where there is none."""
        parse = _PARSERS.get(self.kind.lower(), str)
        values = []
        for row in range(count):
            text = self.texts.get(row, self.default)
            try:
                values.append(parse(text) if text else None)
            except (KeyError, ValueError):
                raise SimnetError(
                    f"the {self.kind} column {self.title!r} holds {text!r}. "
                    "Correct that value, or make it a column of text."
                ) from None
        return values


class Draft:
    """Collects nodes, columns and edges in any order. Its errors follow "Cannot read FILE: "."""

    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        #: The ids, where they are not the names by which the file's edges know the nodes.
        self.names: list[str] | None = None
        self.remarks: list[str] = []
        self.fields: list[Field] = []
        self.facts: dict[str, str] = {}
        # Edges hold a number for each name, since they may come before their nodes.
        self.mentions: dict[str, int] = defaultdict(count().__next__)
        self._ends = array("i")
        self._weights = array("d")
        self._edge_titles: dict[str, object] = {}

    def add_node(self, name: str) -> int:
        """Declare a node, and return its row."""
        if name in self.rows:
            raise SimnetError(f"two nodes have the id {name!r}. Give each its own.")
        row = self.rows[name] = len(self.rows)
        return row

    def add_edges(
        self, sources: list[str], targets: list[str], directed: list[bool], values: EdgeValues
    ) -> None:
        """Add some edges, with their columns of values by title in lower case."""
        if any(directed):
            at = directed.index(True)
            raise SimnetError(
                f"the edge from {sources[at]!r} to {targets[at]!r} is directed; similarity has no "
                "direction. Import the graph into Gephi as undirected, and save it again."
            )
        self._edge_titles.update(dict.fromkeys(values))
        weights = _numbers(values.get("weight", [None] * len(sources)), sources, targets)
        if EXACT_WEIGHT in values:
            exact = _numbers(values[EXACT_WEIGHT], sources, targets)
            # The exact weight counts only while the weight is the stand-in written for it.
            stand_in = (weights <= 1.1 * LIGHTEST) | (weights >= HEAVIEST / 1.1)
            weights = np.where(stand_in & list(map(bool, values[EXACT_WEIGHT])), exact, weights)
        ends = chain.from_iterable(zip(sources, targets, strict=True))
        self._ends.extend(map(self.mentions.__getitem__, ends))
        self._weights.frombytes(weights.tobytes())

    def network(self) -> Network:
        """Check the graph, and undo what the format made simnet change."""
        names = self.names or list(self.rows)
        ids, columns = self._ids(names), self._columns(names)
        for key in (VERSION_KEY, IDS_KEY, RENAMED_KEY):
            self.facts.pop(key, None)
        network = assemble(ids, self._adjacency(ids), columns, self.facts)
        remarks = [*self.remarks]
        if weightless := len(self._weights) - network.n_edges:
            remarks += [f"Left out {counted(weightless, 'edge')} of weight 0."]
        others = [repr(title) for title in self._edge_titles if title not in _EDGE_NAMES]
        if others and "weight" not in self._edge_titles:
            remarks += [
                f"Every edge weighs 1. If {listing(others)} holds the weights, rename it to Weight."
            ]
        return replace(network, remarks=tuple(remarks), positions=self._positions())

    def _positions(self) -> Floats | None:
        """The last columns that the file itself calls x and y, if they place every node."""
        axes = {column.title: column for column in self.fields if column.title in ("x", "y")}
        cells = [axes[axis].values(len(self.rows)) for axis in sorted(axes)]
        if len(cells) < 2 or not {type(cell) for cell in chain(*cells)} <= {int, float}:
            return None
        places = np.array(cells, np.float64).T
        return places if np.isfinite(places).all() and (places != places[:1]).any() else None

    def _ids(self, names: list[str]) -> Array:
        if self.facts.get(IDS_KEY) != "string" and all(map(INTEGER.fullmatch, names)):
            with suppress(OverflowError):
                return np.array(list(map(int, names)), dtype=np.int64)
        return object_array(names)

    def _columns(self, names: list[str]) -> dict[str, list[Any]]:
        what = f"a table of {len(names):,} nodes by {len(self.fields):,} columns"
        require_memory(40 * len(names) * len(self.fields), what, "Save fewer columns.")
        renamed = json_texts(self.facts.get(RENAMED_KEY, ""))
        label = self.facts.pop(LABEL_KEY, None)
        columns: dict[str, list[Any]] = {}
        for column in self.fields:
            shown = column.title.casefold() == "label" and column.kind == "string"
            if shown and all(text in ("", names[row]) for row, text in column.texts.items()):
                continue  # The text that Gephi shows on a node only repeats its id.
            title, values = renamed.get(column.title, column.title), column.values(len(names))
            if title in columns:
                # networkx declares an attribute once for each type that its values have.
                pairs = list(zip(columns[title], values, strict=True))
                if VERSION_KEY not in self.facts and all(None in pair for pair in pairs):
                    values = [second if first is None else first for first, second in pairs]
                else:
                    title = free_name(title, columns)
            columns[title] = values
            if column.title == label:
                self.facts[LABEL_KEY] = title
        return columns

    def _adjacency(self, ids: Array) -> Sparse:
        if unknown := [repr(name) for name in self.mentions if name not in self.rows]:
            raise SimnetError(
                f"edges lead to {listing(unknown, 3)}, which the nodes do not list. "
                "Save the nodes and the edges of one graph."
            )
        rows = np.array([self.rows[name] for name in self.mentions], dtype=np.int64)
        ends = np.sort(rows[np.asarray(self._ends)].reshape(-1, 2), axis=1)
        pairs = np.sort(ends[:, 0] * len(ids) + ends[:, 1])
        if len(repeated := pairs[1:][pairs[1:] == pairs[:-1]]):
            source, target = ids[list(divmod(repeated[0], len(ids)))].tolist()
            raise SimnetError(
                f"more than one edge joins {source!r} and {target!r}. Merge parallel edges, as "
                "Gephi offers to on import, and Cytoscape under Edit > Remove Duplicated Edges."
            )
        weights = checked_weights(self._weights, lambda edge: ids[ends[edge]])
        return symmetric(len(ids), ends[:, 0], ends[:, 1], weights)


def _numbers(texts: Sequence[str | None], sources: list[str], targets: list[str]) -> Floats:
    """Parse edges' weights. An edge without one weighs 1."""
    numbers: list[float] = []
    try:
        numbers.extend(float(text or 1) for text in texts)
    except ValueError:
        at = len(numbers)
        raise SimnetError(
            f"the edge between {sources[at]!r} and {targets[at]!r} has weight {texts[at]!r}. "
            "Make it a number, with a decimal point."
        ) from None
    return np.array(numbers)


def json_texts(text: str) -> dict[str, str]:
    """Read a JSON object of texts. Anything else was not written by simnet, and gives nothing."""
    with suppress(ValueError, AttributeError, RecursionError):
        return {key: str(value) for key, value in json.loads(text).items()}
    return {}
