"""Matrices that the user already has."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import simnet as sn

POINTS = np.array([[0.0], [1], [10], [12], [12]])
DISTANCES = pd.DataFrame(cdist(POINTS, POINTS), list("ABCDE"), list("ABCDE"))


def nearest(matrix, similarity="precomputed-distance"):
    graph = sn.similarity_graph(matrix, similarity=similarity, sparsifier="mutual-knn:1")
    return sorted(map("".join, graph.edges))


def test_columns_are_matched_to_rows_by_name(tmp_path):
    shuffled = DISTANCES[list("CAEDB")]
    shuffled.to_csv(file := tmp_path / "distances.csv")
    assert nearest(shuffled) == nearest(sn.read_table(file)) == ["AB", "DE"]
    assert nearest(DISTANCES.rename(columns={"B": "X.B"})) == ["AB", "DE"]
    with pytest.raises(sn.SimnetError, match="rows B have no column"):
        nearest(shuffled.rename(columns={"B": "X.B"}))


def test_rounding_is_tolerated():
    rounded = DISTANCES + np.random.default_rng(0).uniform(-1e-3, 1e-3, (5, 5))
    assert rounded.to_numpy().diagonal().min() < 0
    assert nearest(rounded) == ["AB", "DE"]


@pytest.mark.parametrize("storage", [np.array, csr_array])
@pytest.mark.parametrize("rows", [4, 5])
def test_distances_are_never_taken_for_similarities(storage, rows):
    with pytest.raises(sn.SimnetError, match=r"diagonal.*precomputed-distance"):
        sn.build_network(storage(DISTANCES.to_numpy()[:rows, :rows]), similarity="precomputed")


def test_similarities_are_never_taken_for_distances():
    assert nearest(1 / (1 + DISTANCES), "precomputed") == ["AB", "DE"]
    with pytest.raises(sn.SimnetError, match="largest value on the diagonal"):
        nearest(1 / (1 + DISTANCES))


def test_a_graphs_adjacency_matrix_holds_similarities():
    matrix = nx.to_numpy_array(nx.karate_club_graph())
    assert sn.build_network(matrix, similarity="precomputed", sparsifier="complete").n_edges == 78
