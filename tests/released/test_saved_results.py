"""Results in version 1 of the format still open, whole, and still do their work."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import simnet as sn
from simnet.similarity import SIMILARITIES
from tests import reference
from tests.released.test_stored_files import NEW, VALUES, expected, nearest_neighbour_graph
from tests.released.write import COMMUNITIES, FEATURES, POSITIONS, ROWS
from tests.released.write_saved import CELLS, HERD, NODES, in_plain

FOLDER = Path(__file__).parent / "format-1"


def test_a_network_comes_back_and_places_new_rows(caplog):
    network = sn.load(FOLDER / "network.simnet")
    assert (network.ids.tolist(), network.labels.tolist()) == ([*ROWS.index], [*ROWS["label"]])
    assert network.attributes["site"].fillna("").tolist() == ROWS["site"].fillna("").tolist()
    assert (network.source.features, network.methods["sparsifier"]) == (FEATURES, "knn:2")
    assert network.partition.membership.tolist() == COMMUNITIES
    assert_array_equal(network.positions, POSITIONS)
    assert_array_equal(network.source.values, VALUES)
    own, new = expected("spn", VALUES, VALUES), expected("spn", VALUES, NEW)
    assert_allclose(network.adjacency.toarray(), nearest_neighbour_graph(own, "jaccard", 2))
    between = reference.similarities(np.vstack([own, new]), SIMILARITIES.parse("jaccard"))
    placed = sn.assign(network, network.partition, pd.DataFrame(NEW, columns=FEATURES))
    assert_allclose(placed["similarity"], between[len(own) :, : len(own)].max(axis=1))
    assert "other values" not in caplog.text


def test_a_sparse_table_stays_sparse():
    values = sn.load(FOLDER / "sparse.simnet").source.values
    assert_array_equal(values.toarray(), ROWS[["mass", "count"]].fillna(0))


def test_a_graph_keeps_its_ids_and_cells():
    network = sn.load(FOLDER / "graph.simnet")
    assert network.ids.tolist() == NODES
    assert network.adjacency.toarray().tolist() == [[0, 0.1, 0], [0.1, 3, 1], [0, 1, 0]]
    assert network.attributes.to_dict("list") == CELLS


@pytest.mark.parametrize("name", ["study", "discovery"])
def test_a_study_and_a_discovery_are_as_recorded_and_still_report(name, tmp_path, caplog):
    result = sn.load(FOLDER / f"{name}.simnet")
    recorded = json.loads((FOLDER / "recorded.json").read_text())[name]
    assert in_plain(result, recorded) == recorded
    sn.report.write_report(result, tmp_path / "a.html")
    network = result.best if name == "study" else result.network
    placed = sn.assign(network, network.labels, HERD.drop(index="beast 7"), k=3)
    assert (
        sn.evaluation.adjusted_rand_index(
            placed["community"].to_numpy(), np.delete(np.arange(36) % 3, 7)
        )
        == 1
    )
    assert "other values" not in caplog.text


def test_a_study_builds_its_other_networks():
    study = sn.load(FOLDER / "study.simnet")
    assert [study.network(rank).n_edges for rank in study.table.index] == [*study.table["edges"]]
