"""Names in pictures: whole, apart by their measured boxes, and in a font that has their letters."""

from itertools import combinations

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from matplotlib.path import Path

import simnet as sn
from simnet.plot import fonts
from tests.helpers import lacking


def written(ax):
    return [text for text in ax.texts if text.get_visible()]


def words(ax):
    return sorted(" ".join(text.get_text().split()) for text in written(ax))


def assert_apart(ax):
    boxes = [text.get_window_extent() for text in written(ax)]
    assert [(a, b) for a, b in combinations(boxes, 2) if a.overlaps(b)] == []
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_every_mammal_is_named_whole_and_clear_of_the_others(shared):
    network = sn.build_network(sn.read_table(shared / "tables/msleep.csv", "label"))
    ax = sn.plot.network(network)
    assert words(ax) == sorted(network.ids)
    assert_apart(ax)
    ax.figure.set(size_inches=(7, 5), dpi=300)
    ax.figure.draw_without_rendering()
    assert words(ax) == sorted(network.ids)
    assert_apart(ax)


def test_no_line_crosses_a_name():
    graph = nx.les_miserables_graph()
    ax = sn.plot.network(graph, positions=nx.kamada_kawai_layout(graph, weight=None))
    (leaders,) = [lines for lines in ax.collections if lines.get_gid() == "leaders"]
    lines = [Path(ax.transData.transform(ends)) for ends in leaders.get_segments()]
    boxes = [text.get_window_extent().padded(-1) for text in written(ax)]
    assert len(lines) == len(boxes) == 77
    assert not any(line.intersects_bbox(box, filled=False) for line in lines for box in boxes)


def test_a_hundred_long_names_in_two_tight_clumps():
    graph = nx.relabel_nodes(
        nx.barbell_graph(50, 0), lambda n: f"specimen {n} of the long survey, site B"
    )
    points = np.random.default_rng(0).normal(size=(100, 2)) + np.repeat([[0, 0], [30, 20]], 50, 0)
    ax = sn.plot.network(graph, positions=points)
    assert words(ax) == sorted(graph)
    assert_apart(ax)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (None, []),
        (2, ["0", "33"]),
        ([5, "7"], ["5", "7"]),
        (np.arange(34) > 31, ["32", "33"]),
        ({33: "Officer", 0: "Mr $Hi$"}, ["Mr $Hi$", "Officer"]),
    ],
)
def test_names_for_chosen_nodes(names, expected):
    points = np.column_stack(np.divmod(np.arange(34), 6))
    ax = sn.plot.network(nx.karate_club_graph(), positions=points, names=names)
    assert words(ax) == expected
    if isinstance(names, dict):
        assert [tuple(text.xy) for text in ax.texts] == [(5, 3), (0, 0)]


def test_names_without_room_are_left_out_with_one_remark(caplog):
    graph = nx.relabel_nodes(nx.path_graph(30), "a name of some length, {}".format)
    ax = sn.plot.network(graph, plt.subplots(figsize=(1.5, 1.5))[1], positions="spectral")
    assert_apart(ax)
    ax.figure.canvas.draw()
    assert [f"no room for {30 - len(written(ax))} of its 30" in one for one in caplog.messages] == [
        True
    ]


@pytest.fixture
def eastern():
    graph = nx.Graph([("東京", "서울")])
    nx.set_node_attributes(graph, "都市", "kind")
    return graph


@pytest.mark.filterwarnings("error")
def test_cjk_text_is_drawn_in_a_font_that_has_it(eastern, tmp_path, caplog):
    if fonts._covering(frozenset("東서"))[1]:
        lacking("needs a CJK font")
    ax = sn.plot.network(eastern, positions=[(0, 0), (1, 0)], color="kind", title="首都")
    # matplotlib warns of every letter that it cannot draw.
    for picture, name in [(ax, "a.png"), (ax, "a.pdf"), (sn.plot.dendrogram(eastern), "b.svg")]:
        sn.plot.save(picture, tmp_path / name)
    assert (words(ax), caplog.messages) == (["東京", "서울"], [])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", [sn.plot.network, sn.plot.dendrogram])
def test_without_such_a_font_there_is_one_remark(eastern, plot, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", dict)
    sn.plot.save(plot(eastern, color="kind"), tmp_path / "a.png", dpi=50)
    assert ["Noto Sans CJK" in one for one in caplog.messages] == [True]


def test_a_column_of_communities_can_be_named_as_in_evaluate():
    ax = sn.plot.network(nx.karate_club_graph(), partition="club")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["0", "1"]
