"""The habits of Gephi and Gephi Lite, each of which would spoil a naive file."""

import csv
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from lxml import etree

from simnet import SimnetError, describe
from simnet.export import read_graph, write_graph
from tests.helpers import network_of, network_of_edges


@pytest.fixture
def gexf(tmp_path):
    """Write a network; return the file's root element."""

    def write(network, **options):
        write_graph(network, tmp_path / "graph.gexf", **options)
        return etree.parse(tmp_path / "graph.gexf").getroot()

    return write


def each(root, tag, attribute):
    return [element.get(attribute) for element in root.iter(f"{{*}}{tag}")]


def with_column(values):
    return network_of_edges(len(values), [], attributes={"column": values})


def test_namespaces(gexf):
    root = gexf(with_column([1]))
    assert root.nsmap == {None: "http://gexf.net/1.3", "viz": "http://gexf.net/1.3/viz"}


@pytest.mark.parametrize(
    ("values", "kind", "texts"),
    [
        ([2**40, -1], "long", [str(2**40), "-1"]),
        (pd.Series([2**62 + 1, None], dtype=object), "long", [str(2**62 + 1)]),
        (np.array([200, 1], dtype=np.uint8), "long", ["200", "1"]),
        (np.array([2**63, 1], dtype=np.uint64), "string", [str(2**63), "1"]),
        ([0.5, np.nan, np.inf, -np.inf], "double", ["0.5", "Infinity", "-Infinity"]),
        (pd.Series([1, 0.5, None], dtype=object), "double", ["1.0", "0.5"]),
        (np.array([0.5, 2], dtype=np.float32), "double", ["0.5", "2.0"]),
        (pd.Series([np.True_, None, False], dtype=object), "boolean", ["true", "false"]),
        (pd.Series([np.str_("a"), pd.NA], dtype=object), "string", ["a"]),
        (pd.Categorical([3, None, 5]), "long", ["3", "5"]),
        (pd.to_datetime(["2020-01-02", None]), "string", ["2020-01-02 00:00:00"]),
        ([[1, 2], (3,)], "string", ["[1, 2]", "(3,)"]),
        ([None, None], "string", []),
    ],
)
def test_types_and_missing_values(gexf, values, kind, texts):
    root = gexf(with_column(values), color="column")
    assert (each(root, "attribute", "type"), each(root, "attvalue", "value")) == ([kind], texts)


def test_mixed_labels_are_one_string_column_without_the_missing_one(gexf):
    root = gexf(network_of_edges(3, [], labels=[1, "x", np.nan]))
    assert each(root, "attribute", "type") == ["string"]
    assert each(root, "attvalue", "value") == ["1", "x"]
    assert each(root, "color", "r")[2] == each(root, "color", "b")[2] == "179"


@pytest.mark.parametrize("suffix", [".gexf", ".graphml"])
def test_columns_named_like_built_ins_survive(tmp_path, gephi_lite, suffix):
    names = ["label", "x", "y", "z", "size", "color", "ID", "Weight", "r", "g", "b", "x (2)", "X"]
    network = network_of_edges(2, [(0, 1, 1)], attributes={n: [i, -1] for i, n in enumerate(names)})
    write_graph(network, path := tmp_path / f"a{suffix}", positions=[(0, 0), (1, 1)])
    node = gephi_lite(path)["nodes"][0]["attributes"]
    assert [node.pop(name) for name in ("label", "x", "y", "size")] == ["0", -300, -300, 4]
    assert (node.pop("color"), node.pop("z", 0)) in [("rgb(0,114,178)", 0), ("#0072b2", 0)]
    assert sorted(node.values()) == list(range(len(names)))
    assert len({title.lower() for title in node} - {"id", "weight", "z"}) == len(names)
    assert read_graph(path).attributes.loc[0, names].tolist() == list(range(len(names)))


def test_attribute_ids_are_numbers(gexf, awkward):
    assert each(gexf(awkward), "attribute", "id") == ["0", "1", "2", "3", "4"]


def test_ids_stay_distinct_as_text(gexf, gephi_lite, tmp_path):
    ids = [1, "1", "a\vb", "a␋b", "", "\ud800", "\uffff", ("t", 1)]
    root = gexf(network_of(np.ones((8, 8)), ids=ids))
    names = ["1", "1 (2)", "a␋b", "a␋b (2)", "(blank)", "\ufffd", "\ufffd (2)", "('t', 1)"]
    assert each(root, "node", "id") == names
    assert set(each(root, "edge", "source") + each(root, "edge", "target")) == set(names)
    assert len(gephi_lite(tmp_path / "graph.gexf")["edges"]) == 36


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".edges.csv", ".csv"])
def test_no_control_character_reaches_a_file(tmp_path, suffix):
    text = "".join(map(chr, range(32))) + "\ud800"
    network = network_of_edges(1, [(0, 0, 1)], ids=[text], labels=[text])
    network.attributes[text[:-1]] = 1
    network.methods[text] = text
    write_graph(network, tmp_path / f"a{suffix}")
    for file in tmp_path.iterdir():
        assert {byte for byte in file.read_bytes() if byte < 32} <= set(b"\t\r\n")


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".edges.csv"])
def test_weights_beyond_float32_stay_edges_and_come_back_whole(tmp_path, suffix):
    weights = [5e-324, 1e-46, 2e-45, 1e-40, 0.5, 3.3e38, 1e300]
    network = network_of_edges(8, [(0, n + 1, weight) for n, weight in enumerate(weights)])
    write_graph(network, path := tmp_path / f"a{suffix}")
    if suffix == ".edges.csv":
        written = pd.read_csv(path)["Weight"]
    else:
        graph = (nx.read_gexf if suffix == ".gexf" else nx.read_graphml)(path)
        written = [weight for *_, weight in graph.edges(data="weight")]
    seen = np.array(written, dtype=np.float32)
    assert len(seen) == len(weights)
    assert ((seen > 0) & np.isfinite(seen)).all()
    assert read_graph(path).edges()[2].tolist() == weights


def test_text_that_gephi_would_rewrite_is_guarded(gexf, tmp_path):
    texts = ["INFECTED", "-INF", "null", "NULL", "I\u2060NF", "n\u2060ull", "nullable", "info"]
    written = each(gexf(with_column(texts)), "attvalue", "value")
    assert not any("INF" in text or text.lower() == "null" for text in written)
    assert [t.replace("\u2060", "") for t in written] == [t.replace("\u2060", "") for t in texts]
    assert written[-2:] == texts[-2:]
    assert read_graph(tmp_path / "graph.gexf").column("column").tolist() == texts


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-300, 0), (4e307, 0), (1, 1e9)])
def test_a_layout_at_any_scale_fills_the_view_in_proportion(gexf, scale, shift):
    points = np.array([[-4, 0], [4, 1], [0, 2]]) * scale + shift
    root = gexf(network_of_edges(3, []), positions=dict(enumerate(points)))
    assert list(map(float, each(root, "position", "x"))) == [-300, 300, 0]
    assert list(map(float, each(root, "position", "y"))) == [-75, 0, 75]
    assert each(root, "size", "value") == ["4.0"] * 3


def test_more_nodes_get_more_room(gexf):
    root = gexf(nx.empty_graph(10_000), positions=np.random.default_rng(0).random((10_000, 2)))
    assert 1000 < max(map(float, each(root, "position", "x"))) <= 5000


def test_nodes_in_one_place_get_finite_positions(gexf):
    assert each(gexf(nx.path_graph(2), positions=[(3, 3)] * 2), "position", "x") == ["0.0"] * 2


def test_the_spreadsheet_pair(tmp_path):
    attributes = {"Source": ["a", "b"], "target": [1.0, 1e-7], "path": ["C:\\n", "d"]}
    write_graph(
        network_of_edges(2, [(0, 1, 1e-7)], attributes=attributes), tmp_path / "a.edges.csv"
    )
    edges, nodes = (
        list(csv.reader((tmp_path / name).read_text().splitlines()))
        for name in ("a.edges.csv", "a.nodes.csv")
    )
    assert edges == [["Source", "Target", "Type", "Weight"], ["0", "1", "Undirected", "1.0e-7"]]
    assert nodes == [
        ["Id", "Label", "Source (2)", "target (2)", "path"],
        ["0", "0", "a", "1.0", "C:\\\\n"],
        ["1", "1", "b", "1.0e-7", "d"],
    ]


def test_nodes_are_sized_by_strength_or_by_a_column(gexf):
    network = network_of_edges(4, [(0, 1, 1), (1, 2, 3)], attributes={"mass": [9, None, 1, 5]})

    def areas(**options):
        return [float(size) ** 2 for size in each(gexf(network, **options), "size", "value")]

    assert areas() == pytest.approx([16 + 128 * s / 4 for s in (1, 4, 3, 0)], abs=0.02)
    assert areas(size="mass") == pytest.approx([144, 16, 16, 80], abs=0.02)
    assert areas(size=None) == [16] * 4
    with pytest.raises(SimnetError, match="holds text"):
        gexf(with_column(["a"]), size="column")


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".edges.csv"])
def test_a_description_becomes_columns_beside_the_users_own(tmp_path, suffix):
    graph = nx.karate_club_graph()
    nx.set_node_attributes(graph, "PhD", "degree")
    description = describe(graph, "club", sources=5)
    write_graph(graph, path := tmp_path / f"a{suffix}", "club", description=description)
    columns = read_graph(path).attributes
    assert set(columns["degree"]) == {"PhD"}
    assert columns["degree (2)"].tolist() == [degree for _, degree in graph.degree]
    for name in ("strength", "clustering", "betweenness", "participation", "prototype"):
        assert columns[name].tolist() == description.nodes[name].tolist()
    assert "community (2)" not in columns
    assert ("5 of the 34 nodes" in path.read_text()) == (suffix != ".edges.csv")


def node_table(tmp_path, attributes, ids=None, **options):
    count = len(next(iter(attributes.values())))
    network = network_of_edges(count, [(0, 0, 1)], ids=ids, attributes=attributes)
    write_graph(network, path := tmp_path / "a.nodes.csv", **options)
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "titles",
    [
        ["mean radius of the cell", "worst concave points of it"],
        ["Crohn's disease", "days in the ward so far", "a;b;c;d;e;f"],
        ["-log p", "a b c d e f", 'the "true" mass of it'],
    ],
)
def test_the_comma_is_the_commonest_separator_outside_quotes(tmp_path, titles):
    header = node_table(tmp_path, {title: [1] for title in titles}).partition("\n")[0]
    counts, quoted = dict.fromkeys(",; \t", 0), False
    for char in header:
        quoted ^= char in "\"'"
        if not quoted and char in counts:
            counts[char] += 1
    assert max(counts, key=counts.get) == ","
    found = next(csv.reader([header]))[2:]
    assert [title.replace("’", "'").lstrip("'") for title in found] == titles


def test_text_titled_like_a_time_and_the_text_null_are_guarded_in_the_pair(tmp_path):
    columns = {"Timestamp": ["noon", "null"], "dose interval": ["long", "x"], "QT interval": [1, 2]}
    text = node_table(tmp_path, columns)
    assert re.findall("(?i)timestamp|.. interval|null", text) == ["QT interval"]
    assert read_graph(tmp_path / "a.nodes.csv").attributes.to_dict("list") == columns


@pytest.mark.parametrize(
    ("values", "spoiled"),
    [
        ([*map(str, range(25)), "X"], "X"),
        (["00001", "12345"], "00001"),
        (["1.10", "1.2"], "1.10"),
        (["1d", "7d"], "1d"),
        (["true"] * 25 + ["maybe"], "maybe"),
        (["(0, 5]", "(5, 10]"], "(0, 5]"),
        ([1] * 25 + [2**60 + 1], str(2**60 + 1)),
    ],
)
def test_a_column_that_its_first_rows_would_mistype_is_refused(tmp_path, values, spoiled):
    with pytest.raises(SimnetError, match=rf"'column'.*'{re.escape(spoiled)}'. Write a .gexf"):
        node_table(tmp_path, {"column": values})
    assert list(tmp_path.iterdir()) == []
    assert spoiled in node_table(tmp_path, {"column": values}, for_gephi=False)


@pytest.mark.parametrize(
    "values", [["X", *map(str, range(30))], ["1", "2"], ["0.5", "2"], [2**40, *range(30), 2**62]]
)
def test_a_column_whose_first_rows_tell_the_truth_is_kept(tmp_path, values):
    lines = node_table(tmp_path, {"column": values}).splitlines()[1:]
    assert [line.split(",")[2] for line in lines] == list(map(str, values))


def test_a_late_integer_beyond_32_bits_makes_its_column_double(tmp_path):
    lines = node_table(tmp_path, {"reads": [7] * 25 + [2**31]}).splitlines()
    assert (lines[1], lines[-1]) == ("0,0,7.0", "25,25,2147483648.0")


def test_ids_that_trimming_would_merge_are_refused_in_the_pair(tmp_path):
    with pytest.raises(SimnetError, match="spaces around the id 'a '"):
        node_table(tmp_path, {"mass": [1, 2]}, ids=["a", "a "])


def test_graphml_keeps_clear_of_gephis_own_names_and_spellings(tmp_path, caplog):
    columns = {name: ["INFECTED", "null"] for name in ("xpos", "YPos", "zpos", "nodelabel")}
    network, path = network_of_edges(2, [], attributes=columns), tmp_path / "a.graphml"
    write_graph(network, path)
    assert not re.search('(?i:"([xyz]pos|nodelabel)"|>null<)|INF', path.read_text("utf-8"))
    assert "for_gephi=False" in caplog.text
    assert read_graph(path).attributes.to_dict("list") == columns
    write_graph(network, path, for_gephi=False)
    assert nx.read_graphml(path).nodes["0"]["xpos (2)"] == "INFECTED"


@pytest.mark.parametrize("text", ["<5 & >2", '"a" "b"', "two\nlines", "a\tb", "& ]]> &"])
def test_no_space_stands_alone_between_references_in_graphml(tmp_path, text):
    write_graph(network_of_edges(1, [], ids=[text], labels=[text]), path := tmp_path / "a.graphml")
    content = re.sub('"[^"<]*"', "", path.read_text())
    assert not re.search(r"(&\w+;|\]\]>) +(&|<)|&#(9|10);", content)
    assert list(nx.read_graphml(path).nodes[text].values()).count(text) == 2
