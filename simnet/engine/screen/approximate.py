"""A search that looks only in each row's nearest inverted lists, and measures what that loses."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

import numpy as np

from simnet.core.types import Floats, Ints
from simnet.engine.edges import Edges, Neighbours
from simnet.engine.exact.local import LocalSearch, Planner
from simnet.engine.exact.search import Search
from simnet.engine.routes import Route

if TYPE_CHECKING:
    from simnet.engine.screen.probing import Probing

SAMPLED_ROWS = 1000
# With more of the lists probed than this, the exact search is as fast.
_MOST_PROBED = 0.4


class ApproximateSearch(LocalSearch):
    """Probes as many lists as a sample of rows needs, and checks the result on a fresh sample.

    Recall is the share of a row's true pairs that its own search finds. Where probing would save
    nothing, the search is exact and the recall is 1.
    """

    def __init__(self, exact: Search, planner: Planner, recall: float, seed: int) -> None:
        super().__init__(exact.rows, planner)
        self._exact, self._wanted, self._rng = exact, recall, np.random.default_rng(seed)

    @property
    def exact(self) -> Search:
        return self._exact

    def top_k(self, k: int, queries: Ints, floors: Floats) -> Neighbours:
        def of_sample(search: Callable[..., Neighbours], sample: Ints) -> Edges:
            return search(k, sample, floors[sample]).edges(sample)

        probing = super().top_k
        if len(queries) == self.rows.count and self._settle(
            lambda sample: of_sample(self._exact.top_k, sample),
            lambda sample: of_sample(probing, sample),
        ):
            return probing(k, queries, floors)
        found, self.route = self._exact.top_k(k, queries, floors), self._exact.route
        return found

    def above(self, floors: Floats, once: bool, most: float) -> Edges:
        def of_sample(search: Callable[..., Edges], sample: Ints) -> Edges:
            only = np.full(len(floors), np.inf)
            only[sample] = floors[sample]
            return search(only, False, np.inf)

        probing = super().above
        if self._distinct.rows is not self.rows:  # Every copy is listed, so the lists don't fit.
            self._report(1.0)
        elif self._settle(
            lambda sample: of_sample(self._exact.above, sample),
            lambda sample: of_sample(probing, sample),
        ):
            found = probing(floors, False, most * (1 + once))
            return found.once_each() if once else found
        found, self.route = self._exact.above(floors, once, most), self._exact.route
        return found

    def largest_distance(self) -> float:
        return self._exact.largest_distance()

    def _settle(self, truth: Callable[[Ints], Edges], trial: Callable[[Ints], Edges]) -> bool:
        """Set the probes, and say if they are worth it. A row's result depends on no other's."""
        generator, wanted = self._generator(self._distinct.rows), self._wanted
        # A row's recall varies about half as much as that of a single pair.
        error = math.sqrt(wanted * (1 - wanted) / SAMPLED_ROWS) / 2
        if generator.route == Route.APPROXIMATE and wanted + 3 * error < 1:
            probing = cast("Probing", generator)
            sources, targets, _ = truth(self._sample())
            of_row = self._distinct.of_row
            needed = np.sort(probing.probes_needed(of_row[sources], of_row[targets]))
            enough = needed[int((wanted + 3 * error) * len(needed)) :]
            probing.probes = int(enough.min(initial=probing.n_lists))
            while probing.probes <= _MOST_PROBED * probing.n_lists:
                sample = self._sample()
                found = np.isin(truth(sample).directed_codes(), trial(sample).directed_codes())
                recall = np.count_nonzero(found) / max(len(found), 1)
                if recall >= wanted + 2 * error:
                    self._report(float(recall))
                    return True
                probing.probes += 1 + probing.probes // 16
        self._report(1.0)
        return False

    def _report(self, recall: float) -> None:
        self.recall = min(recall, 1.0 if self.recall is None else self.recall)

    def _sample(self) -> Ints:
        rows = self._rng.choice(self.rows.count, SAMPLED_ROWS, replace=False)
        return np.sort(rows).astype(np.int32)
