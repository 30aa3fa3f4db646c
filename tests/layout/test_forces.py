"""The force code against direct sums, and finished layouts against their equations."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.sparse import csr_array

from simnet import compute_layout
from simnet.core.threads import Team
from simnet.layout import ForceAtlas2
from simnet.layout.graph import LayoutGraph
from simnet.layout.repulsion import Repulsion
from tests.helpers import network_of


def points_of(graph, *arguments, **options):
    return np.array(list(compute_layout(graph, *arguments, **options).values()))


def direct_repulsion(points, mass, together=True):
    offsets = points[:, None] - points
    squares = (offsets**2).sum(axis=2)
    shares = np.divide(mass * together, squares, out=np.zeros_like(squares), where=squares > 0)
    return np.einsum("ij,ijk->ik", shares, offsets)


@pytest.mark.parametrize("count", [2, 16, 17, 33, 1500])
@pytest.mark.parametrize("shape", ["clumps", "line", "copies"])
def test_repulsion_equals_the_direct_sum_at_every_range(count, shape):
    rng = np.random.default_rng(count)
    points = rng.normal(size=(count, 2)) + 50 * rng.integers(3, size=(count, 2))
    if shape == "line":
        points[:, 1] = 7
    if shape == "copies":
        points[count // 2 + 1 :] = points[0]
    mass = rng.uniform(1, 5, count)
    component = np.arange(count) % (3 if count > 100 else 1)
    graph = LayoutGraph(csr_array((count, count)), mass, component, np.full(3, np.inf))
    repulsion = Repulsion(graph, Team())
    repulsion.sort(points)
    expected = direct_repulsion(points, mass, component[:, None] == component)
    error = np.linalg.norm(repulsion.field(points)[:, :2] - expected, axis=1)
    offsets = np.linalg.norm(points[:, None] - points, axis=2)
    pushes = (component[:, None] == component) * mass / np.where(offsets > 0, offsets, np.inf)
    relative = error / pushes.sum(axis=1)
    assert np.median(relative) < 0.003
    assert relative.max() < 0.05


def imbalance(points, weights, mass, pull, repulsion=1.0, gravity=0.0, strong=False):
    """The net force over the repulsion, at the scale and centre that the positions have lost."""

    def at(fit):
        scaled = np.exp(fit[0]) * (points - fit[1:])
        offsets = scaled - scaled[:, None]
        lengths = np.linalg.norm(offsets, axis=2) + np.eye(len(points))
        push = repulsion * mass[:, None] * direct_repulsion(scaled, mass)
        fall = scaled if strong else scaled / np.linalg.norm(scaled, axis=1, keepdims=True)
        net = np.einsum("ij,ijk->ik", weights * pull(lengths) / lengths, offsets) + push
        return np.linalg.norm(net - gravity * mass[:, None] * fall) / np.linalg.norm(push)

    return min(minimize(at, [scale, *points.mean(axis=0)]).fun for scale in (1, 4, 7))


def test_fruchterman_reingold_balances_its_own_forces_and_no_others():
    graph = nx.karate_club_graph()
    weights, ones = nx.to_numpy_array(graph), np.ones(34)
    points = points_of(graph, "fruchterman-reingold:300")
    assert imbalance(points, weights, ones, np.square) < 0.01
    assert imbalance(points, weights > 0, ones, np.square) > 0.1
    assert imbalance(points, weights, ones, np.abs) > 0.1
    masses = {0: 6.0, 20: 0.3}
    points = points_of(graph, "fruchterman-reingold:300", masses=masses)
    assert imbalance(points, weights, np.array([masses.get(n, 1) for n in graph]), np.square) < 0.01


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gravity": 0},
        {"scaling_ratio": 10, "gravity": 0.3},
        {"strong_gravity": True},
        {"linlog": True, "gravity": 0.05},
        {"distributed_action": True, "gravity": 0.05},
    ],
    ids=str,
)
def test_forceatlas2_balances_its_forces(options):
    graph = nx.florentine_families_graph()
    weights = nx.to_numpy_array(graph)
    mass = weights.sum(axis=1) + 1
    method = ForceAtlas2(1000, **options)
    if method.distributed_action:
        weights *= (1 / mass + 1 / mass[:, None]) / 2
    pull = np.log1p if method.linlog else np.abs
    forces = pull, method.scaling_ratio, method.gravity, method.strong_gravity
    assert imbalance(points_of(graph, method), weights, mass, *forces) < 0.01


@pytest.mark.parametrize("count", [60, 700])
def test_spectral_spans_the_slowest_modes(count):
    rng = np.random.default_rng(0)
    places = rng.random((count, 2)) * [1.4, 1]
    near = np.linalg.norm(places[:, None] - places, axis=2) < 3.5 / np.sqrt(count)
    weights = np.triu(near * rng.uniform(0.1, 1, near.shape), 1)
    weights += weights.T
    degrees = np.diag(weights.sum(axis=1))
    modes = eigh(degrees - weights, degrees, subset_by_index=[1, 2])[1]
    points = points_of(network_of(weights), "spectral")
    correlations = [abs(np.corrcoef(points[:, axis], modes[:, axis])[0, 1]) for axis in (0, 1)]
    assert_allclose(correlations, 1, atol=1e-5)


def test_spectral_converges_on_a_long_ring():
    points = points_of(nx.cycle_graph(20_000), "spectral")
    assert_allclose(np.linalg.norm(points, axis=1), 1, atol=0.01)


@pytest.mark.parametrize("graph", [nx.star_graph(450), nx.complete_graph(450)], ids=str)
def test_spectral_takes_any_two_of_many_equal_modes(graph):
    points = points_of(graph, "spectral")
    weights = nx.to_numpy_array(graph)
    degrees = weights.sum(axis=1, keepdims=True)
    modes = points - (degrees * points).sum(axis=0) / degrees.sum()
    slowest = np.sort(nx.normalized_laplacian_spectrum(graph))[1]
    assert_allclose(modes - weights @ modes / degrees, slowest * modes, atol=1e-3)
    assert np.linalg.matrix_rank(modes, 1e-3) == 2
