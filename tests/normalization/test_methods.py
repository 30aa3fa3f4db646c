"""Reference values, outside implementations, and each method's own edges."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.sparse import csr_array, eye_array
from sklearn import preprocessing

from simnet import SimnetError, complement_code, fit_normalization, normalize
from simnet.normalization import NORMALIZATIONS

TABLE = np.random.default_rng(0).lognormal(size=(60, 4)).round(1) + 0.1
LOW, HIGH = [0, 3, 1, -10, 0.07], [255, 55, 9, 10, 0.14]
VECTORS = [[255, 42, 5, -5, 0.05], [102, 29, 7, -4, 0.14]]
CODED = [
    [1, 0.75, 0.5, 0.25, 0, 0, 0.25, 0.5, 0.75, 1],
    [0.4, 0.5, 0.75, 0.3, 1, 0.6, 0.5, 0.25, 0.7, 0],
]


def column(values, method):
    return np.ravel(normalize([[value] for value in values], method))


@pytest.mark.parametrize(
    ("method", "outside"),
    [
        ("standard", lambda x: stats.zscore(x, ddof=1)),
        ("robust", preprocessing.robust_scale),
        ("minmax", preprocessing.minmax_scale),
        ("rank", lambda x: (stats.rankdata(x, axis=0) - 0.5) / len(x)),
        ("log", lambda x: stats.zscore(np.log(x), ddof=1)),
        ("total", lambda x: preprocessing.normalize(x, "l1")),
        ("clr", lambda x: np.log(x / stats.gmean(x, axis=1, keepdims=True))),
        ("clr:2", lambda x: np.log((x + 2) / stats.gmean(x + 2, axis=1, keepdims=True))),
        ("total+standard", lambda x: stats.zscore(preprocessing.normalize(x, "l1"), ddof=1)),
    ],
)
def test_equals_outside_implementations(method, outside):
    assert_allclose(normalize(TABLE, method), outside(TABLE), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("method", "scaler"),
    [("robust", preprocessing.RobustScaler()), ("minmax", preprocessing.MinMaxScaler(clip=True))],
)
def test_new_rows_equal_scikit_learn(method, scaler):
    result = fit_normalization(TABLE[:20], method).apply(TABLE[20:]).values
    assert_allclose(result, scaler.fit(TABLE[:20]).transform(TABLE[20:]), atol=1e-12)


def test_published_values():
    assert_allclose(column([-2, 0, 3, 4], "spn"), [-1, 0, 0.84853, 1.13137], atol=5e-6)
    assert_allclose(column([-2, 0, 3, 4], "jpn"), [-0.56569, 0, 0.84853, 1.13137], atol=5e-6)
    assert_allclose(complement_code(VECTORS, LOW, HIGH), CODED, atol=1e-12)
    assert_allclose(complement_code(VECTORS[0], LOW, HIGH), CODED[0], atol=1e-12)


@pytest.mark.parametrize("method", ["standard", "minmax", "robust", "log"])
@pytest.mark.parametrize("value", [0.1, 0, -1e300])
def test_a_constant_column_is_zero(method, value):
    fitted = fit_normalization([[value]] * 3, method)
    result = fitted.apply([[value], [7]]).values
    assert not result.any()
    assert not np.signbit(result).any()


def test_a_column_is_not_constant_by_a_tolerance():
    assert_allclose(column([1, np.nextafter(1, 2)], "standard"), [-(0.5**0.5), 0.5**0.5])


def test_translations_become_scalings():
    assert_allclose(normalize(TABLE + 2, "proportional:3"), 9 * normalize(TABLE, "proportional:3"))


def test_one_column_may_span_every_magnitude():
    assert_allclose(column([1e-300, 1, 1e300], "log"), [-1, 0, 1], atol=1e-12)
    assert_allclose(column([-1e-300, 1e300], "spn"), [-1, 1])
    assert_allclose(column([1e-9, 2e-9, 3e-9, 4e-9, 1e200], "robust")[:4], [-1, -0.5, 0, 0.5])


def test_new_rows_with_an_unseen_sign_keep_the_columns_unit():
    fitted = fit_normalization([[2e-9], [2e-9]], "spn")
    assert_allclose(fitted.apply([[-4e-9], [0]]).values[:, 0], [-2, 0])


def test_new_values_are_ranked_among_the_fitted():
    fitted = fit_normalization([[1], [2], [2], [4]], "rank")
    assert_array_equal(fitted.apply([[0], [2], [3], [9]]).values[:, 0], [0, 0.5, 0.75, 1])


def test_log_keeps_the_order_of_new_values():
    result = fit_normalization([[2], [50]], "log").apply([[-9], [-1], [0], [1], [2], [3]]).values
    assert (np.diff(result[:, 0]) > 0).all()


@pytest.mark.parametrize(
    ("method", "recorded"),
    [
        ("clr", "clr:pseudocount=1"),
        ("clr:3", "clr:pseudocount=3"),
        ("total+clr", "total+clr:pseudocount=0.125"),
        ({"*": "clr"}, "columns(*=clr:pseudocount=1)"),
    ],
)
def test_the_pseudocount_is_recorded(method, recorded):
    assert str(fit_normalization([[0, 4], [2, 6]], method).method) == recorded


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("proportional", "proportional overflows in column 'mass'"),
        ("proportional:c=0", "c must be a finite number above 1"),
        ("clr", "clr .* negative values in column 'depth'"),
        ("clr:-1", "pseudocount must be"),
        ("minmax:minimum=3", "minimum is above the maximum for column 'depth'"),
        ("complement:maximum=1/2/3", "maximum has 3 values for 2 columns"),
        ("standart", "Did you mean 'standard'"),
    ],
)
def test_a_method_that_does_not_suit_is_named(method, message):
    with pytest.raises(SimnetError, match=message):
        normalize(pd.DataFrame({"depth": [-1.0, 2.0], "mass": [5.0, 2000.0]}), method)


def test_clr_refuses_new_zeros_without_a_pseudocount():
    with pytest.raises(SimnetError, match="pseudocount of 0"):
        fit_normalization([[1, 2], [3, 4]], "clr").apply([[0, 1], [1, 1]])


@pytest.mark.parametrize(
    "method", [m.name for m in NORMALIZATIONS if not m.keeps_zeros and m.name != "pca"]
)
def test_a_huge_sparse_table_is_not_made_dense(method):
    with pytest.raises(SimnetError, match=f"{method}.* does not keep zeros"):
        normalize(eye_array(300_000, format="csr"), method)


def test_a_huge_sparse_table_stays_sparse():
    result = normalize(3 * eye_array(300_000, format="csr"), "total+spn")
    assert_array_equal(result.data, np.ones(300_000))


def test_a_value_that_underflows_is_not_stored():
    assert normalize(csr_array([[1e-300, 1e300], [1, 1]]), "total").nnz == 3


def test_complement_code_imputes_bounds_and_matches_them_by_name():
    frame = pd.DataFrame({"a": [0.0, 1, 4], "b": [10.0, 30, 20]}, index=list("xyz"))
    expected = pd.DataFrame(
        {"a": [0, 0.25, 1], "b": [0, 1, 0.5], "1 - a": [1, 0.75, 0], "1 - b": [1, 0, 0.5]},
        index=frame.index,
    )
    pd.testing.assert_frame_equal(complement_code(frame), expected)
    bounds = frame.min()[::-1], {"b": 30, "a": 4}
    pd.testing.assert_frame_equal(complement_code(frame, *bounds), expected)
    pd.testing.assert_series_equal(complement_code(frame.loc["y"], *bounds), expected.loc["y"])


def test_one_vector_needs_bounds():
    with pytest.raises(SimnetError, match="Give minimum and maximum"):
        complement_code([1, 2, 3], minimum=0)
