"""Carry the communities of the rows that were studied to all the rows of the table."""

import numpy as np
from scipy.sparse import csr_array

from simnet.core.network import Network
from simnet.core.partition import largest_first
from simnet.core.types import Floats, Ints, Sparse
from simnet.engine import Engine, NewPairs

_VOTERS = 5


class Spreader:
    """``sample`` holds the studied rows, as positions in the network.

    Where it is not all of them, each row takes the votes of the studied rows most like it, and
    then the mean of its neighbours' votes in the network.
    """

    def __init__(self, network: Network, sample: Ints, n_jobs: int | None) -> None:
        origin, shape = network.origin, (network.n_nodes, len(sample))
        if len(sample) == len(origin.present):
            ends = sample, np.arange(len(sample))
            self._steps = [csr_array((np.ones(len(sample)), ends), shape)]
            return
        studied = origin.values[np.searchsorted(origin.present, sample)]
        pairs = NewPairs(studied, origin.values, origin.similarity, Engine(n_jobs=n_jobs))
        sources, targets, _ = pairs.nearest(_VOTERS).edges(np.arange(len(origin.present)))
        links = csr_array(
            (pairs.weights(sources, targets), (origin.present[sources], targets)), shape
        )
        self._steps = [_averaging(links), _averaging(network.adjacency)]

    def settle(self, shares: Sparse) -> tuple[Ints, Floats]:
        """Give each row the community with the largest share of its votes, and that share.

        A row without any vote is a community of its own, with confidence 0.
        """
        for step in self._steps:
            shares = csr_array(step @ shares)
        count, width = shares.shape
        rows = np.repeat(np.arange(count), np.diff(shares.indptr))
        membership, confidence = width + np.arange(count), np.zeros(count)
        np.maximum.at(confidence, rows, shares.data)
        won = (shares.data == confidence[rows]) & (shares.data > 0)
        np.minimum.at(membership, rows[won], shares.indices[won])
        return largest_first(membership), np.minimum(confidence, 1)


def _averaging(weights: Sparse) -> Sparse:
    """Scale each row to a sum of 1."""
    totals: Floats = np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    shares = np.divide(weights.data, totals, out=np.zeros_like(totals), where=totals > 0)
    return csr_array((shares, weights.indices, weights.indptr), weights.shape)
