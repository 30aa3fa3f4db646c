"""The tables that fields really have: missing values, single cells, and what suits each."""

import tempfile
from pathlib import Path

import numpy as np

import simnet as sn
from tests.benchmarks.harness import Result, benchmark, clustered, in_process, seconds

RECIPE = "total:10000+log1p+variable:2000+pca:50"
TABLES = Path(__file__).resolve().parents[3] / "shared" / "tables"


def blanked(values):
    holes = np.random.default_rng(0).random(values.shape) < 0.2
    holes[holes.all(axis=1), 0] = False
    return np.where(holes, np.nan, values)


def imputed(values):
    """scikit-learn's filling from 7 neighbours, on standardized columns."""
    from sklearn.impute import KNNImputer

    mean, sd = np.nanmean(values, axis=0), np.nanstd(values, axis=0) + 1e-300
    filled = KNNImputer(n_neighbors=7).fit_transform((values - mean) / sd) * sd + mean
    return np.where(np.isnan(values), np.where(np.abs(filled) < 1e-9 * sd, 0, filled), values)


@benchmark
def fill_missing(scale):
    values = blanked(clustered(rows := int(20_000 * scale), 30)[0])
    yield Result(
        f"fill a fifth of {rows:,} x 30",
        seconds(lambda: sn.normalize(values, "none")),
        {"KNNImputer": seconds(lambda: imputed(values), lambda: imputed(values[:100]))},
        floor=10,
    )
    took, peak = in_process(
        "import simnet; from tests.benchmarks.bench_fields import blanked, clustered\n"
        f"simnet.normalize(blanked(clustered({10 * rows}, 30)[0]), 'none')"
    )
    yield Result(f"fill a fifth of {10 * rows:,} x 30", took, note=f"peak memory {peak:.2f} GB")


@benchmark
def public_tables(scale):
    """Edges recovered after filling, and the separation under diagnose's suggestion."""
    recovered, separations = [], []
    for file in sorted(TABLES.glob("*.csv")):
        table = sn.read_table(file, "label")
        choices = sn.diagnose(table).attrs, {}
        separations += [[sn.evaluate(sn.build_network(table, **c))["separation"] for c in choices]]
        whole = table.values[table.gaps == 0]
        whole = whole[:: 1 + len(whole) // int(3000 * scale)]
        true, holes = sn.build_network(whole).adjacency > 0, blanked(whole)
        ways = (holes, None), (imputed(holes), None), (holes, "median")
        graphs = (sn.build_network(values, missing=way).adjacency > 0 for values, way in ways)
        recovered += [[true.multiply(graph).nnz / true.nnz for graph in graphs]]
    if recovered:
        note = "edges recovered: neighbours {:.3f}, KNNImputer {:.3f}, median {:.3f}; "
        note += "separation: suggested {:.3f}, default {:.3f}"
        means = *np.mean(recovered, axis=0), *np.mean(separations, axis=0)
        yield Result(f"{len(recovered)} public tables", 0, note=note.format(*means))


def cells(count, genes=20_000, types=12):
    """Sparse counts of about 1,500 genes a cell, in types that each raise their own genes."""
    from scipy.sparse import csr_array, vstack

    rng = np.random.default_rng(0)
    rates = rng.lognormal(0, 1.8, genes) * np.where(rng.random((types, genes)) < 0.03, 4, 1)
    bounds = np.cumsum(rates / rates.sum(axis=1, keepdims=True), axis=1)[:, :-1]
    parts = []
    for own in bounds:
        depths = rng.lognormal(7.8, 0.4, count // types + (len(parts) < count % types)).astype(int)
        rows = np.repeat(np.arange(len(depths)), depths)
        reads = np.ones(len(rows), np.float32), (rows, own.searchsorted(rng.random(len(rows))))
        parts.append(csr_array(reads, shape=(len(depths), genes)))
    whole = vstack(parts, format="csr")
    narrow = (whole.data, whole.indices.astype(np.int32), whole.indptr.astype(np.int32))
    return csr_array(narrow, shape=whole.shape)


def by_simnet(counts):
    network = sn.build_network(counts, normalization=RECIPE, similarity="euclidean")
    return sn.find_communities(network, "leiden")


def by_scanpy(counts):
    import scanpy as sc
    from scipy.sparse import csr_matrix

    data = sc.AnnData(csr_matrix(counts, copy=True))
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    sc.pp.highly_variable_genes(data, n_top_genes=2000)
    sc.pp.pca(data, 50)
    sc.pp.neighbors(data, 15)
    sc.tl.leiden(data, flavor="igraph", n_iterations=2)


@benchmark
def single_cells(scale):
    from scipy.sparse import save_npz

    counts = cells(int(50_000 * scale))
    with tempfile.TemporaryDirectory() as folder:
        save_npz(file := Path(folder, "cells.npz"), counts, compressed=False)
        _, peak = in_process(
            "from scipy.sparse import load_npz\n"
            "from tests.benchmarks.bench_fields import by_simnet\n"
            f"by_simnet(load_npz({str(file)!r}))"
        )
    yield Result(
        f"{counts.shape[0]:,} x 20,000 sparse counts to communities",
        seconds(lambda: by_simnet(counts), lambda: by_simnet(counts[::5])),
        {"scanpy": seconds(lambda: by_scanpy(counts), lambda: by_scanpy(counts[::5]))},
        floor=2,
        note=f"{counts.nnz / 1e6:.0f} million counts, peak memory {peak:.2f} GB",
    )
