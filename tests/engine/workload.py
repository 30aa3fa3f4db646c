"""Every kind of request, on tables that are large enough for a screen."""

import hashlib

import numpy as np
from scipy.sparse import csr_array

import simnet as sn
from tests.engine.tables import table


def digest(result):
    if isinstance(result, sn.Network):
        graph = result.adjacency
        return [digest(part) for part in (graph.indptr, graph.indices, graph.data)]
    return hashlib.sha256(np.ascontiguousarray(result)).hexdigest()


def on_one_machine(search):
    values, counts = table("ratings", 3000, 9) / 3, csr_array(table("counts", 1500, 40))
    network = sn.build_network(values, n_jobs=3)
    results = {
        "top k": network,
        "threshold": sn.build_network(values, sparsifier="threshold:0.5"),
        "distance": sn.build_network(values, similarity="euclidean", sparsifier="knn:40+mst"),
        "row sums": sn.build_network(values, sparsifier="disparity:0.0001"),
        "matrix": sn.similarity_matrix(values[:700]),
        "sparse": sn.build_network(counts, n_jobs=3),
        "new rows": sn.assign(network, np.arange(3000) % 5, table("uniform", 900, 9)).to_numpy(),
        "approximate": sn.build_network(table("uniform", 20_000, 7), search=search),
    }
    return {name: digest(result) for name, result in results.items()}, network.route


def on_a_cluster(client):
    return digest(sn.build_network(table("uniform", 4000, 9), client=client))
