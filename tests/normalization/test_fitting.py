"""Missing values, new rows, and methods made of others."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, issparse

from simnet import SimnetError, Table, datasets, fit_normalization, normalize
from simnet.normalization import NORMALIZATIONS, gaps
from simnet.tables import as_table

NAN = np.nan
FRAME = pd.DataFrame({"a": [1.0, 2, 3], "b": [1.0, 10, 100], "c": [3.0, 30, 300]})


def test_missing_values_are_reported():
    values = np.array([[1, NAN, 1], [NAN, NAN, 2], [NAN, NAN, NAN], [4, NAN, NAN]])
    table = replace(as_table(values), features=["a", "void", "b"])
    fitted = fit_normalization(table, "none", "median")
    result = fitted.apply(table)
    assert_array_equal(result.values, [[1, 1], [2.5, 2], [NAN, NAN], [4, 1.5]])
    assert result.features == ["a", "b"]
    assert result.remarks[-3:] == (
        "Left out 1 column with no value: 'void'.",
        "Filled 2 missing values with the column's median.",
        "1 row has no value at all. By id: 2.",
    )
    assert_array_equal(fitted.apply(pd.DataFrame({"b": [7.0], "a": [8.0]})).values, [[8, 7]])


def test_a_column_may_be_empty_in_just_one_of_the_frames():
    incomplete = FRAME.assign(b=NAN)
    result = fit_normalization(FRAME, "none", "median").apply(incomplete)
    assert_array_equal(result.values, FRAME.assign(b=10))
    assert "b" not in result.attributes
    assert_array_equal(fit_normalization(incomplete, "none").apply(FRAME).values, FRAME[["a", "c"]])


def test_missing_values_can_be_zero_or_an_error():
    assert_array_equal(
        normalize([[1, NAN], [NAN, NAN], [2, 3]], "none", "zero"), [[1, 0], [NAN, NAN], [2, 3]]
    )
    with pytest.raises(SimnetError, match="1 missing value, in column 'b'"):
        normalize(FRAME.replace(10, NAN), missing="error")
    with pytest.raises(SimnetError, match="1 missing value, in column 'b'"):
        fit_normalization(FRAME, missing="error").apply(FRAME.replace(10, NAN))
    with pytest.raises(SimnetError, match="missing must be one of"):
        normalize(FRAME, missing="mean")
    with pytest.raises(SimnetError):
        normalize([[NAN], [NAN]])


def test_new_rows_may_all_be_blank():
    result = fit_normalization(FRAME, "complement").apply(np.full((2, 3), NAN))
    assert_array_equal(result.values, np.full((2, 6), NAN))


def test_bounds_skip_a_column_that_is_left_out():
    result = normalize([[1, NAN, 1], [2, NAN, 2]], "minmax:minimum=0,maximum=2/3/4")
    assert_array_equal(result, [[0.5, 0.25], [1, 0.5]])


@pytest.mark.parametrize(
    ("missing", "fillers"), [("median", [2, 10, 30]), ("neighbours", [2, 37, 111])]
)
def test_the_fillers_are_those_at_the_time_of_fitting(missing, fillers):
    table = FRAME.to_numpy().copy()
    fitted = fit_normalization(table, "none", missing)
    table += 1
    assert_allclose(fitted.apply(np.where(np.eye(3), NAN, 0)).values, np.diag(fillers))


@pytest.mark.parametrize("storage", [np.array, csr_array])
def test_each_missing_value_takes_its_columns_median(storage, monkeypatch):
    monkeypatch.setattr(gaps, "SORT_CELLS", 100)
    rng = np.random.default_rng(0)
    table = rng.integers(-1, 9, (21, 60)) * (rng.random((21, 60)) < np.linspace(0, 1, 60))
    table = np.where(rng.random(table.shape) < 0.2, NAN, table)
    result = csr_array(normalize(storage(table), "none", "median")).toarray()
    assert_array_equal(result, np.where(np.isnan(table), np.nanmedian(table, axis=0), table))


def test_a_feature_that_runs_like_a_counter_in_new_rows_is_still_a_feature():
    fitted = fit_normalization(pd.DataFrame({"year": [2000, 2020], "y": [0.5, 1.5]}), "minmax")
    new = fitted.apply(pd.DataFrame({"year": range(2000, 2012), "y": 1.0}))
    assert_allclose(new.values[:, 0], np.arange(12) / 20)


def test_a_pickle_that_fills_by_medians_holds_no_rows():
    assert len(pickle.dumps(fit_normalization(np.ones((10_000, 3)), missing="median"))) < 3000


def test_features_are_matched_by_name_where_both_have_names():
    fitted = fit_normalization(FRAME, "minmax")
    expected = fitted.apply(FRAME).values
    assert_array_equal(fitted.apply(FRAME[["c", "a", "b"]]).values, expected)
    assert_array_equal(fitted.apply(FRAME.to_numpy()).values, expected)
    assert_array_equal(fit_normalization(FRAME.to_numpy(), "minmax").apply(FRAME).values, expected)
    with pytest.raises(SimnetError, match="lack 'c' and also have 'd'"):
        fitted.apply(FRAME.rename(columns={"c": "d"}))
    with pytest.raises(SimnetError, match="2 features, and the fitted rows had 3"):
        fitted.apply(np.ones((2, 2)))


def test_names_like_those_of_a_bare_array_are_still_matched():
    frame = FRAME.set_axis(as_table(FRAME.to_numpy()).features, axis=1)
    assert_array_equal(fit_normalization(frame, "none").apply(frame.iloc[:, ::-1]).values, FRAME)


def test_the_container_comes_back():
    wine = datasets.wine()
    assert isinstance(normalize(wine), Table)
    assert_array_equal(normalize(wine).labels, wine.labels)
    assert list(normalize(FRAME).columns) == ["a", "b", "c"]


def test_each_column_takes_its_own_method():
    method = {"a": "complement", ("b", "c"): "total"}
    result = pickle.loads(pickle.dumps(fit_normalization(FRAME, method))).apply(FRAME)
    assert result.features == ["a", "b", "c", "1 - a"]
    assert_allclose(result.values, [[0, 0.25, 0.75, 1], [0.5, 0.25, 0.75, 0.5], [1, 0.25, 0.75, 0]])
    result = normalize(FRAME, "Columns( B = log ; *=total+none )+none")
    assert_allclose(result["b"], [-1, 0, 1], atol=1e-12)
    assert_allclose(result["a"], [1 / 4, 2 / 32, 3 / 303])


@pytest.mark.parametrize(("other", "stays_sparse"), [("none", True), ("minmax", False)])
def test_methods_by_column_on_a_sparse_table(other, stays_sparse):
    table = csr_array([[0, 2.0, 1], [1, 0, 0]])
    middle = fit_normalization(table).features[1]
    result = fit_normalization(table, {middle: "spn", "*": other}).apply(table).values
    assert issparse(result) == stays_sparse
    assert_array_equal(result.toarray() if stays_sparse else result, [[0, 1, 1], [1, 0, 0]])


@given(st.lists(st.text('ab "\\()+;=:,*é\n', max_size=6), min_size=1, max_size=3, unique=True))
def test_any_column_name_survives_the_method_string(names):
    inner = dict.fromkeys(names, "minmax:minimum=-1e+20,maximum=1/2+spn")
    for mapping in (inner, {"x": inner, "*": "total+spn"}):
        method = NORMALIZATIONS.parse(mapping)
        assert NORMALIZATIONS.parse(str(method)) == method
        assert str(NORMALIZATIONS.parse(f"total+{method}+spn")) == f"total+{method}+spn"


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"a": "spn"}, "No normalization is given for columns 'b', 'c'"),
        ({"aa": "spn", "*": "none"}, "Unknown column 'aa'"),
        ({"a": "spn", "A": "log", "*": "none"}, "column 'a' twice"),
        ({}, "one or more"),
        ({"*": 3}, "method string"),
        ("columns(a)", "Cannot read"),
        ("columns(a=spn", "Cannot read"),
        ("spn(a)", "Cannot read"),
    ],
)
def test_a_bad_mapping_is_explained(method, message):
    with pytest.raises(SimnetError, match=message):
        normalize(FRAME, method)
