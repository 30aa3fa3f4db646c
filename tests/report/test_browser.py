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
from simnet.report.tables import cell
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


def chosen(page):
    """The name, the values and the neighbours in Explore's panel."""
    return page.evaluate("""() => {
      const texts = (tag) => [...details.querySelectorAll(tag)].map((one) => one.textContent);
      const pairs = (first, second) => texts(first).map((text, at) => [text, texts(second)[at]]);
      return [texts("h3")[0], Object.fromEntries(pairs("dt", "dd")), pairs("li span", "li small")];
    }""")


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
    expected = [
        ["hub", {"label": "a"}, [["east", "1"], ["north", "0.5"]]],
        ["east", {"label": "b"}, [["hub", "1"]]],
        ["north", {"label": "c"}, [["hub", "0.5"]]],
    ]
    for place, facts in zip(places, expected, strict=True):
        point_at(corner, *place)
        assert chosen(corner) == facts
    point_at(corner, *np.mean(places, axis=0))
    assert chosen(corner)[0] is None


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


def test_on_a_phone_a_tap_opens_the_panel_below_the_picture(visit, corner_report):
    page = visit(corner_report, 390, has_touch=True)
    page.locator("#gallery-1 figure a").tap()
    x, y = pixels(page, GREEN).mean(axis=0)
    page.locator("#canvas").tap(position={"x": x, "y": y})
    assert chosen(page)[0] == "north"
    page.locator("#details button").tap()
    assert chosen(page)[0] == "hub"
    picture, panel = (page.locator(name).bounding_box() for name in ("#canvas", "#details"))
    assert picture["y"] + picture["height"] <= panel["y"]
    assert all(len(pixels(page, color)) > 20 for color in (BLUE, ORANGE, GREEN))


def test_recolouring_and_singling_out(visit, wine_report):
    page = visit(wine_report)
    assert page.locator("#legend small").all_inner_texts() == ["59", "71", "48"]
    page.locator("#legend button").first.click()
    assert (len(pixels(page, BLUE)) > 0, len(pixels(page, ORANGE))) == (True, 0)
    assert page.locator("#legend li:visible").last.inner_text() == "(all others)"
    page.select_option("#color", label="proline")
    assert (len(pixels(page, BLUE)), len(pixels(page, [253, 231, 37])) > 0) == (0, True)


def test_a_misfit_leads_to_its_node(visit, wine_report, wine_study):
    page, row = visit(wine_report), int(wine_study.misfits["row"].iloc[0])
    page.locator("[data-row]").first.click()
    name, values, neighbours = chosen(page)
    assert (name, values["cultivar"]) == (f"Row {row + 1}", wine_study.source.labels[row])
    assert len(neighbours) == np.diff(wine_study.best.adjacency.indptr)[row]


def test_intervals_lie_on_their_axis_folded_or_not(visit, wine_report, wine_study):
    page, best = visit(wine_report, 1050), wine_study.table.iloc[0]
    for rows in (10 + (wine_study.usual >= 10), len(wine_study.table)):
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
    name, values, _ = chosen(page)
    assert name == "<script>alert(7)</script>"
    assert {marked_up.features[0], marked_up.label_name, *marked_up.attributes} <= set(values)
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
    page.fill("#find", "Row 1")
    shown = {"huge": "2e+200", "one": "1", "ratio": "Infinity", "lists": "[2]"}
    shown |= dict.fromkeys(["gap", "day", "nothing"], "(no value)")
    assert shown.items() <= chosen(page)[1].items()


def test_orders_of_magnitude_get_a_logarithmic_scale(visit, tmp_path):
    frame = pd.DataFrame({"mass": [0.5, 1, 1e3, 1e3, 2e6], "age": [1.5, 2, 3, 4, 5]})
    study = sn.compare(frame, list("aabbb"), "spn", "euclidean", permutations=19)
    write_report(study, tmp_path / "masses.html")
    page = visit(tmp_path / "masses.html")
    page.select_option("#color", label="mass")
    assert page.locator("#legend .title").inner_text() == "mass (log scale)"
    page.fill("#find", "2")
    swatch = page.locator("#details h3 i").evaluate("one => one.style.background")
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


@pytest.fixture(scope="module")
def birds(tmp_path_factory):
    """A file without ids, its network with one lone row, and their report."""
    folder, rng = tmp_path_factory.mktemp("birds"), np.random.default_rng(0)
    frame = pd.DataFrame({"mass": rng.random(300).round(4), "year": 2007 + np.arange(300) % 3})
    frame = frame.assign(seeds=10_000_635 + rng.permutation(300), kind=["a", "b", None] * 100)
    frame.loc[7, ["mass", "year", "seeds"]] = None
    frame.to_csv(folder / "birds.csv", index=False)
    table = sn.read_table(folder / "birds.csv", "kind", features=["mass", "year", "seeds"])
    network = sn.build_network(table, None, "standard", "euclidean", "knn:5")
    write_report(
        network, folder / "birds.html", sn.diagnose(table), partition=sn.find_communities(network)
    )
    return folder / "birds.html", network


def test_a_row_without_an_id_is_found_on_the_page_and_in_its_file(visit, birds):
    path, network = birds
    page = visit(path)
    assert page.title().startswith("birds.csv")
    mass, year, seeds, _ = path.with_suffix(".csv").read_text().splitlines()[296 - 1].split(",")
    weights = network.adjacency[[294]].toarray()[0]
    nearest = np.argsort(-weights)[: np.count_nonzero(weights)]
    for text in ("Row 296", "296", "id 294"):
        page.fill("#find", text)
        name, values, neighbours = chosen(page)
        assert (name, values["mass"], f"{values['year']}.0", f"{values['seeds']}.0") == (
            "Row 296",
            mass,
            year,
            seeds,
        )
        assert [row for row, _ in neighbours] == [f"Row {node + 2}" for node in nearest]
        np.testing.assert_allclose(
            [float(w.lstrip(">")) for _, w in neighbours], weights[nearest], atol=1e-3
        )
    picture, panel = (page.locator(name).bounding_box() for name in ("#canvas", "#details"))
    assert picture["x"] + picture["width"] <= panel["x"]
    for text in ("Row 2960", "emu"):
        page.fill("#find", text)
        assert (chosen(page)[0], page.inner_text("#matches")) == (None, f"No row matches “{text}”.")


def test_explore_works_by_keyboard(visit, birds):
    page = visit(birds[0])
    page.focus("#canvas")
    page.keyboard.press("Enter")
    first, _, neighbours = chosen(page)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert first != chosen(page)[0] == neighbours[1][0]
    assert page.evaluate("document.activeElement.id") == "details"


def test_numbers_stay_true_and_the_legend_explains_grey(visit, birds):
    page = visit(birds[0])
    ends = {"year": ["2007", "2009"], "seeds": ["≤ 10000641", "≥ 10000928"]}
    for name, grey in [
        ("community", "alone"),
        ("kind", "no category"),
        ("year", "no value"),
        ("seeds", "no value"),
    ]:
        page.select_option("#color", label=name)
        assert page.locator("#legend li:visible").last.inner_text().startswith(f"({grey})")
        assert page.locator("#legend .ramp span").all_inner_texts() == ends.get(name, [])
    assert "10000635\t10000934" in page.locator(".features").inner_text()


def test_the_copied_python_runs(visit, birds):
    page, scope = visit(birds[0], permissions=["clipboard-read", "clipboard-write"]), {}
    page.locator("[data-copy]").last.click()
    page.get_by_text("Copied").wait_for()
    exec(page.evaluate("navigator.clipboard.readText()"), scope)
    assert (scope["network"].adjacency != birds[1].adjacency).nnz == 0


def test_the_menus_match_the_picture_after_back(visit, wine_report):
    page = visit(wine_report)
    page.select_option("#network", index=2)
    page.select_option("#color", label="proline")
    before = pixels(page, [253, 231, 37])
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#network"), page.inner_text("#color :checked")) == ("2", "proline")
    np.testing.assert_array_equal(pixels(page, [253, 231, 37]), before)


def test_resizing_keeps_the_zoom(corner):
    corner.click("#zoom-in")
    for _ in range(9):
        corner.press("#canvas", "ArrowLeft")
        corner.press("#canvas", "ArrowDown")
    corner.set_viewport_size({"width": 1000, "height": 800})
    corner.wait_for_function("canvas.width === canvas.clientWidth")
    assert [len(pixels(corner, color)) > 0 for color in (BLUE, ORANGE)] == [True, False]
    corner.click("#zoom-reset")
    assert len(pixels(corner, ORANGE)) > 0


@pytest.mark.parametrize("width", [1280, 360])
def test_the_best_and_the_usual_network_stand_side_by_side(visit, wine_report, width):
    best, usual = visit(wine_report, width).locator("#networks figure").all()[:2]
    assert best.inner_text().startswith("Best\n")
    assert "Rank 1 " in best.inner_text()
    assert usual.inner_text().startswith("The usual choice")
    assert best.bounding_box()["y"] == usual.bounding_box()["y"]


def test_one_network_is_shown_once_and_menus_tell_sparsifiers_apart(visit, tmp_path):
    rules = ["knn:3", "knn:6", "knn:9", "mst"]
    study = sn.compare(
        sn.datasets.iris(),
        None,
        "standard",
        "euclidean",
        rules,
        permutations=19,
        communities="none",
    )
    write_report(replace(study, usual=0), tmp_path / "rules.html")
    page = visit(tmp_path / "rules.html")
    assert "The best network is the usual one" in page.inner_text("#networks")
    options = page.locator("#network option").all_inner_texts()
    assert sorted(option.split(" · ")[1] for option in options) == rules


def test_a_report_of_80_features_prints_with_no_text_over_other_text(visit, tmp_path):
    from pypdf import PdfReader

    values = np.random.default_rng(0).lognormal(size=(60, 80)) + np.arange(60)[:, None] // 20 / 4
    frame = pd.DataFrame(values, columns=[f"trait{place:02}" for place in range(80)])
    study = sn.compare(
        frame,
        np.arange(60) // 20,
        ["standard", "spn", "rank", "log", "none"],
        permutations=19,
        communities="none",
    )
    study.write_report(tmp_path / "wide.html")
    page = visit(tmp_path / "wide.html")
    page.pdf(path=tmp_path / "wide.pdf", format="A4")
    pieces = []
    for number, sheet in enumerate(PdfReader(tmp_path / "wide.pdf").pages):

        def note(text, current, own, *_, number=number):
            pieces.append((number, -(own[5] * current[3] + current[5]), text.strip()))

        sheet.extract_text(visitor_text=note)
    downward = " ".join(text for *_, text in sorted(pieces, key=lambda piece: piece[:2]) if text)
    # Text that ran over a later section would come after that section's heading.
    headings = [
        "Ranking",
        "Networks side by side",
        "Confusions",
        "PERMANOVA",
        "A uniform",
        "Methods",
    ]
    places = [downward.index(heading) for heading in headings]
    assert places == sorted(places)
    assert re.findall(r"trait\d\d", downward[places[-2] : places[-1]]) == list(frame)
    for low, high in study.table[["low", "high"]].to_numpy():
        assert f"{cell(low)} to {cell(high)}" in downward
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})
    assert max(row.bounding_box()["height"] for row in page.locator(".choices tr").all()) < 50
    assert page.evaluate("""() => [...document.querySelectorAll("section, .scroll")].every(
      (one) => one.scrollHeight < one.clientHeight + 2 && one.scrollWidth < one.clientWidth + 2
    )""")


def test_58000_rows_stay_small_and_are_drawn_in_batches(visit, wine_study, tmp_path, monkeypatch):
    count, rng = 58_000, np.random.default_rng(0)
    band = diags_array([1.0] * 5, offsets=range(1, 6), shape=(count, count))
    ids = [f"a rather long name for sample number {row}" for row in range(count)]
    network = network_of(band + band.T, ids, np.arange(count) // 2000)
    source = replace(
        wine_study.source,
        ids=network.ids,
        id_name="id",
        labels=network.labels,
        attributes=network.attributes,
        values=rng.random((count, 60)),
        features=[f"feature {place}" for place in range(60)],
    )
    settings = wine_study.settings | {"communities": "none"}
    study = replace(wine_study, source=source, builder=lambda *given: network, settings=settings)
    study = replace(study, misfits=study.misfits[:0])
    points = np.column_stack(np.divmod(np.arange(count), 240)) + rng.random((count, 2))
    monkeypatch.setattr("simnet.layout.compute_layout", lambda *given, **named: points)
    write_report(study, tmp_path / "large.html")
    assert (tmp_path / "large.html").stat().st_size <= 20_200_000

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
    assert chosen(page)[0].startswith("a rather long name")
