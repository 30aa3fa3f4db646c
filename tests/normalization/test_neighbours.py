"""Filling missing values from the most similar rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.impute import KNNImputer

import simnet as sn
from simnet.normalization import missing

NAN = np.nan


def blanked(values, seed=0):
    holes = np.random.default_rng(seed).random(values.shape) < 0.2
    holes[holes.all(axis=1), 0] = False
    return np.where(holes, NAN, values)


def test_a_value_is_the_mean_of_the_seven_nearest_rows_that_have_it():
    # The second feature says nothing about the first, so the first guess is its mean.
    position = np.repeat(np.arange(20.0) ** 1.1, 2)
    table = np.column_stack(
        [position, np.tile([-1.0, 1], 20) * (1 + np.arange(40) // 2 % 2 * 1e-3)]
    )
    nearest = np.argsort(np.abs(position - 3.1), kind="stable")[:8]
    filled = sn.fit_normalization(table, "none").apply([[3.1, NAN]]).values[0, 1]
    assert min(abs(filled - table[np.delete(nearest, last), 1].mean()) for last in (6, 7)) < 1e-12


def test_it_takes_the_value_of_the_rows_own_cluster_however_few_have_it():
    rng = np.random.default_rng(0)
    table = np.column_stack(
        [rng.normal(np.repeat([0, 50], 200)[:, None], 1, (400, 3)), np.repeat([0.1, 7], 200)]
    )
    holes = table.copy()
    holes[np.arange(400) % 20 > 0, 3] = NAN
    assert_array_equal(sn.normalize(holes, "none"), table)


def test_units_labels_threads_and_storage_change_nothing():
    wine = sn.datasets.wine()
    table, units = blanked(wine.values), np.geomspace(1e-200, 1e200, 13)
    expected = sn.normalize(table, "none")
    assert_allclose(sn.normalize(table * units, "none") / units, expected, rtol=1e-12)
    assert_allclose(sn.normalize(table - 40, "none") + 40, expected, rtol=1e-9)
    labelled = sn.as_table(table, wine.labels)
    assert_array_equal(
        sn.fit_normalization(labelled, "none", n_jobs=1).apply(labelled).values, expected
    )
    assert_array_equal(sn.normalize(csr_array(table), "none").toarray(), expected)
    assert_array_equal(sn.fit_normalization(table, "none").apply(table[5:9]).values, expected[5:9])


def test_with_nothing_to_go_on_it_takes_the_median(monkeypatch):
    result = sn.normalize(sn.as_table([[5, 1], [5, 2], [5, 9], [5, NAN]]), "none")
    assert (result.values[3, 1], result.remarks) == (
        2,
        ("Filled 1 missing value with the column's median.",),
    )
    monkeypatch.setattr(missing, "MOST_DENSE_CELLS", 0)
    assert sn.normalize(csr_array([[1, 1], [2, 2], [3, 9], [4, NAN]]), "none")[3, 1] == 2


def test_a_table_changed_in_place_is_filled_afresh():
    values = np.array([[1, 1], [2, 2], [3, 9], [4, NAN]])
    table = sn.as_table(values)
    assert sn.normalize(table, "none").values[3, 1] == 4
    values[2, 1] = 3
    assert sn.normalize(table, "none").values[3, 1] == 2


def recovered(values):
    """The shares of the complete table's edges that each way of filling recovers."""
    holes = blanked(values)
    mean, sd = np.nanmean(holes, axis=0), np.nanstd(holes, axis=0) + 1e-300
    peer = np.where(
        np.isnan(holes),
        KNNImputer(n_neighbors=7).fit_transform((holes - mean) / sd) * sd + mean,
        holes,
    )
    true, *others = (sn.build_network(table).adjacency > 0 for table in (values, holes, peer))
    return [true.multiply(other).nnz / true.nnz for other in others]


def test_it_recovers_as_many_edges_as_scikit_learns_imputer():
    ours, peers = np.mean(
        [recovered(data().values) for data in (sn.datasets.wine, sn.datasets.iris)], axis=0
    )
    assert ours >= peers


@pytest.mark.parametrize("spelling", ["neighbours", "neighbors", "Neighbours"])
def test_it_can_be_named(spelling):
    assert sn.fit_normalization([[1, 2], [3, 4]], missing=spelling).missing == "neighbours"
