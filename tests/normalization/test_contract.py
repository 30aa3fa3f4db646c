"""What every registered normalization must do."""

import math
import pickle
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, issparse

from simnet import SimnetError, fit_normalization, normalize
from simnet.normalization import NORMALIZATIONS, cells


def standard(x):
    if min(x) == max(x):
        return [0.0] * len(x)
    mean, sd = statistics.mean(x), statistics.stdev(x)
    return [(value - mean) / sd for value in x]


def minmax(x):
    return [(value - min(x)) / (max(x) - min(x) or 1) for value in x]


def robust(x):
    first, median, third = statistics.quantiles(x, method="inclusive")
    spread = third - first or statistics.mean(abs(value - median) for value in x)
    return [0.0 if min(x) == max(x) else (value - median) / spread for value in x]


def xi(x, sign):
    squares = [value**2 for value in x if value * sign > 0]
    return math.sqrt(statistics.mean(squares)) if squares else 0


def spn(x):
    return [value and value / xi(x, value) for value in x]


def jpn(x):
    return [value and value / max(xi(x, 1), xi(x, -1)) for value in x]


def rank(x):
    return [(sum(other < value for other in x) + x.count(value) / 2) / len(x) for value in x]


def log(x):
    s = min((abs(value) for value in x if value), default=1)
    return standard([value and math.copysign(1 + math.log(abs(value) / s), value) for value in x])


def clr(table):
    positive = table[table > 0]
    logs = np.log(table + (0 if table.all() else min(positive, default=2) / 2))
    return logs - logs.mean(axis=1, keepdims=True)


def each_column(function):
    return lambda table: np.array([function(column) for column in table.T.tolist()]).T


REFERENCES = {
    "none": lambda table: table,
    "standard": each_column(standard),
    "robust": each_column(robust),
    "minmax": each_column(minmax),
    "complement": lambda t: np.hstack([each_column(minmax)(t), 1 - each_column(minmax)(t)]),
    "spn": each_column(spn),
    "jpn": each_column(jpn),
    "proportional": each_column(lambda x: [2**v if v >= 0 else -(2**-v) for v in x]),
    "rank": each_column(rank),
    "log": each_column(log),
    "total": lambda t: np.array([[v and v / math.fsum(abs(row)) for v in row] for row in t]),
    "clr": clr,
    "sqrt": each_column(lambda x: [math.copysign(math.sqrt(abs(v)), v) for v in x]),
    "log1p": each_column(lambda x: [math.copysign(math.log1p(abs(v)), v) for v in x]),
    "hellinger": lambda table: REFERENCES["sqrt"](REFERENCES["total"](table)),
    "prevalent": lambda table: table[:, (table != 0).mean(axis=0) >= 0.1],
    "variable": lambda table: table[:, np.ptp(table, axis=0) > 0],
    "pca": lambda table: table - table.mean(axis=0),
    "rarefy": lambda table: np.full((len(table), 1), table.sum(axis=1).min()),
}
NAMES = [method.name for method in NORMALIZATIONS if not method().learns]
SHIFT_FREE = ["standard", "robust", "minmax", "complement", "rank"]
UNIT_FREE = [*SHIFT_FREE, "spn", "jpn", "log"]
SIZE_FREE = ["total", "clr", "hellinger"]
KEEP_ZEROS = ["none", "spn", "jpn", "total", "sqrt", "log1p", "hellinger"]
KEEP_ZEROS += ["prevalent", "variable", "rarefy"]
every_method = pytest.mark.parametrize("name", NAMES)
seeds = st.integers(0, 2**32 - 1)


def awkward(seed, name, rows=None):
    """Signed, tied, mostly zero, constant, all-zero and one-signed columns."""
    rng = np.random.default_rng(seed)
    rows = rows or rng.integers(2, 30)
    table = np.column_stack(
        [
            rng.normal(size=rows),
            rng.integers(-2, 4, rows),
            rng.lognormal(size=rows) * (rng.random(rows) < 0.2),
            np.full(rows, 0.1),
            np.zeros(rows),
            -rng.lognormal(size=rows),
            rng.lognormal(size=rows),
        ]
    )[:, rng.permutation(7)[: rng.integers(1, 8)]]
    if name in ("prevalent", "variable", "rarefy"):  # These refuse a table with nothing in it.
        table = np.column_stack([table, 1 + rng.permutation(rows)])
    return suited(np.abs(table) if name == "clr" else table, name)


def suited(table, name):
    return np.ceil(3 * np.abs(table)) if name == "rarefy" else table


def assert_is_the_result(result, name, table):
    """Components are fixed only up to a rotation, and a draw only in its size."""
    result, expected = result.toarray() if issparse(result) else result, REFERENCES[name](table)
    if name == "pca":
        result, expected = result @ result.T, expected @ expected.T
    if name == "rarefy":
        assert ((result <= table) & (result >= 0) & (result % 1 == 0)).all()
        result = result.sum(axis=1, keepdims=True)
    assert_close(result, expected)


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-11, equal_nan=False)


def test_every_method_has_a_reference():
    assert sorted(NAMES) == sorted(REFERENCES)


@every_method
@given(seed=seeds)
def test_equals_the_equations(name, seed):
    table = awkward(seed, name)
    assert_is_the_result(normalize(table, name), name, table)


@every_method
@given(seed=seeds)
def test_sparse_equals_dense(name, seed):
    table = awkward(seed, name)
    given_sparse = csr_array(table)
    result = fit_normalization(given_sparse, name).apply(given_sparse).values
    assert issparse(result) == (name in KEEP_ZEROS)
    assert_is_the_result(result, name, table)
    assert_array_equal(given_sparse.toarray(), table)


@every_method
@pytest.mark.parametrize("container", [np.array, csr_array])
def test_blocks_do_not_show(name, container, monkeypatch):
    monkeypatch.setattr(cells, "BLOCK_CELLS", 16)
    for seed in range(5):
        table = awkward(seed, name, rows=41)
        result = normalize(container(table), name)
        assert_is_the_result(result, name, table)


@pytest.mark.parametrize("name", UNIT_FREE)
@given(seed=seeds)
def test_a_columns_unit_does_not_matter(name, seed):
    table = awkward(seed, name)
    units = np.random.default_rng(seed).choice([1e-300, 1e-200, 3, 1e200, 1e300], table.shape[1])
    assert_close(normalize(table * units, name), REFERENCES[name](table))


@pytest.mark.parametrize("name", SHIFT_FREE)
@given(seed=seeds, shift=st.sampled_from([-7, 1e9, 1e15]))
def test_a_shift_does_not_matter(name, seed, shift):
    table = np.round(3 * awkward(seed, name)) * 4
    assert_close(normalize(table + shift, name), REFERENCES[name](table))


@pytest.mark.parametrize("name", SIZE_FREE)
@given(seed=seeds)
def test_a_rows_size_does_not_matter(name, seed):
    rng = np.random.default_rng(seed)
    table = rng.lognormal(size=(9, 4))
    sizes = rng.choice([1e-200, 3, 1e200], (9, 1))
    assert_close(normalize(table * sizes, name), REFERENCES[name](table))


@pytest.mark.parametrize("name", [*UNIT_FREE, "total"])
@pytest.mark.parametrize("unit", [1e-20, 5e307])
def test_extreme_units(name, unit):
    table = np.array([[1.0, -3], [2, 3], [3, 3]])
    assert_close(normalize(table * unit, name), REFERENCES[name](table))


@every_method
def test_ties_stay_ties_and_rows_are_independent_once_fitted(name):
    distinct = suited(np.random.default_rng(0).lognormal(size=(37, 19)), name)
    picks = np.random.default_rng(1).integers(37, size=5001)
    fitted = fit_normalization(distinct[picks], name)
    assert_array_equal(fitted.apply(distinct[picks]).values, fitted.apply(distinct).values[picks])
    assert_array_equal(fitted.apply(distinct[:1]).values, fitted.apply(distinct).values[:1])


@every_method
def test_memory_layout_does_not_matter_and_input_is_unchanged(name):
    table = suited(np.random.default_rng(0).lognormal(size=(50, 12)), name)
    for variant in (table.copy(), np.asfortranarray(table), np.repeat(table, 2, axis=1)[:, ::2]):
        variant.flags.writeable = False
        result = normalize(variant, name)
        assert_array_equal(result, normalize(table, name))
        assert not np.shares_memory(result, variant)
        assert_array_equal(variant, table)


@every_method
def test_a_fit_survives_pickling(name):
    fitted = fit_normalization(np.abs(awkward(3, name, rows=20)) + 1, name)
    new = np.abs(awkward(3, name, rows=20)) + 2
    new[::3, 0] = 0 if name == "rarefy" else np.nan
    copy = pickle.loads(pickle.dumps(fitted))
    assert_array_equal(copy.apply(new).values, fitted.apply(new).values)
    assert NORMALIZATIONS.parse(str(copy.method)) == fitted.method


@every_method
@pytest.mark.parametrize("container", [np.array, csr_array])
def test_missing_values_take_medians_and_blank_rows_affect_nothing(name, container):
    table = np.random.default_rng(0).lognormal(size=(12, 3)).round(0) * 2 + 2
    table[[1, 4], 0] = table[2, 1] = np.nan
    filled = np.where(np.isnan(table), np.nanmedian(table, axis=0), table)
    incomplete = np.insert(np.insert(table, [0, 5], np.nan, axis=0), 1, np.nan, axis=1)
    result = normalize(container(incomplete), name, "median")
    result = result.toarray() if issparse(result) else result
    assert np.isnan(result[[0, 6]]).all()
    assert_is_the_result(np.delete(result, [0, 6], axis=0), name, filled)


@pytest.mark.parametrize("name", [name for name in NAMES if name != "rarefy"])
def test_far_new_rows_are_finite_or_an_error(name):
    fitted = fit_normalization(np.array([[1, 0, 5], [2, 0, 5], [4, 0, 5]]) * 1e-300, name)
    new = [[1e300, 1e300, 1e300], [1.0, 2.0, 3.0]]
    if name in ("standard", "robust", "spn", "jpn", "proportional"):
        with pytest.raises(SimnetError, match=f"{name} overflows in column"):
            fitted.apply(new)
    else:
        assert np.isfinite(fitted.apply(new).values).all()
