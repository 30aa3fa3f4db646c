"""Weighted nearest-neighbour voting, by which a row takes the community of those most like it."""

import numpy as np
from scipy.sparse import csr_array

from simnet.core.methods import Method
from simnet.core.types import Floats, Ints, Matrix, Sparse
from simnet.engine import Engine, NewPairs
from simnet.similarity import Similarity


def nearest_voters(
    voters: Matrix, rows: Matrix, similarity: Method, k: int, n_jobs: int | None
) -> tuple[Ints, Ints, Floats]:
    """Link each row to its k most similar voters. Returns the rows, the voters and the weights."""
    assert isinstance(similarity, Similarity)
    pairs = NewPairs(voters, rows, similarity, Engine(n_jobs=n_jobs))
    sources, targets, _ = pairs.nearest(k).edges(np.arange(rows.shape[0]))
    return sources, targets, pairs.weights(sources, targets)


def shares_of(votes: Sparse) -> Sparse:
    """Scale each row to a sum of 1."""
    totals: Floats = np.repeat(votes.sum(axis=1), np.diff(votes.indptr))
    shares = np.divide(votes.data, totals, out=np.zeros_like(totals), where=totals > 0)
    return csr_array((shares, votes.indices, votes.indptr), votes.shape)


def elect(shares: Sparse) -> Ints:
    """Give each row the first column with its largest share; -1 without a vote."""
    count, width = shares.shape
    rows = np.repeat(np.arange(count), np.diff(shares.indptr))
    winners, largest = np.full(count, width), np.zeros(count)
    np.maximum.at(largest, rows, shares.data)
    won = shares.data == largest[rows]
    np.minimum.at(winners, rows[won], shares.indices[won])
    return np.where(largest > 0, winners, -1)
