"""PERMANOVA, dispersion and the features, against scikit-bio, SciPy and the equations."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import f_oneway

import simnet as sn
from tests.benchmarks.bench_compare import QUICK, batches, blobs


@pytest.mark.parametrize(
    ("own", "theirs", "width"),
    [
        ("euclidean", "euclidean", 4),
        ("euclidean:d=3", "euclidean", 40),
        ("bray-curtis", "braycurtis", 4),
        ("manhattan", "cityblock", 4),
        ("pearson:d=3", "correlation", 4),
    ],
)
def test_f_and_r_squared_are_those_of_scikit_bio(own, theirs, width):
    distance = pytest.importorskip("skbio.stats.distance")
    sample = blobs(np.random.default_rng(0), (12, 20, 28), shift=0.5, width=width)
    values, labels = np.exp(sample["data"] / 2), sample["labels"]
    found = sn.compare(values, labels, "none", own, communities="none").permanova.loc["best"]
    expected = distance.permanova(distance.DistanceMatrix(pdist(values, theirs)), labels, seed=0)
    f = expected["test statistic"]
    assert found["f"] == pytest.approx(f, rel=1e-10)
    assert found["r_squared"] == pytest.approx(2 * f / (2 * f + 57), rel=1e-10)
    assert found["p_value"] == pytest.approx(expected["p-value"], abs=0.06)


@pytest.mark.parametrize("width", [3, 50])
def test_dispersion_is_the_anova_of_the_distances_to_the_centres(width):
    labels = np.repeat([0, 1], [15, 45])
    values = np.random.default_rng(0).normal(size=(60, width)) * (1 + labels[:, None])
    reaches = [
        np.linalg.norm(own - own.mean(axis=0), axis=1) * np.sqrt(len(own) / (len(own) - 1))
        for own in (values[:15], values[15:])
    ]
    found = sn.compare(values, labels, "none", "euclidean", **QUICK).permanova.loc["best"]
    assert found["dispersion_f"] == pytest.approx(f_oneway(*reaches).statistic)
    assert found["dispersion_p_value"] == 0.05


@pytest.mark.parametrize(("own", "theirs"), [("euclidean",) * 2, ("manhattan", "cityblock")])
def test_with_strata_the_sums_of_squares_are_taken_inside_each(own, theirs):
    sample = batches(np.random.default_rng(0))
    squares = squareform(pdist(sample["data"], theirs)) ** 2

    def inside(codes):
        return sum(squares[codes == c][:, codes == c].mean(axis=1).sum() / 2 for c in set(codes))

    total, within = inside(sample["within"]), inside(2 * sample["within"] + sample["labels"])
    found = sn.compare(**sample, normalizations="none", similarities=own, **QUICK).permanova
    assert found["f"]["best"] == pytest.approx((total - within) / 2 / (within / 156))


def test_replicates_are_shuffled_whole():
    sample = blobs(np.random.default_rng(0), (8, 8), shift=0, replicates=10)
    grid = {"normalizations": "standard", "similarities": "manhattan", "communities": "none"}
    units, rows = (sn.compare(**sample | own, **grid) for own in ({}, {"group": "none"}))
    assert rows.permanova["p_value"]["best"] < 0.01 < 0.05 < units.permanova["p_value"]["best"]
    assert rows.features["p_value"].min() < 0.01 < 0.05 < units.features["p_value"].min()


def test_features_are_ranked_and_their_p_values_allow_for_their_number():
    sample = blobs(np.random.default_rng(0), (30, 30), shift=2, width=200)
    grid = {"normalizations": "standard", "similarities": "euclidean", "communities": "none"}
    features = sn.compare(**sample, **grid).features
    f = f_oneway(sample["data"][:30], sample["data"][30:]).statistic
    shares = pd.Series(f / (f + 58)).add_prefix("x")[features.index]
    np.testing.assert_allclose(features["eta_squared"], shares)
    np.testing.assert_allclose(features["weight"], shares / np.sqrt(np.mean(shares**2)))
    assert features["highest_in"][features["p_value"] < 0.005].to_dict() == {"x0": 0, "x1": 1}
