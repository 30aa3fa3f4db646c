"""The intervals, the ties and the p-value. The benchmarks run the simulations at full size."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.evaluation import modularity, separation
from simnet.study.compare.design import Design
from simnet.study.compare.jackknife import estimate_modularity, estimate_separation
from simnet.study.compare.shuffles import Shuffles, p_value
from tests.benchmarks import bench_compare as simulation
from tests.benchmarks import bench_verdicts as verdicts
from tests.benchmarks.bench_compare import QUICK, SAMPLES, batches, blobs

USUAL = {"normalizations": "standard", "similarities": "euclidean"}


@pytest.mark.parametrize("within", [False, True])
@pytest.mark.parametrize("categories", [3, 300])
def test_shuffled_scores_are_those_of_the_shuffled_labels(within, categories):
    rng, count = np.random.default_rng(0), 700
    units, strata = rng.integers(500, size=count), rng.integers(3, size=count) * within
    labels = (units % categories).astype(object)
    labels[:9] = None
    network = sn.build_network(rng.random((count, 2)), sparsifier="mutual-knn:3", group=units)
    adjacency = network.adjacency.multiply(strata[:, None] == strata).tocsr()
    adjacency.eliminate_zeros()
    design = Design.of(labels, units, strata)
    shuffles = Shuffles.of(design, 8, seed=0)
    dealt = np.where(design.labelled, shuffles.codes.T.astype(int), -1)
    np.testing.assert_array_equal(dealt[0], design.codes)
    score = design.separation if within else separation
    for fast, slow in ((shuffles.separation, score), (shuffles.modularity, modularity)):
        np.testing.assert_allclose(
            fast(design.links(adjacency)), [slow(adjacency, c) for c in dealt], atol=1e-7
        )


def shuffled(labels, units, strata=None):
    return pd.DataFrame(Shuffles.of(Design.of(labels, units, strata), 30, seed=0).codes)


def test_shuffles_move_whole_units_inside_their_strata():
    units = np.repeat(np.arange(24), np.tile([2, 3], 12))
    codes = shuffled(units % 3 == 0, units, units // 12)
    assert (codes.groupby(units).nunique() == 1).all(axis=None)
    assert (codes.groupby(units).first().groupby(np.arange(24) // 12).sum() == 4).all(axis=None)
    assert len(codes.T.drop_duplicates()) > 25


def test_a_unit_that_spans_strata_keeps_one_category():
    units, strata = np.tile(np.arange(12), 2), np.repeat([0, 1], 12)
    codes = shuffled(units % 2, units, strata)
    assert (codes.groupby(units).nunique() == 1).all(axis=None)
    assert len(codes.T.drop_duplicates()) > 25


def test_pairs_are_shuffled_inside_each_subject():
    units = np.repeat(np.arange(12), 2)
    codes = shuffled(np.arange(24) % 2, units)
    assert (codes.groupby(units).sum() == 1).all(axis=None)
    assert len(codes.T.drop_duplicates()) > 25


def test_the_p_value_takes_the_best_of_each_shuffle():
    assert p_value([np.array([0.5, 0.1, 0.5, 0.2]), np.array([0.3, 0.6, 0.1, 0.2])]) == 3 / 4


@pytest.mark.parametrize(
    ("estimate", "score", "sparsifier"),
    [(estimate_separation, separation, "knn:15"), (estimate_modularity, modularity, "complete")],
)
@pytest.mark.parametrize("replicates", [1, 3])
def test_effects_are_those_of_leaving_each_unit_out(estimate, score, sparsifier, replicates):
    sample = blobs(np.random.default_rng(0), (40, 60), replicates=replicates)
    adjacency = sn.build_network(**sample, **{"sparsifier": sparsifier}).adjacency
    labels = sample["labels"]
    design = Design.of(labels, sample.get("group"), None)
    without = pd.Series(
        [score(adjacency, np.where(design.units == unit, -1, labels)) for unit in range(100)]
    )
    expected = without.groupby(design.kinds).transform("mean") - without
    effects = estimate(adjacency, design).effects
    assert np.linalg.norm(effects - expected) < 0.05 * np.linalg.norm(expected)


@pytest.mark.parametrize("name", ["overlapping", "4 categories of 6", "20 sets of 8 replicates"])
def test_intervals_cover_without_being_needlessly_wide(name):
    covered, width = simulation.coverage(SAMPLES[name], 60)
    assert covered >= 0.9
    assert width < 1.5


def test_perfect_separation_of_a_few_rows_is_not_certain():
    samples = (blobs(np.random.default_rng(0), (size, size), shift=50) for size in (8, 200))
    few, many = (sn.compare(**sample, **USUAL, **QUICK).table.loc[0] for sample in samples)
    assert few["separation"] == few["high"] == many["separation"] == 1
    assert few["low"] < 0.7 < 0.95 < many["low"] < 1


def test_equally_good_choices_are_tied_with_a_lucky_winner():
    assert simulation.true_ties(100, 10, runs=6) >= 0.9


@pytest.mark.parametrize(
    "sample",
    [
        lambda rng: verdicts.plain(rng) | USUAL | {"normalizations": ["none", "total"]},
        lambda rng: verdicts.replicates(rng) | USUAL,
        partial(verdicts.wide_noise, width=200),
    ],
    ids=["plain", "replicates", "relevance"],
)
def test_labels_that_mean_nothing_are_seldom_significant(sample):
    assert verdicts.false_alarms(sample, 20, permutations=39) <= 0.15


def test_a_batch_effect_is_not_taken_for_the_label_within_batches():
    sample = batches(np.random.default_rng(0))
    sample["data"] = np.random.default_rng(1).normal(size=(160, 4)) + 9 * sample["within"][:, None]
    inside = sn.compare(**sample, **USUAL, communities="none")
    pooled = sn.compare(**sample | {"within": None, "group": "none"}, **USUAL, communities="none")
    assert pooled.p_value < 0.01 < 0.05 < inside.p_value
    assert inside.table["low"][0] < 0 < inside.table["high"][0]


def test_the_winner_holds_on_rows_that_it_has_not_seen(shared):
    tables = map(simulation.read, ["spambase", "vehicle"])
    assert np.mean([verdicts.on_unseen_rows(t, 300, 0, with_nca=False)[0] for t in tables]) > 0.04
