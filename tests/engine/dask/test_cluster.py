"""Searches on a real cluster of worker processes, and what happens when things go wrong."""

import os
import signal
import socket
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array

import simnet as sn
from simnet.engine import Engine, FeaturePairs
from simnet.engine.dask import cluster, search
from simnet.similarity import Jaccard
from tests.engine.tables import assert_same_graph, pairs_of, table
from tests.helpers import assert_emptied, local_cluster


def at_first_step(monkeypatch, action):
    """Do something once the cluster has finished the first task of a search."""
    pending = [action]

    @contextmanager
    def progress(description, total):
        yield lambda amount: pending and pending.pop()()

    monkeypatch.setattr(cluster, "progress", progress)
    return pending


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(search, "BLOCK_ROWS", 500)


@pytest.mark.parametrize("sparse", [False, True])
def test_many_blocks(client, small_blocks, sparse):
    values = csr_array(table("counts", 2100, 30)) if sparse else table("clustered", 2100, 9)
    found = sn.build_network(values, sparsifier="knn:7+mst", client=client)
    assert_same_graph(found.adjacency, sn.build_network(values, sparsifier="knn:7+mst").adjacency)
    assert_emptied(client)


def test_row_sums(client, small_blocks):
    values = table("signed", 1300, 5)
    with Engine(client=client) as engine:
        found = FeaturePairs(values, Jaccard(3), engine).row_sums()
    np.testing.assert_allclose(found, pairs_of(values, "jaccard:3").row_sums(), rtol=1e-12)
    assert_emptied(client)


def test_the_table_is_sent_once(client, small_blocks, monkeypatch):
    sent, send = [], cluster.Cluster.send
    monkeypatch.setattr(cluster.Cluster, "send", lambda *a: sent.append(a[1]) or send(*a))
    sn.build_network(table("clustered", 1200, 4), sparsifier="mst+degree:3", client=client)
    assert [len(value) for value in sent if isinstance(value, np.ndarray)] == [400, 400, 400]


def test_the_cut_depends_on_the_table_alone():
    cluster = SimpleNamespace(kept={}, send=lambda block: None)
    table = search.SentTable.of(np.broadcast_to(0.0, (10**6, 32)), cluster, on_cards=False)
    assert len(table.ranges) ** 2 == 256


def test_the_wait_for_workers_is_explained(client, monkeypatch, caplog):
    monkeypatch.setattr(client, "nthreads", dict)
    sn.build_network(table("uniform", 50, 3), client=client)
    assert caplog.text.count("no workers yet") == 1


def test_a_worker_killed_in_the_middle(small_blocks, monkeypatch):
    values = table("uniform", 3000, 8)
    with local_cluster() as client:
        victim = next(iter(client.run(os.getpid).values()))
        pending = at_first_step(monkeypatch, lambda: os.kill(victim, signal.SIGKILL))
        found = sn.build_network(values, client=client)
        assert not pending
    assert_same_graph(found.adjacency, sn.build_network(values).adjacency)


def test_nothing_is_left_after_ctrl_c(client, small_blocks, monkeypatch, ctrl_c):
    at_first_step(monkeypatch, ctrl_c)
    with pytest.raises(KeyboardInterrupt) as kept:
        sn.build_network(table("uniform", 3000, 8), client=client)
    assert_emptied(client)
    assert kept.traceback  # Even while a notebook holds on to the frames.


def test_nothing_is_left_after_an_error(client, small_blocks):
    with pytest.raises(sn.SimnetError, match="limit is 100 edges") as kept:
        sn.build_network(
            table("uniform", 1200, 3), sparsifier="complete", max_edges=100, client=client
        )
    assert_emptied(client)
    broken = sn.similarity.Custom(min, lambda total: total / total)
    with pytest.raises(sn.SimnetError, match="NaN or infinity") as kept:
        sn.build_network(table("counts", 1200, 3), similarity=broken, client=client)
    assert_emptied(client)
    assert kept.traceback


def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with (
            pytest.raises(sn.SimnetError, match="No Dask scheduler answers"),
            cluster.connect(address),
        ):
            pass


def test_a_scheduler_that_goes_away(small_blocks, monkeypatch):
    values = table("uniform", 3000, 8)
    with local_cluster(1) as client:
        at_first_step(monkeypatch, client.cluster.close)
        with pytest.raises(sn.SimnetError, match="cannot be reached"):
            sn.build_network(values, client=client)
    with pytest.raises(sn.SimnetError, match="cannot be reached"):
        sn.build_network(values, client=client)
