from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import simnet as sn
from simnet.core.conversion import as_network
from tests.community.graphs import blobs


def test_each_default_method_has_its_scores_and_agreements():
    graph = nx.karate_club_graph()
    compared = sn.compare_communities(graph, labels="club", rng=1)
    clubs = [club for _, club in graph.nodes(data="club")]
    found = {name: sn.find_communities(graph, name, 1) for name in compared.table.index}
    assert len(found) == 7
    for name, row in compared.table.iterrows():
        own = found[name]
        assert row["communities"] == sum(len(one) > 1 for one in own.communities)
        assert row["modularity"] == pytest.approx(nx.community.modularity(graph, own.communities))
        assert row["ari"] == pytest.approx(adjusted_rand_score(clubs, own.membership))
        expected = [adjusted_rand_score(own.membership, one.membership) for one in found.values()]
        assert compared.agreement.loc[name].tolist() == pytest.approx(expected)
    assert "walktrap" in repr(compared)


def test_stability_tells_communities_from_cuts_and_from_chance():
    graph, communities = blobs([80] * 3, 8)
    dealt = np.random.default_rng(0).permutation(communities)
    entries = {"three": "leiden:count=3", "nine": "leiden:count=9", "known": communities}
    stability = sn.compare_communities(graph, entries | {"dealt": dealt}).table["stability"]
    assert stability["three"] == stability["known"] == 1
    assert 0.3 < stability["nine"] < 0.7
    assert stability["dealt"] < 0.05


def test_a_resolution_in_the_unit_of_the_weights_holds_in_the_resamples():
    graph = as_network(nx.ring_of_cliques(4, 9))
    heavy = replace(graph, adjacency=graph.adjacency * 100)
    assert sn.compare_communities(heavy, "cpm:50").table["stability"].item() == 1


def test_a_graph_without_edges():
    table = sn.compare_communities(nx.empty_graph(4)).table
    assert table[["communities", "lone", "stability"]].drop_duplicates().values.tolist() == [
        [0, 4, 0]
    ]


@pytest.mark.parametrize(
    ("methods", "message"),
    [([], "at least one"), ("liden", "leiden"), ("leiden:count=99", "more communities")],
)
def test_bad_methods(methods, message):
    with pytest.raises(sn.SimnetError, match=message):
        sn.compare_communities(nx.path_graph(5), methods)


def test_names_stay_text():
    compared = sn.compare_communities(nx.path_graph(5), {"<b>\x1b": "leiden"})
    assert "<b>" not in compared._repr_html_()
    assert "\x1b" not in repr(compared)
