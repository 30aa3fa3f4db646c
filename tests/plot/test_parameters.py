"""Sweeps: their ranges, their table, and their curves and map."""

import numpy as np
import pytest

import simnet as sn
from tests.benchmarks.bench_compare import QUICK


@pytest.fixture(scope="module")
def study():
    axes = "spn", "jaccard:d=1..3..2", "threshold:0.32..0.98..0.06"
    return sn.compare(sn.datasets.iris()[::3], None, *axes, **QUICK)


def test_the_curves_hold_the_scores_of_each_network(study):
    ax = sn.plot.sweep_curves(study)[0]
    solid = next(line for line in ax.lines if line.get_label() == "d = 3")
    for threshold, score in solid.get_xydata():
        network = sn.build_network(study.source, None, "spn", "jaccard:3", f"threshold:{threshold}")
        is_lone = np.mean(np.diff(network.adjacency.indptr) == 0) > 0.5
        expected = np.nan if is_lone else sn.evaluate(network)["separation"]
        assert score == pytest.approx(expected, nan_ok=True)
    assert np.isnan(solid.get_ydata()).any()


def test_a_long_sweep_is_a_map_with_the_winner_ringed(study):
    ax = sn.plot.comparison(study)
    width, height = ax.figure.get_size_inches()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("threshold", "d")
    assert width < 3 * height
    column, row = ax.lines[0].get_xydata()[0].astype(int)
    scores = ax.collections[1].get_array()
    assert scores[row, column] == scores.max() == study.table["separation"][0]


@pytest.mark.parametrize(
    ("rule", "message"),
    [("knn:9..3", "rises"), ("knn:1..99999", "larger step"), ("mst", "swept no")],
)
def test_what_is_no_sweep_is_refused(rule, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.plot.sweep_map(sn.compare(sn.datasets.iris(), None, "spn", "jaccard", rule, **QUICK))
