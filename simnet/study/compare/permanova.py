"""PERMANOVA (Anderson 2001) and the test of equal dispersion (Anderson 2006), a block at a time.

Both need only sums of squared distances inside the categories, so no N x N array is held. With
strata, pairs are measured inside each, and the sums and degrees of freedom are added up.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.jit import kernel
from simnet.core.matrices import as_dense, largest_magnitude
from simnet.core.threads import blocks, thread_map
from simnet.core.types import Floats, Ints, Matrix
from simnet.engine import Engine, FeaturePairs
from simnet.similarity import Euclidean, Similarity
from simnet.study.compare.design import Design, copies
from simnet.study.compare.shuffles import p_value
from simnet.study.compare.variance import Tested, less_means
from simnet.study.grid import Cell
from simnet.study.matrices import NamedMatrix
from simnet.study.networks import Builder, Part

_PAIRS_AT_ONCE = 2**18
_FIGURES = ("r_squared", "f", "p_value", "dispersion_f", "dispersion_p_value")

#: The positions of a stratum's rows among the tested ones, and their values.
Stratum = tuple[Ints, Matrix]


def permanova(builder: Builder, cell: Cell, design: Design, tested: Tested) -> dict[str, object]:
    """One row of ``Study.permanova``. A choice that learns is taught one half, and tested on the
    other."""
    parts = builder.recipe.prepare(builder.table, cell.normalization).parts
    if cell.normalization.learns and builder.recipe.turns is not None:
        usable = np.isin(np.arange(len(design.codes)), tested.rows) & (
            builder.recipe.turns % 2 == 0
        )
        tested = Tested.of(design, usable, tested.shuffles.dealt.shape[1] - 1, builder.engine.seed)
    strata = list(_strata(parts, cell.similarity, tested.rows))
    count, classes = len(tested.rows), pd.factorize(tested.shuffles.design.classes)[0]
    row: dict[str, object] = {
        "normalization": str(cell.normalization),
        "similarity": str(cell.similarity),
        "rows": count,
    }
    freedoms = classes.max() + 1 - len(strata), count - classes.max() - 1
    if min(freedoms) < 1:
        return row | dict.fromkeys(_FIGURES, np.nan)
    widths = {values.shape[1] if isinstance(values, np.ndarray) else count for _, values in strata}
    if type(cell.similarity) is Euclidean and len(widths) == 1 and max(widths) < count / 2:
        shares, reaches = _from_centres(strata, tested, classes)
    else:
        engine = Engine(n_jobs=builder.engine.n_jobs)
        shares, reaches = _from_pairs(strata, cell.similarity, tested, classes, engine)
    # A row lies nearer to its category's centre than to the true one, the more so in a small one.
    sizes = copies(classes)
    reaches = reaches * np.sqrt(sizes / np.maximum(sizes - 1, 1))
    spread = _dispersion(reaches, tested, classes)
    figures = [shares[0], _f(shares[0], *freedoms), p_value([shares])]
    figures += _f(spread[0], *freedoms), p_value([spread])
    return row | dict(zip(_FIGURES, figures, strict=True))


def _f(share: float, between: int, within: int) -> float:
    return float(share / between / ((1 - share) / within)) if share < 1 else np.inf


def _strata(parts: list[Part], similarity: Similarity, rows: Ints) -> Iterator[Stratum]:
    for part in parts:
        own = np.flatnonzero(np.isin(part.present, rows))
        if not len(own):
            continue
        places = rows.searchsorted(part.present[own])
        if isinstance(similarity, NamedMatrix):
            yield places, similarity.among(part.present[own])
        elif part.learner is None:
            yield places, part.normalized.values[own]
        else:
            yield places, part.learner.taught(part.learner.turns % 2 == 1, own)


def _from_centres(strata: list[Stratum], tested: Tested, classes: Ints) -> tuple[Floats, Floats]:
    """R² under each shuffle, and each row's distance to its category's centre, from coordinates."""
    values = np.zeros((len(classes), strata[0][1].shape[1]))
    for places, own in strata:
        values[places] = as_dense(own)
    values /= largest_magnitude(values) or 1.0
    between, total = np.zeros(tested.shuffles.dealt.shape[1]), 0.0
    for squares, totals in tested.between(values, scaled=False):
        between, total = between + squares.sum(axis=1), total + totals.sum()
    return between / (total or np.inf), np.linalg.norm(less_means(values, classes), axis=1)


def _from_pairs(
    strata: list[Stratum], similarity: Similarity, tested: Tested, classes: Ints, engine: Engine
) -> tuple[Floats, Floats]:
    """The same from distances: a category's sum of squares is that of its pairs over its size."""
    shuffles, count = tested.shuffles, len(classes)
    slopes = 1 / shuffles.sizes(shuffles.design.labelled).clip(1)
    within, total, own = np.zeros(shuffles.dealt.shape[1]), 0.0, np.zeros(count)
    unit = 1.0
    if similarity.is_distance:
        unit = max(largest_magnitude(values) for _, values in strata) or 1.0
    for places, values in strata:
        scaled: Any = values / unit
        distances = _Distances(scaled, similarity, replace(engine, n_jobs=1))

        def of_block(
            span: tuple[int, int], places: Ints = places, distances: _Distances = distances
        ) -> tuple[Floats, float, Floats]:
            sources, targets = _later_pairs(*span, len(places))
            squares = np.square(distances.of(sources, targets))
            offsets = np.zeros(count + 1, np.int64)
            offsets[1 + places[slice(*span)]] = len(places) - 1 - np.arange(*span)
            graph = csr_array((squares, places[targets], offsets.cumsum()), (count, count))
            inside = shuffles.alike(graph, squares, np.ones(count), slopes, 0 * slopes)
            sums = _own_sums(graph.indptr, graph.indices, squares, classes)
            return inside, squares.sum() / len(places), sums

        with thread_map(engine.workers.threads) as run:
            spans = blocks(len(places) - 1, 1 + _PAIRS_AT_ONCE // len(places))
            for inside, whole, sums in run(of_block, spans):
                within, total, own = within + inside, total + whole, own + sums
    sizes = np.bincount(classes)
    by_class = np.bincount(classes, own) / (2 * sizes)
    # The shuffles were added up in single precision. They keep their place beside the exact truth.
    shares = (total - by_class.sum() + within[0] - within) / (total or np.inf)
    # Under a distance that is not Euclidean, the square can be negative.
    return shares, np.sqrt(np.abs(own - by_class[classes]) / sizes[classes])


class _Distances:
    """A distance itself, or else how far a similarity without its exponent falls below its top."""

    def __init__(self, values: Matrix, similarity: Similarity, engine: Engine) -> None:
        self._values, self._pairs = values, None
        self._is_distance, self._exponent = similarity.is_distance, similarity.constants.d
        if isinstance(similarity, NamedMatrix):
            self._top = max(1.0, float(values.max()))
        else:
            self._pairs = FeaturePairs(values, similarity, engine)
            self._top = self._pairs.highest_key

    def of(self, sources: Ints, targets: Ints) -> Floats:
        if self._pairs is not None:
            keys = self._pairs.keys(sources, targets)
            # A pair that cannot be an edge has no key, and its similarity is 0 or less.
            if len(keyless := np.flatnonzero(keys == -np.inf)):
                weights = self._pairs.weights(sources[keyless], targets[keyless])
                keys[keyless] = -(np.abs(weights) ** (1 / self._exponent))
            return self._top - keys
        entries = np.asarray(self._values[sources, targets])
        return entries if self._is_distance else self._top - entries


def _dispersion(reaches: Floats, tested: Tested, classes: Ints) -> Floats:
    """η² of the distances to the centres, and that of their residuals under each shuffle."""
    both = np.column_stack([reaches, less_means(reaches[:, None], classes)])
    squares, totals = next(tested.between(both / (reaches.max() or 1.0), scaled=False))
    shares = squares / np.where(totals > 1e-20, totals, np.inf)
    return np.append(shares[0, 0], shares[1:, 1])


@kernel()
def _later_pairs(start: int, stop: int, count: int) -> tuple[Ints, Ints]:
    size = (stop - start) * (2 * count - start - stop - 1) // 2
    sources, targets, at = np.empty(size, np.int32), np.empty(size, np.int32), 0
    for source in range(start, stop):
        for target in range(source + 1, count):
            sources[at], targets[at] = source, target
            at += 1
    return sources, targets


@kernel()
def _own_sums(offsets: Ints, targets: Ints, squares: Floats, classes: Ints) -> Floats:
    sums = np.zeros(len(classes))
    for row in range(len(classes)):
        total = 0.0
        for edge in range(offsets[row], offsets[row + 1]):
            square = squares[edge] * (classes[targets[edge]] == classes[row])
            sums[targets[edge]] += square
            total += square
        sums[row] += total
    return sums
