"""The one formula of the adjusted Rand index, on many partitions at once."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from simnet.evaluation.rand import adjusted_rand, indicators


def test_arrays_of_shares_give_the_index_of_every_two_partitions():
    rng = np.random.default_rng(0)
    memberships = np.array([rng.permutation(40) % count for count in (2, 3, 7)])
    joined = (memberships[:, :, None] == memberships[:, None, :])[:, *np.triu_indices(40, 1)]
    both = (joined[:, None] & joined).mean(axis=2)
    expected = [[adjusted_rand_score(one, other) for other in memberships] for one in memberships]
    found = adjusted_rand(both, both.diagonal()[:, None], both.diagonal())
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_trivial_partitions_score_zero():
    shares = np.array([0.0, 1.0])
    assert adjusted_rand(shares, shares, shares).tolist() == [0, 0]


def test_indicators_have_a_column_for_each_community():
    members, owners = indicators(np.array([[0, 0, 0], [1, 0, 1]]))
    assert members.toarray().tolist() == [[1, 0, 1], [1, 1, 0], [1, 0, 1]]
    assert owners.tolist() == [0, 1, 1]
