"""How far many partitions of the same nodes agree, two at a time."""

import numpy as np
from scipy.sparse import csr_array

from simnet.community.scales.csr import grouped
from simnet.core.jit import kernel
from simnet.core.types import Array, Floats, Ints
from simnet.evaluation.contingency import adjusted_rand


def rand_indices(first: Ints, second: Ints) -> Floats:
    """The ARI of each partition in ``first`` (rows) with each in ``second`` (columns)."""
    both = np.empty((len(first), len(second)))
    second = np.ascontiguousarray(second, np.int32)
    bound = int(second.max(initial=0)) + 1
    for row, membership in enumerate(np.ascontiguousarray(first, np.int32)):
        count = int(membership.max(initial=0)) + 1
        both[row] = _pairs_in_both(*grouped(membership, count), second, bound)
    shares = together(first)[:, None], together(second)
    ari: Floats = adjusted_rand(both / _pairs(first), *shares)
    # Two partitions that both put all nodes together, or all apart, are the same.
    ari[(shares[0] == shares[1]) & (shares[0] % 1 == 0)] = 1
    return ari


def best_matches(membership: Ints, other: Ints) -> tuple[Floats, Array]:
    """Match each community with the one in ``other`` that has the highest Jaccard index with it.

    Returns that index for each community, and whether each node lies in its community's match.
    """
    cells = csr_array((np.ones(len(other)), (membership, other))).tocoo()
    unions = np.bincount(membership)[cells.row] + np.bincount(other)[cells.col] - cells.data
    jaccard, matches = np.zeros(cells.shape[0]), np.zeros(cells.shape[0], np.int64)
    rising = np.argsort(cells.data / unions, kind="stable")
    jaccard[cells.row[rising]] = (cells.data / unions)[rising]
    matches[cells.row[rising]] = cells.col[rising]
    return jaccard, matches[membership] == other


def together(memberships: Ints) -> Floats:
    """The share of the pairs of nodes that each partition puts in one community."""
    sizes = map(np.bincount, memberships)
    return np.array([own @ (own - 1) / 2 / _pairs(memberships) for own in sizes])


def _pairs(memberships: Ints) -> int:
    return max(int(memberships.shape[1] * (memberships.shape[1] - 1) // 2), 1)


@kernel()
def _pairs_in_both(members: Ints, starts: Ints, others: Ints, bound: int) -> Floats:
    both = np.zeros(len(others))
    # For each community of the other: the community that it was last met in, and how often there.
    met_in, met = np.empty(bound, np.int64), np.zeros(bound, np.int64)
    for row, other in enumerate(others):
        met_in[:], pairs = -1, 0
        for community in range(len(starts) - 2):
            for node in members[starts[community] : starts[community + 1]]:
                before = met[other[node]] * (met_in[other[node]] == community)
                met_in[other[node]], met[other[node]] = community, before + 1
                pairs += before
        both[row] = pairs
    return both
