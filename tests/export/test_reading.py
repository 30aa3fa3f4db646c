import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simnet import SimnetError, evaluate
from simnet.export import read_graph, write_graph
from tests.helpers import network_of, network_of_edges

SUFFIXES = [".gexf", ".graphml", ".edges.csv"]

# Made up in the shape of Gephi's exporters, which leave out a weight of 1.
GEPHI_GEXF = """<?xml version='1.0' encoding='UTF-8'?>
<gexf xmlns="{namespace}" xmlns:viz="{namespace}/viz">
  <meta lastmodifieddate="2024-01-01"><creator>Gephi</creator><description/></meta>
  <graph defaultedgetype="undirected" mode="static">
    <attributes class="node" mode="static">
      <attribute id="modularity_class" title="Modularity Class" type="integer">
        <default>0</default>
      </attribute>
    </attributes>
    <nodes>
      <node id="a" label="Ada"><viz:size value="4.0"/><viz:position x="-1.5" y="2.0"/></node>
      <node id="b" label="b"><viz:position x="0.0" y="0.0"/><viz:color r="1" g="2" b="3"/></node>
      <node id="c" label="c">
        <attvalues><attvalue for="modularity_class" value="1"/></attvalues>
        <viz:position x="3.0" y="1.0E-4"/>
      </node>
    </nodes>
    <edges>
      <edge id="0" source="b" target="a"/>
      <edge id="1" source="b" target="c" weight="2.5E-4"/>
    </edges>
  </graph>
</gexf>"""
GEPHI_GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key attr.name="label" attr.type="string" for="node" id="label"/>
<key attr.name="Edge Label" attr.type="string" for="edge" id="edgelabel"/>
<key attr.name="weight" attr.type="double" for="edge" id="weight"/>
<key attr.name="x" attr.type="float" for="node" id="x"/>
<key attr.name="y" attr.type="float" for="node" id="y"/>
<key attr.name="Modularity Class" attr.type="int" for="node" id="m"><default>0</default></key>
<graph edgedefault="undirected">
<edge id="0" source="c" target="b"><data key="weight">2.5E-4</data></edge>
<node id="a"><data key="label">Ada</data><data key="x">-1.5</data><data key="y">2.0</data></node>
<node id="b"><data key="label">b</data><data key="x">0.0</data><data key="y">0.0</data></node>
<node id="c"><data key="label">c</data><data key="m">1</data>
<data key="x">3.0</data><data key="y">1.0E-4</data></node>
<edge id="1" source="b" target="a"><data key="weight">1.0</data></edge>
</graph></graphml>"""
GEPHI_NODES = (
    "Id,Label,timeset,Modularity Class,x,y\na,Ada,,0,-1.5,2\nb,b,,0,0,0\nc,c,,1,3,0.0001\n"
)
GEPHI_EDGES = (
    "Source,Target,Type,Id,Label,timeset,Weight\nb,a,Undirected,0,,,1\nb,c,Undirected,1,,,0.00025\n"
)


def assert_is_the_gephi_graph(network):
    assert network.ids.tolist() == ["a", "b", "c"]
    assert network.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 2.5e-4], [0, 2.5e-4, 0]]
    assert network.attributes.rename(columns=str.lower).to_dict("list") == {
        "modularity class": [0, 0, 1],
        "label": ["Ada", "b", "c"],
        "x": [-1.5, 0, 3],
        "y": [2, 0, 1e-4],
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("old.gexf", GEPHI_GEXF.format(namespace="http://www.gexf.net/1.2draft")),
        ("new.gexf", GEPHI_GEXF.format(namespace="http://gexf.net/1.3")),
        ("a.graphml", GEPHI_GRAPHML),
    ],
    ids=["1.2", "1.3", "graphml"],
)
def test_xml_as_gephi_saves_it(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert_is_the_gephi_graph(read_graph(tmp_path / name))


@pytest.mark.parametrize("separator", ",;\t")
def test_tables_as_gephi_saves_them(tmp_path, separator):
    (nodes := tmp_path / "a [Nodes].csv").write_text(GEPHI_NODES.replace(",", separator))
    (edges := tmp_path / "a [Edges].csv").write_text(GEPHI_EDGES.replace(",", separator))
    assert_is_the_gephi_graph(read_graph(edges, nodes=nodes))
    assert read_graph(edges).ids.tolist() == ["b", "a", "c"]


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        (".gexf", nx.write_gexf),
        (".graphml", nx.write_graphml),
        (".graphml", lambda graph, path: igraph.Graph.from_networkx(graph).write(str(path))),
    ],
)
def test_files_of_other_libraries(tmp_path, suffix, write):
    graph = nx.karate_club_graph()
    write(graph, tmp_path / f"a{suffix}")
    network = read_graph(tmp_path / f"a{suffix}")
    assert (network.adjacency.toarray() == nx.to_numpy_array(graph)).all()
    assert network.column("club").tolist() == [club for _, club in graph.nodes(data="club")]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_round_trip(awkward, tmp_path, suffix):
    awkward.methods.update(sparsifier="knn:15", seed="0")
    write_graph(awkward, path := tmp_path / f"a{suffix}")
    network = read_graph(path)
    assert network.ids.tolist() == awkward.ids.tolist()
    assert (network.adjacency != awkward.adjacency).nnz == 0
    if suffix == ".edges.csv":
        assert network.attributes.pop("label (2)").fillna("?").tolist()[2:] == [
            "x",
            "?",
            "y",
            "]]>",
        ]
        assert read_graph(tmp_path / "a.nodes.csv").n_edges == 5
    else:
        assert (network.label_name, network.labels.tolist()) == ("label", awkward.labels.tolist())
        assert network.methods == awkward.methods
    pd.testing.assert_frame_equal(network.attributes, awkward.attributes)


@pytest.mark.parametrize("suffix", [".gexf", ".graphml"])
@pytest.mark.parametrize("ids", [[5, -1], ["5", "-1"], ["007", "7"]])
def test_ids_keep_their_type(tmp_path, suffix, ids):
    write_graph(network_of_edges(2, [(0, 1, 1)], ids=ids), tmp_path / f"a{suffix}")
    assert read_graph(tmp_path / f"a{suffix}").ids.tolist() == ids


TEXTS = st.lists(
    st.lists(
        st.sampled_from([*"'\"\\=-,;<&\t\r\n é\x85\u2028{}", "INF", "null", "]]>"]), min_size=1
    ).map("".join),
    min_size=1,
    max_size=6,
    unique=True,
)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(texts=TEXTS)
def test_any_text_comes_back(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"texts{suffix}"
    network = network_of(np.ones((len(texts),) * 2), ids=texts, attributes={"a": texts})
    # Gephi's spreadsheet import trims ids, so the pair refuses some of these for it.
    trimmed = all(text == text.strip() for text in texts)
    write_graph(network, path, for_gephi=trimmed or suffix != ".edges.csv")
    network = read_graph(path)
    assert network.ids.tolist() == network.column("a").tolist() == texts


def test_an_edited_community_and_an_edited_weight_are_read(tmp_path):
    write_graph(network_of_edges(3, [(0, 1, 1e-99)]), path := tmp_path / "a.gexf", [0, 0, 1])
    text = path.read_text().replace('value="1"', 'value="7"')
    path.write_text(text.replace('weight="1.401298464324817e-45"', 'weight="0.5"'))
    network = read_graph(path)
    assert (network.column("community").tolist(), network.adjacency[0, 1]) == ([0, 0, 7], 0.5)


def test_communities_from_a_file_can_be_scored(tmp_path):
    triangles = nx.disjoint_union(nx.complete_graph(3), nx.complete_graph(3))
    write_graph(triangles, tmp_path / "a.gexf", [0, 0, 0, 1, 1, 1])
    network = read_graph(tmp_path / "a.gexf")
    scores = evaluate(network, partition=network.column("community"))
    assert scores["modularity"] == pytest.approx(0.5)


def test_edges_of_weight_zero_are_reported(tmp_path):
    (tmp_path / "a.csv").write_text("Source,Target,Weight\na,b,0\nb,c,1\n")
    network = read_graph(tmp_path / "a.csv")
    assert (network.adjacency.nnz, network.remarks) == (2, ("Left out 1 edge of weight 0.",))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_weights_under_another_name_are_pointed_out(tmp_path, suffix, caplog):
    graph, path = nx.Graph([("a", "b", {"trade": 0.2})]), tmp_path / f"a{suffix}"
    if suffix == ".edges.csv":
        nx.to_pandas_edgelist(graph).to_csv(path, index=False)
    else:
        (nx.write_gexf if suffix == ".gexf" else nx.write_graphml)(graph, path)
    (remark,) = read_graph(path).remarks
    assert remark.startswith("Every edge weighs 1. If 'trade' holds")
    assert caplog.messages == [remark]


def test_spaces_after_commas_are_no_part_of_an_id(tmp_path):
    (tmp_path / "a.csv").write_text('source, target, weight\na, b, 0.2\nb, " c", 0.9\n')
    assert read_graph(tmp_path / "a.csv").ids.tolist() == ["a", "b", " c"]


def test_an_attribute_that_networkx_declares_for_each_type_is_one_column(tmp_path):
    graph = nx.empty_graph(4)
    nx.set_node_attributes(graph, {0: 0, 1: 2.5, 3: 3}, "mass")
    nx.write_graphml(graph, tmp_path / "a.graphml")
    network = read_graph(tmp_path / "a.graphml")
    assert list(network.attributes) == ["mass"]
    assert network.column("mass").tolist() == [0, 2.5, None, 3]


def cytoscape(names=("Ada", "b", "c"), more=""):
    """Made up in the shape of Cytoscape's exporter, whose ids are serial numbers."""
    own = {"SUID": "long", "shared name": "string", "name": "string", "selected": "boolean"}
    kinds = {
        "node": own | {"mass": "int"},
        "edge": own | {"interaction": "string", "weight": "double"},
        "graph": own | {"__Annotations": "string"},
    }
    keys = "".join(
        f'<key attr.name="{name}" attr.type="{kind}" for="{owner}" id="{name}"/>'
        for owner, columns in kinds.items()
        for name, kind in columns.items()
    )

    def data(serial, name, **values):
        values |= {"SUID": serial, "shared name": name, "name": name, "selected": "false"}
        return "".join(f'\n  <data key="{key}">{value}</data>' for key, value in values.items())

    nodes = "".join(
        f'<node id="{70 + n}">{data(70 + n, names[n], mass=n)}</node>' for n in range(3)
    )
    edges = "".join(
        f'<edge source="{a}" target="{b}">{data(a + b, "a-b", interaction="-", weight=w)}</edge>'
        for a, b, w in [(71, 70, 0.5), (71, 72, 2.0)]
    )
    graph = f'<graph edgedefault="directed" id="x">{nodes}{edges}{more}</graph>'
    return f"<graphml>{keys}{graph}</graphml>"


def test_what_cytoscape_exports(tmp_path):
    (path := tmp_path / "a.graphml").write_text(cytoscape())
    network = read_graph(path)
    assert network.ids.tolist() == ["Ada", "b", "c"]
    assert network.adjacency.toarray().tolist() == [[0, 0.5, 0], [0.5, 0, 2], [0, 2, 0]]
    assert network.attributes.to_dict("list") == {"mass": [0, 1, 2]}
    assert "read as undirected" in network.remarks[0]


def test_nodes_that_cytoscape_names_alike_keep_their_serial_numbers(tmp_path):
    (path := tmp_path / "a.graphml").write_text(cytoscape("aab"))
    network = read_graph(path)
    assert (network.ids.tolist(), network.column("name").tolist()) == ([70, 71, 72], list("aab"))


def gexf(body, graph=""):
    return f'<gexf><graph {graph}><node id="a"/><node id="b"/>{body}</graph></gexf>'


EDGE = '<edge source="a" target="b" {}/>'
COLUMN = (
    '<attribute id="0" title="n" type="long"/><node id="c"><attvalue for="{}" value="x"/></node>'
)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gexf", '<!DOCTYPE gexf [<!ENTITY a "b">]><gexf>&a;</gexf>', "defines entities"),
        ("a.graphml", '<!DOCTYPE g [<!ENTITY a SYSTEM "mine.txt">]><graphml/>', "defines entities"),
        ("a.gexf", "", "XML is damaged"),
        ("a.gexf", gexf("")[:-5], "XML is damaged"),
        ("a.gexf", '<?xml version="1.0" encoding="nonsense"?><gexf/>', "XML is damaged"),
        ("a.gexf", "<graphml/>", "starts with <graphml>"),
        ("a.gexf", gexf('<node id="a"/>'), "two nodes have the id 'a'"),
        ("a.gexf", gexf("<node/>"), "needs 'id'"),
        ("a.gexf", gexf('<edge source="a" target="z"/>'), "edges lead to 'z'"),
        ("a.gexf", gexf(EDGE.format("") + '<edge source="b" target="a"/>'), "more than one edge"),
        ("a.gexf", gexf(EDGE.format('type="directed"')), "is directed"),
        ("a.gexf", gexf(EDGE.format(""), 'defaultedgetype="directed"'), "is directed"),
        ("a.gexf", gexf(EDGE.format('weight="-1"')), "has weight -1"),
        ("a.gexf", gexf(EDGE.format('weight="NaN"')), "has weight nan"),
        ("a.gexf", gexf(EDGE.format('weight="0,5"')), "has weight '0,5'"),
        ("a.gexf", gexf("", 'mode="dynamic"'), "changes over time"),
        ("a.gexf", gexf(COLUMN.format(0)), "column 'n' holds 'x'"),
        ("a.gexf", gexf(COLUMN.format(9)), "needs '9'"),
        ("a.graphml", GEPHI_GRAPHML.replace('"undirected"', '"directed"'), "is directed"),
        ("a.graphml", cytoscape(more='<edge source="70" target="71"/>'), "joins 'Ada' and 'b'"),
        ("a.graphml", "<graphml><graph/><graph/></graphml>", "several graphs"),
        ("a.csv", "", "no Source and Target"),
        ("a.csv", "id,community\n0,0\n", "no Source and Target"),
        ("a.csv", "Source,Target\na\n", "line 2 does not match"),
        ("a.csv", "Source,Target\na,\n", "lacks a Source or a Target"),
        ("a.csv", "Source,Target,Type\na,b,Directed\n", "is directed"),
        ("a.nodes.csv", "Id\na\n", r"a\.edges\.csv: No such file"),
        ("a.gml", "", "from its suffix"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(SimnetError, match=message):
        read_graph(tmp_path / name)


def test_blank_rows_in_a_table_of_edges_are_skipped(tmp_path):
    (file := tmp_path / "a.csv").write_text("Source,Target,Weight\na,b,0.5\n \n,,\n\nb,c,2\n")
    assert read_graph(file).adjacency.toarray().tolist() == [[0, 0.5, 0], [0.5, 0, 2], [0, 2, 0]]
