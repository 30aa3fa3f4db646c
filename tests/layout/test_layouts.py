"""What every layout must do, and how good the default one is."""

import random
import subprocess
import sys
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import block_diag, csr_array
from scipy.spatial import KDTree, procrustes
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph

from simnet import SimnetError, compute_layout
from simnet.layout import LAYOUTS, ForceAtlas2, coarsening, multilevel, relaxation, repulsion
from tests.benchmarks.bench_layout import neighbours_kept
from tests.helpers import network_of, network_of_edges

FORCES = ["fruchterman-reingold", "forceatlas2", "forceatlas2:linlog=true"]
every_layout = pytest.mark.parametrize("method", [layout.name for layout in LAYOUTS])
every_force = pytest.mark.parametrize("method", FORCES)


def points_of(graph, *arguments, **options):
    return np.array(list(compute_layout(graph, *arguments, **options).values()))


def width(points):
    return np.ptp(points, axis=0).max()


@pytest.fixture(scope="module")
def digits():
    nearest = kneighbors_graph(load_digits().data[:1100], 15, mode="distance")
    nearest.data = 10 / nearest.data
    return network_of(nearest.maximum(nearest.T))


@every_layout
@pytest.mark.parametrize(
    ("count", "edges"),
    [(1, []), (2, [(0, 1, 1)]), (3, []), (3, [(0, 1, 0.5)]), (3, [(0, 0, 1), (1, 2, 1e-300)])],
)
def test_tiny_graphs_get_distinct_finite_positions(method, count, edges):
    points = points_of(network_of_edges(count, edges), method)
    assert points.shape == (count, 2)
    assert np.abs(points).max() <= 1
    assert (pdist(points) > 0.2).all()


@every_layout
def test_any_graph_goes_in_and_networkx_positions_come_out(method):
    graph = nx.Graph([("a", (1, 2)), ((1, 2), 3)])
    positions = compute_layout(graph, method)
    assert list(positions) == ["a", (1, 2), 3]
    assert {type(value) for position in positions.values() for value in position} == {float}
    assert list(compute_layout(igraph.Graph.Ring(3), method)) == [0, 1, 2]
    assert compute_layout(nx.Graph(), method) == {}


@every_layout
def test_threads_do_not_change_the_result_and_the_seed_does(method, digits, monkeypatch):
    monkeypatch.setattr(multilevel, "_THREADED_COST", 0)
    monkeypatch.setattr(repulsion, "_FEWEST_LEAVES", 7)
    monkeypatch.setattr(repulsion, "_FEWEST_NODES", 50)
    monkeypatch.setattr(coarsening, "_EDGES_FOR_THREAD", 2000)
    monkeypatch.setattr(relaxation, "_FEWEST_EDGES", 5000)
    weights, state = digits.adjacency.data.copy(), random.getstate()
    alone = points_of(digits, method, n_jobs=1)
    assert_array_equal(points_of(digits, method, n_jobs=3), alone)
    assert not np.array_equal(points_of(digits, method, rng=1, n_jobs=1), alone)
    assert_array_equal(digits.adjacency.data, weights)
    assert random.getstate() == state


def test_another_process_gives_the_same_layout():
    code = "import networkx as nx, simnet as sn; print(sn.compute_layout(nx.cycle_graph(12)))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.strip() == str(compute_layout(nx.cycle_graph(12)))


@every_layout
@pytest.mark.parametrize("unit", [2.0**-1000, 2.0**1020])
def test_only_the_ratios_of_weights_matter(method, unit):
    weights = nx.to_numpy_array(nx.karate_club_graph())
    assert_allclose(
        points_of(network_of(weights * unit), method), points_of(network_of(weights), method)
    )


@every_layout
def test_weights_alone_can_show_communities(method):
    group = np.arange(60) % 3
    points = points_of(network_of(np.where(group[:, None] == group, 0.9, 0.01)), method)
    assert (group[KDTree(points).query(points, 10)[1]] == group[:, None]).all()


@every_force
def test_weights_of_every_magnitude_leave_nodes_apart(method, digits):
    upper = csr_array(np.triu(digits.adjacency.toarray()))
    upper.data = 10 ** np.random.default_rng(0).uniform(-300, 300, upper.nnz)
    points = points_of(network_of(upper + upper.T), method)
    assert np.linalg.norm(points - np.median(points, axis=0), axis=1).mean() > 0.05
    assert len(np.unique(points, axis=0)) == len(points)


@every_force
def test_a_weakly_held_node_does_not_shrink_the_rest(method):
    graph = nx.complete_graph(150)
    graph.add_edge(0, 150, weight=1e-300)
    assert width(points_of(graph, method)[:150]) > 0.15


@every_force
@pytest.mark.parametrize("graph", [nx.star_graph(500), nx.complete_graph(200)], ids=str)
def test_interchangeable_nodes_spread_evenly(method, graph):
    points = points_of(graph, method)
    assert pdist(points).min() > 0.2 / np.sqrt(len(points))


@pytest.mark.parametrize("method", FORCES[:2])
@pytest.mark.parametrize("seed", range(3))
def test_rings_and_grids_unfold(method, seed):
    ring = points_of(nx.cycle_graph(300), method, seed) @ [1, 1j]
    turns = np.angle(np.roll(ring, 1) / ring)
    assert abs(turns.sum()) == pytest.approx(2 * np.pi)
    assert np.abs(turns).sum() < 2.1 * np.pi
    grid = nx.grid_2d_graph(15, 25)
    assert procrustes(list(grid), points_of(grid, method, seed))[2] < 0.1


@every_layout
def test_components_keep_apart_with_room_for_their_nodes(method):
    parts = [nx.cycle_graph(100), nx.path_graph(30), nx.complete_graph(20), nx.star_graph(9)]
    parts += [nx.path_graph(size) for size in (3, 3, 2, 2, 1, 1, 1)]
    points = points_of(nx.disjoint_union_all(parts), method)
    pieces = np.split(points, np.cumsum([len(part) for part in parts])[:-1])
    for one, other in combinations(pieces, 2):
        assert ((one.min(0) > other.max(0)) | (other.min(0) > one.max(0))).any()
    assert width(pieces[0]) > 0.8


@every_layout
def test_thousands_of_pieces_do_not_shrink_the_rest(method):
    ring = nx.to_scipy_sparse_array(nx.cycle_graph(1000))
    pairs = csr_array((np.ones(2000), (np.arange(2000), np.arange(2000) ^ 1)))
    points = points_of(network_of(block_diag([csr_array((30_000, 30_000)), pairs, ring])), method)
    assert width(points[-1000:]) > 0.6
    assert len(np.unique(points, axis=0)) == len(points)


@pytest.mark.parametrize("many_edges", [0, 200_000])
def test_as_many_neighbours_are_kept_as_by_igraphs_exact_layout(digits, many_edges, monkeypatch):
    monkeypatch.setattr(coarsening, "_MANY_EDGES", many_edges)
    start = np.random.default_rng(0).uniform(-16, 16, (digits.n_nodes, 2)).tolist()
    exact = digits.to_igraph().layout_fruchterman_reingold("weight", seed=start, grid=False)
    wanted = neighbours_kept(digits, exact.coords)
    assert neighbours_kept(digits, points_of(digits)) >= 0.97 * wanted


@every_force
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_start_is_refined_and_not_turned(method, scale):
    grid = nx.grid_2d_graph(5, 9)
    start = {node: np.multiply(node, scale) for node in list(grid)[::2]}
    points = points_of(grid, method, start=start)
    for axis in (0, 1):
        assert np.corrcoef(points[:, axis], np.array(list(grid))[:, axis])[0, 1] > 0.9


@every_force
def test_nodes_that_start_at_one_point_part(method):
    graph = nx.petersen_graph()
    assert pdist(points_of(graph, method, start=dict.fromkeys(graph, (0, 0)))).min() > 0.05


@pytest.mark.parametrize("linlog", [False, True])
@pytest.mark.parametrize("mass", [1e-6, 1e6])
def test_extreme_settings_give_a_layout(linlog, mass):
    graph = nx.karate_club_graph()
    for ratio, gravity, strong in [(1e-4, 1e4, True), (1e-4, 1e4, False), (1e4, 0, False)]:
        method = ForceAtlas2(
            scaling_ratio=ratio, gravity=gravity, strong_gravity=strong, linlog=linlog
        )
        assert pdist(points_of(graph, method, masses=dict.fromkeys(graph, mass))).min() > 0


def test_method_strings_round_trip():
    method = LAYOUTS.parse("ForceAtlas2:50,linlog=true,strong-gravity=0")
    assert method == ForceAtlas2(50, linlog=True) == LAYOUTS.parse(str(method))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "spring"}, "Unknown layout"),
        ({"method": "forceatlas2:gravity=-1"}, "gravity must be"),
        ({"method": "forceatlas2:linlog=maybe"}, "linlog must be true or false"),
        ({"method": "fruchterman-reingold:0"}, "iterations must be"),
        ({"method": "spectral", "start": {0: (0, 0)}}, "neither start nor masses"),
        ({"start": [(0, 0)] * 3}, "start must map"),
        ({"start": {0: (0, 0, 0)}}, "start must map"),
        ({"start": {0: (np.nan, 0)}}, "start must map"),
        ({"start": {"0": (0, 0)}}, "None of its keys is a node"),
        ({"masses": {0: 0}}, "masses must map"),
        ({"rng": "x"}, "seed"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(SimnetError, match=message):
        compute_layout(nx.path_graph(3), **options)


@pytest.mark.parametrize("weight", ["trade", None])
def test_weights_go_by_the_name_that_is_given(weight):
    graph = nx.Graph([(0, 1, {"trade": 8, "weight": 1}), (1, 2, {"trade": 1, "weight": 8})])
    places = compute_layout(graph, weight=weight)
    first, second = (np.linalg.norm(np.subtract(places[end], places[1])) for end in (0, 2))
    # Each edge balances w d² = 1 / d + 1 / (d + d').
    assert first / second == pytest.approx(0.46 if weight else 1, abs=0.01)
