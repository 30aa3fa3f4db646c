"""Normalizations: Table in, Table out, fitted on some rows and applied to any."""

from simnet.normalization.base import Normalization
from simnet.normalization.composite import ByColumn, Chain
from simnet.normalization.containers import complement_code, normalize
from simnet.normalization.family import NORMALIZATIONS, NormalizationLike
from simnet.normalization.fitting import FittedNormalization, fit_normalization
from simnet.normalization.proportional import JPN, SPN, Proportional
from simnet.normalization.rowwise import CLR, Total
from simnet.normalization.skewed import Log, Rank
from simnet.normalization.uniform import Complement, MinMax, Robust, Standard, Unchanged

__all__ = [
    "CLR",
    "JPN",
    "NORMALIZATIONS",
    "SPN",
    "ByColumn",
    "Chain",
    "Complement",
    "FittedNormalization",
    "Log",
    "MinMax",
    "Normalization",
    "NormalizationLike",
    "Proportional",
    "Rank",
    "Robust",
    "Standard",
    "Total",
    "Unchanged",
    "complement_code",
    "fit_normalization",
    "normalize",
]
