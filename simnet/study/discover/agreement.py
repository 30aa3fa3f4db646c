"""Score partitions by how well the other choices reproduce them.

A cut that an accident of one network made is not made again in another. Real communities come
back under most normalizations and similarities, and at neighbouring resolutions.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from simnet.core.types import Array, Floats, Ints, Sparse
from simnet.evaluation.rand import adjusted_rand, indicators
from simnet.study.discover.ladder import RESOLUTIONS

# The power of the ARI. Nested partitions agree in part, and must not vouch for each other.
_SHARPNESS = 5
# A valley counts when its mean support among the other choices' last rungs reaches this.
_VALLEY_SUPPORT = 1 / 4


class Ensemble:
    """The ladders of several choices on the same rows, each distinct choice once.

    A partition ``P`` scores ``apart(P) · mean ARI(P, R)^5`` over the partitions ``R`` of the other
    choices, where ``apart`` is the share of the pairs of rows that it separates. ``scores`` has a
    row for each choice and a column for each rung. ``memberships`` lists the rungs in the same
    order, flattened.

    Examples
    --------
    >>> halves, stripes = np.tile([0, 0, 1, 1], (10, 1)), np.tile([0, 1, 0, 1], (10, 1))
    >>> Ensemble([halves, halves, stripes]).scores.max(axis=1).round(3)
    array([0.333, 0.333, 0.   ])
    """

    def __init__(self, ladders: Sequence[Ints]) -> None:
        self.memberships = np.concatenate(ladders)
        choice, rung = np.divmod(np.arange(len(self.memberships)), len(RESOLUTIONS))
        self._last = rung == len(RESOLUTIONS) - 1
        distinct, copies = np.unique(self.memberships, axis=0, return_inverse=True)
        self._copies = copies.ravel()
        self._members, self._owners = indicators(distinct)
        together, ari = _agreement(self._members, self._owners)
        ari = ari[np.ix_(self._copies, self._copies)]
        # A lone choice has only its own rungs to agree with.
        others = (choice[:, None] != choice) | (len(ladders) == 1)
        support = np.maximum(ari, 0) ** _SHARPNESS
        self._apart = 1 - together[self._copies]
        scores = support.mean(axis=1, where=others & ~self._last) * self._apart
        self.scores: Floats = scores.reshape(len(ladders), -1)
        self._valley_support = support.mean(axis=1, where=others & self._last)

    def between_valleys(self) -> tuple[Ints, float] | None:
        """The parts that many choices keep apart even on their last rung, and their score there."""
        best = int(np.argmax(self._valley_support * self._last))
        if self._valley_support[best] < _VALLEY_SUPPORT:
            return None
        return self.memberships[best], float(self._valley_support[best] * self._apart[best])

    def shares(self, membership: Ints) -> Sparse:
        """How all the partitions vote on which community (column) each row belongs in.

        Each one spreads a row's vote as its companions there are spread over the communities, and
        weighs as much as its ARI with ``membership``.
        """
        own = indicators(membership[None])[0]
        cells = csr_array(self._members.T @ own)
        sizes: Floats = cells.sum(axis=1)
        pairs: Floats = cells.power(2).sum(axis=1)
        ari = adjusted_rand(
            _joined(np.bincount(self._owners, pairs), len(membership)),
            _joined(np.bincount(self._owners, sizes**2), len(membership)),
            _joined(np.square(np.bincount(membership)).sum(), len(membership)),
        )
        weights = np.maximum(ari, 0) * np.bincount(self._copies)
        if not weights.any():
            return own
        scale = weights[self._owners] / weights.sum() / np.maximum(sizes, 1)
        return csr_array(self._members @ cells.multiply(scale[:, None]))


def _agreement(members: Sparse, owners: Ints) -> tuple[Floats, Floats]:
    """The share of the pairs of rows that each partition joins, and the ARI of every two."""
    cells, count = (members.T @ members).tocoo(), owners[-1] + 1
    squares = np.bincount(owners[cells.row] * count + owners[cells.col], cells.data**2)
    both = _joined(squares.reshape(count, count), members.shape[0])
    together = both.diagonal()
    return together, adjusted_rand(both, together[:, None], together)


def _joined(squared_sizes: Array, n_rows: int) -> Floats:
    shares: Floats = (squared_sizes - n_rows) / (n_rows * (n_rows - 1))
    return shares
