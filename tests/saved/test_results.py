import datetime as dt
import io
import pickle
import subprocess
import sys
import zipfile
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

import simnet as sn
from simnet.core.columns import object_array
from simnet.normalization import NORMALIZATIONS
from simnet.saved.records import RECORDS
from simnet.sparsification.base import Rule
from tests.helpers import network_of_edges
from tests.saved.equality import assert_same


@pytest.fixture
def again(tmp_path):
    def saved_and_loaded(result, *extras, **options):
        sn.save(result, tmp_path / "a.simnet", *extras, **options)
        return sn.load(tmp_path / "a.simnet")

    return saved_and_loaded


def animals(count=48, seed=0):
    """Counts with missing values, a row and a column without any, and text among the features."""
    rng = np.random.default_rng(seed)
    kinds = np.arange(count) % 2
    frame = pd.DataFrame(
        rng.poisson(4 + 20 * np.eye(2, 4)[kinds]), columns=list("abcd"), dtype=float
    )
    frame.iloc[3, 1] = frame.iloc[8, 0] = np.nan
    frame["coat"] = rng.choice(["dun", "grey", "roan"], count)
    frame.iloc[5] = np.nan
    frame = frame.assign(empty=np.nan, kind=np.take(["ox", "yak"], kinds))
    frame = frame.assign(pen=[f"pen {row // 4}-{row % 2}" for row in range(count)])
    frame = frame.assign(farm=np.repeat(["north", "south"], count // 2))
    frame.index = [f"beast {row}" for row in range(count)]
    return sn.as_table(frame, "kind", features=[*"abcd", "coat", "empty"])


@pytest.mark.parametrize("kind", RECORDS)
def test_every_field_of_a_record_is_saved(kind):
    """A new field goes into RECORDS and docs/saving.md, with a default for older files."""
    assert {field.name for field in fields(RECORDS[kind].cls)} == set(RECORDS[kind].fields)


@pytest.mark.parametrize("kind", RECORDS)
def test_every_record_is_in_the_manual(kind):
    text = (Path(__file__).parents[2] / "docs" / "saving.md").read_text(encoding="utf-8")
    (row,) = [line for line in text.splitlines() if line.startswith(f"| `{kind}` |")]
    if "as documented" not in row:
        assert [name for name in RECORDS[kind].fields if f"`{name}`" not in row] == []


@pytest.mark.parametrize("missing", [None, "median", "zero"])
def test_a_network_comes_back_and_places_new_rows(again, missing):
    network = sn.build_network(animals(), missing=missing, group="pen")
    partition, positions = sn.find_communities(network), sn.compute_layout(network)
    loaded = again(network, partition, positions)
    points = np.array(list(positions.values()))
    assert_same(loaded, replace(network, partition=partition, positions=points))
    new = animals(12, seed=1)
    assert_same(sn.assign(loaded, loaded.partition, new), sn.assign(network, partition, new))
    assert_same(again(loaded), loaded)


CHAINS = ["total+pca:2", "columns(x0=log;*=clr)", "minmax+weights(x1=0.1)", "prevalent+log1p"]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("method", [*(method.name for method in NORMALIZATIONS), *CHAINS])
def test_every_normalization_is_fitted_again_to_the_same_values(again, method, sparse, caplog):
    counts = np.random.default_rng(0).poisson(2, (30, 6)).astype(float)
    rows = csr_array(counts) if sparse else counts
    network = sn.build_network(rows, np.arange(30) % 2, method, "euclidean")
    loaded = again(network)
    assert_same(loaded, network)
    assert_same(*(own.origin.fitted.apply(counts + 1).values for own in (loaded, network)))
    assert "other values" not in caplog.text


@pytest.mark.parametrize("digits", [2, 17])
def test_many_values_come_back_in_less_room(again, tmp_path, digits):
    rows = np.random.default_rng(0).random((40, 1000)).round(digits)
    assert_same(again(sn.build_network(rows)).source.values, rows)
    assert (tmp_path / "a.simnet").stat().st_size < rows.nbytes * (0.25 if digits == 2 else 0.95)


def test_changing_the_array_after_the_build_does_not_reach_the_file(again):
    for missing in (None, "zero"):
        rows = np.random.default_rng(0).random((20, 3))
        network, before = sn.build_network(rows, missing=missing), rows.copy()
        rows *= 7
        assert_same(again(network).source.values, before)


@pytest.mark.parametrize(
    "make",
    [
        lambda: sn.build_network(animals(), nodes="features"),
        lambda: sn.build_network(np.eye(3) / 2 + 0.5, similarity="precomputed"),
        lambda: sn.build_network(np.ones((3, 2)), sparsifier="threshold:2"),
        lambda: network_of_edges(4, [(0, 0, 5e-324), (0, 3, 1e308), (3, 3, 1e308)]),
        lambda: network_of_edges(0, []),
    ],
)
def test_other_networks(again, make):
    assert_same(again(network := make()), network)


def test_a_graph_of_another_library(again):
    loaded = again(graph := nx.grid_2d_graph(2, 3), [{*graph}])
    assert nx.utils.edges_equal(loaded.to_networkx().edges, graph.edges)
    assert loaded.partition.communities == [{*graph}]


COLUMNS = {
    "whole": [1, -2, 2**62],
    "small": np.array([1, 2, 3], np.uint8),
    "single": np.array([0.1, np.nan, np.inf], np.float32),
    "lacking": pd.array([2**62 + 1, None, 3], "Int64"),
    "maybe": pd.array([True, None, False], "boolean"),
    "yes": [True, False, True],
    "text": ["é\0", None, ""],
    "string": pd.array(["a", None, "b"], "string"),
    "levels": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
    "bins": pd.cut([1.5, 2, 9], 2),
    "when": pd.to_datetime(["2020-01-02 03:04:05", None, "1900-01-01 00:00:00"]).as_unit("s"),
    "where": pd.to_datetime(["2020-07-01", None, "2021-01-01"]).tz_localize("Europe/Paris"),
    "how long": pd.to_timedelta([1, None, 90061.5], unit="s"),
    **{
        f"objects {at}": pd.Series(object_array(values), dtype=object)
        for at, values in enumerate(
            [
                [1, "1", 1.0],
                [None, np.nan, pd.NA],
                [None] * 3,
                [2**70, 1, None],
                [0.5, np.nan, None],
                ["\ud800", "a", None],
                [dt.date(2020, 1, 2), dt.time(3, 4), dt.datetime(2020, 1, 2, 3)],
                [Decimal("1.10"), b"\xff", frozenset({1})],
                [(1, ("a", None)), [1, [2]], {"$": "network", 2: {"b": -np.inf}}],
            ]
        )
    },
    7: [1, 2, 3],
    "7": [4, 5, 6],
    ("a", 1): [7, 8, 9],
}


def test_every_kind_of_column_id_and_title_comes_back(again, caplog):
    network = network_of_edges(
        3, [], ids=[("a", 1), 1, "1"], labels=[1, "x", None], attributes=COLUMNS
    )
    loaded = again(network)
    assert_same(loaded, network)
    for name in COLUMNS:
        assert_same(loaded.attributes[name].tolist(), network.attributes[name].tolist())
    assert caplog.messages == []


def test_a_value_of_an_unknown_type_is_saved_as_text_with_a_warning(again, caplog):
    loaded = again(network_of_edges(1, [], attributes={"z": [1j]}))
    assert loaded.attributes["z"].tolist() == ["1j"]
    assert caplog.messages == ["Saved values of type complex as text."]


GRID = {"normalizations": ["none", "spn", "standard"], "similarities": ["canberra", "euclidean"]}


@pytest.mark.parametrize(
    "options", [{}, {"group": "pen", "within": "farm", "missing": "median", "rng": 3}]
)
def test_a_study_comes_back_with_all_its_networks(again, options):
    study = sn.compare(animals(), **GRID, permutations=19, communities="none", **options)
    loaded = again(study)
    assert_same(loaded, study)
    assert_same(again(loaded), study)


@pytest.mark.parametrize(
    ("options", "choices"),
    [({"depth": 60}, 2), ({"matrices": {"euclidean": squareform(np.arange(780) % 97 + 1.0)}}, 3)],
    ids=["one depth", "a matrix"],
)
def test_a_study_of_counts_with_a_step_that_learns(again, options, choices):
    rng, kinds = np.random.default_rng(0), np.arange(40) % 2
    counts = rng.poisson(20 * rng.dirichlet([5] * 12, 2)[kinds] * 12)
    labels, methods = [None, *kinds[1:].tolist()], ["total", "standard+relevance"]
    study = sn.compare(
        counts, labels, methods, "manhattan", permutations=19, communities="none", **options
    )
    loaded, rows = again(study), np.arange(5, 35)
    assert (study.design["depth"], len(study.table)) == (options.get("depth"), choices)
    assert_same(loaded, study)
    for rank in study.table.index:  # A large study's report draws some of the rows.
        assert_same(loaded.builder(rank, rows), study.builder(rank, rows))


def test_a_study_without_labels(again):
    study = sn.compare(animals().values, None, ["none", "spn"], "euclidean")
    assert_same(again(study), study)


@pytest.fixture(scope="module")
def results():
    table = sn.datasets.iris()[::3]
    return {
        "network": sn.build_network(table),
        "study": sn.compare(table, **GRID, permutations=19),
        "discovery": sn.discover(table, normalizations="spn", similarities="euclidean"),
    }


def test_another_process_loads_the_same_results(results, tmp_path):
    for name, result in results.items():
        sn.save(result, tmp_path / f"{name}.simnet")
    code = (
        "import pickle, sys, simnet as sn\n"
        "network = sn.load('network.simnet')\n"
        "assert 'numba' not in sys.modules\n"
        "others = [sn.load(f'{name}.simnet') for name in ('study', 'discovery')]\n"
        "pickle.dump([network, *others], sys.stdout.buffer)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, stdout=subprocess.PIPE)
    assert_same(pickle.loads(done.stdout), list(results.values()))


def test_what_is_loaded_reports_plots_and_exports_as_before(results, again, tmp_path):
    def products(study, found):
        positions = sn.compute_layout(found.network)
        study.write_report(tmp_path / "a.html")
        sn.write_graph(found.network, tmp_path / "a.gexf", found.partition, positions)
        sn.plot.save_network(
            found.network, tmp_path / "a.png", found.partition, positions, names=False
        )
        return [(tmp_path / f"a.{end}").read_bytes() for end in ("html", "gexf", "png")]

    study, found = results["study"], results["discovery"]
    assert products(again(study), again(found)) == products(study, found)


def test_the_file_is_json_and_parquet_and_always_the_same(results, tmp_path):
    network = results["network"]
    for name in "ab":
        sn.save(network, tmp_path / f"{name}.simnet")
    assert (tmp_path / "a.simnet").read_bytes() == (tmp_path / "b.simnet").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.simnet") as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".parquet"}
        edges = pd.read_parquet(io.BytesIO(archive.read("network/edges.parquet")))
    assert [edges[name].tolist() for name in ("source", "target", "weight")] == [
        part.tolist() for part in network.edges()
    ]


# It takes a registered name, which must not make it pass for that method.
OWN = sn.similarity.Custom(lambda x, y: abs(x - y), lambda total: 1 / (1 + total), label="jaccard")


def test_a_formula_of_the_users_own_is_refused_or_left_out(again, tmp_path):
    network = sn.build_network(sn.datasets.iris()[::5], similarity="jaccard")
    # Building with it would only add the seconds that it takes to compile.
    network = replace(network, origin=replace(network.origin, similarity=OWN))
    with pytest.raises(
        sn.SimnetError, match=r"similarity jaccard is a formula of your own.*partial"
    ):
        again(network)
    assert list(tmp_path.iterdir()) == []
    loaded = again(network, partial=True)
    assert_same(replace(loaded, origin=None), replace(network, origin=None))
    with pytest.raises(sn.SimnetError, match=r"formula of your own.*build it again"):
        sn.assign(loaded, network.labels, network.source)


@dataclass(frozen=True)
class Nearest(Rule):
    name = "nearest"

    def select(self, pairs):
        return sn.sparsification.KNN(1).select(pairs)


def test_a_study_with_a_rule_of_the_users_own_keeps_that_rules_networks(again):
    table = sn.datasets.iris()[::5]
    study = sn.compare(table, None, "spn", "euclidean", ["knn:2", Nearest()], permutations=19)
    assert_same(again(study), study)


def test_the_wrong_function_names_the_right_one(results, tmp_path):
    network, saved, gexf = results["network"], tmp_path / "a.simnet", tmp_path / "a.gexf"
    sn.save(network, saved)
    sn.write_graph(network, gexf)
    sn.write_graph(network, tmp_path / "a.graphml")
    sn.write_graph(network, tmp_path / "a.edges.csv")
    sn.write_graph(network, tmp_path / "a.csv")
    for call, advice in [
        (lambda: sn.save(network, gexf), "write_graph"),
        (lambda: sn.save(network.source, saved), "got Table"),
        (lambda: sn.write_graph(network, saved), r"sn\.save"),
        (lambda: sn.read_graph(saved), r"sn\.load"),
        (lambda: sn.read_table(saved), r"sn\.load.*simnet communities.*simnet assign"),
        (lambda: sn.read_table(gexf), "simnet communities.*read_graph"),
        (lambda: sn.read_table(tmp_path / "a.graphml"), "simnet communities"),
        (lambda: sn.read_table(tmp_path / "a.edges.csv"), "simnet communities"),
        (lambda: sn.load(gexf), "read_graph"),
        (lambda: sn.load(tmp_path / "a.csv"), "read_table"),
        (lambda: sn.load(tmp_path / "b.simnet"), "No such file"),
    ]:
        with pytest.raises(sn.SimnetError, match=advice):
            call()
    assert sn.read_table(tmp_path / "a.edges.csv", features="Weight").features == ["Weight"]
    (tmp_path / "b.csv").write_text("source,target,weight,height\nwell,ox,3.5,1\nriver,ox,2,4\n")
    assert sn.read_table(tmp_path / "b.csv").features == ["weight", "height"]
