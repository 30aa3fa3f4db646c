"""The default number of neighbours, as the manual states it."""

import pytest

from simnet.study.neighbours import default_k


@pytest.mark.parametrize(("rows", "k"), [(2, 1), (99, 9), (224, 14), (225, 15), (10**6, 15)])
def test_without_categories_k_is_the_root_of_the_rows_up_to_15(rows, k):
    assert default_k(rows) == k


@pytest.mark.parametrize(("partners", "k"), [(0, 3), (14, 3), (15, 5), (44, 5), (45, 15)])
def test_with_categories_k_is_at_most_a_third_of_the_partners(partners, k):
    assert default_k(100, partners) == default_k(10**6, partners) == k
