"""``discover``: rank the choices, test for communities, and place each row in the best ones."""

from dataclasses import replace
from typing import Any

import numpy as np

from simnet.build.normalized import Normalized, require_two
from simnet.build.replicates import take_replicates
from simnet.build.space import Space
from simnet.core.partition import Partition, largest_first
from simnet.core.seeds import as_seed
from simnet.core.types import Seed
from simnet.engine import MAX_EDGES, Engine
from simnet.normalization import fit_normalization
from simnet.sparsification import KNN, SPARSIFIERS
from simnet.study.discover.ladder import sample_rows
from simnet.study.discover.markers import find_markers
from simnet.study.discover.null import PLAIN, CommunityTest, varying, with_missing_drawn
from simnet.study.discover.outlying import absorbed_rows, find_outlying
from simnet.study.discover.result import Alternative, Discovery
from simnet.study.discover.spreading import Spreader
from simnet.study.discover.trial import Trial
from simnet.study.discover.valleys import rejoined
from simnet.study.discover.wording import (
    MISSED,
    ONLY_OUTLYING,
    left_out,
    missing_value_notes,
    sampling_note,
    verdict,
)
from simnet.study.grid import Cell, MethodGrid, parse_axis
from simnet.study.neighbours import default_k
from simnet.study.networks import Builder, Recipe
from simnet.tables import as_table


def discover(
    data: Any,
    rng: Seed = 0,
    *,
    normalizations: Any = None,
    similarities: Any = None,
    sparsifiers: Any = None,
    group: Any = None,
    missing: str | None = None,
    search: str = "exact",
    n_jobs: int | None = None,
    device: str = "cpu",
    client: Any = None,
    recall: float = 0.95,
    max_edges: int = MAX_EDGES,
) -> Discovery:
    """Find the communities of a table, choosing the normalization, the similarity and the scale.

    Each choice's network is divided at ten resolutions. A partition ``P`` scores
    ``apart(P) · mean ARI(P, R)^5`` over the partitions ``R`` of the other choices, where ``apart``
    is the share of the pairs of rows that it separates. All of them then vote on each row's place
    in the best one. Above 2,000 rows, this is done on a sample and carried to all rows.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes. A Table's labels are never looked at,
        and only ride along on the network. Every numeric column of a frame is a feature.
    rng
        The seed. The same seed gives the same result.
    normalizations, similarities, sparsifiers
        One method or several for each axis. By default, the grid of ``compare``, on graphs of 15
        neighbours, or of the square root of the number of rows if that is less.
    group
        Marks replicates: a column name, or a value for each row. Replicates are never joined, and
        count once as evidence that the table has communities.
    missing, search, n_jobs, device, client, recall, max_edges
        As in ``build_network``.

    Returns
    -------
    Discovery
        The partition and its network, a confidence for each row, the other scales, the features
        that mark each community, and whether the table has communities at all.

    Examples
    --------
    >>> import simnet as sn
    >>> found = sn.discover(sn.datasets.wine())
    >>> found.has_groups, len(found.partition)
    (True, 3)
    """
    seed = as_seed(rng)
    engine = Engine(search, recall, seed, n_jobs, device, client, max_edges)
    table, replicates = take_replicates(as_table(data).copy(), group)
    present = np.flatnonzero(table.gaps < len(table.features))
    require_two(len(present))
    filler = fit_normalization(table, "none", missing)
    sample = sample_rows(present, seed)
    rules = parse_axis(SPARSIFIERS, sparsifiers, [str(KNN(default_k(len(sample))))])
    grid = MethodGrid.of(table, normalizations, similarities)
    exact = replace(engine, search="exact")
    builder = Builder(table, Recipe(missing, replicates), grid, exact).on_rows(sample)
    studied, sampled_replicates = builder.table, builder.recipe.replicates
    trial = Trial.of(builder, rules, "Discovering")
    cell, rule = trial.best

    def whole(cell: Cell) -> Space:
        rows = Normalized.of(table, cell.normalization, missing)
        return Space(rows, cell.similarity, engine, replicates)

    # The winner may hide valleys, as ranks do. But a user's own choices say what counts as near.
    open_choice = normalizations is None and similarities is None
    dense = isinstance(table.values, np.ndarray)
    with engine:
        space = whole(cell)
        network = space.network(rule)
        if open_choice and dense:
            space = whole(PLAIN)
        outlying = find_outlying(space.pairs, None if replicates is None else replicates[present])
    test = CommunityTest(
        filler.apply(studied), sampled_replicates, Engine(seed=seed, n_jobs=n_jobs)
    )
    judge = test
    if dense and filler.missing != "zero" and studied.gaps.any():
        judge = replace(test, table=filler.apply(with_missing_drawn(studied, seed)))
    beats_null = (
        judge.finds_communities_in_any_view(cell) if open_choice else judge.finds_communities(cell)
    )
    has_groups = beats_null or bool(outlying)

    scales, spreader = trial.scales(), Spreader(network, sample, n_jobs)
    if not varying(test.table).features:
        # Among identical rows, every choice makes the same arbitrary cuts.
        scales = [(np.zeros(len(sample), np.int32), 1.0)]
    best = scales[0][0]
    # Rejoining tests each part plainly, and would undo communities that only ratios show.
    if outlying or test.finds_communities(PLAIN) or test.finds_communities(cell):
        best = rejoined(best, trial.ensemble, test)
    membership, confidence = spreader.settle(trial.ensemble.shares(best))
    for level in outlying:
        rows = absorbed_rows(membership[present], level)
        membership[present[rows]], confidence[present[rows]] = len(table) + level[rows], 1
        membership = largest_first(membership)
    methods = {"communities": "discover", "communities_seed": str(seed)}
    partition = Partition(membership, network.ids, methods)
    others = {len(partition): Alternative(partition, 1.0)}
    for scale, score in scales:
        if scale.max() != best.max():
            other = spreader.settle(trial.ensemble.shares(scale))[0]
            alternative = Alternative(Partition(other, network.ids, methods), score)
            others.setdefault(len(alternative.partition), alternative)

    remarks = [*network.remarks, *left_out(trial), *missing_value_notes(table, membership)]
    if has_groups and not beats_null:
        remarks += [ONLY_OUTLYING]
    if not has_groups and judge.finds_communities(PLAIN):
        remarks += [MISSED]
    if len(sample) < len(present):
        remarks += [sampling_note(len(sample), len(present))]
    units = len(sample) if replicates is None else len(np.unique(replicates[sample]))
    return Discovery(
        partition=partition,
        network=network,
        confidence=confidence,
        scales=tuple(others.values())[1:],
        markers=find_markers(table, membership),
        has_groups=has_groups,
        verdict=verdict(has_groups, partition, confidence[present], cell, units),
        ranking=trial.ranking("score"),
        remarks=tuple(remarks),
    )
