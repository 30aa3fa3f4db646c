"""Null samples keep what a table is, and lose its communities."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from simnet.study.discover.null import null_sampler


def null_of(values):
    rng = np.random.default_rng(1)
    return null_sampler(values, rng)(rng)


def test_percentages_keep_their_total_beside_another_column():
    rng = np.random.default_rng(0)
    values = np.column_stack([100 * rng.dirichlet([4, 4, 4], 300), rng.normal(size=300)])
    assert np.median(np.abs(null_of(values)[:, :3].sum(axis=1) - 100)) < 1e-9


def test_ratings_stay_whole_and_keep_their_correlation():
    rng = np.random.default_rng(0)
    values = np.clip(np.round(rng.normal(size=(2000, 1)) + 0.6 * rng.normal(size=(2000, 2))), -1, 1)
    null = null_of(values)
    assert set(null.ravel()) == {-1, 0, 1}
    assert spearmanr(null).statistic == pytest.approx(spearmanr(values).statistic, abs=0.03)


def test_a_valley_in_one_column_closes():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 2)) + np.outer(np.arange(400) % 2, [30, 0])
    assert np.diff(np.sort(values[:, 0])).max() > 20
    assert np.diff(np.sort(null_of(values)[:, 0])[20:-20]).max() < 1
