"""Sparsifiers: each asks a source of pairs a few questions, then takes a step on CSR arrays."""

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
