"""Whatever a released version stored still opens, whole."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array, issparse

import simnet as sn
from simnet.similarity import SIMILARITIES
from simnet.sparsification import KNN
from tests import reference
from tests.released.write import COMMUNITIES, FEATURES, METHODS, POSITIONS, ROWS, SPARSE_METHODS

FOLDER = Path(__file__).parent / "0.1.0"
VALUES = ROWS[FEATURES].to_numpy()
# Inside and outside the fitted range, of a sign that a column lacked, and with missing values.
NEW = np.array([[3, 1.25, 2], [12, -9, 0], [0.25, np.nan, -1], [np.nan, 7, np.nan]])


# Each definition takes the fitted rows and the rows to normalize.
def standard(fitted, x):
    return (x - fitted.mean(axis=0)) / fitted.std(axis=0, ddof=1)


def robust(fitted, x):
    first, median, third = np.quantile(fitted, [0.25, 0.5, 0.75], axis=0)
    return (x - median) / (third - first)


def minmax(fitted, x):
    return np.clip((x - fitted.min(axis=0)) / np.ptp(fitted, axis=0), 0, 1)


def complement(fitted, x):
    return np.hstack([minmax(fitted, x), 1 - minmax(fitted, x)])


def root_mean_squares(fitted):
    """Of each column's positive values, and of its negative ones; 0 if it has none."""
    return [
        np.sqrt((fitted**2).sum(axis=0, where=side) / np.maximum(side.sum(axis=0), 1))
        for side in (fitted > 0, fitted < 0)
    ]


def spn(fitted, x):
    positive, negative = root_mean_squares(fitted)
    return x / np.where((x < 0) & (negative > 0), negative, positive)


def rank(fitted, x):
    return (fitted < x[:, None]).mean(axis=1) + (fitted == x[:, None]).mean(axis=1) / 2


def signed_log(fitted, x):
    x = x / np.abs(fitted).min(axis=0, where=fitted != 0, initial=np.inf)
    return np.where(abs(x) < 1, x, np.sign(x) * (1 + np.log(np.maximum(abs(x), 1))))


def total(fitted, x):
    return x / abs(x).sum(axis=1, keepdims=True)


def clr(fitted, x, pseudocount=None):
    if pseudocount is None:
        pseudocount = 0 if fitted.all() else fitted[fitted > 0].min() / 2
    logs = np.log(x + pseudocount)
    return logs - logs.mean(axis=1, keepdims=True)


def chain(*steps):
    def in_turn(fitted, x):
        for step in steps:
            fitted, x = step(fitted, fitted), step(fitted, x)
        return x

    return in_turn


def middle_and_rest(middle, rest):
    return lambda fitted, x: np.insert(
        rest(fitted[:, ::2], x[:, ::2]), [1], middle(fitted[:, [1]], x[:, [1]]), axis=1
    )


DEFINITIONS = {
    "none": lambda fitted, x: x,
    "standard": standard,
    "robust": robust,
    "minmax": minmax,
    "minmax:minimum=-5,maximum=10/8/20": lambda _, x: minmax(np.array([[-5] * 3, [10, 8, 20]]), x),
    "complement": complement,
    "spn": spn,
    "jpn": lambda fitted, x: x / np.maximum(*root_mean_squares(fitted)),
    "proportional": lambda _, x: np.where(x < 0, -1, 1) * 2 ** abs(x),
    "proportional:c=1.5": lambda _, x: np.where(x < 0, -1, 1) * 1.5 ** abs(x),
    "rank": rank,
    "log": chain(signed_log, standard),
    "total": total,
    "total+standard": chain(total, standard),
    "log+complement": chain(signed_log, standard, complement),
    "minmax+clr": chain(minmax, clr),
    "minmax+clr:pseudocount=1+robust": chain(minmax, lambda f, x: clr(f, x, 1), robust),
    'columns("depth (m)"=standard;*=spn)': middle_and_rest(standard, spn),
    "columns(mass=clr;count=clr;*=rank)+minmax": chain(middle_and_rest(rank, clr), minmax),
}


@pytest.fixture(scope="module", params=["as stored", "stored again"])
def stored(request):
    fitted = pickle.loads((FOLDER / "normalizations.pickle").read_bytes())
    return fitted if request.param == "as stored" else pickle.loads(pickle.dumps(fitted))


def filled(values, fillers):
    return np.where(np.isnan(values), fillers, values)


def expected(method, fitted, new, missing="median"):
    fillers = 0 if missing == "zero" else np.nanmedian(fitted, axis=0)
    return DEFINITIONS[method](filled(fitted, fillers), filled(new, fillers))


def new_rows(method):
    # clr refuses negative values.
    return np.column_stack([NEW[:, :2], abs(NEW[:, 2])]) if "=clr" in method else NEW


@pytest.mark.parametrize("missing", ["median", "zero"])
@pytest.mark.parametrize("method", METHODS)
def test_a_stored_normalization_fills_and_normalizes_new_rows(stored, method, missing):
    fitted, new = stored["frame", method, missing], new_rows(method)
    # In another order, since features are matched by name.
    result = fitted.apply(pd.DataFrame(new, list("abcd"), FEATURES).iloc[:, ::-1])
    assert_allclose(result.values, expected(method, VALUES, new, missing), atol=1e-12)
    assert result.features == fitted.features
    assert result.features[:3] == FEATURES
    assert fitted.missing == missing


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_normalization_still_refuses_missing_values(stored, method):
    fitted, new = stored["complete frame", method, "error"], new_rows(method)
    complete = VALUES[~np.isnan(VALUES).any(axis=1)]
    assert_allclose(fitted.apply(new[:2]).values, expected(method, complete, new[:2]), atol=1e-12)
    with pytest.raises(sn.SimnetError, match="depth"):
        fitted.apply(pd.DataFrame(new, list("abcd"), FEATURES))


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_normalization_names_its_method_and_takes_its_own_frame(stored, method):
    fitted = stored["frame", method, "median"]
    again = sn.fit_normalization(ROWS, str(fitted.method), missing="median")
    assert fitted.method == again.method
    assert str(fitted.method) in repr(fitted)
    for one in (fitted, again):
        assert_allclose(one.apply(ROWS).values, expected(method, VALUES, VALUES), atol=1e-12)


def test_the_medians_of_complete_rows_were_stored(stored):
    complete = VALUES[~np.isnan(VALUES).any(axis=1)]
    result = stored["complete frame", "standard", "median"].apply(NEW)
    assert_allclose(result.values, expected("standard", complete, NEW))


def test_a_column_that_had_no_value_is_still_left_out(stored):
    result = stored["array with an empty column", "spn", "median"].apply(np.insert(NEW, 1, 5, 1))
    assert result.features == ["x0", "x2", "x3"]
    assert_allclose(result.values, expected("spn", VALUES, NEW))


@pytest.mark.parametrize("method", SPARSE_METHODS)
def test_a_normalization_fitted_on_sparse_rows_keeps_them_sparse(stored, method):
    values = stored["sparse", method, "median"].apply(csr_array(NEW)).values
    assert issparse(values) == ("standard" not in method)
    assert_allclose(csr_array(values).toarray(), expected(method, VALUES, NEW))


def nearest_neighbour_graph(values, similarity, k):
    weights = reference.similarities(values, SIMILARITIES.parse(similarity))
    return reference.sparsified(reference.allowed(weights), KNN(k))


@pytest.mark.parametrize("suffix", ["gexf", "graphml", "edges.csv", "nodes.csv"])
def test_a_stored_graph_comes_back(suffix):
    network = sn.read_graph(FOLDER / f"made-up.{suffix}")
    assert network.ids.tolist() == ROWS.index.tolist()
    graph = nearest_neighbour_graph(expected("spn", VALUES, VALUES), "jaccard", 2)
    assert_allclose(network.adjacency.toarray(), graph, rtol=1e-12)
    assert network.column("community").tolist() == COMMUNITIES
    assert network.column("gaps").tolist() == np.isnan(VALUES).sum(axis=1).tolist()
    assert network.attributes["site"].fillna("").tolist() == ROWS["site"].fillna("").tolist()
    # Centred, and scaled to reach 300 units.
    assert_allclose(network.attributes[["x", "y"]], (POSITIONS - [3, 1.5]) * 100)
    if suffix.endswith("csv"):
        assert network.column("label (2)").tolist() == ROWS["label"].tolist()
    else:
        assert (network.label_name, network.labels.tolist()) == ("label", ROWS["label"].tolist())
        methods = {"normalization": "spn", "similarity": "jaccard", "sparsifier": "knn:2"}
        assert network.methods == methods | {"search": "exact"}


@pytest.mark.parametrize("suffix", ["gexf", "graphml", "edges.csv"])
def test_the_stored_graph_of_iris_comes_back(shared, suffix):
    network, iris = sn.read_graph(shared / "released" / f"iris.{suffix}"), sn.datasets.iris()
    assert (network.n_nodes, network.n_edges) == (150, 311)
    labels = network.column("label (2)") if suffix.endswith("csv") else network.labels
    assert labels.tolist() == iris.labels.tolist()
    assert not network.attributes[["community", "x", "y"]].isna().any(axis=None)
    values = pd.read_csv(shared / "tables" / "iris.csv").iloc[:, :4].to_numpy()
    exact = reference.similarities(spn(values, values), SIMILARITIES.parse("coincidence:d=5,e=1"))
    sources, targets, weights = network.edges()
    assert_allclose(weights, exact[sources, targets], rtol=1e-12)


def test_the_stored_normalizations_of_iris_apply(shared):
    stored = pickle.loads((shared / "released" / "iris-normalizations.pickle").read_bytes())
    iris, definitions = sn.datasets.iris(), DEFINITIONS | {"clr+standard": chain(clr, standard)}
    assert len(stored) == 8
    for method, fitted in stored.items():
        wanted = definitions[method](iris.values, iris.values[::7])
        assert_allclose(fitted.apply(iris[::7]).values, wanted, atol=1e-12, err_msg=method)
