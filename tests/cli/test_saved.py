"""``-o x.simnet``, and the two commands that open what was written."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import simnet as sn
from tests.saved.equality import assert_same

GRID = "--normalization standard --similarity euclidean"


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("build", sn.Network),
        (f"compare {GRID} --permutations 19", sn.Study),
        (f"discover {GRID}", sn.Discovery),
    ],
)
def test_what_a_command_saved_gives_the_same_graph_file_and_places_rows(simnet, words, kind):
    assert simnet(f"{words} wine.csv --label cultivar -o a.simnet -o a.gexf").status == 0
    assert type(sn.load("a.simnet")) is kind
    assert "Communities, as saved: 3" in simnet("communities a.simnet -o b.gexf -o b.html").prose
    assert "wine.csv" in Path("b.html").read_text(encoding="utf-8")
    first, second = sn.read_graph("a.gexf"), sn.read_graph("b.gexf")
    assert_same(second.adjacency, first.adjacency)
    assert_same(second.attributes[list(first.attributes)], first.attributes)

    new = pd.read_csv("wine.csv").iloc[[0, 100, 170, 0], ::-1].assign(extra=[4, 1, 9, 2.5])
    new.iloc[3, 1:] *= 100
    new.to_csv("new.csv", index=False)
    assert "1 row is unlike the saved ones" in simnet("assign a.simnet new.csv -o p.csv").prose
    placed = pd.read_csv("p.csv")
    assert placed["community"].tolist() == [*first.column("community")[[0, 100, 170]], -1]
    assert placed["cultivar"].tolist() == new["cultivar"].tolist()


def test_a_few_new_rows_are_read_by_the_roles_that_were_fitted(simnet):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"tag": rng.permutation(40) + 500, "dose": rng.integers(1, 13, 40)})
    table = table.assign(mass=table["dose"] + rng.random(40), coat=["dun", "roan"] * 20)
    table.to_csv("t.csv", index=False)
    simnet("build t.csv --id tag --features dose,mass,coat -o a.simnet")
    # Alone, dose would pass for the rows' numbers, and coat for no feature.
    new = table.head(12).assign(dose=range(1, 13), coat="roan")
    new.to_csv("new.csv", index=False)
    rows = pd.DataFrame(simnet("assign a.simnet new.csv --json").json["rows"])
    loaded = sn.load("a.simnet")
    wanted = sn.assign(loaded, loaded.partition, new.drop(columns="tag"))
    assert rows["id"].astype(int).tolist() == new["tag"].tolist()
    assert rows[list(wanted)].to_dict("list") == wanted.to_dict("list")
    new.drop(columns="mass").to_csv("new.csv", index=False)
    assert "lack 'mass'" in simnet("assign a.simnet new.csv").refusal


def test_a_foreign_graph_is_divided_compared_and_described(simnet):
    nx.write_graphml(graph := nx.karate_club_graph(), "k.graphml")
    found = simnet("communities k.graphml --column club --communities leiden --json -o k.csv").json
    clubs = [
        {node for node, own in graph.nodes(data="club") if own == club}
        for club in ("Mr. Hi", "Officer")
    ]
    assert [row["method"] for row in found["comparison"]] == ["club", "leiden"]
    assert found["scores"]["modularity"] == pytest.approx(nx.community.modularity(graph, clubs))
    assert [row["prototype"] for row in found["communities"]] == [0, 33]
    assert found["bridges"][0]["edges"] == nx.cut_size(graph, *clubs)
    rows = pd.read_csv("k.csv", index_col="id")
    assert rows["betweenness"].to_dict() == pytest.approx(nx.betweenness_centrality(graph))
    assert rows["community by leiden"].nunique() == 4
    assert (
        simnet("communities k.graphml --label club --communities leiden --json").json["scores"][
            "ari"
        ]
        > 0.3
    )


def test_new_results_take_the_names_of_earlier_ones(simnet):
    sn.write_graph(
        graph := nx.karate_club_graph(),
        "a.gexf",
        "club",
        sn.compute_layout(graph),
        description=sn.describe(graph, "club"),
    )
    simnet("communities a.gexf --communities leiden -o b.gexf")
    before, after = (sn.read_graph(name).attributes for name in ("a.gexf", "b.gexf"))
    wanted = sn.describe(graph, after["community"].to_numpy()).nodes["participation"]
    assert after["participation"].tolist() == wanted.tolist()
    for name in ("community", "participation"):
        assert after[f"earlier {name}"].equals(before[name])
    assert [name for name in after if "degree" in name or "(2)" in name] == ["degree"]
    np.testing.assert_allclose(after[["x", "y"]], before[["x", "y"]], atol=2e-3)


def test_messages(simnet):
    simnet("build wine.csv --communities none --layout none -o a.simnet -o a.gexf -o a.edges.csv")
    simnet("communities a.gexf --communities leiden -o graph.simnet")
    Path("cut.simnet").write_bytes(Path("a.simnet").read_bytes()[:5000])
    for words, advice in {
        "build a.gexf": "simnet communities",
        "discover a.edges.csv": "simnet communities",
        "compare a.simnet": "saved result",
        "communities wine.csv": "simnet build",
        "communities cut.simnet": "damaged or cut short",
        "communities a.edges.csv -o a.nodes.csv": "would replace the input",
        "communities a.gexf --with-features": "holds no table",
        "assign a.simnet wine.csv": "holds no communities",
        "assign graph.simnet wine.csv": "holds no table of features",
        "assign wine.csv a.simnet": "not a saved result",
        "assign a.simnet wine.csv -o wine.csv": "would replace the input",
    }.items():
        assert advice in simnet(words).refusal


def test_a_refused_file_does_not_cost_the_others(simnet):
    pd.read_csv("wine.csv").assign(day=["1d", "7d"] * 89).to_csv("t.csv", index=False)
    assert "Write a .gexf" in simnet("build t.csv -o a.edges.csv -o a.simnet").refusal
    assert sorted(path.name for path in Path().glob("a.*")) == ["a.simnet"]


def test_new_rows_keep_the_codes_for_missing_values_and_say_what_is_unseen(simnet):
    table = pd.read_csv("wine.csv").assign(dose=["5", "20", "high"] * 59 + ["5"])
    table.loc[0, "hue"] = 77
    table.to_csv("t.csv", index=False)
    simnet("build t.csv --gaps 77 --order dose=5,20,high --communities leiden -o a.simnet")
    table.head(2).to_csv("new.csv", index=False)
    rows = simnet("assign a.simnet new.csv --json").json["rows"]
    assert [row["missing"] for row in rows] == [1, 0]
    assert rows[1]["similarity"] == pytest.approx(1)
    table.head(2).assign(dose="none at all").to_csv("new.csv", index=False)
    assert "none at all" in " ".join(simnet("assign a.simnet new.csv --json").json["remarks"])


@pytest.mark.parametrize(("file", "layout"), [("a.gexf", True), ("a.graphml", None)])
def test_own_columns_named_like_results_stay(simnet, file, layout):
    graph = nx.karate_club_graph()
    own = {"x": np.arange(34.0), "y": np.arange(34.0) ** 2, "degree": ["BA", "MA"] * 17}
    own["participation"] = np.linspace(5, 6, 34)
    positions = layout and nx.circular_layout(graph)
    description = sn.describe(graph, "club")
    sn.write_graph(graph, file, "club", positions, columns=own, description=description)
    simnet(f"communities {file} --communities leiden -o b.gexf -o b.html")
    after = sn.read_graph("b.gexf")
    for name, values in own.items():
        assert after.column(name).tolist() == list(values)
    assert not [name for name in after.attributes if "(3)" in name or name == "earlier degree"]
    if layout:
        np.testing.assert_allclose(after.positions, 300 * np.array([*positions.values()]), atol=0.1)
    assert f"<h1>{file}: its structure" in Path("b.html").read_text(encoding="utf-8")
