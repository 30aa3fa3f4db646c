import re
import shlex
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.community import COMMUNITIES
from simnet.layout import LAYOUTS
from simnet.normalization import NORMALIZATIONS
from simnet.similarity import SIMILARITIES
from simnet.sparsification import SPARSIFIERS

TWO_BY_ONE = "--normalization none --normalization spn --similarity coincidence:d=5,e=1"


def test_no_command_shows_the_help(simnet):
    for name in ("demo", "inspect", "build", "compare", "discover", "methods"):
        assert name in simnet("").prose


def test_methods_lists_every_method_and_parameter(simnet):
    text, listed = simnet("methods"), simnet("methods --json").json
    families = [NORMALIZATIONS, SIMILARITIES, SPARSIFIERS, COMMUNITIES, LAYOUTS]
    for family, entries in zip(families, listed.values(), strict=True):
        assert [entry["name"] for entry in entries] == [method.name for method in family]
        for method in family:
            assert f"\n  {method.name} " in text.out
    assert "[k=15, min]" in text.prose
    assert max(map(len, text.out.splitlines())) <= 80
    assert list(simnet("methods Layout --json").json) == ["layout"]
    assert "k=15 a whole number of at least 1" in simnet("methods mutual_knn").prose


def test_inspect_tells_the_kinds_apart(simnet):
    x = np.linspace(0, 10, 200)
    pd.DataFrame({"x": x, "y": 2**x, "site": "a"}).to_csv("t.csv", index=False)
    text = simnet("inspect t.csv -o kinds.csv").prose
    assert "x uniform 0 10 1 0" in text
    assert "y proportional 1 1024 0 0" in text
    assert "attributes site" in text
    assert pd.read_csv("kinds.csv")["kind"].tolist() == ["uniform", "proportional"]


def test_inspect_counts_the_features_that_it_leaves_out(simnet):
    np.save("wide.npy", np.random.default_rng(0).random((5, 50)))
    assert "and 10 more. --all lists them" in simnet("inspect wide.npy").prose
    assert " x49 " in simnet("inspect wide.npy --all").prose


def test_compare_prints_and_writes_the_ranking_of_python(simnet):
    words = f"compare wine.csv --label cultivar {TWO_BY_ONE} --seed 3 --permutations 99"
    done = simnet(f"{words} -o r.csv -o r.html -o r.png -o r.gexf")
    study = sn.compare(
        sn.datasets.wine(), None, ["none", "spn"], "coincidence:d=5,e=1", rng=3, permutations=99
    )
    best = study.table.loc[0]
    assert f"spn {best['separation']:.3f}* {best['low']:.3f} to" in done.prose
    assert study.verdict in done.prose
    assert pd.read_csv("r.csv")["separation"].tolist() == pytest.approx(study.table["separation"])
    assert nx.read_gexf("r.gexf").number_of_edges() == study.best.n_edges
    assert words in Path("r.html").read_text(encoding="utf-8")
    assert Path("r.png").read_bytes().startswith(b"\x89PNG")
    assert simnet(f"{words} --json").json["p_value"] == 0.01


def test_the_options_that_compare_suggests_build_its_winner(simnet):
    words = "wine.csv --label cultivar"
    done = simnet(f"compare {words} --communities none --similarity modified-jaccard:d=5")
    *results, options = done.out.splitlines()
    assert max(map(len, results)) <= 80
    built = simnet(f"build {words} --json", *shlex.split(options)).json
    assert f"{built['scores']['separation']:.3f}*" in results[2]


def test_the_suggested_options_keep_the_search_and_the_seed(simnet):
    words = f"compare wine.csv --label cultivar {TWO_BY_ONE} --search approximate --seed 4"
    assert simnet(words).out.endswith("--search approximate --seed 4\n")


def test_long_categories_are_confused_on_a_line_of_their_own(simnet):
    frame = pd.read_csv("wine.csv")
    frame["cultivar"] = "A cultivar from Piedmont with a long name, " + frame["cultivar"].astype(
        str
    )
    frame.to_csv("t.csv", index=False)
    lines = simnet(f"compare t.csv --label cultivar {TWO_BY_ONE}").out.splitlines()
    at = lines.index("Categories in the best network")
    assert lines[at + 1].split() == ["category", "rows", "separation"]
    assert lines[at + 2].startswith("  A cultivar")
    assert lines[at + 3].startswith("      confused with: A cultivar")


def test_method_strings_are_never_split(simnet):
    by_column = "columns(proline=log;*=spn)"
    found = simnet(
        f"compare wine.csv --label cultivar --normalization {by_column} --json "
        "--similarity coincidence:d=2,e=3 --sparsifier knn:5,min=0.1 --sparsifier cknn:7+mst"
    ).json
    assert {tuple(row.values())[:3] for row in found["ranking"]} == {
        (by_column, "coincidence:d=2,e=3", rule) for rule in ("knn:5,min=0.1", "cknn:7+mst")
    }


def test_compare_with_replicates_strata_and_a_choice_that_cannot_apply(simnet):
    frame = pd.read_csv("wine.csv")
    frame.assign(barrel=frame.index % 40, year=frame.index % 2).to_csv("t.csv", index=False)
    words = (
        "compare t.csv --label cultivar --group barrel --within year "
        "--normalization spn --normalization standard --similarity bray-curtis"
    )
    found = simnet(f"{words} --json").json
    assert len(found["table"]["features"]) == 13
    assert (found["settings"]["group"], found["settings"]["within"]) == ("barrel", "year")
    assert "Left out: 1 choice standard with bray-curtis" in simnet(words).prose


def test_a_sweep_of_all_three_axes_fits_the_screen(simnet):
    done = simnet(
        "compare wine.csv --label cultivar --normalization standard --normalization total+standard "
        "--sparsifier mutual-knn:5,min=0.01 --sparsifier degree:10"
    )
    assert "Ranking of 6 choices, with mutual-knn:5,min=0.01" in done.prose
    assert done.out.count(" 890") == 6  # 10 * 178 / 2 edges
    assert max(map(len, done.out.splitlines()[:-1])) <= 80


def test_compare_without_a_label(simnet):
    text = simnet("compare wine.csv --normalization spn --normalization none").prose
    assert "Ranking of 6 choices" in text
    assert "* marks the best" in text
    assert simnet(f"compare wine.csv {TWO_BY_ONE} --json").json["p_value"] is None


def test_discover_finds_planted_communities(simnet):
    kinds = np.arange(120) % 3
    values = np.eye(3)[kinds] * 10 + 1 + np.random.default_rng(0).random((120, 3))
    frame = pd.DataFrame(values, columns=list("abc")).assign(kind=kinds, confidence="mine")
    frame.to_csv("t.csv", index=False)
    words = f"discover t.csv --label kind {TWO_BY_ONE}"
    text = simnet(f"{words} -o rows.csv -o g.gexf -o g.png").prose
    assert "Communities: 3" in text
    assert "ari 1.000" in text
    assert "high a" in text
    rows = pd.read_csv("rows.csv")
    assert rows.groupby("kind")["community"].nunique().tolist() == [1, 1, 1]
    assert rows["confidence (2)"].between(0.5, 1).all()
    found = simnet(f"{words} --json").json
    assert (found["has_groups"], found["network"]["community_sizes"]) == (True, [40, 40, 40])


def test_demo(simnet):
    done = simnet("demo")
    rows = re.findall(r"^  (\d+[abc]) .* (\S+) +(\S+)$", done.out, re.MULTILINE)[:8]
    assert [row[0] for row in rows] == ["8a", "8b", "9a", "9b", "9c", "10a", "10b", "10c"]
    # One sample lies within three standard deviations of the mean of many.
    assert [float(score) for score in rows[3][1:]] == pytest.approx([0.235, 0.49], abs=0.045)
    assert "In the proportional space, spn gives the best" in done.prose
    assert "d=30" in done.prose
    assert max(map(len, done.out.splitlines())) <= 80
    network = sn.read_graph("simnet-demo/spn-coincidence.gexf")
    assert f"{sn.evaluate(network)['category_modularity']:.3f}" == rows[3][1]
    assert "Figure 10c" in Path("simnet-demo/report.html").read_text(encoding="utf-8")
    data = sn.read_table("simnet-demo/two-categories.csv", "category")
    assert data.values.tolist() == sn.datasets.two_categories().values.tolist()


@pytest.mark.parametrize("name", ["penguins", "msleep", "dune"])
def test_public_tables_need_only_a_label(simnet, shared, name):
    path = shared / "tables" / f"{name}.csv"
    frame = pd.read_csv(path)
    built = simnet("build --label label --json", path).json
    assert built["network"]["nodes"] == len(frame)
    assert built["scores"]["unlabelled"] == frame["label"].isna().sum()
    compared = simnet("compare --label label --communities none --permutations 19", path)
    assert re.match("Ranking of (38|41) choices", compared.prose)


def test_an_otu_table_with_its_mapping(simnet, shared):
    table, mapping = (shared / "untidy" / f"cho_{part}.txt" for part in ("otutable", "mapping"))
    done = simnet(f"compare --transpose --label abx {TWO_BY_ONE} --metadata", mapping, table)
    assert "95 rows, 1,144 features" in done.err
    assert re.search(r"^  Source .* beats the label$", done.out, re.MULTILINE)


def test_options_for_build_are_given_only_if_they_rebuild_the_scored_graph(simnet):
    frame = pd.read_csv("wine.csv")
    frame.assign(cask=frame["cultivar"].astype(str) + (frame.index // 5).astype(str) + "c").to_csv(
        "casks.csv", index=False
    )
    for file, normalization, is_given in [
        ("wine.csv", "standard", True),
        ("wine.csv", "standard+relevance", False),
        ("casks.csv", "standard", False),
    ]:
        choice = f"--normalization {normalization} --similarity euclidean --communities none"
        out = simnet(f"compare {file} --label cultivar {choice}").out
        assert ("--sparsifier knn" in out) == is_given
        assert ("would not give the graph that was scored" in out) != is_given
