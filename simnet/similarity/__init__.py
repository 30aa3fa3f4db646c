"""The similarities, as plain scalar formulas that know nothing of threads or devices."""

from simnet.similarity.base import SIMILARITIES, Similarity
from simnet.similarity.custom import Custom, Precomputed, PrecomputedDistance
from simnet.similarity.geometric import Cosine, Euclidean, Manhattan, Pearson, Spearman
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
    "Euclidean",
    "Interiority",
    "Jaccard",
    "Manhattan",
    "ModifiedJaccard",
    "Pearson",
    "Precomputed",
    "PrecomputedDistance",
    "SignedCoincidence",
    "Similarity",
    "Spearman",
]
