"""Graphs with known communities."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from tests.helpers import network_of


def neighbours(points, k=15):
    """The adjacency of the k-nearest-neighbour graph, weighted by closeness."""
    distances, targets = KDTree(points).query(points, k + 1)
    sources = np.repeat(np.arange(len(points)), k + 1)
    weights = 1 - distances.ravel() / np.linalg.norm(np.ptp(points, axis=0))
    weights[sources == targets.ravel()] = 0
    directed = csr_array((weights, (sources, targets.ravel())), shape=(len(points),) * 2)
    adjacency = directed.maximum(directed.T)
    adjacency.eliminate_zeros()
    return adjacency


def blobs(sizes, features=2, spacing=20.0, rng=0):
    """A network of round blobs on a grid, ``spacing`` standard deviations apart, with codes."""
    communities = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(rng).normal(size=(len(communities), features))
    points[:, :2] += spacing * np.column_stack(
        np.divmod(communities, int(np.ceil(len(sizes) ** 0.5)))
    )
    return network_of(neighbours(points)), communities


def as_sets(membership):
    """A membership without its numbering."""
    membership = np.asarray(membership)
    return {frozenset(np.flatnonzero(membership == code)) for code in np.unique(membership)}
