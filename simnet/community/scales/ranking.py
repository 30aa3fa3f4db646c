"""Score partitions by how well they come back, and pick the best few that are unlike each other.

A cut that an accident of the sample made falls elsewhere once some rows are left out. A cut between
real communities comes back, and does so in other views of the same rows too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from simnet.community.scales.ladder import HIGHEST, LOWEST, Ladder
from simnet.community.scales.overlap import best_matches, rand_indices
from simnet.community.scales.resampling import FOLDS, Resampled
from simnet.core.partition import Partition
from simnet.core.threads import Mapper, thread_map
from simnet.core.types import Floats, Ints

# Nested partitions agree in part, and a high power of their ARI keeps them from vouching for each
# other.
_SHARPNESS = 8
# Quarter octaves, of which a partition should last through this many: an eightfold range.
_RESOLUTIONS, _LASTING = np.geomspace(LOWEST, HIGHEST, 137), 12
_STABILITY_POWER, _AGREEMENT_POWER = 4, 3
#: Two partitions with at least this ARI are one scale.
ALIKE = 0.7
#: A result holds this many scales, where the graph has as many.
SCALES = 5
# Partitions are ranked by their ARIs on at most this many nodes, evenly spaced.
_COMPARED_NODES = 10_000


@dataclass(frozen=True, eq=False)
class Rung:
    """One partition of one view.

    Attributes
    ----------
    view, place
        The position of its view, and its own on that view's ladder.
    low, high
        The resolutions between which it is that ladder's partition.
    score
        ``modularity · stability⁴ · support``. The stability is its mean ARI with the most alike
        partition of each resample. The support is a second opinion: the cube of that same mean over
        the resamples of all the views, or with a single view, its persistence over the resolutions.
    """

    view: int
    place: int
    low: float
    high: float
    score: float


def rank_rungs(
    views: Sequence[Resampled], weights: Floats | None = None, threads: int = 1
) -> list[Rung]:
    """Score every partition of every view of the same nodes, best first.

    ``weights`` gives each view its say in the support. By default they have equal says.
    """
    with thread_map(min(threads, len(views))) as run:
        is_single = len(views) == 1
        supports = (
            [_persistence(views[0].ladder)] if is_single else _agreements(views, weights, run)
        )
        stabilities = list(run(lambda one: _returns(one.ladder.memberships, one.judges()), views))
    ranked = []
    for number, (view, support) in enumerate(zip(views, supports, strict=True)):
        ladder = view.ladder
        modularity = np.maximum(1 - ladder.cuts - ladder.chances, 0) * (ladder.chances > 0)
        scores = modularity * stabilities[number] ** _STABILITY_POWER * support
        ranges = pairwise([*ladder.resolutions.tolist(), LOWEST])
        ranked += [
            Rung(number, place, low, high, float(scores[place]))
            for place, (high, low) in enumerate(ranges)
        ]
    return sorted(ranked, key=lambda rung: -rung.score)


def unlike_scales(rungs: Sequence[Rung], memberships: Ints, most: int) -> list[int]:
    """The positions of ``most`` of the ranked rungs, in order. Each has a row in ``memberships``.

    After the first, the next is always that with the highest ``score · (1 - ARI)``, the ARI being
    that with the most alike one taken so far.
    """
    scores, compared = np.array([rung.score for rung in rungs]), _thinned(memberships)
    divides = np.array([np.count_nonzero(np.bincount(one) > 1) > 1 for one in memberships])
    taken, alike = [0], np.zeros(len(rungs))
    while len(taken) < most:
        alike = np.maximum(alike, rand_indices(compared[taken[-1:]], compared)[0])
        gains = np.where(divides & (alike < ALIKE), scores * (1 - alike), -1)
        if gains.max() < 0:
            break
        taken.append(int(gains.argmax()))
    return sorted(taken)


def with_stability(partition: Partition, nodes: Ints, resamples: Sequence[Ints]) -> Partition:
    """Measure a partition against the most alike partition of each resample of some ``nodes``.

    A community with none of those nodes has no stability.
    """
    stabilities, confidence = np.full(len(partition), np.nan), np.zeros(len(partition.ids))
    stability = 0.0
    if len(nodes):
        membership, indices, matches = partition.membership[nodes], [], []
        for resample in resamples:
            ari = rand_indices(_thinned(membership)[None], _thinned(resample))[0]
            indices.append(ari.max())
            matches.append(best_matches(membership, resample[ari.argmax()]))
        jaccard, matched = (np.mean(one, axis=0) for one in zip(*matches, strict=True))
        stabilities[membership], confidence[nodes] = jaccard[membership], matched
        stability = max(float(np.mean(indices)), 0.0)
    lone = partition.sizes < 2
    stabilities[lone], confidence[lone[partition.membership]] = np.nan, 0
    stability = stability if partition.n_groups else 0.0
    return replace(partition, stability=stability, stabilities=stabilities, confidence=confidence)


def _agreements(views: Sequence[Resampled], weights: Floats | None, run: Mapper) -> list[Floats]:
    rungs = [view.on_all_nodes(view.ladder.memberships) for view in views]
    # All the views together have resamples enough with one round from each.
    rounds = [[view.on_all_nodes(one) for one in view.judges()[:FOLDS]] for view in views]
    returns = list(run(partial(_returns, np.concatenate(rungs)), rounds))
    support = np.average(returns, axis=0, weights=weights) ** _AGREEMENT_POWER
    return np.split(support, np.cumsum([len(one) for one in rungs])[:-1])


def _persistence(ladder: Ladder) -> Floats:
    """Each rung's mean ``ARI^8`` with the best rungs over its best eightfold range of resolutions.

    A resolution counts 0 where no rung has a positive modularity.
    """
    memberships, losses = _thinned(ladder.memberships), ladder.losses(_RESOLUTIONS)
    ari = np.maximum(rand_indices(memberships, memberships), 0)[:, losses.argmin(axis=0)]
    lasting = ari**_SHARPNESS * (losses.min(axis=0) < 1)
    best: Floats = sliding_window_view(lasting, _LASTING, axis=1).mean(axis=2).max(axis=1)
    return best


def _returns(memberships: Ints, resamples: Sequence[Ints]) -> Floats:
    """Each partition's ARI with the most alike one of a resample, as a mean over the resamples."""
    ari = rand_indices(_thinned(memberships), np.vstack([_thinned(one) for one in resamples]))
    starts = np.cumsum([0, *map(len, resamples[:-1])])
    means: Floats = np.maximum.reduceat(ari, starts, axis=1).mean(axis=1)
    return np.maximum(means, 0)


def _thinned(memberships: Ints) -> Ints:
    return memberships[..., :: 1 + memberships.shape[-1] // (_COMPARED_NODES + 1)]
