"""The report in headless Chromium. The ``visit`` fixture fails on any error or request."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import diags_array

import simnet as sn
from simnet.report import Gallery, Panel, write_report
from simnet.tables import as_table
from tests.helpers import network_of, network_of_edges

BLUE, ORANGE, GREEN = [0, 114, 178], [230, 159, 0], [0, 158, 115]

PIXELS_OF = """(canvas, [red, green, blue]) => {
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const found = [];
  for (let at = 0; at < data.length; at += 4) {
    const same = data[at] === red && data[at + 1] === green && data[at + 2] === blue;
    if (same && data[at + 3] === 255) found.push([(at / 4) % width, Math.floor(at / 4 / width)]);
  }
  return found.join(" ");
}"""


def settle(page):
    page.locator("canvas:not([aria-busy=false])").first.wait_for(state="detached")


def pixels(page, color, canvas="#canvas"):
    """Where a colour is on a canvas, once drawing has ended."""
    settle(page)
    found = page.locator(canvas).first.evaluate(PIXELS_OF, color)
    return np.array([pair.split(",") for pair in found.split()], dtype=float).reshape(-1, 2)


def point_at(page, x, y):
    page.locator("#canvas").hover(position={"x": float(x), "y": float(y)})


@pytest.fixture(scope="module")
def corner_report(wine_study, tmp_path_factory):
    """A report with three nodes, of three colours, at known places."""
    edges = [(0, 1, 1.0), (0, 2, 0.5)]
    corner = network_of_edges(3, edges, ids=["hub", "east", "north"], labels=["a", "b", "c"])
    panel = Panel(corner, "Corner", "A caption", positions=[(0, 0), (2, 0), (0, 1)])
    path = tmp_path_factory.mktemp("report") / "corner.html"
    write_report(wine_study, path, galleries=[Gallery("Extra", [panel])])
    return path


@pytest.fixture
def corner(visit, corner_report):
    page = visit(corner_report)
    page.locator("#gallery-1 figure a").click()
    return page


@pytest.mark.parametrize("width", [1280, 360])
def test_page_fits_and_draws_every_network(visit, wine_report, wine_study, width):
    page = visit(wine_report, width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    verdict = page.locator(".verdict")
    assert verdict.inner_text() == wine_study.verdict
    assert verdict.bounding_box()["y"] < 300
    assert len(pixels(page, ORANGE)) > 100
    inked = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    assert [one.evaluate(inked) for one in page.locator("figure canvas").all()] == [True] * 6


def test_nodes_are_drawn_where_the_layout_puts_them(corner):
    hub, east, north = (pixels(corner, color).mean(axis=0) for color in (BLUE, ORANGE, GREEN))
    unit = hub[1] - north[1]
    assert unit > 100
    np.testing.assert_allclose([east - hub, north - hub], [[2 * unit, 0], [0, -unit]], atol=2)


def test_hover_names_the_node_under_the_pointer(corner):
    places = [pixels(corner, color).mean(axis=0) for color in (BLUE, ORANGE, GREEN)]
    tooltip = corner.locator("#tooltip")
    for place, facts in zip(places, ["hub a 2", "east b 1", "north c 1"], strict=True):
        point_at(corner, *place)
        assert tooltip.text_content() == "{}label{}neighbours{}".format(*facts.split())
    point_at(corner, *np.mean(places, axis=0))
    assert tooltip.is_hidden()


def test_wheel_zooms_about_the_pointer_and_dragging_moves(corner):
    hub, north = (pixels(corner, color).mean(axis=0) for color in (BLUE, GREEN))
    point_at(corner, hub[0] + 30, hub[1] - 200)
    corner.mouse.wheel(0, -40)
    after = [pixels(corner, color).mean(axis=0) for color in (BLUE, GREEN)]
    assert (after[0] - after[1])[1] > 1.08 * (hub - north)[1]
    box = corner.locator("#canvas").bounding_box()
    corner.mouse.down()
    corner.mouse.move(box["x"] + hub[0] + 50, box["y"] + hub[1] - 200)
    corner.mouse.up()
    np.testing.assert_allclose(pixels(corner, BLUE).mean(axis=0) - after[0], [20, 0], atol=2)
    corner.keyboard.press("0")
    np.testing.assert_allclose(pixels(corner, BLUE).mean(axis=0), hub, atol=1)


def test_a_tap_names_a_node(visit, corner_report):
    page = visit(corner_report, 390, has_touch=True)
    page.locator("#gallery-1 figure a").tap()
    x, y = pixels(page, GREEN).mean(axis=0)
    page.locator("#canvas").tap(position={"x": x, "y": y})
    assert page.locator("#tooltip b").inner_text() == "north"


def test_recolouring_and_singling_out(visit, wine_report, wine_study):
    page, source = visit(wine_report), wine_study.source
    assert page.locator("#legend small").all_inner_texts() == ["59", "71", "48"]
    page.locator("#legend button").first.click()
    assert (len(pixels(page, BLUE)) > 0, len(pixels(page, ORANGE))) == (True, 0)
    page.select_option("#color", label="proline")
    assert (len(pixels(page, BLUE)), len(pixels(page, [253, 231, 37])) > 0) == (0, True)
    page.fill("#find", "18")
    value = source.values[18, source.features.index("proline")]
    assert f"proline{value:g}" in page.locator("#tooltip").text_content()
    page.fill("#find", "no such row")
    assert page.locator("#tooltip").is_hidden()


def test_a_misfit_leads_to_its_node(visit, wine_report, wine_study):
    page, row = visit(wine_report), int(wine_study.misfits["row"].iloc[0])
    page.locator("[data-row]").first.click()
    degree = np.diff(wine_study.best.adjacency.indptr)[row]
    expected = f"Row {row}cultivar{wine_study.source.labels[row]}neighbours{degree}"
    assert page.locator("#tooltip").text_content() == expected


def test_intervals_lie_on_their_axis_folded_or_not(visit, wine_report, wine_study):
    page, best = visit(wine_report, 1050), wine_study.table.iloc[0]
    for rows in (10 + (wine_study.usual >= 10), 30):
        assert page.locator(".ranking tbody tr:visible").count() == rows
        ticks = page.locator("th.plot span:visible").all()
        boxes = [tick.bounding_box() for tick in ticks]
        centres = [box["x"] + box["width"] / 2 for box in boxes]
        assert all(a["x"] + a["width"] + 4 < b["x"] for a, b in pairwise(boxes))
        values = [float(tick.inner_text()) for tick in ticks]
        line = page.locator("tr.best s").bounding_box()
        ends = np.interp([line["x"], line["x"] + line["width"]], centres, values)
        np.testing.assert_allclose(ends, [best["low"], best["high"]], atol=0.005)
        page.click("#unfold")


def test_the_methods_can_be_copied(visit, wine_report, wine_study):
    page = visit(wine_report, permissions=["clipboard-read", "clipboard-write"])
    page.locator("[data-copy]").first.click()
    page.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == sn.report.methods_paragraph(wine_study)


def test_markup_stays_text(visit, marked_up, tmp_path):
    study = sn.compare(marked_up, normalizations="spn", permutations=19)
    text, path = "<script>alert(5)</script>", tmp_path / "marked.html"
    scores = pd.DataFrame({text: [text]}, pd.Index([text], name="<img src=y>"))
    gallery = Gallery(text, [Panel(study.best, text, text)], text, scores)
    write_report(study, path, sn.diagnose(marked_up), command=text, title=text, galleries=[gallery])
    page = visit(path)
    assert page.title().startswith(text)
    assert page.locator("#legend span").all_inner_texts() == sorted(set(marked_up.labels))
    assert page.locator("[data-row]").all_inner_texts() == ["<script>alert(14)</script>"]
    page.fill("#find", "alert(7)")
    for name in [marked_up.features[0], *marked_up.attributes]:
        page.select_option("#color", label=name)
        shown = page.locator("#tooltip").text_content()
        assert shown.startswith(f"<script>alert(7)</script>{marked_up.label_name}</script>")
        assert name in shown
    assert "{{ 7*7 }}" in page.locator("#categories").inner_text()
    counts = [page.locator(tag).count() for tag in ("script", "style", "img", "svg")]
    assert counts == [2, 1, 0, 0]


def test_a_tiny_table_with_odd_columns(visit, tmp_path):
    frame = pd.DataFrame({"huge": [1e200, 2e200, 8e200, 9e200], "gap": [1, np.nan, 3, 4], "one": 1})
    attributes = {
        "day": pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-03"]),
        "ratio": [0.5, np.inf, np.nan, 1.5],
        "lists": [[1], [2], [1], None],
        "nothing": None,
    }
    table = replace(as_table(frame, list("aabb")), attributes=pd.DataFrame(attributes))
    study = sn.compare(table, None, "spn", "euclidean", permutations=19)
    write_report(study, tmp_path / "tiny.html", sn.diagnose(table))
    page = visit(tmp_path / "tiny.html", 360)
    page.fill("#find", "1")
    shown = {"huge": "2e+200", "gap": "(none)", "one": "1", "day": "(none)", "ratio": "Infinity"}
    for name, value in (shown | {"lists": "[2]", "nothing": "(none)"}).items():
        page.select_option("#color", label=name)
        assert f"{name}{value}neighbours" in page.locator("#tooltip").text_content()


def test_orders_of_magnitude_get_a_logarithmic_scale(visit, tmp_path):
    frame = pd.DataFrame({"mass": [0.5, 1, 1e3, 1e3, 2e6], "age": [1.5, 2, 3, 4, 5]})
    study = sn.compare(frame, list("aabbb"), "spn", "euclidean", permutations=19)
    write_report(study, tmp_path / "masses.html")
    page = visit(tmp_path / "masses.html")
    page.select_option("#color", label="mass")
    assert page.locator("#legend .title").inner_text() == "mass (log scale)"
    page.fill("#find", "2")
    swatch = page.locator("#tooltip i").last.evaluate("one => one.style.background")
    # Halfway along viridis.
    np.testing.assert_allclose(list(map(int, re.findall(r"\d+", swatch))), [33, 145, 140], atol=6)


def test_without_categories(visit, tmp_path):
    study = sn.compare(sn.datasets.iris().values, normalizations=["standard", "spn"])
    write_report(study, tmp_path / "plain.html")
    page = visit(tmp_path / "plain.html")
    assert page.locator("#categories, #features, .ranking s").count() == 0
    assert page.locator("#legend .title").inner_text().startswith("community")
    assert len(pixels(page, BLUE)) > 100
    assert not re.search(r"\bnan\b", page.locator("main").inner_text())


def test_58000_rows_stay_small_and_are_drawn_in_batches(visit, wine_study, tmp_path, monkeypatch):
    count, rng = 58_000, np.random.default_rng(0)
    band = diags_array([1.0] * 12, offsets=range(1, 13), shape=(count, count))
    ids = [f"a rather long name for sample number {row}" for row in range(count)]
    network = network_of(band + band.T, ids, np.arange(count) // 2000)
    source = replace(
        wine_study.source,
        ids=network.ids,
        labels=network.labels,
        attributes=network.attributes,
        values=rng.random((count, 60)),
        features=[f"feature {place}" for place in range(60)],
    )
    settings = wine_study.settings | {"communities": "none"}
    study = replace(wine_study, source=source, builder=lambda rank: network, settings=settings)
    points = np.column_stack(np.divmod(np.arange(count), 240)) + rng.random((count, 2))
    monkeypatch.setattr("simnet.layout.compute_layout", lambda *given, **named: points)
    write_report(study, tmp_path / "large.html")
    assert (tmp_path / "large.html").stat().st_size <= 10_000_000

    page = visit(tmp_path / "large.html")
    settle(page)
    assert "left out" in page.locator("#color option:disabled").text_content()
    page.evaluate("""() => {
      const { prototype } = CanvasRenderingContext2D, { lineTo } = prototype;
      window.lines = [0];
      prototype.lineTo = function (x, y) { lines[lines.length - 1]++; lineTo.call(this, x, y); };
      (function frame() { lines.push(0); requestAnimationFrame(frame); })();
    }""")
    page.click("#zoom-in")
    settle(page)
    lines = page.evaluate("lines")
    assert sum(lines) > 100_000
    assert max(lines) < 25_000
    point_at(page, 400, 300)
    assert page.locator("#tooltip b").inner_text().startswith("a rather long name")
