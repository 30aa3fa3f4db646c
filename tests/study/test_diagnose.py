import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.sparse import csr_array

import simnet as sn

SAMPLES = {
    "flat": ("uniform", lambda rng, n: rng.uniform(0, 10, n)),
    "flat around 0": ("uniform", lambda rng, n: rng.uniform(-5, 5, n)),
    "bell": ("uniform", lambda rng, n: rng.normal(size=n)),
    "power of flat": ("proportional", lambda rng, n: 2 ** rng.uniform(0, 8, n)),
    "power of bell": ("proportional", lambda rng, n: rng.lognormal(size=n)),
    "negative power": ("proportional", lambda rng, n: -(2 ** rng.uniform(0, 8, n))),
    "signed": ("proportional", lambda rng, n: rng.choice([-1, 1], n) * 2 ** rng.uniform(0, 6, n)),
    "cube": ("right-skewed", lambda rng, n: rng.random(n) ** 3),
    "waiting time": ("right-skewed", lambda rng, n: rng.exponential(size=n)),
    "pareto": ("right-skewed", lambda rng, n: 1 + rng.pareto(2, n)),
    "logarithm": ("left-skewed", lambda rng, n: np.log(rng.uniform(1, 1000, n))),
    "narrow": ("undetermined", lambda rng, n: 2 ** rng.uniform(5, 5.2, n)),
    "yes or no": ("undetermined", lambda rng, n: 1.0 * (rng.random(n) < 0.1)),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_kinds_known_by_construction(name, unit):
    kind, draw = SAMPLES[name]
    values = draw(np.random.default_rng(0), (2000, 10)) * unit
    assert set(sn.diagnose(values)["kind"]) == {kind}


@pytest.mark.parametrize("power", [1, 2, 4])
def test_density_slope_of_a_power(power):
    # y = x^q of a uniform x has the density y^(1/q - 1).
    values = np.random.default_rng(0).uniform(1, 50, (20_000, 1)) ** power
    assert sn.diagnose(values)["density_slope"].item() == pytest.approx(1 / power - 1, abs=0.03)


def test_spread_within_categories_outweighs_the_pooled_shape():
    rng = np.random.default_rng(0)
    means = np.repeat([10.0, 20, 40, 300], 100)
    noise = rng.normal(size=400)
    frame = pd.DataFrame({"added": means + noise, "scaled": (310 - means) * (1 + noise / 10)})
    found = sn.diagnose(frame, means.astype(int))
    assert found["kind"].tolist() == ["uniform", "proportional"]
    assert found["spread_slope"].tolist() == pytest.approx([0, 1], abs=0.1)
    assert sn.diagnose(frame)["kind"].tolist()[1] == "left-skewed"


def test_facts_of_a_small_table():
    nan = np.nan
    frame = pd.DataFrame(
        {"a": [0, 1, 100, nan, 0], "b": [-2, 0, 3, 4, 1], "c": [7] * 5, "d": [0, 0, 0, nan, 0]}
    )
    found = sn.diagnose(frame)
    assert found["signs"].tolist() == ["non-negative", "mixed", "positive", "none"]
    assert found["zeros"].tolist() == [2, 1, 0, 4]
    assert found["gaps"].tolist() == [1, 0, 0, 1]
    assert found["kind"].tolist() == ["undetermined", "undetermined", "constant", "constant"]
    assert found["orders"].tolist() == pytest.approx([2, np.log10(4), 0, nan], nan_ok=True)
    skews = [stats.skew(frame[name].dropna()) for name in "ab"]
    assert found["skew"].tolist()[:2] == pytest.approx(skews)


def test_sparse_equals_dense():
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=(300, 6)) * (rng.random((300, 6)) < 0.4) * [1, -1, 1, 1, 0, 1]
    values[:3, 0] = np.nan
    labels = rng.integers(3, size=300)
    dense, stored = sn.diagnose(values, labels), sn.diagnose(sparse.csr_array(values), labels)
    pd.testing.assert_frame_equal(dense, stored)


def test_counts_cover_every_row_of_a_long_table():
    values = np.ones((120_000, 2))
    values[-1] = 0, 1e6
    found = sn.diagnose(values)
    assert (found["zeros"].tolist(), found["maximum"].tolist()) == ([1, 0], [1, 1e6])


def test_every_block_of_a_wide_table_is_judged():
    values = np.linspace(0, 8, 100)[:, None] + np.zeros(20_000)
    values[:, 1::2] = 2 ** values[:, 1::2]
    assert sn.diagnose(values)["kind"].tolist() == ["uniform", "proportional"] * 10_000


def test_suggestions_can_be_used():
    x = np.linspace(-4, 4, 200)
    frame = pd.DataFrame({"x": x, "y": 2**x, "z": 3**x})
    found = sn.diagnose(frame)
    assert found["suggested"].tolist() == ["standard", "log", "log"]
    assert found.attrs == {"normalization": "log", "similarity": "coincidence:d=5,e=1"}
    assert sn.normalize(frame, found["suggested"].to_dict())["x"].std() == pytest.approx(1)
    assert sn.diagnose(frame[["x"]]).attrs["similarity"] == "euclidean"


def test_symmetric_heavy_tails_are_seldom_called_skewed():
    values = np.random.default_rng(0).standard_t(3, (1000, 200))
    assert (np.abs(stats.skew(values)) > 0.4).mean() > 0.5
    assert sn.diagnose(values)["kind"].str.endswith("skewed").mean() < 0.05


def counts(rng, rows, features):
    """Reads of unequal depth from communities that differ in make-up."""
    shares = rng.dirichlet(rng.lognormal(0, 1.5, features), rows)
    return np.array([rng.multinomial(rng.integers(500, 5000), own) for own in shares])


TABLES = {
    "counts": (lambda rng: counts(rng, 80, 30), ("counts",), "clr"),
    "sparse counts": (lambda rng: csr_array(counts(rng, 80, 30)), ("counts",), "hellinger"),
    "single cells": (
        lambda rng: csr_array(counts(rng, 60, 900)),
        ("counts", "wide"),
        "hellinger+pca:20",
    ),
    "percentages": (
        lambda rng: (100 * rng.dirichlet([9, 20, 7], 90)).round(1),
        ("compositions",),
        "clr",
    ),
    "wide": (lambda rng: rng.normal(size=(30, 200)), ("wide",), "standard+pca:15"),
    "masses": (lambda rng: rng.lognormal(0, 2.5, (200, 5)), ("orders of magnitude",), "log"),
    "ratings": (lambda rng: rng.integers(0, 6, (200, 25)), (), "standard"),
    "a large offset": (lambda rng: 1e4 + rng.normal(size=(200, 5)), (), "spn"),
    "whole measurements": (
        lambda rng: np.column_stack(
            [rng.normal([60, 130, 220], 18, (200, 3)), rng.exponential(1, 200) * 2]
        ).round(),
        (),
        "spn",
    ),
    "clinical": (
        lambda rng: np.column_stack(
            [rng.normal([60, 130], 15, (200, 2)).round(), rng.random((200, 2)) < 0.5]
        ),
        (),
        "spn",
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_table_is_judged_as_a_whole(name):
    make, kinds, normalization = TABLES[name]
    table = make(np.random.default_rng(0))
    found = sn.diagnose_table(table)
    assert found.kinds == kinds
    assert found.normalization == normalization
    assert sn.diagnose(table).attrs == {
        "normalization": found.normalization,
        "similarity": found.similarity,
    }
    assert sn.build_network(table, **found.features.attrs).n_edges
    assert sn.normalize(table, found.features["suggested"].to_dict()).shape == table.shape


def test_the_suggestion_beats_the_default_on_public_tables(shared):
    gains = []
    for file in sorted((shared / "tables").glob("*.csv")):
        table = sn.read_table(file, "label")
        table = table[:: 1 + len(table) // 2500]
        suggested, usual = (
            sn.build_network(table, **own) for own in (sn.diagnose(table).attrs, {})
        )
        gains.append(sn.evaluate(suggested)["separation"] - sn.evaluate(usual)["separation"])
    assert np.mean(gains) > 0
