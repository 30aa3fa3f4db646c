"""All of ``build_network`` for 15 neighbours, beside a peer's bare search of the same rows."""

from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.sparse import random_array

import simnet as sn
from simnet.engine.screen import pruning
from tests.benchmarks import peers
from tests.benchmarks.harness import (
    Result,
    benchmark,
    clustered,
    in_process,
    seconds,
    structureless,
)

COINCIDENCE = "coincidence:d=5,e=1"
TABLES = Path(__file__).resolve().parents[3] / "shared" / "tables"
KINDS = {
    "clustered": lambda rows, features: clustered(rows, features)[0],
    "structureless": structureless,
    "signed": lambda rows, features: np.random.default_rng(0).normal(size=(rows, features)),
    "ratings 1-5": lambda rows, features: np.ceil(5 * structureless(rows, features)),
    "binary": lambda rows, features: np.round(structureless(rows, features)),
}
L1 = {"faiss flat L1": partial(peers.faiss_flat, metric="L1")}
TREE = {"cKDTree p=1": partial(peers.kd_tree, p=1)}
L2 = {
    "faiss flat L2": partial(peers.faiss_flat, metric="L2"),
    "scikit-learn": partial(peers.sklearn_brute, metric="euclidean"),
}
L2_TREE = {"cKDTree p=2": partial(peers.kd_tree, p=2)}


def race(name, values, similarity, rivals, floor):
    """simnet normalizes as well; the peers get the normalized rows for free."""
    normalized, few = sn.normalize(values), slice(3000)
    ours = seconds(lambda: sn.build_network(values, similarity=similarity))
    theirs = {
        peer: seconds(partial(search, normalized), partial(search, normalized[few]))
        for peer, search in rivals.items()
    }
    rows, features = values.shape
    work = f"{similarity.partition(':')[0]}, {name}, {rows:,} x {features:,}"
    return Result(
        work, ours, theirs, floor, f"{rows**2 * features / ours / 1e9:,.0f} G pair-features/s"
    )


def races(scale, similarity, rivals, floor, shapes, kinds=("clustered", "structureless")):
    for rows, features in shapes:
        for kind in kinds:
            yield race(kind, KINDS[kind](int(rows * scale), features), similarity, rivals, floor)


@benchmark
def coincidence_wide(scale):
    shapes = [(20_000, 16), (20_000, 32), (100_000, 32), (20_000, 128), (10_000, 1000)]
    yield from races(scale, COINCIDENCE, L1, 3, shapes)
    yield from races(scale, COINCIDENCE, L1, 3, [(20_000, 32)], ["signed", "ratings 1-5", "binary"])
    brute = {"scikit-learn manhattan": partial(peers.sklearn_brute, metric="manhattan")}
    yield from races(scale, COINCIDENCE, brute, 10, [(20_000, 32)], ["structureless"])


@benchmark
def coincidence_narrow(scale):
    yield from races(scale, COINCIDENCE, TREE, 3, [(100_000, 6), (100_000, 8), (50_000, 12)])
    yield from races(scale, COINCIDENCE, TREE, 3, [(100_000, 6)], ["signed", "ratings 1-5"])


@benchmark
def million_rows(scale):
    tree = {"cKDTree with CSR": partial(peers.kd_tree_graph, p=1)}
    for similarity in (COINCIDENCE, "jaccard", "interiority", "modified-jaccard", "euclidean"):
        yield from races(scale, similarity, tree, 1, [(1_000_000, 2)], ["structureless"])
        yield from races(scale, similarity, tree, 1, [(1_000_000, 3)], ["clustered"])


@benchmark
def modified_jaccard(scale):
    canberra = {"faiss flat Canberra": partial(peers.faiss_flat, metric="Canberra")}
    yield from races(scale, "modified-jaccard:d=5", canberra, 10, [(20_000, 32), (10_000, 256)])


@benchmark
def euclidean(scale):
    yield from races(scale, "euclidean", L2 | L2_TREE, 2, [(50_000, 8)])
    yield from races(scale, "euclidean", L2, 2, [(20_000, 16), (20_000, 32), (50_000, 32)])
    yield from races(scale, "euclidean", L2, 1, [(20_000, 128), (10_000, 1000)])


@benchmark
def real_tables(scale):
    for name in ("spambase", "dry_bean", "letter", "shuttle") if TABLES.is_dir() else ():
        values = sn.read_table(TABLES / f"{name}.csv", label="label").values
        rivals = L1 | TREE if values.shape[1] <= 16 else L1
        yield race(name, values[: int(len(values) * scale)], COINCIDENCE, rivals, 3)


@benchmark
def sparse_rows(scale):
    rows = int(20_000 * scale)
    values = random_array((rows, 20_000), density=0.02, format="csr", rng=0)
    brute = {"scikit-learn manhattan": partial(peers.sklearn_brute, metric="manhattan")}
    result = race("2% filled", values, COINCIDENCE, brute, 5)
    _, peak = in_process(
        "import simnet, scipy.sparse as s\n"
        f"simnet.build_network(s.random_array(({rows}, 20000), density=0.02, format='csr', rng=0))"
    )
    result.note = f"peak {peak:.2f} GB"
    yield result


@benchmark
def other_sparsifiers(scale):
    """Each rule leaves about as many edges as knn:15, which is the peer."""
    rows = int(100_000 * scale)
    knn = seconds(partial(sn.build_network, structureless(rows, 16)))
    for kind in ("structureless", "clustered"):
        values = KINDS[kind](rows, 16)
        cut = float(sn.build_network(values, sparsifier="degree:20").adjacency.data.min())
        sample = sn.similarity_matrix(sn.normalize(values)[:200], other=sn.normalize(values))
        np.fill_diagonal(sample, 0)
        level = np.exp(-np.quantile(sample / sample.mean(axis=1, keepdims=True), 1 - 15 / rows))
        rules = {"knn:15": 1, "degree:20": 1, f"threshold:{cut:.4g}": 1}
        rules |= dict.fromkeys(["mst", "cknn:15", f"disparity:{level:.2g}"], 0.2)
        for rule, floor in rules.items():
            build = partial(sn.build_network, values, sparsifier=rule)
            _, peak = in_process(
                "import simnet; from tests.benchmarks.bench_search import KINDS\n"
                f"simnet.build_network(KINDS[{kind!r}]({rows}, 16), sparsifier={rule!r})"
            )
            note = f"mean degree {2 * build().n_edges / rows:.1f}, peak {peak:.2f} GB"
            rivals = {"structureless knn:15": knn}
            yield Result(f"{rule}, {kind}, {rows:,} x 16", seconds(build), rivals, floor, note)


@benchmark
def byte_screen(scale):
    """The tables on which the byte screen has its floors. faiss takes about half a minute."""
    for shape, floor in (((20_000, 32), 8), ((100_000, 32), 14), ((50_000, 128), 12)):
        yield from races(scale, COINCIDENCE, L1, floor, [shape], ["structureless"])
    if TABLES.is_dir():
        values = sn.read_table(TABLES / "spambase.csv", label="label").values
        yield race("spambase", values, COINCIDENCE, L1, 3)


@benchmark
def mirrored_jobs(scale):
    """Each pair once, with a lock on each shortlist, beside each pair twice."""
    for rows, features in ((100_000, 32), (20_000, 128)):
        build = partial(sn.build_network, structureless(int(rows * scale), features))
        with mock.patch.object(pruning, "WORTH_MIRRORING", np.inf):
            rivals = {"each pair twice": seconds(build)}
        yield Result(f"{int(rows * scale):,} x {features}", seconds(build), rivals, 1)


@benchmark
def slow_corners(scale):
    """Each should stay within ten times the time of a random table."""
    rng, rows = np.random.default_rng(0), int(40_000 * scale)
    narrow, wide = structureless(rows, 3), structureless(rows, 8)
    times = np.column_stack([rng.choice([1.6e9, 1.65e9, 1.7e9], rows), narrow[:, 1:]])
    in_blocks = wide * (np.arange(8) // 2 == rng.integers(4, size=(rows, 1)))
    for work, values, usual, rule in [
        ("a column of three Unix times", times, narrow, "knn:15"),
        ("mst on those times", times, narrow, "mst"),
        ("mst on blocks that share no column", in_blocks, wide, "mst"),
    ]:
        build = partial(sn.build_network, normalization="none", sparsifier=rule)
        rivals = {"a random table": seconds(partial(build, usual))}
        yield Result(f"{work}, {rows:,} rows", seconds(partial(build, values)), rivals, 0.1)
