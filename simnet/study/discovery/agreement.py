"""Score partitions by how well the other choices reproduce them."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from simnet.core.types import Floats, Ints


def score_choices(ladders: Sequence[Ints]) -> Floats:
    """Score choices without labels, from 0 to 1, given the ``ladder`` of each one's network.

    Pass each distinct choice once, and all on the same rows.
    """
    best: Floats = score_partitions(ladders).max(axis=1)
    return best


def score_partitions(ladders: Sequence[Ints]) -> Floats:
    """Score each rung (column) of each ladder (row)."""
    memberships = np.concatenate(ladders)
    together, ari = _agreement(memberships)
    count = len(ladders)
    closest = ari.reshape(count, -1, count, len(ladders[0])).max(axis=3) ** 2
    if count > 1:
        closest[np.arange(count), :, np.arange(count)] = 0
    scores: Floats = closest.sum(axis=2) / max(count - 1, 1) * (1 - together.reshape(count, -1))
    return scores


def _agreement(memberships: Ints) -> tuple[Floats, Floats]:
    """The share of the pairs of rows that each partition joins, and the ARI of every two."""
    count, n_rows = memberships.shape
    sizes = memberships.max(axis=1) + 1
    columns = (memberships.T + np.cumsum(sizes) - sizes).ravel()
    members = csr_array((np.ones(len(columns)), columns, np.arange(0, len(columns) + 1, count)))
    cells = (members.T @ members).tocoo()
    owner = np.repeat(np.arange(count), sizes)
    both = np.bincount(
        owner[cells.row] * count + owner[cells.col], cells.data * (cells.data - 1)
    ).reshape(count, count) / (n_rows * (n_rows - 1))
    together = both.diagonal()
    chance, most = np.outer(together, together), np.add.outer(together, together) / 2
    excess = np.maximum(both - chance, 0)
    return together, np.divide(excess, most - chance, out=np.zeros_like(both), where=most > chance)
