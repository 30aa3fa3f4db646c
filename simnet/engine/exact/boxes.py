"""Candidate pairs from a k-d tree in float64, for narrow tables that float32 cannot resolve.

No row in a box is more similar to a query than the query itself, clamped to the box. The formula
is thus its own bound, and as precise as the keys are. For the largest distance, the bound comes
from the box's farthest corner.
"""

import math

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.exact.candidates import SEARCHING, Consumer, Shortlisted
from simnet.engine.exact.evaluator import Evaluator
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.shortlists import EMPTY
from simnet.engine.exact.unscreened import KeyScores
from simnet.engine.routes import Route
from simnet.engine.workers import Workers
from simnet.similarity.base import plus
from simnet.similarity.distances import Farthest
from simnet.similarity.screens import key_noise

_LEAF, _AT_ONCE = 16, 2048


def suits_boxes(rows: Rows) -> bool:
    """The rows that a query meets triple with each feature, and each costs more than in a block."""
    evaluator = rows.evaluator
    is_narrow = rows.count >= 64 * 3**evaluator.width
    measure = evaluator.similarity
    measure = measure.of if isinstance(measure, Farthest) else measure
    return is_narrow and measure.peaks_at_clamp and not evaluator.is_sparse


class Boxes(KeyScores):
    """Level i cuts the ordered rows into 2^i equal nodes. A few rows are repeated to fill them."""

    route = Route.FLOAT64

    def __init__(self, rows: Rows, workers: Workers) -> None:
        super().__init__(rows, workers)
        self._values: Floats = np.asarray(rows.evaluator.values)
        numbers, self._depth = np.arange(rows.count), (rows.count // _LEAF).bit_length()
        similarity, finishing = rows.evaluator.similarity, rows.evaluator.finishing
        self._similarity, self._is_farthest = similarity, isinstance(similarity, Farthest)
        noise = (1 + finishing.e / finishing.d) * key_noise(rows.evaluator.width)
        # Rounding keeps plain sums of differences in order, so their bounds can rule out ties too.
        is_sharp = (similarity.is_distance or self._is_farthest) and similarity.formula.add is plus
        self._noise = 0 if is_sharp else min(noise, 700)
        # Rows that agree in any of these are never a pair.
        sides = numbers if rows.split is None else numbers >= rows.split
        self._codes = np.column_stack([rows.exclusions, sides])
        order: Ints = np.arange(math.ceil(rows.count / 2**self._depth) * 2**self._depth)
        #: For each level, its nodes' corners, and the codes that all rows of a node share.
        self._boxes: list[tuple[Array, Array, Array]] = []
        columns, width = np.vstack([self._values.T, self._codes.T]), rows.evaluator.width
        for level in range(self._depth + 1):
            order = order.reshape(2**level, -1)
            nodes = columns.take(order, axis=1, mode="wrap")
            low, high = nodes.min(axis=2).T, nodes.max(axis=2).T
            shared = np.where(low == high, low, np.nan)[:, width:].copy()
            low, high = low[:, :width].copy(), high[:, :width].copy()
            self._boxes += [(low, high, shared)]
            along = nodes[(high - low).argmax(axis=1), np.arange(2**level)]
            order = np.take_along_axis(order, along.argpartition(along.shape[1] // 2), axis=1)
        self._order = order

    def _bounds(self, queries: Ints, level: int, nodes: Ints) -> Floats:
        """No key between a query and the rows of the node beside it is higher than this."""
        own, at = self._values.take(queries, axis=0), np.arange(len(queries))
        low, high, shared = (part.take(nodes, axis=0) for part in self._boxes[level])
        if self._is_farthest:
            best = np.where(own - low > high - own, low, high)
        else:
            best = np.clip(own, low, high)
        keys = Evaluator(np.vstack([own, best]), self._similarity).pairs(at, at + len(at))
        keys *= np.exp(np.sign(keys) * self._noise)
        keys[np.flatnonzero(shared == self._codes.take(queries, axis=0)) // 3] = -np.inf
        return keys

    def _members(self, queries: Ints, level: int, nodes: Ints) -> tuple[Ints, Array]:
        """A line for each node with its rows, and which of them may join the query beside it."""
        members = self._order.reshape(2**level, -1)[nodes]
        allowed = members < self._rows.count
        for codes in self._codes.T:
            allowed &= codes.take(members, mode="wrap") != codes[queries, None]
        return members, allowed

    def shortlist(self, queries: Ints, floors: Floats, k: int) -> Shortlisted:
        """List one promising node for each query. That only sets the floors of the second pass."""
        depth = max(self._depth - (2 * k // _LEAF).bit_length(), 0)
        size = self._order.size >> depth
        lists = self._lists(queries, queries, np.full(len(queries), np.inf), size, size)

        def descend(start: int, stop: int) -> None:
            some, nodes = queries[start:stop], np.zeros(stop - start, np.int64)
            for level in range(1, depth + 1):
                first, second = (self._bounds(some, level, 2 * nodes + side) for side in range(2))
                nodes = 2 * nodes + (second > first)
            members, allowed = self._members(some, depth, nodes)
            lists.entries[start:stop, 1:] = np.sort(np.where(allowed, members, EMPTY))

        self._workers.run(descend, blocks(len(queries), _AT_ONCE), SEARCHING)
        return Shortlisted(lists, np.arange(self._rows.count, dtype=np.int32))

    def generate(self, queries: Ints, floors: Floats, once: bool, consume: Consumer) -> None:
        def visit(slots: Ints, level: int, nodes: Ints) -> None:
            near = self._bounds(queries[slots], level, nodes) >= floors[slots]
            slots, nodes = slots[near], nodes[near]
            if level < self._depth:
                slots, nodes = slots.repeat(2), np.column_stack([2 * nodes, 2 * nodes + 1]).ravel()
                for start, stop in blocks(len(slots), 4 * _AT_ONCE):
                    visit(slots[start:stop], level + 1, nodes[start:stop])
                return
            members, allowed = self._members(queries[slots], level, nodes)
            allowed &= queries[slots, None] < members if once else True
            consume(queries[slots].repeat(allowed.sum(axis=1)), members[allowed])

        tasks = [
            (np.arange(start, stop), 0, np.zeros(stop - start, np.int64))
            for start, stop in blocks(len(queries), _AT_ONCE // 2)
        ]
        self._workers.run(visit, tasks, SEARCHING)
