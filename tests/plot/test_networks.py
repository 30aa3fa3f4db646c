"""Pictures of networks, alone, in grids and in files."""

import matplotlib
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from lxml import etree
from matplotlib.colors import to_hex
from scipy.sparse import diags_array

import simnet as sn
from simnet.core.palette import GREY, palette
from tests.helpers import network_of, network_of_edges

BLUE, ORANGE, GREEN = palette(3)
LINE = [(0, 0), (1, 0), (2, 0)]


def path(**details):
    return network_of_edges(3, [(0, 1, 1.0), (1, 2, 0.1), (2, 2, 1.0)], **details)


def part(ax, name):
    return next(one for one in ax.collections if one.get_gid() == name)


def colors_from_left(ax):
    nodes = part(ax, "nodes")
    return [to_hex(color) for color in nodes.get_facecolors()[nodes.get_offsets()[:, 0].argsort()]]


def entries(legend):
    pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
    return {text.get_text(): to_hex(dot.get_color()) for text, dot in pairs}


def test_nodes_edges_and_legend_agree():
    ax = plt.subplots()[1]
    assert sn.plot.network(path(labels=["y", None, "x"]), ax, positions=LINE) is ax
    assert colors_from_left(ax) == [ORANGE, GREY, BLUE]
    assert entries(ax.get_legend()) == {"x": BLUE, "y": ORANGE, "(no category)": GREY}
    edges = part(ax, "edges")
    assert [one.vertices[:, 0].tolist() for one in edges.get_paths()] == [[1, 2], [0, 1]]
    weak, strong = edges.get_edgecolors()[:, 3]
    assert weak < strong / 2
    assert ax.get_xlabel() == ""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"partition": [0, 0, 1]}, [BLUE, BLUE, GREY]),
        ({"partition": [0, 0, 1], "color": "Community"}, [BLUE, BLUE, GREY]),
        ({"partition": [0, 0, 1], "color": "label"}, [GREEN, ORANGE, BLUE]),
        ({"color": "degree"}, [ORANGE, BLUE, BLUE]),
        ({"color": "site"}, [BLUE, ORANGE, ORANGE]),
        ({"color": {2: "a", 1: "b", 0: "b"}}, [ORANGE, ORANGE, BLUE]),
        ({"color": "mass"}, ["#440154", GREY, "#fde725"]),
    ],
)
def test_what_colours_the_nodes(options, expected):
    columns = {"site": [4, 9, 9], "mass": [0.5, np.nan, 2.5], "Degree": ["PhD", "BSc", "BSc"]}
    graph = path(labels=list("cba"), attributes=columns)
    assert colors_from_left(sn.plot.network(graph, positions=LINE, **options)) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("plot", "count"),
    [("network", 1), ("network", 178), ("grid", 20), ("features", 26), ("dendrogram", 178)],
)
def test_the_legend_is_inside_the_figure_and_clear_of_the_data(wine, plot, count):
    names = [f"a very long name, as some tables have, of kind {n % count}" for n in range(178)]
    if plot == "features":
        drawn = sn.plot.features(sn.datasets.wine(), features=["hue"], labels=names)
    else:
        drawn = getattr(sn.plot, plot)([wine, wine] if plot == "grid" else wine, color=names)
    ax = np.ravel(drawn)[-1]
    ax.figure.canvas.draw()
    legend = ax.get_legend() or ax.figure.legends[0]
    box, listed = legend.get_window_extent(), entries(legend)
    assert ax.bbox.x1 <= box.x0 < box.x1 <= ax.figure.bbox.x1
    assert 0 <= box.y0 < box.y1 <= ax.figure.bbox.y1
    assert ax.bbox.width > 2 * ax.figure.dpi
    assert len(listed) == min(count, 40)
    assert ("+ 139 more" in listed) == (count == 178)


def test_many_categories_have_the_same_colours_in_a_picture_a_grid_and_a_file(tmp_path):
    graph = network_of_edges(10, [(0, 1, 1.0)], labels=list("abcdefghhh"))
    line = [(x, 0) for x in range(10)]
    sn.write_graph(graph, tmp_path / "many.graphml")
    written = [color for _, color in nx.read_graphml(tmp_path / "many.graphml").nodes("color")]
    assert written == [*palette(8)[1:], BLUE, BLUE, BLUE]
    ax = sn.plot.network(graph, positions=line)
    assert colors_from_left(ax) == written
    assert list(entries(ax.get_legend()).values()) == written[:8]
    assert colors_from_left(sn.plot.grid([graph] * 2, positions=line)[1]) == written


@pytest.mark.parametrize("values", [[0.5, 500, 500_000], [0.001, 0.5005, 1]])
def test_only_values_that_crowd_the_low_end_get_a_logarithmic_scale(values):
    middle = colors_from_left(sn.plot.network(path(), positions=LINE, color=values))[1]
    assert middle in map(to_hex, matplotlib.colormaps["viridis"]([127, 128]))


def test_a_short_legend_wraps_a_long_name():
    name = "Chinstrap penguin (Pygoscelis antarctica)"
    ax = sn.plot.network(path(labels=[name] * 3), positions=LINE)
    assert list(entries(ax.get_legend())) == ["Chinstrap penguin (Pygoscelis\nantarctica)"]


def test_a_complete_graph_shows_its_strongest_edges_and_says_so():
    x = np.arange(100.0)
    graph = network_of((1 - np.eye(100)) / (1 + np.abs(x - x[:, None])))
    ax = sn.plot.network(graph, positions=np.column_stack([x, x]))
    ends = np.concatenate([one.vertices[:, 0] for one in part(ax, "edges").get_paths()])
    lengths = np.abs(ends[::2] - ends[1::2])
    assert (lengths.max(), np.count_nonzero(lengths == 1)) == (20, 99)
    assert ax.get_xlabel().startswith(f"{len(lengths):,} of 4,950 edges drawn")


@pytest.mark.parametrize("count", [0, 1, 5])
def test_graphs_without_edges(count, tmp_path):
    assert len(part(sn.plot.network(nx.empty_graph(count)), "nodes").get_offsets()) == count
    sn.plot.save_network(nx.empty_graph(count), tmp_path / "lone.svg")
    assert etree.parse(tmp_path / "lone.svg").getroot().tag.endswith("svg")


def test_a_grid_gives_a_category_one_colour_in_every_panel():
    graphs = {"first": path(labels=list("abb")), "second": path(labels=list("bcc"))}
    axes = sn.plot.grid(graphs, positions=LINE)
    assert [ax.get_title() for ax in axes] == ["(a) first", "(b) second"]
    assert colors_from_left(axes[0]) == [BLUE, ORANGE, ORANGE]
    assert colors_from_left(axes[1]) == [ORANGE, GREEN, GREEN]
    assert entries(axes[0].figure.legends[0]) == {"a": BLUE, "b": ORANGE, "c": GREEN}


def test_each_panel_of_a_grid_has_its_own_partition():
    graphs, own = {"a": path(), "b": path()}, [[0, 0, 1], [1, 0, 0]]
    records = [sn.Partition(np.array(one), np.arange(3)) for one in own]
    for options in [
        {"partitions": own},
        {"partitions": {"b": own[1], "a": own[0]}},
        {"partition": records},
    ]:
        axes = sn.plot.grid(graphs, positions=LINE, **options)
        assert list(map(colors_from_left, axes)) == [[BLUE, BLUE, GREY], [GREY, BLUE, BLUE]]
        assert entries(axes[0].figure.legends[0]) == {"0": BLUE, "(alone)": GREY}


def test_without_a_colouring_nodes_without_edges_are_grey():
    ax = sn.plot.network(network_of_edges(3, [(0, 2, 1.0)]), positions=LINE)
    assert colors_from_left(ax) == [BLUE, GREY, BLUE]


def test_features_and_statistics_give_colours_and_areas_by_name():
    frame = pd.DataFrame({"year": [2007, 2008, 2009], "mass": [1.0, 4, 2.5]})
    graph = sn.build_network(frame, None, "standard", "euclidean", "mst")
    ax = sn.plot.network(graph, positions=LINE, color="Year", size="mass")
    assert colors_from_left(ax)[::2] == ["#440154", "#fde725"]
    ax.figure.canvas.draw()
    assert {"2007", "2008", "2009"} <= {
        one.get_text() for one in ax.child_axes[0].get_yticklabels()
    }
    nodes = part(ax, "nodes")
    least, most, middle = nodes.get_sizes()[nodes.get_offsets()[:, 0].argsort()]
    assert middle == pytest.approx((least + most) / 2)
    key = next(one for one in ax.artists if one.get_gid() == "sizes")
    assert [text.get_text() for text in key.get_texts()] == ["mass", "1", "2.5", "4"]
    assert key.legend_handles[-1].get_markersize() ** 2 == pytest.approx(most)
    for name in ("degree", "strength", "betweenness"):
        assert (
            colors_from_left(sn.plot.network(nx.path_graph(3), positions=LINE, color=name))[1]
            == "#fde725"
        )


def test_outliers_are_drawn_nearer_and_nothing_else_moves():
    points = np.random.default_rng(0).random((100, 2))
    points[:2] = (50, 0.5), (50.01, 0.5)
    ax = sn.plot.network(nx.path_graph(100), positions=points)
    drawn = np.sort(np.asarray(part(ax, "nodes").get_offsets()), axis=0)
    assert np.ptp(ax.get_xlim()) < 1.4
    np.testing.assert_array_equal(drawn[:-2, 0], np.sort(points[2:, 0]))
    assert np.diff(drawn[-2:, 0]) == pytest.approx(0.01)
    assert ax.get_xlabel() == "2 outlying nodes drawn nearer"
    assert sn.plot.network(nx.path_graph(100), positions=points, exact=True).get_xlim()[1] > 50


def test_a_grid_shares_one_colour_scale_and_takes_given_axes():
    graphs = [path(attributes={"mass": mass}) for mass in ([0.5, 1, 1.5], [1.5, 2, 2.5])]
    given = plt.subplots(1, 3)[1]
    axes = sn.plot.grid(graphs, given, positions=LINE, color="mass")
    assert axes.tolist() == given.tolist()
    assert colors_from_left(axes[0])[2] == colors_from_left(axes[1])[0]
    assert not axes[2].axison


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")]
)
def test_saving_repeats_and_leaves_matplotlib_alone(name, start, tmp_path):
    before, file = dict(matplotlib.rcParams), tmp_path / name
    saved = []
    for _ in range(2):
        sn.plot.save_network(path(labels=list("aab")), file, [0, 1, 1], LINE)
        saved.append(file.read_bytes())
    assert saved[0].startswith(start)
    assert saved[0] == saved[1]
    assert (dict(matplotlib.rcParams), plt.get_fignums()) == (before, [])


def test_a_failed_drawing_leaves_the_old_file(tmp_path):
    file, ax = tmp_path / "old.svg", plt.subplots()[1]
    file.write_text("old")
    ax.set_title(r"$\nonsense$")
    with pytest.raises(ValueError, match="nonsense"):
        sn.plot.save(ax, file)
    assert (file.read_text(), list(tmp_path.iterdir())) == ("old", [file])


def test_a_vector_file_of_a_large_graph_is_small(tmp_path):
    count = 20_000
    band = diags_array([1.0] * 5, offsets=range(1, 6), shape=(count, count))
    graph = network_of(band + band.T, labels=np.arange(count) // 1000)
    points = np.column_stack(np.divmod(np.arange(count), 140))
    sn.plot.save_network(graph, tmp_path / "large.svg", positions=points)
    assert (tmp_path / "large.svg").stat().st_size < 3_000_000
    assert len(etree.parse(tmp_path / "large.svg").xpath("//*")) < 1000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sn.plot.save_network(path(), "a.jpeg"), r"\.png, \.svg or \.pdf"),
        (lambda: sn.plot.save("text", "a.png"), "an Axes or a Figure"),
        (lambda: sn.plot.network(path(), "axes"), "must be a matplotlib Axes"),
        (lambda: sn.plot.network(path(labels=list("aab")), color="lable"), "Did you mean 'label'"),
        (lambda: sn.plot.network(path(), color="mass"), "Unknown column .mass.*degree"),
        (lambda: sn.plot.network(path(labels=list("aab")), size="label"), "size needs numbers"),
        (lambda: sn.plot.network(path(), names=["3"]), "Unknown node"),
        (lambda: sn.plot.network(path(), names=-1), "names must be"),
        (lambda: sn.plot.grid([path()], partitions=[[0, 0, 1]] * 2), "each of 1 panels"),
        (lambda: sn.plot.network(path(), color=[1, 2]), "2 values for 3 rows"),
        (lambda: sn.plot.network(path(), positions={0: (0, 0)}), "no place for"),
        (lambda: sn.plot.network(path(), node_size=0), "node_size must be"),
        (lambda: sn.plot.grid([]), "at least one"),
        (lambda: sn.plot.grid(nx.path_graph(3)), "use network"),
        (lambda: sn.plot.grid([path()], columns=0), "columns must be"),
        (lambda: sn.plot.grid([path()] * 2, plt.subplots()[1]), "must hold 2"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sn.SimnetError, match=message):
        call()


def test_panels_of_the_same_nodes_face_the_same_way(wine):
    other = sn.build_network(sn.datasets.wine(), normalization="standard")
    for seed in range(3):
        axes = sn.plot.grid([wine, other], rng=seed)
        first, second = (np.asarray(part(ax, "nodes").get_offsets()) for ax in axes)
        assert np.corrcoef(first.ravel(), second.ravel())[0, 1] > 0.6
