"""The page of one network or a discovery, and its methods paragraph."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.normalization import NORMALIZATIONS
from simnet.report import methods_paragraph
from simnet.report.phrases import phrase
from simnet.similarity import SIMILARITIES
from simnet.sparsification import SPARSIFIERS
from tests.report.pages import rows, written


@pytest.fixture(scope="module")
def iris():
    network = sn.build_network(sn.datasets.iris(), None, "standard", "jaccard:d=3", "knn:9")
    return network, sn.find_communities(network, rng=4)


def test_a_network_has_its_scales_stabilities_and_markers(iris, tmp_path):
    network, partition = iris
    page = written(network, tmp_path, partition=partition)
    assert page.findtext(".//h1") == "iris: a similarity network of its rows"
    shown = rows(page.find_class("communities")[0])
    assert [int(row[1]) for row in shown] == partition.sizes.tolist()
    np.testing.assert_allclose(
        [float(row[2].lstrip(">")) for row in shown], partition.stabilities, atol=0.01
    )
    scales = rows(page.find_class("scales")[0])
    assert [int(row[1]) for row in scales] == [
        one.n_groups for one in (partition, *partition.scales)
    ]
    markers = sn.markers(network.source, partition)
    listed = rows(page.find_class("markers")[0])
    assert [row[1] for row in listed] == markers["feature"].tolist()
    np.testing.assert_allclose([float(row[3]) for row in listed], markers["inside"])


def test_the_methods_of_a_network_are_in_words(iris):
    network, partition = iris
    text = methods_paragraph(network, partition)
    for fact in [
        "150 rows of 4 features",
        "After standardization, rows were compared by the real-valued Jaccard index (d = 3;",
        "the 9-nearest-neighbour graph, found by an exact search",
        f"{network.n_edges} edges",
        "random seed 4",
        f"{partition.n_groups} communities",
    ]:
        assert fact in text
    assert ":" not in text


def test_a_discovery_without_communities_says_so(tmp_path):
    values = np.random.default_rng(0).normal(size=(80, 3))
    found = sn.discover(values, normalizations="standard", similarities="manhattan")
    page = written(found, tmp_path)
    assert page.find_class("verdict")[0].text == found.verdict
    assert page.get_element_by_id("communities").findtext("h2") == "Tentative communities"
    assert "fell short of the threshold" in page.get_element_by_id("methods").text_content()


@pytest.mark.parametrize(
    ("make", "partition"),
    [
        (nx.karate_club_graph, [0] * 33 + [1]),
        (lambda: nx.empty_graph(3), [0, 1, 2]),
        (lambda: nx.grid_2d_graph(2, 2), None),
        (lambda: sn.build_network(sn.datasets.iris(), nodes="features"), [0, 1, 0, 0]),
        (lambda: sn.build_network(np.eye(3) / 2 + 0.5, similarity="precomputed"), [0, 0, 1]),
    ],
)
def test_every_kind_of_network_has_a_report(make, partition, tmp_path):
    page = written(make(), tmp_path, partition=partition, positions="spectral")
    assert "nan" not in page.find("body/main").text_content().split("To repeat")[0].split()
    assert not page.find_class("markers")
    assert page.xpath("//nav//a/@href") == [f"#{name}" for name in page.xpath("//section/@id")]


def test_every_method_without_parameters_to_give_has_a_phrase():
    families = {
        "normalization": NORMALIZATIONS,
        "similarity": SIMILARITIES,
        "sparsifier": SPARSIFIERS,
    }
    values = {
        "threshold": ":0.5",
        "degree": ":4",
        "minkowski": ":3",
        "pca": ":2",
        "variable": ":9",
        "prevalent": ":0.1",
    }
    for role, family in families.items():
        for method in family:
            words = phrase(role, method.name + values.get(method.name, ""))
            assert not {"“", "{"} & set(words), words


def test_the_paragraph_lists_steps_counts_columns_and_credits_only_what_was_used():
    frame = pd.DataFrame(np.random.default_rng(0).random((30, 3))).assign(coat=[*"abc"] * 10)
    table = sn.as_table(frame, features=["*", "coat"])

    def paragraph(normalization):
        network = sn.build_network(table, None, normalization, "manhattan")
        return sn.report.methods_paragraph(network)

    text = paragraph("sqrt+standard+pca:2")
    assert "30 rows of 4 features (1 categorical)" in text
    assert "transformation followed by standardization and projection" in text
    assert "Benatti" not in text
    assert "normalization (Benatti and Costa 2024), rows" in paragraph("spn")


def test_a_column_of_communities_can_be_named_as_in_evaluate(tmp_path):
    graph = nx.karate_club_graph()
    sn.report.write_report(graph, tmp_path / "club.html", partition="club")
    assert "2 communities (of 17 and 17 nodes)" in (tmp_path / "club.html").read_text("utf-8")
