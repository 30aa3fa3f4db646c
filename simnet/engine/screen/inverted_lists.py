"""Inverted lists: the rows sorted into sets of nearby ones, each around a k-means centre.

A wide table is searched list against list, and the approximate search visits only the nearest.
"""

from typing import NamedTuple

import numpy as np

from simnet.core.types import Array, Ints
from simnet.engine.compiling import kernel_with_free_sums
from simnet.engine.workers import Workers

_SAMPLE_PER_LIST, _LLOYD_STEPS, _SCORED_AT_ONCE = 16, 3, 512
# Sizes within this factor can share a step when they are rounded to bytes.
_ONE_SCALE, _FEWEST_OF_ONE_SCALE = 3, 64


class InvertedLists(NamedTuple):
    """List i holds the rows ``starts[i]:starts[i + 1]``."""

    starts: Ints
    centres: Array


def centre_scores(shape: Array, centres: Array) -> Array:
    """For each row, values that rank the centres as their Euclidean distances do."""
    scores = np.empty((len(shape), len(centres)), np.float32)
    _centre_scores(shape, np.ascontiguousarray(centres.T), np.square(centres).sum(axis=1), scores)
    return scores


@kernel_with_free_sums
def _centre_scores(shape: Array, by_feature: Array, squares: Array, scores: Array) -> None:
    width = len(by_feature)
    for row in range(len(shape)):
        out, x = scores[row], shape[row]
        for centre in range(len(out)):
            out[centre] = squares[centre] * np.float32(0.5)
        for feature in range(0, width - 3, 4):
            a, b, c, d = x[feature], x[feature + 1], x[feature + 2], x[feature + 3]
            p, q = by_feature[feature], by_feature[feature + 1]
            r, s = by_feature[feature + 2], by_feature[feature + 3]
            for centre in range(len(out)):
                out[centre] -= a * p[centre] + b * q[centre] + c * r[centre] + d * s[centre]
        for feature in range(width // 4 * 4, width):
            for centre in range(len(out)):
                out[centre] -= x[feature] * by_feature[feature, centre]


def inverted_lists(
    shape: Array,
    sizes: Array,
    width: int,
    count: int,
    largest: int,
    of_one_scale: bool,
    workers: Workers,
) -> tuple[InvertedLists, Ints]:
    """Return lists of at most ``largest`` rows, and the rows' order.

    Each list ascends in size, since a scan tests rows of like sizes together. With
    ``of_one_scale``, it also ends where the sizes have grown a few times over.
    """
    centres, order = np.zeros((1, width), np.float32), np.argsort(sizes).astype(np.int32)
    nearest: Ints = np.zeros(len(shape), np.uint16)
    if count > 1:
        centres = _k_means(shape, width, count, workers)
        nearest = _nearest_centres(shape, centres, workers)
        order = order[np.argsort(nearest[order], kind="stable")]
    ascending, starts, start = sizes[order], [], 0
    for end in np.cumsum(np.bincount(nearest)).tolist():
        while start < end:
            stop = end
            if of_one_scale and end - start > 2 * _FEWEST_OF_ONE_SCALE:
                later = ascending[start + _FEWEST_OF_ONE_SCALE : end]
                stop = end - len(later) + int(np.searchsorted(later, _ONE_SCALE * later[0]))
            pieces = -(-(stop - start) // largest)
            starts += [start + (stop - start) * piece // pieces for piece in range(pieces)]
            start = stop
    return InvertedLists(np.array([*starts, len(shape)]), centres[nearest[order[starts]]]), order


def _k_means(shape: Array, width: int, count: int, workers: Workers) -> Array:
    """Centres from a few steps on a sample."""
    chosen = np.random.default_rng(0).permutation(len(shape))[: count * _SAMPLE_PER_LIST]
    sample = np.ascontiguousarray(shape[chosen, :width])
    centres = _spread_out(sample, count)
    for _ in range(_LLOYD_STEPS):
        nearest = _nearest_centres(sample, centres, workers)
        order, sizes = np.argsort(nearest), np.bincount(nearest)
        sizes = sizes[sizes > 0]
        sums = np.add.reduceat(sample[order], np.cumsum(sizes) - sizes)
        centres = (sums / sizes[:, None]).astype(np.float32)
    return centres


def _spread_out(sample: Array, count: int) -> Array:
    """Start from random rows, then add the farthest, so that no separate cluster is missed."""
    added = min(count // 2, 64)
    chosen, squares = list(range(count - added)), np.square(sample).sum(axis=1)
    apart = centre_scores(sample, sample[chosen]).min(axis=1) + squares / 2
    by_feature, scores = np.ascontiguousarray(sample.T), np.empty((1, len(sample)), np.float32)
    for _ in range(added):
        row = int(apart.argmax())
        chosen += [row]
        _centre_scores(sample[row : row + 1], by_feature, squares, scores)
        apart = np.minimum(apart, scores[0] + squares[row] / 2)
    centres: Array = sample[chosen]
    return centres


def _nearest_centres(shape: Array, centres: Array, workers: Workers) -> Ints:
    by_feature, squares = np.ascontiguousarray(centres.T), np.square(centres).sum(axis=1)
    nearest = np.empty(len(shape), np.uint16)

    def find(start: int, stop: int) -> None:
        scores = np.empty((min(stop - start, _SCORED_AT_ONCE), len(centres)), np.float32)
        for first in range(start, stop, len(scores)):
            some = shape[first : min(first + len(scores), stop)]
            _centre_scores(some, by_feature, squares, scores)
            nearest[first : first + len(some)] = scores[: len(some)].argmin(axis=1)

    workers.over_rows(find, len(shape), centres.size / 32 + len(centres))
    return nearest
