"""A search that looks only in each row's nearest cells, and measures what that loses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simnet.core.threads import blocks
from simnet.core.types import Array, Floats, Ints
from simnet.engine.compiling import engine_kernel
from simnet.engine.edges import Edges, Neighbours
from simnet.engine.exact.candidates import SEARCHING, Nominator, Rows, Shortlisted
from simnet.engine.exact.search import Search
from simnet.engine.exact.shortlists import usual_capacity
from simnet.engine.plan import Processor
from simnet.engine.screen.inverted_lists import centre_scores
from simnet.engine.screen.scan import ALL
from simnet.engine.screen.screened import Layout, Request, Screened
from simnet.engine.settings import Engine
from simnet.engine.workers import TASK_WORK

SAMPLED_ROWS = 1000
#: With fewer rows than this, or more of the cells probed, the exact search is as fast.
FEWEST_ROWS, _MOST_PROBED = 20_000, 0.4
_NARROWEST = 7


class _Probing(Screened):
    """Scans each query against the ``probes`` cells whose centres are nearest."""

    probes = 1

    @cached_property
    def layout(self) -> Layout:
        return self._in_cells(lambda rows: min(2 * math.isqrt(rows), 4096))

    def _centre_scores(self, rows: Ints) -> Array:
        assert self.layout.cells is not None
        return centre_scores(np.take(self._shape, rows, axis=0), self.layout.cells.centres)

    @property
    def n_cells(self) -> int:
        assert self.layout.cells is not None
        return len(self.layout.cells.centres)

    def probes_needed(self, sources: Ints, targets: Ints) -> Ints:
        """How many cells each source must probe to meet its target."""
        assert self.layout.cells is not None
        rows, of_pair = np.unique(sources, return_inverse=True)
        cells = (
            np.searchsorted(self.layout.cells.starts, self.layout.positions[targets], "right") - 1
        )
        ranks = np.argsort(np.argsort(self._centre_scores(rows), axis=1), axis=1)
        needed: Ints = ranks[of_pair, cells] + 1
        return needed

    def _search(self, request: Request) -> Shortlisted:
        layout = self.layout
        assert layout.cells is not None
        starts = layout.cells.starts
        lists = self._lists_in_order(layout, request, usual_capacity(request.k) * 2)

        def probe(first: int, last: int) -> None:
            scores = self._centre_scores(layout.order[lists.positions[first:last]])
            cuts = np.partition(scores, self.probes - 1, axis=1)[:, self.probes - 1].copy()
            slots, counts = np.empty(scores.shape[::-1], np.int32), np.zeros(self.n_cells, np.int64)
            _list_by_cell(scores, cuts, first, slots, counts)
            # The cells that most queries want come first, since they lower the limits most.
            cells = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            jobs = np.full((len(cells), 6), -1)
            jobs[:, 0], jobs[:, 1] = cells * len(scores), cells * len(scores) + counts[cells]
            jobs[:, 2], jobs[:, 3], jobs[:, 4] = starts[cells], starts[cells + 1], ALL
            self._scan(layout, lists, slots.reshape(-1), jobs, request.consume)

        work = self._rows.count * self.probes / self.n_cells * (self._width + 16)
        size = int(np.clip(16 * TASK_WORK / work, 256, 4096))
        self._workers.run(probe, blocks(len(lists.positions), size), SEARCHING)
        return Shortlisted(lists, layout.order)


@engine_kernel
def _list_by_cell(scores: Array, cuts: Array, first: int, slots: Ints, counts: Ints) -> None:
    for query in range(len(scores)):
        for cell in range(scores.shape[1]):
            if scores[query, cell] <= cuts[query]:
                slots[cell, counts[cell]] = first + query
                counts[cell] += 1


@dataclass(frozen=True)
class _ProbingProcessor(Processor):
    def nominator(self, rows: Rows) -> Nominator:
        screening = self.screening(rows)
        if screening is None or rows.count < FEWEST_ROWS or rows.evaluator.width < _NARROWEST:
            return super().nominator(rows)
        return _Probing(rows, screening, self.workers)


class ApproximateSearch(Search):
    """Probes as many cells as a sample of rows needs, and checks the result on a fresh sample.

    Recall is the share of a row's true pairs that its own search finds. Where probing would save
    nothing, the search is exact and the recall is 1.
    """

    def __init__(self, exact: Search, engine: Engine, report: Callable[[float], None]) -> None:
        super().__init__(exact.rows, _ProbingProcessor(engine.hardware.workers))
        self._exact, self._wanted, self._report = exact, engine.recall, report
        self._rng = np.random.default_rng(engine.seed)

    def top_k(self, k: int, queries: Ints, floors: Floats) -> Neighbours:
        def of_sample(search: Callable[..., Neighbours], sample: Ints) -> Edges:
            return search(k, sample, floors[sample]).edges(sample)

        probing = super().top_k
        enough = self._settle(
            lambda sample: of_sample(self._exact.top_k, sample),
            lambda sample: of_sample(probing, sample),
        )
        return (probing if enough else self._exact.top_k)(k, queries, floors)

    def above(self, floors: Floats, once: bool, most: float) -> Edges:
        def of_sample(search: Callable[..., Edges], sample: Ints) -> Edges:
            only = np.full(len(floors), np.inf)
            only[sample] = floors[sample]
            return search(only, False, np.inf)

        probing = super().above
        if self._distinct.rows is not self.rows:  # Every copy is listed, so the cells don't fit.
            self._report(1.0)
        elif self._settle(
            lambda sample: of_sample(self._exact.above, sample),
            lambda sample: of_sample(probing, sample),
        ):
            found = probing(floors, False, most * (1 + once))
            return found.once_each() if once else found
        return self._exact.above(floors, once, most)

    def _settle(self, truth: Callable[[Ints], Edges], trial: Callable[[Ints], Edges]) -> bool:
        """Set the probes, and say if they are worth it. A row's result depends on no other's."""
        probing, wanted = self.nominator, self._wanted
        # A row's recall varies about half as much as that of a single pair.
        error = math.sqrt(wanted * (1 - wanted) / SAMPLED_ROWS) / 2
        if isinstance(probing, _Probing) and wanted + 3 * error < 1:
            sources, targets, _ = truth(self._sample())
            of_row = self._distinct.of_row
            needed = np.sort(probing.probes_needed(of_row[sources], of_row[targets]))
            enough = needed[int((wanted + 3 * error) * len(needed)) :]
            probing.probes = int(enough.min(initial=probing.n_cells))
            while probing.probes <= _MOST_PROBED * probing.n_cells:
                sample = self._sample()
                found = np.isin(truth(sample).directed_codes(), trial(sample).directed_codes())
                recall = np.count_nonzero(found) / max(len(found), 1)
                if recall >= wanted + 2 * error:
                    self._report(float(recall))
                    return True
                probing.probes += 1 + probing.probes // 16
        self._report(1.0)
        return False

    def _sample(self) -> Ints:
        rows = self._rng.choice(self.rows.count, SAMPLED_ROWS, replace=False)
        return np.sort(rows).astype(np.int32)
