"""Method strings and objects."""

import dataclasses

import pytest

import simnet as sn
from simnet.community import COMMUNITIES
from simnet.layout import LAYOUTS
from simnet.normalization import NORMALIZATIONS
from simnet.similarity import SIMILARITIES, Coincidence
from simnet.sparsification import KNN, SPARSIFIERS


@pytest.mark.parametrize(
    ("family", "typed", "canonical"),
    [
        (SIMILARITIES, "Modified_Jaccard : 5", "modified-jaccard:d=5"),
        (SIMILARITIES, "coincidence:E=1,d=5.0", "coincidence:d=5,e=1"),
        (SIMILARITIES, "euclidean:d=1", "euclidean"),
        (SIMILARITIES, "jaccard:1e+2", "jaccard:d=100"),
        (SPARSIFIERS, "knn", "knn:15"),
        (SPARSIFIERS, "KNN:min=0.3,k=15", "knn:15,min=0.3"),
        (SPARSIFIERS, "cknn:7 + MST", "cknn:7+mst"),
        (SPARSIFIERS, "mst:min=0.1", "mst:min=0.1"),
        (NORMALIZATIONS, "Total+SPN", "total+spn"),
        (COMMUNITIES, "leiden:0.5", "leiden:resolution=0.5"),
    ],
)
def test_spellings(family, typed, canonical):
    assert str(family.parse(typed)) == canonical
    assert family.parse(canonical) == family.parse(typed)


@pytest.mark.parametrize(
    "family", [NORMALIZATIONS, SIMILARITIES, SPARSIFIERS, COMMUNITIES, LAYOUTS]
)
def test_an_unknown_name_gets_the_list(family):
    with pytest.raises(sn.SimnetError) as raised:
        family.parse("nonsense")
    assert all(method.name in str(raised.value) and method.summary() for method in family)


@pytest.mark.parametrize(
    "family", [NORMALIZATIONS, SIMILARITIES, SPARSIFIERS, COMMUNITIES, LAYOUTS]
)
def test_the_example_in_the_message_is_a_method_that_changes_something(family):
    with pytest.raises(sn.SimnetError) as raised:
        family.parse(3)
    example = str(raised.value).split("'")[1]
    assert family.parse(example).name not in {"none", "precomputed"}


def test_objects_are_frozen_checked_and_accepted():
    with pytest.raises(dataclasses.FrozenInstanceError):
        KNN(3).k = 4
    with pytest.raises(sn.SimnetError, match="d must be"):
        Coincidence(d=float("nan"))
    assert SPARSIFIERS.parse(KNN(3)) == SPARSIFIERS.parse("knn:3")
    with pytest.raises(sn.SimnetError, match="method string"):
        SIMILARITIES.parse(KNN(3))


@pytest.mark.parametrize(
    ("text", "message"),
    [("jaccard:0,5", "point for decimals"), ("jaccard:2,d=3", "twice"), ("jaccard+cosine", "one")],
)
def test_malformed_strings(text, message):
    with pytest.raises(sn.SimnetError, match=message):
        SIMILARITIES.parse(text)
