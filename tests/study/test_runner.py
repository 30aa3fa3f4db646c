"""The runner visits each distinct cell once, and gives one answer wherever it runs."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.build.normalized import Normalized
from simnet.engine import Engine
from simnet.sparsification import KNN
from simnet.study.grid import MethodGrid
from simnet.study.networks import Builder, Recipe
from simnet.study.runner import run_grid
from tests.benchmarks.bench_compare import blobs
from tests.helpers import assert_emptied


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_each_normalization_and_each_distinct_cell_is_computed_once(monkeypatch, n_jobs):
    table, fits, visits, fit = sn.datasets.wine(), [], [], Normalized.of
    monkeypatch.setattr(Normalized, "of", lambda t, m, missing: fits.append(m) or fit(t, m))
    grid = MethodGrid.of(table)

    def work(spaces, sparsifiers):
        methods = spaces.network(KNN(1)).methods
        visits.append(cell := (methods["normalization"], methods["similarity"]))
        return {sparsifier: (cell, sparsifier.k) for sparsifier in sparsifiers}

    builder = Builder(table, Recipe("median"), grid, Engine(n_jobs=n_jobs))
    assert run_grid(builder, [KNN(1), KNN(2)], work, "Testing") == {
        (cell, KNN(k)): (tuple(map(str, first)), k)
        for cell, first in grid.cells.items()
        for k in (1, 2)
    }
    assert len(visits) == len(set(visits)) == 25
    assert len(fits) == len(set(fits)) == 9


def test_a_cluster_gives_the_same_study(client):
    sample = blobs(np.random.default_rng(0), (9, 9), shift=0.6, replicates=3)
    axes = {"normalizations": ["standard", "minmax"], "similarities": ["bray-curtis", "euclidean"]}
    here, there = (sn.compare(**sample, **axes, client=where) for where in (None, client))
    pd.testing.assert_frame_equal(here.table, there.table)
    pd.testing.assert_frame_equal(here.skipped, there.skipped)
    assert (here.verdict, len(here.skipped)) == (there.verdict, 1)
    assert_emptied(client)


def test_an_error_leaves_nothing_on_the_cluster(client):
    table = sn.datasets.wine()
    builder = Builder(table, Recipe("median"), MethodGrid.of(table, "spn"), Engine(client=client))
    with pytest.raises(ZeroDivisionError):
        run_grid(builder, [KNN(1)], lambda spaces, sparsifiers: 1 / 0, "Testing")
    assert_emptied(client)
