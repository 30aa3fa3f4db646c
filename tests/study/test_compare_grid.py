"""The grid merges only what is equal, and the runner gives one answer wherever it runs."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.build.normalized import Normalized
from simnet.engine import Engine
from simnet.study.grid import DEFAULT_NORMALIZATIONS, Grid, run_grid
from simnet.tables import as_table
from tests.benchmarks.bench_compare import blobs
from tests.helpers import assert_emptied


@pytest.mark.parametrize(("offset", "distinct"), [(0, 27), (9, 25)])
def test_merged_cells_have_the_same_similarities(offset, distinct):
    table = as_table(np.random.default_rng(0).normal(size=(30, 4)) + offset)
    assert len(Grid.of(table).distinct) == distinct
    normalizations = [*DEFAULT_NORMALIZATIONS, "total+spn", "standard+jpn", "standard+spn"]
    similarities = ["jaccard:2", "coincidence:d=2,e=0", "canberra", "manhattan", "euclidean"]
    for cell, first in Grid.of(
        table, normalizations, [*similarities, "modified-jaccard"]
    ).cells.items():
        if cell != first:
            own, twin = (sn.similarity_matrix(sn.normalize(table, n), s) for n, s in (cell, first))
            np.testing.assert_allclose(own, twin, atol=1e-12)


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_each_normalization_and_each_distinct_cell_is_computed_once(monkeypatch, n_jobs):
    table, fits, visits, fit = sn.datasets.wine(), [], [], Normalized.of
    monkeypatch.setattr(Normalized, "of", lambda t, m, missing: fits.append(m) or fit(t, m))
    grid = Grid.of(table)
    results = run_grid(
        table, grid, lambda _, cell: visits.append(cell) or cell, Engine(n_jobs=n_jobs)
    )
    assert results == grid.cells
    assert len(visits) == len(set(visits)) == 25
    assert len(fits) == len(set(fits)) == 9


def test_twins_keep_their_rows():
    study = sn.compare(sn.datasets.wine(), None, ["none", "spn"], "modified-jaccard")
    assert study.table["same_as"].tolist() == [pd.NA, 0]
    assert study.network(1).methods["normalization"] == "spn"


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
    with pytest.raises(ZeroDivisionError):
        run_grid(table, Grid.of(table, "spn"), lambda space, cell: 1 / 0, Engine(client=client))
    assert_emptied(client)
