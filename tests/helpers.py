"""Small inputs, and the back ends to run them on."""

import gc
import importlib.util
import os
import time
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from simnet.core.columns import align, object_array
from simnet.core.network import Network


def network_of(weights, ids=None, labels=None, attributes=None):
    """A Network with the given symmetric matrix of weights."""
    adjacency = csr_array(weights, dtype=np.float64)
    count = adjacency.shape[0]
    ids = np.arange(count) if ids is None else object_array(ids)
    return Network(
        ids=ids,
        labels=None if labels is None else align(labels, ids),
        label_name=None if labels is None else "label",
        attributes=pd.DataFrame(attributes, index=range(count)),
        adjacency=adjacency,
    )


def network_of_edges(count, edges, **details):
    """A Network with the given (source, target, weight) edges."""
    weights = np.zeros((count, count))
    for source, target, weight in edges:
        weights[source, target] = weights[target, source] = weight
    return network_of(weights, **details)


@contextmanager
def local_cluster(workers=2):
    """A client of one-thread worker processes on loopback."""
    distributed = pytest.importorskip("distributed")
    with (
        # Dask sets OMP_NUM_THREADS=1 in this process too, which would slow every later peer.
        mock.patch.dict(os.environ),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def has_gpu():
    if importlib.util.find_spec("numba_cuda_mlir") is None:
        return False
    return importlib.import_module("simnet.engine.gpu.cuda").is_available()


def assert_emptied(client):
    """A running task finishes first, and may have to compile on a busy machine."""
    gc.collect()  # Other tests share the client, and may have dropped an open Engine.
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        held = client.run(lambda dask_worker: len(dask_worker.data))
        tasks = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))
        if not tasks and not any(held.values()):
            return
        time.sleep(0.05)
    pytest.fail(f"Left on the cluster: the tasks {tasks}, and the data {held}.")


def lacking(reason):
    """Skip a test that lacks a program or data. In CI, which has them all, fail it."""
    (pytest.fail if os.environ.get("SIMNET_REQUIRE_TOOLS") else pytest.skip)(reason)
