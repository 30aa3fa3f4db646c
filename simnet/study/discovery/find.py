"""The one call that finds the groups in a table."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import distinct
from simnet.core.discovery import Alternative, Discovery
from simnet.core.errors import SimnetError, counted
from simnet.core.partition import Partition, largest_first
from simnet.core.seeds import as_seed
from simnet.core.types import Ints, Seed
from simnet.engine import Engine
from simnet.sparsification import SPARSIFIERS, Sparsifier
from simnet.study.discovery.agreement import score_partitions
from simnet.study.discovery.ladder import ladder, suited_knn
from simnet.study.discovery.markers import find_markers
from simnet.study.discovery.null import has_groups
from simnet.study.grid import Cell, Grid, parse_axis, run_grid
from simnet.study.runner import Skipped
from simnet.study.space import Normalized, Space, group_codes
from simnet.tables import as_table, take_column


def discover(
    data: Any,
    rng: Seed = 0,
    *,
    normalizations: Any = None,
    similarities: Any = None,
    sparsifiers: Any = None,
    group: Any = None,
    missing: str = "median",
    search: str = "exact",
    n_jobs: int | None = None,
    device: str = "cpu",
    client: Any = None,
) -> Discovery:
    """Find the groups in a table, choosing the normalization, the similarity and the scale."""
    seed = as_seed(rng)
    engine = Engine(search, seed=seed, n_jobs=n_jobs, device=device, client=client)
    table, groups = as_table(data), None
    if group is not None:
        table, column = take_column(table, group, "group")
        groups = group_codes(column)
    rules = parse_axis(SPARSIFIERS, sparsifiers, [str(suited_knn(len(table)))])
    grid = Grid.of(table, normalizations, similarities)
    results = run_grid(table, grid, partial(_ladders, rules, seed), engine, missing, groups)
    choices, ladders = [], []
    for cell in grid.distinct:
        if not isinstance(result := results[cell], Skipped):
            choices += [(*cell, rule) for rule in rules]
            ladders += result
    if not choices:
        raise SimnetError("No choice applies to this table.")
    scores = score_partitions(ladders)
    best = int(scores.max(axis=1).argmax())
    normalization, similarity, rule = choices[best]
    network = Space(
        Normalized.of(table, normalization, missing), similarity, engine, groups
    ).network(rule)
    methods = {"communities": "discover", "communities_seed": str(seed)}
    scales: dict[int, Alternative] = {}
    for rung in np.argsort(-scores[best], kind="stable"):
        one = Partition(largest_first(ladders[best][rung]), distinct(table.ids), methods)
        scales.setdefault(len(one), Alternative(one, scores[best, rung] / (scores.max() or 1)))
    partition, *others = scales.values()
    membership = partition.partition.membership
    edges = network.adjacency.tocoo()
    inside = np.bincount(edges.row, membership[edges.row] == membership[edges.col], len(table))
    confidence = inside / np.maximum(np.diff(network.adjacency.indptr), 1)
    ranking = pd.DataFrame(choices, columns=["normalization", "similarity", "sparsifier"]).map(str)
    ranking = ranking.assign(score=scores.max(axis=1)).sort_values(
        "score", ascending=False, kind="stable", ignore_index=True
    )
    grouped = has_groups(table[table.gaps < len(table.features)], missing, engine)
    verdict = (
        f"The rows fall into {counted(len(partition.partition), 'group')}, under {normalization} with {similarity}."
        if grouped
        else "The table shows no groups."
    )
    return Discovery(
        partition.partition,
        network,
        confidence,
        tuple(others[:4]),
        find_markers(table, membership),
        grouped,
        verdict,
        ranking,
        network.remarks,
    )


def _ladders(rules: list[Sparsifier], seed: int, space: Space, cell: Cell) -> list[Ints]:
    return [ladder(space.network(rule), seed) for rule in rules]
