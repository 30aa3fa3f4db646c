"""The plots other than networks, against values worked out by hand."""

import matplotlib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from lxml import etree
from matplotlib.colors import to_hex
from scipy.sparse import csr_array

import simnet as sn
from simnet.core.palette import palette
from tests.helpers import network_of_edges

FEW = {"permutations": 19, "communities": "none"}


def texts(labels):
    return [label.get_text() for label in labels]


def two_pairs():
    edges = [(0, 1, 0.9), (2, 3, 0.6), (1, 2, 0.2), (0, 0, 1.0)]
    return network_of_edges(4, edges, ids=list("abcd"), labels=list("xxyy"))


def test_threshold_sweep():
    graph = two_pairs()
    ax = sn.plot.threshold_sweep(graph, thresholds=[0.9, 0.2, 0.5])
    assert ax.lines[0].get_xdata().tolist() == [0.2, 0.5, 0.9]
    expected = [[1, 2 / 3, 1 / 3], [1, 1, 0.5], [1, 0.5, 0.5], [0.625, 1, 0.5]]
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], expected)
    assert graph.n_edges == 4


def test_resolution_sweep():
    ax = sn.plot.resolution_sweep(nx.barbell_graph(5, 0), high=2, labels=[0] * 5 + [1] * 5)
    # Cutting 1 of 21 edges pays once it lowers the chance term, of 1/2, by more.
    np.testing.assert_allclose(ax.lines[0].get_xdata(), [0.01, 2 / 21, 2 / 21, 2])
    assert ax.collections[0].get_array().tolist() == [0, 1]
    assert texts(ax.texts) == ["2 categories"]


def test_a_resolution_sweep_does_not_count_nodes_without_edges():
    graph = nx.barbell_graph(5, 0)
    graph.add_nodes_from("ab")
    assert sn.plot.resolution_sweep(graph, high=2).lines[0].get_ydata().tolist() == [1, 1, 2, 2]


def test_a_heat_map_without_ties_explains_no_star():
    study = sn.compare(sn.datasets.wine(), None, ["none", "standard"], "euclidean", **FEW)
    assert sn.plot.comparison(study).get_xlabel() == "framed: best"


def test_dendrogram():
    ax = sn.plot.dendrogram(two_pairs())
    assert texts(ax.get_xticklabels()) == list("abcd")
    branches = ax.collections[0]
    np.testing.assert_allclose(branches.get_segments()[0], [(0, 1), (0, 0.9), (0.5, 0.9)])
    np.testing.assert_allclose(branches.get_segments()[-1], [(2.5, 0.6), (2.5, 0.05), (1.5, 0.05)])
    blue, orange = palette(2)
    assert list(map(to_hex, branches.get_colors())) == [blue, blue, orange, orange, blue, orange]


def test_a_dendrogram_may_be_deeper_than_pythons_stack():
    chain = nx.Graph([(n, n + 1, {"weight": 1 / (n + 2)}) for n in range(1500)])
    ax = sn.plot.dendrogram(chain, linkage="single")
    assert (len(ax.collections[0].get_segments()), ax.get_xlabel()) == (3000, "1,501 nodes")


@pytest.mark.parametrize(
    ("similarity", "low", "high"),
    # Along the first feature from (2, 2): J = (x + 2) / 4 below 2, and 4 / (x + 2) above.
    [("jaccard", 1.2, 3.0), ("jaccard:d=2", 4 * 0.8**0.5 - 2, 4 / 0.8**0.5 - 2)],
)
def test_a_receptive_field_ends_where_the_formula_says(similarity, low, high):
    ax = sn.plot.receptive_fields(similarity, level=0.8, centers=[(2, 2)])
    x = ax.collections[0].get_paths()[0].vertices[:, 0]
    np.testing.assert_allclose([x.min(), x.max()], [low, high], atol=0.02)


def test_a_field_is_never_cut_off_by_the_frame():
    ax = sn.plot.receptive_fields("jaccard", level=0.5, centers=[(2, 2)])
    assert ax.collections[0].get_paths()[0].vertices.max() == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize("container", [np.array, csr_array])
def test_features_show_their_ranges_before_and_after(container):
    values = container([[1.0, 0, -4], [2, 10, 0], [3, 30, 4]])
    axes = sn.plot.features(values, "minmax")
    ranges = [next(c for c in ax.collections if c.get_gid() == "ranges") for ax in axes]
    before, after = ([line[:, 0].tolist() for line in one.get_segments()] for one in ranges)
    assert (before, after) == ([[1, 3], [0, 30], [-4, 4]], [[0, 1]] * 3)


def test_two_features_make_scatter_plots():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [5.0, 6, 9], "c": [30.0, 20, 10]})
    ax = sn.plot.features(frame, "standard", features=["C", "a"])[1]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("c", "a")
    np.testing.assert_allclose(
        sorted(ax.collections[0].get_offsets().tolist()), [(-1, 1), (0, 0), (1, -1)]
    )


def test_a_wide_table_says_which_features_are_shown():
    values = np.random.default_rng(0).random((30, 50))
    values[:, 1], values[4, 2] = np.nan, np.nan
    ax = sn.plot.features(values)[0]
    assert (len(ax.get_yticks()), ax.get_ylabel()) == (20, "the first 20 of 50 features")


def test_each_score_is_in_its_own_cell_of_the_heat_map():
    study = sn.compare(
        sn.datasets.wine(), None, ["standard", "spn"], ["bray-curtis", "cosine"], **FEW
    )
    ax = sn.plot.comparison(study)
    rows, columns = texts(ax.get_yticklabels()), texts(ax.get_xticklabels())
    shown = {
        (rows[t.get_position()[1]], columns[t.get_position()[0]]): t.get_text() for t in ax.texts
    }
    assert shown.pop(("standard", "bray-curtis")) == "–"
    for rank, row in study.table.iterrows():
        star = "*" if rank and row["tied_with_best"] else ""
        assert (
            shown[row["normalization"], row["similarity"]].strip()
            == f"{row['separation']:.3f}{star}"
        )
    assert [patch.get_xy() for patch in ax.patches] == [(-0.5, -0.5)]
    other = sn.plot.comparison(study, score="largest_degree")
    assert (other.texts[0].get_text(), len(other.patches)) == (
        str(study.table["largest_degree"][0]),
        0,
    )


def test_users_text_stays_text(tmp_path):
    names = [r"$\bad$", "_hidden", r"\$5 & <b>$"]
    values = np.random.default_rng(0).random((12, 3)) + 1
    frame = pd.DataFrame(values, [f"$id_{{{row}$" for row in range(12)], names)
    frame["$kind^$"] = names * 4
    graph = sn.build_network(frame, "$kind^$", sparsifier="knn:3")
    study = sn.compare(frame, "$kind^$", [{names[0]: "log", "*": "spn"}], "jaccard", **FEW)
    pictures = [
        (sn.plot.network(graph, title="$t^$\x0b"), [*names, "$kind^$", "$id_{3$", "$t^$\ufffd"]),
        (sn.plot.network(graph, color=frame[names[0]]), names[:1]),
        (sn.plot.grid({names[0]: graph}), [*names, f"(a) {names[0]}"]),
        (sn.plot.features(frame, labels="$kind^$"), names),
        (sn.plot.features(frame, features=names[::2]), names[::2]),
        (sn.plot.dendrogram(graph), [*names, "$id_{3$"]),
        (sn.plot.comparison(study), study.table["normalization"].tolist()),
    ]
    for picture, expected in pictures:
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            sn.plot.save(picture, tmp_path / "text.svg")
        written = etree.parse(tmp_path / "text.svg").xpath("//*[local-name() = 'text']/text()")
        assert set(expected) <= set(written)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sn.plot.threshold_sweep(nx.empty_graph(3)), "at least one edge"),
        (lambda: sn.plot.threshold_sweep(two_pairs(), thresholds="many"), "finite numbers"),
        (lambda: sn.plot.resolution_sweep(two_pairs(), low=0), "0 < low < high"),
        (lambda: sn.plot.receptive_fields(level=1), "between 0 and 1"),
        (lambda: sn.plot.receptive_fields(centers=[1, 2, 3]), "rows of two"),
        (lambda: sn.plot.receptive_fields("precomputed"), "no formula"),
        (lambda: sn.plot.features(sn.datasets.wine(), features=["hew"]), "Did you mean 'hue'"),
        (lambda: sn.plot.features(sn.datasets.wine(), features=[]), "at least one"),
        (lambda: sn.plot.comparison(pd.DataFrame()), "result of compare"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sn.SimnetError, match=message):
        call()
