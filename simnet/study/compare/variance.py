"""The analysis of variance of columns, under every shuffle of the categories at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from simnet.core.jit import kernel
from simnet.core.matrices import as_dense
from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints, Matrix
from simnet.normalization.relevance import centred
from simnet.study.compare.design import Design
from simnet.study.compare.shuffles import Shuffles

#: The tests beside the main one, whose time would grow with the square, take at most so many rows.
TESTED_ROWS = 5000
# So many cells stay in the processor's cache while every shuffle passes over them.
_CACHED_CELLS, _FEWEST_COLUMNS = 2**16, 32
_MANY_UNITS = 1000


@dataclass(frozen=True, eq=False)
class Tested:
    """Some rows that have categories, and the shuffles of those rows alone."""

    rows: Ints
    shuffles: Shuffles

    @classmethod
    def of(cls, design: Design, usable: Array, permutations: int, seed: int) -> "Tested":
        """The usable rows, or a random sample of them: of whole units, if those are many."""
        rows = np.flatnonzero(design.labelled & usable)
        if len(rows) > TESTED_ROWS:
            owners = design.sets[rows] if design.n_units > _MANY_UNITS else rows
            lots = np.random.default_rng(seed).random(int(owners.max()) + 1)[owners]
            rows = np.sort(rows[np.argsort(lots, kind="stable")[:TESTED_ROWS]])
        return cls(rows, Shuffles.of(design.among(rows), permutations, seed))

    def between(self, values: Matrix, scaled: bool = True) -> Iterator[tuple[Floats, Floats]]:
        """For blocks of columns: the sum of squares between the categories inside the strata, by
        shuffle and column, and each column's whole sum of squares inside them.

        If ``scaled``, both are in a unit of the column's own.
        """
        design = self.shuffles.design
        codes, count = np.ascontiguousarray(self.shuffles.codes.T), len(design.names)
        width = max(_CACHED_CELLS // len(self.rows), _FEWEST_COLUMNS)
        columns: Any = values if isinstance(values, np.ndarray) else values.tocsc()
        for start, stop in blocks(values.shape[1], width):
            part = as_dense(columns[:, start:stop])
            part = centred(part) if scaled else part
            part = np.ascontiguousarray(less_means(part, design.strata))
            classes = design.n_strata * count
            squares = _between(part, codes, design.strata.astype(np.int64) * count, classes)
            yield squares, np.einsum("ij,ij->j", part, part)

    def p_values(self, values: Matrix) -> Floats:
        """For each column, the share of shuffles in which any column's η² reaches its own."""
        truths, highest = [], np.zeros(self.shuffles.dealt.shape[1])
        for squares, totals in self.between(values):
            shares = squares / np.where(totals > 1e-20, totals, np.inf)
            truths.append(shares[0])
            highest = np.maximum(highest, shares.max(axis=1))
        below = np.sort(highest).searchsorted(np.concatenate(truths) - 1e-9)
        return np.asarray((len(highest) - below) / len(highest))


def less_means(values: Floats, codes: Ints) -> Floats:
    """Columns less their means in each set of rows that share a code."""
    return np.asarray(values - means_by(values, codes)[codes])


def means_by(values: Floats, codes: Ints) -> Floats:
    """The columns' means for each code from 0, and 0 for a code that no row has."""
    count, sizes = len(codes), np.bincount(codes)
    members = csc_array((1 / sizes[codes], codes, np.arange(count + 1)), (len(sizes), count))
    return np.asarray(members @ values)


@kernel()
def _between(values: Floats, codes: Array, starts: Ints, classes: int) -> Floats:
    count, width = values.shape
    squares = np.zeros((len(codes), width))
    sums, sizes = np.empty((classes, width)), np.empty(classes)
    for shuffle in range(len(codes)):
        sums.fill(0)
        sizes.fill(0)
        for row in range(count):
            own = starts[row] + codes[shuffle, row]
            sizes[own] += 1
            for column in range(width):
                sums[own, column] += values[row, column]
        for own in range(classes):
            weight = 1 / max(sizes[own], 1)
            for column in range(width):
                squares[shuffle, column] += weight * sums[own, column] ** 2
    return squares
