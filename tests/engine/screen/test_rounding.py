"""The bound on bytes holds, is tight enough to rule pairs out, and is summed rightly."""

import numba
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from simnet.engine.screen import sieve
from simnet.engine.screen.rounding import fit_frame, rounded
from simnet.engine.screen.simd import LANES
from simnet.similarity import screens
from tests.engine.tables import table


def lower_bounds(queries, rows):
    """The docstring's bound on the L1 distance from each query to each row."""
    (low, high, origin), scale = fit_frame(rows, rows.shape[1], 1)
    round_all = np.vectorize(rounded, otypes="fff")
    (x, x_left, outside), (y, y_left, _) = (
        round_all(part, low, high, origin, scale) for part in (queries, rows)
    )
    steps = cdist(x, y, "cityblock") - abs(x_left).sum(axis=1)[:, None] - abs(y_left).sum(axis=1)
    return abs(outside).sum(axis=1)[:, None] + steps / scale


@pytest.mark.parametrize("kind", ["uniform", "signed", "heavy tails", "outliers", "ratings"])
def test_the_bound_holds_and_outliers_do_not_spoil_it(kind):
    values = table(kind, 500, 13).astype(np.float32)
    queries, rows = values[-50:], values[1:-50]
    true, bounds = cdist(queries, rows, "cityblock"), lower_bounds(queries, rows)
    assert (bounds <= true * (1 + 1e-4)).all()
    assert (bounds <= np.sort(true, axis=1)[:, [5]]).mean() < 0.5


@pytest.mark.parametrize("power", [None, 0, 0.2, 1, 8])
def test_no_pair_within_a_limit_is_out_of_reach(power):
    rng = np.random.default_rng(0)
    screening = screens.proportional_screening(np.ones((1, 4)), power)
    for _ in range(2000):
        x, y = np.float32(np.exp(rng.choice([1e-6, 0.1, 9]) * rng.normal(size=2))).tolist()
        shared = min(x, y) * (1 - rng.random() ** rng.choice([1, 20]))
        jaccard, inside = shared / (x + y - shared), shared / min(x, y)
        limit = 1 - inside if power is None else 1 - jaccard * inside**power
        sizes = np.float32([x, y * rng.choice([1, 0.7]), y * rng.choice([1, 1.4])])
        reach = screening.screen.reach(np.float32(limit), *sizes, screening.rounded_constants)
        assert x + y - 2 * shared <= reach * (1 + 2**-13) + 1e-15 * (x + y)


def test_the_portable_sums(monkeypatch):
    """The code for processors other than x86, which compiles on any."""
    monkeypatch.setattr(sieve, "_IS_X86", False)
    sift, rng = sieve._sieve(1, True), np.random.default_rng(0)
    rows, queries = (
        rng.integers(256, size=(n, 24), dtype=np.uint8) for n in (LANES, sieve.QUERIES)
    )
    sums = cdist(queries, rows, "cityblock")
    bars = np.median(sums, axis=1).astype(np.int32)
    packet = np.ascontiguousarray(rows.view(np.uint64).T).view(np.uint8).ravel()
    never, peak, hits = np.full(LANES, -1, np.int32), np.zeros(LANES, np.int32), np.zeros(9, int)
    call = numba.njit(lambda a, b, c, d, peak, hits: sift(a, b, c, d, 3, peak, hits, 0, 0))
    assert call(packet, (never, never), queries, (bars, bars), peak, hits) == sieve.QUERIES
    np.testing.assert_array_equal(hits[:-1, None] >> np.arange(LANES) & 1, sums <= bars[:, None])
    np.testing.assert_array_equal(peak, sums.max(axis=0))
