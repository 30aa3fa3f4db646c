import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import metrics

import simnet as sn
from simnet.evaluation import (
    adjusted_rand_index,
    agreement,
    modularity,
    node_separation,
    separation,
)
from tests.helpers import network_of, network_of_edges


def random_case(seed, count=40, categories=5):
    """Weights with self-loops and lone nodes, and codes with -1 and a category of one."""
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.random((count, count)) * (rng.random((count, count)) < 0.2))
    weights += np.triu(weights, 1).T
    weights[[0, 7, -1]] = weights[:, [0, 7, -1]] = 0
    codes = rng.integers(-(seed % 2), categories, count)
    codes[3] = categories + 1
    return weights, codes


def separation_by_definition(weights, codes):
    labelled = [node for node, code in enumerate(codes) if code >= 0]
    means = []
    for category in set(codes[labelled]):
        members = [node for node in labelled if codes[node] == category]
        chance, scores = (len(members) - 1) / (len(labelled) - 1), []
        for node in members:
            alike = [
                other in members for other in labelled if other != node and weights[node, other]
            ]
            scores.append((np.mean(alike) - chance) / (1 - chance) if alike else 0)
        if len(members) > 1:
            means.append(np.mean(scores))
    return np.mean(means)


@pytest.mark.parametrize(("count", "categories"), [(40, 5), (300, 127), (300, 200)])
@pytest.mark.parametrize("seed", range(4))
def test_separation_follows_its_definition(seed, count, categories):
    weights, codes = random_case(seed, count, categories)
    assert separation(csr_array(weights), codes) == pytest.approx(
        separation_by_definition(weights, codes)
    )
    scores = node_separation(csr_array(weights), codes)
    assert np.isnan(scores[(codes < 0) | (codes > categories)]).all()


@pytest.mark.parametrize("unit", [1, 1e-300, 1e308])
@pytest.mark.parametrize("seed", range(4))
def test_modularity_equals_networkx_on_the_labelled_subgraph(seed, unit):
    weights, codes = random_case(seed)
    graph = nx.from_numpy_array(weights).subgraph(np.flatnonzero(codes >= 0).tolist())
    communities = [np.flatnonzero(codes == code) for code in set(codes) - {-1}]
    assert modularity(csr_array(weights * unit), codes, 0.6) == pytest.approx(
        nx.community.modularity(graph, communities, resolution=0.6)
    )


@pytest.mark.parametrize(
    ("count", "first", "second"),
    [(9, 3, 2), (50, 1, 4), (60, 40, 50), (500, 7, 30), (70_000, 2, 3)],
)
def test_agreement_equals_scikit_learn(count, first, second):
    rng = np.random.default_rng(0)
    truth = 2 * rng.integers(first, size=count)
    found = np.where(rng.random(count) < 0.5, truth, rng.integers(second, size=count))
    expected = {
        "ari": metrics.adjusted_rand_score(truth, found),
        "ami": metrics.adjusted_mutual_info_score(truth, found),
        "nmi": metrics.normalized_mutual_info_score(truth, found),
    }
    assert agreement(truth, found) == pytest.approx(expected, abs=1e-9)
    assert adjusted_rand_index(truth, found) == pytest.approx(expected["ari"], abs=1e-12)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [([0, 0, 0], [1, 1, 1], 1), ([0, 1, 2], [2, 1, 0], 1), ([0, 0, 0], [0, 1, 2], 0)],
)
def test_agreement_at_the_extremes(first, second, expected):
    scores = agreement(np.array(first), np.array(second))
    assert list(scores.values()) == pytest.approx([expected] * 3, abs=1e-12)


def test_unlabelled_rows_are_counted_and_left_out():
    edges = [(0, 1, 1), (2, 3, 1), (0, 4, 1), (0, 5, 1), (3, 4, 1)]
    graph = network_of_edges(6, edges, labels=["a", "a", "b", "b", None, np.nan])
    assert sn.evaluate(graph, partition=[0, 0, 1, 1, 0, 1]) == pytest.approx(
        {
            "separation": 1,
            "category_modularity": 0.5,
            "modularity": 3 / 5 - 0.6**2 - 0.4**2,
            "ari": 1,
            "ami": 1,
            "nmi": 1,
            "communities": 2,
            "unlabelled": 2,
            "largest_degree": 3,
        }
    )


@pytest.mark.parametrize("labels", [["a", "a", None], [None] * 3])
def test_fewer_than_two_categories_give_nan(labels):
    scores = sn.evaluate(nx.path_graph(3), labels, [0, 0, 1])
    undefined = {name for name, score in scores.items() if np.isnan(score)}
    assert undefined == {"separation", "category_modularity", "ari", "ami", "nmi"}


def test_a_graph_without_edges():
    scores = sn.evaluate(nx.empty_graph(4), ["a", "a", "b", "b"], range(4))
    assert (scores["separation"], scores["largest_degree"]) == (0, 0)
    assert np.isnan(scores["modularity"])


def test_only_the_scores_that_apply_are_given():
    assert sn.evaluate(nx.star_graph(3)) == {"largest_degree": 3}


def test_labels_and_partition_by_attribute_and_by_index():
    pairs = np.kron(np.eye(2), 1 - np.eye(2))
    graph = network_of(
        pairs, ids=[3, 0, 2, 1], labels=list("xyxy"), attributes={"site": list("ppqq")}
    )
    assert sn.evaluate(graph, "site", "site")["separation"] == 1
    assert sn.evaluate(graph, pd.Series(list("abba")), "site")["ari"] == 1
    with pytest.raises(sn.SimnetError, match="Did you mean 'site'"):
        sn.evaluate(graph, partition="sit")


def test_weights_can_come_from_another_attribute():
    graph = nx.karate_club_graph()
    communities = [set(range(17)), set(range(17, 34))]
    assert sn.evaluate(graph, partition=communities, weight=None)["modularity"] == pytest.approx(
        nx.community.modularity(graph, communities, weight=None)
    )


def test_scoring_imports_no_heavy_library():
    code = (
        "import sys, networkx as nx, simnet as sn\n"
        "sn.evaluate(nx.karate_club_graph(), 'club', [n % 3 for n in range(34)])\n"
        "print(sorted({'sklearn', 'igraph', 'numba', 'matplotlib'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[]"
