"""The verdict says what a referee would ask about, and only when it applies."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from tests.benchmarks.bench_compare import QUICK, blobs

USUAL = {"normalizations": "standard", "similarities": "euclidean"}


def framed(sample, **columns):
    frame = pd.DataFrame(sample["data"]).add_prefix("x")
    return frame.assign(kind=sample["labels"], **columns)


def test_a_plain_table_gets_no_warning():
    study = sn.compare(sn.datasets.wine(), None, ["none", "standard"], "euclidean", **QUICK)
    assert study.verdict.startswith("The best choice for the 3 categories of")
    assert study.verdict.endswith("That is the usual choice. Rows were taken as independent.")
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


def test_rows_that_add_up_to_one_have_no_size():
    sample = blobs(np.random.default_rng(0))
    shares = sn.normalize(np.exp(sample["data"]), "total")
    assert "row total" not in sn.compare(shares, sample["labels"], **USUAL, **QUICK).drivers.index


@pytest.mark.parametrize("form", ["text", "number", "ids", "order"])
def test_replicates_are_pointed_out(form):
    sample = blobs(np.random.default_rng(0), (10, 10), replicates=4, width=8)
    frame, mouse = framed(sample), sample["group"]
    frame, expected = {
        "text": (frame.assign(cage=[f"m{m}" for m in mouse]), "'cage' looks like a replicate key"),
        "number": (frame.assign(cage=mouse * 7), "'cage' looks like a replicate key (20 groups"),
        "ids": (frame.set_axis([f"m{m}_{i % 4}" for i, m in enumerate(mouse)]), "part of the ids"),
        "order": (frame, "consecutive rows look like replicates"),
    }[form]
    assert expected in sn.compare(frame, "kind", **USUAL, **QUICK).verdict
    assert "replicate" not in sn.compare(frame, "kind", **USUAL, group=mouse, **QUICK).verdict


def test_groups_that_cut_across_categories_are_no_key():
    frame = framed(blobs(np.random.default_rng(0)), day=[f"d{row % 20}" for row in range(100)])
    assert "replicate" not in sn.compare(frame, "kind", **USUAL, **QUICK).verdict


def test_a_winner_that_depends_on_k_is_flagged():
    """One feature has runs of 8 rows of a category, and the other a broad, noisy shift."""
    position = np.arange(400)
    labels = position // 8 % 2
    noisy = np.random.default_rng(0).normal(size=400) + 1.8 * labels
    frame = pd.DataFrame({"fine": position / 3 + position // 8, "broad": noisy})
    mute = "minmax:minimum=-1e9,maximum=1e9"
    choices = [{"fine": "none", "broad": mute}, {"broad": "none", "fine": mute}]
    study = sn.compare(frame, labels, choices, "euclidean", **QUICK)
    assert "The winner depends on k: columns(fine=none" in study.verdict
    assert "is better at k = 3 and 5." in study.verdict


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
    verdict = sn.compare(table, **QUICK).verdict
    assert "follows 'Source'" in verdict
    assert "'MouseID' looks like a replicate key" in verdict
