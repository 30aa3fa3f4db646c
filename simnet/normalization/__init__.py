"""Normalizations: Table in, Table out, fitted on some rows and applied to any."""

from simnet.normalization.base import Normalization
from simnet.normalization.components import PCA
from simnet.normalization.composite import ByColumn, Chain, Weights
from simnet.normalization.containers import complement_code, normalize
from simnet.normalization.family import NORMALIZATIONS, NormalizationLike
from simnet.normalization.fitting import FittedNormalization, fit_normalization
from simnet.normalization.proportional import JPN, SPN, Proportional
from simnet.normalization.rarefaction import Rarefy
from simnet.normalization.relevance import Relevance
from simnet.normalization.rowwise import CLR, Hellinger, Total
from simnet.normalization.selection import Prevalent, Variable
from simnet.normalization.skewed import Log, Log1p, Rank, Sqrt
from simnet.normalization.uniform import Complement, MinMax, Robust, Standard, Unchanged

__all__ = [
    "CLR",
    "JPN",
    "NORMALIZATIONS",
    "PCA",
    "SPN",
    "ByColumn",
    "Chain",
    "Complement",
    "FittedNormalization",
    "Hellinger",
    "Log",
    "Log1p",
    "MinMax",
    "Normalization",
    "NormalizationLike",
    "Prevalent",
    "Proportional",
    "Rank",
    "Rarefy",
    "Relevance",
    "Robust",
    "Sqrt",
    "Standard",
    "Total",
    "Unchanged",
    "Variable",
    "Weights",
    "complement_code",
    "fit_normalization",
    "normalize",
]
