"""The expected figures are means of 10 samples, from a direct float64 computation."""

import numpy as np
import pytest

from simnet.study.paper import paper_experiment


@pytest.fixture(scope="module")
def samples():
    return [paper_experiment(seed) for seed in range(10)]


def mean(samples, score):
    return sum(sample.table[score] for sample in samples) / len(samples)


def test_the_modularity_of_the_eight_networks(samples):
    expected = {"8a": 0.006, "8b": 0.0, "9a": 0.149, "9b": 0.235, "9c": 0.065}
    expected |= dict.fromkeys(["10a", "10b", "10c"], 0.201)
    assert mean(samples, "category_modularity").to_dict() == pytest.approx(expected, abs=0.02)


def test_the_euclidean_network_fails_only_by_keeping_every_pair_at_exponent_one(samples):
    assert np.mean([sample.sharpened for sample in samples]) == pytest.approx(0.27, abs=0.02)
    separation = mean(samples, "separation")
    assert separation[["8a", "9b"]].tolist() == pytest.approx([0.49, 0.49], abs=0.02)


def test_scaling_does_not_change_the_modified_jaccard_network(samples):
    plain, *scaled = (samples[0].networks[f"10{panel}"].adjacency.toarray() for panel in "abc")
    for weights in scaled:
        np.testing.assert_allclose(weights, plain, rtol=1e-9)


def test_the_networks_keep_every_pair(samples):
    assert samples[0].networks["9b"].n_edges == pytest.approx(400 * 399 // 2, rel=0.01)
