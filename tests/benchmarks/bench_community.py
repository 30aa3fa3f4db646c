"""Communities: the cost over igraph's own, auto's cost and quality, scanpy, and networkx."""

from functools import partial

import numpy as np

import simnet as sn
from tests.benchmarks.harness import (
    Result,
    benchmark,
    clustered,
    in_process,
    seconds,
    structureless,
)
from tests.community.graphs import blobs, neighbours
from tests.helpers import network_of


@benchmark
def communities_overhead(scale):
    """Each method may add 20% to its library, which also starts from the CSR array."""
    import igraph
    import leidenalg
    from scipy.sparse import triu

    peers = {
        "leiden": (100_000, lambda graph: graph.community_leiden("modularity", "weight")),
        "louvain": (100_000, lambda graph: graph.community_multilevel("weight")),
        "infomap": (5_000, lambda graph: graph.community_infomap("weight")),
        "walktrap": (5_000, lambda graph: graph.community_walktrap("weight").as_clustering()),
        "surprise": (
            10_000,
            lambda graph: leidenalg.find_partition(
                graph, leidenalg.SurpriseVertexPartition, weights="weight"
            ),
        ),
    }
    for method, (rows, peer) in peers.items():
        network = sn.build_network(clustered(int(rows * scale), 8)[0])

        def directly(network=network, peer=peer):
            upper = triu(network.adjacency)
            edges = zip(upper.row.tolist(), upper.col.tolist(), strict=True)
            peer(igraph.Graph(network.n_nodes, edges, edge_attrs={"weight": upper.data.tolist()}))

        yield Result(
            f"{method}, {network.n_nodes:,} nodes",
            seconds(lambda network=network, method=method: sn.find_communities(network, method)),
            {"the library alone": seconds(directly)},
            floor=1 / 1.2,
        )


@benchmark
def auto_cost(scale):
    """auto may cost one run of igraph's Leiden, on a graph that igraph already holds."""
    import igraph

    from simnet.core.conversion import as_network

    rows = int(100_000 * scale)
    size = rows // 5
    chances = (1 + 11 * np.eye(5)) / size
    networks = {
        "20 clusters": sn.build_network(clustered(rows, 8)[0]),
        "structureless": sn.build_network(structureless(rows, 8)),
        "planted partition": as_network(igraph.Graph.SBM(chances.tolist(), [size] * 5)),
    }
    for name, network in networks.items():
        leiden = partial(network.to_igraph().community_leiden, "modularity", "weight")
        yield Result(
            f"auto, {name}, {rows:,} nodes",
            seconds(lambda network=network: sn.find_communities(network, "auto")),
            {"igraph's Leiden": seconds(leiden)},
            floor=1,
        )


@benchmark
def auto_memory(scale):
    """A million rows, from the table to its communities, within 3 GB."""
    rows = int(1_000_000 * scale)
    took, peak = in_process(
        "import simnet as sn; from tests.benchmarks.harness import clustered\n"
        f"sn.find_communities(sn.build_network(clustered({rows}, 8)[0]))"
    )
    yield Result(f"table to auto, {rows:,} x 8", took, note=f"peak {peak:.2f} GB; wanted: 3 GB")


@benchmark
def auto_quality(scale):
    """The ARI with known categories, as a mean over five seeds. The sizes are fixed."""
    import networkx as nx
    from sklearn import datasets

    club = nx.karate_club_graph()
    moons, sides = datasets.make_moons(1000, noise=0.06, random_state=0)
    cases = {
        "2 separate blobs": blobs([1000] * 2),
        "12 touching blobs": blobs([150] * 12, spacing=5),
        "two moons": (network_of(neighbours(moons)), sides),
        "40 planted communities": (
            nx.planted_partition_graph(40, 30, 0.35, 0.005, seed=0),
            np.arange(1200) // 30,
        ),
        "karate club": (club, "club"),
    }
    for name in ("iris", "wine", "breast_cancer", "digits"):
        values, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        cases[name] = network_of(neighbours(sn.normalize(values, "minmax"))), labels
    for name, (graph, labels) in cases.items():
        means = {
            method: np.mean(
                [
                    sn.evaluate(graph, labels, sn.find_communities(graph, method, seed))["ari"]
                    for seed in range(5)
                ]
            )
            for method in ("auto", "leiden")
        }
        yield Result(
            name,
            seconds(lambda graph=graph: sn.find_communities(graph)),
            note="ARI: " + ", ".join(f"{method} {ari:.2f}" for method, ari in means.items()),
        )


@benchmark
def table_to_communities(scale):
    import anndata
    import scanpy

    values, _ = clustered(int(100_000 * scale), 32)

    def ours(values=values):
        sn.find_communities(sn.build_network(values))

    def theirs(values=values):
        data = anndata.AnnData(values.copy())
        scanpy.pp.scale(data)
        scanpy.pp.neighbors(data, n_neighbors=15, use_rep="X")
        scanpy.tl.leiden(data, flavor="igraph", n_iterations=2, directed=False)

    # Above 8,192 rows, so that the warm-up compiles scanpy's approximate search.
    few = values[:10_000]
    yield Result(
        f"table to communities, {len(values):,} x 32",
        seconds(ours, lambda: ours(few)),
        {"scanpy": seconds(theirs, lambda: theirs(few))},
        floor=5,
    )


@benchmark
def networkx_backend(scale):
    import networkx as nx

    graph = sn.build_network(clustered(int(20_000 * scale), 8)[0]).to_networkx()
    found, times = {}, {}
    for backend in ("simnet", "networkx"):

        def louvain(backend=backend):
            found[backend] = nx.community.louvain_communities(graph, seed=0, backend=backend)

        times[backend] = seconds(louvain)
    scores = (f"{name} {nx.community.modularity(graph, sets):.4f}" for name, sets in found.items())
    yield Result(
        f"Louvain with conversion, {len(graph):,} nodes",
        times.pop("simnet"),
        times,
        floor=5,
        note="modularity: " + ", ".join(scores),
    )
    # networkx loads these modules itself.
    before = "import importlib.metadata, inspect, logging"
    with_it, without = (
        min(in_process(code)[0] for _ in range(9))
        for code in (f"{before}, simnet.networkx_info", before)
    )
    yield Result("added to `import networkx`", with_it - without, note="wanted: under 0.01 s")
