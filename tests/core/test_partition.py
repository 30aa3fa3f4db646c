import igraph
import numpy as np
import pandas as pd
import pytest

from simnet import SimnetError
from simnet.core.columns import object_array
from simnet.core.partition import Partition, as_partition

IDS = object_array(["a", (1, 2), 7])


@pytest.mark.parametrize(
    "given",
    [
        Partition(np.array([0, 1, 0]), object_array([7, "a", (1, 2)])),
        [{"a"}, {7, (1, 2)}],
        [[7, (1, 2)], [], ["a"]],
        {frozenset("a"), frozenset([7, (1, 2)])},
        iter([{"a"}, {7, (1, 2)}]),
        ["x", "y", "y"],
        [(0, 1), (0, 2), (0, 2)],
        np.array([-1, 30, 30]),
        {7: "y", "a": "x", (1, 2): "y"},
        pd.Series([5.0, 5.0, 2.0], index=pd.Index([7, (1, 2), "a"], tupleize_cols=False)),
        pd.Categorical(["x", "y", "y"]),
        igraph.VertexClustering(igraph.Graph(3), [1, 0, 0]),
    ],
    ids=lambda given: type(given).__name__,
)
def test_every_form_gives_the_same_partition(given):
    partition = as_partition(given, IDS)
    assert partition.membership.tolist() == [1, 0, 0]
    assert partition.communities == [{(1, 2), 7}, {"a"}]


def test_a_users_numbers_are_kept():
    assert as_partition([0, 1, 1], IDS).membership.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([{"a"}, {7}], r"no community to 1 node: \(1, 2\)"),
        ([{"a", 7}, {7, (1, 2)}], "more than one community for 1 node: 7"),
        ([{"a", 7, (1, 2), "7"}], "1 node: '7'"),
        ([0, 1], "2 values for 3"),
        ([0, None, 1], "no community"),
        ({"a": 0}, "no community to 2 nodes"),
        ({"a", 7, (1, 2)}, "one set"),
        (Partition(np.array([0, 0, 1]), np.arange(3)), "no such id"),
        (3, "partition must be"),
    ],
)
def test_a_mismatch_is_named(given, words):
    with pytest.raises(SimnetError, match=words):
        as_partition(given, IDS)


def test_a_mapping_of_sets_and_the_count_of_communities():
    partition = as_partition({"x": {"c"}, "y": {"a", "b"}}, np.array(["a", "b", "c"]))
    assert (partition.membership.tolist(), len(partition), partition.n_groups) == ([0, 0, 1], 2, 1)
