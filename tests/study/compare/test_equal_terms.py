"""No choice wins by its density, by rows without labels, or by having seen the labels."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import simnet as sn
from simnet.cli.studies import facts
from simnet.study.compare import labelled
from tests.benchmarks.bench_compare import QUICK, blobs

USUAL = {"normalizations": "standard", "similarities": "euclidean"} | QUICK


@pytest.mark.parametrize("rule", ["threshold:0.5", "threshold:0.5+mst", "knn:9,min=0.6"])
def test_the_usual_choice_gets_as_many_edges_as_the_winner(rule):
    sample = blobs(np.random.default_rng(0), shift=3)
    study = sn.compare(*sample.values(), "standard", "signed-coincidence:alpha=0.8", rule, **QUICK)

    def usual(sparsifier):
        return sn.build_network(*sample.values(), "standard", "euclidean", sparsifier).adjacency

    kept = usual("mst").toarray() > 0 if "mst" in rule else np.zeros((100, 100), bool)
    weights = usual("knn:9" if "knn" in rule else "complete").toarray() * ~kept
    kept |= weights >= np.sort(weights, axis=None)[kept.sum() - 2 * study.table["edges"][0]]
    expected = sn.evaluation.separation(
        usual("complete").multiply(kept).tocsr() > 0, sample["labels"]
    )
    assert study.design["usual_score"] == pytest.approx(expected)
    assert "at as many edges" in study.verdict or "lone nodes" in study.verdict


def test_on_seeds_a_threshold_ties_with_the_usual(shared):
    seeds = sn.read_table(shared / "tables" / "seeds.csv", label="label")
    study = sn.compare(seeds, None, "standard", "signed-coincidence", "threshold:0.5", **QUICK)
    assert "in a tie" in study.verdict
    # The 2,565 shortest pairs of the standardized rows, scored with NumPy alone.
    assert study.design["usual_score"] == pytest.approx(0.80397, abs=1e-5)


def test_a_graph_of_mostly_lone_nodes_cannot_win():
    """Two fifths of the rows come in tight pairs of one category, and the rest is noise."""
    values = np.random.default_rng(0).normal(size=(100, 4))
    values[50:70] = values[:20] + 1e-4
    options = {"labels": np.arange(100) % 2, "group": "none"} | USUAL
    study = sn.compare(values, sparsifiers=["threshold:0.999", "threshold:0.5"], **options)
    assert study.sweep["threshold"].tolist() == [0.5, 0.999]
    assert study.sweep.loc[1, ["separation", "lone"]].tolist() == pytest.approx([0.4, 0.6])
    assert not study.table["tied_with_best"][1]
    assert "No choice wins" in sn.compare(values, sparsifiers="threshold:0.999", **options).verdict


def test_rows_without_a_label_take_no_neighbours():
    sample = blobs(np.random.default_rng(0), (300, 300), shift=30)
    labels = np.where(np.arange(600) % 20 == 0, sample["labels"], None)
    study = sn.compare(sample["data"], labels, "none", "euclidean", **QUICK)
    assert study.table["separation"][0] == sn.evaluate(study.best)["separation"] == 1
    assert np.diff(study.best.adjacency.indptr).min() >= 3


def test_relevance_finds_a_few_features_among_many_and_nothing_in_noise():
    grid = QUICK | {
        "normalizations": ["standard", "standard+relevance"],
        "similarities": "euclidean",
    }
    samples = (blobs(np.random.default_rng(0), (30, 30), shift, 600) for shift in (3, 0))
    signal, noise = (sn.compare(**sample, **grid) for sample in samples)
    assert signal.table["separation"][0] > 0.7 > 0.3 > signal.design["usual_score"]
    assert signal.p_value == 0.05 < noise.p_value
    assert (noise.table["low"] < 0).all()
    assert all(sn.evaluate(noise.network(rank))["separation"] < 0.15 for rank in (0, 1))
    flattered = sn.build_network(noise.source, None, "standard+relevance", "euclidean", "knn:5")
    assert sn.evaluate(flattered)["separation"] > 0.5


def test_with_one_feature_learning_changes_no_edge():
    """Its weight is always 1, so this shows that the folds' lines miss no pair."""
    values, labels = np.random.default_rng(0).normal(size=(70, 1)), np.arange(70) % 2
    rules = ["knn:4", "threshold:0.8"]
    study = sn.compare(values, labels, "standard+relevance", "euclidean", rules, **QUICK)
    for rank, rule in study.table["sparsifier"].items():
        expected = sn.build_network(values, None, "standard", "euclidean", rule).adjacency
        np.testing.assert_allclose(
            study.network(rank).adjacency.toarray(), expected.toarray(), 1e-6
        )


def test_a_matrix_competes_and_is_matched_by_id(tmp_path):
    sample = blobs(np.random.default_rng(0), (20, 20))
    ids = [f"row{n}" for n in range(40)]
    frame = pd.DataFrame(sample["data"], ids).add_prefix("x")
    distances = pd.DataFrame(squareform(pdist(frame, "cityblock")), ids, ids)
    matrices = {"far": distances.iloc[::-1, ::-1], "near": np.exp(-distances.to_numpy())}
    study = sn.compare(frame, sample["labels"], "none", "manhattan", matrices=matrices, **QUICK)
    alone = sn.compare(distances, sample["labels"], None, "precomputed-distance", **QUICK)
    again = sn.compare(study.source, **study.settings)
    assert set(again.table["similarity"]) == {"manhattan", "far", "near"}
    assert {*again.table["separation"], *study.table["separation"]} == {
        alone.table["separation"][0]
    }
    assert alone.permanova["f"]["best"] == pytest.approx(study.permanova["f"]["best"])
    sn.save(study, tmp_path / "study.simnet")
    assert sn.load(tmp_path / "study.simnet").network(2).n_edges == alone.best.n_edges
    study.write_report(tmp_path / "report.html")


def test_a_large_table_is_scored_on_a_sample_of_its_rows(monkeypatch):
    sample = blobs(np.random.default_rng(0), (60, 1500))
    grid = USUAL | {"normalizations": ["standard", "rank", "standard+relevance"]}
    whole = sn.compare(**sample, **grid).table.set_index("normalization")["separation"]
    monkeypatch.setattr(labelled, "ALL_SCORED_ROWS", 1000)
    monkeypatch.setattr(labelled, "SCORED_ROWS", 300)
    study = sn.compare(**sample, **grid)
    table = study.table.set_index("normalization").loc[whole.index]
    assert ((table["low"] < whole) & (whole < table["high"])).all()
    assert (study.design["scored_rows"], study.p_value) == (300, 0.05)
    assert "scored on 300 rows" in " ".join(study.remarks)
    assert study.table["edges"][0] == study.best.n_edges


def test_the_json_grows_with_the_categories_and_not_with_their_square():
    def size(count):
        values = np.random.default_rng(0).normal(size=(4 * count, 3))
        study = sn.compare(values, np.arange(4 * count) // 4, **USUAL)
        return len(json.dumps(facts(study)["confusions"]))

    assert size(600) < 15 * size(60)


def test_a_search_for_communities_may_not_learn_from_the_labels():
    with pytest.raises(sn.SimnetError, match="only what it was told"):
        sn.discover(sn.datasets.iris(), normalizations="standard+relevance")
