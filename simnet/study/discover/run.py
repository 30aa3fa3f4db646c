"""``discover``: rank the choices, test for communities, and place each row in the best ones."""

from dataclasses import replace
from typing import Any

import numpy as np

from simnet.build.normalized import Normalized, require_two
from simnet.build.replicates import take_replicates
from simnet.build.space import Space
from simnet.community.auto import as_scales
from simnet.community.markers import find_markers
from simnet.community.single_column import single_column
from simnet.core.seeds import as_seed
from simnet.core.types import Seed
from simnet.engine import MAX_EDGES, Engine
from simnet.normalization import fit_normalization
from simnet.normalization.missing import way_to_fill
from simnet.sparsification import KNN, SPARSIFIERS
from simnet.study.diagnose import holds_counts
from simnet.study.discover.evidence import ENOUGH, CommunityTest
from simnet.study.discover.offers import offered
from simnet.study.discover.outlying import find_outlying
from simnet.study.discover.result import Discovery
from simnet.study.discover.sample import on_sample
from simnet.study.discover.trial import Trial
from simnet.study.discover.views import PLAIN, grid_of
from simnet.study.discover.wording import (
    MISSED,
    ONLY_OUTLYING,
    copies_notes,
    left_out,
    missing_value_notes,
    rival_counts,
    sampling_note,
    verdict,
)
from simnet.study.grid import Cell, parse_axis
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

    This is ``auto`` on several views of the table. Each view's network is divided at every scale,
    and so are resamples of it that lack a third of the rows. A partition scores ``modularity ·
    stability⁴ · agreement³``, where ``stability`` is its mean ARI with the resamples of its own
    view, and ``agreement`` that with those of all views. Above 2,000 rows, this is done on a sample
    and carried to all rows.

    The order of rows and columns does not matter. Nor do the columns' units, unless the table
    holds counts or you choose the views.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes. A Table's labels are never looked at,
        and only ride along on the network. Every numeric column of a frame is a feature.
    rng
        The seed. The same seed gives the same result.
    normalizations, similarities, sparsifiers
        One method or several for each axis. By default, up to seven views that suit the table, on
        graphs of 15 neighbours, or of the square root of the number of rows if that is less, and
        of half as many.
    group
        Marks replicates: a column name, or a value for each row. Replicates are never joined, are
        resampled together, and count once as evidence that the table has communities.
    missing, search, n_jobs, device, client, recall, max_edges
        As in ``build_network``.

    Returns
    -------
    Discovery
        The partition with its stabilities, its network, the other scales, the features that mark
        each community, and whether the table has communities at all.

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
    counts, own_views = holds_counts(table), normalizations is not None or similarities is not None
    grid = grid_of(table, counts, normalizations, similarities)
    builder = Builder(table, Recipe(missing, replicates), grid, replace(engine, search="exact"))
    builder, sample = on_sample(builder, drop_units=not (counts or own_views))
    k = default_k(len(sample))
    rules = parse_axis(SPARSIFIERS, sparsifiers, [str(KNN(k)), str(KNN(max(k // 2, min(k, 4))))])
    codes = builder.recipe.replicates
    tested = builder.table
    if way_to_fill(missing, table) == "zero":
        tested = fit_normalization(tested, "none", missing).apply(tested)
    test = CommunityTest(tested, codes, counts, Engine(seed=seed, n_jobs=n_jobs))
    if own_views:
        trial = Trial.of(builder, rules, "Discovering")
        shown = test.evidence([trial.best[0], PLAIN])
        evidence = shown[trial.best[0]]
    else:
        shown = test.evidence(list(grid.cells))
        evidence = float(np.mean(list(shown.values())))
        # A view that divides null samples just as well makes its own cuts, and should count little.
        says = {cell: max(own, 1) for cell, own in shown.items()}
        trial = Trial.of(builder, rules, "Discovering", says)
    cell, rule = trial.best

    def whole(cell: Cell) -> Space:
        rows = Normalized.of(table, cell.normalization, missing)
        return Space(rows, cell.similarity, engine, replicates)

    with engine:
        space = whole(cell)
        network = replace(space.network(rule), source=table)
        # The winner may hide valleys, as angles do. But a user's own views say what counts as near.
        if cell != PLAIN and not (own_views or counts) and isinstance(table.values, np.ndarray):
            space = whole(PLAIN)
        outlying = find_outlying(space.pairs, None if replicates is None else replicates[present])
    # The levels of a column of text stand apart by construction.
    outlying = [] if table.codings else outlying
    has_groups = evidence >= ENOUGH or bool(outlying)

    offers = offered(trial, test, network, sample, outlying)
    scales = as_scales(offers, network)
    partition = scales[0].partition
    assert partition.confidence is not None
    remarks = [
        *network.remarks,
        *left_out(trial),
        *missing_value_notes(table, partition.membership),
    ]
    if codes is None:
        remarks += copies_notes(tested)
    if has_groups and evidence < ENOUGH:
        remarks += [ONLY_OUTLYING]
    if own_views and not has_groups and shown[PLAIN] >= ENOUGH:
        remarks += [MISSED]
    if len(sample) < len(present):
        remarks += [sampling_note(len(sample), len(present))]
    units = len(sample) if codes is None else len(np.unique(codes))
    deciding, rivals = None if outlying else evidence, rival_counts(trial, scales)
    sentences, borderline = verdict(has_groups, deciding, scales[0], rivals, cell, units)
    return Discovery(
        partition=partition,
        network=network,
        confidence=partition.confidence,
        scales=tuple(scales[1:]),
        markers=find_markers(table, partition.membership),
        has_groups=has_groups,
        evidence=evidence,
        borderline=borderline,
        verdict=" ".join([*sentences, *single_column(table, partition)]),
        ranking=trial.ranking("score"),
        remarks=tuple(remarks),
        settings={
            "rng": seed,
            "normalizations": None
            if normalizations is None
            else [str(one) for one in grid.normalizations],
            "similarities": None
            if similarities is None
            else [str(one) for one in grid.similarities],
            "sparsifiers": None if sparsifiers is None else [str(one) for one in rules],
            "group": group if replicates is None or isinstance(group, str) else replicates.tolist(),
            "missing": missing,
            **({"search": search, "recall": recall} if search == "approximate" else {}),
        },
    )
