"""The triangulated maximally filtered graph: a planar backbone, often used on correlations."""

import heapq
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.progress import progress
from simnet.core.types import Floats
from simnet.engine import Pairs, tie_rank
from simnet.sparsification.base import SPARSIFIERS, Pattern, Rule, pattern

MOST_ROWS = 20_000


@SPARSIFIERS.register
@dataclass(frozen=True)
class TMFG(Rule):
    """A planar graph of ``3N - 6`` strong edges, for up to 20,000 rows.

    Massara, Di Matteo and Aste's construction. It starts from the four rows whose weights above
    the mean have the largest sums. It then keeps putting a row inside a triangle, joined to its
    corners, choosing the row and triangle that add the most weight. It needs the whole matrix.

    Parameters
    ----------
    min
        The least similarity of an edge, on top of the rule.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.build_network(sn.datasets.wine(), sparsifier="tmfg").n_edges == 3 * 178 - 6
    True

    References
    ----------
    Massara, Di Matteo and Aste, *Network Filtering for Big Data: Triangulated Maximally Filtered
    Graph*, Journal of Complex Networks 5 (2017). https://doi.org/10.1093/comnet/cnw015
    """

    name = "tmfg"

    def select(self, pairs: Pairs) -> Pattern:
        if pairs.count > MOST_ROWS:
            raise SimnetError(
                f"tmfg needs the whole similarity matrix, and takes up to {MOST_ROWS:,} rows; this "
                f"table has {pairs.count:,}. Use a sample of its rows, or cknn+mst."
            )
        weights = pairs.matrix()
        for row, line in enumerate(weights):
            line[(line < 0) | (pairs.replicates == pairs.replicates[row])] = 0
        sources, targets = np.array(_triangulate(weights)).T
        joined = weights[sources, targets] > 0
        return pattern(pairs.count, sources[joined], targets[joined])


def _triangulate(weights: Floats) -> list[tuple[int, int]]:
    count, mean = len(weights), weights.mean()
    # Ties go to the first of these.
    rows = np.argsort(tie_rank(np.arange(count), np.arange(count)))
    strengths = np.array([line[line > mean].sum() for line in weights])
    first = rows[np.argsort(-strengths[rows], kind="stable")[:4]].tolist()
    edges, outside = list(combinations(first, 2)), rows[~np.isin(rows, first)]
    placed = set(first)
    queue: list[tuple[float, int, tuple[int, ...]]] = []

    def enqueue(face: tuple[int, ...]) -> None:
        gains = sum(weights[corner].take(outside) for corner in face)
        best = np.argmax(gains)
        heapq.heappush(queue, (-np.take(gains, best), int(outside[best]), face))

    faces: list[tuple[int, ...]] = list(combinations(first, 3))
    face: tuple[int, ...]
    with progress("Triangulating", len(outside)) as advance:
        while len(outside):
            for face in faces:
                enqueue(face)
            _, row, face = heapq.heappop(queue)
            # A face's gain can only have fallen, so it is renewed when it comes up.
            if row in placed:
                faces = [face]
                continue
            placed.add(row)
            edges += [(row, corner) for corner in face]
            outside = outside[outside != row]
            faces = [(row, *side) for side in combinations(face, 2)]
            advance(1)
    return edges
