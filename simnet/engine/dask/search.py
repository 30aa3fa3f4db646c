"""A search cut into tasks for a Dask cluster, each an ordinary search on one or two blocks.

With B blocks there are B² tasks of equal size: each block with itself, and each half of a block
with each later block. Every pair is met once, and each block's results are merged on the workers.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations, pairwise
from typing import Any, cast

import numpy as np

from simnet.core.types import Floats, Ints, Matrix
from simnet.engine.dask.cluster import Cluster, task
from simnet.engine.edges import Edges, Neighbours, TooManyEdges
from simnet.engine.exact.candidates import SEARCHING
from simnet.engine.exact.evaluator import Evaluator, stacked
from simnet.engine.exact.finishing import Finishing
from simnet.engine.exact.ranking import enter_pairs, no_best_rows
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.search import Search
from simnet.engine.routes import Route
from simnet.engine.workers import Workers
from simnet.similarity import Similarity

#: The most values, and the most rows, in one block.
BLOCK_VALUES, BLOCK_ROWS = 2**24, 2**19
_MERGED_AT_ONCE = 4
# Pair-features in a task: a second or two on one core, which outweighs arranging its rows.
_TASK_WORK, _GAIN_OF_CARD = 1.9e11, 16
# Unless the table's size needs more. That makes 4,096 tasks, and the scheduler handles each.
_MOST_BLOCKS = 64


class Block:
    """What a block's rows need for one search besides their values. A floor of inf asks nothing."""

    def __init__(self, start: int, exclusions: Ints, floors: Floats) -> None:
        self.start, self.exclusions, self.floors = start, exclusions, floors
        self.numbers = np.arange(start, start + len(floors), dtype=np.int32)


class Site:
    """What every task of a search shares. ``plan`` opens a search on a worker's own hardware."""

    def __init__(self, similarity: Similarity, plan: Callable[[Rows], Search]) -> None:
        self.similarity, self.plan = similarity, plan

    def ask(self, question: Callable[..., list[Any]], half: int | None, *pieces: Any) -> list[Any]:
        """Search one block's values and Block, or half of them against a second pair of those."""
        values, blocks = pieces[::2], pieces[1::2]
        size = len(blocks[0].floors)
        cut = (
            slice(None) if half is None else slice(half * (size // 2), size if half else size // 2)
        )
        numbers, exclusions, floors = (
            np.concatenate([getattr(blocks[0], name)[cut], *(getattr(b, name) for b in blocks[1:])])
            for name in ("numbers", "exclusions", "floors")
        )
        table = values[0] if half is None else stacked(values[0][cut], values[1])
        split = None if half is None else len(blocks[0].floors[cut])
        rows = Rows(Evaluator(table, self.similarity), numbers, exclusions, split)
        return question(self.plan(rows), floors)


def _best(k: int, search: Search, floors: Floats) -> list[Edges]:
    queries, numbers = np.flatnonzero(floors < np.inf).astype(np.int32), search.rows.numbers
    rows, keys = search.top_k(k, queries, floors[queries])
    parts = [slice(*np.searchsorted(queries, side)) for side in search.rows.sides]
    found = [Neighbours(rows[part], keys[part]).edges(numbers[queries[part]]) for part in parts]
    return [edges._replace(targets=numbers[edges.targets]) for edges in found]


def _reaching(once: bool, most: float, search: Search, floors: Floats) -> list[Edges]:
    (sources, targets, keys), numbers = search.above(floors, once, most), search.rows.numbers
    edges = Edges(numbers[sources], numbers[targets], keys)
    return [edges.only((start <= sources) & (sources < stop)) for start, stop in search.rows.sides]


def _sums(finishing: Finishing, search: Search, floors: Floats) -> list[tuple[int, Floats]]:
    totals = search.row_sums(finishing)
    return [
        (int(search.rows.numbers[start]), totals[:, start:stop])
        for start, stop in search.rows.sides
    ]


def _ranked(k: int, count: int, block: Block, *parts: Edges) -> Neighbours:
    numbers = np.arange(count, dtype=np.int32)
    best = no_best_rows(block.numbers, np.full(len(block.floors), -np.inf), k, numbers, Workers(1))
    slot_of = numbers - np.int32(block.start)
    for part in parts:
        enter_pairs(best, slot_of, *part)
    return best.neighbours


def _merge_best(k: int, count: int, block: Block, *parts: Edges) -> Edges:
    return _ranked(k, count, block, *parts).edges(block.numbers)


def _raised(k: int, block: Block, found: Edges) -> Block:
    """The block with each floor at the k-th key found within it. ``found`` is in ranked order."""
    counts = np.bincount(found.sources - block.start, minlength=len(block.floors))
    floors = block.floors.copy()
    floors[counts == k] = found.keys[np.cumsum(counts)[counts == k] - 1]
    return Block(block.start, block.exclusions, floors)


def _join(most: float, block: Block | None, *parts: Edges) -> Edges:
    if sum(len(part.keys) for part in parts) > most:
        raise TooManyEdges
    return Edges.joined(list(parts))


def _add(block: Block, *parts: tuple[int, Floats]) -> tuple[int, Floats]:
    totals = np.zeros((2, len(block.floors)))
    for start, sums in parts:
        totals[:, start - block.start :][:, : sums.shape[1]] += sums
    return block.start, totals


@dataclass(frozen=True)
class SentTable:
    """A table's blocks on the cluster, sent once for all the searches on it."""

    cluster: Cluster
    values: Matrix
    ranges: list[tuple[int, int]]
    futures: list[Any]

    @classmethod
    def of(cls, values: Matrix, cluster: Cluster, on_cards: bool) -> "SentTable":
        """The cut depends on the table alone, since workers may still be on their way."""
        if id(values) in cluster.kept:
            return cast(SentTable, cluster.kept[id(values)])
        rows = values.shape[0]
        work = rows * (values.size + 16.0 * rows) / (_GAIN_OF_CARD if on_cards else 1)
        wanted = int(np.clip(round(math.sqrt(work / _TASK_WORK)), 2, _MOST_BLOCKS))
        needed = max(math.ceil(values.size / BLOCK_VALUES), math.ceil(rows / BLOCK_ROWS))
        count = max(1, min(max(wanted, needed), rows // 2))
        ranges = list(pairwise(rows * part // count for part in range(count + 1)))
        table = cls(cluster, values, ranges, [cluster.send(values[a:b]) for a, b in ranges])
        cluster.kept[id(values)] = table
        return table


class DistributedSearch(Search):
    """Gives the same bits as a search on one machine."""

    route = Route.DASK

    def __init__(
        self,
        rows: Rows,
        workers: Workers,
        plan: Callable[[Rows], Search],
        table: SentTable,
        site: Site,
    ) -> None:
        super().__init__(rows, workers, plan)
        self._table, self._cluster, self._site = table, table.cluster, site

    def top_k(self, k: int, queries: Ints, floors: Floats) -> Neighbours:
        all_floors = np.full(self.rows.count, np.inf)
        all_floors[queries] = floors
        merge, last = (partial(step, k, self.rows.count) for step in (_merge_best, _ranked))
        found = self._run(partial(_best, k), all_floors, merge, last, partial(_raised, k))
        rows, keys = (np.concatenate(parts) for parts in zip(*found, strict=True))
        return (
            Neighbours(rows, keys)
            if len(queries) == len(rows)
            else Neighbours(rows[queries], keys[queries])
        )

    def above(self, floors: Floats, once: bool, most: float) -> Edges:
        join = partial(_join, most)
        return join(None, *self._run(partial(_reaching, once, most), floors, join, join))

    def row_sums(self, finishing: Finishing) -> Floats:
        found = self._run(partial(_sums, finishing), np.zeros(self.rows.count), _add, _add)
        return np.concatenate([sums for _, sums in found], axis=1)

    def _run(
        self,
        question: Callable[..., list[Any]],
        floors: Floats,
        merge: Callable[..., Any],
        last_merge: Callable[..., Any],
        after_own: Callable[..., Block] | None = None,
    ) -> list[Any]:
        """Ask every task, and merge each block's answers.

        ``after_own`` uses the answer within a block to narrow the search between blocks.
        """
        values, ask = self._table.futures, partial(self._site.ask, question)
        blocks = [
            self._cluster.send(Block(start, self.rows.exclusions[start:stop], floors[start:stop]))
            for start, stop in self._table.ranges
        ]
        steps = [task(ask, None, *own) for own in zip(values, blocks, strict=True)]
        answers = [[step[0]] for step in steps]
        if after_own:
            blocks = [
                task(after_own, block, own) for block, (own,) in zip(blocks, answers, strict=True)
            ]
        for first, second in combinations(range(len(blocks)), 2):
            for half in range(2):
                steps += [
                    task(ask, half, values[first], blocks[first], values[second], blocks[second])
                ]
                answers[first] += [steps[-1][0]]
                answers[second] += [steps[-1][1]]
        results = []
        for block, parts in zip(blocks, answers, strict=True):
            while len(parts) > _MERGED_AT_ONCE:
                parts = [*parts[_MERGED_AT_ONCE:], task(merge, block, *parts[:_MERGED_AT_ONCE])]
            results += [task(last_merge, block, *parts)]
        return self._cluster.compute(results, steps, SEARCHING)
