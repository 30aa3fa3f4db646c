"""New rows take the community that their nearest nodes vote for."""

import numpy as np
import pytest

import simnet as sn
from simnet.similarity import SIMILARITIES
from tests import reference
from tests.engine.tables import table


@pytest.mark.parametrize("similarity", ["coincidence:d=5,e=1", "euclidean"])
def test_new_rows_take_the_weighted_vote_of_their_neighbours(similarity):
    values, new = table("clustered", 300, 4), table("clustered", 40, 4, seed=1)
    membership = np.random.default_rng(0).integers(3, size=300)
    network = sn.build_network(values, similarity=similarity)
    scale = np.sqrt((values**2).mean(axis=0))
    weights = reference.similarities(values / scale, SIMILARITIES.parse(similarity), new / scale).T
    weights[weights < np.sort(weights, axis=1)[:, -5:-4]] = 0
    votes = weights @ np.eye(3)[membership]
    among = reference.similarities(values / scale, SIMILARITIES.parse(similarity), values / scale)
    fifteenth = np.sort(among[::2], axis=1)[:, -16]
    voted = weights.max(axis=1) >= np.quantile(fifteenth, 0.01, method="lower")
    voted &= votes.sum(axis=1) > 0
    assert voted.mean() > 0.5
    placed = sn.assign(network, membership, new, k=5)
    np.testing.assert_array_equal(placed["community"], np.where(voted, votes.argmax(axis=1), -1))
    np.testing.assert_allclose(
        placed["confidence"][voted], votes[voted].max(axis=1) / votes[voted].sum(axis=1)
    )
    np.testing.assert_allclose(placed["similarity"], weights.max(axis=1))


def test_a_new_row_like_no_other_is_left_out():
    network = sn.build_network([[1, 1], [2, 2], [30, 30]])
    placed = sn.assign(network, [0, 0, 1], [[-1, -1], [np.nan, np.nan], [29, 29]], k=1)
    assert placed["community"].tolist() == [-1, -1, 1]
    assert placed["confidence"].tolist() == [0, 0, 1]
    with pytest.raises(sn.SimnetError, match="build_network"):
        sn.assign(network.to_networkx(), [0, 0, 1], [[1, 1]])


@pytest.mark.parametrize(
    "view", [(), ("standard", "euclidean"), ("standard", "cosine"), ("log", "manhattan")]
)
def test_rows_in_the_wrong_unit_get_no_community_and_others_do(view):
    values = sn.datasets.wine().values
    network = sn.build_network(values[::2], None, *view)
    partition = sn.find_communities(network)
    assert (sn.assign(network, partition, values[1::2])["community"] >= 0).mean() > 0.97
    far = sn.assign(network, partition, 100 * values[1::2])
    assert set(far["community"]) == {-1}
    assert set(far["confidence"]) == {0}


def test_confidence_falls_with_missing_values_and_with_that_of_the_voters():
    values = np.random.default_rng(0).normal(size=(60, 15)) + np.repeat([10, 30], 30)[:, None]
    network, membership = sn.build_network(values), np.repeat([0, 1], 30)
    new = np.where(np.arange(15) < np.array([[0], [3], [14]]), np.nan, values[0])
    placed = sn.assign(network, membership, new)
    assert placed["missing"].tolist() == [0, 3, 14]
    assert placed["confidence"][:2].tolist() == pytest.approx([1, 12 / 15])
    assert placed["confidence"][2] <= 1 / 15 + 1e-12
    unsure = sn.Partition(membership, network.ids, confidence=np.full(60, 0.5))
    assert sn.assign(network, unsure, new[:1])["confidence"].item() == pytest.approx(0.5)
