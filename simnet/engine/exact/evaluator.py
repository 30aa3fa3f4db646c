"""The float64 routine that alone decides between pairs and gives their weights."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from simnet.core.errors import SimnetError
from simnet.core.types import Floats, Ints, Matrix
from simnet.engine.compiling import aligned, read_only
from simnet.engine.exact.dense import DEPTH, PAIRS_WORK, STRIP, dense_kernels
from simnet.engine.exact.finishing import Finishing
from simnet.engine.exact.sparse import SparseRows, sparse_kernels
from simnet.similarity import Custom, Similarity
from simnet.similarity.base import plus


class Evaluator:
    """A similarity on prepared rows, dense or sparse. It gives keys unless asked for weights."""

    def __init__(self, values: Matrix, similarity: Similarity) -> None:
        if not isinstance(values, np.ndarray) and not values.has_sorted_indices:
            values = values.sorted_indices()  # Two rows are merged in the order of their features.
        self.values, self.similarity = values, similarity
        self.finishing = Finishing.of(similarity)
        self.count, self.width = map(int, values.shape)
        self.is_sparse = not isinstance(values, np.ndarray)
        # A block of sparse rows takes its terms out of order, which only a plain sum allows.
        self._blocks_are_listed = self.is_sparse and similarity.formula.add is not plus
        self._table: Any
        if isinstance(values, np.ndarray):
            self._kernels = dense_kernels(similarity.formula)
            self._table = read_only(values)
        else:
            self._kernels = sparse_kernels(similarity.formula)
            self._table = SparseRows.of(values, similarity.formula)
        rows = np.arange(self.count, dtype=np.int32)
        self.sizes = np.empty(0)
        try:
            self.sizes = self.pairs(rows, rows)
        except Exception as error:
            if not isinstance(similarity, Custom):
                raise
            raise SimnetError(
                f"The functions of {similarity} cannot be compiled. Each term takes two numbers "
                "and gives one, using arithmetic, if, min, max, abs and math. Numba says: "
                f"{str(error)[:600]}"
            ) from error

    @cached_property
    def pair_cost(self) -> float:
        """The work of one pair in a block, in features."""
        if not self.is_sparse:
            return self.width + 16.0
        if self._blocks_are_listed:
            return 8 * self.listed_cost + 16
        return float((np.diff(self._table.column_offsets) ** 2.0).sum()) / self.count**2 * 8 + 16

    @property
    def listed_cost(self) -> float:
        """The work of one listed pair, in the units of ``Workers.over_rows``."""
        return 2.0 + (
            2 * len(self._table.values) / self.count if self.is_sparse else self.width / 8
        )

    def pairs(self, left: Ints, right: Ints, finishing: Finishing | None = None) -> Floats:
        """Evaluate each row in ``left`` with the one in ``right``."""
        left, right = (np.ascontiguousarray(rows, np.int32) for rows in (left, right))
        out, work = np.empty(len(left)), np.empty(PAIRS_WORK)
        self.require_finite(
            self._kernels.pairs(
                self._table, self.sizes, left, right, finishing or self.finishing, out, work
            )
        )
        return out

    def block(
        self, rows: Ints, start: int, stop: int, finishing: Finishing | None = None
    ) -> Floats:
        """Evaluate each of some rows with each of a range.

        The keys of a distance on sparse rows may be slightly too high.
        """
        rows, finishing = np.ascontiguousarray(rows, np.int32), finishing or self.finishing
        if self._blocks_are_listed or (
            self.is_sparse and finishing.is_distance and finishing.as_weights
        ):
            left, right = np.repeat(rows, stop - start), np.tile(np.arange(start, stop), len(rows))
            return self.pairs(left, right, finishing).reshape(len(rows), -1)
        out = aligned(len(rows) * (stop - start), np.float64).reshape(len(rows), stop - start)
        work = aligned(stop - start if self.is_sparse else STRIP * (DEPTH + len(rows)), np.float64)
        self.require_finite(
            self._kernels.block(self._table, self.sizes, rows, start, finishing, out, work)
        )
        return out

    def require_finite(self, finite: bool) -> None:
        if not finite:
            raise SimnetError(
                f"{self.similarity} gives NaN or infinity for some pairs of rows. Make its formula "
                "give a number for any two rows, all-zero ones included, or lower its exponent."
            )


def stacked(upper: Matrix, lower: Matrix) -> Matrix:
    """The rows of two tables in one, which is sparse if either is."""
    if isinstance(upper, np.ndarray) and isinstance(lower, np.ndarray):
        return np.vstack([upper, lower])
    return csr_array(vstack([csr_array(upper), csr_array(lower)]))
