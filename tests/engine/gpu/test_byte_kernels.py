"""The GPU's byte screen without a GPU: its logic on a stand-in, and its compilation."""

import importlib.util
import os
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from simnet.engine import LOWEST, Engine, NewPairs, gpu, settings
from simnet.similarity import SIMILARITIES
from tests.engine.exact.test_search import all_keys, as_mask, best_rows
from tests.engine.gpu import stand_in
from tests.engine.gpu.test_card import assert_same_answers
from tests.engine.processes import run
from tests.engine.tables import pairs_of, table

COINCIDENCE = "coincidence:d=5,e=1"
pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # A card wraps around in silence.


@pytest.fixture
def card(monkeypatch):
    """The GPU's modules, loaded on the stand-in and with small tiles."""
    names = ["cuda", "card", "byte_kernels", "byte_card"]
    monkeypatch.setenv("SIMNET_GPU_KERNEL", "bytes")
    monkeypatch.setattr(settings, "_require_gpu", lambda: None)
    for name, module in stand_in.MODULES.items():
        monkeypatch.setitem(sys.modules, name, module)
    with mock.patch.dict(vars(gpu)):
        for name in names:
            spec = importlib.util.find_spec(f"{gpu.__name__}.{name}")
            module = vars(gpu)[name] = importlib.util.module_from_spec(spec)
            monkeypatch.setitem(sys.modules, spec.name, module)
            spec.loader.exec_module(module)
            if name == "byte_kernels":
                module.TILE, module.THREADS = 128, 64
        stand_in.cuda.launches.clear()
        yield SimpleNamespace(**{name: vars(gpu)[name] for name in names})
    used_bytes = any(
        kernel.__module__.endswith("byte_kernels") for kernel in stand_in.cuda.launches
    )
    assert used_bytes == ("SIMNET_GPU_KERNEL" in os.environ)


@pytest.mark.parametrize(
    ("kind", "similarity"), [("heavy tails", COINCIDENCE), ("ratings", "manhattan")]
)
def test_each_pair_once(card, kind, similarity):
    values = table(kind, 140, 5)
    keys = all_keys(pairs_of(values, similarity))
    pairs, floor = pairs_of(values, similarity, device="cuda"), np.sort(keys, axis=None)[-600]
    np.testing.assert_array_equal(pairs.nearest(3).rows, best_rows(keys, 3))
    found = as_mask(pairs.above(floor), len(values))
    np.testing.assert_array_equal(found + found.T, keys >= floor)


def test_subsets_replicates_and_floors_on_a_small_card(card, monkeypatch):
    monkeypatch.setattr(card.cuda, "free_memory", lambda: 1)
    rng, values = np.random.default_rng(0), table("skewed", 200, 3)
    replicates, apart = rng.integers(40, size=200), rng.integers(3, size=200)
    keys = all_keys(pairs_of(values, "jaccard", replicates))
    pairs = pairs_of(values, "jaccard", replicates, device="cuda")
    floors = np.maximum(np.sort(keys, axis=1)[np.arange(200), -rng.integers(1, 9, 200)], LOWEST)
    np.testing.assert_array_equal(as_mask(pairs.above(floors), 200), keys >= floors[:, None])
    queries = np.arange(0, 200, 5)
    keys[(apart[:, None] == apart) | (keys < floors[:, None])] = -np.inf
    found = pairs.top_k(2, queries, floors[queries], apart=apart)
    np.testing.assert_array_equal(found.rows, best_rows(keys, 2)[queries])


def test_the_float32_kernel_is_the_default(card, monkeypatch):
    monkeypatch.delenv("SIMNET_GPU_KERNEL")
    monkeypatch.setattr(card.card, "_BUSY_BLOCKS", 2)
    assert_same_answers(table("signed", 32, 2), COINCIDENCE, k=3)


def test_new_rows(card):
    values = table("signed", 160, 6)
    keys = all_keys(pairs_of(values, COINCIDENCE))
    keys[:, 150:] = -np.inf
    engine, similarity = Engine(device="cuda"), SIMILARITIES.parse(COINCIDENCE)
    found = NewPairs(values[:150], values[150:], similarity, engine).nearest(4)
    np.testing.assert_array_equal(found.rows, best_rows(keys, 4)[150:])


def test_more_pairs_than_there_is_room_for(card, monkeypatch):
    held_lists = card.card.held_lists
    room = stand_in.cuda.device_array((300, 2), np.int32)
    monkeypatch.setattr(card.card, "held_lists", lambda *a: held_lists(*a)._replace(found=room))
    values = np.arange(400.0)[:, None] + 10**4
    found = pairs_of(values, "jaccard", device="cuda").above(1 - 1.5e-4).once_each()
    np.testing.assert_array_equal([found.sources, found.targets], [range(399), range(1, 400)])


@pytest.mark.skipif(not importlib.util.find_spec("numba_cuda_mlir"), reason="needs the cuda extra")
def test_the_kernels_compile():
    assert "vabsdiff4" in run("import tests.engine.gpu.compiling as c; c.print_ptx()")
