import inspect
import io
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import typer

import simnet as sn
from simnet.cli.app import app

TWO_PAIRS = "name,a,b,kind\np,1,2,x\nq,2,2,x\nr,9,1,y\ns,9,2,y\n"
PLAIN = "--normalization none --similarity jaccard --sparsifier knn:1"


def test_a_network_worked_out_by_hand(simnet):
    Path("t.csv").write_text(TWO_PAIRS)
    done = simnet(f"build t.csv --label kind {PLAIN} -o t.graphml --json")
    weights = sorted(weight for *_, weight in nx.read_graphml("t.graphml").edges(data="weight"))
    assert weights == pytest.approx([3 / 4, 10 / 11])
    share = (3 / 4) / (3 / 4 + 10 / 11)
    assert done.json["scores"]["modularity"] == pytest.approx(1 - share**2 - (1 - share) ** 2)
    assert done.json["scores"]["separation"] == done.json["scores"]["ari"] == 1
    assert done.json["network"]["community_sizes"] == [2, 2]
    assert done.json["outputs"] == ["t.graphml"]


def test_the_defaults_are_those_of_python():
    given = {o.name: o.default for o in typer.main.get_command(app).commands["build"].params}
    names = {"rng": "seed", "n_jobs": "jobs", "client": "scheduler", "labels": "label"}
    for function in (sn.build_network, sn.read_table):
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]:
            assert given[names.get(name, name)] == parameter.default
    for name, function in [("communities", sn.find_communities), ("layout", sn.compute_layout)]:
        assert given[name] == inspect.signature(function).parameters["method"].default


def test_the_results_are_those_of_python(simnet):
    done = simnet(
        "build wine.csv --label cultivar --communities leiden:resolution=3 --seed 7 --jobs 1 "
        "--layout forceatlas2 --sparsifier knn:5,min=0.1 -o rows.csv --normalization",
        "columns(proline=log;*=spn)",
    )
    network = sn.build_network(
        sn.datasets.wine(), None, {"proline": "log", "*": "spn"}, sparsifier="knn:5,min=0.1"
    )
    partition = sn.find_communities(network, "leiden:resolution=3", rng=7)
    positions = np.array(list(sn.compute_layout(network, "forceatlas2", rng=7).values()))
    rows = pd.read_csv("rows.csv")
    assert rows["community"].tolist() == partition.membership.tolist()
    assert rows[["x", "y"]].to_numpy() == pytest.approx(positions)
    assert f"separation {sn.evaluate(network)['separation']:.3f}" in done.prose
    assert done.err.startswith("Read wine.csv: 178 rows, 13 features, label 'cultivar'")
    assert max(map(len, done.out.splitlines())) <= 80


def test_every_kind_of_output(simnet):
    starts = {"w.gexf": b"<?xml", "w.GraphML": b"<?xml", "w.edges.csv": b"Source", "w.csv": b"id"}
    starts |= {"w.png": b"\x89PNG", "w.svg": b"<?xml", "w.pdf": b"%PDF"}
    Path("t.csv").write_text(TWO_PAIRS)
    done = simnet("build t.csv " + " ".join(f"-o {name}" for name in starts))
    for name, start in (starts | {"w.nodes.csv": b"Id"}).items():
        assert Path(name).read_bytes().startswith(start)
        assert name in done.err


def test_communities_and_layout_can_be_skipped(simnet):
    done = simnet("build wine.csv --communities none --layout None -o rows.csv")
    assert "Communities" not in done.prose
    assert pd.read_csv("rows.csv").columns.tolist() == [
        "id",
        "cultivar",
        "degree",
        "strength",
        "clustering",
        "betweenness",
        "core",
        "component",
    ]


def test_a_numeric_group_is_no_feature_and_its_rows_stay_apart(simnet):
    Path("t.csv").write_text("a,b,cage\n1,2,7\n2,2,7\n9,1,3\n9,2,3\n")
    done = simnet(f"build t.csv --group CAGE {PLAIN} -o t.graphml --json")
    assert done.json["table"]["features"] == ["a", "b"]
    edges = {frozenset(edge) for edge in nx.read_graphml("t.graphml").edges}
    assert edges == {frozenset(pair) for pair in ["03", "13", "12"]}


def test_the_other_options_reach_the_search(simnet):
    assert simnet("build wine.csv --nodes features --json").json["network"]["nodes"] == 13
    found = simnet("build wine.csv --search approximate --recall 0.9 --json").json["network"]
    assert (found["methods"]["search"], found["recall"] >= 0.9) == ("approximate", True)
    assert "limit is 100 edges" in simnet("build wine.csv --max-edges 100").refusal


def test_every_reading_option_at_once(simnet):
    text = "a title\ngene;s1;s2;s3\nжар;1,5;2,5;bdl\ny;2;-9;4\nz;1;1;7\n"
    Path("t.txt").write_bytes(text.encode("cp1251"))
    Path("m.csv").write_text("sample,kind\ns3,u\ns1,v\ns2,v\n")
    found = simnet(
        "inspect t.txt --header 2 --separator semicolon --decimal comma --encoding cp1251 "
        "--gaps bdl --gaps -9 --exclude-rows z --transpose --metadata m.csv --label kind --json"
    ).json
    ranges = [(row["feature"], row["minimum"], row["maximum"]) for row in found["diagnosis"]]
    assert ranges == [("жар", 1.5, 2.5), ("y", 2, 4)]
    assert (found["table"]["gaps"], found["categories"]) == (2, {"v": 2, "u": 1})


def test_sheets_ids_and_lists_of_columns(simnet):
    frame = pd.DataFrame({"k": [5, 3], "a": [1.5, 2], "b": [3.5, 1], "mass, g": [4.5, 9]})
    with pd.ExcelWriter("t.xlsx") as book:
        frame[["a", "b"]].to_excel(book, sheet_name="one", index=False)
        frame.to_excel(book, sheet_name="two", index=False)
    assert simnet("inspect t.xlsx").refusal.endswith("Choose one with --sheet.")
    found = simnet("inspect t.xlsx --sheet 2 --id k --json --features a --features", 'b, "mass, g"')
    assert found.json["table"]["features"] == ["a", "b", "mass, g"]
    assert found.json["table"]["id"] == "k"


def test_standard_input(simnet, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TWO_PAIRS.encode())))
    assert simnet("build -").err.startswith("Read standard input: 4 rows, 2 features")


def test_each_remark_comes_once_and_not_among_the_results(simnet):
    Path("t.csv").write_text("a,b,note\n1,,u\n2,2,u\n9,1,v\n9,2,v\n")
    done = simnet("build t.csv --sparsifier threshold:0.99")
    for remark in ("as text or dates: 'note'", "Filled 1 missing value", "has no edges"):
        assert (done.err.count(remark), done.out.count(remark)) == (1, 0)


def test_a_node_without_edges_is_counted_apart(simnet):
    Path("t.csv").write_text(TWO_PAIRS + "t,-1,-1,y\n")
    text = simnet(f"build t.csv {PLAIN}").prose
    assert "Communities by auto: 2, and 1 node alone" in text
    assert re.search(r"community rows stability 0 2 \S+ 1 2 \S+ Alone, by id: t\.", text)
    assert "y (2) Alone, by id: t." in simnet(f"build t.csv --label kind {PLAIN}").prose


def test_scores_that_do_not_apply_are_null_in_json(simnet):
    Path("t.csv").write_text(TWO_PAIRS.replace("y", "x"))
    assert simnet("build t.csv --label kind --json").json["scores"]["separation"] is None
    assert "separation - " in simnet("build t.csv --label kind").prose


def test_a_narrow_terminal_cuts_nothing(simnet, monkeypatch):
    monkeypatch.setenv("COLUMNS", "12")
    text = simnet("build wine.csv --similarity signed-coincidence:alpha=0.25,d=3").prose
    assert "similarity signed-coincidence:alpha=0.25,d=3" in text


def test_a_scheduler_gives_the_same_graph(simnet):
    from distributed import LocalCluster

    pages = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with LocalCluster(
        n_workers=1, host="127.0.0.1", protocol="tcp", processes=False, **pages
    ) as cluster:
        done = simnet("build wine.csv -o there.edges.csv --scheduler", cluster.scheduler_address)
        assert done.status == 0, done.err
        assert cluster.scheduler.n_tasks > 0
    simnet("build wine.csv -o here.edges.csv")
    assert Path("there.edges.csv").read_bytes() == Path("here.edges.csv").read_bytes()


@pytest.mark.parametrize("command", ["build", "discover", "compare --permutations 19"])
def test_the_features_go_with_the_nodes_on_request(simnet, command):
    simnet(f"{command} wine.csv --label cultivar {PLAIN} -o w.graphml --with-features")
    written = nx.get_node_attributes(nx.read_graphml("w.graphml"), "proline")
    assert list(written.values()) == pd.read_csv("wine.csv")["proline"].tolist()


def test_a_network_of_features_refuses_options_about_rows_before_reading(simnet):
    assert "--nodes features" in simnet("build absent.csv --nodes features --group g").refusal


def test_a_division_that_a_separate_component_hides_is_named(simnet):
    rng = np.random.default_rng(0)
    points = np.repeat([[0, 0], [5, 0], [60, 0]], 100, axis=0) + rng.normal(size=(300, 2))
    pd.DataFrame(points, columns=["a", "b"]).to_csv("t.csv", index=False)
    words = "build t.csv --normalization none --similarity euclidean"
    text, rows = simnet(f"{words} -o rows.csv -o t.gexf").prose, pd.read_csv("rows.csv")
    assert {2, 3} <= set(rows.filter(like="community").nunique())
    assert re.search(r"0 of 2: size 200, stability [\d.]+ \| \|-- \d of 3: size 10\d, stab", text)
    assert "partition.community.stability" in Path("t.gexf").read_text()
    scales = simnet(f"{words} --json").json["scales"]
    assert [scale["column"] for scale in scales] == list(rows.filter(like="community of"))
    assert "The division is stable" in simnet(f"{words} --communities leiden:count=3").prose
    assert "The division is stable" not in simnet(f"{words} --communities leiden:count=20").prose


@pytest.mark.parametrize(
    "command", ["build", "discover --normalization standard --similarity cosine"]
)
def test_a_report_and_a_picture_with_chosen_names(simnet, command, monkeypatch):
    drawn = []
    monkeypatch.setattr("simnet.plot.saving.save", lambda figure, path: drawn.extend(figure.axes))
    words = f"{command} wine.csv -o wine.html -o wine.svg --names 5,17 --color hue --size degree"
    assert simnet(words).status == 0
    assert [text.get_text() for text in drawn[0].texts] == ["5", "17"]
    assert drawn[0].child_axes[0].get_ylabel() == "hue"
    page = Path("wine.html").read_text(encoding="utf-8")
    assert all(
        text in page for text in ["<h1>wine.csv", f"simnet {words}", 'id="scales"', 'id="markers"']
    )
    assert "Add -o network.png" in simnet(f"{command} wine.csv --names all").refusal
