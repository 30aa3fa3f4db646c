"""Seeded tables of the kinds that trouble a search."""

import numpy as np

from simnet.engine import Engine, FeaturePairs
from simnet.similarity import SIMILARITIES, Precomputed

FORMULAS = [method.name for method in SIMILARITIES if not issubclass(method, Precomputed)]
#: With the parameters that change which code runs.
VARIANTS = [*FORMULAS, "minkowski:p=1", "minkowski:p=3", "minkowski:p=2.5"]


def _clustered(rng, shape):
    centres = 6 * rng.normal(size=(7, shape[1]))
    return np.exp(0.2 * (centres[rng.integers(7, size=shape[0])] + rng.normal(size=shape)))


def _outliers(rng, shape):
    values = rng.normal(size=shape)
    values[:3] *= [[1e18], [1e-18], [1e6]]
    return values


def _copies(rng, shape):
    values = rng.random(shape)
    values[rng.random(shape[0]) < 0.4] = values[0]
    values[rng.random(shape[0]) < 0.1] = 0
    return values


def _times(rng, shape):
    values = rng.random(shape)
    values[:, 0] = rng.choice([1.6e9, 1.6e9 + 86_400, 1.7e9], shape[0])
    return values


KINDS = {
    "uniform": lambda rng, shape: rng.random(shape),
    "signed": lambda rng, shape: rng.normal(size=shape),
    "clustered": _clustered,
    "skewed": lambda rng, shape: np.exp(
        6 * rng.normal(size=(shape[0], 1)) + rng.normal(size=shape)
    ),
    "offset": lambda rng, shape: 1e9 + rng.normal(size=shape),
    "outliers": _outliers,
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape),
    "times": _times,
    "ratings": lambda rng, shape: rng.integers(1, 4, shape).astype(float),
    "counts": lambda rng, shape: rng.poisson(0.15, shape).astype(float),
    "copies": _copies,
    "tiny": lambda rng, shape: 1e-200 * rng.normal(size=shape),
    "huge": lambda rng, shape: 1e200 * rng.normal(size=shape),
}


def table(kind, rows, features, similarity="", seed=0):
    values = KINDS[kind](np.random.default_rng(seed), (rows, features))
    return abs(values) if similarity == "bray-curtis" else values


def pairs_of(values, similarity, replicates=None, **options):
    return FeaturePairs(values, SIMILARITIES.parse(similarity), Engine(**options), replicates)


def assert_same_graph(first, second):
    """Equal, bit for bit."""
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(first, part), getattr(second, part))
