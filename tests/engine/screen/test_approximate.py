"""The approximate search reaches the recall that it reports, with exact weights."""

import numpy as np
import pytest

import simnet as sn
from simnet.engine import plan
from tests.engine.tables import assert_same_graph, pairs_of, table


@pytest.fixture(autouse=True)
def small_tables_count(monkeypatch):
    monkeypatch.setattr(plan, "FEWEST_PROBED", 2000)


@pytest.mark.parametrize("wanted", [0.7, 0.95])
@pytest.mark.parametrize(
    ("kind", "similarity"),
    [
        ("uniform", "coincidence:d=5,e=1"),
        ("clustered", "euclidean"),
        ("ratings", "modified-jaccard"),
    ],
)
def test_recall_over_all_rows(kind, similarity, wanted):
    values, rows = table(kind, 8000, 10), np.arange(8000)
    pairs = pairs_of(values, similarity, search="approximate", recall=wanted)
    found, true = (
        pairs.nearest(10).edges(rows),
        pairs_of(values, similarity).nearest(10).edges(rows),
    )
    recall = np.isin(true.directed_codes(), found.directed_codes()).mean()
    assert wanted <= recall < 1
    assert pairs.recall == pytest.approx(recall, abs=0.02)


@pytest.mark.parametrize("rule", ["knn:10", "threshold:0.33", "degree:6", "mst"])
def test_weights_are_exact_and_runs_repeat(rule):
    values = table("uniform", 4000, 9)
    exact = sn.build_network(values, sparsifier=rule).adjacency
    first, second = (
        sn.build_network(values, sparsifier=rule, search="approximate", n_jobs=jobs)
        for jobs in (1, 3)
    )
    assert_same_graph(first.adjacency, second.adjacency)
    sources, targets, weights = first.edges()
    np.testing.assert_array_equal(
        weights, sn.similarity_matrix(sn.normalize(values))[sources, targets]
    )
    assert (exact * first.adjacency).nnz >= 0.95 * exact.nnz > 0
    assert float(first.methods["recall"]) == pytest.approx(first.recall, abs=1e-4)


@pytest.mark.parametrize("rows", [50, 4000])
def test_where_probing_saves_nothing_it_is_exact(rows):
    values = table("uniform", rows, 300)
    network = sn.build_network(values, search="approximate", recall=0.99)
    assert network.recall == 1
    assert_same_graph(network.adjacency, sn.build_network(values).adjacency)
