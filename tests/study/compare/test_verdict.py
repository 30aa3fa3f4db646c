"""The verdict says what a referee would ask about, and only when it applies."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.normalization import NORMALIZATIONS
from simnet.similarity import SIMILARITIES
from simnet.study.compare.verdict import _removes_size
from simnet.study.grid import Cell
from tests.benchmarks.bench_compare import QUICK, blobs

USUAL = {"normalizations": "standard", "similarities": "euclidean"}


def framed(sample, **columns):
    frame = pd.DataFrame(sample["data"]).add_prefix("x")
    return frame.assign(kind=sample["labels"], **columns)


def test_a_plain_table_gets_no_warning():
    study = sn.compare(sn.datasets.wine(), None, ["none", "standard"], "euclidean", **QUICK)
    assert study.verdict.startswith("The best choice for the 3 categories of")
    assert study.verdict.endswith("which is the usual choice. Rows were taken as independent.")
    assert study.remarks == ()


def test_unrelated_labels_name_no_winner():
    study = sn.compare(**blobs(np.random.default_rng(0), shift=0), communities="none")
    assert study.verdict.startswith("No choice was shown to separate")
    assert "beats" not in study.verdict


def test_a_column_that_beats_the_label_is_named():
    rng = np.random.default_rng(0)
    sample, batch = blobs(rng), rng.integers(2, size=100)
    sample["data"][:, 3] += 9 * batch
    columns = {
        "batch": np.array(["may", "june"])[batch],
        "coin": rng.choice(["heads", "tails"], 100),
        "alias": np.array(["a", "b"])[sample["labels"]],
    }
    study = sn.compare(framed(sample, **columns), "kind", **USUAL, **QUICK)
    assert "follows 'batch'" in study.verdict
    assert set(study.drivers.index) == {"kind", "batch", "coin", "row total"}
    assert not study.drivers["beats_label"]["coin"]
    expected = sn.evaluate(study.best, "batch")["separation"]
    assert study.drivers["separation"]["batch"] == pytest.approx(expected)


def test_missing_values_are_a_driver_and_ids_are_not():
    frame = framed(blobs(np.random.default_rng(0), shift=1, width=8), name=list("abcde") * 20)
    frame.iloc[::3, 2:8] = np.nan
    table = replace(sn.tables.as_table(frame, "kind"), id_name="name")
    study = sn.compare(table, **USUAL, **QUICK)
    assert set(study.drivers.index) == {"kind", "gaps", "row total"}
    expected = sn.evaluate(study.best, np.arange(100) % 3 == 0)["separation"]
    assert study.drivers["separation"]["gaps"] == pytest.approx(expected)


def test_rows_that_add_up_to_one_have_no_size():
    sample = blobs(np.random.default_rng(0))
    shares = sn.normalize(np.exp(sample["data"]), "total")
    assert "row total" not in sn.compare(shares, sample["labels"], **USUAL, **QUICK).drivers.index


def test_a_winner_that_depends_on_k_is_flagged():
    """One feature has runs of 8 rows of a category, and the other a broad, noisy shift."""
    position = np.arange(400)
    labels = position // 8 % 2
    noisy = np.random.default_rng(0).normal(size=400) + 1.8 * labels
    frame = pd.DataFrame({"fine": position / 3 + position // 8, "broad": noisy})
    mute = "minmax:minimum=-1e9,maximum=1e9"
    choices = [{"fine": "none", "broad": mute}, {"broad": "none", "fine": mute}]
    study = sn.compare(frame, labels, choices, "euclidean", **QUICK)
    assert "The winner depends on k" in study.verdict
    assert "At k = 3 and 5, columns(fine=none" in " ".join(study.remarks)


@pytest.mark.parametrize(("mice", "powerless"), [(3, True), (6, False)])
def test_too_few_units_for_any_test_are_pointed_out(mice, powerless):
    """Three against three can be dealt in 20 ways, and 2 of them are the truth."""
    sample = blobs(np.random.default_rng(0), (mice, mice), shift=30, replicates=5)
    study = sn.compare(**sample, **USUAL, communities="none")
    assert study.table["separation"][0] == 1
    assert ("p cannot fall below about 0.1" in study.verdict) == powerless
    # A row has 5 (mice - 1) partners among the 5 (2 mice - 1) rows that it may join.
    share, chance = (mice - 1) / (2 * mice - 1), (5 * mice - 1) / (10 * mice - 1)
    remark = next(remark for remark in study.remarks if "chance is not 0" in remark)
    stated = float(re.search(r"score (\S+) on", remark)[1])
    assert stated == pytest.approx((share - chance) / (1 - chance), abs=0.04)


def test_categories_too_small_for_three_neighbours_are_pointed_out():
    sample = blobs(np.random.default_rng(0), (2, 2, 2, 2), shift=30)
    assert "Try knn:1" in " ".join(sn.compare(**sample, **USUAL, **QUICK).remarks)
    assert sn.compare(**sample, **USUAL, sparsifiers="knn:1", **QUICK).table["separation"][0] == 1


def test_noise_is_not_named_as_a_driver_of_complete_graphs():
    rng = np.random.default_rng(0)
    coins = {f"coin{number}": rng.choice(["heads", "tails"], 100) for number in range(6)}
    frame = framed(blobs(rng, shift=0), **coins)
    study = sn.compare(frame, "kind", **USUAL, sparsifiers="complete", **QUICK)
    assert study.drivers["beats_label"].filter(like="coin").any()
    assert "coin" not in study.verdict


@pytest.mark.parametrize(
    ("normalization", "similarity", "removes"),
    [
        ("total+standard", "euclidean", True),
        ("spn", "cosine", True),
        ("standard", "cosine", False),
        ("standard+total", "euclidean", False),
    ],
)
def test_size_counts_as_removed_only_if_it_is(normalization, similarity, removes):
    values = np.random.default_rng(0).lognormal(size=(50, 4))
    values[1] = 7 * values[0]
    alike = sn.similarity_matrix(sn.normalize(values, normalization), similarity)[0, 1]
    cell = Cell(NORMALIZATIONS.parse(normalization), SIMILARITIES.parse(similarity))
    assert _removes_size((cell, None)) == (alike > 1 - 1e-9) == removes


def test_on_crabs_removing_size_is_what_matters(shared):
    study = sn.compare(sn.read_table(shared / "tables" / "crabs.csv", label="label"), **QUICK)
    assert "Removing each row's overall size is what matters" in study.verdict
    removes = study.table["normalization"].str.startswith("total")
    assert study.table["separation"][~removes].max() < 0.35
    assert study.table["separation"][0] == pytest.approx(0.83, abs=0.005)


def test_on_the_cho_files_source_is_named(shared):
    folder = shared / "untidy"
    table = sn.read_table(
        folder / "cho_otutable.txt",
        metadata=folder / "cho_mapping.txt",
        label="Abx",
        transpose=True,
    )
    verdict = sn.compare(table, None, "rank", "euclidean", **QUICK).verdict
    assert "follows 'Source'" in verdict
    assert "The column 'MouseID' shows 50 sets of replicates" in verdict
    assert verdict.count(". ") == 2
