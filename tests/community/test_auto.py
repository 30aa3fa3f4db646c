from functools import partial
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.metrics import adjusted_rand_score

import simnet as sn
from simnet.community import find_scales
from simnet.community.scales.ranking import rank_rungs
from simnet.community.scales.resampling import Resampled
from tests.community.graphs import as_sets, blobs, neighbours
from tests.helpers import network_of

SIZES = [[75] * 2, [50] * 3, [30] * 50, [1000, 100, 30], [130, 16]]


@pytest.mark.parametrize(("sizes", "features"), [*product(SIZES, [2, 8]), ([4000] * 2, 2)])
def test_well_separated_communities_come_out_exactly(sizes, features):
    graph, communities = blobs(sizes, features)
    assert as_sets(sn.find_communities(graph).membership) == as_sets(communities)


@pytest.mark.parametrize("count", [2, 5, 12])
def test_communities_that_touch(count):
    graph, communities = blobs([150] * count, spacing=5)
    found = sn.find_communities(graph)
    assert len(found) == count
    assert adjusted_rand_score(communities, found.membership) > 0.9


def test_moons():
    points, communities = make_moons(1000, noise=0.06, random_state=0)
    found = sn.find_communities(network_of(neighbours(points)))
    assert as_sets(found.membership) == as_sets(communities)


@pytest.mark.parametrize(("count", "size"), [(2, 1500), (40, 30)])
def test_planted_partitions(count, size):
    graph = nx.planted_partition_graph(count, size, 14 / size, 2 / (count * size), seed=0)
    communities = np.arange(count * size) // size
    assert adjusted_rand_score(communities, sn.find_communities(graph).membership) > 0.98


@pytest.mark.parametrize(("count", "mixing"), [(2, 0.3), (5, 0.4)])
def test_a_few_faint_communities_in_a_large_graph(count, mixing):
    nodes, rng = 15_000, np.random.default_rng(0)
    sources, targets = rng.integers(nodes, size=(2, 8 * nodes))
    inside = rng.random(len(sources)) > mixing
    targets[inside] += (sources % count - targets % count)[inside]
    links = csr_array((np.ones(len(sources)), (sources, targets)), (nodes, nodes))
    found = sn.find_communities(network_of(links + links.T))
    assert adjusted_rand_score(np.arange(nodes) % count, found.membership) > 0.95
    assert found.stability > 0.85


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
    assert len(scales) == 4
    for one, other in combinations(scales, 2):
        assert adjusted_rand_score(one.partition.membership, other.partition.membership) < 0.7
    assert scales == sorted(scales, key=lambda scale: -scale.score)
    assert scales[0].partition.communities == sn.find_communities(graph, rng=1).communities
    for scale in scales:
        scores = sn.evaluate(graph, partition=scale.partition)
        assert scale.modularity == pytest.approx(scores["modularity"])


def test_communities_are_more_stable_than_cuts_through_one():
    one, three = (sn.find_communities(blobs(sizes, 8, 6)[0]) for sizes in ([600], [200] * 3))
    assert one.stability < 0.6 < 0.95 < three.stability
    assert np.nanmax(one.stabilities) < three.stabilities.min()


def test_replicates_leave_a_resample_together(tmp_path):
    # A replicate that stayed would hold its animal's place, and the cuts would seem to come back.
    rng, animal = np.random.default_rng(0), np.arange(480) // 8
    values = rng.normal(9, 1, (60, 6))[animal] + rng.normal(0, 0.05, (480, 6))
    network = sn.build_network(values, group=animal)
    sn.save(network, tmp_path / "animals.simnet")
    methods = {"auto": "auto", "leiden": "leiden", "given": sn.find_communities(network, "leiden")}
    together, singly = (
        sn.compare_communities(one, methods).table["stability"]
        for one in (sn.load(tmp_path / "animals.simnet"), network_of(network.adjacency))
    )
    assert (together < singly - 0.1).all()


def test_a_pair_of_nodes_is_measured_like_any_community():
    # A resample that leaves out either node has no edge to join them by.
    beside = nx.disjoint_union(nx.barbell_graph(8, 0), nx.path_graph(2))
    found = sn.find_communities(beside)
    assert found.sizes.tolist() == [8, 8, 2]
    # In each round of three, one resample keeps the pair, and two match half of it.
    assert found.stabilities == pytest.approx([1, 1, (1 + 0.5 + 0.5) / 3])
    pairs = sn.find_communities(nx.disjoint_union_all([nx.path_graph(2)] * 30))
    assert len(pairs) == 30
    assert pairs.stability < 0.7


def test_scores_and_stabilities_follow_their_formulas():
    graph, _ = blobs([40, 30, 30], 3, spacing=3)
    view = Resampled.of(graph.adjacency, 0)

    def closest(membership):
        return [max(one, key=partial(adjusted_rand_score, membership)) for one in view.resamples]

    def stability(membership):
        return np.mean([adjusted_rand_score(membership, one) for one in closest(membership)])

    weights = graph.adjacency[view.nodes][:, view.nodes].toarray()
    evened = nx.Graph(weights / np.sqrt(np.outer(weights.sum(axis=0), weights.sum(axis=0))))
    rungs, resolutions = view.ladder.memberships, 2 ** np.arange(-30, 4.1, 0.25)
    at_0, at_1 = (
        np.array([nx.community.modularity(evened, as_sets(one), resolution=r) for one in rungs])
        for r in (0, 1)
    )
    modularities = at_0 + np.outer(resolutions, at_1 - at_0)
    for rung in rank_rungs([view])[:2]:
        ari = np.array([adjusted_rand_score(rungs[rung.place], one) for one in rungs])
        lasting = ari[modularities.argmax(axis=1)] ** 8 * (modularities.max(axis=1) > 0)
        persistence = np.convolve(lasting, np.ones(12) / 12).max()
        expected = at_1[rung.place] * persistence * stability(rungs[rung.place]) ** 4
        assert rung.score == pytest.approx(expected, rel=1e-5)
    found = sn.find_communities(graph)
    membership = found.membership[view.nodes]
    assert found.stability == pytest.approx(stability(membership))
    resamples = list(map(as_sets, closest(membership)))
    for community in as_sets(membership):
        matches = [max(one, key=partial(jaccard, community)) for one in resamples]
        number, node = membership[min(community)], min(community)
        expected = np.mean([jaccard(community, match) for match in matches])
        assert found.stabilities[number] == pytest.approx(expected)
        expected = np.mean([node in match for match in matches])
        assert found.confidence[view.nodes[node]] == pytest.approx(expected)


def jaccard(first, second):
    return len(first & second) / len(first | second)


@pytest.mark.parametrize("size", [100, 4000], ids=["small", "large"])
def test_threads_and_the_order_of_nodes_change_nothing(size):
    graph, _ = blobs([size] * 3, 4, spacing=3)
    order = np.random.default_rng(0).permutation(graph.n_nodes)
    first = sn.find_communities(graph, n_jobs=1)
    second = sn.find_communities(network_of(graph.adjacency[order][:, order]), n_jobs=3)
    for one, other in zip(first.by_scale().values(), second.by_scale().values(), strict=True):
        assert as_sets(one.membership[order]) == as_sets(other.membership)
        assert one.stability == pytest.approx(other.stability)
        for members in one.communities:
            nodes = list(members)
            assert connected_components(graph.adjacency[nodes][:, nodes])[0] == 1


def test_the_three_species_of_iris_are_a_scale():
    iris = sn.datasets.iris()
    scales = sn.find_communities(sn.build_network(iris)).by_scale()
    assert max(adjusted_rand_score(iris.labels, one.membership) for one in scales.values()) > 0.8


def test_many_small_communities_in_larger_clumps():
    rng = np.random.default_rng(0)
    angles = np.arange(7) * 2 * np.pi / 7
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    communities = np.arange(600) // 40
    points = np.vstack([[0, 0], 6 * ring, 20 * ring])[communities] + rng.normal(size=(600, 2))
    assert len(sn.find_communities(sn.build_network(points + 30))) == 15


def test_a_lone_node_has_no_stability():
    graph = nx.barbell_graph(6, 0)
    graph.add_node("lone")
    found = sn.find_communities(graph)
    assert repr(found) == "<Partition: 2 communities of 6, 6 nodes and 1 lone node>"
    np.testing.assert_equal(found.stabilities, [1, 1, np.nan])
    assert found.confidence.tolist() == [1] * 12 + [0]
    assert sn.evaluate(graph, partition=found)["communities"] == 2
