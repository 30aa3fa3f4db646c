"""What compare returns, against networks built one by one and scores from the equations."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import simnet as sn
from tests.benchmarks.bench_compare import QUICK, batches, blobs

ROLES = ["normalization", "similarity", "sparsifier"]
USUAL = {"normalizations": "standard", "similarities": "euclidean"}


@pytest.fixture(scope="module")
def study():
    return sn.compare(sn.datasets.wine())


def test_the_default_grid_is_ranked_best_first(study):
    table = study.table
    assert len(table.drop_duplicates(ROLES)) == len(table) == 38
    assert list(table.index) == list(range(38))
    assert table["separation"].round(12).is_monotonic_decreasing
    assert (table["low"] < table["separation"]).all()
    assert (table["separation"] < table["high"]).all()
    assert table["tied_with_best"].iloc[[0, -1]].tolist() == [True, False]
    assert table.loc[study.usual, ROLES].tolist() == ["standard", "euclidean", "knn:15"]
    assert study.p_value == 0.001


@pytest.mark.parametrize("rank", [0, 7, 37])
def test_a_row_holds_the_scores_of_its_own_network(study, rank):
    row, network = study.table.loc[rank], study.network(rank)
    assert [network.methods[role] for role in ROLES] == row[ROLES].tolist()
    scores = sn.evaluate(network, partition=sn.find_communities(network))
    del scores["unlabelled"]
    assert row[list(scores)].to_dict() == pytest.approx(scores)
    for k in (3, 5, 15) * ("relevance" not in row["normalization"]):
        alone = sn.build_network(study.source, None, *row[ROLES[:2]], f"knn:{k}")
        assert study.by_k.loc[rank, k] == pytest.approx(sn.evaluate(alone)["separation"], abs=1e-3)


@pytest.mark.parametrize("rank", [-1, 38, 0.5, "best"])
def test_a_rank_outside_the_table_is_refused(study, rank):
    with pytest.raises(sn.SimnetError, match="from 0, the best, to 37"):
        study.network(rank)


def test_categories_are_described_from_the_best_network(study):
    joined = study.best.adjacency.toarray() > 0
    members = pd.get_dummies(pd.Series(study.source.labels)).astype(float)
    shares = pd.DataFrame(joined @ members.to_numpy() / joined.sum(axis=1, keepdims=True))
    expected = shares.groupby(study.source.labels).mean().to_numpy(copy=True)
    np.testing.assert_allclose(study.confusions, expected)
    astray = np.flatnonzero((shares.to_numpy() * (1 - members.to_numpy())).max(axis=1) > 0.5)
    assert sorted(study.misfits["row"]) == astray.tolist() != []
    per_category = study.per_category
    assert per_category["rows"].tolist() == [59, 71, 48]
    assert per_category["separation"].mean() == pytest.approx(study.table["separation"][0])
    np.fill_diagonal(expected, 0)
    assert per_category["confused_with"].tolist() == list(members.columns[expected.argmax(axis=1)])


def test_the_settings_repeat_the_study_on_any_number_of_threads():
    sample = blobs(np.random.default_rng(0), (8, 8), shift=0.5, replicates=3)
    sample |= {"normalizations": ["spn", "rank", "standard+relevance"], "permutations": 99}
    first = sn.compare(**sample, rng=np.random.default_rng(3), n_jobs=3)
    again = sn.compare(first.source, **first.settings, n_jobs=1)
    pd.testing.assert_frame_equal(first.table, again.table)
    assert (first.p_value, first.verdict) == (again.p_value, again.verdict)


def test_a_study_can_be_pickled(study):
    copy = pickle.loads(pickle.dumps(study))
    assert (copy.network(3).adjacency != study.network(3).adjacency).nnz == 0


def test_axes_are_replaced_and_swept():
    wine = sn.datasets.wine()
    by_column = {wine.features[0]: "log", "*": "spn"}
    sweep = ["jaccard:1", "jaccard:5"], ["knn:4", "mst", "degree:6"]
    study = sn.compare(wine, None, by_column, *sweep, **QUICK)
    assert len(study.table) == 6
    assert study.usual is None
    assert "the usual standard with euclidean (0." in study.verdict.replace("The u", "the u")
    assert (study.table.groupby("sparsifier")["separation"].nunique() == 1).all()
    for rank, row in study.table.iterrows():
        alone = sn.build_network(wine, None, *row[ROLES])
        assert (alone.adjacency != study.network(rank).adjacency).nnz == 0


def test_a_usual_choice_outside_the_grid_can_win():
    study = sn.compare(sn.datasets.wine(), None, "none", "euclidean", **QUICK)
    assert "which was not in the grid, beats it" in study.verdict


def test_choices_that_cannot_apply_are_listed_with_the_reason():
    axes = ["spn", "standard", "proportional"], "bray-curtis", ["knn:5", "threshold:2"]
    study = sn.compare(sn.datasets.wine(), None, *axes, **QUICK)
    assert study.table[ROLES].to_numpy().tolist() == [["spn", "bray-curtis", "knn:5"]]
    reasons = study.skipped.groupby("normalization")["reason"].first()
    assert len(study.skipped) == 5
    assert "negative" in reasons["standard"]
    assert "overflows" in reasons["proportional"]
    assert "no edge" in reasons["spn"]


@pytest.mark.parametrize(("size", "k"), [(6, 3), (15, 3), (16, 5), (45, 5), (46, 15), (300, 15)])
def test_k_is_at_most_a_third_of_a_category(size, k):
    study = sn.compare(**blobs(np.random.default_rng(0), (size, size)), **USUAL, **QUICK)
    assert study.table["sparsifier"][0] == f"knn:{k}"


def test_replicates_are_never_joined():
    sample = blobs(np.random.default_rng(0), (8, 8), replicates=5)
    study = sn.compare(**sample, **USUAL, **QUICK)
    sources, targets, _ = study.best.edges()
    assert not np.any(sample["group"][sources] == sample["group"][targets])
    assert study.table["separation"][0] == pytest.approx(sn.evaluate(study.best)["separation"])
    assert "The 16 sampling units were taken as independent." in study.verdict


def test_fewer_units_than_categories():
    sample = blobs(np.random.default_rng(0), (20, 20, 20, 1))
    study = sn.compare(**sample, group=np.arange(61) % 2, **USUAL, **QUICK)
    assert study.table["separation"][0] == pytest.approx(sn.evaluate(study.best)["separation"])


def test_strata_are_built_and_scored_apart():
    sample = batches(np.random.default_rng(0))
    order = np.random.default_rng(0).permutation(160)
    data, labels, within = (sample[name][order] for name in ("data", "labels", "within"))
    study = sn.compare(data, labels, **USUAL, sparsifiers="knn:5", within=within, **QUICK)
    expected, scores = np.zeros((160, 160)), np.zeros(160)
    for rows in (within == 0, within == 1):
        part = sn.build_network(data[rows], None, "standard", "euclidean", "knn:5").adjacency
        expected[np.ix_(rows, rows)] = part.toarray()
        scores[rows] = sn.evaluation.node_separation(part, labels[rows])
    np.testing.assert_array_equal(study.best.adjacency.toarray(), expected)
    mean = pd.Series(scores).groupby(labels).mean().mean()
    assert study.table["separation"][0] == pytest.approx(mean)


def test_rows_without_a_category_a_stratum_or_a_value():
    sample = batches(np.random.default_rng(0))
    labels, within = sample["labels"].astype(object), sample["within"].astype(object)
    labels[:3], within[5], within[6], sample["data"][7] = None, None, "alone", np.nan
    study = sn.compare(sample["data"], labels, **USUAL, within=within, **QUICK)
    degrees = np.diff(study.best.adjacency.indptr)
    assert np.flatnonzero(degrees == 0).tolist() == [5, 6, 7]
    assert study.best.attributes["gaps"][7] == 4
    remarks = " ".join(study.remarks)
    assert "3 rows have no category" in remarks
    assert "1 row has no stratum" in remarks


def test_complete_graphs_are_ranked_by_modularity_within_each_similarity():
    table = sn.datasets.two_categories(200)
    similarities = ["coincidence:d=5,e=1", "coincidence:d=20,e=1"]
    study = sn.compare(
        table, None, ["none", "spn", "jpn"], similarities, "complete", communities="none"
    )
    assert study.score == "category_modularity"
    assert study.table["similarity"][:3].nunique() == 1
    papers = study.table[study.table["similarity"] == similarities[0]]
    assert papers["normalization"].tolist() == ["spn", "none", "jpn"]
    assert papers["tied_with_best"].tolist() == [True, False, False]
    parts = [np.flatnonzero(table.labels == name) for name in set(table.labels)]
    expected = nx.community.modularity(nx.Graph(study.best.adjacency), parts)
    assert study.table["category_modularity"][0] == pytest.approx(expected)
    assert "cannot compare similarities" in study.verdict


def test_communities_are_chosen_skipped_or_kept_to_the_leaders(monkeypatch):
    wine = sn.datasets.wine()
    assert "ari" not in sn.compare(wine, **USUAL, communities="none").table
    assert sn.compare(wine, **USUAL, communities="leiden:count=5").table["communities"][0] == 5
    failed = sn.compare(wine, **USUAL, communities="leiden:count=500")
    assert "1 choice has no communities" in failed.remarks[-1]
    monkeypatch.setattr("simnet.study.compare.labelled.ALL_COMMUNITIES_ROWS", 100)
    large = blobs(np.random.default_rng(0), (51, 51), width=2)
    axes = {"normalizations": ["standard", "rank", "none", "total"], "similarities": "euclidean"}
    study = sn.compare(**large, **axes, sparsifiers="knn:4", permutations=19)
    assert set(study.table["ari"].dropna().index) == {0, study.usual}


@pytest.mark.parametrize("group", [None, [0, 1, 2, 3, 4, 5]])
@pytest.mark.parametrize("data", [np.ones((6, 2)), np.zeros((6, 2)), np.eye(6)])
def test_tables_with_nothing_to_find(data, group):
    study = sn.compare(data, list("aaabbb"), group=group, sparsifiers="knn:5", permutations=19)
    assert study.p_value == 1
    assert study.table[["separation", "low", "high"]].notna().all(axis=None)


def test_sparse_input_gives_the_same_study():
    rng = np.random.default_rng(0)
    counts, labels = rng.poisson(0.7, (60, 12)) * rng.random((60, 12)), np.arange(60) % 2
    dense, sparse = (sn.compare(data, labels, **QUICK) for data in (counts, csr_array(counts)))
    pd.testing.assert_frame_equal(dense.drivers, sparse.drivers)
    assert dense.verdict == sparse.verdict


def test_without_labels_the_ranking_is_that_of_discover():
    values = sn.datasets.wine().values
    axes = {"normalizations": ["none", "spn", "standard", "total"], "sparsifiers": "knn:13"}
    axes["similarities"] = ["coincidence:d=5,e=1", "modified-jaccard:d=5"]
    study, found = sn.compare(values, **axes), sn.discover(values, **axes)
    assert study.table[[*ROLES, "agreement"]].values.tolist() == found.ranking.values.tolist()
    copies = study.table.dropna(subset="same_as")
    assert copies[ROLES[:2]].values.tolist() == [["spn", "modified-jaccard:d=5"]]
    assert study.table["normalization"][copies["same_as"].item()] == "none"
    assert "nothing to agree with" in sn.compare(values, **USUAL).verdict
    assert study.best.methods == found.network.methods
    assert study.p_value is None
    assert study.per_category.empty


def test_displays_keep_a_users_text_as_text():
    sample = blobs(np.random.default_rng(0))
    labels = pd.Series(sample["labels"], name="<script>\x1b[2J")
    study = sn.compare(sample["data"], labels, **USUAL, **QUICK)
    assert "&lt;script&gt;" in study._repr_html_()
    assert "<script>" not in study._repr_html_()
    assert "\x1b" not in repr(study)


def test_the_report_holds_the_command_and_the_title(study, tmp_path):
    study.write_report(
        tmp_path / "report.html", "Three cultivars", command="simnet compare wine.csv"
    )
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "simnet compare wine.csv" in page
    assert "Three cultivars" in page


def test_the_settings_hold_the_recall_of_an_approximate_search():
    sample = blobs(np.random.default_rng(0))
    study = sn.compare(**sample, **USUAL, search="approximate", recall=0.99, **QUICK)
    assert study.settings["recall"] == 0.99 <= study.table["recall"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": [0] * 12}, "at least two categories"),
        ({"labels": range(12)}, "only one row"),
        ({"group": [0, 1] * 6}, "Each category is a single set of replicates"),
        ({"within": [0, 1] * 6}, "cut across the categories"),
        ({"within": [None] * 12}, "no value in any row"),
        ({"labels": None, "within": [0, 1] * 6}, "needs categories"),
        ({"group": "mouse"}, "Unknown column 'mouse'"),
        ({"normalizations": []}, "at least one normalization"),
        ({"similarities": "euclidian"}, "Did you mean 'euclidean'"),
        ({"similarities": ["precomputed", "euclidean"]}, "the matrix in matrices"),
        ({"matrices": np.eye(12)}, "maps names to square matrices"),
        ({"matrices": {"own": np.eye(11)}}, "'own', of 11 rows"),
        ({"depth": 5}, "rarefy needs whole counts|depth of 5"),
        ({"depth": "deep"}, "depth must be"),
        ({"communities": "leidn"}, "Did you mean 'leiden'"),
        ({"permutations": 5}, "at least 19"),
        ({"missing": "mean"}, "^missing must be"),
        ({"client": "tcp"}, "must be a dask"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.compare(np.random.default_rng(0).random((12, 3)), **{"labels": [0, 1] * 6, **options})
