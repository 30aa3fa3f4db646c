"""Candidate pairs from only the few inverted lists nearest to each row, so some are missed."""

import math
from functools import cached_property

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Ints
from simnet.engine.compiling import engine_kernel
from simnet.engine.exact.candidates import SEARCHING, Shortlisted
from simnet.engine.exact.shortlists import usual_capacity
from simnet.engine.routes import Route
from simnet.engine.screen.inverted_lists import centre_scores
from simnet.engine.screen.scan import (
    ALL,
    FIRST_QUERY,
    FIRST_ROW,
    INVERTED,
    LAST_QUERY,
    LAST_ROW,
    MODE,
    Job,
)
from simnet.engine.screen.scanning import ScanIndex
from simnet.engine.screen.screened import Request, Screened
from simnet.engine.workers import TASK_WORK


class Probing(Screened):
    """Scans each query against the ``probes`` inverted lists whose centres are nearest."""

    route = Route.APPROXIMATE
    probes = 1

    @cached_property
    def index(self) -> ScanIndex:
        return self._in_lists(lambda rows: min(2 * math.isqrt(rows), 4096))

    def _centre_scores(self, rows: Ints) -> Array:
        assert self.index.inverted is not None
        return centre_scores(np.take(self._shape, rows, axis=0), self.index.inverted.centres)

    @property
    def n_lists(self) -> int:
        assert self.index.inverted is not None
        return len(self.index.inverted.centres)

    def probes_needed(self, sources: Ints, targets: Ints) -> Ints:
        """How many lists each source must probe to meet its target."""
        assert self.index.inverted is not None
        rows, of_pair = np.unique(sources, return_inverse=True)
        inverted = (
            np.searchsorted(self.index.inverted.starts, self.index.positions[targets], "right") - 1
        )
        ranks = np.argsort(np.argsort(self._centre_scores(rows), axis=1), axis=1)
        needed: Ints = ranks[of_pair, inverted] + 1
        return needed

    def _search(self, request: Request) -> Shortlisted:
        index = self.index
        assert index.inverted is not None
        starts = index.inverted.starts
        lists = self._lists_in_order(index, request, usual_capacity(request.k) * 2)

        def probe(first: int, last: int) -> None:
            scores = self._centre_scores(index.order[lists.positions[first:last]])
            cuts = np.partition(scores, self.probes - 1, axis=1)[:, self.probes - 1].copy()
            slots, counts = np.empty(scores.shape[::-1], np.int32), np.zeros(self.n_lists, np.int64)
            _deal_queries(scores, cuts, first, slots, counts)
            # The lists that most queries want come first, since they lower the limits most.
            inverted = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            jobs = np.full((len(inverted), len(Job._fields)), -1)
            jobs[:, FIRST_QUERY], jobs[:, LAST_QUERY] = (
                inverted * len(scores),
                inverted * len(scores) + counts[inverted],
            )
            jobs[:, FIRST_ROW], jobs[:, LAST_ROW], jobs[:, MODE] = (
                starts[inverted],
                starts[inverted + 1],
                ALL,
            )
            jobs[:, INVERTED] = inverted
            index.scan(lists, slots.reshape(-1), jobs, request.consume)

        work = self._rows.count * self.probes / self.n_lists * (self._width + 16)
        size = int(np.clip(16 * TASK_WORK / work, 256, 4096))
        self._workers.run(probe, blocks(len(lists.positions), size), SEARCHING)
        return Shortlisted(lists, index.order)


@engine_kernel
def _deal_queries(scores: Array, cuts: Array, first: int, slots: Ints, counts: Ints) -> None:
    for query in range(len(scores)):
        for this in range(scores.shape[1]):
            if scores[query, this] <= cuts[query]:
                slots[this, counts[this]] = first + query
                counts[this] += 1
