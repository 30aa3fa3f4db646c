"""Conversions and graph files, beside networkx and igraph."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, csr_matrix, save_npz

from simnet.core.conversion import as_network
from simnet.export import read_graph, write_graph
from tests.benchmarks.harness import Result, benchmark, in_process, seconds
from tests.helpers import network_of


def random_adjacency(nodes, neighbours):
    """Each node picks ``neighbours`` others, at weights that need all their digits."""
    rng = np.random.default_rng(0)
    sources = np.repeat(np.arange(nodes, dtype=np.int32), neighbours)
    targets = (sources + rng.integers(1, nodes, len(sources), dtype=np.int32)) % nodes
    picked = csr_array((rng.random(len(sources)), (sources, targets)), shape=(nodes, nodes))
    return picked.maximum(picked.T)


def labelled_network(scale):
    nodes = max(50, int(20_000 * scale))
    labels = [f"group {node % 20}" for node in range(nodes)]
    return network_of(random_adjacency(nodes, 15), labels=labels)


@benchmark
def conversions(scale):
    import igraph
    import networkx as nx

    network = labelled_network(scale)
    size, graph = f"{network.n_nodes:,} nodes", network.to_networkx()
    peer = seconds(lambda: nx.from_scipy_sparse_array(network.adjacency))
    yield Result(
        f"to_networkx, {size}", seconds(network.to_networkx), {"from_scipy_sparse_array": peer}, 1
    )
    peer = seconds(lambda: nx.to_scipy_sparse_array(graph))
    yield Result(
        f"from networkx, {size}",
        seconds(lambda: as_network(graph)),
        {"to_scipy_sparse_array": peer},
    )
    peer = seconds(lambda: igraph.Graph.Weighted_Adjacency(csr_matrix(network.adjacency), "upper"))
    yield Result(f"to_igraph, {size}", seconds(network.to_igraph), {"Weighted_Adjacency": peer})


@benchmark
def graph_files(scale):
    """simnet writes communities, colours and positions too; the peers get only the label."""
    import networkx as nx

    network = replace(labelled_network(scale), label_name="group")
    count, graph, other = network.n_nodes, network.to_networkx(), network.to_igraph()
    del other.vs["name"]
    partition = np.arange(count) % 20
    positions = dict(enumerate(map(tuple, np.random.default_rng(0).random((count, 2)).tolist())))
    size = f"{count:,} nodes, {network.n_edges:,} edges"
    with tempfile.TemporaryDirectory() as folder:
        gexf, graphml, theirs = (Path(folder, name) for name in ("a.gexf", "a.graphml", "b"))
        yield Result(
            f"write GEXF, {size}",
            seconds(lambda: write_graph(network, gexf, partition, positions)),
            {"nx.write_gexf": seconds(lambda: nx.write_gexf(graph, theirs))},
            floor=10,
        )
        yield Result(
            f"write GraphML, {size}",
            seconds(lambda: write_graph(network, graphml, partition, positions)),
            {
                "nx.write_graphml": seconds(lambda: nx.write_graphml(graph, theirs)),
                "igraph": seconds(lambda: other.write_graphml(str(theirs))),
            },
        )
        yield Result(
            f"read GEXF, {size}",
            seconds(lambda: read_graph(gexf)),
            {"nx.read_gexf": seconds(lambda: nx.read_gexf(gexf))},
        )


@benchmark
def gexf_memory(scale):
    """The peak of a process that loads a graph and writes it, less that of one that only loads."""
    adjacency = random_adjacency(max(50, int(667_000 * scale)), 15)
    with tempfile.TemporaryDirectory() as folder:
        save_npz(Path(folder, "a.npz"), adjacency, compressed=False)
        load = f"""
import numpy as np, pandas as pd
from scipy.sparse import load_npz
from simnet import Network, write_graph
ids = np.arange({adjacency.shape[0]})
network = Network(ids, None, None, pd.DataFrame(index=ids), load_npz({folder!r} + "/a.npz"))
partition, positions = ids % 20, np.random.default_rng(0).random((len(ids), 2))
"""
        loading, graph_peak = in_process(load)
        both, peak = in_process(
            load + f"write_graph(network, {folder!r} + '/a.gexf', partition, positions)"
        )
    extra = 1000 * (peak - graph_peak)
    yield Result(
        f"write GEXF, {adjacency.nnz // 2:,} edges",
        both - loading,
        note=f"{extra:.0f} MB beyond the graph ({'under' if extra < 500 else 'OVER'} 500 MB)",
    )
