"""Sparsifiers: the rules that choose which pairs of the complete similarity graph become edges."""

from simnet.sparsification.base import SPARSIFIERS, Sparsifier, Union
from simnet.sparsification.graphs import sparsify
from simnet.sparsification.neighbours import KNN, SNN, CkNN, MutualKNN
from simnet.sparsification.planar import TMFG
from simnet.sparsification.spanning import MST, Percolation
from simnet.sparsification.strongest import Complete, Degree, Disparity, Threshold

__all__ = [
    "KNN",
    "MST",
    "SNN",
    "SPARSIFIERS",
    "TMFG",
    "CkNN",
    "Complete",
    "Degree",
    "Disparity",
    "MutualKNN",
    "Percolation",
    "Sparsifier",
    "Threshold",
    "Union",
    "sparsify",
]
