"""What holds for every similarity. A new one joins by being registered."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

import simnet as sn
from simnet.similarity import SIMILARITIES, Coincidence, Custom
from tests import reference
from tests.engine.tables import VARIANTS, assert_same_graph, table

every_similarity = pytest.mark.parametrize("name", VARIANTS)
SIGNED = {"cosine", "pearson", "spearman", "signed-coincidence"}
tables = st.tuples(
    st.sampled_from(["uniform", "signed", "clustered", "skewed", "ratings", "counts", "copies"]),
    st.integers(2, 40),
    st.integers(1, 40),
)
exponents = st.sampled_from([1, 2, 5, 0.7, 3.3])


def with_exponent(name, d):
    return replace(SIMILARITIES.parse(name), d=d)


def assert_equal_weights(found, expected, d=1):
    # A weight near 0 that comes from a difference keeps only its absolute precision.
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-14 ** min(d, 1))


@every_similarity
@given(tables, exponents, st.integers(0, 99))
def test_equation_symmetry_and_range(name, shape, d, seed):
    values, method = table(*shape, name, seed), with_exponent(name, d)
    matrix = sn.similarity_matrix(values, method)
    assert_equal_weights(matrix, reference.similarities(values, method), d)
    np.testing.assert_array_equal(matrix, matrix.T)
    assert matrix.min() >= (-1 if name in SIGNED else 0)
    assert matrix.max() <= 1
    assert (matrix[(values[:, None] == values).all(axis=2)] == 1).all()


@given(tables, exponents, st.sampled_from([0, 0.5, 1, 3]), st.sampled_from([0, 0.3, 1]))
def test_further_parameters(shape, d, e, alpha):
    values = table(*shape)
    for method in (Coincidence(d, e), SIMILARITIES.parse(f"signed-coincidence:{alpha},d={d}")):
        expected = reference.similarities(values, method)
        assert_equal_weights(sn.similarity_matrix(values, method), expected, d)


@every_similarity
@pytest.mark.parametrize("unit", [1e-300, 1e-200, 1e-20, 3.0, 1e200, 3e306])
def test_a_common_scale_changes_nothing(name, unit):
    values = table("signed", 20, 30, name)
    assert_equal_weights(
        sn.similarity_matrix(values * unit, name), sn.similarity_matrix(values, name)
    )


@pytest.mark.parametrize("name", ["euclidean", "manhattan", "minkowski:3", "pearson", "spearman"])
def test_a_common_shift_changes_nothing(name):
    values = np.round(64 * table("signed", 20, 5))
    assert_equal_weights(
        sn.similarity_matrix(values + 1e12, name), sn.similarity_matrix(values, name)
    )


@every_similarity
def test_new_rows(name):
    fitted, new = table("signed", 150, 4, name), 2 * table("signed", 9, 4, name, seed=1)
    expected = reference.similarities(fitted, SIMILARITIES.parse(name), new)
    assert_equal_weights(sn.similarity_matrix(fitted, name, other=new), expected)


@every_similarity
@pytest.mark.parametrize("kind", ["clustered", "copies"])
def test_each_back_end_gives_the_matrix_bit_for_bit(backend, name, kind):
    values = table(kind, 150, 5, name)
    matrix = sn.similarity_matrix(values, with_exponent(name, 2))
    network = sn.build_network(values, None, "none", with_exponent(name, 2), "knn:4", **backend)
    sources, targets, weights = network.edges()
    np.testing.assert_array_equal(weights, matrix[sources, targets])
    # No row has a better partner than its fourth best neighbour.
    fourth = np.sort(network.adjacency.toarray(), axis=1)[:, -4]
    np.testing.assert_array_equal(fourth, np.sort(reference.allowed(matrix), axis=1)[:, -4])
    alone = sn.build_network(values, None, "none", with_exponent(name, 2), "knn:4", n_jobs=1)
    assert_same_graph(network.adjacency, alone.adjacency)


@given(st.integers(0, 99), st.floats(0, 5))
def test_duality_turns_a_translation_into_a_scaling(seed, shift):
    uniform = 4 * table("uniform", 12, 3, seed=seed)
    before, after = (sn.normalize(values, "proportional") for values in (uniform, uniform + shift))
    np.testing.assert_allclose(after, 2**shift * before, rtol=1e-12)
    for name in ("jaccard", "interiority", "coincidence", "modified-jaccard"):
        assert_equal_weights(sn.similarity_matrix(after, name), sn.similarity_matrix(before, name))
    # In one dimension, the Jaccard index of the images is a function of the distance alone.
    expected = 2.0 ** -abs(uniform[:, :1] - uniform[:, 0])
    assert_equal_weights(sn.similarity_matrix(before[:, :1], "jaccard"), expected)


@given(st.integers(0, 99))
def test_identities(seed):
    values = table("signed", 15, 4, seed=seed)
    jaccard, interiority = (
        sn.similarity_matrix(values, name) for name in ("jaccard", "interiority")
    )
    sizes, apart = abs(values).sum(axis=1), cdist(values, values, "cityblock")
    assert_equal_weights(
        jaccard, (sizes[:, None] + sizes - apart) / (sizes[:, None] + sizes + apart)
    )
    assert (jaccard <= interiority).all()
    assert (1 - jaccard[:, :, None] <= (1 - jaccard[:, None, :]) + (1 - jaccard) + 1e-12).all()
    scaled = sn.normalize(values, "minmax")
    apart = cdist(scaled, scaled, "cityblock")
    coded = sn.similarity_matrix(sn.complement_code(values), "jaccard")
    assert_equal_weights(coded, (4 - apart) / (4 + apart))
    for normalization in ("spn", "jpn"):
        normalized = sn.similarity_matrix(sn.normalize(values, normalization), "modified-jaccard")
        assert_equal_weights(normalized, sn.similarity_matrix(values, "modified-jaccard"))


def test_agreement_with_scipy():
    values = table("uniform", 30, 8)
    expected = {
        "cosine": 1 - cdist(values, values, "cosine"),
        "pearson": np.corrcoef(values),
        "spearman": spearmanr(values, axis=1).statistic,
        "bray-curtis": 1 - cdist(values, values, "braycurtis"),
        "canberra": 1 - cdist(values, values, "canberra") / 8,
    }
    for name, matrix in expected.items():
        assert_equal_weights(sn.similarity_matrix(values, name), matrix)


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("jaccard", [[1, 2, -3], [2, -1, -1]], [1 / 4]),
        ("interiority", [[1, 2, -3], [2, -1, -1]], [1 / 2]),
        ("coincidence", [[1, 2, -3], [2, -1, -1]], [1 / 8]),
        ("modified-jaccard", [[1, 2, -3], [2, -1, -1]], [5 / 18]),
        ("signed-coincidence", [[1, 2, -3], [2, -1, -1]], [3 / 28]),
        ("euclidean", np.array([[0], [1], [3]]) + 1e9, [2 / 3, 0, 1 / 3]),
        ("euclidean", np.float32([[0], [1], [3]]) + np.float32(2e4), [2 / 3, 0, 1 / 3]),
        ("euclidean", [[4, 4], [4, 4]], [1]),
        ("jaccard", np.uint8([[200, 100], [100, 200]]), [0.5]),
        ("jaccard", [[0, 0], [0, 0], [1, 2]], [1, 0, 0]),
        ("interiority", [[0, 0], [0, 0], [1, 2]], [1, 0, 0]),
        ("modified-jaccard", [[0, 1], [0, 3]], [2 / 3]),
        ("jaccard", [[1, -2], [-1, 1]], [0]),
        ("jaccard", [[1, 1e-30], [0, 1e-30]], [1e-30]),
    ],
)
def test_values_worked_by_hand(name, rows, expected):
    matrix = sn.similarity_matrix(rows, name)
    np.testing.assert_allclose(matrix[np.triu_indices(len(matrix), 1)], expected, rtol=1e-14)


def test_a_positive_weight_never_underflows():
    rows = [[1e-200], [1e-100], [1e200]]
    network = sn.build_network(rows, None, "none", "coincidence:d=400,e=900", "complete")
    assert network.n_edges == 3
    assert network.adjacency.data.min() > 0


def squared(x, y):
    return (x - y) ** 2


GAUSSIAN = Custom(lambda x, y: squared(x, y) / 2, lambda total: math.exp(-total), label="gaussian")


def test_a_users_formula_on_each_back_end(backend):
    values = table("signed", 300, 5)
    expected = reference.allowed(np.exp(-cdist(values, values, "sqeuclidean") / 2))
    for rule in (sn.sparsification.KNN(5), sn.sparsification.Disparity(0.001)):
        network = sn.build_network(values, None, "none", GAUSSIAN, rule, **backend)
        np.testing.assert_allclose(
            network.adjacency.toarray(), reference.sparsified(expected, rule)
        )
    assert network.methods["similarity"] == "gaussian"


def test_a_users_formula_follows_the_variables_that_it_reads():
    width = 1.0
    kernel = Custom(squared, lambda total: width / (width + total))
    assert sn.similarity_matrix([[0], [1]], kernel)[0, 1] == 1 / 2
    width = 3.0
    assert sn.similarity_matrix([[0], [1]], kernel)[0, 1] == 3 / 4


def test_a_users_formula_with_two_sums():
    values, ruzicka = table("uniform", 20, 6), Custom((min, max), lambda low, high: low / high, d=2)
    expected = reference.similarities(values, SIMILARITIES.parse("jaccard:2"))
    assert_equal_weights(sn.similarity_matrix(values, ruzicka), expected)
    with pytest.raises(sn.SimnetError, match="NaN or infinity"):
        sn.build_network([[0, 0], [0, 0], [1, 2]], None, "none", ruzicka)


@pytest.mark.parametrize(
    ("similarity", "message"),
    [
        (Custom(lambda x, y: x - y, abs), "symmetric"),
        (Custom(lambda x, y: float(f"{x + y}"), abs), "cannot be compiled"),
        ("bray-curtis", "bray-curtis.*negative"),
        ("jaccard:d=0", "d must be a finite number above 0"),
        ("coincidence:e=-1", "e must be"),
        ("signed-coincidence:2", "alpha must be"),
        ("minkowski:0.5", "p must be a finite number of at least 1"),
        ("jacard", "Did you mean 'jaccard'"),
    ],
)
def test_unsuitable_similarities(similarity, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.similarity_matrix([[1, -2], [3, 4]], similarity)
