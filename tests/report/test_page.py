"""What the report says, read from its file."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.report import Gallery, Panel, methods_paragraph, write_report
from simnet.report.gallery import contenders
from simnet.report.tables import cell
from tests.report.pages import parsed, rows, written

FEW = {"normalizations": ["standard", "spn"], "permutations": 19, "communities": "none"}


def test_sections_come_in_order_and_nothing_is_fetched(wine_report):
    page = parsed(wine_report)
    sections = [
        "verdict",
        "ranking",
        "networks",
        "explore",
        "categories",
        "evidence",
        "features",
        "methods",
    ]
    assert page.xpath("//section/@id") == sections
    assert {link[0] for link in page.xpath("//@href | //@src") if link != "data:,"} == {"#"}
    assert "http" not in wine_report.read_text(encoding="utf-8").replace("http-equiv", "")


def test_ranking_and_heat_map_hold_every_choice(wine_report, wine_study):
    page, table = parsed(wine_report), wine_study.table
    shown = rows(page.find_class("ranking")[0])
    assert [row[0] for row in shown] == [str(rank) for rank in range(1, len(table) + 1)]
    assert [row[1] for row in shown] == table["normalization"].tolist()
    assert [row[3] for row in shown] == [f"{score:.3f}" for score in table["separation"]]
    assert shown[4][5] == f"{table['low'][4]:.3f} to {table['high'][4]:.3f}"
    assert len(page.xpath("//tr[contains(@class, 'tied')]")) == table["tied_with_best"].sum()
    heat = page.find_class("choices")[0]
    similarities = [head.text_content().strip() for head in heat.findall("thead/tr/th")]
    scores = table.set_index(["normalization", "similarity"])["separation"]
    assert len(rows(heat)) == 15
    for name, *cells in rows(heat):
        assert cells == [
            f"{scores[name, s]:.3f}" if (name, s) in scores else "–" for s in similarities
        ]


def test_confusions_and_diagnosis(wine_report, wine_study):
    page = parsed(wine_report)
    shown = [row[1:] for row in rows(page.find_class("confusions")[0])]
    percentages = [[float(text.strip("·") or 0) for text in row] for row in shown]
    np.testing.assert_allclose(percentages, 100 * wine_study.confusions, atol=0.5)
    features = rows(page.find_class("features")[0])
    assert [row[0] for row in features] == wine_study.source.features
    assert features[-1][4:6] == ["278", "1680"]


def test_the_networks_shown_differ_and_include_the_best_usual_and_worst(wine_study):
    panels, table = contenders(wine_study), wine_study.table
    made = {p.title: [p.graph.methods[role] for role in table.columns[:2]] for p in panels}
    assert made["Best"] == table.iloc[0, :2].tolist()
    assert made["The usual choice"] == ["standard", "euclidean"]
    assert made["Worst"] == table.iloc[-1, :2].tolist()
    assert len({panel.graph.adjacency.data.tobytes() for panel in panels}) == 6


def test_command_versions_and_seed(wine_report):
    methods = parsed(wine_report).get_element_by_id("methods")
    assert methods.find_class("command")[0].text == "simnet compare wine.csv --label cultivar"
    facts = dict(zip(methods.xpath(".//dt/text()"), methods.xpath(".//dd/text()"), strict=True))
    assert (facts["Seed"], facts["simnet"], facts["numpy"]) == ("0", sn.__version__, np.__version__)


def test_the_methods_say_what_was_done(wine_study):
    text, best = methods_paragraph(wine_study), wine_study.table.iloc[0]
    for fact in [
        "178 rows of 13 features, in 3 categories",
        "38 combinations of 15 normalizations and 4 similarities",
        "rows, taken as independent",
        "99 permutations",
        f"{best['separation']:.3f} (95% CI {best['low']:.3f} to {best['high']:.3f}; p = 0.01)",
    ]:
        assert fact in text
    frame = pd.DataFrame(wine_study.source.values).add_prefix("x")
    frame = frame.assign(kind=wine_study.source.labels, cask=[f"c{n // 2}" for n in range(178)])
    frame.iloc[:3, 0] = np.nan
    text = methods_paragraph(sn.compare(frame, "kind", group="cask", missing="zero", **FEW))
    assert "Missing values (3) were replaced by 0." in text
    assert "(column “cask”) were never joined" in text
    assert "independent" not in text


def test_the_methods_count_only_the_missing_values_that_were_filled():
    wine = sn.datasets.wine()
    values = wine.values.copy()
    values[:2] = values[:, 0] = values[5:8, 1] = np.nan
    assert (
        "1 feature had no value and took no part. 2 rows had no value and got no edges. "
        "Other missing values (3) were replaced by the mean of the 7 most similar rows that had "
        "them."
    ) in methods_paragraph(sn.compare(values, wine.labels, **FEW))


def test_communities_are_scored_for_the_best_and_the_usual(wine_report, wine_study):
    shown = rows(parsed(wine_report).get_element_by_id("communities").find(".//table"))
    ari = wine_study.table["ari"]
    expected = [("best", f"{ari[0]:.3f}"), ("usual", f"{ari[wine_study.usual]:.3f}")]
    assert [(row[0], row[3]) for row in shown] == expected


@pytest.mark.parametrize(
    "options",
    [
        {"sparsifiers": "complete"},
        {"sparsifiers": ["knn:5", "mutual-knn:9+mst"]},
        {"normalizations": "spn", "similarities": "jaccard"},
        {"similarities": ["bray-curtis", "euclidean"]},
        {"within": np.arange(150) % 2},
        {"communities": "leiden:count=1"},
    ],
    ids=" ".join,
)
def test_every_kind_of_study_has_a_report(options, tmp_path):
    study = sn.compare(sn.datasets.iris(), **FEW | options)
    page = written(study, tmp_path)
    shown = rows(page.find_class("ranking")[0])
    assert len(shown) == len(study.table)
    assert f"{study.table[study.score][0]:.3f}" in shown[0]
    text = page.find("body/main").text_content()
    assert all(reason in text for reason in study.skipped["reason"])
    assert "nan" not in text.split()
    offered = "separation (best network)" in page.get_element_by_id("data").text
    assert offered == (study.score == "separation" and "within" not in options)


def test_hundreds_of_categories_are_cut_and_counted(tmp_path):
    labels = np.arange(630) // 3
    values = np.random.default_rng(0).random((210, 4))[labels] + 1
    study = sn.compare(values, labels, similarities="euclidean", **FEW)
    section = written(study, tmp_path).get_element_by_id("categories")
    assert len(rows(section.find_class("confusions")[0])) == 30
    assert "The first 200 of 210 categories." in section.text_content()


def test_a_large_study_is_pictured_on_a_sample_that_holds_its_misfits(
    wine_study, tmp_path, monkeypatch
):
    monkeypatch.setattr("simnet.report.contents._MOST_ROWS", 100)
    monkeypatch.setattr("simnet.report.contents._SAMPLED_ROWS", 60)
    sn.save(wine_study, tmp_path / "study.simnet")
    page = written(sn.load(tmp_path / "study.simnet"), tmp_path)
    assert "a sample of 60 of the 178 rows" in page.get_element_by_id("networks").text_content()
    assert json.loads(page.get_element_by_id("data").text)["casts"][0]["count"] == 60
    assert page.xpath("//a[@data-row]/text()") == [
        f"Row {row + 1}" for row in wine_study.misfits["row"]
    ]


def test_a_long_sweep_runs_down_the_page(tmp_path):
    rules = [f"knn:{k}" for k in range(2, 10)]
    study = sn.compare(sn.datasets.iris(), similarities="euclidean", sparsifiers=rules, **FEW)
    heat = written(study, tmp_path).find_class("choices")[0]
    assert sorted(row[0] for row in rows(heat)) == [f"euclidean {rule}" for rule in rules]


def test_a_gallery_follows_the_verdict(wine_study, tmp_path):
    scores = pd.DataFrame({"edge_count": [78], "q": [-0.25]}, pd.Index(["1a"], name="figure"))
    panels = [Panel(nx.karate_club_graph(), "Club", "34 members"), Panel(nx.Graph(), "Nothing")]
    page = written(wine_study, tmp_path, galleries=[Gallery("More", panels, "A.\n\nB.", scores)])
    section = page.xpath("//section")[1]
    assert section.xpath("h2/text() | p/text()") == ["More", "A.", "B."]
    assert section.xpath(".//figcaption/small/text()") == ["34 members"]
    assert rows(section.find(".//table")) == [["1a", "78", "−0.250"]]


def test_the_same_study_gives_the_same_file(wine_study, wine_report, tmp_path):
    command = "simnet compare wine.csv --label cultivar"
    write_report(
        wine_study, tmp_path / "again.html", sn.diagnose(wine_study.source), command=command
    )
    assert (tmp_path / "again.html").read_bytes() == wine_report.read_bytes()


def test_a_bad_path_is_refused_before_the_work_and_a_failure_keeps_the_old(wine_study, tmp_path):
    broken = replace(wine_study, builder=lambda *given: 1 / 0)
    with pytest.raises(sn.SimnetError, match="does not exist"):
        write_report(broken, tmp_path / "absent" / "report.html")
    old = tmp_path / "report.html"
    old.write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_report(broken, old)
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])
    with pytest.raises(sn.SimnetError, match="result of compare"):
        write_report(wine_study.table, old)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.9996, ">0.999"),
        (1.0, "1.000"),
        (np.nan, "–"),
        (None, "–"),
        (-1e-9, "0.000"),
        (np.int64(1200), "1,200"),
        (True, "yes"),
    ],
)
def test_cells(value, text):
    assert cell(value) == text
