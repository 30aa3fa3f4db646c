"""Scores of a graph against categories, and of the communities found in it.

``evaluate`` takes graphs. The other functions take a symmetric CSR array and integer codes, with
-1 for a node without a category, and suit loops over many graphs or permutations.
"""

from simnet.evaluation.contingency import adjusted_rand_index, agreement
from simnet.evaluation.scores import evaluate
from simnet.evaluation.structure import (
    category_means,
    chance_shares,
    mean_separation,
    modularity,
    node_separation,
    separation,
)

__all__ = [
    "adjusted_rand_index",
    "agreement",
    "category_means",
    "chance_shares",
    "evaluate",
    "mean_separation",
    "modularity",
    "node_separation",
    "separation",
]
