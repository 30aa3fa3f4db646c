from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from simnet import SimnetError, datasets, normalize


def test_two_categories_have_the_papers_distributions():
    table = datasets.two_categories(40_000, "uniform")
    for category, mean in (("A", -1), ("B", -2.5)):
        x1, x2 = table[table.labels == category].values.T
        shared, own = x1[x1 > 0.5], x1[x1 <= 0.5]
        assert len(shared) == len(own) == 10_000
        measured = [(part.mean(), part.std()) for part in (shared, own, x2)]
        assert_allclose(measured, [(5, 1), (mean, 0.2), (3, 1)], rtol=0.03)


def test_the_proportional_space_is_g_of_the_uniform_one():
    uniform = datasets.two_categories(space="uniform", rng=3)
    assert_allclose(
        datasets.two_categories(rng=3).values, normalize(uniform.values, "proportional")
    )


def test_the_seed_decides():
    assert_array_equal(datasets.two_categories().values, datasets.two_categories().values)
    assert not np.allclose(datasets.two_categories().values, datasets.two_categories(rng=1).values)


def test_any_number_of_rows():
    assert Counter(datasets.two_categories(7).labels) == {"A": 4, "B": 3}


@pytest.mark.parametrize("bad", [{"n": 3}, {"n": 4.5}, {"space": "flat"}, {"rng": "x"}])
def test_bad_arguments(bad):
    with pytest.raises(SimnetError):
        datasets.two_categories(**bad)


def test_wine_and_iris_have_their_published_sizes():
    wine, iris = datasets.wine(), datasets.iris()
    assert Counter(wine.labels) == {"cultivar 1": 59, "cultivar 2": 71, "cultivar 3": 48}
    assert Counter(iris.labels) == {"setosa": 50, "versicolor": 50, "virginica": 50}
    assert wine.values[0, wine.features.index("proline")] == 1065
    assert_array_equal(iris.values[0], [5.1, 3.5, 1.4, 0.2])
