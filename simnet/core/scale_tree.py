"""The scales of a partition as text: a small tree of those that nest, and a line about the rest."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from simnet.core.errors import listing
from simnet.core.types import Floats, Ints

# A scale nests in a coarser one if this share of the nodes lie in their community's parent.
_NESTED = 0.9
_MOST_LINES = 16


class Level(Protocol):
    """A partition, as far as the tree needs to know it."""

    @property
    def membership(self) -> Ints: ...
    @property
    def sizes(self) -> Ints: ...
    @property
    def n_groups(self) -> int: ...
    @property
    def stability(self) -> float | None: ...
    @property
    def stabilities(self) -> Floats | None: ...


def other_scales(scales: Sequence[Level]) -> list[str]:
    """A sentence that lists the scales, if there are any."""
    counts = [f"{scale.n_groups} (stability {scale.stability:.2f})" for scale in scales]
    return [f"Other scales: {listing(counts)} communities."] if counts else []


def tree_lines(scales: Sequence[Level]) -> list[str]:
    """Draw the first scale, and each later one that nests with those drawn and leaves room."""
    levels = list(scales[:1])
    for scale in scales[1:]:
        wider = sorted([*levels, scale], key=lambda level: level.n_groups)
        small = sum(level.n_groups for level in wider) <= _MOST_LINES
        if small and all(_nests(coarse, fine) for coarse, fine in pairwise(wider)):
            levels = wider
    overlaps = [_overlaps(coarse, fine) for coarse, fine in pairwise(levels)]
    roots = np.flatnonzero(levels[0].sizes > 1)
    lines = list(_branches(levels, overlaps, roots[:_MOST_LINES], levels[0].sizes, ""))
    hidden = len(roots) - _MOST_LINES
    return [*lines, f"... and {hidden:,} smaller"] if hidden > 0 else lines


def nested_lines(scales: Sequence[Level]) -> list[str]:
    """The same, or nothing where the first scale would stand alone."""
    lines = tree_lines(scales)
    return lines if any(line.startswith(("|  ", " ")) for line in lines) else []


def _overlaps(coarse: Level, fine: Level) -> Ints:
    """The nodes in each community of ``fine`` (rows) and of ``coarse``, lone nodes aside."""
    both = (fine.sizes[fine.membership] > 1) & (coarse.sizes[coarse.membership] > 1)
    ends = fine.membership[both], coarse.membership[both]
    counts: Ints = csr_array(
        (np.ones(both.sum(), int), ends), (fine.n_groups, max(coarse.n_groups, 1))
    ).toarray()
    return counts


def _nests(coarse: Level, fine: Level) -> bool:
    counts = _overlaps(coarse, fine)
    inside = counts.max(axis=1).sum() >= _NESTED * counts.sum()
    return bool(inside and coarse.n_groups < fine.n_groups)


def _branches(
    levels: list[Level], overlaps: list[Ints], communities: Ints, in_parent: Ints, indent: str
) -> Iterator[str]:
    """A community hangs under the one that holds most of it, and ``in_parent`` says how much."""
    level = levels[0]
    for community in communities:
        last = community == communities[-1]
        text = f"{community} of {level.n_groups}: size {level.sizes[community]:,}"
        if outside := level.sizes[community] - in_parent[community]:
            text += f" ({outside:,} outside its parent)"
        if level.stabilities is not None:
            text += f", stability {level.stabilities[community]:.2f}"
        yield f"{indent}{'`' if last else '|'}-- {text}"
        if overlaps:
            below = indent + ("    " if last else "|   ")
            children = np.flatnonzero(overlaps[0].argmax(axis=1) == community)
            yield from _branches(
                levels[1:], overlaps[1:], children, overlaps[0][:, community], below
            )
