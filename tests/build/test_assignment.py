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
    voted = votes.sum(axis=1) > 0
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
