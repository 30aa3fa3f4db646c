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

    def settle(self, shares: Sparse) -> tuple[Ints, Floats]:
        """Give each row the community with the largest share of its votes, and that share.

        A row without any vote is a community of its own, with confidence 0.
        """
        for step in self._steps:
            shares = csr_array(step @ shares)
        winners, confidence = elect(shares)
        alone = shares.shape[1] + np.arange(len(winners))
        return largest_first(np.where(winners < 0, alone, winners)), confidence
