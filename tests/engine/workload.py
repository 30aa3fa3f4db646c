"""Every kind of request, on tables that are large enough for a screen."""

import hashlib
from unittest import mock

import numpy as np
from scipy.sparse import csr_array

import simnet as sn
from simnet.engine import plan
from tests.engine.tables import table


def digest(result):
    if isinstance(result, sn.Network):
        graph = result.adjacency
        return [digest(part) for part in (graph.indptr, graph.indices, graph.data)]
    return hashlib.sha256(np.ascontiguousarray(result)).hexdigest()


def on_one_machine(search, requests=None):
    """The digests of a network and of so many more requests, and the network's route."""
    values, counts = table("ratings", 1500, 9) / 3, csr_array(table("counts", 500, 40))
    network = sn.build_network(values, n_jobs=3)
    others = [
        lambda: sn.build_network(table("uniform", 2000, 7), search=search),
        lambda: sn.build_network(values, sparsifier="threshold:0.5"),
        lambda: sn.build_network(values, similarity="euclidean", sparsifier="knn:40+mst"),
        lambda: sn.build_network(values, sparsifier="disparity:0.0001"),
        lambda: sn.similarity_matrix(values[:700]),
        lambda: sn.build_network(counts, n_jobs=3),
        lambda: sn.assign(network, np.arange(1500) % 5, table("uniform", 900, 9)).to_numpy(),
    ]
    with mock.patch.object(plan, "FEWEST_PROBED", 2000):
        return [digest(network), *(digest(ask()) for ask in others[:requests])], network.route


def on_a_cluster(client):
    return digest(sn.build_network(table("uniform", 4000, 9), client=client))
