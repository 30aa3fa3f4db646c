"""The frame of a network's picture, which outliers must not take for themselves."""

import numpy as np

from simnet.core.types import Floats

# The bulk is all but this share of the nodes on each side. Those get this share of its length.
_OUTER, _RIM = 0.03, 0.2
# Nodes are moved only if the others then come out this much larger.
_LEAST_GAIN = 1.15
_MOST_STRETCH, _PAGE_SHAPE = 6, 1.4


def drawn_in(points: Floats, stretch: float = 1) -> tuple[Floats, int]:
    """Bring outlying nodes nearer to the bulk, and count them. No other node moves.

    Only the longest empty stretches are shortened, so a far-off community keeps its shape, and all
    nodes keep their order from left to right and from top to bottom. Lengths count as they
    are drawn, with y multiplied by ``stretch``.
    """
    outer = round(_OUTER * len(points))
    if not outer:
        return points, 0
    order = np.argsort(points, axis=0, kind="stable")
    scale = np.array([1, stretch])
    rim = _RIM * (_bulk(points) * scale).max()
    moved = points.copy()
    for axis in (0, 1) if rim else ():
        for outward in (order[outer::-1, axis], order[-1 - outer :, axis]):
            steps = np.diff(points[outward, axis])
            saved = steps - np.sign(steps) * _capped(np.abs(steps), rim / scale[axis])
            moved[outward[1:], axis] -= np.cumsum(saved)
    before, after = (
        (np.ptp(one, axis=0) * scale / (_PAGE_SHAPE, 1)).max() for one in (points, moved)
    )
    if before <= _LEAST_GAIN * after:
        return points, 0
    return moved, int(np.count_nonzero((moved != points).any(axis=1)))


def _bulk(points: Floats) -> Floats:
    """The width and the height of the bulk."""
    ranked, outer = np.sort(points, axis=0), round(_OUTER * len(points))
    return np.asarray(ranked[-1 - outer] - ranked[outer])


def _capped(lengths: Floats, total: float) -> Floats:
    """Cut the longest lengths to one size, so that all add up to no more than ``total``."""
    rising = np.sort(lengths)
    caps = (total - np.cumsum(rising) + rising) / np.arange(len(rising), 0, -1)
    return np.asarray(np.minimum(lengths, caps[caps < rising][:1].min(initial=np.inf)))


def stretch_for_names(points: Floats) -> float:
    """The factor on y that opens a thin layout out, to leave room beside each node; 1 if none."""
    width, height = _bulk(points)
    if not (width and height):
        return 1
    stretch = float(np.clip(width / height / _PAGE_SHAPE, 1, _MOST_STRETCH))
    return round(stretch, 1) if stretch > _PAGE_SHAPE else 1


def limits(points: Floats, margin: float, square: bool, stretch: float = 1) -> Floats:
    """The lowest and the highest corner of a box around the points that is never a sliver."""
    if not len(points):
        return np.array([[0.0, 0], [1, 1]])
    scale = np.array([1, stretch])
    low, high = points.min(axis=0) * scale, points.max(axis=0) * scale
    longest = (high - low).max() or 1
    reach = np.maximum(high - low, longest if square else longest / 4) / 2 + margin * longest
    return np.asarray(((low + high) / 2 + np.outer([-1, 1], reach)) / scale)
