"""The Minkowski similarity at the orders and in the units where powers overflow."""

from decimal import Decimal

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import simnet as sn
from simnet.similarity import Minkowski
from tests import reference
from tests.engine.tables import assert_same_graph, table


def in_decimals(values, p):
    """The distances, in numbers whose exponents reach a million."""
    rows, p = [list(map(Decimal, row)) for row in values], Decimal(p)
    sums = [[sum(abs(a - b) ** p for a, b in zip(x, y, strict=True)) for y in rows] for x in rows]
    return np.array([[float(total ** (1 / p)) for total in line] for line in sums])


@pytest.mark.parametrize("p", [1, 1.01, 2, 3, 4, 5, 6, 7, 7.5, 8, 40])
def test_agreement_with_scipy(p):
    values = table("signed", 30, 150)
    distances = cdist(values, values, "minkowski", p=p)
    expected = (1 - distances / distances.max()) ** 2
    found = sn.similarity_matrix(values, Minkowski(p, d=2))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("p", [3, 7, 12.5, 2000])
@pytest.mark.parametrize("units", [1e-200, 1e200, (1e200, 1e199, 1, 1e-200)])
def test_any_order_in_any_units(p, units):
    values = table("signed", 12, 4) * units
    distances = in_decimals(values, p)
    found = sn.similarity_matrix(values, Minkowski(p))
    np.testing.assert_allclose(found, 1 - distances / distances.max(), rtol=0, atol=1e-13)


def test_a_huge_order_is_the_chebyshev_distance():
    values = table("signed", 600, 6)
    distances = cdist(values, values, "chebyshev")
    found = sn.similarity_matrix(values, "minkowski:1e300")
    np.testing.assert_allclose(found, 1 - distances / distances.max(), rtol=0, atol=1e-15)


@pytest.mark.parametrize("p", [7, 500])
def test_an_outlier_does_not_round_neighbours_together(p):
    rows = [[0, 0], [1, 1], [3, 3], [7, 7], [1e60, 0]]
    graph = sn.similarity_graph(rows, None, "none", Minkowski(p), "knn:1")
    assert {pair for pair in graph.edges if 4 not in pair} == {(0, 1), (1, 2), (2, 3)}


def test_equal_sums_of_whole_numbers_tie():
    values = table("ratings", 200, 5)
    cubes = (abs(values[:, None] - values) ** 3).sum(axis=2)
    chosen = reference.nearest(reference.allowed(1000 - cubes), 4)
    network = sn.build_network(values, None, "none", "minkowski:3", "knn:4")
    np.testing.assert_array_equal(network.adjacency.toarray() > 0, chosen | chosen.T)


@pytest.mark.parametrize("p", [3, 2.5])
@pytest.mark.parametrize("rule", ["knn:5+mst", "degree:6"])
def test_sparse_rows_give_the_graph_of_dense_ones(p, rule):
    values = table("counts", 600, 20) * table("signed", 600, 20)
    dense, sparse = (
        sn.build_network(rows, None, "none", Minkowski(p), rule).adjacency
        for rows in (values, csr_array(values))
    )
    assert_same_graph(dense, sparse)
