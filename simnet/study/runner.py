"""Run one function over the cells of a grid: on threads, one by one, or on a Dask cluster."""

from collections.abc import Callable, Sequence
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
    with progress(description, len(cells)) as advance:
        if engine.client is not None:
            return _on_cluster(table, cells, prepare, work, engine, advance)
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
    advance: Callable[[float], None],
) -> dict["Cell", T | Skipped]:
    from distributed import as_completed

    client, futures = engine.client, []
    make_engine = partial(
        Engine, seed=engine.seed, device=engine.device, max_edges=engine.max_edges
    )

    def submit(function: Callable[..., Any], *arguments: Any) -> Any:
        futures.append(client.submit(function, *arguments, pure=False))
        return futures[-1]

    try:
        # Wrapped, so that Dask sends each whole and does not look inside.
        futures += client.scatter([partial(attempt, prepare, table), partial(work)], hash=False)
        preparer, worker = futures
        prepared = {
            normalization: submit(_call, preparer, normalization)
            for normalization in dict.fromkeys(cell.normalization for cell in cells)
        }
        tasks = [
            submit(partial(_on_worker, cell, make_engine), worker, prepared[cell.normalization])
            for cell in cells
        ]
        for task in as_completed(tasks, loop=client.loop):
            if task.status != "finished":
                task.result()
            advance(1)
        return dict(zip(cells, client.gather(tasks), strict=True))
    finally:
        client.cancel(futures)
        for future in futures:
            future.release()


def _call(function: Callable[[Normalization], R], normalization: Normalization) -> R:
    return function(normalization)


def _on_worker(
    cell: "Cell", make_engine: Callable[..., Engine], work: Callable[..., T], prepared: Any
) -> T | Skipped:
    from distributed import get_worker

    return attempt(work, prepared, cell, make_engine(n_jobs=get_worker().state.nthreads))
