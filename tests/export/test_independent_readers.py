"""Each format, as programs other than simnet read it."""

import csv

import igraph
import networkx as nx
import pandas as pd
import pytest
from lxml import etree

import simnet
from simnet.core.partition import Partition
from simnet.export import write_graph
from tests.helpers import network_of_edges

IDS = ['a<b & "c"', "é", "007", "two\r\nlines,\tand; more ", "=C:\\new\\", "日本 🙂"]
COLUMNS = {
    "label (2)": ["x", "y", "x", None, "y", "]]>"],
    "community": [0, 0, 0, 1, 1, 2],
    'mass <g> & "more"': [1.0, None, 1e-7, 1e22, -0.5, 2 / 3],
    "count": [1, None, 2**40, -4, 5, 6],
    "wild": [True, False, True, True, False, False],
    "note": ["'=a", "-", "@b", "c\\d", "+1 more", "f"],
}
EDGES = {
    frozenset([IDS[source], IDS[target]]): weight
    for source, target, weight in [
        (0, 1, 0.1 + 0.2),
        (0, 2, 1.0),
        (1, 3, 1e-7),
        (3, 4, 1 / 3),
        (4, 4, 2.5),
    ]
}
POSITIONS = {node: (row / 10, (row % 2) / 7) for row, node in enumerate(IDS)}


@pytest.fixture
def written(awkward, tmp_path):
    def write(suffix):
        path = tmp_path / f"graph{suffix}"
        write_graph(awkward, path, partition=COLUMNS["community"], positions=POSITIONS)
        return path

    return write


@pytest.mark.parametrize(
    ("suffix", "read"), [(".gexf", nx.read_gexf), (".graphml", nx.read_graphml)]
)
def test_networkx(written, suffix, read):
    graph = read(written(suffix))
    assert type(graph) is nx.Graph
    assert list(graph) == [graph.nodes[node]["label"] for node in graph] == IDS
    for title, values in COLUMNS.items():
        found = [graph.nodes[node].get(title) for node in IDS]
        assert (found, list(map(type, found))) == (values, list(map(type, values)))
    assert {frozenset(ends): weight for *ends, weight in graph.edges(data="weight")} == EDGES


@pytest.mark.parametrize("suffix", [".gexf", ".graphml"])
def test_gephi_lite(written, gephi_lite, suffix):
    graph = gephi_lite(written(suffix))
    assert graph["options"] == {"type": "undirected", "multi": False, "allowSelfLoops": True}
    assert [node["key"] for node in graph["nodes"]] == IDS
    nodes = [node["attributes"] for node in graph["nodes"]]
    assert {title: [node.get(title) for node in nodes] for title in COLUMNS} == COLUMNS
    assert [node["x"] for node in nodes] == [-300, -180, -60, 60, 180, 300]
    # By rising strength: 0, 0.3, 0.33, 1, 1.3 and, with the loop, 5.3.
    sizes = [nodes[at]["size"] for at in (5, 1, 3, 2, 0, 4)]
    assert (sizes[0], sizes[-1], sizes) == (4, 12, sorted(set(sizes)))
    assert nodes[0]["color"] == nodes[2]["color"] != nodes[1]["color"]
    edges = graph["edges"]
    assert {
        frozenset([e["source"], e["target"]]): e["attributes"]["weight"] for e in edges
    } == EDGES


def test_igraph(written):
    graph = igraph.Graph.Read_GraphML(str(written(".graphml")))
    assert not graph.is_directed()
    assert graph.vs["label"] == IDS
    for title in ("community", "wild", "note"):
        assert graph.vs[title] == COLUMNS[title]
    assert {frozenset(IDS[end] for end in e.tuple): e["weight"] for e in graph.es} == EDGES


def test_the_pair_through_a_reader_with_backslash_escapes(written):
    def rows(path):
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, escapechar="\\"))

    path = written(".edges.csv")
    edges, nodes = rows(path), rows(path.with_name("graph.nodes.csv"))
    shown = [f"'{node}" if node[0] == "=" else node for node in IDS]
    assert [node["Id"] for node in nodes] == [node["Label"] for node in nodes] == shown
    assert [node["count"] for node in nodes] == ["1", "", str(2**40), "-4", "5", "6"]
    assert [node["note"] for node in nodes] == ["''=a", "'-", "'@b", "c\\d", "'+1 more", "f"]
    assert {
        frozenset(IDS[shown.index(edge[end])] for end in ("Source", "Target")): float(
            edge["Weight"]
        )
        for edge in edges
    } == EDGES


def test_the_table_of_rows_through_pandas(written):
    table = pd.read_csv(written(".csv"), converters={"id": str, "x": float, "y": float})
    assert list(table) == ["id", "label", *list(COLUMNS)[1:], "x", "y"]
    assert table["id"].str.removeprefix("'").tolist() == IDS
    assert table["community"].tolist() == COLUMNS["community"]
    assert table["wild"].tolist() == COLUMNS["wild"]
    assert list(zip(table["x"], table["y"], strict=True)) == list(POSITIONS.values())


def test_gexf_passes_the_schema(written, shared, tmp_path):
    schema = etree.RelaxNG(file=str(shared / "gexf-schema" / "gexf.rng"))
    schema.assertValid(etree.parse(written(".gexf")))
    for network in (network_of_edges(3, []), network_of_edges(2, [(0, 1, 1e-300)]), nx.Graph()):
        write_graph(network, tmp_path / "bare.gexf")
        schema.assertValid(etree.parse(tmp_path / "bare.gexf"))


def test_methods_seeds_and_version_are_recorded(awkward, tmp_path, gephi_lite):
    awkward.methods.update(similarity="coincidence:d=5,e=1", seed="3")
    found = Partition(pd.Series(COLUMNS["community"]).to_numpy(), awkward.ids, {"seed": "7"})
    facts = {
        "simnet_version": simnet.__version__,
        "simnet_similarity": "coincidence:d=5,e=1",
        "simnet_seed": "3",
        "partition.community.seed": "7",
    }
    write_graph(awkward, tmp_path / "a.graphml", found)
    assert facts.items() <= nx.read_graphml(tmp_path / "a.graphml").graph.items()
    write_graph(awkward, tmp_path / "a.gexf", found)
    meta = gephi_lite(tmp_path / "a.gexf")["attributes"]
    assert meta["creator"] == f"simnet {simnet.__version__}"
    assert all(f'"{key}": "{value}"' in meta["description"] for key, value in facts.items())
