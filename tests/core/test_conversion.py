from decimal import Decimal

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from simnet import SimnetError
from simnet.core.conversion import as_network
from simnet.core.libraries import bare_igraph
from simnet.core.partition import as_partition
from tests.helpers import network_of_edges

LIBRARIES = pytest.mark.parametrize(
    "convert", [lambda graph: graph, igraph.Graph.from_networkx], ids=["networkx", "igraph"]
)


@LIBRARIES
def test_weights_and_node_attributes_are_kept(convert):
    graph = nx.karate_club_graph()
    network = as_network(convert(graph))
    assert network.ids.tolist() == list(graph)
    assert (network.adjacency.toarray() == nx.to_numpy_array(graph)).all()
    assert (network.adjacency.dtype, network.adjacency.has_canonical_format) == (np.float64, True)
    assert network.column("club").tolist() == [club for _, club in graph.nodes(data="club")]


@pytest.mark.parametrize(
    "nodes", [[2, 0, 1], [(0, 1), (1, 0), (1, 1)], [frozenset("a"), 1, "1"], [False, True, 2]]
)
def test_any_hashable_nodes(nodes):
    network = as_network(nx.path_graph(nodes))
    assert list(map(repr, network.ids.tolist())) == list(map(repr, nodes))
    assert network.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert list(network.to_networkx().edges) == [tuple(nodes[:2]), tuple(nodes[1:])]


def test_a_view_of_a_graph():
    view = nx.karate_club_graph().subgraph([33, 2, 8, 30])
    network = as_network(view)
    assert network.ids.tolist() == list(view)
    assert (network.adjacency.toarray() == nx.to_numpy_array(view)).all()


@LIBRARIES
def test_missing_zero_and_loop_weights(convert):
    graph = nx.Graph([(0, 1), (1, 2, {"weight": 0}), (2, 2, {"weight": Decimal(3), "cost": 5})])
    network = as_network(convert(graph))
    assert network.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 3]]
    assert (network.adjacency.nnz, network.n_edges) == (3, 2)
    assert as_network(convert(graph), weight="cost").edges()[2].tolist() == [1, 1, 5]
    assert as_network(convert(graph), weight=None).edges()[2].tolist() == [1, 1, 1]
    assert as_network(network, weight=None).edges()[2].tolist() == [1, 1]
    assert graph.edges[0, 1] == {}


@LIBRARIES
@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, "0.5", [1], 1j, 10**400], ids=type)
def test_bad_weights_name_their_edge(convert, weight):
    graph = nx.Graph([(0, 1), (2, 3, {"weight": weight})])
    with pytest.raises(SimnetError, match="between 2 and 3 has weight"):
        as_network(convert(graph))


@LIBRARIES
@pytest.mark.parametrize(("kind", "message"), [(nx.DiGraph, "directed"), (nx.MultiGraph, "multi")])
def test_other_kinds_of_graph_are_refused(convert, kind, message):
    with pytest.raises(SimnetError, match=message):
        as_network(convert(kind([(0, 1), (1, 0)])))


def test_what_is_no_graph_is_refused():
    with pytest.raises(SimnetError, match="got ndarray"):
        as_network(np.eye(2))


def test_igraph_names_give_ids_that_differ():
    graph = igraph.Graph(4, vertex_attrs={"name": ["a", "a", None, "b"]})
    assert as_network(graph).ids.tolist() == ["a", "a (2)", 2, "b"]


def test_attributes_that_some_nodes_lack_keep_their_values():
    graph = nx.empty_graph(2)
    graph.nodes[0].update({"key": 2**62 + 1, "huge": 2**70, "pos": np.ones(2), ("a", 1): "b"})
    back = as_network(graph).to_networkx()
    assert back.nodes[0].pop("pos").tolist() == [1, 1]
    assert dict(back.nodes) == {0: {"key": 2**62 + 1, "huge": 2**70, ("a", 1): "b"}, 1: {}}


@pytest.fixture
def network():
    network = network_of_edges(
        3,
        [(0, 1, 0.5), (2, 2, 2)],
        ids=["a", "b", "c"],
        labels=[np.int64(1), "x", None],
        attributes={
            "mass": [1.5, np.nan, 3],
            "wild": np.array([True, False, True]),
            "name": pd.array([1, None, 3], dtype="Int64"),
        },
    )
    network.methods["sparsifier"] = "knn:1"
    return network


def test_networkx_gets_plain_values_and_no_missing_ones(network):
    graph = network.to_networkx()
    assert repr(dict(graph.nodes)) == repr(
        {
            "a": {"label": 1, "mass": 1.5, "wild": True, "name": 1},
            "b": {"label": "x", "wild": False},
            "c": {"mass": 3.0, "wild": True, "name": 3},
        }
    )
    assert repr(list(graph.edges(data="weight"))) == "[('a', 'b', 0.5), ('c', 'c', 2.0)]"


def test_igraph_gets_ids_as_names(network):
    graph = network.to_igraph()
    assert (graph.vs["name"], graph.vs["name (2)"]) == (["a", "b", "c"], [1, None, 3])
    for made in (graph, bare_igraph(network.n_nodes, *network.edges())):
        assert (made.get_edgelist(), made.es["weight"]) == ([(0, 1), (2, 2)], [0.5, 2])
    assert bare_igraph(network.n_nodes, *network.edges()).vs.attributes() == []


@pytest.mark.parametrize("method", ["to_networkx", "to_igraph"])
def test_the_label_and_the_methods_survive_a_round_trip(network, method):
    back = as_network(getattr(network, method)())
    assert (back.label_name, back.labels.tolist()) == ("label", [1, "x", None])
    assert back.methods == {"sparsifier": "knn:1"}
    assert (back.adjacency != network.adjacency).nnz == 0


def test_a_partition_becomes_a_series_and_comes_back():
    ids = np.array(["a", "b", "c"], dtype=object)
    partition = as_partition([{"c"}, {"a", "b"}], ids)
    assert partition.to_series().to_dict() == {"a": 0, "b": 0, "c": 1}
    assert as_partition(partition.to_series()[::-1], ids).membership.tolist() == [0, 0, 1]
    with pytest.raises(SimnetError, match="partition="):
        as_network(nx.path_graph(3)).column(partition)
