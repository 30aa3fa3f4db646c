"""Run one function over the cells of a grid: on threads, one by one, or on a Dask cluster."""

from collections.abc import Callable, Sequence
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from simnet.core.errors import SimnetError
from simnet.core.progress import progress
from simnet.core.table import Table
from simnet.core.threads import thread_count, thread_map
from simnet.engine import Engine
from simnet.normalization import Normalization

if TYPE_CHECKING:
    from simnet.study.grid import Cell

R = TypeVar("R")
T = TypeVar("T")

# Up to this many pair-features, one thread finishes a cell soon enough to answer Ctrl-C.
_SMALL_WORK = 4e9
# Up to this many values, every normalization of a table can be held at once.
_SMALL_TABLE = 2e6


@dataclass(frozen=True)
class Skipped:
    """Stands for the result of a choice that cannot apply to the table."""

    reason: str


def attempt(function: Callable[..., T], *arguments: Any) -> T | Skipped:
    """Call a function, unless an argument was skipped. Bad input gives the reason instead."""
    for argument in arguments:
        if isinstance(argument, Skipped):
            return argument
    try:
        return function(*arguments)
    except SimnetError as error:
        return Skipped(str(error))


def map_cells(
    table: Table,
    cells: Sequence["Cell"],
    prepare: Callable[[Table, Normalization], R],
    work: Callable[[R, "Cell", Engine], T],
    engine: Engine,
    description: str,
    one_at_a_time: bool = False,
) -> dict["Cell", T | Skipped]:
    """Call ``work(prepare(table, normalization), cell, engine)`` on each cell.

    Cells with one normalization, which should be adjacent, share what is prepared.
    ``one_at_a_time`` is for work that takes much memory even on a small table.
    """
    if engine.client is not None:
        return _on_cluster(table, cells, prepare, work, engine, description)
    with progress(description, len(cells)) as advance:
        rows, width = table.values.shape
        small = rows * rows * width <= _SMALL_WORK and rows * width <= _SMALL_TABLE
        spread = small and engine.device == "cpu" and not one_at_a_time
        cores = thread_count(engine.n_jobs)
        threads = min(cores, len(cells)) if spread else 1
        if threads > 1:
            engine = replace(engine, n_jobs=cores // threads)
        prepared = lru_cache(None if threads > 1 else 1)(partial(attempt, prepare, table))
        context, results = copy_context(), {}

        def visit(cell: "Cell") -> T | Skipped:
            # In the caller's context, where the engine draws no progress bar of its own.
            return context.copy().run(attempt, work, prepared(cell.normalization), cell, engine)

        with thread_map(threads) as run:
            if threads > 1:
                list(run(prepared, dict.fromkeys(cell.normalization for cell in cells)))
            for cell, result in zip(cells, run(visit, cells), strict=True):
                results[cell] = result
                advance(1)
        return results


def _on_cluster(
    table: Table,
    cells: Sequence["Cell"],
    prepare: Callable[[Table, Normalization], R],
    work: Callable[[R, "Cell", Engine], T],
    engine: Engine,
    description: str,
) -> dict["Cell", T | Skipped]:
    from simnet.engine.dask.cluster import Cluster, task

    local = partial(Engine, seed=engine.seed, device=engine.device, max_edges=engine.max_edges)
    with closing(Cluster(engine.client)) as cluster:
        preparer, worker = cluster.send(partial(attempt, prepare, table)), cluster.send(work)
        # Methods travel inside partials, where Dask does not take them apart.
        prepared = {
            normalization: task(partial(_prepare_on_worker, normalization), preparer)
            for normalization in dict.fromkeys(cell.normalization for cell in cells)
        }
        tasks = [
            task(partial(_work_on_worker, cell, local), worker, prepared[cell.normalization])
            for cell in cells
        ]
        return dict(zip(cells, cluster.compute(tasks, tasks, description), strict=True))


def _prepare_on_worker(normalization: Normalization, prepare: Callable[[Normalization], R]) -> R:
    return prepare(normalization)


def _work_on_worker(
    cell: "Cell", local: Callable[..., Engine], work: Callable[..., T], prepared: Any
) -> T | Skipped:
    from distributed import get_worker

    return attempt(work, prepared, cell, local(n_jobs=get_worker().state.nthreads))
