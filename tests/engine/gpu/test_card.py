"""The GPU finds the pairs that the processor would choose."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import simnet as sn
from simnet.engine import LOWEST
from tests.engine.tables import KINDS, VARIANTS, pairs_of, table
from tests.helpers import has_gpu


def assert_same_answers(values, similarity, k=6, replicates=None):
    here, there = (
        pairs_of(values, similarity, replicates, device=device) for device in ("cpu", "cuda")
    )
    np.testing.assert_array_equal(there.nearest(k).rows, here.nearest(k).rows)
    floor = max(np.median(here.nearest(k).keys), LOWEST)
    found, expected = there.above(floor), here.above(floor)
    assert len(found.keys) == len(expected.keys)
    np.testing.assert_array_equal(found.once_each(), expected.once_each())
    np.testing.assert_allclose(there.row_sums(), here.row_sums(), rtol=1e-12)


@pytest.mark.parametrize("similarity", [*VARIANTS, "coincidence:d=5,e=1", "coincidence:0.5,e=3"])
def test_troublesome_tables(gpu, similarity):
    for kind in KINDS:
        for features in (2, 13):
            assert_same_answers(table(kind, 700, features, similarity), similarity)


def test_wide_rows_long_lists_replicates_and_sparse_rows(gpu):
    assert_same_answers(table("clustered", 600, 300), "coincidence:d=5,e=1", k=200)
    assert_same_answers(table("clustered", 600, 3), "jaccard", replicates=np.arange(600) % 7)
    assert_same_answers(csr_array(table("counts", 600, 50)), "jaccard")


@pytest.mark.parametrize("similarity", ["coincidence:d=5,e=1", "signed-coincidence"])
def test_a_table_larger_than_the_card(gpu, monkeypatch, similarity):
    values = table("signed", 3000, 24)
    monkeypatch.setattr("simnet.engine.gpu.cuda.free_memory", lambda: values.nbytes // 4)
    assert_same_answers(values, similarity, k=40)


@pytest.mark.parametrize("kind", ["uniform", "heavy tails", "skewed", "ratings"])
def test_many_thread_blocks_at_once(gpu, kind):
    assert_same_answers(table(kind, 50_000, 21), "coincidence:d=5,e=1", k=15)


@pytest.mark.skipif(has_gpu(), reason="there is a GPU")
def test_no_silent_fallback():
    with pytest.raises(sn.SimnetError, match=r"simnet-graphs\[cuda\]|needs an NVIDIA GPU"):
        sn.build_network([[1], [2]], device="cuda")
