import csv
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array, triu

from simnet import SimnetError
from simnet.core.partition import Partition
from simnet.export import check_graph_path, read_graph, write_csv, write_graph
from simnet.export.text import float_texts
from simnet.tables.arrays import matrix_table
from tests.helpers import network_of, network_of_edges

TRIANGLES = nx.disjoint_union(nx.complete_graph(3), nx.complete_graph(3))
HALVES = [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    "partition",
    [
        HALVES,
        np.array(HALVES),
        list("aaabbb"),
        [{0, 1, 2}, {3, 4, 5}],
        dict(enumerate(HALVES)),
        igraph.Clustering(HALVES),
        Partition(np.array(HALVES[::-1]), np.arange(6)[::-1]),
    ],
)
def test_every_form_of_partition_alone_and_among_several(tmp_path, partition):
    write_graph(TRIANGLES, path := tmp_path / "a.gexf", partition)
    graph = nx.read_gexf(path)
    assert [value for _, value in graph.nodes(data="community")] == HALVES
    assert graph.number_of_edges() == 6
    write_graph(TRIANGLES, path, {"coarse": partition, "fine": range(6)})
    nodes = nx.read_gexf(path).nodes.values()
    assert [(node["coarse"], node["fine"]) for node in nodes] == list(
        zip(HALVES, range(6), strict=True)
    )


def test_a_column_called_community_makes_way_for_the_partition(tmp_path):
    network = network_of_edges(2, [], attributes={"community": ["reef", "lagoon"]})
    write_graph(network, tmp_path / "a.gexf", [0, 1])
    assert read_graph(tmp_path / "a.gexf").attributes.to_dict("list") == {
        "community": [0, 1],
        "community (2)": ["reef", "lagoon"],
    }


@pytest.mark.parametrize("suffix", [".gexf", ".graphml"])
def test_a_label_called_community_is_not_read_back_as_the_partition(tmp_path, suffix):
    network = replace(network_of_edges(2, [], labels=["reef", "lagoon"]), label_name="community")
    write_graph(network, path := tmp_path / f"a{suffix}", [0, 1])
    back = read_graph(path)
    assert (back.label_name, back.labels.tolist()) == ("community (2)", ["reef", "lagoon"])
    assert back.column("community").tolist() == [0, 1]


@pytest.mark.parametrize(
    "columns",
    [
        {"mass": [2.5, None, 0]},
        {"mass": {"c": 0, "a": 2.5}},
        pd.DataFrame({"mass": [0, 9, np.nan, 2.5]}, index=list("czba")),
        *(
            replace(matrix_table(values, features=["mass"]), ids=np.array(list("cba"), object))
            for values in (np.array([[0], [np.nan], [2.5]]), csr_array([[0], [np.nan], [2.5]]))
        ),
    ],
)
def test_more_columns_are_matched_to_the_nodes(tmp_path, columns):
    write_graph(nx.path_graph("abc"), path := tmp_path / "a.gexf", columns=columns, color="mass")
    assert dict(nx.read_gexf(path).nodes(data="mass")) == {"a": 2.5, "b": None, "c": 0}


def test_values_that_cannot_be_hashed_can_give_colours(tmp_path):
    graph = nx.empty_graph(3)
    nx.set_node_attributes(graph, dict(enumerate([(1, [2]), [3], (1, [2])])), "path")
    write_graph(graph, tmp_path / "a.graphml", color="path")
    first, second, third = dict(nx.read_graphml(tmp_path / "a.graphml").nodes("color")).values()
    assert first == third != second


def test_colours_follow_the_label_or_the_partition_or_a_chosen_column(tmp_path):
    def colour_classes(labels, partition, **options):
        write_graph(
            network_of_edges(3, [], labels=labels), tmp_path / "a.gexf", partition, **options
        )
        nodes = nx.read_gexf(tmp_path / "a.gexf").nodes.values()
        return pd.factorize(np.array([str(node["viz"]["color"]) for node in nodes]))[0].tolist()

    assert colour_classes(list("abb"), [0, 0, 1]) == [0, 1, 1]
    assert colour_classes(list("abb"), [0, 0, 1], color="Community") == [0, 0, 1]
    assert colour_classes(None, [0, 0, 1]) == [0, 0, 1]
    assert colour_classes(None, None) == [0, 0, 0]


@pytest.mark.parametrize("suffix", [".gexf", ".graphml", ".edges.csv"])
@pytest.mark.parametrize("edges", [[], [(0, 1, 0.9)]])
def test_nodes_without_edges_are_exported(tmp_path, suffix, edges):
    write_graph(
        network_of_edges(3, edges), path := tmp_path / f"a{suffix}", [0, 0, 1], np.eye(3, 2)
    )
    network = read_graph(path)
    assert (network.n_nodes, network.n_edges) == (3, len(edges))


def test_blocks_lose_nothing_and_memory_stays_below_the_file_size(tmp_path):
    upper = triu(random_array((9000, 9000), density=0.008, rng=0), 1)
    network = network_of(upper + upper.T)
    tracemalloc.start()
    write_graph(network, path := tmp_path / "a.gexf")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2
    assert (read_graph(path).adjacency != network.adjacency).nnz == 0


@given(st.lists(st.floats(allow_nan=False)))
def test_floats_come_back_whole(values):
    assert list(map(float, float_texts(np.array(values)))) == values


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positions": {0: (0, 0)}}, "no place for the nodes 1, 2, 3 and 2 more"),
        ({"columns": ["mass"]}, "takes a Table"),
        ({"columns": {"mass": [1, 2]}}, "'mass' has 2 values for 6 rows"),
        ({"positions": np.zeros((6, 3))}, "two finite numbers"),
        ({"positions": np.full((6, 2), np.nan)}, "two finite numbers"),
        ({"positions": "spring"}, "two finite numbers"),
        ({"partition": [0, 1]}, "2 values for 6"),
        ({"partition": HALVES, "color": "comunity"}, "Did you mean 'community'"),
    ],
)
def test_bad_input_leaves_the_old_file(tmp_path, options, message):
    (path := tmp_path / "a.gexf").write_text("old")
    with pytest.raises(SimnetError, match=message):
        write_graph(TRIANGLES, path, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_paths_are_checked_by_suffix_and_for_every_file(tmp_path):
    (table := tmp_path / "a.nodes.csv").write_text("mine")
    assert check_graph_path(tmp_path / "a.GEXF", [table]) == [tmp_path / "a.GEXF"]
    with pytest.raises(SimnetError, match="would replace the input"):
        check_graph_path(tmp_path / "a.edges.csv", iter([table]))
    with pytest.raises(SimnetError, match=r"End the name in \.gexf"):
        check_graph_path(tmp_path / "a.gml")


def test_writing_imports_no_heavy_library(tmp_path):
    code = f"""
import sys
from simnet.export import write_graph
from tests.helpers import network_of
write_graph(network_of([[0, 1], [1, 0]]), {str(tmp_path / "a.gexf")!r}, [0, 1], [(0, 0), (1, 1)])
assert not {{"numba", "networkx", "igraph", "matplotlib", "anndata"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


def csv_rows(frame, path):
    write_csv(frame, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r1", "  =1", "'=1"])
def test_formulas_stay_text_in_cells_headers_and_the_index(tmp_path, text):
    frame = pd.DataFrame({text: [text]}, index=pd.Index([text], name=text))
    assert csv_rows(frame, tmp_path / "a.csv") == [["'" + text] * 2] * 2


def test_numbers_and_plain_text_are_left_alone(tmp_path):
    frame = pd.DataFrame({"a": [-1, 2], "b": [-0.1, None], "c": [-3, "it's;=1"]}, index=[7, 3])
    write_csv(frame, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b'a,b,c\n-1,-0.1,-3\n2,,"it\'s;=1"\n'
    assert csv_rows(frame[["b"]], tmp_path / "a.csv") == [["b"], ["-0.1"], [""]]


def test_excel_is_told_of_text_beyond_ascii(tmp_path):
    write_csv(pd.DataFrame({"a": ["é"]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == "a\né\n".encode("utf-8-sig")
