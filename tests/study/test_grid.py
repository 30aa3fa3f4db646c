"""The grid merges only the cells that give the same graph."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.study.grid import DEFAULT_NORMALIZATIONS, MethodGrid
from simnet.tables import as_table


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


def test_choices_with_one_graph_keep_their_rows():
    study = sn.compare(sn.datasets.wine(), None, ["none", "spn"], "modified-jaccard")
    assert study.table["same_as"].tolist() == [pd.NA, 0]
    assert study.network(1).methods["normalization"] == "spn"
