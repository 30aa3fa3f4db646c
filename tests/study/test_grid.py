"""The grid merges only what is equal, and the runner gives one answer wherever it runs."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.build.normalized import Normalized
from simnet.engine import Engine
from simnet.sparsification import KNN
from simnet.study.grid import DEFAULT_NORMALIZATIONS, MethodGrid
from simnet.study.networks import Builder, Recipe
from simnet.study.runner import run_grid
from simnet.tables import as_table
from tests.benchmarks.bench_compare import blobs
from tests.helpers import assert_emptied


@pytest.mark.parametrize(("offset", "distinct"), [(0, 27), (9, 25)])
def test_merged_cells_have_the_same_similarities(offset, distinct):
    table = as_table(np.random.default_rng(0).normal(size=(30, 4)) + offset)
    assert len(MethodGrid.of(table).distinct) == distinct
    normalizations = [*DEFAULT_NORMALIZATIONS, "total+spn", "standard+jpn", "standard+spn"]
    similarities = ["jaccard:2", "coincidence:d=2,e=0", "canberra", "manhattan", "euclidean"]
    for cell, first in MethodGrid.of(
        table, normalizations, [*similarities, "modified-jaccard"]
    ).cells.items():
        if cell != first:
            own, merged = (
                sn.similarity_matrix(sn.normalize(table, n), s) for n, s in (cell, first)
            )
            np.testing.assert_allclose(own, merged, atol=1e-12)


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


def test_choices_with_one_graph_keep_their_rows():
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
    builder = Builder(table, Recipe("median"), MethodGrid.of(table, "spn"), Engine(client=client))
    with pytest.raises(ZeroDivisionError):
        run_grid(builder, [KNN(1)], lambda spaces, sparsifiers: 1 / 0, "Testing")
    assert_emptied(client)
