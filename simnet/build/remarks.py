"""Warnings on a graph that has no edges, or that falls into many small components."""

import numpy as np

from simnet.core.errors import counted
from simnet.core.types import Sparse
from simnet.engine import Pairs

# A graph is shattered when its components average fewer nodes than this.
_SMALL_COMPONENT = 4
_SAMPLED_PAIRS = 500_000


def graph_remarks(adjacency: Sparse, pairs: Pairs) -> list[str]:
    """Say so if a graph is empty or badly shattered, with the range of the similarities."""
    degrees = np.diff(adjacency.indptr)
    if adjacency.nnz == 0:
        problem = "The graph has no edges."
    elif np.count_nonzero(degrees < 2 * _SMALL_COMPONENT) * 2 * _SMALL_COMPONENT < pairs.count:
        return []
    else:
        from scipy.sparse.csgraph import connected_components

        pieces = connected_components(adjacency, connection="strong")[0]
        if pieces == 1 or pieces * _SMALL_COMPONENT <= pairs.count:
            return []
        alone = counted(int(np.count_nonzero(degrees == 0)), "node has", "nodes have")
        problem = f"The graph falls into {pieces:,} pieces, and {alone} no edge."
    if pairs.n_pairs <= _SAMPLED_PAIRS:
        which, weights = "The similarities", pairs.weights(*np.triu_indices(pairs.count, 1))
    else:
        which, weights = (
            "In a sample, the similarities",
            pairs.weights(*pairs.sample(_SAMPLED_PAIRS)[:2]),
        )
    low, middle, high = np.quantile(weights, [0, 0.5, 1])
    return [
        f"{problem} {which} run from {low:.3g} to {high:.3g}, with a median of {middle:.3g}. "
        "A lower threshold, a larger k, or +mst joins more."
    ]
