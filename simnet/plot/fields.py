"""Receptive fields: which points of the plane a similarity takes as close to a given one."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from simnet.core.errors import SimnetError
from simnet.core.palette import palette
from simnet.core.types import Floats
from simnet.plot.canvas import INK, RULE, axes_or_new, set_title, tidy

_STEPS = 401
_WIDEST = 6


def receptive_fields(
    similarity: Any = "coincidence:d=2,e=1",
    ax: Axes | None = None,
    *,
    level: float = 0.7,
    centers: Any = None,
) -> Axes:
    """Shade ``{y : s(x, y) >= level}`` around several points x, in a plane of two features.

    These are Benatti and Costa's Figures 3 and 4. A proportional similarity's fields grow with
    their distance from the origin; those of a distance are all of one size.

    Parameters
    ----------
    similarity
        A method string or object. A distance is scaled by the largest between the centres.
    ax
        Where to draw. By default, in a new figure.
    level
        The least similarity inside a field.
    centers
        The points x, a row for each. By default, three rings around the origin.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.plot.receptive_fields("modified-jaccard:d=3").get_title()
    'modified-jaccard:d=3 ≥ 0.7'

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024), Figures 3 and 4.
    """
    from simnet.engine import Engine, NewPairs
    from simnet.similarity import SIMILARITIES, Precomputed

    measure, points = SIMILARITIES.parse(similarity), _centers(centers)
    if isinstance(measure, Precomputed):
        raise SimnetError(f"{measure.name} has no formula to draw. Choose another similarity.")
    if not (isinstance(level, int | float | np.number) and 0 < level < 1):
        raise SimnetError(f"level must be a number between 0 and 1; got {level!r}.")

    def around(reach: float, count: int) -> tuple[Floats, Floats]:
        steps = np.linspace(-reach, reach, count)
        plane = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        return steps, NewPairs(points, plane, measure, Engine()).matrix().reshape(-1, count, count)

    # A first look from afar finds the frame. Some fields, such as a cosine's, have no end.
    farthest = float(np.abs(points).max() or 1)
    steps, fields = around(_WIDEST * farthest, _STEPS // 2)
    inside = np.abs(steps[np.argwhere((fields >= level).any(axis=0))]).max(initial=farthest)
    reach = 1.6 * farthest if inside >= steps[-1] else 1.2 * inside
    steps, fields = around(reach, _STEPS)
    ax = axes_or_new(ax, 4, 4)
    _, rings = np.unique(np.round(np.hypot(*points.T) / reach, 6), return_inverse=True)
    colors = palette(int(rings.max()) + 1)
    for field, ring in zip(fields, rings, strict=True):
        if field.max() > level:
            ax.contourf(steps, steps, field, [level, np.inf], colors=colors[ring], alpha=0.3)
        if field.max() > level > field.min():
            ax.contour(steps, steps, field, [level], colors=colors[ring], linewidths=0.8)
    ax.scatter(points[:, 0], points[:, 1], s=3, color=INK, linewidths=0, zorder=3)
    ax.axhline(0, color=RULE, linewidth=0.6, zorder=0)
    ax.axvline(0, color=RULE, linewidth=0.6, zorder=0)
    ax.set_aspect("equal")
    tidy(ax, "feature 1", "feature 2")
    set_title(ax, f"{measure} ≥ {level:g}")
    return ax


def _centers(centers: Any) -> Floats:
    if centers is None:
        # No centre lies on an axis, where a ratio says nothing of the other feature.
        rings = np.outer([1, 2, 4], np.exp(1j * np.radians(np.arange(15, 360, 30)))).ravel()
        return np.column_stack([rings.real, rings.imag])
    try:
        points = np.array(centers, dtype=np.float64, ndmin=2)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.shape[1:] != (2,) or not len(points) or not np.isfinite(points).all():
        raise SimnetError("centers must be rows of two finite numbers, such as [(1, 1), (4, 2)].")
    return points
