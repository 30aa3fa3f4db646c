"""Build and measure the network of every choice in a grid, for ``compare`` and ``discover``.

Each normalization is fitted once and each distinct cell is searched once, on threads or on a Dask
cluster. A choice that cannot apply to the table is set aside with its reason.
"""

from collections.abc import Callable
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.progress import progress
from simnet.core.threads import thread_count, thread_map
from simnet.engine import Engine
from simnet.normalization import Normalization
from simnet.sparsification import KNN, Sparsifier
from simnet.study.grid import ROLES, Cell, Choice, named
from simnet.study.networks import Builder, Prepared, Recipe, Spaces

T = TypeVar("T")

# Up to this many pair-features, one thread finishes a cell soon enough to answer Ctrl-C.
_SMALL_WORK = 1e10
# Up to this many values, every normalization of a table can be held at once.
_SMALL_TABLE = 2e6
# Past this many rows, a graph without a bound on its edges gets the memory to itself.
_SHARED_MEMORY_ROWS = 2000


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


#: Measures the networks of one cell, and gives a result for each sparsifier.
Work: TypeAlias = Callable[[Spaces, list[Sparsifier]], dict[Sparsifier, T | Skipped]]


def run_grid(
    builder: Builder,
    sparsifiers: list[Sparsifier],
    work: Work[T],
    description: str,
    queries: int | None = None,
) -> dict[Choice, T | Skipped]:
    """Call ``work(spaces, sparsifiers)`` on each distinct cell, and give every choice its result.

    Cells that give the same graph share their results. A cell that raises SimnetError gets a
    ``Skipped``. ``work`` may run on several threads at once, or on the engine's Dask cluster, so
    it should return something small. ``description`` labels the progress bar, and ``queries``
    is the number of rows whose neighbours ``work`` seeks, if not all.
    """
    visit = partial(_visit, builder.recipe, sparsifiers, work)
    if builder.engine.client is not None:
        results = _on_cluster(builder, visit, description)
    else:
        results = _on_threads(
            builder, visit, description, _side_by_side(builder, sparsifiers, queries)
        )
    by_cell = dict(zip(builder.grid.distinct, results, strict=True))
    return {
        (cell, sparsifier): result if isinstance(result, Skipped) else result[sparsifier]
        for cell, first in builder.grid.cells.items()
        for result in [by_cell[first]]
        for sparsifier in sparsifiers
    }


def sort_out(results: dict[Choice, T | Skipped]) -> tuple[dict[Choice, T], pd.DataFrame]:
    """Part the choices that applied from those that did not, which are listed with the reason."""
    applied = {choice: own for choice, own in results.items() if not isinstance(own, Skipped)}
    skipped = [
        named(choice) | {"reason": own.reason}
        for choice, own in results.items()
        if isinstance(own, Skipped)
    ]
    if not applied:
        reasons = list(dict.fromkeys(row["reason"] for row in skipped))
        opening = "No choice applies to this table. " if len(reasons) > 1 else ""
        raise SimnetError(f"{opening}{reasons[0]}")
    return applied, pd.DataFrame(skipped, columns=[*ROLES, "reason"])


def _visit(
    recipe: Recipe,
    sparsifiers: list[Sparsifier],
    work: Work[T],
    prepared: Prepared,
    cell: Cell,
    engine: Engine,
) -> dict[Sparsifier, T | Skipped]:
    return work(Spaces(prepared, cell.similarity, engine, recipe.replicates), sparsifiers)


def _side_by_side(builder: Builder, sparsifiers: list[Sparsifier], queries: int | None) -> bool:
    """Whether cells are small enough to run several at once, each on its share of the cores."""
    rows, width = builder.table.values.shape
    small = (queries or rows) * rows * width <= _SMALL_WORK and rows * width <= _SMALL_TABLE
    bounded = rows <= _SHARED_MEMORY_ROWS or all(isinstance(one, KNN) for one in sparsifiers)
    return small and bounded and builder.engine.device == "cpu"


def _on_threads(
    builder: Builder, visit: Callable[..., T], description: str, side_by_side: bool
) -> list[T | Skipped]:
    cells, engine = builder.grid.distinct, builder.engine
    cores = thread_count(engine.n_jobs)
    threads = min(cores, len(cells)) if side_by_side else 1
    if threads > 1:
        engine = replace(engine, n_jobs=cores // threads)
    # Cells with one normalization are adjacent, so one at a time they need only the last.
    prepare = partial(attempt, builder.recipe.prepare, builder.table)
    prepared = lru_cache(None if threads > 1 else 1)(prepare)
    with progress(description, len(cells)) as advance, thread_map(threads) as run:
        context, results = copy_context(), []

        def on_cell(cell: Cell) -> T | Skipped:
            # In the caller's context, where the engine draws no progress bar of its own.
            return context.copy().run(attempt, visit, prepared(cell.normalization), cell, engine)

        if threads > 1:
            list(run(prepared, dict.fromkeys(cell.normalization for cell in cells)))
        for result in run(on_cell, cells):
            results.append(result)
            advance(1)
    return results


def _on_cluster(builder: Builder, visit: Callable[..., T], description: str) -> list[T | Skipped]:
    from simnet.engine.dask.cluster import Cluster, task

    cells, engine = builder.grid.distinct, builder.engine
    local = partial(Engine, seed=engine.seed, device=engine.device, max_edges=engine.max_edges)
    with closing(Cluster(engine.client)) as cluster:
        preparer = cluster.send(partial(attempt, builder.recipe.prepare, builder.table))
        worker = cluster.send(visit)
        # Methods travel inside partials, where Dask does not take them apart.
        prepared = {
            normalization: task(partial(_prepare_on_worker, normalization), preparer)
            for normalization in dict.fromkeys(cell.normalization for cell in cells)
        }
        tasks = [
            task(partial(_work_on_worker, cell, local), worker, prepared[cell.normalization])
            for cell in cells
        ]
        return list(cluster.compute(tasks, tasks, description))


def _prepare_on_worker(normalization: Normalization, prepare: Callable[[Normalization], T]) -> T:
    return prepare(normalization)


def _work_on_worker(
    cell: Cell, local: Callable[..., Engine], visit: Callable[..., T], prepared: Any
) -> T | Skipped:
    from distributed import get_worker

    return attempt(visit, prepared, cell, local(n_jobs=get_worker().state.nthreads))
