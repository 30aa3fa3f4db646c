"""Every route through the engine finds exactly what ranking all float64 keys finds."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from simnet.engine import LOWEST, Engine, NewPairs
from simnet.engine.exact.evaluator import Evaluator
from simnet.engine.screen.simd import LANES
from simnet.similarity import SIMILARITIES
from tests import reference
from tests.engine.tables import KINDS, VARIANTS, pairs_of, table

ROUTES = ["float64", "flat", "tree", "inverted lists", "byte lists"]
EXPONENTS = ["coincidence:d=5,e=1", "coincidence:d=1,e=1.5", "coincidence:d=0.5,e=4"]


def routes_for(similarity, values):
    """The routes that differ for this table. Where all five do, the two widths share them."""
    measure = SIMILARITIES.parse(similarity)
    screening = measure.screening(measure.prepare(values))
    if screening is None:
        return ROUTES[:1]
    if not screening.screen.norm:
        return ROUTES[:4]
    return ["float64", "tree", "byte lists"] if values.shape[1] == 2 else ROUTES[1:]


def all_keys(pairs):
    sources, targets = np.indices((pairs.count, pairs.count)).reshape(2, -1)
    keys = pairs.keys(sources, targets).reshape(pairs.count, -1)
    keys[pairs.replicates[:, None] == pairs.replicates] = -np.inf
    return keys


def best_rows(keys, k):
    rows = reference.best_first(keys)[:, :k]
    return np.where(np.take_along_axis(keys, rows, axis=1) > -np.inf, rows, -1)


def as_mask(edges, count):
    mask = np.zeros((count, count), int)
    np.add.at(mask, (edges.sources, edges.targets), 1)
    return mask


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("similarity", [*VARIANTS, *EXPONENTS, "signed-coincidence:0.8,d=2"])
def test_screens_lose_no_pair(route, similarity, kind):
    for features in (2, 13):
        values = table(kind, 300, features, similarity)
        keys = all_keys(pairs_of(values, similarity))
        expected, floor = best_rows(keys, 6), max(np.sort(keys, axis=None)[-1500], LOWEST)
        for name in routes_for(similarity, values):
            route(name)
            pairs = pairs_of(values, similarity)
            np.testing.assert_array_equal(pairs.nearest(6).rows, expected, name)
            found = as_mask(pairs.above(floor), 300)
            np.testing.assert_array_equal(found + found.T, keys >= floor, name)


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.parametrize("kind", ["clustered", "copies", "ratings"])
@pytest.mark.parametrize("similarity", ["coincidence:d=5,e=1", "interiority", "euclidean"])
def test_replicates_subsets_and_floors(route, name, kind, similarity):
    route(name)
    rng, count = np.random.default_rng(1), 700
    replicates, apart = rng.integers(40, size=count), rng.integers(3, size=count)
    pairs = pairs_of(table(kind, count, 3), similarity, replicates)
    keys = all_keys(pairs)
    np.testing.assert_array_equal(pairs.nearest(4).rows, best_rows(keys, 4))

    floors = np.sort(keys, axis=1)[np.arange(count), -rng.integers(1, 30, count)]
    floors[::7] = np.inf
    np.testing.assert_array_equal(as_mask(pairs.above(floors), count), keys >= floors[:, None])

    queries = np.flatnonzero(rng.random(count) < 0.6)
    keys[(apart[:, None] == apart) | (keys < floors[:, None])] = -np.inf
    found = pairs.top_k(9, queries, floors[queries], apart=apart)
    np.testing.assert_array_equal(found.rows, best_rows(keys, 9)[queries])


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.parametrize("kind", ["clustered", "copies", "ratings"])
@pytest.mark.parametrize("similarity", ["coincidence:d=5,e=1", "interiority"])
def test_new_rows_find_only_fitted_ones(route, name, kind, similarity):
    route(name)
    values = table(kind, 600, 3)
    keys = all_keys(pairs_of(values, similarity))
    keys[:, 400:] = -np.inf
    pairs = NewPairs(values[:400], values[400:], SIMILARITIES.parse(similarity), Engine())
    np.testing.assert_array_equal(pairs.nearest(5).rows, best_rows(keys, 5)[400:])


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.parametrize("count", [2, 3, LANES + 1, 2 * LANES + 1, 129, 257, 513])
def test_one_row_more_than_a_tile(route, name, count):
    route(name)
    values = table("signed", count, 5)
    weights = reference.allowed(reference.similarities(values, SIMILARITIES.parse("jaccard")))
    rows = pairs_of(values, "jaccard").nearest(3).rows
    expected = best_rows(np.where(weights > 0, weights, -np.inf), min(3, count - 1))
    np.testing.assert_array_equal(rows, expected)


@pytest.mark.parametrize("k", [40, 299])
@pytest.mark.parametrize("name", ROUTES)
def test_long_lists_and_wide_rows(route, name, k):
    route(name)
    pairs = pairs_of(table("clustered", 300, 301), "coincidence:d=5,e=1")
    np.testing.assert_array_equal(pairs.nearest(k).rows, best_rows(all_keys(pairs), k))


@pytest.mark.parametrize("similarity", VARIANTS)
def test_sparse_rows_give_the_bits_of_dense_ones(similarity):
    values = table("counts", 200, 40) * table("signed", 200, 40, similarity)
    values[:30] = values[0]
    dense, sparse = pairs_of(values, similarity), pairs_of(csr_array(values), similarity)
    np.testing.assert_array_equal(sparse.matrix(), dense.matrix())
    np.testing.assert_array_equal(sparse.nearest(5).rows, dense.nearest(5).rows)
    np.testing.assert_array_equal(sparse.nearest(5).keys, dense.nearest(5).keys)
    np.testing.assert_allclose(sparse.row_sums(), dense.row_sums(), rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "similarity", "features"),
    [
        *product(ROUTES, ["euclidean", "manhattan"], [1, 2, 9, 70]),
        # These have no screen, and so one route.
        *product(["tree"], ["minkowski:5", "minkowski:1.5"], [1, 2, 9]),
    ],
)
def test_largest_distance_is_exact(route, name, similarity, features):
    route(name)
    for kind in ("uniform", "clustered", "offset", "outliers", "ratings", "sphere"):
        # Up to 512 rows, all pairs are simply computed.
        values = table(kind.replace("sphere", "signed"), 600, features)
        values /= np.linalg.norm(values, axis=1, keepdims=True) if kind == "sphere" else 1
        expected = reference.distances(values, values, SIMILARITIES.parse(similarity)).max()
        fresh, searched = pairs_of(values, similarity), pairs_of(values, similarity)
        searched.nearest(3)
        assert fresh.weighing.largest == searched.weighing.largest
        # In the units of the rows as the similarity has rescaled them.
        unit = abs(SIMILARITIES.parse(similarity).prepare(values)).max() / abs(values).max()
        assert fresh.weighing.largest / unit == pytest.approx(expected, rel=3e-14)


@pytest.mark.parametrize("kind", ["clustered", "ratings", "uniform"])
def test_any_thread_count_gives_the_same_bits(kind):
    values = table(kind, 6000, 12)
    results = [pairs_of(values, "coincidence:d=5,e=1", n_jobs=jobs) for jobs in (1, 2, 7)]
    for other in results[1:]:
        np.testing.assert_array_equal(other.nearest(15).rows, results[0].nearest(15).rows)
        np.testing.assert_array_equal(other.row_sums(), results[0].row_sums())


@pytest.mark.parametrize(
    ("similarity", "values"),
    [
        ("modified-jaccard", table("offset", 900, 20)),
        ("jaccard", table("uniform", 900, 400) * (table("uniform", 900, 400, seed=1) < 0.003)),
    ],
)
def test_a_screen_that_rules_out_nothing_is_dropped(route, monkeypatch, similarity, values):
    route("inverted lists")
    keys, pairs = all_keys(pairs_of(values, similarity)), pairs_of(values, similarity)
    floor = max(np.sort(keys, axis=None)[-9000], LOWEST)
    evaluated, evaluate = [], Evaluator.pairs
    monkeypatch.setattr(Evaluator, "pairs", lambda *a: evaluated.append(len(a[1])) or evaluate(*a))
    np.testing.assert_array_equal(pairs.nearest(6).rows, best_rows(keys, 6))
    assert 2 * len(pairs.above(floor).keys) == np.count_nonzero(keys >= floor)
    assert sum(evaluated) < 60 * len(values)


@pytest.mark.parametrize("name", ["tree", "byte lists"])
@pytest.mark.parametrize("similarity", ["coincidence:d=5,e=1", "manhattan", "euclidean"])
def test_a_column_of_a_few_times_does_not_defeat_the_screen(route, monkeypatch, name, similarity):
    route(name)
    values = table("times", 1200, 3)
    values[:4, 0] = 1.8e9  # Too few to be each other's only neighbours.
    keys, pairs = all_keys(pairs_of(values, similarity)), pairs_of(values, similarity)
    floor = np.sort(keys, axis=None)[-9000]
    evaluated, evaluate = [], Evaluator.pairs
    monkeypatch.setattr(Evaluator, "pairs", lambda *a: evaluated.append(len(a[1])) or evaluate(*a))
    np.testing.assert_array_equal(pairs.nearest(6).rows, best_rows(keys, 6))
    assert 2 * len(pairs.above(floor).keys) == np.count_nonzero(keys >= floor)
    assert sum(evaluated) < 200 * len(values)  # A set has 400 rows.
    assert pairs.route == "screen"
    largest = pairs_of(values, similarity).weighing.largest
    assert pairs.weighing.largest == largest


def test_identical_rows_are_not_compared_pair_by_pair(monkeypatch):
    evaluated, pairs = [], Evaluator.pairs
    monkeypatch.setattr(Evaluator, "pairs", lambda *a: evaluated.append(len(a[1])) or pairs(*a))
    values = table("copies", 20_000, 3)
    for similarity, most in (("jaccard", 30), ("interiority", 300)):
        evaluated.clear()
        rows = pairs_of(values, similarity).nearest(10).rows
        assert sum(evaluated) < most * len(values)
        assert np.bincount(rows[rows >= 0]).max() < 150  # No row becomes a hub.
