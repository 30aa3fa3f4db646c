"""Each table takes the route that suits it, and the network says which."""

import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

import simnet as sn
from simnet.engine import plan
from simnet.engine.screen import scanning, screened
from simnet.engine.screen.scan import scan_kernel
from simnet.similarity import Custom
from simnet.similarity.screens import COINCIDENCE
from tests.engine.tables import pairs_of, table

SMALL, LARGE = table("uniform", 100, 9), table("uniform", 4000, 9)


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (SMALL, {}, "float64"),
        (SMALL, {"search": "approximate"}, "float64"),
        (SMALL, {"sparsifier": "tmfg"}, "float64"),
        (LARGE, {}, "screen"),
        (LARGE, {"sparsifier": "threshold:0.6"}, "screen"),
        (LARGE, {"similarity": "minkowski:1"}, "screen"),
        (LARGE, {"similarity": "minkowski:3"}, "float64"),
        (LARGE, {"similarity": Custom(min, abs)}, "float64"),
        (csr_array(LARGE), {}, "float64"),
        (table("offset", 2000, 20), {"similarity": "modified-jaccard"}, "float64"),
        (LARGE, {"search": "approximate"}, "approximate"),
        (LARGE, {"search": "approximate", "recall": 1}, "screen"),
        (LARGE, {"search": "approximate", "sparsifier": "knn:5+mst"}, "approximate+screen"),
        (SMALL @ SMALL.T, {"similarity": "precomputed"}, "stored"),
    ],
)
def test_the_network_records_its_route(monkeypatch, values, options, expected):
    monkeypatch.setattr(plan, "FEWEST_PROBED", 2000)
    assert sn.build_network(values, normalization="none", **options).route == expected


def test_the_route_reaches_no_file(backend, tmp_path):
    network, alone = sn.build_network(SMALL, **backend), sn.build_network(SMALL)
    expected = "dask" if "client" in backend else "gpu" if "device" in backend else "float64"
    assert network.route == expected
    assert network.methods == alone.methods
    for name, graph in (("first", network), ("second", alone)):
        sn.write_graph(graph, tmp_path / f"{name}.gexf")
    assert (tmp_path / "first.gexf").read_bytes() == (tmp_path / "second.gexf").read_bytes()


def test_the_largest_distance_compiles_no_second_scan(route, monkeypatch):
    route("byte lists")
    monkeypatch.setattr(screened, "_WIDEST_FOR_TREE", 0)
    pairs = pairs_of(table("uniform", 1000, 41), "manhattan")
    pairs.nearest(3)
    monkeypatch.setattr(scanning, "scan_kernel", None)
    assert pairs.weighing.largest == pytest.approx(
        pdist(table("uniform", 1000, 41), "cityblock").max()
    )


def test_the_trial_compiles_the_very_scan_that_searches_use(route):
    for name in ("flat", "tree", "inverted lists"):
        route(name)
        pairs = pairs_of(SMALL, "coincidence")
        pairs.nearest(3)
        pairs.above(0.5)
    assert len(scan_kernel(COINCIDENCE).signatures) == 1
