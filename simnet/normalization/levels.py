"""The levels of a category among the features, kept as far apart as the ends of one feature.

Scaling each level's column by itself would make rare levels count for more than common ones.
"""

from functools import partial

import numpy as np

from simnet.core.coding import LEVEL
from simnet.core.matrices import extremes, side_by_side
from simnet.core.types import Ints, Matrix
from simnet.normalization.base import Columns, Normalization, Step, Transform


def fit_step(method: Normalization, values: Matrix, columns: Columns) -> Step:
    """Fit a method to the other features, and stretch the levels to their mean range."""
    names = {name for own in columns.codings if own.kind == "nominal" for name in own.features}
    if method.keeps_scales or names.isdisjoint(columns.names):
        return method.fit(values, columns)
    is_level = np.array([name in names for name in columns.names])
    levels, others = np.flatnonzero(is_level), np.flatnonzero(~is_level)
    if not len(others):
        return Step(method, columns.names, partial(_with_levels, None, others, levels, 1.0, levels))
    step = method.fit(values[:, others], columns.renamed([columns.names[at] for at in others]))
    low, high = extremes(step.transform(values[:, others]))
    varying = np.count_nonzero(np.not_equal(*extremes(values[:, others])))
    mean_range = (high - low).sum() / max(varying, 1) or 1.0
    stretch = LEVEL * mean_range / (values[:, levels].max() or 1.0)
    place = {name: at for at, name in enumerate(columns.names)}
    features = [*step.features, *(columns.names[at] for at in levels)]
    order = np.argsort([place.get(name, len(place)) for name in features], kind="stable")
    transform = partial(_with_levels, step.transform, others, levels, stretch, order)
    return Step(step.method, [features[at] for at in order], transform)


def _with_levels(
    transform: Transform | None,
    others: Ints,
    levels: Ints,
    stretch: float,
    order: Ints,
    values: Matrix,
) -> Matrix:
    pieces = [] if transform is None else [transform(values[:, others])]
    return side_by_side([*pieces, values[:, levels] * stretch], order)
