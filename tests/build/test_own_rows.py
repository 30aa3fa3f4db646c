"""What is fitted keeps its own rows, and features that few rows have are pointed out."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import simnet as sn
from simnet.core.matrices import as_dense, stored
from simnet.sklearn import CommunityClustering, NeighborsTransformer, Normalizer

IRIS = sn.datasets.iris()
NEW = np.where(np.eye(4), np.nan, IRIS.values[::40] + 0.05)


def network(data):
    built = sn.build_network(data, normalization="none")
    return lambda: sn.assign(built, IRIS.labels, NEW).to_numpy(float)


def study(data):
    compared = sn.compare(data, IRIS.labels, "none", "euclidean", permutations=20)
    return lambda: compared.network(0).adjacency.toarray()


def estimator(make, method):
    def fit(data):
        fitted = make().fit(data)
        return lambda: as_dense(getattr(fitted, method)(NEW))

    return fit


@pytest.mark.parametrize("storage", [np.array, csr_array, lambda x: pd.DataFrame(x.copy())])
@pytest.mark.parametrize(
    "fit",
    [
        network,
        study,
        estimator(lambda: Normalizer("none"), "transform"),
        estimator(NeighborsTransformer, "transform"),
        estimator(
            lambda: CommunityClustering(normalization="none", communities="leiden"), "predict"
        ),
    ],
)
def test_what_is_fitted_does_not_change_when_the_callers_array_does(storage, fit):
    data = storage(IRIS.values)
    answer = fit(data)
    before = answer()
    cells = data.to_numpy() if isinstance(data, pd.DataFrame) else stored(data)
    cells.flags.writeable = True
    cells[:] = cells[::-1] * 3
    np.testing.assert_array_equal(answer(), before)


def test_rare_features_are_pointed_out_and_the_advice_removes_them():
    rng = np.random.default_rng(0)
    table = np.hstack([rng.poisson(5, (30, 10)), np.eye(30)[:, rng.integers(30, size=60)]])
    built = sn.build_network(table, nodes="features", sparsifier="knn:3")
    sources, targets, _ = built.edges()
    assert built.attributes["prevalence"].tolist() == np.count_nonzero(table, axis=0).tolist()
    assert f"{np.mean(np.maximum(sources, targets) >= 10):.0%} of the edges" in built.remarks[-1]
    step = built.remarks[-1].split("with ")[-1].split(",")[0]
    cleaned = sn.build_network(table, nodes="features", normalization=f"{step}spn")
    assert (cleaned.n_nodes, cleaned.remarks) == (10, ())
