import numpy as np

import simnet as sn


def partition(membership, *scales):
    stabilities = np.linspace(1, 0.5, max(membership) + 1)
    ids = np.arange(len(membership))
    return sn.Partition(np.array(membership), ids, {}, 0.9, stabilities, None, scales)


def test_the_tree_holds_the_scales_that_nest_and_no_lone_node():
    coarse, across = partition([0] * 7 + [1] * 2 + [2]), partition([0, 1, 2, 3] * 2 + [0, 4])
    found = partition([0] * 4 + [1] * 3 + [2] * 2 + [3], across, coarse)
    assert found.tree().splitlines() == [
        "|-- 0 of 2: size 7, stability 1.00",
        "|   |-- 0 of 3: size 4, stability 1.00",
        "|   `-- 1 of 3: size 3, stability 0.83",
        "`-- 1 of 2: size 2, stability 0.75",
        "    `-- 2 of 3: size 2, stability 0.67",
    ]
    assert list(found.by_scale()) == ["community", "community of 4", "community of 2"]


def test_a_child_says_how_much_of_it_lies_outside_its_parent():
    found = partition([0] * 15 + [1] * 15 + [2] * 10, partition([0] * 26 + [1] * 14))
    straddling = partition([0] * 15 + [1] * 14 + [2] * 11, partition([1] * 14 + [0] * 26))
    assert "1 of 3: size 15 (4 outside its parent)" in found.tree()
    assert straddling.tree().splitlines()[-2:] == [
        "`-- 1 of 2: size 14, stability 0.50",
        "    `-- 0 of 3: size 15 (1 outside its parent), stability 1.00",
    ]


def test_the_tree_stays_small():
    lines = partition(np.arange(100) // 2).tree().splitlines()
    assert (len(lines), lines[-1]) == (17, "... and 34 smaller")
