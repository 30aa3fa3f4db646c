"""Weights learnt from the labels, against the analysis of variance."""

import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import f_oneway

import simnet as sn


@pytest.fixture
def sample():
    labels = np.repeat([0, 1, 2], [8, 12, 20])
    return np.random.default_rng(0).normal(size=(40, 4)) + np.outer(labels, [0, 0.5, 1, 3]), labels


def weights(values, labels, method="relevance"):
    fitted = pickle.loads(pickle.dumps(sn.fit_normalization(values, method, labels=labels)))
    return fitted.apply(np.ones((1, values.shape[1]))).values[0]


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("form", [np.array, csr_array, lambda x: x * [1e-200, 1, 1e200, -3]])
def test_weights_follow_the_share_of_variance_between_categories(sample, form, power):
    values, labels = sample
    f = f_oneway(*(values[labels == code] for code in range(3))).statistic
    expected = (2 * f / (2 * f + 37)) ** power
    found = weights(form(values), labels, f"relevance:{power}")
    np.testing.assert_allclose(found, expected / np.sqrt(np.mean(expected**2)))


def test_rows_without_a_label_or_a_value_teach_nothing(sample):
    values, labels = sample
    more = np.vstack([np.full((1, 4), np.nan), values, np.full((1, 4), 99)])
    np.testing.assert_allclose(weights(more, [1, *labels, None]), weights(values, labels))


def test_a_constant_weighs_nothing_unless_all_do(sample):
    values, labels = sample
    values[:, 0] = 0.1
    assert weights(values, labels)[0] == 0
    assert weights(np.full((40, 2), 0.1), labels).tolist() == [1, 1]


@pytest.mark.parametrize("method", ["log+relevance", {"x0": "relevance", "*": "none"}])
@pytest.mark.parametrize("labels", [None, [0] * 40])
def test_it_needs_categories(sample, method, labels):
    with pytest.raises(sn.SimnetError, match="learns from at least two categories"):
        sn.fit_normalization(sample[0], method, labels=labels)


def test_an_estimator_learns_from_y_and_a_network_says_that_it_flatters(sample):
    found = sn.sklearn.Normalizer("relevance").fit(*sample).transform(np.ones((1, 4)))
    np.testing.assert_allclose(found[0], weights(*sample))
    assert "even on noise" in sn.build_network(*sample, "standard+relevance").remarks[-1]
