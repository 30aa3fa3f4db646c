"""Replicates and unequal depth are allowed for by default, and the verdict says so."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from tests.benchmarks.bench_compare import QUICK, blobs
from tests.benchmarks.bench_verdicts import replicates, unequal_depth

USUAL = {"normalizations": "standard", "similarities": "euclidean"} | QUICK


@pytest.mark.parametrize("form", ["text", "number", "ids", "letters", "joined", "order", "series"])
def test_unnamed_replicates_give_the_study_of_named_ones(form):
    sample = blobs(np.random.default_rng(0), (10, 10), replicates=4, width=8)
    frame = pd.DataFrame(sample["data"]).add_prefix("x").assign(kind=sample["labels"])
    mouse = sample["group"]
    series = np.argsort(np.arange(80) % 4, kind="stable")
    shown, by = {
        "text": (frame.assign(cage=[f"m{m}" for m in mouse]), "The column 'cage'"),
        "number": (frame.assign(cage=mouse * 7), "The column 'cage'"),
        "ids": (frame.set_axis([f"m{m}_{i % 4}" for i, m in enumerate(mouse)]), "part of the ids"),
        "letters": (frame.set_axis([f"m{m}-{'abcd'[i % 4]}" for i, m in enumerate(mouse)]), "ids"),
        "joined": (frame.set_axis([f"M{m}r{i % 4}" for i, m in enumerate(mouse)]), "ids"),
        "order": (frame, None),
        "series": (frame.iloc[series].reset_index(drop=True), None),
    }[form]
    found, named = (
        sn.compare(shown, "kind", **USUAL),
        sn.compare(frame, "kind", group=mouse, **USUAL),
    )
    said = f"{by} shows 20 sets of" if by else "so 20 runs of them were taken as"
    assert f"{said} replicates" in found.verdict
    columns = ["separation", "low", "high", "edges"]
    pd.testing.assert_frame_equal(found.table[columns], named.table[columns], atol=1e-6)
    overridden = sn.compare(shown, "kind", group="none", **USUAL)
    assert overridden.verdict.endswith("Rows were taken as independent.")
    assert overridden.table["separation"][0] > named.table["separation"][0]


@pytest.mark.parametrize("is_key", [True, False])
def test_in_shuffled_rows_a_subjects_number_is_told_from_a_measurement(is_key):
    rng = np.random.default_rng(0)
    number = rng.permutation(np.repeat(np.arange(24), rng.integers(2, 9, 24)))
    means = rng.normal(size=(24, 8)) if is_key else np.arange(24)[:, None] / 3 + np.zeros(8)
    frame = pd.DataFrame(rng.normal(means[number], 0.8)).add_prefix("x").assign(n=number)
    study = sn.compare(frame, number // 12, **USUAL)
    assert study.design["units"] == (24 if is_key else len(frame))
    assert ("n" in study.features.index) != is_key


def test_sets_of_unequal_size_are_found():
    study = sn.compare(**replicates(np.random.default_rng(0), sizes=None), **USUAL)
    assert study.design["units"] == 24


def test_a_time_series_has_no_honest_test(tmp_path):
    walk = np.random.default_rng(0).normal(size=(120, 5)).cumsum(axis=0)
    study = sn.compare(walk, np.arange(120) // 60, **USUAL)
    assert study.p_value is None
    assert "There is no p-value or interval, since each row is like the next" in study.verdict
    assert study.permanova["p_value"].isna().all()
    assert study.features["p_value"].isna().all()
    study.write_report(tmp_path / "report.html")
    assert "No test was made" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("order", ["by a feature", "by batch", "by cluster"])
def test_sorted_rows_are_no_replicates(order):
    rng = np.random.default_rng(0)
    sample = blobs(rng, (90, 90), shift=3)
    frame = pd.DataFrame(sample["data"]).add_prefix("x").assign(kind=sample["labels"])
    if order == "by a feature":
        frame = frame.assign(x2=frame["x3"] * 2 + frame["x2"] / 9).sort_values(["kind", "x3"])
    else:
        blocks = np.arange(180) // 30 % 3 if order == "by batch" else np.arange(180) // 45 % 2
        frame[["x2", "x3"]] += 9 * blocks[:, None]
        frame = frame.assign(batch=[f"b{n}" for n in blocks]) if order == "by batch" else frame
    study = sn.compare(frame.reset_index(drop=True), "kind", **USUAL)
    assert (study.design["units"], study.p_value) == (180, 0.05)


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(60 / np.arange(1, 151) ** 1.2, 60)
    return unequal_depth(rng, rng.multinomial(rng.integers(600, 900, 60), shares))


def test_depth_alone_is_no_difference_in_composition(counts, tmp_path):
    grid = {"normalizations": ["clr", "rank"], "similarities": "euclidean"} | QUICK
    study, raw = (sn.compare(**counts, **grid, depth=depth) for depth in (None, "none"))
    assert raw.p_value == 0.05 < study.p_value
    assert "because the row totals differ between the categories (p = 0.001)." in study.verdict
    totals, depth = counts["data"].sum(axis=1), study.design["depth"]
    assert depth == np.sort(totals[counts["labels"] == 1])[2]
    deep, row = np.flatnonzero(totals >= depth), study.table.loc[1]
    alone = sn.build_network(
        counts["data"][deep], None, f"rarefy:{depth}+{row['normalization']}", *row.iloc[1:3]
    )
    sn.save(study, tmp_path / "study.simnet")
    for own in (study, sn.load(tmp_path / "study.simnet")):
        assert (own.network(1).adjacency[deep][:, deep] != alone.adjacency).nnz == 0


def test_failed_samples_do_not_set_the_depth():
    rng, labels = np.random.default_rng(0), np.arange(16) % 2
    shares = rng.dirichlet(np.ones(40)) * rng.lognormal(0, 0.3, (2, 40))
    totals = np.where(labels, 9000, 3000) + np.arange(16)
    totals[:2] = 9, 30
    values = rng.multinomial(totals, (shares / shares.sum(axis=1, keepdims=True))[labels])
    study = sn.compare(values, labels, group="none", **USUAL)
    assert (study.design["depth"], study.design["shallow_rows"]) == (3002, 2)
    assert study.table["separation"][0] == 1


def test_cover_classes_are_abundances_and_no_counts(shared):
    dune = sn.read_table(shared / "tables" / "dune.csv", label="label")
    study = sn.compare(dune, normalizations="total", **QUICK)
    assert study.design["totals_p_value"] is study.design["depth"] is None
    assert "bray-curtis" in study.tried("similarity")


def test_equal_totals_are_left_alone_and_counts_bring_their_own_choices(counts):
    labels = np.argsort(np.argsort(counts["data"].sum(axis=1))) % 2
    study = sn.compare(counts["data"], labels, **QUICK)
    assert study.design["depth"] is None
    tried = set(map(tuple, study.table[["normalization", "similarity"]].to_numpy()))
    assert {("clr", "euclidean"), ("hellinger", "euclidean"), ("total", "bray-curtis")} <= tried
    assert study.table["normalization"].str.contains(r"variable:\d+\+pca").any()


def test_labels_dealt_to_single_rows_are_shuffled_singly_however_alike_their_neighbours():
    wine = sn.datasets.wine()
    dealt = np.random.default_rng(0).permutation(wine.labels)
    assert sn.compare(wine, **USUAL).design["shuffled_units"] < 178
    assert sn.compare(wine, dealt, **USUAL).design["shuffled_units"] == 178
