import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, csr_matrix, issparse
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_wine
from sklearn.manifold import Isomap
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils import estimator_checks

import simnet as sn
from simnet.sklearn import CommunityClustering, NeighborsTransformer, Normalizer

WINE, CULTIVARS = load_wine(return_X_y=True)
ESTIMATORS = [Normalizer(), NeighborsTransformer(), CommunityClustering()]


def jaccard_distances(left, right):
    pairs = left[:, None], right[None]
    return 1 - np.minimum(*pairs).sum(axis=2) / np.maximum(*pairs).sum(axis=2)


def lists(graph):
    """The neighbours and distances of each row, which must be equally many, distinct and sorted."""
    (width,) = set(np.diff(graph.indptr))
    neighbours, distances = graph.indices.reshape(-1, width), graph.data.reshape(-1, width)
    assert (np.diff(np.sort(neighbours)) > 0).all()
    assert (np.diff(distances) >= 0).all()
    return neighbours, distances


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(estimator):
    estimator_checks.check_estimator(estimator)
    name = type(estimator).__name__
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)


@pytest.mark.parametrize("estimator", [*ESTIMATORS[:2], Normalizer("complement")], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_the_checks_on_output_that_check_estimator_leaves_out(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


def test_normalizer_uses_the_fitted_rows_alone():
    fitted = Normalizer("spn").fit([[-2, 1], [0, 1], [3, 1], [4, 1]])
    new = fitted.transform([[3, 1], [-4, 1], [np.nan, 1]])
    assert new[:, 0] == pytest.approx([0.84853, -2, 1.5 / 12.5**0.5], abs=1e-5)


def test_normalizer_never_hands_back_its_input():
    assert not np.shares_memory(Normalizer("none").fit_transform(WINE), WINE)


def test_normalizer_takes_columns_by_name_and_keeps_the_index():
    frame = pd.DataFrame({"id": [1, 2, 3], "x0": [0.0, 1.0, 4.0]}, index=list("cab"))
    normalizer = Normalizer({"id": "standard", "*": "minmax"}).set_output(transform="pandas")
    expected = pd.DataFrame({"id": [-1.0, 0, 1], "x0": [0, 0.25, 1]}, index=list("cab"))
    pd.testing.assert_frame_equal(normalizer.fit_transform(frame), expected)


def test_feature_names_pass_through_a_pipeline_of_arrays():
    frame = pd.DataFrame({"x1": [1.0, 2.0], "empty": np.nan, "wing": [5.0, 3.0]})
    direct = Normalizer("complement").fit(frame).get_feature_names_out()
    with pytest.warns(RuntimeWarning):
        pipeline = make_pipeline(MinMaxScaler(), Normalizer("complement")).fit(frame)
    assert pipeline.get_feature_names_out().tolist() == direct.tolist()
    assert direct[:2].tolist() == ["x1", "wing"]
    assert len(direct) == 4


@pytest.mark.parametrize("kind", [csr_array, csr_matrix])
def test_sparse_input_gives_what_dense_input_gives(kind):
    rng = np.random.default_rng(0)
    dense = rng.random((60, 12)) * (rng.random((60, 12)) < 0.4)
    normalized = Normalizer().fit_transform(kind(dense))
    assert type(normalized) is kind
    assert normalized.toarray() == pytest.approx(Normalizer().fit_transform(dense))
    graphs = [NeighborsTransformer(4).fit_transform(rows) for rows in (dense, kind(dense))]
    assert graphs[0].toarray() == pytest.approx(graphs[1].toarray())
    models = [CommunityClustering().fit(rows) for rows in (dense, kind(dense))]
    assert models[0].predict(kind(dense)).tolist() == models[1].predict(dense).tolist()


def test_distances_follow_the_equation():
    fitted, new = WINE[::2], WINE[1::2]
    transformer = NeighborsTransformer(5, similarity="jaccard")
    for rows, graph in [
        (fitted, transformer.fit_transform(fitted)),
        (new, transformer.transform(new)),
    ]:
        expected = jaccard_distances(rows, fitted)
        neighbours, distances = lists(graph)
        assert neighbours.tolist() == expected.argsort()[:, :6].tolist()
        assert distances == pytest.approx(np.sort(expected)[:, :6])


def test_new_rows_keep_the_largest_fitted_distance():
    transformer = NeighborsTransformer(2, similarity="euclidean").fit([[0], [1], [4]])
    assert transformer.transform([[2], [100]]).toarray().tolist() == [[0.5, 0.25, 0.5], [1, 1, 1]]


def test_a_row_comes_first_among_its_copies_and_zeros_are_stored():
    rows = np.repeat([[1.0, 2.0], [5.0, 1.0]], 10, axis=0)
    neighbours, distances = lists(NeighborsTransformer(3).fit_transform(rows))
    assert neighbours[:, 0].tolist() == list(range(20))
    assert (neighbours // 10 == neighbours[:, :1] // 10).all()
    assert distances.tolist() == [[0] * 4] * 20


def test_rows_with_too_few_similar_ones_are_filled_up_without_hubs():
    rows = np.repeat(np.eye(100), 2, axis=0) * np.tile([1, 2], 100)[:, None]
    rows[-1] = np.nan
    transformer = NeighborsTransformer(5, similarity="jaccard")
    neighbours, distances = lists(transformer.fit_transform(rows))
    assert neighbours[:, 0].tolist() == list(range(200))
    assert (neighbours[:-2, 1] == np.arange(198) ^ 1).all()
    assert distances.tolist() == [[0, 0.5, 1, 1, 1, 1]] * 198 + [[0, 1, 1, 1, 1, 1]] * 2
    assert np.bincount(neighbours.ravel()).max() <= 8
    for unlike_any in (-rows[:1], rows[-1:]):
        assert lists(transformer.transform(unlike_any))[1].tolist() == [[1] * 6]


def test_distances_stay_positive_where_identical_rows_score_above_one():
    transformer = NeighborsTransformer(1, similarity="signed-coincidence:alpha=1")
    assert lists(transformer.fit_transform([[3], [4]]))[1].tolist() == [[0, 0.5]] * 2


def test_the_approximate_search_reports_its_recall():
    rows = np.random.default_rng(0).random((3000, 6))
    transformer = NeighborsTransformer(search="approximate", recall=0.9)
    found = lists(transformer.fit_transform(rows))[0]
    exact = lists(NeighborsTransformer().fit_transform(rows))[0]
    assert (found[:, :, None] == exact[:, None]).any(axis=2).mean() >= 0.88
    assert transformer.recall_ >= 0.9


def test_it_feeds_estimators_on_precomputed_distances():
    scaled = StandardScaler().fit_transform(WINE)
    fitted, new = scaled[::2], scaled[1::2]
    ours = make_pipeline(
        NeighborsTransformer(5, similarity="manhattan"), KNeighborsClassifier(metric="precomputed")
    )
    theirs = KNeighborsClassifier(metric="manhattan")
    ours, theirs = (model.fit(fitted, CULTIVARS[::2]) for model in (ours, theirs))
    assert ours.predict_proba(new).tolist() == theirs.predict_proba(new).tolist()

    graph = NeighborsTransformer(60, similarity="euclidean").fit_transform(scaled)
    largest = cdist(scaled, scaled).max()
    labels = DBSCAN(2.3 / largest, metric="precomputed").fit_predict(graph)
    assert adjusted_rand_score(labels, DBSCAN(2.3).fit_predict(scaled)) == 1
    ours = Isomap(n_neighbors=10, metric="precomputed").fit(graph)
    assert ours.dist_matrix_ * largest == pytest.approx(
        Isomap(n_neighbors=10).fit(scaled).dist_matrix_
    )


def test_a_grid_search_finds_that_wine_needs_scaling():
    pipeline = make_pipeline(
        Normalizer(), NeighborsTransformer(5), KNeighborsClassifier(metric="precomputed")
    )
    grid = {"normalizer__method": ["none", "spn"]}
    search = GridSearchCV(pipeline, grid, error_score="raise").fit(WINE, CULTIVARS)
    assert search.best_params_ == {"normalizer__method": "spn"}
    assert search.best_score_ > 0.9

    search = GridSearchCV(
        CommunityClustering("leiden:count=3"),
        {"normalization": ["none", "spn"]},
        scoring="adjusted_rand_score",
        cv=KFold(3, shuffle=True, random_state=0),
        error_score="raise",
    ).fit(WINE, CULTIVARS)
    assert search.best_params_ == {"normalization": "spn"}
    assert search.best_score_ > 0.7


def test_clustering_is_build_network_and_find_communities():
    partition = sn.find_communities(sn.build_network(WINE), "leiden", rng=3)
    model = CommunityClustering("leiden", random_state=3).fit(WINE)
    assert model.labels_.tolist() == partition.membership.tolist()
    assert model.n_clusters_ == len(partition)
    assert model.predict(-WINE[:1]).tolist() == [-1]


def test_replicates_are_never_joined():
    groups = pd.Series(np.arange(len(WINE)) // 10, index=np.arange(len(WINE))[::-1])
    sources, targets, _ = CommunityClustering().fit(WINE, groups=groups).network_.edges()
    assert len(sources)
    assert (sources // 10 != targets // 10).all()


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Normalizer("spm"), "Did you mean 'spn'"),
        (NeighborsTransformer(0), "n_neighbors must be a whole number of at least 1"),
        (NeighborsTransformer(similarity="precomputed"), "finished matrix"),
        (NeighborsTransformer(search="fast"), "Unknown search"),
        (CommunityClustering("lieden"), "Did you mean 'leiden'"),
    ],
)
def test_bad_parameters_are_refused_in_fit(estimator, message):
    with pytest.raises(sn.SimnetError, match=message):
        estimator.fit(WINE)


@pytest.mark.parametrize("container", [np.asarray, csr_matrix])
@pytest.mark.filterwarnings("error:Sparse matrix has no constant number")
def test_scanpy_takes_the_transformer(container):
    import anndata
    import scanpy as sc

    scaled = WINE / np.sqrt((WINE**2).mean(axis=0))
    rows = np.vstack([scaled, np.repeat(scaled[:1], 20, axis=0), np.zeros((1, 13))])
    adata = anndata.AnnData(container(rows))
    sc.pp.neighbors(adata, transformer=NeighborsTransformer(similarity="jaccard"))
    neighbours, distances = lists(adata.obsp["distances"])
    assert neighbours[:, 0].tolist() == list(range(len(rows)))
    assert distances[:-1] == pytest.approx(np.sort(jaccard_distances(rows[:-1], rows))[:, :16])
    assert adata.uns["neighbors"]["params"]["n_neighbors"] == 15
    assert issparse(adata.obsp["connectivities"])
    assert np.isfinite(adata.obsp["connectivities"].data).all()

    adata = anndata.AnnData(container(scaled))
    sc.pp.neighbors(adata, transformer=NeighborsTransformer())
    sc.tl.leiden(adata, resolution=0.3, flavor="igraph", n_iterations=2)
    assert adjusted_rand_score(CULTIVARS, adata.obs["leiden"]) > 0.6
