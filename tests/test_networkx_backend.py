import inspect
import os
import random
import re
import subprocess
import sys
import warnings
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from simnet import networkx_backend
from simnet.networkx_info import backend_info

community = nx.community
# From 3.7, networkx has a Leiden of its own, which takes a metric and by default maximizes CPM.
HAS_METRIC = "metric" in inspect.signature(community.leiden_communities).parameters
MODULARITY = {"leiden": {"metric": "modularity"} if HAS_METRIC else {}, "louvain": {}}

# These Louvain tests pin the outcome of one seed. networkx's own Louvain gives the partition that
# the first three expect for about 1 seed in 4, and passes the fourth for about 2 seeds in 3.
# The fifth, from networkx 3.7, names one of several equally good partitions.
PINNED = [
    "test_karate_club_partition",
    "test_undirected_selfloops",
    "test_none_weight_param",
    "test_multigraph",
    "test_petersen",
]
# From 3.7, these pin what networkx's own Leiden gives for one seed: its partition or its levels.
PINNED_LEIDEN = [
    "test_expected_stable_across_code_changes",
    "test_cpm_node_weights_on_G",
    "(test_weights_matter and modularity)",
]
LAYOUT_TESTS = [
    "forceatlas2",
    "smoke_int",
    "smoke_empty",
    "empty_graph",
    "seed",
    "node_at_center",
    "some_pos",
]


def test_networkx_own_tests_pass_through_the_backend(tmp_path):
    modules = [
        *(f"algorithms.community.tests.test_{name}" for name in ("leiden", "louvain", "quality")),
        "drawing.tests.test_layout",
    ]
    pinned = f"test_louvain and ({' or '.join(PINNED)})"
    pinned += f" or test_leiden and ({' or '.join(PINNED_LEIDEN)})"
    chosen = f"not ({pinned}) and (not test_layout or {' or '.join(LAYOUT_TESTS)})"
    options = ["-q", "-p", "no:cacheprovider", "-k", chosen, "--pyargs"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *(f"networkx.{name}" for name in modules)],
        env=os.environ | {"NETWORKX_TEST_BACKEND": "simnet", "NETWORKX_FALLBACK_TO_NX": "True"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    summary = done.stdout.splitlines()[-1]
    assert done.returncode == 0, done.stdout
    # Leiden's tests skip themselves where no backend has it.
    assert "skipped" not in summary
    assert int(re.match(r"(\d+) passed", summary)[1]) >= 35


def test_what_the_pinned_tests_check_besides_the_partition():
    graph = nx.karate_club_graph()
    nx.set_edge_attributes(graph, {edge: i * i for i, edge in enumerate(graph.edges)}, "other")

    def louvain(weight):
        return community.louvain_communities(graph, weight, seed=2, backend="simnet")

    plain = louvain(None)
    assert community.modularity(graph, plain, weight=None) >= 0.4188
    assert louvain("other") not in (plain, louvain("weight"))
    weighted = louvain("weight")
    graph.add_weighted_edges_from((node, node, 1000 * node) for node in range(9))
    assert louvain("weight") != weighted


def test_parallel_edges_add_up():
    graph = nx.karate_club_graph()
    multigraph = nx.MultiGraph(graph)
    multigraph.add_edge(0, 31, weight=90)
    graph[0][31]["weight"] += 90
    found = community.louvain_communities(multigraph, seed=0, backend="simnet")
    assert found == community.louvain_communities(graph, seed=0, backend="simnet")
    assert any({0, 31} <= nodes for nodes in found)


def test_importing_networkx_loads_only_the_description():
    code = "import sys, networkx; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    ours = {name for name in loaded.stdout.split() if name.startswith(("simnet", "numpy"))}
    assert ours == {"simnet", "simnet.networkx_info"}


@pytest.mark.parametrize("name", backend_info()["functions"])
def test_each_described_function_exists(name):
    assert callable(getattr(networkx_backend, name))
    assert "simnet" in (getattr(community, name, None) or getattr(nx, name)).backends


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
@pytest.mark.parametrize("weight", ["weight", None, "absent"])
def test_modularity_equals_networkx(kind, weight):
    graph = kind(nx.les_miserables_graph())
    graph.add_edge("Valjean", "Valjean", weight=7)
    graph.add_edge("Valjean", "Javert", weight=2.5)
    graph.add_node(("alone", 1))
    communities = [set(list(graph)[start::3]) for start in range(3)]
    assert community.modularity(
        graph, iter(communities), weight, 0.7, backend="simnet"
    ) == pytest.approx(
        community.modularity(graph, communities, weight, 0.7, backend="networkx"), abs=1e-12
    )


@pytest.mark.parametrize("communities", [[{0, 1}], [{0, 1}, {1, 2}], [{0, 1, 2, 3}], []])
def test_modularity_refuses_what_is_no_partition(communities):
    with pytest.raises(community.quality.NotAPartition):
        community.modularity(nx.path_graph(3), communities, backend="simnet")


@pytest.mark.parametrize("method", ["leiden", "louvain"])
@pytest.mark.parametrize("seed", range(4))
def test_levels_nest_and_rise_to_the_communities(method, seed):
    graph = nx.random_geometric_graph(400, 0.08, seed=seed)
    options = {"seed": seed, "backend": "simnet", **MODULARITY[method]}
    levels = list(getattr(community, f"{method}_partitions")(graph, **options))
    assert len(levels) > 1
    for finer, coarser in pairwise(levels):
        assert all(any(part <= whole for whole in coarser) for part in finer)
        assert community.modularity(graph, finer) < community.modularity(graph, coarser)
    find = getattr(community, f"{method}_communities")
    assert find(graph, **options) == levels[-1]
    assert find(graph, max_level=1, **options) == levels[0]


@pytest.mark.parametrize("method", ["leiden", "louvain"])
@pytest.mark.parametrize("kind", [random.Random, np.random.RandomState, np.random.default_rng])
def test_every_kind_of_seed_repeats(method, kind):
    find = getattr(community, f"{method}_communities")
    first, again, other = (
        find(nx.cycle_graph(300), seed=kind(seed), backend="simnet", **MODULARITY[method])
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(("resolution", "size"), [(3.0, 5), (1e-4, 40), (7.5, 1)])
def test_cpm_counts_its_resolution_in_the_unit_of_the_weights(resolution, size):
    graph = nx.ring_of_cliques(8, 5)
    nx.set_edge_attributes(graph, 7, "weight")
    options = {"resolution": resolution, "metric": "cpm"}
    found = networkx_backend.leiden_communities(graph, seed=random.Random(0), **options)
    assert sorted(map(sorted, found)) == np.arange(40).reshape(-1, size).tolist()
    levels = list(networkx_backend.leiden_partitions(graph, seed=random.Random(0), **options))
    assert levels[-1] == found
    for finer, coarser in pairwise(levels):
        assert all(any(part <= whole for whole in coarser) for part in finer)


@pytest.mark.parametrize("options", [{"metric": "surprise"}, {"theta": 0.5}])
def test_declines_other_objectives(options):
    with pytest.raises(NotImplementedError):
        networkx_backend.leiden_communities(nx.path_graph(3), **options)


def test_a_threshold_stops_louvain_early():
    graph = nx.random_geometric_graph(400, 0.08, seed=0)
    every = list(community.louvain_partitions(graph, seed=0, backend="simnet"))
    assert (
        list(community.louvain_partitions(graph, threshold=1, seed=0, backend="simnet"))
        == every[:1]
    )


def test_louvain_reaches_networkx_modularity():
    graph = nx.random_geometric_graph(600, 0.1, seed=0)
    ours, theirs = (
        np.mean(
            [
                community.modularity(
                    graph, community.louvain_communities(graph, seed=seed, backend=backend)
                )
                for seed in range(3)
            ]
        )
        for backend in ("simnet", "networkx")
    )
    assert ours >= theirs


def test_an_edited_weight_is_seen_without_a_warning():
    graph = nx.cycle_graph(4)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for heavy, expected in [((0, 1), [[0, 1], [2, 3]]), ((1, 2), [[0, 3], [1, 2]])]:
            for source, target in graph.edges:
                graph[source][target]["weight"] = 9 if (source in heavy) == (target in heavy) else 1
            found = community.leiden_communities(
                graph, seed=0, backend="simnet", **MODULARITY["leiden"]
            )
            assert sorted(map(sorted, found)) == expected


@pytest.mark.parametrize(
    ("function", "graph", "options"),
    [
        (community.louvain_communities, nx.path_graph(3, nx.DiGraph), {}),
        (community.louvain_partitions, nx.Graph([(0, 1, {"weight": -1})]), {}),
        (community.leiden_communities, nx.Graph([(0, 1, {"weight": np.nan})]), {}),
        (community.leiden_communities, nx.path_graph(3), {"resolution": -1}),
        (nx.forceatlas2_layout, nx.path_graph(3), {"dim": 3}),
        (nx.forceatlas2_layout, nx.path_graph(3), {"node_size": {0: 2}}),
        (nx.forceatlas2_layout, nx.path_graph(3), {"jitter_tolerance": 2}),
        (nx.forceatlas2_layout, nx.path_graph(3), {"pos": {0: (0, 0, 1)}}),
    ],
)
def test_declines_what_it_cannot_honour(function, graph, options):
    with pytest.raises(NotImplementedError):
        function(graph, backend="simnet", **options)


@pytest.mark.parametrize("method", [community.leiden_communities, community.louvain_communities])
def test_graphs_without_edges(method):
    assert method(nx.Graph(), backend="simnet") == []
    assert method(nx.empty_graph("ab"), backend="simnet") == [{"a"}, {"b"}]


def test_forceatlas2_is_seeded_stores_positions_and_parts_two_cliques():
    graph = nx.barbell_graph(8, 0)
    positions = nx.forceatlas2_layout(graph, seed=1, store_pos_as="xy", backend="simnet")
    points = np.array([graph.nodes[node]["xy"] for node in graph])
    assert list(positions) == list(graph)
    again = nx.forceatlas2_layout(graph, seed=np.random.default_rng(1), backend="simnet")
    assert list(again) == list(graph)
    np.testing.assert_array_equal(
        points, list(nx.forceatlas2_layout(graph, seed=1, backend="simnet").values())
    )
    gap = np.linalg.norm(points[:8].mean(axis=0) - points[8:].mean(axis=0))
    assert gap > 3 * points[:8].std(axis=0).max()
