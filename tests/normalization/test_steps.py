"""The steps for counts and wide tables, against outside references."""

from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from simnet import SimnetError, as_table, build_network, fit_normalization, normalize
from simnet.core.matrices import as_dense
from simnet.normalization import NORMALIZATIONS, components

both_storages = pytest.mark.parametrize("storage", [np.array, csr_array])


def counts(rows, features, seed=0):
    rng = np.random.default_rng(seed)
    return rng.poisson(rng.lognormal(0, 1.5, features) * rng.uniform(1, 4, (rows, 1))).astype(float)


@both_storages
@pytest.mark.parametrize("shape", [(80, 12), (12, 80)])
@pytest.mark.parametrize("largest_square", [4096, 3])
def test_pca_equals_scikit_learns(storage, shape, largest_square, monkeypatch):
    monkeypatch.setattr(components, "_LARGEST_SQUARE", largest_square)
    monkeypatch.setattr(components, "_BLOCK_CELLS", 100)
    own, new = counts(*shape), counts(*shape, seed=1)
    expected = PCA(5, svd_solver="full").fit(own).transform(new)
    assert_allclose(
        fit_normalization(storage(own), "pca:5").apply(storage(new)).values, expected, atol=1e-8
    )


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_pca_in_any_unit_and_far_from_zero(unit, offset):
    table = counts(40, 6)
    expected = PCA(3, svd_solver="full").fit_transform(table)
    assert_allclose(normalize(table * unit + offset, "pca:3") / unit, expected, atol=1e-5)


@both_storages
@pytest.mark.parametrize(("shape", "method"), [((6, 40), "pca"), ((40, 6), "total+pca")])
def test_a_component_of_nothing_but_rounding_is_not_scaled_up(storage, shape, method):
    result = normalize(storage(counts(*shape)), f"{method}+standard")
    assert_allclose(result.std(axis=0, ddof=1), [1, 1, 1, 1, 1, 0])


def test_sparse_rows_whose_columns_are_in_another_order():
    values, names = counts(20, 8), list("abcdefgh")
    own = replace(as_table(csr_array(values)), features=names)
    mirrored = replace(own, values=csr_array(values[:, ::-1]), features=names[::-1])
    fitted = fit_normalization(own, "rarefy")
    assert_array_equal(as_dense(fitted.apply(mirrored).values), as_dense(fitted.apply(own).values))
    assert fit_normalization(own, "spn").apply(mirrored).values.has_sorted_indices


def test_a_sparse_table_whose_entries_are_out_of_order_gives_the_same_weights():
    values = counts(20, 8)
    own = as_table(csr_array(values[:, ::-1]))
    unsorted = replace(own, values=csr_array(values)[:, np.arange(8)[::-1]])
    found, expected = (build_network(t, None, "none", "jaccard").adjacency for t in (unsorted, own))
    assert_array_equal(found.toarray(), expected.toarray())


@both_storages
def test_total_and_log1p_equal_scanpys(storage):
    cells = anndata.AnnData(counts(30, 50))  # Dense, for which scanpy compiles nothing.
    result = normalize(storage(cells.X), "total:10000+log1p")
    scanpy.pp.normalize_total(cells, target_sum=1e4)
    scanpy.pp.log1p(cells)
    assert_allclose(as_dense(result), cells.X, rtol=1e-12)


@both_storages
def test_variable_finds_the_features_that_differ_between_cells_at_any_mean(storage):
    rng = np.random.default_rng(0)
    means = np.tile(np.geomspace(0.3, 30, 1000), (400, 1))
    means[:200, 10::50] *= 5
    fitted = fit_normalization(storage(rng.poisson(means)), "total:10000+log1p+variable:20")
    assert len({f"x{at}" for at in range(10, 1000, 50)} & set(fitted.features)) >= 18


def test_a_filter_keeps_a_frames_and_an_anndatas_other_parts():
    frame = pd.DataFrame(
        {"a": [0, 0, 1.5], "site": list("xxy"), "b": [2.5, 0, 3]}, index=list("pqr")
    )
    pd.testing.assert_frame_equal(normalize(frame, "prevalent:0.5"), frame[["site", "b"]])
    cells = anndata.AnnData(frame[["a", "b"]], var=pd.DataFrame({"symbol": ["A", "B"]}, list("ab")))
    assert normalize(cells, "prevalent:0.5").var["symbol"].tolist() == ["B"]


def test_rarefy_draws_without_replacement():
    # Rows must differ to be drawn differently, so the last two features trade counts.
    table = np.array([[30, at, 970 - at] for at in range(970)])
    drawn = normalize(table, "rarefy:800")[:, 0]
    expected = stats.hypergeom(1000, 30, 800)
    assert drawn.mean() == pytest.approx(expected.mean(), abs=0.25)
    assert drawn.var() == pytest.approx(expected.var(), rel=0.15)
    assert (drawn != normalize(table, "rarefy:800,seed=1")[:, 0]).any()
    assert_array_equal(normalize(csr_array(table), "rarefy:800").toarray()[:, 0], drawn)


def test_rarefy_keeps_a_shallow_new_row_whole_and_says_so(caplog):
    fitted = fit_normalization([[6, 4], [20, 9]], "rarefy")
    assert (str(fitted.method), fitted.apply([[2, 1]]).values.tolist()) == ("rarefy:10", [[2, 1]])
    assert "1 new row of under 10 counts" in caplog.text


@both_storages
def test_weights(storage):
    table = np.array([[1.0, 2, 0], [3, 0, 5]])
    assert_array_equal(
        as_dense(normalize(storage(table), "weights(x0=2;X2=0.5)")), table * [2, 1, 0.5]
    )
    assert_array_equal(as_dense(normalize(storage(table), "weights(x1=1;*=0)")), table * [0, 1, 0])


@pytest.mark.parametrize(
    "method",
    [
        "total",
        "total:10000+log1p+variable:2000+pca:50",
        "rarefy",
        "rarefy:9,seed=2",
        "prevalent:0.2",
        'spn+weights(a=2;"b (m)"=0.5)',
    ],
)
def test_method_strings_come_back(method):
    assert str(NORMALIZATIONS.parse(method)) == method


@pytest.mark.parametrize(
    ("table", "method", "message"),
    [
        ([[1, -2], [3, 4]], "rarefy", "negative values in column 'x1'"),
        ([[1.5, 2], [3, 4]], "rarefy", "fractions in column 'x0'"),
        ([[1, 2], [3, 4]], "rarefy:5", "1 row has fewer counts, down to 3"),
        ([[0, 0], [3, 4]], "rarefy", "1 row has fewer counts, down to 0"),
        ([[1, 2], [3, 4], [5, 7]], "pca:3", "3 rows and 2 features.*at most 2"),
        ([[1, 0], [0, 4]], "prevalent:0.9", "keeps no feature"),
        ([[1, 0], [0, 4]], "prevalent:10", "at most 1"),
        ([[1, 0.1], [1, 0.1], [1, 0.1]], "variable:1", "all are constant"),
        ([[1, 2], [3, 4]], "weights(x9=2)", "Unknown column 'x9'"),
        ([[1, 2], [3, 4]], "weights(x0=-1)", "weight of 'x0' must be"),
        ([[1, 2], [3, 4]], "weights(*=0)", "every feature a weight of 0"),
        ([[1, 2], [3, 4]], "weights", r"weights\(mass=2\)"),
        ([[1, 2], [3, 4]], "total:0", "above 0"),
    ],
)
def test_a_wrong_use_gets_a_clear_error(table, method, message):
    with pytest.raises(SimnetError, match=message):
        normalize(table, method)
