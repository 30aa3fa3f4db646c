"""What every community method must do."""

import random
import subprocess
import sys
from dataclasses import replace

import igraph
import networkx as nx
import numpy as np
import pytest

import simnet as sn
from simnet.community import COMMUNITIES
from tests.community.graphs import as_sets, blobs
from tests.helpers import network_of, network_of_edges

METHODS = [method.name for method in COMMUNITIES]
pytestmark = pytest.mark.parametrize("method", METHODS)


def test_two_separate_triangles(method):
    graph = network_of(np.kron(np.eye(2), 1 - np.eye(3)))
    partition = sn.find_communities(graph, method)
    assert partition.communities == [{0, 1, 2}, {3, 4, 5}]
    assert sn.evaluate(graph, partition=partition)["modularity"] == pytest.approx(0.5)


def test_weights_decide(method):
    weights = np.where(np.kron(np.eye(2), np.ones((2, 2))), 0.9, 0.01) * (1 - np.eye(4))
    assert sn.find_communities(network_of(weights), method).communities == [{0, 1}, {2, 3}]


@pytest.mark.parametrize(
    ("count", "edges", "expected"),
    [(3, [], [0, 1, 2]), (1, [], [0]), (0, [], []), (2, [(1, 1, 0.5)], [0, 1])],
)
def test_lone_nodes_stay_alone(method, count, edges, expected):
    found = sn.find_communities(network_of_edges(count, edges), method)
    assert found.membership.tolist() == expected


def test_one_edge_among_three_nodes(method):
    membership = sn.find_communities(network_of_edges(3, [(1, 2, 0.5)]), method).membership
    assert len(membership) == 3
    assert membership[0] not in membership[1:]


@pytest.mark.parametrize("unit", [1e-300, 3e-7, 1e300])
def test_the_unit_of_the_weights_does_not_matter(method, unit):
    graph, _ = blobs([40, 30, 30], spacing=3)
    scaled = replace(graph, adjacency=graph.adjacency * unit)
    assert as_sets(sn.find_communities(scaled, method).membership) == as_sets(
        sn.find_communities(graph, method).membership
    )


def test_weights_of_very_different_sizes(method):
    weights = np.kron(np.eye(3), 1 - np.eye(6))
    weights[0, 6] = weights[6, 0] = 1e-300
    weights[17, 12:17] = weights[12:17, 17] = 5e-324
    membership = sn.find_communities(network_of(weights), method).membership
    assert as_sets(membership[:17]) == as_sets(np.arange(17) // 6)


def test_answers_in_the_users_nodes_largest_first(method):
    graph = nx.union(nx.complete_graph("abcde"), nx.complete_graph([(0, n) for n in range(7)]))
    graph.add_edge("a", (0, 0))
    graph.add_edge("b", "b")
    partition = sn.find_communities(graph, method, rng=2**40)
    assert partition.communities == [{(0, n) for n in range(7)}, set("abcde")]
    assert partition.methods == {"communities": method, "communities_seed": str(2**40)}


def test_a_seed_repeats_and_leaves_global_states_alone(method):
    ring = nx.cycle_graph(12)
    before = random.getstate()
    first = sn.find_communities(ring, method, rng=5).membership
    assert random.getstate() == before
    random.seed(1)
    drawn = igraph.Graph.Erdos_Renyi(9, 0.5).get_edgelist()
    assert sn.find_communities(ring, method, rng=5).membership.tolist() == first.tolist()
    random.seed(1)
    assert igraph.Graph.Erdos_Renyi(9, 0.5).get_edgelist() == drawn
    random.setstate(before)


@pytest.fixture(scope="module")
def in_another_process():
    code = (
        "import networkx as nx, simnet as sn\n"
        f"for m in {METHODS}: print(sn.find_communities(nx.cycle_graph(12), m, 5).communities)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return dict(zip(METHODS, done.stdout.splitlines(), strict=True))


def test_a_seed_repeats_in_another_process(method, in_another_process):
    here = sn.find_communities(nx.cycle_graph(12), method, 5)
    assert str(here.communities) == in_another_process[method]
