"""The layouts, beside igraph's exact Fruchterman-Reingold and scanpy's UMAP step."""

import os
import random
import tempfile
import time

import numpy as np

import simnet as sn
from tests.benchmarks.harness import Result, benchmark, clustered, in_process, seconds


def neighbours_kept(network, points):
    """The share of each node's 15 nearest points that are its neighbours in the graph."""
    from scipy.spatial import KDTree

    nearest = KDTree(points).query(points, 16)[1]
    nodes = np.repeat(np.arange(len(nearest)), 16)
    return np.count_nonzero(network.adjacency[nodes, nearest.ravel()]) / (15 * len(nearest))


def _kept_by(network, method="fruchterman-reingold"):
    return neighbours_kept(network, list(sn.compute_layout(network, method).values()))


def _network(rows, features=16):
    return sn.build_network(clustered(max(int(rows), 100), features)[0])


def _once(function):
    started = time.perf_counter()
    result = function()
    return time.perf_counter() - started, result


@benchmark
def layout_against_igraph(scale):
    for rows, features in [(2000, 16), (2000, 4), (5000, 16)]:
        network = _network(rows * scale, features)
        graph = network.to_igraph()
        random.seed(0)
        peer, exact = _once(lambda g=graph: g.layout_fruchterman_reingold("weight", grid=False))
        share = _kept_by(network) / neighbours_kept(network, exact.coords)
        verdict = "meets" if share >= 0.97 else "BELOW"
        yield Result(
            f"layout, {network.n_nodes:,} nodes from {features} features",
            seconds(lambda network=network: sn.compute_layout(network)),
            {"igraph exact": peer},
            floor=5,
            note=f"keeps {share:.1%} as many neighbours ({verdict} 97%)",
        )


@benchmark
def layout_against_umap(scale):
    import anndata
    import scanpy

    def prepared(rows):
        values = clustered(max(int(rows), 100), 16)[0]
        data = anndata.AnnData(sn.normalize(values))
        scanpy.pp.neighbors(data, transformer="sklearn")
        return values, data

    values, data = prepared(20_000 * scale)
    network = sn.build_network(values)
    peer = seconds(lambda: scanpy.tl.umap(data), lambda: scanpy.tl.umap(prepared(300)[1]))
    yield Result(
        f"layout, {network.n_nodes:,} nodes",
        seconds(lambda: sn.compute_layout(network)),
        {"scanpy UMAP": peer},
        floor=2,
        note=f"neighbours kept: {_kept_by(network):.1%}, "
        f"UMAP {neighbours_kept(network, data.obsm['X_umap']):.1%}",
    )


@benchmark
def layout_sizes(scale):
    small = _network(500)
    for rows, methods in [
        (200, ["fruchterman-reingold"]),
        (58_000 * scale, [layout.name for layout in sn.layout.LAYOUTS]),
        (1_000_000 * scale, ["fruchterman-reingold"]),
    ]:
        network = _network(rows, 4)
        for method in methods:
            yield Result(
                f"{method}, {network.n_nodes:,} nodes",
                seconds(
                    lambda network=network, method=method: sn.compute_layout(network, method),
                    lambda method=method: sn.compute_layout(small, method),
                ),
            )


@benchmark
def layout_first_run(scale):
    code = "import networkx as nx, simnet as sn; sn.compute_layout(nx.karate_club_graph())"
    with tempfile.TemporaryDirectory() as cache:
        for state in ("compiling", "cached"):
            taken, _ = in_process(code, os.environ | {"NUMBA_CACHE_DIR": cache})
            yield Result(f"a process that lays out 34 nodes, {state}", taken)
