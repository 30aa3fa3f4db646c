"""The compiled Leiden against igraph's and leidenalg's."""

import leidenalg
import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import simnet as sn
from simnet.community.scales.csr import from_adjacency
from simnet.community.scales.ladder import Ladder
from simnet.community.scales.leiden import iterate, price_of, random_state
from simnet.community.scales.overlap import rand_indices
from simnet.core.conversion import as_network
from tests.community.graphs import blobs


def leiden(graph, resolution, seed, iterations=2, start=None):
    membership = np.int32(np.arange(len(graph.strengths)) if start is None else start)
    state = random_state(seed)
    for _ in range(iterations):
        membership = iterate(graph, membership, price_of(graph, resolution), state, 0.0)
    return membership


def with_loops():
    graph = nx.karate_club_graph()
    graph.add_weighted_edges_from((node, node, 9) for node in range(0, 34, 3))
    return graph


GRAPHS = {
    "one cloud": lambda: blobs([600], 6)[0],
    "touching blobs": lambda: blobs([100] * 6, spacing=3)[0],
    "planted": lambda: nx.planted_partition_graph(10, 40, 0.2, 0.02, seed=0),
    "hubs": lambda: nx.barabasi_albert_graph(500, 2, seed=0),
    "tree": lambda: nx.balanced_tree(3, 5),
    "self-loops": with_loops,
}


@pytest.mark.parametrize("resolution", [0.3, 1, 4])
@pytest.mark.parametrize("name", GRAPHS)
def test_it_is_as_good_as_the_libraries_and_its_communities_are_connected(name, resolution):
    network = as_network(GRAPHS[name]())
    graph, arrays, seeds = network.to_igraph(), from_adjacency(network.adjacency), range(3)

    def quality(memberships):
        return np.mean([graph.modularity(one, "weight", resolution) for one in memberships])

    ours = [leiden(arrays, resolution, seed) for seed in seeds]
    igraphs = [sn.find_communities(network, f"leiden:{resolution}", seed) for seed in seeds]
    leidenalgs = leidenalg.find_partition(
        graph,
        leidenalg.RBConfigurationVertexPartition,
        weights="weight",
        resolution_parameter=resolution,
        seed=0,
    )
    assert quality(ours) > quality(one.membership for one in igraphs) - 0.01
    assert quality(ours) > quality([leidenalgs.membership]) - 0.01
    for membership in ours:
        for community in np.unique(membership):
            assert graph.subgraph(np.flatnonzero(membership == community)).is_connected()


def test_it_parts_a_community_that_starts_disconnected():
    cliques = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(5))
    graph = from_adjacency(as_network(cliques).adjacency)
    assert leiden(graph, 0.1, 0, 1, np.zeros(10)).tolist() == [0] * 5 + [1] * 5


def test_a_ladder_knows_its_modularities_and_ends_in_the_components():
    graph = nx.disjoint_union(with_loops(), nx.les_miserables_graph())
    ladder = Ladder.of(from_adjacency(as_network(graph).adjacency), 0)
    for membership, loss in zip(ladder.memberships, ladder.losses(np.array([0.7])), strict=True):
        sets = [np.flatnonzero(membership == one) for one in np.unique(membership)]
        assert 1 - loss[0] == pytest.approx(nx.community.modularity(graph, sets, resolution=0.7))
    assert ladder.memberships[-1].tolist() == [0] * 34 + [1] * 77


def test_many_rand_indices_at_once_are_scikit_learns():
    rng = np.random.default_rng(0)
    some = np.array([*(rng.integers(count, size=50) for count in (1, 2, 7, 40)), np.arange(50)])
    expected = [[adjusted_rand_score(one, other) for other in some] for one in some]
    np.testing.assert_allclose(rand_indices(some, some), expected, atol=1e-12)
