"""Carry the communities of the rows that were studied to all the rows of the table."""

import numpy as np
from scipy.sparse import csr_array

from simnet.community.graph import WeightedGraph
from simnet.core.network import Network
from simnet.core.partition import largest_first
from simnet.core.types import Floats, Ints, Sparse
from simnet.engine import Engine, NewPairs
from simnet.study.space import Space

_VOTERS = 5
# A group is sure to show only if the sample has about this many of its rows.
SEEN_ROWS = 30


class Spreader:
    """``sample`` holds the studied rows, as positions in the network, which ``space`` made."""

    def __init__(self, space: Space, network: Network, sample: Ints, engine: Engine) -> None:
        origin, count = network.origin, network.n_nodes
        self._steps = [
            csr_array(
                (np.ones(len(sample)), (sample, np.arange(len(sample)))), (count, len(sample))
            )
        ]
        self._islands = np.full(count, -1)
        self._least_seen = SEEN_ROWS * len(origin.present) / len(sample)
        if len(sample) == len(origin.present):
            return
        studied = origin.values[np.searchsorted(origin.present, sample)]
        pairs = NewPairs(studied, origin.values, origin.similarity, Engine(n_jobs=engine.n_jobs))
        nearest = pairs.nearest(_VOTERS)
        sources, targets, _ = nearest.edges(np.arange(len(origin.present)))
        ends = origin.present[sources], targets
        links = csr_array((pairs.weights(sources, targets), ends), (count, len(sample)))
        self._steps = [_averaging(links), _averaging(network.adjacency)]
        self._islands[origin.present] = _islands(
            space, WeightedGraph.of(network).components()[origin.present]
        )

    def settle(self, shares: Sparse, islands: bool = False) -> tuple[Ints, Floats]:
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
        if islands:
            self._free_islands(membership, confidence)
        return largest_first(membership), np.minimum(confidence, 1)

    def _free_islands(self, membership: Ints, confidence: Floats) -> None:
        """Make a community of each island that the sample was too thin to show."""
        rows = np.flatnonzero(self._islands >= 0)
        small = np.bincount(self._islands[rows])[self._islands[rows]] < self._least_seen
        membership[rows[small]] = membership.max() + 1 + self._islands[rows[small]]
        confidence[rows[small]] = 1


def _averaging(weights: Sparse) -> Sparse:
    """Scale each row to a sum of 1."""
    totals = np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    shares = np.divide(weights.data, totals, out=np.zeros_like(totals), where=totals > 0)
    return csr_array((shares, weights.indices, weights.indptr), weights.shape)


def _islands(space: Space, components: Ints) -> Ints:
    """Number the components whose first row is nearer to all their rows than to any other row.

    Other rows get -1. So do copies of one row, which are cut off only because they fill each
    other's lists of neighbours.
    """
    _, first, codes = np.unique(components, return_index=True, return_inverse=True)
    weakest = np.ones(len(first))
    others = np.flatnonzero(first[codes] != np.arange(len(codes)))
    np.minimum.at(weakest, codes[others], space.pairs.weights(first[codes[others]], others))
    queries = np.sort(first)
    sources, targets, _ = space.pairs.top_k(1, queries, apart=codes).edges(queries)
    outside = np.zeros(len(first))
    outside[codes[sources]] = space.pairs.weights(sources, targets)
    return np.where(((outside < weakest) & (weakest < 1))[codes], codes, -1)
