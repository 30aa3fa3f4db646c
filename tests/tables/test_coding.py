"""Text, yes/no and ordered columns as features."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import simnet as sn
from simnet.normalization import NORMALIZATIONS
from tests.engine.tables import FORMULAS

STAGES = ["early", "middle", "late"]
NAMES = ["age", "smoker", "blood group", "stage", "mass"]


def patients(rows=40, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 90, rows),
            "smoker": rng.choice(["Yes", "no"], rows),
            "blood group": rng.choice(["A", "B", "O"], rows, p=[0.6, 0.1, 0.3]),
            "stage": pd.Categorical(rng.choice(STAGES, rows), STAGES, ordered=True),
            "mass": rng.integers(40, 120, rows),
            "outcome": rng.choice(["lived", "died"], rows),
        }
    )


def test_minmax_with_manhattan_is_gowers_distance(read):
    frame = patients()
    ranked = frame.assign(stage=frame["stage"].map(STAGES.index).astype(int))
    gower = sum(
        own[:, None] != own if own.dtype == object else np.abs(own[:, None] - own) / np.ptp(own)
        for own in (ranked[name].to_numpy() for name in NAMES)
    )
    from_file = read(
        frame.to_csv(index=False), features=["*", "smoker", "blood group"], order={"stage": STAGES}
    )
    for table in sn.as_table(frame, features=NAMES), from_file:
        assert_allclose(
            sn.similarity_matrix(sn.normalize(table, "minmax"), "manhattan"),
            1 - gower / gower.max(),
            atol=1e-12,
        )


def test_the_codes():
    frame = pd.DataFrame(
        {"s": ["N", "y", None], "g": ["B", None, "A"], "o": ["late", "early", None]}
    )
    table = sn.as_table(frame, features=["s", "g"], order={"o": STAGES})
    assert table.features == ["s", "g=A", "g=B", "o"]
    assert_array_equal(
        table.values, [[0, 0, 0.5, 3], [1, np.nan, np.nan, 1], [np.nan, 0.5, 0, np.nan]]
    )
    assert table.gaps.tolist() == [0, 1, 2]
    assert "Filled 3 missing values" in sn.normalize(table).remarks[-1]


@pytest.mark.parametrize("method", ["standard", "spn", "log", "total", "rank", "total+standard"])
def test_two_levels_stay_as_far_apart_as_the_ends_of_the_mean_feature(method):
    table = sn.as_table(patients(), features=["age", "mass", "blood group"])
    values = sn.normalize(table, method).values
    assert_array_equal(values[:, :2], sn.normalize(table.values[:, :2], method))
    assert_allclose(values[:, 2:], table.values[:, 2:] * np.ptp(values[:, :2], axis=0).mean())


@pytest.mark.parametrize("method", [m.name for m in NORMALIZATIONS if not m().learns])
def test_every_normalization_codes_new_rows_as_it_did_its_own(method):
    frame = patients()
    table = sn.as_table(frame, features=NAMES)
    fitted = sn.fit_normalization(table, method)
    expected = fitted.apply(table).values[:2]
    for rows in (
        frame[:2],
        frame[:2].astype(str),
        sn.as_table(frame[:2], features=NAMES[::-1]),
        sn.as_table(frame[:2]),
    ):
        assert_array_equal(fitted.apply(rows).values, expected)


@pytest.mark.parametrize("similarity", FORMULAS)
def test_every_similarity_joins_the_rows_of_one_level(similarity):
    frame = patients()
    network = sn.build_network(
        sn.as_table(frame, features="blood group"), similarity=similarity, sparsifier="knn:1"
    )
    sources, targets, _ = network.edges()
    assert_array_equal(*(frame["blood group"].to_numpy()[ends] for ends in (sources, targets)))


def test_unseen_levels():
    frame = patients()
    fitted = sn.fit_normalization(
        sn.as_table(frame, features=["blood group", "stage"]), "none", "zero"
    )
    new = fitted.apply(pd.DataFrame({"blood group": ["AB", "O"], "stage": ["late", "unknown"]}))
    assert new.values.tolist() == [[0, 0, 0, 3], [0, 0, 0.5, 0]]
    assert "'AB'" in new.remarks[0]
    assert "'unknown'" in new.remarks[1]


def test_a_coded_column_goes_by_its_own_name():
    frame = patients()
    table = sn.as_table(frame, features=["age", "blood group"])
    assert_array_equal(
        sn.normalize(table, "weights(blood group=3)").values, table.values * [1, 3, 3, 3]
    )
    labelled = sn.as_table(table, "blood group")
    assert (labelled.features, list(labelled.labels)) == (["age"], list(frame["blood group"]))


def test_studies_and_assign_take_coded_columns():
    frame = patients(90)
    frame["outcome"] = np.where(frame["blood group"] == "A", "lived", "died")
    table = sn.as_table(frame, "outcome", features=["age", "blood group"])
    study = sn.compare(table, None, ["minmax", "standard"], "manhattan", permutations=20)
    assert study.table["separation"].min() > 0.8
    assert sn.discover(table).partition.membership.shape == (90,)
    network = sn.build_network(table, normalization="minmax", similarity="manhattan")
    new = pd.DataFrame({"blood group": ["A", "O"], "age": [50, 50]})
    placed = sn.assign(network, (frame["outcome"] == "lived").to_numpy(), new, k=3)["community"]
    assert placed[0] != placed[1]


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        ([f"n{at}" for at in range(300)], {"features": "c"}, "300 different texts"),
        (pd.date_range("2020-01-01", periods=3), {"features": "c"}, "holds dates"),
        (["early", "soon"], {"order": {"c": STAGES}}, "'soon', which its order lacks"),
        (["1.5", "2", "oops"], {"features": "c"}, "should hold numbers"),
    ],
)
def test_what_cannot_be_coded(column, options, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.as_table(pd.DataFrame({"c": column}), **options)
