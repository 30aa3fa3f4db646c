"""Whether a table has groups: its network against those of like tables that have none."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simnet.community.graph import WeightedGraph
from simnet.community.sweep import Candidate
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Floats
from simnet.engine import Engine
from simnet.normalization import fit_normalization
from simnet.similarity import Manhattan
from simnet.study.discovery.ladder import RESOLUTIONS, ladder, suited_knn
from simnet.study.space import Normalized, Space

_TWINS = 8
# Densities are estimated between knots this many rows apart.
_KNOT_ROWS = 8


def contrast(table: Table, missing: str, engine: Engine) -> Floats:
    """The losses of the table, then of each twin."""
    from scipy.special import ndtri

    values = fit_normalization(table, "none", missing).apply(table).values
    values = values if isinstance(values, np.ndarray) else values.toarray()
    rng = np.random.default_rng(engine.seed)
    scores = ndtri((pd.DataFrame(values).rank().to_numpy() - 0.5) / len(values))
    _, spreads, axes = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    margins = np.column_stack([_one_peaked(column) for column in np.sort(values, axis=0).T])
    tables = [values]
    for _ in range(_TWINS):
        noise = rng.normal(size=(len(values), len(spreads)))
        normal = (np.linalg.qr(noise - noise.mean(axis=0))[0] * spreads) @ axes
        twin = np.empty_like(margins)
        np.put_along_axis(twin, normal.argsort(axis=0), margins, axis=0)
        tables.append(twin)
    names = [str(column) for column in range(values.shape[1])]
    spaces = (
        Space(
            Normalized.of(replace(table, values=one, features=names), "standard"),
            Manhattan(),
            engine,
        )
        for one in tables
    )
    return np.array(
        [_losses(space.network(suited_knn(len(values))), engine.seed) for space in spaces]
    )


def has_groups(table: Table, missing: str, engine: Engine) -> bool:
    losses = contrast(table, missing, engine)
    gain, spread = losses[1:].mean(axis=0) - losses[0], losses[1:].std(axis=0, ddof=1)
    return bool((gain > 0.1 + 3 * spread).any())


def _losses(network: Network, seed: int) -> Floats:
    graph = WeightedGraph.of(network)
    found = [Candidate.of(graph, rung, 1.0) for rung in ladder(network, seed)]
    losses: Floats = np.log(np.min([one.cut + RESOLUTIONS * one.chance for one in found], axis=0))
    return losses


def _one_peaked(ordered: Floats) -> Floats:
    """Squeeze a sorted column wherever its density dips between two peaks. Ties stay ties."""
    knots = np.unique(np.append(ordered[::_KNOT_ROWS], ordered[-1]))
    if len(knots) < 3:
        return ordered
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    room = np.diff(knots) / np.diff(ranks)
    room = np.maximum(np.minimum.accumulate(room), np.minimum.accumulate(room[::-1])[::-1])
    return np.interp(ordered, knots, np.append(0, np.cumsum(room * np.diff(ranks))))
