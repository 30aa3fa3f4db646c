"""Where float32 cannot tell pairs apart, a tree in float64 still finds exactly the best."""

import numpy as np
import pytest

import simnet as sn
from simnet.engine import LOWEST, Engine, NewPairs, plan
from simnet.engine.exact import local
from simnet.engine.exact.boxes import Boxes
from simnet.engine.exact.evaluator import Evaluator
from simnet.similarity import SIMILARITIES
from tests.engine.exact.test_search import all_keys, as_mask, best_rows
from tests.engine.tables import VARIANTS, assert_same_graph, pairs_of, table

BOXED = [name for name in VARIANTS if SIMILARITIES.parse(name).peaks_at_clamp]


@pytest.fixture
def boxes(route, monkeypatch):
    route("float64")
    monkeypatch.setattr(plan, "Unscreened", Boxes)
    monkeypatch.setattr(local, "_WORTH_WALKING", 0)


@pytest.mark.parametrize("similarity", [*BOXED, "coincidence:d=0.5,e=4"])
def test_boxes_lose_no_pair(boxes, similarity):
    for kind in ("signed", "offset", "times", "counts", "copies", "outliers"):
        values, numbers = table(kind, 201, 3, similarity), np.arange(201)
        pairs = pairs_of(values, similarity, numbers // 2)
        keys = all_keys(pairs)
        np.testing.assert_array_equal(pairs.nearest(20).rows, best_rows(keys, 20), kind)
        floor = max(np.sort(keys, axis=None)[-1500], LOWEST)
        found = as_mask(pairs.above(floor), 201)
        np.testing.assert_array_equal(found + found.T, keys >= floor, kind)
        apart = (values[:, 0] == values[:, 0].max()).astype(int)
        keys[apart[:, None] == apart] = -np.inf
        found = pairs.top_k(2, numbers, np.full(201, LOWEST), apart=apart)
        np.testing.assert_array_equal(found.rows, best_rows(keys, 2), kind)


@pytest.mark.parametrize("kind", ["signed", "times", "ratings"])
def test_new_rows_and_the_largest_distance(boxes, kind):
    values = table(kind, 601, 3)
    values[:400, 0] = 0
    pairs = pairs_of(values, "euclidean")
    keys = all_keys(pairs)
    assert pairs.weighing.largest == -keys[np.isfinite(keys)].min()
    keys[:, 400:] = -np.inf
    pairs = NewPairs(values[:400], values[400:], SIMILARITIES.parse("euclidean"), Engine())
    np.testing.assert_array_equal(pairs.nearest(3).rows, best_rows(keys, 3)[400:])


@pytest.mark.parametrize("similarity", ["coincidence:d=5,e=1", "euclidean"])
def test_mst_joins_distant_sets_without_computing_all_pairs(route, monkeypatch, similarity):
    arguments = (table("times", 6000, 3), None, "none", similarity, "mst")
    evaluated, pairs = [], Evaluator.pairs
    monkeypatch.setattr(Evaluator, "pairs", lambda *a: evaluated.append(len(a[1])) or pairs(*a))
    with monkeypatch.context() as no_blocks:
        no_blocks.delattr(Evaluator, "block")
        found = sn.build_network(*arguments)
    assert sum(evaluated) < 6000**2 / 8
    route("float64")
    monkeypatch.setattr(local, "_WORTH_WALKING", np.inf)
    assert_same_graph(found.adjacency, sn.build_network(*arguments).adjacency)
