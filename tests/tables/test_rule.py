"""The rule for roles as a whole: no order and no ordinary name changes what a column is."""

import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simnet as sn

WORDS = [
    "mouse",
    "rat",
    "vole",
    "shrew",
    "plot",
    "site",
    "station",
    "case",
    "row",
    "record",
    "user",
    "student",
    "patient",
    "subject",
    "sample",
    "plate",
    "image",
    "object",
    "trial",
    "animal",
    "donor",
    "number",
    "index",
    "key",
    "name",
    "no",
    "total",
    "sum",
    "mean",
    "date",
    "time",
    "year",
    "age",
    "level",
    "score",
    "weight",
    "length",
    "start",
    "end",
    "count",
    "cell",
    "gene",
    "type",
    "note",
    "source",
]
CATEGORY_WORDS = ["label", "class", "target", "cluster", "group", "category", "batch", "code", "id"]
seeds = st.integers(0, 2**32 - 1)


def study(rng):
    rows = 6 * rng.integers(3, 9)
    return pd.DataFrame(
        {
            "SampleID": rng.choice(900, rows, replace=False),
            "year": np.arange(rows) + 1990,
            "Subject": np.arange(rows) // 3 * 7 + 100,
            "label": rng.integers(0, 3, rows),
            "species": [f"sp{at}" for at in range(rows)],
            "habitat": rng.choice(["wood", "park"], rows),
            "mouse": rng.negative_binomial(2, 0.1, rows),
            "mass": np.sort(rng.lognormal(size=rows)),
            "wing": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
        }
    )


@given(seed=seeds, without=st.sampled_from([[], ["SampleID"], ["SampleID", "year"]]))
def test_roles_and_values_survive_shuffling_rows_and_columns(tmp_path_factory, seed, without):
    rng = np.random.default_rng(seed)
    frame = study(rng).drop(columns=without)
    order = rng.permutation(len(frame))
    shuffled = frame.iloc[order, rng.permutation(frame.shape[1])].reset_index(drop=True)
    shuffled.to_csv(file := tmp_path_factory.getbasetemp() / "shuffled.csv", index=False)
    key = next(name for name in ("SampleID", "year", "species") if name in frame)
    for table, rows in (
        (sn.as_table(frame), slice(None)),
        (sn.as_table(shuffled), order),
        (sn.read_table(file), order),
    ):
        assert (sorted(table.features), table.id_name) == (["mass", "mouse", "wing"], key)
        assert set(table.attributes) == set(frame) - {key, *table.features}
        np.testing.assert_array_equal(table.values, frame[table.features].iloc[rows])
        assert list(map(str, table.ids)) == list(map(str, frame[key].iloc[rows]))


@given(seed=seeds, kind=st.sampled_from(["fractions", "few", "many", "sparse"]))
def test_measurements_under_any_english_names_are_all_kept(seed, kind):
    rng = np.random.default_rng(seed)
    names = rng.permutation(WORDS + CATEGORY_WORDS * (kind == "fractions"))[:12].tolist()
    shape = rng.integers(20, 200), len(names)
    values = {
        "fractions": rng.lognormal(size=shape),
        "few": rng.poisson(4, shape),
        "many": rng.lognormal(5, 1, shape).round(),
        "sparse": rng.negative_binomial(0.3, 0.1, shape),
    }[kind]
    table = sn.as_table(pd.DataFrame(values, columns=names))
    assert table.features == names
    np.testing.assert_array_equal(table.values, values)


def test_counts_of_mice_are_normalized_like_those_of_voles():
    counts = {
        "mouse": [4, 12, 0, 7],
        "rat": [9, 1, 5, 30],
        "vole": [2, 2, 8, 0],
        "shrew": [0, 6, 3, 1],
    }
    frame = pd.DataFrame(counts)
    pd.testing.assert_frame_equal(
        sn.normalize(frame, "minmax"), (frame - frame.min()) / np.ptp(frame, axis=0)
    )


def test_rankings_are_features_where_there_is_nothing_else():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({judge: rng.permutation(15) + 1 for judge in "abc"})
    assert sn.as_table(frame).features == ["a", "b", "c"]


@pytest.mark.parametrize(
    "call",
    [
        *(sn.as_table, sn.normalize, sn.fit_normalization, sn.complement_code, sn.diagnose),
        *(sn.similarity_matrix, sn.build_network, sn.similarity_graph),
        lambda frame: sn.compare(frame, "label", "spn", "jaccard", permutations=20),
        lambda frame: sn.fit_normalization(frame[["mass", "mouse", "wing"]]).apply(frame),
    ],
)
def test_every_function_says_once_that_it_leaves_a_numeric_column_out(caplog, call):
    with caplog.at_level(logging.WARNING, "simnet"):
        call(study(np.random.default_rng(0)))
    assert [caplog.text.count(repr(name)) for name in ("SampleID", "Subject", "year")] == [1, 1, 1]


def test_patterns_choose_among_the_features_and_names_override_the_rule(read):
    text = "Area [px],Area ID,area note,Mass?\n1.5,7,x,2\n3,9,x,4.5\n"
    assert read(text, features="area*").features == ["Area [px]"]
    assert read(text, features=["Mass?", "* [px]", "area id"]).features == [
        "Mass?",
        "Area [px]",
        "Area ID",
    ]
    assert read(text, exclude="A*").features == ["Mass?"]
    with pytest.raises(sn.SimnetError, match=r"No column matches 'Volume\*'"):
        read(text, features="Volume*")
