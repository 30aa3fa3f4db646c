"""Every function that takes a graph, beside what a user would otherwise call."""

from functools import partial

import simnet as sn
from tests.benchmarks.sweep import on_every_shape


def as_igraph(case):
    import igraph
    from scipy.sparse import triu

    upper = triu(case.network.adjacency)
    ends = zip(upper.row.tolist(), upper.col.tolist(), strict=True)
    return igraph.Graph(case.rows, ends, edge_attrs={"weight": upper.data.tolist()})


@on_every_shape
def sweep_communities(case):
    import networkx as nx
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform
    from sklearn import metrics

    network, weighted = case.network, {"weights": "weight"}
    rivals = {
        "leiden": lambda g: g.community_leiden("modularity", **weighted),
        "louvain": lambda g: g.community_multilevel(**weighted),
    }
    if case.is_small:
        rivals["walktrap"] = lambda g: g.community_walktrap(**weighted).as_clustering()
        rivals["infomap"] = lambda g: g.community_infomap("weight")
    for method, rival in rivals.items():
        ours, theirs = (
            partial(sn.find_communities, network, method),
            lambda r=rival: r(as_igraph(case)),
        )
        yield case.race(
            f"find_communities {method}", ours, {"igraph": theirs}, floor=round(1 / 1.2, 2)
        )
    for method in ("auto", "cpm", "leiden:count=6", *["surprise"] * case.is_small):
        yield case.race(f"find_communities {method}", partial(sn.find_communities, network, method))
    yield case.race("find_scales", partial(sn.community.find_scales, network))
    if case.is_small:
        yield case.race("resolution_profile", partial(sn.community.resolution_profile, network))
        tree = {"SciPy": lambda: linkage(1 - squareform(network.adjacency.toarray()), "average")}
        ours = partial(sn.community.build_dendrogram, network)
        yield case.race("build_dendrogram", ours, tree, floor=round(1 / 1.2, 2))
        ours = partial(sn.find_communities, network, "agglomerative")
        yield case.race("find_communities agglomerative", ours, tree, floor=round(1 / 1.2, 2))
        graph = network.to_networkx()
        louvain = partial(nx.community.louvain_communities, graph, seed=0)
        yield case.race(
            "networkx backend", partial(louvain, backend="simnet"), {"networkx": louvain}
        )
    membership, held = case.partition.membership, as_igraph(case)

    def scores():
        held.modularity(membership.tolist(), **weighted)
        metrics.adjusted_rand_score(case.labels, membership)
        metrics.adjusted_mutual_info_score(case.labels, membership)

    ours = partial(sn.evaluate, network, partition=case.partition)
    yield case.race("evaluate", ours, {"igraph and scikit-learn": scores})
    tree = {"igraph": lambda: held.spanning_tree([-weight for weight in held.es["weight"]])}
    yield case.race("sparsify mst", partial(sn.sparsify, network, "mst"), tree)
    for rule in ("knn:5", "disparity"):
        yield case.race(f"sparsify {rule}", partial(sn.sparsify, network, rule))


@on_every_shape
def sweep_layouts(case):
    import networkx as nx
    from sklearn.manifold import spectral_embedding

    network, tiny = case.network, case.rows < 1000
    rival = {"igraph": lambda: as_igraph(case).layout_fruchterman_reingold(weights="weight")}
    yield case.race("compute_layout", partial(sn.compute_layout, network), (), rival)
    rival = {"networkx": lambda: nx.forceatlas2_layout(network.to_networkx())} if tiny else {}
    yield case.race(
        "compute_layout forceatlas2", partial(sn.compute_layout, network, "forceatlas2"), rival
    )
    rival = {"scikit-learn": partial(spectral_embedding, network.adjacency, n_components=2)}
    yield case.race(
        "compute_layout spectral", partial(sn.compute_layout, network, "spectral"), (), rival
    )


@on_every_shape
def sweep_files(case):
    import igraph
    import networkx as nx

    network, held = case.network, as_igraph(case)
    rival = {"networkx": partial(nx.from_scipy_sparse_array, network.adjacency)}
    yield case.race("to_networkx", network.to_networkx, rival)
    yield case.race("to_igraph", network.to_igraph, {"igraph": partial(as_igraph, case)})
    yield case.race(
        "to_anndata", partial(sn.to_anndata, network, None, case.partition, case.positions)
    )
    graph, other = network.to_networkx() if case.is_small else None, str(case.folder / "other")
    writers = {
        "gexf": ((), {"networkx": partial(nx.write_gexf, graph, other)}),
        "graphml": ({"igraph": partial(held.write_graphml, other)}, ()),
        "edges.csv": ((), {"networkx": partial(nx.write_weighted_edgelist, graph, other)}),
    }
    readers = {
        "gexf": lambda path: ((), {"networkx": partial(nx.read_gexf, path)}),
        "graphml": lambda path: ({"igraph": partial(igraph.Graph.Read_GraphML, str(path))}, ()),
        "edges.csv": lambda path: ((), {"networkx": partial(nx.read_weighted_edgelist, other)}),
    }
    for suffix, rivals in writers.items():
        path = case.folder / f"graph.{suffix}"
        write = partial(sn.write_graph, network, path, case.partition, case.positions)
        yield case.race(f"write_graph {suffix}", write, *rivals)
        yield case.race(
            f"read_graph {suffix}", partial(sn.read_graph, path), *readers[suffix](path)
        )


@on_every_shape
def sweep_pictures(case):
    import matplotlib

    matplotlib.use("agg")
    import matplotlib.pyplot as plt
    import networkx as nx

    network, positions = case.network, case.positions
    graph = network.to_networkx() if case.is_small else None

    def saved(draw, *arguments, **options):
        def run():
            draw(*arguments, **options)
            plt.savefig(case.folder / "picture.png", dpi=100)
            plt.close("all")

        return run

    rival = {"networkx": saved(nx.draw, graph, positions, node_size=9)}
    yield case.race("plot.network", saved(sn.plot.network, network, positions=positions), (), rival)
    for suffix in ("png", "svg"):
        path = case.folder / f"network.{suffix}"
        ours = partial(sn.plot.save_network, network, path, positions=positions)
        yield case.race(f"plot.save_network {suffix}", ours)
    yield case.race(
        "plot.grid", saved(sn.plot.grid, {"a": network, "b": network}, positions=positions)
    )
    yield case.race(
        "plot.features", saved(sn.plot.features, case.values, features=["x0", "x1", "x2", "x3"])
    )
    yield case.race("plot.threshold_sweep", saved(sn.plot.threshold_sweep, network))
    if case.is_small:
        yield case.race("plot.resolution_sweep", saved(sn.plot.resolution_sweep, network))
        yield case.race("plot.dendrogram", saved(sn.plot.dendrogram, network))
        yield case.race(
            "plot.comparison", saved(sn.plot.comparison, sn.compare(case.values, case.labels))
        )
    if case.rows < 1000:
        yield case.race("plot.receptive_fields", saved(sn.plot.receptive_fields))
