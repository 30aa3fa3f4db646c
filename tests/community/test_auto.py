from unittest import mock

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy.sparse import block_diag
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.metrics import adjusted_rand_score

import simnet as sn
from simnet.community import find_scales, stability
from simnet.community.graph import WeightedGraph
from simnet.community.sweep import sweep
from simnet.core.conversion import as_network
from tests.community.graphs import as_sets, blobs, neighbours
from tests.helpers import network_of


@pytest.mark.parametrize("features", [2, 8])
@pytest.mark.parametrize(
    "sizes", [[75] * 2, [50] * 3, [30] * 50, [1000, 100, 30], [130, 16], [4000] * 2], ids=len
)
def test_well_separated_communities_come_out_exactly(sizes, features):
    graph, communities = blobs(sizes, features)
    assert as_sets(sn.find_communities(graph).membership) == as_sets(communities)


@pytest.mark.parametrize("count", [2, 5, 12])
def test_communities_that_touch(count):
    graph, communities = blobs([150] * count, spacing=5)
    found = sn.find_communities(graph)
    assert len(found) == count
    assert adjusted_rand_score(communities, found.membership) > 0.9


def test_a_graph_is_swept_finely_enough_to_hold_the_communities_that_leiden_finds():
    # The oracle is the same score with every node a piece of its own.
    def exact(graph, seed):
        return np.arange(graph.n_nodes), sweep(graph, stability.LOWEST, stability.HIGHEST, seed)

    graphs = [blobs([60] * 3, 4, spacing=4, rng=rng)[0] for rng in range(6)]
    found = [find_scales(graph, 1)[0].stability for graph in graphs]
    with mock.patch.object(stability, "_explore", exact):
        wanted = [find_scales(graph, 1)[0].stability for graph in graphs]
    assert np.mean(found) == pytest.approx(np.mean(wanted), rel=0.05)


def test_moons():
    points, communities = make_moons(1000, noise=0.06, random_state=0)
    found = sn.find_communities(network_of(neighbours(points)))
    assert as_sets(found.membership) == as_sets(communities)


@pytest.mark.parametrize(("count", "size"), [(2, 1500), (40, 30)])
def test_planted_partitions(count, size):
    graph = nx.planted_partition_graph(count, size, 14 / size, 2 / (count * size), seed=0)
    communities = np.arange(count * size) // size
    assert adjusted_rand_score(communities, sn.find_communities(graph).membership) > 0.98


def test_iris_and_digits():
    assert len(sn.find_communities(network_of(neighbours(load_iris().data)))) in (2, 3)
    points, digits = load_digits(return_X_y=True)
    found = sn.find_communities(network_of(neighbours(points)))
    assert adjusted_rand_score(digits, found.membership) > 0.75


def test_lone_nodes_and_tiny_components_change_nothing_else():
    graph, _ = blobs([100] * 4, spacing=5)
    debris = [np.zeros((300, 300)), *[1 - np.eye(2)] * 100, *[1 - np.eye(5)] * 20]
    littered = block_diag([graph.adjacency, *debris], format="csr")
    littered.eliminate_zeros()
    found = sn.find_communities(network_of(littered))
    assert as_sets(found.membership[:400]) == as_sets(sn.find_communities(graph).membership)
    assert len(found) == 4 + 300 + 100 + 20


@pytest.mark.parametrize("graph", [nx.complete_graph(12), nx.star_graph(9), nx.path_graph(2)])
def test_what_has_no_parts_stays_whole(graph):
    assert len(sn.find_communities(graph)) == 1


def test_a_complete_graph_with_faint_communities():
    communities = np.arange(90) // 30
    noise = np.random.default_rng(0).uniform(0, 0.05, (90, 90))
    weights = (0.7 + 0.1 * (communities[:, None] == communities) + noise + noise.T) * (
        1 - np.eye(90)
    )
    assert as_sets(sn.find_communities(network_of(weights)).membership) == as_sets(communities)


def test_scales_show_both_levels_of_a_hierarchy():
    communities = np.arange(600) // 100
    points = np.random.default_rng(0).normal(size=(600, 4))
    points[:, 0] += 30 * (communities // 2) + 5 * (communities % 2)
    graph = network_of(neighbours(points))
    scales = find_scales(graph, most=4, rng=1)
    assert {len(scale.partition) for scale in scales[:3]} >= {3, 6}
    assert len({len(scale.partition) for scale in scales}) == 4
    assert scales == sorted(scales, key=lambda scale: -scale.stability)
    assert scales[0].partition.communities == sn.find_communities(graph, rng=1).communities
    for scale in scales:
        scores = sn.evaluate(graph, partition=scale.partition)
        assert scale.modularity == pytest.approx(scores["modularity"])


def test_communities_are_far_more_stable_than_cuts_through_one():
    one, three = (find_scales(blobs(sizes, 4, spacing=5)[0], 1)[0] for sizes in ([600], [200] * 3))
    assert three.stability > 10 * one.stability


def test_the_score_follows_its_formula():
    graph = nx.les_miserables_graph()
    weighted, nodes = WeightedGraph.of(as_network(graph)), np.array(graph)
    first, second = (stability._SweepRun.of(weighted, seed) for seed in (0, 1))
    edges = np.linspace(stability.LOWEST**0.125, 4**0.125, 20_000)
    resolutions = ((edges[1:] + edges[:-1]) / 2) ** 8
    others = [candidate.membership[second.pieces] for candidate in second.candidates]
    lines = []
    for other in others:
        communities = [nodes[list(group)] for group in as_sets(other)]
        at_0, at_1 = (nx.community.modularity(graph, communities, resolution=r) for r in (0, 1))
        lines.append(at_0 + (at_1 - at_0) * resolutions)
    best, modularity = np.argmax(lines, axis=0), np.max(lines, axis=0).clip(0)
    for candidate, support in zip(first.candidates, first.support(second), strict=True):
        if candidate.membership.any():
            ari = np.array(
                [adjusted_rand_score(candidate.membership[first.pieces], o) for o in others]
            )
            expected = (ari[best].clip(0) ** 8 * modularity) @ np.diff(edges)
            assert support == pytest.approx(expected, abs=1e-3)


def test_a_large_graph_takes_few_passes_over_its_edges(monkeypatch):
    graph, _ = blobs([3000] * 5, features=4, spacing=4)
    passes, original = [], igraph.Graph.community_leiden

    def counting(self, **options):
        passes.append(options["n_iterations"] * self.ecount() / graph.n_edges)
        return original(self, **options)

    monkeypatch.setattr(igraph.Graph, "community_leiden", counting)
    sn.find_communities(graph, "leiden")
    one_run = passes.pop()
    sn.find_communities(graph, "auto")
    assert sum(passes) < 4 * one_run
