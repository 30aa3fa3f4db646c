"""Every sparsifier equals its definition on the full matrix, from every source of pairs."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import simnet as sn
from simnet.engine import FeaturePairs
from simnet.similarity import SIMILARITIES
from simnet.sparsification import SPARSIFIERS
from tests import reference
from tests.engine.tables import assert_same_graph, table
from tests.helpers import network_of_edges

RULES = [
    "complete",
    "complete:min=0.6",
    "threshold:0.55",
    "degree:5",
    "degree:0.3,min=0.2",
    "knn:3",
    "knn:4,min=0.7",
    "mutual-knn:5",
    "snn:6",
    "snn:5,shared=4",
    "cknn:4",
    "cknn:3,delta=1.4",
    "cknn:6,delta=0.8",
    "mst",
    "mst:min=0.8",
    "percolation",
    "disparity:0.15",
    "tmfg",
    "cknn:3+mst",
]
every_rule = pytest.mark.parametrize("rule", RULES)


def test_every_sparsifier_is_covered():
    assert {method.name for method in SPARSIFIERS} <= {rule.split(":")[0] for rule in RULES}


def test_the_manual_lists_just_what_the_rules_ask_of_pairs():
    manual = (Path(__file__).parents[2] / "docs" / "sparsifiers.md").read_text(encoding="utf-8")
    protocol = manual.partition("| of `pairs` |")[2]
    listed = re.findall(r"`(\w+)", " ".join(re.findall(r"^\| (.*?) \|", protocol, re.M)))
    files = Path(sn.sparsification.__file__).parent.glob("*.py")
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    assert set(listed) == set(re.findall(r"pairs\.(\w+)", source))


def assert_graph(network, expected):
    adjacency = network.adjacency
    np.testing.assert_allclose(adjacency.toarray(), expected, rtol=1e-9)
    assert adjacency.has_canonical_format
    assert (adjacency.data > 0).all()
    assert (adjacency != adjacency.T).nnz == 0


@every_rule
@given(
    st.sampled_from(
        ["coincidence:d=2,e=1", "modified-jaccard", "euclidean:3", "minkowski:3", "cosine"]
    ),
    st.sampled_from(["uniform", "signed", "clustered"]),
    st.integers(25, 70),
    st.booleans(),
)
def test_definition(rule, similarity, kind, count, replicated):
    values, method = table(kind, count, 4, seed=count), SIMILARITIES.parse(similarity)
    replicates = np.arange(count) // 3 if replicated else None
    weights = reference.similarities(values, method)
    distances = 1 - np.maximum(weights, 0) ** (1 / method.d)
    expected = reference.sparsified(
        reference.allowed(weights, replicates), SPARSIFIERS.parse(rule), distances
    )
    assert_graph(sn.build_network(values, None, "none", method, rule, group=replicates), expected)


@pytest.mark.parametrize(
    "rule", [rule for rule in RULES if "tmfg" not in rule and "cknn" not in rule]
)
@pytest.mark.parametrize("kind", ["ratings", "counts"])
def test_definition_among_ties(rule, kind):
    # Whole numbers make the ties exact, in the reference too.
    values = table(kind, 400, 3)
    weights = reference.allowed(reference.similarities(values, SIMILARITIES.parse("jaccard")))
    expected = reference.sparsified(weights, SPARSIFIERS.parse(rule))
    assert_graph(sn.build_network(values, None, "none", "jaccard", rule), expected)


@every_rule
def test_matrices_and_graphs_as_sources(rule):
    distances = cdist(*[table("clustered", 60, 3)] * 2)
    weights = 1 - distances / distances.max()
    expected = reference.sparsified(reference.allowed(weights), SPARSIFIERS.parse(rule))
    for matrix, kind in ((weights, "precomputed"), (distances, "precomputed-distance")):
        assert_graph(sn.build_network(matrix, similarity=kind, sparsifier=rule), expected)
    assert_graph(sn.sparsify(nx.from_numpy_array(weights), rule), expected)
    assert_graph(sn.build_network(csr_array(weights), None, "none", "precomputed", rule), expected)


@every_rule
def test_each_back_end_gives_the_same_bits(backend, rule):
    for kind, similarity in (("clustered", "coincidence:d=2,e=1"), ("copies", "euclidean:9")):
        arguments = (table(kind, 240, 4), None, "spn", similarity, rule)
        replicates = np.arange(240) // 2
        found, alone = (
            sn.build_network(*arguments, group=replicates, **backend),
            sn.build_network(*arguments, group=replicates, n_jobs=1),
        )
        assert_same_graph(found.adjacency, alone.adjacency)


def test_mst_weighs_what_networkx_finds():
    values = table("clustered", 900, 6)
    weights = reference.similarities(values, SIMILARITIES.parse("jaccard"))
    expected = nx.maximum_spanning_tree(
        nx.from_numpy_array(np.where(weights > 0.05, weights, 0)), algorithm="prim"
    )
    network = sn.build_network(values, None, "none", "jaccard", "mst:min=0.05")
    assert network.adjacency.sum() / 2 == pytest.approx(expected.size("weight"), rel=1e-12)


def test_tmfg_is_maximal_planar():
    graph = sn.similarity_graph(table("uniform", 80, 5), sparsifier="tmfg")
    assert nx.is_planar(graph)
    assert graph.number_of_edges() == 3 * 80 - 6


def test_cknn_on_iris_has_the_published_size():
    network = sn.build_network(sn.datasets.iris(), None, "none", "euclidean", "cknn:7+mst")
    assert 416 <= network.n_edges <= 421


def edges_of(rows, similarity, rule):
    graph = sn.similarity_graph(rows, None, "none", similarity, rule)
    return {(u, v): weight for u, v, weight in graph.edges(data="weight")}


def test_identical_rows_join_each_other():
    edges = edges_of([[1, 2], [1, 2], [1, 2], [9, 9]], "jaccard", "knn:1")
    assert {row for pair, weight in edges.items() if weight == 1 for row in pair} == {0, 1, 2}
    assert all(source != target for source, target in edges)
    assert edges_of([[1, 1], [1, 1], [2, 2]], "jaccard", "mst")[0, 1] == 1


def test_an_outlier_does_not_round_neighbours_together():
    edges = edges_of([[0], [1], [3], [7], [1e18]], "euclidean", "knn:1")
    assert {(0, 1), (1, 2), (2, 3)} == {pair for pair in edges if 4 not in pair}


def test_indices_do_not_overflow():
    adjacency = sn.build_network(
        np.arange(50_000)[:, None], None, "none", "euclidean", "knn:2"
    ).adjacency
    assert adjacency[[49_998]].indices.tolist() == [49_997, 49_999]


def test_a_threshold_keeps_what_equals_it_and_stores_no_zero():
    graph = network_of_edges(3, [(0, 1, 0.9), (1, 2, 0.2)])
    for rule in ("threshold:0.5", "threshold:0.9"):
        thinned = sn.sparsify(graph, rule)
        assert thinned.adjacency.nnz == 2
        assert thinned.to_networkx().number_of_edges() == thinned.to_igraph().ecount() == 1
    values = table("uniform", 30, 3)
    for similarity in ("coincidence:d=5,e=1", "euclidean:0.3"):
        weights = np.sort(sn.similarity_matrix(values, similarity)[np.triu_indices(30, 1)])
        for count in (1, 7, 300):
            assert (
                len(edges_of(values, similarity, f"threshold:{float(weights[-count])!r}")) == count
            )


@pytest.mark.parametrize("order", ["ABCDE", "EDCBA"])
def test_disparity_in_either_node_order(order):
    graph = nx.empty_graph(order)
    graph.add_weighted_edges_from(
        [("A", "B", 0.8), ("A", "C", 0.1), ("A", "D", 0.1), ("B", "E", 0.8)]
    )
    assert list(map(set, sn.sparsify(graph, "disparity:0.05").to_networkx().edges)) == [{"A", "B"}]


@every_rule
@pytest.mark.parametrize("rows", [[[1], [2]], [[1], [-1]], [[0], [0], [0]], [[1], [2], [-3], [4]]])
def test_tiny_tables(rule, rows):
    for similarity in ("jaccard", "euclidean"):
        network = sn.build_network(rows, None, "none", similarity, rule)
        allowed = reference.allowed(reference.similarities(rows, SIMILARITIES.parse(similarity)))
        sources, targets, weights = network.edges()
        assert weights.tolist() == pytest.approx(allowed[sources, targets].tolist())
        assert network.n_nodes == len(rows)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("knn:0", "k must be a whole number of at least 1"),
        ("knn:2.5", "k must be"),
        ("threshold", "threshold needs t"),
        ("disparity:2", "alpha must be"),
        ("snn:3,shared=9", "shared must be at most"),
        ("mst:0.5", "key=value"),
        ("knn:15,mni=0.3", "Did you mean 'min'"),
    ],
)
def test_parameters_out_of_range(rule, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.build_network([[1], [2]], sparsifier=rule)


def test_a_negative_min_lets_no_weight_of_zero_through():
    assert edges_of([[0], [1], [4]], "euclidean", "complete:min=-1") == {(0, 1): 0.75, (1, 2): 0.25}


@every_rule
@pytest.mark.parametrize("seed", range(3))
def test_a_sparse_graph_with_lone_nodes_loops_and_its_own_name_for_weights(rule, seed):
    graph, rng = nx.gnp_random_graph(40, 0.15, seed), np.random.default_rng(seed)
    graph = nx.disjoint_union_all([graph, nx.empty_graph(2), nx.complete_graph(9)])
    nx.set_edge_attributes(graph, {edge: rng.random() for edge in graph.edges}, "trade")
    weights = nx.to_numpy_array(graph, weight="trade")
    graph.add_edge(3, 3, trade=50)
    found = sn.sparsify(graph, rule, weight="trade")
    if rule == "tmfg":  # Among absent pairs, its ties are not the reference's.
        assert nx.is_planar(found.to_networkx())
    else:
        assert_graph(found, reference.sparsified(weights, SPARSIFIERS.parse(rule)))


def test_disparity_does_not_depend_on_the_last_bits_of_the_row_sums(monkeypatch):
    # Each row's two weights are equal, so each is exactly at the bar: (1 - 1/2)^1 = alpha.
    rows, row_sums, graphs = np.eye(3) + 1, FeaturePairs.row_sums, []
    for error in (-1e-13, 1e-13):
        scale = [[1 + error], [1]]
        monkeypatch.setattr(FeaturePairs, "row_sums", lambda pairs, by=scale: row_sums(pairs) * by)
        graphs += [sn.build_network(rows, None, "none", "jaccard", "disparity:0.5")]
    assert [graph.n_edges for graph in graphs] == [0, 0]


@pytest.mark.parametrize("container", [np.asarray, csr_array])
def test_mst_does_not_search_between_blocks_that_share_no_column(monkeypatch, container):
    rng = np.random.default_rng(0)
    rows = rng.random((300, 12)) * (np.arange(12) // 4 == rng.integers(3, size=(300, 1)))
    rows[:20] = 0
    searches, top_k = [], FeaturePairs.top_k
    monkeypatch.setattr(FeaturePairs, "top_k", lambda *a, **k: searches.append(a) or top_k(*a, **k))
    assert sn.build_network(container(rows), None, "none", "jaccard", "mst").n_edges == 300 - 4
    assert len(searches) == 1
