"""Candidate pairs from computing every pair in float64.

This serves small tables, sparse rows and formulas without a screen, and it is what every other
route falls back on.
"""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simnet.core.types import Floats, Ints
from simnet.engine.compiling import specialized
from simnet.engine.exact.blocks import each_block
from simnet.engine.exact.candidates import SEARCHING, CandidateGenerator, Consumer, Shortlisted
from simnet.engine.exact.evaluator import Evaluator
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.shortlists import Shortlists, score_of_key, usual_capacity
from simnet.engine.routes import Route
from simnet.engine.tuning import PLAIN, Primitives, Tuned
from simnet.engine.workers import Workers

_FEW_PAIRS, _SAMPLE = 2**18, 1024
# Below this share of values that are not 0, blocks of sparse rows are faster.
_SPARSE = 0.1


class KeyScores(CandidateGenerator):
    """Its scores are the float64 keys themselves, rounded to float32."""

    def __init__(self, rows: Rows, workers: Workers, slack: float = 0.0) -> None:
        self._rows, self._workers = rows, workers
        evaluator = rows.evaluator
        self._origin, self._unit = evaluator.similarity.highest_key, 1.0
        if self._origin == 0:  # Distances may be of any size, and a float32 may not.
            some = np.arange(min(rows.count, 4096))
            spread = np.abs(evaluator.pairs(0 * some, some)).max()
            self._unit = float(np.ldexp(1.0, min(-np.frexp(spread)[1], 1000)))
        self.relative, self.slack = 2.0**-22, np.full(rows.count, slack)

    def exact_scores(self, keys: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (self._origin - keys) * self._unit


class Unscreened(KeyScores):
    """Computes every pair in float64, in blocks."""

    route = Route.FLOAT64

    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        rows = self._rows
        lists = self._lists(queries, queries, floors, k, usual_capacity(k))
        mirrored, shared = len(queries) == rows.count, self._workers.threads > 1

        def visit(top: int, bottom: int, start: int, stop: int) -> None:
            keys = rows.evaluator.block(queries[top:bottom], start, stop)
            scale = (self._origin, self._unit)
            _offer_block(keys, scale, rows.exclusions, lists, top, start, mirrored, shared)

        self._visit(queries, mirrored, visit)
        return Shortlisted(lists, np.arange(rows.count, dtype=np.int32))

    def generate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        rows = self._rows

        def visit(top: int, bottom: int, start: int, stop: int) -> None:
            keys = rows.evaluator.block(queries[top:bottom], start, stop)
            at, right = np.divmod(np.flatnonzero(keys >= floors[top:bottom, None]), stop - start)
            left, right = queries[top + at], right + start
            allowed = (rows.exclusions[left] != rows.exclusions[right]).all(axis=1)
            allowed &= left < right if once else True
            consume(left[allowed], right[allowed])

        self._visit(queries, once, visit)

    def _visit(
        self, queries: Ints, once: bool, visit: Callable[[int, int, int, int], None]
    ) -> None:
        rows = self._rows
        parts = [(first, last, *rows.sides[side]) for first, last, side in rows.by_side(queries)]
        triangle = once and rows.split is None
        parts = parts[:1] if once else parts
        each_block(rows.evaluator, parts, triangle, visit, self._workers, SEARCHING)


def share_let_through(
    generator: CandidateGenerator, rows: Rows, queries: Ints, floors: Floats, in_vain: bool = False
) -> float:
    """The share of all pairs that a screen lets through, or that it lets through in vain.

    It is large where pairs differ by less than float32 can tell, or where most score exactly 0.
    """
    if isinstance(generator, KeyScores) or len(queries) * rows.count < _FEW_PAIRS:
        return 0.0
    evaluator, picks = rows.evaluator, np.random.default_rng(0)
    slots = picks.integers(len(queries), size=_SAMPLE)
    keys = evaluator.pairs(queries[slots], picks.integers(rows.count, size=_SAMPLE))
    scores = generator.exact_scores(
        keys if evaluator.finishing.is_distance else np.maximum(keys, 0)
    )
    passed = scores <= generator.limits(queries[slots], floors[slots])
    return float(np.mean(passed & (keys < floors[slots]) if in_vain else passed))


def without_screen(rows: Rows, workers: Workers) -> Unscreened:
    values, similarity = rows.evaluator.values, rows.evaluator.similarity
    if isinstance(values, np.ndarray) and np.count_nonzero(values) < _SPARSE * values.size:
        rows = replace(rows, evaluator=Evaluator(csr_array(values), similarity))
    return Unscreened(rows, workers)


@Tuned
def _offer_block(primitives: Primitives) -> Callable[..., None]:
    lowest_bit, offer = primitives.lowest_bit, primitives.offer

    def offer_block(
        keys: Floats,
        scale: tuple[float, float],
        exclusions: Ints,
        lists: Shortlists,
        top: int,
        start: int,
        mirrored: bool,
        shared: bool,
    ) -> None:
        origin, unit = scale
        for slot in range(top, top + len(keys)):
            row, line = lists.positions[slot], keys[slot - top]
            for base in range(max(0, row + 1 - start) if mirrored else 0, len(line), 32):
                strip, own_limit, passed = line[base : base + 32], lists.limits[slot], 0
                limits = lists.limits[start + base if mirrored else 0 :]
                for at in range(len(strip)):
                    limit = max(own_limit, limits[at]) if mirrored else own_limit
                    passed |= (score_of_key(strip[at], origin, unit) <= limit) << at
                while passed:
                    at = lowest_bit(passed)
                    passed &= passed - 1
                    other, score = start + base + at, score_of_key(strip[at], origin, unit)
                    if (
                        exclusions[row, 0] == exclusions[other, 0]
                        or exclusions[row, 1] == exclusions[other, 1]
                    ):
                        continue
                    for side in range(1 + mirrored):
                        owner, candidate = (other, row + 0) if side else (slot, other)
                        if score <= lists.limits[owner]:
                            offer(lists, owner, score, candidate, shared)

    kernel, turn = specialized(offer_block, (lowest_bit, offer)), threading.Lock()

    def in_turn(*arguments: Any) -> None:
        with turn:
            kernel(*arguments)

    return in_turn if primitives is PLAIN else kernel
