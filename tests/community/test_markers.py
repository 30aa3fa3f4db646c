import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import simnet as sn


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_markers_are_cliffs_delta(container):
    rng = np.random.default_rng(0)
    membership = np.repeat([0, 1, 2], [50, 30, 1])
    values = rng.normal(size=(81, 2)).round() + np.outer(membership == 1, [2, 0])
    values[0, 0] = np.nan
    markers = sn.markers(container(values), sn.Partition(membership, np.arange(81)))
    inside, outside = values[50:80, 0], np.delete(values[:, 0], np.r_[0, 50:80])
    delta = 2 * stats.mannwhitneyu(inside, outside).statistic / (30 * 50) - 1
    assert markers["community"].tolist() == [0, 1]
    assert markers["feature"].tolist() == ["x0", "x0"]
    assert markers.iloc[1, 2:].tolist() == pytest.approx(
        [delta, np.median(inside), np.median(outside)]
    )


FRAME = pd.DataFrame(
    {
        "mass": [1, 2, 7, 8, 0.5],
        "half known": [1, 2, np.nan, np.nan, 3],
        "kind": ["vole", "vole", "rat", "rat", None],
    },
    index=list("abcde"),
)


@pytest.mark.parametrize("categories", ["kind", FRAME["kind"][::-1], FRAME["kind"].tolist()])
def test_rows_without_a_category_and_features_without_values_are_left_out(categories):
    markers = sn.markers(FRAME, categories, least=0).set_index("category")
    assert markers.loc["rat"].tolist() == ["mass", 1, 7.5, 1.5]
    assert markers.loc["vole"].tolist() == ["mass", -1, 1.5, 7.5]


def test_sets_of_ids_are_matched_by_id():
    markers = sn.markers(FRAME, [{"c", "d"}, {"e", "a", "b"}])
    assert markers[["community", "effect"]].values.tolist() == [[0, -1], [1, 1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs categories"),
        ({"categories": [1] * 5}, "at least two"),
        ({"categories": [{"a"}, {"z"}]}, "no such id"),
        ({"categories": "kind", "least": 2}, "least"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.markers(FRAME, **options)
