"""From a table to a network: missing values, ids, replicates, limits, remarks and bad input."""

import inspect
import logging
import pickle
import pydoc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array

import simnet as sn
from simnet.engine.exact.evaluator import Evaluator
from simnet.similarity import SIMILARITIES
from tests import reference
from tests.engine.tables import assert_same_graph, table


def test_defaults_are_spn_coincidence_and_15_neighbours():
    values = table("uniform", 60, 4) * [1, 10, 100, 1000]
    normalized = values / np.sqrt((values**2).mean(axis=0))
    weights = reference.similarities(normalized, SIMILARITIES.parse("coincidence:d=5,e=1"))
    expected = reference.sparsified(reference.allowed(weights), sn.sparsification.KNN(15))
    network = sn.build_network(values)
    np.testing.assert_allclose(network.adjacency.toarray(), expected, rtol=1e-9)
    assert network.adjacency.dtype == np.float64
    assert network.recall is None
    assert_same_graph(pickle.loads(pickle.dumps(network)).adjacency, network.adjacency)


@pytest.mark.parametrize("normalization", ["none", "spn"])
def test_read_only_and_strided_arrays_are_unchanged(normalization):
    values = table("signed", 1500, 6)
    expected = sn.build_network(values.copy(), None, normalization).adjacency
    for form in (values.copy(), np.asfortranarray(values), np.repeat(values, 2, axis=1)[:, ::2]):
        form.flags.writeable = False
        assert_same_graph(sn.build_network(form, None, normalization).adjacency, expected)
        np.testing.assert_array_equal(form, values)


def test_missing_values_are_filled_and_counted(caplog):
    frame = pd.DataFrame({"a": [1, 2, None, 9, None], "b": [4, 3, 5, 1, None], "c": np.nan})
    with caplog.at_level(logging.WARNING, "simnet"):
        network = sn.build_network(frame, sparsifier="knn:1")
    filled = sn.build_network([[1, 4], [2, 3], [4, 5], [9, 1]], sparsifier="knn:1")
    np.testing.assert_array_equal(
        network.adjacency.toarray(), np.pad(filled.adjacency.toarray(), (0, 1))
    )
    assert network.attributes["gaps"].tolist() == [0, 0, 1, 0, 2]
    assert "Filled 1 missing value" in caplog.text
    assert "'c'" in " ".join(network.remarks)
    with pytest.raises(sn.SimnetError, match="missing value"):
        sn.build_network(frame, missing="error")


def test_a_row_without_values_affects_nothing_else():
    values = table("ratings", 80, 2)  # Ties too fall as they did.
    padded = sn.build_network(np.insert(values, 7, np.nan, axis=0), sparsifier="knn:3").adjacency
    others = np.delete(np.arange(81), 7)
    assert padded[[7]].nnz == 0
    assert_same_graph(
        padded[others][:, others], sn.build_network(values, sparsifier="knn:3").adjacency
    )
    matrix = sn.similarity_matrix([[1, 2], [np.nan, np.nan], [2, 2]], "jaccard")
    np.testing.assert_array_equal(matrix[0], [1, np.nan, 0.75])


def test_labels_in_a_series_are_aligned_by_index():
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [4.0, 1, 1, 2]}, index=[3, 0, 2, 1])
    network = sn.build_network(frame, pd.Series(list("abcd")))
    assert dict(zip(network.ids, network.labels, strict=True)) == dict(enumerate("abcd"))


def test_a_numeric_group_column_is_no_feature():
    frame = pd.DataFrame(table("uniform", 30, 2), columns=["x", "y"])
    mice = np.arange(30) // 5
    network = sn.build_network(frame.assign(mouse=mice), group="mouse")
    assert_same_graph(network.adjacency, sn.build_network(frame, group=mice).adjacency)
    sources, targets, _ = network.edges()
    assert (mice[sources] != mice[targets]).all()
    assert np.diff(network.adjacency.indptr).min() >= 15


def test_rows_without_a_group_may_join_each_other():
    assert sn.build_network([[1], [2], [3], [4]], group=["a", "a", None, None]).n_edges == 5


def test_ties_do_not_follow_the_order_of_categories():
    ratings = np.random.default_rng(0).integers(1, 6, (1000, 2))
    network = sn.build_network(ratings, np.arange(1000) // 250)
    assert abs(sn.evaluate(network)["separation"]) < 0.03
    assert np.diff(network.adjacency.indptr).max() < 35


def test_a_network_of_features():
    frame = pd.DataFrame(table("signed", 50, 4), columns=list("wxyz"))
    graph = sn.similarity_graph(frame, None, "standard", "pearson", "complete", nodes="features")
    expected = frame.corr()
    assert list(graph) == list("wxyz")
    assert graph.number_of_edges() == (expected.to_numpy() > 0).sum() // 2 - 2
    for source, target, weight in graph.edges(data="weight"):
        assert weight == pytest.approx(expected.loc[source, target])


def test_a_precomputed_frame_keeps_columns_that_look_like_counters():
    steps = np.arange(12)
    distances = pd.DataFrame(abs(steps[:, None] - steps), index=list("abcdefghijkl"))
    graph = sn.similarity_graph(distances, similarity="precomputed-distance", sparsifier="mst")
    assert list(graph.edges) == list(zip("abcdefghijk", "bcdefghijkl", strict=True))


def test_sparse_rows_are_never_made_dense():
    values = random_array((5000, 500), density=0.04, format="csr", rng=0)
    values.resize(5000, 1_000_000)
    network = sn.build_network(values, None, "none", "jaccard")
    assert_same_graph(
        network.adjacency,
        sn.build_network(values[:, :500].toarray(), None, "none", "jaccard").adjacency,
    )


def test_an_empty_or_shattered_graph_gets_the_range_of_similarities():
    rows = [[1], [2], [4], [8], [9]]
    (remark,) = sn.build_network(rows, None, "none", "jaccard", "threshold:0.95").remarks
    assert remark.startswith("The graph has no edges. The similarities run from 0.111 to 0.889")
    (remark,) = sn.build_network(rows, None, "none", "jaccard", "threshold:0.8").remarks
    assert "4 pieces, and 3 nodes have no edge" in remark
    assert sn.build_network(rows, None, "none", "jaccard", "knn:2").remarks == ()


@pytest.mark.parametrize(
    "rule", ["complete", "threshold:0.01", "knn:5000", "degree:9000", "disparity:0.9"]
)
def test_too_many_edges_are_refused_from_a_sample(rule, monkeypatch):
    evaluated, pairs = [], Evaluator.pairs
    monkeypatch.setattr(Evaluator, "pairs", lambda *a: evaluated.append(len(a[1])) or pairs(*a))
    count, limit = (6000, 10**6) if "disparity" in rule else (100_000, 10**8)
    with pytest.raises(sn.SimnetError, match=f"limit is {limit:,} edges.*knn:15"):
        sn.build_network(table("uniform", count, 3), sparsifier=rule, max_edges=limit)
    assert sum(evaluated) < 6 * count


def test_the_limit_on_edges_is_exact_for_a_threshold():
    values = table("uniform", 200, 3)
    assert sn.build_network(values, sparsifier="complete", max_edges=19_900).n_edges == 19_900
    with pytest.raises(sn.SimnetError, match="raise max_edges"):
        sn.build_network(values, sparsifier="complete", max_edges=19_899)


def test_what_needs_the_matrix_is_refused_when_too_large():
    with pytest.raises(sn.SimnetError, match="Use build_network"):
        sn.similarity_matrix(table("uniform", 2_000_000, 1))
    with pytest.raises(sn.SimnetError, match="up to 20,000 rows"):
        sn.build_network(table("uniform", 20_001, 1), sparsifier="tmfg")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[1, 2]], {}, "at least two rows"),
        ([[1, 2], [np.nan, np.nan]], {}, "at least two rows"),
        ([[1, np.inf], [1, 2]], {}, "(?i)infinit"),
        ([[1], [2]], {"search": "aproximate"}, "Did you mean 'approximate'"),
        ([[1], [2]], {"device": "gpu"}, "cpu, cuda"),
        ([[1], [2]], {"recall": 95}, "recall must be"),
        ([[1], [2]], {"n_jobs": 0}, "n_jobs must be"),
        ([[1], [2]], {"client": "localhost"}, "dask.distributed.Client"),
        ([[1], [2]], {"nodes": "columns"}, "rows, features"),
        ([[1], [2]], {"similarity": "precomputed"}, "square"),
        ([[1, 0.2], [0.5, 1]], {"similarity": "precomputed"}, "row 0, column 1"),
        ([[1, np.nan], [0.5, 1]], {"similarity": "precomputed"}, "without missing values"),
        ([[0, -1], [-1, 0]], {"similarity": "precomputed-distance"}, "cannot be negative"),
        ([[1, 0], [0, 1]], {"similarity": "precomputed", "normalization": "rank"}, "as it is"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.build_network(data, **options)


def test_similarity_graph_shows_and_takes_the_parameters_of_build_network():
    shown = inspect.signature(sn.similarity_graph)
    assert shown.parameters == inspect.signature(sn.build_network).parameters
    assert "max_edges: int" in pydoc.render_doc(sn.similarity_graph)
    graph = sn.similarity_graph(data=[[1], [2], [3]], group=["a", "a", "b"])
    assert sorted(graph.edges) == [(0, 2), (1, 2)]
