"""The node table and the edge table of Gephi's spreadsheet import."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from simnet.core.columns import object_array
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.export import gephi
from simnet.export.draft import EDGES_AT_ONCE, INTEGER, Draft, Field
from simnet.export.edges import EXACT_WEIGHT, EdgeMarkup, edge_lines, needs_exact_weights
from simnet.export.nodes import Nodes, fitted
from simnet.export.spreadsheet import cell, csv_rows, decimal_texts, unguarded
from simnet.export.text import Column

# A node column named source or target would make Gephi take the table for edges.
RESERVED: tuple[str, ...] = (
    "id",
    "label",
    "source",
    "target",
    "weight",
    "x",
    "y",
    "z",
    "size",
    "color",
    "timeset",
)

_EDGE = EdgeMarkup("", ",", ",Undirected,", "\n", ",{}\n")
_KINDS = {
    "long": INTEGER,
    "boolean": re.compile("true|false", re.IGNORECASE),
    "double": re.compile(
        r"-?((0|[1-9][0-9]{0,14})|(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?|Infinity)|NaN"
    ),
}


def nodes_text(network: Network, nodes: Nodes) -> Iterator[str]:
    """Write the node table."""
    names = Column(nodes.names, "string")
    columns = list(nodes.columns.items())
    if nodes.positions is not None:
        columns += zip("xy", map(Column.of, fitted(nodes.positions).T), strict=True)
    if nodes.for_gephi:
        gephi.require_distinct_trimmed(nodes.names)
        columns = [_for_gephi(title, column) for title, column in columns]
    titles = ["Id", "Label", *(_title_cell(title) for title, _ in columns)]
    header = ",".join(titles) + "\n"
    yield header if gephi.finds_commas(header) or not nodes.for_gephi else header.replace("'", "’")
    every = [names, names, *(column for _, column in columns)]
    yield from csv_rows(every, network.n_nodes, _gephi_cell)


def _for_gephi(title: str, column: Column) -> tuple[str, Column]:
    column = gephi.typed_safely(title, column)
    if column.kind == "string":
        texts = column.texts(slice(None), partial(gephi.guarded, fragile=gephi.NULL))
        column = Column(object_array(texts), "string")
    return gephi.guarded(title, gephi.TIME_TITLE) if gephi.reads_as_text(column) else title, column


def _title_cell(title: str) -> str:
    """Outside quotes, enough spaces in the header would pass for the separator."""
    text = _gephi_cell(title)
    return f'"{text}"' if " " in text and not text.startswith('"') else text


def edges_text(network: Network, nodes: Nodes) -> Iterator[str]:
    """Write the edge table. Without ``Type``, Gephi would take the edges as directed."""
    exact = needs_exact_weights(network)
    yield "Source,Target,Type,Weight" + (f",{EXACT_WEIGHT}\n" if exact else "\n")
    names = object_array(map(_gephi_cell, nodes.names))
    markup = replace(_EDGE, end=",\n") if exact else _EDGE
    yield from edge_lines(network, names, markup, decimal_texts)


def _gephi_cell(text: str) -> str:
    # To Gephi a backslash escapes the next character.
    return cell(text.replace("\\", "\\\\"))


def _original(text: str) -> str:
    return unguarded(text).replace("\\\\", "\\")


def read_pair(edges: Path, nodes: Path | None) -> Draft:
    """Read an edge table, and a node table if there is one."""
    draft = Draft()
    rows = _rows(edges)
    header = [title.strip().lower() for title in next(rows)]
    if not {"source", "target"} <= set(header):
        raise SimnetError(
            f"{edges.name} has no Source and Target columns, so it is no table of edges. "
            "For a table of features, use read_table or simnet build."
        )
    original = cache(_original)
    while some := list(islice(rows, EDGES_AT_ONCE)):
        columns = dict(zip(header, zip(*some, strict=True), strict=True))
        sources, targets = (list(map(original, columns[end])) for end in ("source", "target"))
        if lacking := [end.index("") for end in (sources, targets) if "" in end]:
            row = ",".join(some[lacking[0]])
            raise SimnetError(f"the row {row!r} lacks a Source or a Target. Remove it.")
        directed = [kind.strip().lower() == "directed" for kind in columns.get("type", ())]
        draft.add_edges(sources, targets, directed, columns)
    if nodes is None:
        draft.rows = dict(draft.mentions)
    else:
        _read_nodes(nodes, draft)
    return draft


def _read_nodes(path: Path, draft: Draft) -> None:
    columns = [list(map(_original, column)) for column in zip(*_rows(path), strict=True)]
    titles = [column[0].strip().lower() for column in columns]
    if "id" not in titles:
        raise SimnetError(f"{path.name} has no Id column, so it is no table of nodes. Add one.")
    for name in columns[titles.index("id")][1:]:
        draft.add_node(name)
    for folded, (title, *texts) in zip(titles, columns, strict=True):
        if folded != "id" and (folded != "timeset" or any(texts)):
            kind = "string" if folded == "label" else _kind_of(set(texts) - {""})
            title = gephi.without_guards(title, gephi.TIME_TITLE)
            if kind == "string" and folded != "label":
                texts = [gephi.without_guards(text, gephi.NULL) for text in texts]
            draft.fields.append(Field(title, kind, texts=dict(enumerate(texts))))


def _kind_of(texts: set[str]) -> str:
    fitting = (kind for kind, form in _KINDS.items() if all(map(form.fullmatch, texts)))
    return next(fitting, "string")


def _rows(path: Path) -> Iterator[list[str]]:
    """Yield the header, then rows of the same length. Gephi offers three separators."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            first = file.readline()
            separator = re.sub('"[^"]*"|[^,;\t]', "", first)[:1] or ","
            reader = csv.reader(
                chain([first], file), delimiter=separator, skipinitialspace=True, strict=True
            )
            yield (header := next(reader))
            for row in filter(any, reader):
                if len(row) != len(header):
                    raise csv.Error(f"line {reader.line_num:,} does not match the header")
                yield row
    except (csv.Error, UnicodeDecodeError) as error:
        raise SimnetError(f"{path.name} is damaged ({error}). Save it as UTF-8 CSV.") from None
