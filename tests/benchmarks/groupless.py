"""Tables without communities, of ten kinds, in shapes drawn at random."""

import numpy as np


def correlated(rng, rows, width):
    factors = rng.integers(1, 4)
    shared = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, width))
    return rng.uniform(0, 1.5) * shared + rng.normal(size=(rows, width))


def heavy_tailed(rng, rows, width):
    return correlated(rng, rows, width) / np.sqrt(rng.chisquare(3, (rows, 1)))


def percentages(rng, rows, width):
    parts = rng.choice([3, 3, width + 1])
    return (100 * rng.dirichlet(np.full(parts, rng.choice([1, 1, 4])), rows)).round(2)


def sizes(rng, rows, width):
    size = rng.lognormal(0, rng.uniform(0.2, 1), (rows, 1))
    return size * rng.uniform(1, 50, width) * rng.lognormal(0, 0.05, (rows, width))


def counts(rng, rows, width):
    taxa = 15 * width
    means = np.exp(rng.normal(0, 2, taxa) + rng.uniform(0, 0.5) * correlated(rng, rows, taxa))
    means *= rng.gamma(rng.choice([0.7, 3, 1000]), size=means.shape)
    depths = rng.lognormal(rng.uniform(5, 9), 0.8, (rows, 1))
    return rng.poisson(depths * means / means.sum(axis=1, keepdims=True))


def ratings(rng, rows, width):
    answers = correlated(rng, rows, width + 2)
    return np.clip(np.round(3 + 1.2 * answers / answers.std(axis=0)), 1, 5)


def with_missing_values(rng, rows, width):
    values = correlated(rng, rows, width + 1) + 10
    return np.where(rng.random(values.shape) < 0.1, np.nan, values)


KINDS = {
    "gaussian": correlated,
    "uniform": lambda rng, rows, width: rng.random((rows, width)),
    "log-normal": lambda rng, rows, width: np.exp(0.6 * correlated(rng, rows, width)),
    "heavy-tailed": heavy_tailed,
    "percentages": percentages,
    "sizes": sizes,
    "counts": counts,
    "ratings": ratings,
    "wide": lambda rng, rows, width: correlated(rng, min(rows, 100), 60 * width),
    "missing values": with_missing_values,
}


def groupless(kind, seed):
    rng = np.random.default_rng([list(KINDS).index(kind), seed])
    rows, width = rng.choice([60, 150, 300, 500]), rng.choice([2, 3, 4, 6, 10, 20])
    return KINDS[kind](rng, rows, width).astype(float)
