"""The one place that chooses a search's route, from the settings, the table and the similarity.

Every route but the approximate one gives the same graph, so the choice is only one of time.
"""

import os
from functools import partial
from importlib import import_module

import numpy as np

from simnet.core.types import Floats
from simnet.engine.dask.search import DistributedSearch, SentTable, Site
from simnet.engine.exact import blocks
from simnet.engine.exact.boxes import Boxes, suits_boxes
from simnet.engine.exact.candidates import CandidateGenerator
from simnet.engine.exact.finishing import Finishing
from simnet.engine.exact.local import LocalSearch, Planner
from simnet.engine.exact.rows import Rows
from simnet.engine.exact.search import Search
from simnet.engine.exact.unscreened import Unscreened, without_screen
from simnet.engine.screen.approximate import ApproximateSearch
from simnet.engine.screen.rounding import can_round
from simnet.engine.settings import Engine
from simnet.engine.tuning import report_fault, reported_fault

#: Below this many pair-features, a screen saves a few milliseconds and costs seconds to compile.
SMALLEST_SCREENED = 2e7
# A screen's copy of a row costs about as much as this many pairs in float64.
_COPYING = 200
#: With fewer rows or features than these, the exact search is as fast as the approximate one.
FEWEST_PROBED, _NARROWEST_PROBED = 20_000, 7


def plan_search(rows: Rows, engine: Engine) -> Search:
    """Open a search on some rows, by the route that suits them."""
    workers, again = engine.workers, partial(plan_search, engine=engine)
    if engine.client is not None and rows.split is None:
        on_cards = engine.device == "cuda"
        # Dask's own threads fill a worker's cores, unless a GPU does the searching.
        on_worker = partial(_on_worker, engine.device, engine.n_jobs or (None if on_cards else 1))
        table = SentTable.of(rows.evaluator.values, engine.cluster, on_cards)
        site = Site(rows.evaluator.similarity, on_worker)
        return DistributedSearch(rows, workers, again, table, site)
    if on_card := engine.device == "cuda" and engine.client is None:
        from simnet.engine.gpu import byte_card, card

    def generator(rows: Rows, crowded: bool, approximate: bool = False) -> CandidateGenerator:
        evaluator, similarity = rows.evaluator, rows.evaluator.similarity
        if crowded:
            return Boxes(rows, workers) if suits_boxes(rows) else without_screen(rows, workers)
        if on_card:
            screening = similarity.screening(card.dense_values(rows))
            if screening is None:
                return card.UnscreenedOnCard(rows, workers)
            wants_bytes = os.environ.get("SIMNET_GPU_KERNEL") == "bytes"
            if wants_bytes and can_round(screening) and screening.screen.norm == 1:
                return byte_card.BytesOnCard(rows, screening, workers)
            return card.ScreenedOnCard(rows, screening, workers)
        saved = rows.count * (rows.count - _COPYING) * evaluator.pair_cost
        pays = not evaluator.is_sparse and saved >= SMALLEST_SCREENED
        screening = similarity.screening(np.asarray(evaluator.values)) if pays else None
        if screening is None or not _screens_work():
            return Unscreened(rows, workers)
        from simnet.engine.screen import probing, screened

        if approximate and rows.count >= FEWEST_PROBED and evaluator.width >= _NARROWEST_PROBED:
            return probing.Probing(rows, screening, workers)
        return screened.Screened(rows, screening, workers)

    def row_sums(rows: Rows, finishing: Finishing) -> Floats:
        if on_card and rows.evaluator.similarity.is_exact_at_zero:
            return card.row_sums(rows, finishing)
        return blocks.row_sums(rows, finishing, workers)

    planner = Planner(workers, again, generator, row_sums)
    exact = LocalSearch(rows, planner)
    if engine.search == "exact":
        return exact
    planner = planner._replace(generator=partial(generator, approximate=True))
    return ApproximateSearch(exact, planner, engine.recall, engine.seed)


def _on_worker(device: str, n_jobs: int | None, rows: Rows) -> Search:
    return plan_search(rows, Engine(n_jobs=n_jobs, device=device))


def _screens_work() -> bool:
    """Whether this release of Numba has shown no fault in the internals that screens use."""
    if reported_fault() is None:
        try:
            import_module("simnet.engine.screen.probing")
        except Exception as error:
            report_fault(error)
    return reported_fault() is None
