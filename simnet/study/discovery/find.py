"""The one call that finds the groups in a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from simnet.core.discovery import Alternative, Discovery
from simnet.core.errors import counted, listing
from simnet.core.partition import Partition, largest_first
from simnet.core.seeds import as_seed
from simnet.core.types import Floats, Ints, Seed
from simnet.engine import MAX_EDGES, Engine
from simnet.normalization import fit_normalization
from simnet.sparsification import SPARSIFIERS
from simnet.study.discovery.gaps import find_islands, freed, mend
from simnet.study.discovery.ladder import sample_rows, suited_knn
from simnet.study.discovery.markers import find_markers
from simnet.study.discovery.null import PLAIN, GroupTest, varying
from simnet.study.discovery.spreading import Spreader
from simnet.study.discovery.trial import Trial
from simnet.study.grid import Cell, Grid, parse_axis
from simnet.study.space import Normalized, Space, group_codes, require_two
from simnet.tables import as_table, take_column

_FEW_ROWS = 50
# A group is sure to show only if the sample has about this many of its rows.
_SEEN_ROWS = 30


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
    recall: float = 0.95,
    max_edges: int = MAX_EDGES,
) -> Discovery:
    """Find the groups in a table, choosing the normalization, the similarity and the scale.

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
        Replicates: a column name, or a value for each row. Rows of one group are never joined,
        and count once as evidence that the table has groups.
    missing, search, n_jobs, device, client, recall, max_edges
        As in ``build_network``.

    Returns
    -------
    Discovery
        The partition and its network, a confidence for each row, the other scales, the features
        that mark each community, and whether the table has groups at all.

    Examples
    --------
    >>> import simnet as sn
    >>> found = sn.discover(sn.datasets.wine())
    >>> found.has_groups, len(found.partition)
    (True, 3)
    """
    seed = as_seed(rng)
    engine = Engine(search, recall, seed, n_jobs, device, client, max_edges)
    table, groups = as_table(data), None
    if group is not None:
        table, column = take_column(table, group, "group")
        groups = group_codes(column)
    present = np.flatnonzero(table.gaps < len(table.features))
    require_two(len(present))
    filler = fit_normalization(table, "none", missing)
    sample = sample_rows(present, seed)
    studied, replicates = table[sample], None if groups is None else groups[sample]
    rules = parse_axis(SPARSIFIERS, sparsifiers, [str(suited_knn(len(sample)))])
    grid = Grid.of(table, normalizations, similarities)
    exact = replace(engine, search="exact")
    trial = Trial.of(studied, grid, rules, exact, missing, replicates, "Discovering")
    cell, rule = trial.best

    def whole(cell: Cell) -> Space:
        rows = Normalized.of(table, cell.normalization, missing)
        return Space(rows, cell.similarity, engine, groups)

    # The winner may hide gaps, as ranks do. But a user's own choices say what counts as near.
    open_choice = normalizations is None and similarities is None
    with engine:
        space = whole(cell)
        network = space.network(rule)
        if open_choice and isinstance(table.values, np.ndarray):
            space = whole(PLAIN)
        islands = find_islands(space.pairs, None if groups is None else groups[present])
    test = GroupTest(filler.apply(studied), replicates, Engine(seed=seed, n_jobs=n_jobs))
    plainly = test.finds_groups()
    beats_twins = (plainly and open_choice) or test.finds_groups(cell)
    has_groups = beats_twins or bool(islands)

    scales, spreader = trial.scales(), Spreader(network, sample, n_jobs)
    if not varying(test.table).features:
        # Among identical rows, every choice makes the same arbitrary cuts.
        scales = [(np.zeros(len(sample), np.int32), 1.0)]
    best = mend(scales[0][0], trial.ensemble, test) if has_groups or plainly else scales[0][0]
    membership, confidence = spreader.settle(trial.ensemble.shares(best))
    for level in islands:
        rows = freed(membership[present], level)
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

    remarks = [*network.remarks, *_left_out(trial)]
    if has_groups and not beats_twins:
        remarks += [
            "The only evidence of groups is that some rows stand far from all others. Any other "
            "boundary may be just a convenient cut."
        ]
    if plainly and not has_groups:
        remarks += [
            f"The table does have groups under {PLAIN.normalization} with {PLAIN.similarity}, "
            "which the best of the given choices does not show. Try the default choices."
        ]
    if len(sample) < len(present):
        remarks += [
            f"The choices were compared on {len(sample):,} of the {len(present):,} rows. A group "
            f"of fewer than about {_SEEN_ROWS * len(present) // len(sample):,} rows is found only "
            "if it stands well apart."
        ]
    units = len(sample) if replicates is None else len(np.unique(replicates))
    return Discovery(
        partition=partition,
        network=network,
        confidence=confidence,
        scales=tuple(others.values())[1:],
        markers=find_markers(table, membership),
        has_groups=has_groups,
        verdict=_verdict(has_groups, membership[present], confidence[present], cell, units),
        ranking=trial.ranking("score"),
        remarks=tuple(remarks),
    )


def _left_out(trial: Trial) -> list[str]:
    skipped = trial.skipped
    names = skipped["normalization"] + " with " + skipped["similarity"]
    by_reason = (names + " and " + skipped["sparsifier"]).groupby(skipped["reason"], sort=False)
    return [f"Left out {listing(own, 2)}: {reason}" for reason, own in by_reason]


def _verdict(has_groups: bool, membership: Ints, confidence: Floats, cell: Cell, units: int) -> str:
    count = int(np.count_nonzero(np.bincount(membership) > 1))
    if has_groups and count < 2:
        return "The table has groups, but the choices that were tried miss them. Try the defaults."
    if not has_groups:
        verdict = "There are no clear groups: the rows do not divide much better than a continuum"
        if units < _FEW_ROWS:
            verdict += f", though {counted(units, 'independent row')} can show only stark ones"
        cuts = (
            f" The {count:,} communities may be overlapping groups or mere cuts, and only other "
            "evidence can tell."
        )
        return f"{verdict}.{cuts if count > 1 else ''}"
    return (
        f"The table has groups. Its most stable division is into {count:,} groups, seen best under "
        f"{cell.normalization} with {cell.similarity}, and places "
        f"{np.mean(confidence >= 0.75):.0%} of the rows with a confidence of at least 0.75."
    )
