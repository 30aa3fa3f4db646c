"""Each method against an outside implementation or a published value."""

from itertools import pairwise

import igraph
import leidenalg
import networkx as nx
import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.sparse import eye_array
from scipy.spatial.distance import pdist, squareform

import simnet as sn
from simnet.community import build_dendrogram, resolution_profile
from tests.community.graphs import as_sets, blobs
from tests.helpers import network_of, network_of_edges

KARATE = nx.karate_club_graph()
# Brandes et al. (2008), On modularity clustering.
KARATE_OPTIMUM = 0.4198


@pytest.mark.parametrize("method", ["leiden", "louvain"])
def test_reaches_the_karate_optimum(method):
    found = [sn.find_communities(KARATE, method, seed, weight=None) for seed in range(10)]
    best = max(nx.community.modularity(KARATE, one.communities, weight=None) for one in found)
    assert best == pytest.approx(KARATE_OPTIMUM, abs=1e-4)


@pytest.mark.parametrize("method", ["leiden", "louvain"])
@pytest.mark.parametrize(("resolution", "count"), [(0, 1), (0.09, 1), (0.1, 2), (50, 10)])
def test_resolution(method, resolution, count):
    # Two 5-cliques and a bridge part above 2 / 21.
    assert len(sn.find_communities(nx.barbell_graph(5, 0), f"{method}:{resolution}")) == count


def test_self_loops_count_as_in_networkx():
    # Apart, the pair loses 1 / 21 of the weight and gains resolution / 2.
    pair = network_of_edges(2, [(0, 0, 10), (1, 1, 10), (0, 1, 1)])
    assert [len(sn.find_communities(pair, f"leiden:{r}")) for r in (0.09, 0.1)] == [1, 2]


@pytest.mark.parametrize("method", ["leiden", "walktrap", "agglomerative"])
@pytest.mark.parametrize("graph", [KARATE, nx.ring_of_cliques(6, 4), nx.complete_graph(7)])
def test_every_count_is_met(method, graph):
    for count in range(1, len(graph) + 1):
        found = sn.find_communities(graph, f"{method}:count={count}")
        assert len(found) == count
        assert all(nx.is_connected(graph.subgraph(nodes)) for nodes in found.communities)


@pytest.mark.parametrize("method", ["leiden", "walktrap", "agglomerative"])
def test_a_count_leaves_out_lone_nodes_and_cannot_join_components(method):
    graph = nx.disjoint_union(nx.barbell_graph(5, 0), nx.complete_graph(4))
    graph.add_node("alone")
    assert sn.find_communities(graph, f"{method}:count=3").sizes.tolist() == [5, 5, 4, 1]
    with pytest.raises(sn.SimnetError, match="at least 2"):
        sn.find_communities(graph, f"{method}:count=1")
    with pytest.raises(sn.SimnetError, match="14 nodes"):
        sn.find_communities(graph, f"{method}:count=15")


@pytest.mark.parametrize("resolution", [0.05, 0.3])
def test_cpm_matches_leidenalg(resolution):
    graph, _ = blobs([40, 40, 40], spacing=4)
    theirs = leidenalg.find_partition(
        graph.to_igraph(),
        leidenalg.CPMVertexPartition,
        weights="weight",
        resolution_parameter=resolution,
        seed=0,
    )
    wanted = theirs.quality()
    theirs.set_membership(sn.find_communities(graph, f"cpm:{resolution}").membership.tolist())
    assert theirs.quality() >= 0.98 * wanted


@pytest.mark.parametrize(("resolution", "count"), [(1.9e-9, 1), (2.1e-9, 2), (1e308, 2)])
def test_cpm_resolution_is_in_the_unit_of_the_weights(resolution, count):
    pair = network_of_edges(2, [(0, 1, 2e-9)])
    assert len(sn.find_communities(pair, f"cpm:{resolution}")) == count


@pytest.mark.parametrize("method", ["surprise", "infomap", "walktrap", "cpm"])
def test_finds_planted_communities(method):
    graph = nx.planted_partition_graph(8, 20, 0.8, 0.01, seed=0)
    assert as_sets(sn.find_communities(graph, method).membership) == as_sets(np.arange(160) // 20)


def test_walktrap_matches_igraph():
    theirs = igraph.Graph.from_networkx(KARATE).community_walktrap("weight", steps=3)
    ours = sn.find_communities(KARATE, "walktrap:3")
    assert as_sets(ours.membership) == as_sets(theirs.as_clustering().membership)


@pytest.mark.parametrize("linkage", ["average", "single", "complete"])
def test_agglomerative_matches_scipy_on_the_distances(linkage):
    distances = pdist(np.random.default_rng(0).random((30, 3))) / 2
    graph = network_of(squareform(1 - distances))
    tree = hierarchy.linkage(distances, linkage)
    np.testing.assert_allclose(build_dendrogram(graph, linkage).linkage, tree, atol=1e-12)
    found = sn.find_communities(graph, f"agglomerative:4,linkage={linkage}")
    assert as_sets(found.membership) == as_sets(hierarchy.fcluster(tree, 4, "maxclust"))


@pytest.mark.parametrize("method", ["agglomerative", "walktrap"])
@pytest.mark.parametrize("loop", [0, 6, 60])
def test_merging_stops_at_the_highest_modularity(method, loop):
    graph = nx.disjoint_union(nx.les_miserables_graph(), nx.path_graph(9))
    graph.add_weighted_edges_from((node, node, loop) for node in range(0, len(graph), 3))

    def modularity(method):
        return nx.community.modularity(graph, sn.find_communities(graph, method).communities)

    every = [modularity(f"{method}:count={count}") for count in range(2, len(graph))]
    assert modularity(method) == pytest.approx(max(every))


def test_a_dendrogram_ranks_tiny_weights_and_keeps_lone_nodes():
    tree = build_dendrogram(network_of_edges(4, [(0, 1, 1e-200), (1, 2, 1e-100)]), "single")
    assert tree.linkage[:, :2].tolist() == [[1, 2], [0, 4], [3, 5]]
    np.testing.assert_allclose(tree.similarities, [1e-100, 1e-200, 0])
    assert hierarchy.is_valid_linkage(tree.linkage)


@pytest.mark.parametrize("method", ["agglomerative", "walktrap"])
def test_quadratic_methods_refuse_what_cannot_fit(method):
    path = network_of(eye_array(10**6, k=1) + eye_array(10**6, k=-1))
    with pytest.raises(sn.SimnetError, match=r"8,000\.0 GB"):
        sn.find_communities(path, method)


def test_the_profile_covers_its_range_and_matches_leidenalg():
    profile = resolution_profile(KARATE, 0.1, 3)
    assert (profile[0].low, profile[-1].high) == (0.1, 3)
    assert all(first.high == second.low for first, second in pairwise(profile))
    graph = igraph.Graph.from_networkx(KARATE)
    for step in profile:
        middle, communities = (step.low + step.high) / 2, step.partition.communities
        theirs = leidenalg.find_partition(
            graph,
            leidenalg.RBConfigurationVertexPartition,
            weights="weight",
            resolution_parameter=middle,
            seed=0,
        )
        wanted = nx.community.modularity(KARATE, theirs, resolution=middle)
        assert nx.community.modularity(KARATE, communities, resolution=middle) > wanted - 0.01
        assert step.modularity == pytest.approx(nx.community.modularity(KARATE, communities))


def test_a_plateau_names_the_method_that_repeats_it():
    graph = nx.disjoint_union(nx.empty_graph(2), nx.random_geometric_graph(150, 0.15, seed=0))
    for step in resolution_profile(graph, rng=3):
        again = sn.find_communities(graph, step.partition.methods["communities"], rng=3)
        assert again.communities == step.partition.communities


def test_the_profile_of_a_graph_without_edges():
    assert [len(step.partition) for step in resolution_profile(nx.empty_graph(3))] == [3]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sn.find_communities(KARATE, "lieden"), "Did you mean 'leiden'"),
        (lambda: sn.find_communities(KARATE, "leiden:-1"), "resolution must be"),
        (lambda: sn.find_communities(KARATE, "leiden:count=2.5"), "count must be"),
        (lambda: sn.find_communities(KARATE, "leiden:1,count=2"), "not both"),
        (lambda: sn.find_communities(KARATE, rng=-1), "seed"),
        (lambda: sn.find_communities(KARATE.to_directed()), "directed"),
        (lambda: build_dendrogram(KARATE, "ward"), "linkage must be"),
        (lambda: build_dendrogram(nx.empty_graph(1)), "two nodes"),
        (lambda: resolution_profile(KARATE, 2, 1), "low < high"),
        (lambda: sn.community.find_scales(KARATE, most=0), "most must be"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(sn.SimnetError, match=words):
        call()
