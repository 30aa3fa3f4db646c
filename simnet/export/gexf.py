"""GEXF, Gephi's own format: version 1.3 is written, and any version is read."""

import json
from collections.abc import Iterator

from simnet.core.columns import object_array
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.export.draft import EdgeValues, Field, json_texts
from simnet.export.edges import EXACT_WEIGHT, EdgeMarkup, edge_lines, needs_exact_weights
from simnet.export.gephi import INF_OR_NULL, guarded, without_guards
from simnet.export.nodes import VERSION_KEY, Nodes, fitted
from simnet.export.text import float_texts, wrapped, xml_text
from simnet.export.xml_reader import XmlReader, edge_column

# What Gephi, Gephi Lite or networkx keep on a node themselves.
RESERVED: tuple[str, ...] = (
    "id",
    "label",
    "weight",
    "x",
    "y",
    "z",
    "size",
    "color",
    "viz",
    "timeset",
)

_EDGE = EdgeMarkup(
    '<edge source="',
    '" target="',
    '" weight="',
    '"/>\n',
    '"><attvalues><attvalue for="0" value="{}"/></attvalues></edge>\n',
)


def gexf_text(network: Network, nodes: Nodes) -> Iterator[str]:
    """Write a GEXF file, piece by piece."""
    facts = json.dumps(nodes.facts, ensure_ascii=False)
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">\n'
        f"<meta>\n<creator>simnet {nodes.facts[VERSION_KEY]}</creator>\n"
        f"<description>{xml_text(facts).replace('&quot;', chr(34))}</description>\n</meta>\n"
        '<graph defaultedgetype="undirected" mode="static">\n'
    )
    yield _declared("node", {title: column.kind for title, column in nodes.columns.items()})
    yield _declared("edge", {EXACT_WEIGHT: "double"} if needs_exact_weights(network) else {})
    names = object_array(map(xml_text, nodes.names))
    yield f'<nodes count="{len(names)}">\n'
    points = None if nodes.positions is None else fitted(nodes.positions)
    paints = {color: _paint(color) for color in set(nodes.colors)}
    escape = _guard if nodes.for_gephi else xml_text
    for rows in nodes.blocks():
        parts = [[f'<node id="{name}" label="{name}"><attvalues>' for name in names[rows]]]
        for key, column in enumerate(nodes.columns.values()):
            parts += [wrapped(f'<attvalue for="{key}" value="', column.texts(rows, escape), '"/>')]
        parts += [[paints[color] for color in nodes.colors[rows]]]
        parts += [wrapped('<viz:size value="', float_texts(nodes.sizes[rows]), '"/>')]
        if points is not None:
            places = zip(*map(float_texts, points[rows].T), strict=True)
            parts += [[f'<viz:position x="{x}" y="{y}" z="0.0"/>' for x, y in places]]
        yield "</node>\n".join(map("".join, zip(*parts, strict=True))) + "</node>\n"
    yield f'</nodes>\n<edges count="{network.n_edges}">\n'
    yield from edge_lines(network, names, _EDGE)
    yield "</edges>\n</graph>\n</gexf>\n"


def _declared(owner: str, kinds: dict[str, str]) -> str:
    # Gephi Lite shows a title only if the id is a number, and a number collides with nothing.
    lines = "".join(
        f'<attribute id="{key}" title="{xml_text(title)}" type="{kind}"/>\n'
        for key, (title, kind) in enumerate(kinds.items())
    )
    return lines and f'<attributes class="{owner}" mode="static">\n{lines}</attributes>\n'


def _paint(color: str) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return f'</attvalues><viz:color r="{red}" g="{green}" b="{blue}"/>'


def _guard(text: str) -> str:
    return xml_text(guarded(text, INF_OR_NULL))


class GexfReader(XmlReader):
    """Reads the nodes' columns, shown labels and positions, and the edges' weights."""

    root, value_tag = "gexf", "attvalue"

    def __init__(self) -> None:
        super().__init__()
        self._edge_type = "undirected"
        self._declaring = "node"
        self._declared: dict[str, dict[str, Field]] = {"node": {}, "edge": {}}
        self._latest = Field("", "string")
        self._built_in = {"label": Field("label", "string")}
        self._rows: list[int] = []

    def of_edges(
        self, edges: list[dict[str, str]], values: dict[str, dict[int, str]]
    ) -> tuple[list[bool], EdgeValues]:
        declared, none = self._declared["edge"], [None] * len(edges)
        columns: dict[str, list[str | None]] = {
            column.title.lower(): [column.default] * len(edges) for column in declared.values()
        }
        if any("weight" in edge for edge in edges):
            defaults = columns.get("weight", none)
            columns["weight"] = [edge.get("weight", defaults[0]) for edge in edges]
        for key, texts in values.items():
            title = (declared[key].title if key in declared else key).lower()
            columns[title] = edge_column(texts, columns.get(title, none))
        return [edge.get("type", self._edge_type) == "directed" for edge in edges], columns

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "attvalue" and self._rows:
            column = self._declared["node"][attributes.get("for") or attributes["id"]]
            column.texts[self._rows[-1]] = without_guards(attributes["value"], INF_OR_NULL)
        elif tag == "node":
            self._rows.append(self.draft.add_node(attributes["id"]))
            self._built_in["label"].texts[self._rows[-1]] = attributes.get("label", "")
        elif tag == "position" and self._rows:
            for axis in "xy":
                column = self._built_in.setdefault(axis, Field(axis, "double"))
                column.texts[self._rows[-1]] = attributes.get(axis, "")
        elif tag == "attribute":
            key = attributes["id"]
            self._latest = Field(attributes.get("title", key), attributes.get("type", "string"))
            self._declared[self._declaring][key] = self._latest
        elif tag == "attributes":
            self._declaring = attributes.get("class", "node")
        elif tag == "graph":
            self._edge_type = attributes.get("defaultedgetype", "undirected")
            if attributes.get("mode") == "dynamic":
                raise SimnetError("the graph changes over time. Save one moment of it from Gephi.")

    def end(self, tag: str, attributes: dict[str, str], text: str) -> None:
        if tag == "node":
            self._rows.pop()
        elif tag == "default":
            self._latest.default = text
        elif tag == "description":
            self.draft.facts = json_texts(text)
        elif tag == self.root:
            self.draft.fields = [*self._declared["node"].values(), *self._built_in.values()]
