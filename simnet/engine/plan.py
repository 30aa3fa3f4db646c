"""The hardware of one machine, and the search that suits it and the table."""

import importlib.util
from dataclasses import dataclass

import numpy as np

from simnet.core.errors import missing_extra
from simnet.core.threads import thread_count
from simnet.core.types import Floats
from simnet.engine.exact.blocks import row_sums
from simnet.engine.exact.candidates import Nominator, Rows
from simnet.engine.exact.finishing import Rule
from simnet.engine.exact.unscreened import Unscreened
from simnet.engine.workers import Workers
from simnet.similarity.screens import Screening

#: Below this many pair-features, a screen saves a few milliseconds and costs seconds to compile.
SMALLEST_SCREENED = 2e7
# A screen's copy of a row costs about as much as this many pairs in float64.
_COPYING = 200


@dataclass(frozen=True)
class Processor:
    workers: Workers

    def screening(self, rows: Rows) -> Screening | None:
        evaluator = rows.evaluator
        saved = rows.count * (rows.count - _COPYING) * evaluator.pair_cost
        if evaluator.is_sparse or saved < SMALLEST_SCREENED:
            return None
        return evaluator.similarity.screening(np.asarray(evaluator.values))

    def nominator(self, rows: Rows) -> Nominator:
        screening = self.screening(rows)
        if screening is None:
            return Unscreened(rows, self.workers)
        from simnet.engine.screen.screened import Screened

        return Screened(rows, screening, self.workers)

    def row_sums(self, rows: Rows, rule: Rule) -> Floats:
        return row_sums(rows, rule, self.workers)


def open_device(name: str, n_jobs: int | None) -> Processor:
    workers = Workers(thread_count(n_jobs))
    if name == "cpu":
        return Processor(workers)
    if importlib.util.find_spec("numba_cuda_mlir") is None:
        raise missing_extra("A search on a GPU", "cuda")
    from simnet.engine.gpu.card import open_gpu

    return open_gpu(workers)
