"""Extend the communities of a sample of rows to the whole table, by the votes of neighbours."""

import numpy as np
from scipy.sparse import csr_array

from simnet.build.votes import elect, nearest_voters, shares_of
from simnet.core.network import Network
from simnet.core.partition import largest_first
from simnet.core.types import Floats, Ints, Sparse

_VOTERS = 5


class Spreader:
    """``sample`` holds the studied rows, as positions in the network.

    Where it is not all of them, each row takes the votes of the studied rows most like it, and
    then the mean of its neighbours' votes in the network.
    """

    def __init__(self, network: Network, sample: Ints, n_jobs: int | None) -> None:
        origin, shape = network.origin, (network.n_nodes, len(sample))
        assert origin is not None
        self._sample = sample
        if len(sample) == len(origin.present):
            ends = sample, np.arange(len(sample))
            self._steps = [csr_array((np.ones(len(sample)), ends), shape)]
            return
        studied = origin.values[np.searchsorted(origin.present, sample)]
        sources, targets, weights = nearest_voters(
            studied, origin.values, origin.similarity, _VOTERS, n_jobs
        )
        links = csr_array((weights, (origin.present[sources], targets)), shape)
        self._steps = [shares_of(links), shares_of(network.adjacency)]

    def membership(self, of_sample: Ints) -> Ints:
        """Give each row the community with the most votes. A row without any is alone."""
        winners = elect(self._shares(of_sample, np.ones(len(of_sample))))
        return largest_first(np.where(winners < 0, -1 - np.arange(len(winners)), winners))

    def confidence(self, membership: Ints, of_sample: Floats) -> Floats:
        """Each row's share of votes for its community, each worth the confidence of its voter."""
        shares = self._shares(membership[self._sample], of_sample).tocoo()
        own = shares.col == membership[shares.row]
        return np.minimum(np.bincount(shares.row[own], shares.data[own], len(membership)), 1.0)

    def _shares(self, communities: Ints, worths: Floats) -> Sparse:
        shares = csr_array((worths, (np.arange(len(worths)), communities)))
        for step in self._steps:
            shares = csr_array(step @ shares)
        return shares
