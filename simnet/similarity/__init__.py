"""The similarities: how alike two rows are, which becomes the weight of their edge.

Each is a plain scalar formula that knows nothing of threads or devices.
"""

from simnet.similarity.angles import Cosine, Pearson, Spearman
from simnet.similarity.base import SIMILARITIES, Similarity
from simnet.similarity.custom import Custom, Precomputed, PrecomputedDistance
from simnet.similarity.distances import Distance, Euclidean, Manhattan
from simnet.similarity.minkowski import Minkowski
from simnet.similarity.proportional import (
    BrayCurtis,
    Canberra,
    Coincidence,
    Interiority,
    Jaccard,
    ModifiedJaccard,
    SignedCoincidence,
)

__all__ = [
    "SIMILARITIES",
    "BrayCurtis",
    "Canberra",
    "Coincidence",
    "Cosine",
    "Custom",
    "Distance",
    "Euclidean",
    "Interiority",
    "Jaccard",
    "Manhattan",
    "Minkowski",
    "ModifiedJaccard",
    "Pearson",
    "Precomputed",
    "PrecomputedDistance",
    "SignedCoincidence",
    "Similarity",
    "Spearman",
]
