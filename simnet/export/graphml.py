"""GraphML, which Cytoscape, igraph and yEd read."""

import logging
import re
from collections.abc import Iterator

from simnet.core.columns import object_array
from simnet.core.errors import SimnetError, listing
from simnet.core.network import Network
from simnet.export.draft import EdgeValues, Field
from simnet.export.edges import EXACT_WEIGHT, EdgeMarkup, edge_lines, needs_exact_weights
from simnet.export.gephi import INF_OR_NULL, guarded, without_guards
from simnet.export.nodes import VERSION_KEY, Nodes, fitted
from simnet.export.text import float_texts, wrapped, xml_text
from simnet.export.xml_reader import XmlReader, edge_column

# What Gephi, and then Cytoscape, keep on a node themselves.
RESERVED: tuple[str, ...] = (
    *("id", "label", "weight", "x", "y", "z", "size", "color", "r", "g", "b", "timeset"),
    *("xpos", "ypos", "zpos", "nodelabel"),
    *("name", "shared name", "selected", "suid"),
)

_EDGE = EdgeMarkup(
    '<edge source="',
    '" target="',
    '"><data key="weight">',
    "</data></edge>\n",
    '</data><data key="exact">{}</data></edge>\n',
)

# Gephi reads the text on each side of a reference apart, and drops a piece that is only space.
_LOSES_SPACE = re.compile('[\t\n]|(^|[&<>"\r\x7f-\x9f\u2028]) +($|[&<>"\r\x7f-\x9f\u2028])')


def graphml_text(network: Network, nodes: Nodes) -> Iterator[str]:
    """Write a GraphML file, piece by piece."""
    points = None if nodes.positions is None else fitted(nodes.positions)
    keys = [("graph", f"g{key}", name, "string") for key, name in enumerate(nodes.facts)]
    for key, (title, column) in enumerate(nodes.columns.items()):
        keys += [("node", f"d{key}", title, column.kind)]
    keys += [("node", name, name, "string") for name in ("label", "color")]
    keys += [("node", name, name, "double") for name in ["size", *("" if points is None else "xy")]]
    keys += [("edge", "weight", "weight", "double")]
    keys += [("edge", "exact", EXACT_WEIGHT, "double")] * needs_exact_weights(network)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, code, name, kind in keys:
        yield f'<key id="{code}" for="{owner}" attr.name="{xml_text(name)}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    for key, fact in enumerate(nodes.facts.values()):
        yield f'<data key="g{key}">{xml_text(fact)}</data>\n'
    names = object_array(map(xml_text, nodes.names))
    changed: dict[str, None] = {}

    def escape(text: str) -> str:
        if nodes.for_gephi and INF_OR_NULL.search(text):
            changed[text] = None
            return _content(guarded(text, INF_OR_NULL))
        return _content(text)

    for rows in nodes.blocks():
        data = {"label": list(map(_content, nodes.names[rows])), "color": nodes.colors[rows]}
        for key, column in enumerate(nodes.columns.values()):
            data[f"d{key}"] = column.texts(rows, escape)
        if points is not None:
            data["x"], data["y"] = map(float_texts, points[rows].T)
        data["size"] = float_texts(nodes.sizes[rows])
        parts = [wrapped('<node id="', names[rows].tolist(), '">')]
        parts += [wrapped(f'<data key="{code}">', texts, "</data>") for code, texts in data.items()]
        yield "</node>\n".join(map("".join, zip(*parts, strict=True))) + "</node>\n"
    yield from edge_lines(network, names, _EDGE)
    yield "</graph>\n</graphml>\n"
    if changed:
        logging.getLogger("simnet").warning(
            "In GraphML, an invisible word joiner keeps Gephi from spoiling %s. For another "
            "program, pass for_gephi=False to write_graph.",
            listing(sorted(map(repr, changed)), 3),
        )


def _content(text: str) -> str:
    """Write legible text as an element's content."""
    if not _LOSES_SPACE.search(text):
        return xml_text(text)
    whole = text.replace("]]>", "]]]]><![CDATA[>").replace("\r", "]]>&#13;<![CDATA[")
    return f"<![CDATA[{whole}]]>"


class GraphmlReader(XmlReader):
    """Reads the graph's and the nodes' data, and the edges' weights."""

    root, value_tag = "graphml", "data"

    def __init__(self) -> None:
        super().__init__()
        self._directed: bool | None = None
        self._keys: dict[str, Field] = {}
        self._latest = Field("", "string")
        self._columns: dict[str, Field] = {}
        self._edge_keys: list[Field] = []
        self._row: int | None = None

    @property
    def _is_cytoscape(self) -> bool:
        return {"SUID", "name", "selected"} <= self._columns.keys()

    def of_edges(
        self, edges: list[dict[str, str]], values: dict[str, dict[int, str]]
    ) -> tuple[list[bool], EdgeValues]:
        columns = {key.title.lower(): [key.default] * len(edges) for key in self._edge_keys}
        for key, texts in values.items():
            title = self._keys[key].title.lower()
            columns[title] = edge_column(texts, columns.get(title, [None] * len(edges)))
        default = "true" if self._directed else "false"
        return [edge.get("directed", default) in ("true", "1") for edge in edges], columns

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "node":
            self._row = self.draft.add_node(attributes["id"])
        elif tag == "key":
            key, owner = attributes["id"], attributes.get("for", "all")
            title, kind = attributes.get("attr.name", key), attributes.get("attr.type", "string")
            self._latest = self._keys[key] = Field(title, kind)
            if owner in ("node", "all") and "yfiles.type" not in attributes:
                self._columns[key] = self._latest
            if owner in ("edge", "all"):
                self._edge_keys.append(self._latest)
        elif tag == "hyperedge" or (tag == "graph" and self._directed is not None):
            raise SimnetError("it holds several graphs or hyperedges. Save one plain graph.")
        elif tag == "graph":
            # Cytoscape calls every graph that it exports directed.
            self._directed = attributes.get("edgedefault") == "directed" and not self._is_cytoscape

    def end(self, tag: str, attributes: dict[str, str], text: str) -> None:
        if tag == "data":
            self._take_value(attributes["key"], text)
        elif tag == "node":
            self._row = None
        elif tag == "default":
            self._latest.default = text
        elif tag == self.root:
            # In simnet's own files these two are paint. In others they may be data.
            paint = ("color", "size") if VERSION_KEY in self.draft.facts else ()
            if self._is_cytoscape:
                self._undo_cytoscape()
            self.draft.fields = [kept for key, kept in self._columns.items() if key not in paint]

    def _undo_cytoscape(self) -> None:
        """Put the nodes' names in place of its serial numbers, and drop its own columns."""
        names = self._columns["name"].texts
        del self._columns["SUID"], self._columns["selected"]
        if "shared name" in self._columns and self._columns["shared name"].texts == names:
            del self._columns["shared name"]
        if len(set(names.values()) - {""}) == len(self.draft.rows):
            self.draft.names = [names[row] for row in range(len(names))]
            del self._columns["name"]
        self.draft.remarks += [
            "Cytoscape exports every edge as directed. They are read as undirected."
        ]

    def _take_value(self, key: str, text: str) -> None:
        if self._row is not None:
            # Cytoscape declares one id for nodes and again for edges.
            column = self._columns.get(key) or self._keys[key]
            column.texts[self._row] = without_guards(text, INF_OR_NULL)
        else:
            self.draft.facts[self._keys[key].title] = text
