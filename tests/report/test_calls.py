"""The Python that a report shows runs as it is, and gives the same result."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.report.calls import python_call

FEW = {"similarities": "euclidean", "permutations": 19, "communities": "none"}


def run(result, partition=None):
    scope = {}
    exec(python_call(result, partition).code, scope)
    return scope


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.random((40, 3)) + np.arange(40)[:, None] // 20, columns=list("xyz"))
    values.iloc[3, 1] = np.nan
    return values.assign(
        kind=["it's"] * 20 + ['"b"'] * 20, smoker=["yes", "no"] * 20, cage=np.arange(40) // 2
    )


def test_a_study_of_a_built_in_table():
    by_column = {"color_intensity": "log", "*": "standard"}
    study = sn.compare(
        sn.datasets.wine(), None, [by_column, "total+spn"], group=np.arange(178) // 2, rng=7, **FEW
    )
    assert "sn.datasets.wine()" in python_call(study).code
    pd.testing.assert_frame_equal(run(study)["study"].table, study.table)


@pytest.mark.parametrize("source", ["file", "changed file", "frame", "coded frame"])
def test_a_network_of_any_table(frame, source, tmp_path):
    frame.to_csv(tmp_path / "a b.csv", index=False)
    table = {
        "file": lambda: sn.read_table(tmp_path / "a b.csv", features=["x", "y", "z", "cage"]),
        "changed file": lambda: sn.read_table(tmp_path / "a b.csv")[::-1],
        "frame": lambda: frame.assign(day=pd.Timestamp("2020-01-01")),
        "coded frame": lambda: sn.as_table(frame, features=["x", "y", "smoker"]),
    }[source]()
    network = sn.build_network(
        table, "kind", "robust", "manhattan", "knn:4", group="cage", missing="zero"
    )
    partition = sn.find_communities(network, "leiden:resolution=2", rng=3)
    assert ("read_table" in python_call(network).code) == (source == "file")
    again = run(network, partition)
    assert (again["network"].adjacency != network.adjacency).nnz == 0
    assert again["network"].ids.tolist() == network.ids.tolist()
    assert again["network"].labels.tolist() == network.labels.tolist()
    np.testing.assert_array_equal(again["partition"].membership, partition.membership)


def test_a_discovery(frame):
    found = sn.discover(frame[["x", "z"]], 5, normalizations="rank", similarities="manhattan")
    again = run(found)["found"]
    assert (again.verdict, again.evidence) == (found.verdict, found.evidence)


def test_what_cannot_be_written_is_named(frame, monkeypatch):
    monkeypatch.setattr("simnet.report.calls._MOST_CELLS", 10)
    assert "load it first" in python_call(sn.build_network(frame)).notes[0]


def test_one_changed_cell_of_a_long_table_is_noticed(tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).random((10_000, 2)))
    table = sn.read_table(tmp_path / "a.npy").copy()
    assert table.provenance.gives(table)
    table.values[1, 1] = 0.5
    assert not table.provenance.gives(table)
