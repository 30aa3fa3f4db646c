"""Rarefaction: every row of counts drawn down to one depth."""

import logging
import zlib
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from simnet.core.errors import SimnetError, counted
from simnet.core.matrices import stored
from simnet.core.parameters import Number, parameter
from simnet.core.types import Floats, Matrix
from simnet.normalization.base import Columns, Normalization, Step
from simnet.normalization.cells import cells_per_column
from simnet.normalization.family import NORMALIZATIONS

# NumPy draws from fewer counts than this.
_MOST_COUNTS = 10**9


@NORMALIZATIONS.register
@dataclass(frozen=True)
class Rarefy(Normalization):
    """Draw the same number of counts from each row, without replacement.

    A row's draw depends on its counts and the seed alone, so equal rows stay equal. A new row with
    fewer counts than the depth is kept whole, with a warning.

    Parameters
    ----------
    depth
        How many counts each row keeps; by default, the least of the rows' totals.
    seed
        The seed of the draws.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> sn.normalize(np.array([[30, 0, 70], [4, 5, 1]]), "rarefy").sum(axis=1)
    array([10., 10.])
    """

    name: ClassVar[str] = "rarefy"
    keeps_zeros: ClassVar[bool] = True
    leads_with_value: ClassVar[bool] = True
    depth: int | None = parameter(Number(at_least=1, whole=True), None)
    seed: int = parameter(Number(at_least=0, whole=True), 0, keyword_only=True)

    def fit(self, values: Matrix, columns: Columns) -> Step:
        totals = _totals(values, columns)
        depth = self.depth or max(int(totals.min()), 1)
        if shallow := int(np.count_nonzero(totals < depth)):
            rows = counted(shallow, "row has", "rows have")
            raise SimnetError(
                f"rarefy draws {depth:,} from each row, but {rows} fewer counts, down to "
                f"{totals.min():,.0f}. Leave those rows out, or draw fewer."
            )
        method = replace(self, depth=depth)
        return Step(method, columns.names, partial(_rarefied, depth, self.seed, columns))


def _totals(values: Matrix, columns: Columns) -> Floats:
    counts = stored(values)
    for fault, marked in (
        ("negative values", counts < 0),
        ("fractions", counts != np.floor(counts)),
    ):
        if marked.any():
            raise SimnetError(
                f"rarefy needs whole counts, but there are {fault} in "
                f"{columns.named(cells_per_column(values, marked) > 0)}. Put it first in a chain, "
                "fill any missing counts with missing='zero' (--missing), or choose total."
            )
    totals: Floats = np.asarray(values.sum(axis=1))
    if totals.max() >= _MOST_COUNTS:
        raise SimnetError(f"rarefy takes rows of under {_MOST_COUNTS:,} counts. Choose total.")
    return totals


def _rarefied(depth: int, seed: int, columns: Columns, values: Matrix) -> Matrix:
    from scipy.sparse import csr_array

    totals, result = _totals(values, columns), csr_array(values, copy=True)
    if shallow := int(np.count_nonzero(totals < depth)):
        rows = counted(shallow, "new row")
        logging.getLogger("simnet").warning("%s", f"Kept {rows} of under {depth:,} counts whole.")
    for row in np.flatnonzero(totals > depth):
        span = slice(result.indptr[row], result.indptr[row + 1])
        counts, features = result.data[span].astype("<i8"), result.indices[span].astype("<i8")
        rng = np.random.default_rng(
            [seed, zlib.crc32(counts.tobytes()), zlib.crc32(features.tobytes())]
        )
        result.data[span] = rng.multivariate_hypergeometric(counts, depth)
    result.eliminate_zeros()
    return result.toarray() if isinstance(values, np.ndarray) else result
