import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

import simnet as sn
from simnet.description import run


def weighted(graph):
    rng = np.random.default_rng(0)
    nx.set_edge_attributes(graph, {edge: rng.random() for edge in graph.edges}, "weight")
    return graph


def scattered():
    graph = nx.disjoint_union_all(
        [nx.gnm_random_graph(30, 60, 1), nx.path_graph(5), nx.Graph({0: []})]
    )
    return weighted(nx.relabel_nodes(graph, lambda node: f"n{node}"))


GRAPHS = {
    "wine": lambda: sn.similarity_graph(sn.datasets.wine(), sparsifier="knn:5"),
    "karate": nx.karate_club_graph,
    "scattered": scattered,
    "grid": lambda: weighted(nx.grid_2d_graph(6, 7)),
}


@pytest.fixture(scope="module", params=GRAPHS)
def case(request):
    graph = GRAPHS[request.param]()
    partition = sn.find_communities(graph, "leiden")
    return graph, partition.communities, sn.describe(graph, partition)


def test_node_statistics_equal_networkx(case):
    graph, _, description = case
    wanted = {
        "degree": graph.degree,
        "strength": graph.degree(weight="weight"),
        "clustering": nx.clustering(graph),
        "betweenness": nx.betweenness_centrality(graph),
        "core": nx.core_number(graph),
    }
    assert description.nodes.index.tolist() == list(graph)
    for name, values in wanted.items():
        assert_allclose(description.nodes[name], [values[node] for node in graph], 1e-12, 1e-15)
    parts = [set(part.index) for _, part in description.nodes.groupby("component")]
    assert parts == sorted(nx.connected_components(graph), key=len, reverse=True)
    assert description.remarks == ()


def test_graph_figures_equal_networkx(case):
    graph, communities, description = case
    assert description.graph == pytest.approx(
        {
            "nodes": len(graph),
            "edges": graph.number_of_edges(),
            "components": nx.number_connected_components(graph),
            "largest_component": max(map(len, nx.connected_components(graph))),
            "lone_nodes": nx.number_of_isolates(graph),
            "density": nx.density(graph),
            "mean_degree": np.mean([degree for _, degree in graph.degree]),
            "transitivity": nx.transitivity(graph),
            "mean_clustering": nx.average_clustering(graph),
            "assortativity": nx.degree_assortativity_coefficient(graph),
            "betweenness_sources": len(graph),
            "modularity": nx.community.modularity(graph, communities),
        }
    )


def test_communities_equal_networkx(case):
    graph, communities, description = case
    listed = [members for members in communities if len(members) > 1]
    for members, row in zip(listed, description.communities.itertuples(), strict=True):
        inside = graph.subgraph(members)
        assert (row.size, row.edges) == (len(members), inside.number_of_edges())
        assert row.density == pytest.approx(nx.density(inside))
        assert row.conductance == pytest.approx(nx.conductance(graph, members, weight="weight"))
        strengths = dict(inside.degree(weight="weight"))
        assert strengths[row.prototype] == pytest.approx(max(strengths.values()))
    marked = description.nodes.index[description.nodes["prototype"]]
    assert set(marked) == set(description.communities["prototype"])


def test_participation_follows_its_definition(case):
    graph, communities, description = case
    for node, found in description.nodes["participation"].items():
        parts = [
            sum(graph[node][other]["weight"] for other in members & set(graph[node]))
            for members in communities
        ]
        wanted = 1 - sum((part / sum(parts)) ** 2 for part in parts) if sum(parts) else 0
        assert found == pytest.approx(wanted, abs=1e-12)


def test_bridges_are_the_edges_between_communities(case):
    graph, communities, description = case
    bridges = description.bridges
    for row in bridges.itertuples():
        between = communities[row.community], communities[row.other]
        weights = [weight for *_, weight in nx.edge_boundary(graph, *between, data="weight")]
        assert (row.edges, row.similarity) == (len(weights), max(weights))
        assert row.weight == pytest.approx(sum(weights))
        assert (row.node in between[0], row.other_node in between[1]) == (True, True)
        assert graph[row.node][row.other_node]["weight"] == row.similarity
    assert (
        bridges["edges"].sum() == graph.number_of_edges() - description.communities["edges"].sum()
    )
    assert bridges["weight"].is_monotonic_decreasing


def test_self_loops_count_as_in_networkx():
    graph = nx.karate_club_graph()
    graph.add_weighted_edges_from([(0, 0, 2.5), (9, 9, 100)])
    description = sn.describe(graph, "club")
    wanted = {
        "degree": graph.degree,
        "strength": graph.degree(weight="weight"),
        "clustering": nx.clustering(graph),
        "betweenness": nx.betweenness_centrality(graph),
    }
    for name, values in wanted.items():
        assert_allclose(description.nodes[name], [values[node] for node in graph], atol=1e-12)
    assert description.communities["prototype"].tolist() == [0, 33]


def test_a_large_graph_is_sampled_and_says_so(monkeypatch):
    network = sn.build_network(np.random.default_rng(0).random((1500, 2)), sparsifier="knn:6")
    exact = sn.describe(network).nodes["betweenness"]
    monkeypatch.setattr(run, "MOST_STEPS", 100 * network.n_edges)
    one, three = (sn.describe(network, n_jobs=threads) for threads in (1, 3))
    assert "100 of the 1,500 nodes" in one.remarks[0]
    assert one.remarks[0] in repr(one)
    assert one.nodes.equals(three.nodes)
    assert spearmanr(one.nodes["betweenness"], exact)[0] > 0.98
    assert one.nodes["betweenness"].sum() == pytest.approx(exact.sum(), rel=0.05)
    assert not one.nodes.equals(sn.describe(network, rng=1).nodes)
    assert sn.describe(network, sources=10**9).nodes["betweenness"].equals(exact)


def test_more_shortest_paths_than_a_float_holds():
    # Layers of three, each joined fully to the next: 3^698 paths from end to end.
    layers = 700
    graph = nx.lexicographic_product(nx.path_graph(layers), nx.empty_graph(3))
    found = sn.describe(graph).nodes["betweenness"].to_numpy().reshape(layers, 3)
    layer, count = np.arange(2, layers - 2), 3 * layers
    # A third of the paths across the layer, and a sixth of those within each of its neighbours.
    pairs = 3 * layer * 3 * (layers - 1 - layer) / 3 + 2 * 3 / 6
    assert_allclose(found[2:-2].T, [pairs / ((count - 1) * (count - 2) / 2)] * 3)


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(0), nx.empty_graph(1), nx.empty_graph(4), nx.path_graph(2)]
)
@pytest.mark.parametrize("together", [False, True])
def test_the_smallest_graphs(graph, together):
    description = sn.describe(graph, [0] * len(graph) if together else None)
    assert description.nodes["betweenness"].tolist() == [0] * len(graph)
    assert len(description.communities) == (together and len(graph) > 1)
    assert (len(description.bridges), len(description.hubs)) == (0, 2 * graph.number_of_edges())
    assert "component" in repr(description)
    assert "component" in description._repr_html_()


def test_weights_can_be_ignored():
    nodes = sn.describe(nx.karate_club_graph(), weight=None).nodes
    assert nodes["strength"].tolist() == nodes["degree"].tolist()


def test_sources_must_be_a_count():
    with pytest.raises(sn.SimnetError, match="sources must be a whole number of at least 1"):
        sn.describe(nx.path_graph(3), sources=0)
