"""The speed of compare, and whether its intervals, p-values and winners hold up.

In the checks of honesty, ``scale`` multiplies the number of runs, and the figure is in the note.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import simnet as sn
from tests.benchmarks.harness import Result, benchmark, clustered, in_process, seconds

TABLES = Path(__file__).resolve().parents[3] / "shared" / "tables"
LEARNT = {"normalizations": "standard+relevance"}
QUICK = {"communities": "none", "permutations": 19, "n_jobs": 1}


def read(name):
    return sn.read_table(TABLES / f"{name}.csv", label="label")


def blobs(rng, sizes=(50, 50), shift=1.5, width=4, replicates=1, fixed=True):
    """Normal categories, each shifted along its own axis, as arguments for compare."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    labels = labels if fixed else rng.choice(labels, len(labels))
    values = rng.normal(size=(len(labels), width)) + shift * np.eye(width)[labels]
    if replicates == 1:
        return {"data": values, "labels": labels}
    group = np.repeat(np.arange(len(labels)), replicates)
    data = values[group] + rng.normal(scale=0.4, size=(len(group), width))
    return {"data": data, "labels": labels[group], "group": group}


def batches(rng):
    """Two batches far apart, which hold the categories in unequal shares."""
    first, second = blobs(rng, (60, 20)), blobs(rng, (20, 60))
    return {
        "data": np.vstack([first["data"], second["data"] + 10]),
        "labels": np.append(first["labels"], second["labels"]),
        "within": np.repeat([0, 1], 80),
    }


def paired(rng):
    """Each subject is measured in both categories."""
    subjects = np.tile(rng.normal(size=(40, 4)), (2, 1))
    sample = blobs(rng, (40, 40))
    return sample | {"data": sample["data"] + subjects, "group": np.tile(np.arange(40), 2)}


SAMPLES = {
    "no difference": partial(blobs, shift=0),
    "overlapping": blobs,
    "nearly apart": partial(blobs, shift=3.5),
    "4 categories of 6": partial(blobs, sizes=(6,) * 4, shift=2),
    "sizes 10, 40 and 250": partial(blobs, sizes=(10, 40, 250), shift=2),
    "random sizes": partial(blobs, sizes=(30, 90), fixed=False),
    "50 features": partial(blobs, width=50, shift=2),
    "1,000 rows": partial(blobs, sizes=(500, 500), shift=1),
    "20 sets of 8 replicates": partial(blobs, sizes=(10, 10), replicates=8),
    "two strata": batches,
    "paired": paired,
    "complete graph": lambda rng: blobs(rng) | {"sparsifiers": "complete"},
    "relevance, 300 features": lambda rng: blobs(rng, (30, 30), 2, 300) | LEARNT,
    "relevance, no difference": lambda rng: blobs(rng, (30, 30), 0, 300) | LEARNT,
}


def coverage(sample, runs):
    """The share of fresh samples whose interval holds the mean score of all, and its width."""
    rng = np.random.default_rng(1)
    choice = {"normalizations": "standard", "similarities": "euclidean"}
    studies = [sn.compare(**choice | sample(rng), **QUICK) for _ in range(runs)]
    rows = pd.concat([study.table for study in studies])
    scores = rows[studies[0].score]
    covered = (rows["low"] <= scores.mean()) & (scores.mean() <= rows["high"])
    return covered.mean(), (rows["high"] - rows["low"]).mean() / (2 * 1.96 * scores.std())


def true_ties(rows, stress, runs, count=24):
    """The share found tied with the winner, of choices that are all equally good by symmetry."""
    rng, labels, names = np.random.default_rng(1), np.arange(rows) % 2, list(map(str, range(count)))
    wide, narrow = (
        "minmax:minimum=-10,maximum=10",
        f"minmax:minimum=-{10 * stress},maximum={10 * stress}",
    )
    choices = [{name: wide, "*": narrow} for name in names]
    samples = (rng.normal(size=(rows, count)) + 0.8 * labels[:, None] for _ in range(runs))
    frames = (pd.DataFrame(sample, columns=names) for sample in samples)
    studies = (sn.compare(frame, labels, choices, "euclidean", **QUICK) for frame in frames)
    return np.mean([study.table["tied_with_best"].mean() for study in studies])


def checked(work, measure):
    started = time.perf_counter()
    note = measure()
    return Result(work, time.perf_counter() - started, note=note)


@benchmark
def compare_coverage(scale):
    runs = max(10, int(400 * scale))
    wording = "{:.1%} covered (90% wanted), at {:.2f} times the ideal width".format
    for name, sample in SAMPLES.items():
        yield checked(f"{name}, {runs} runs", lambda own=sample: wording(*coverage(own, runs)))


@benchmark
def compare_ties(scale):
    runs = max(10, int(100 * scale))
    for rows, stress in ((100, 1.5), (100, 10), (600, 1.5), (600, 10)):
        work = f"24 equal choices that stress a feature {stress} times, {rows} rows, {runs} runs"
        share = partial(true_ties, rows, stress, runs)
        yield checked(work, lambda share=share: f"{share():.1%} tied with the winner")


def _peer_normalizations(x):
    from scipy.stats import rankdata
    from sklearn.preprocessing import minmax_scale, normalize, scale

    unit, total, scaled = minmax_scale(x), normalize(x, "l1"), x / np.sqrt((x**2).mean(axis=0))
    yield from (x, scale(x), unit, np.hstack([unit, 1 - unit]), scaled, scaled)  # x is positive.
    yield from (rankdata(x, axis=0) / len(x), scale(np.log(x)), total, scale(total))


def _peer_neighbours(x):
    """Each row's 15 nearest and their weights, under each of the three similarities."""
    from scipy.spatial.distance import cdist
    from sklearn.neighbors import NearestNeighbors

    sizes = np.abs(x).sum(axis=1)

    def coincidence(rows):
        both = sizes[rows, None] + sizes
        shared = (both - cdist(x[rows], x, "cityblock")) / 2
        jaccard, interiority = (
            shared / (both - shared),
            shared / np.minimum(sizes[rows, None], sizes),
        )
        return np.square(np.square(jaccard)) * jaccard * interiority

    def modified_jaccard(rows):
        # SciPy has no such index. Canberra's distance is as much work, and runs in C.
        return 1 - cdist(x[rows], x, "canberra") / x.shape[1]

    for similarity, power in ((coincidence, 1), (modified_jaccard, 5)):
        found = []
        for rows in np.array_split(np.arange(len(x)), len(x) // 256 + 1):
            block = similarity(rows)
            block[np.arange(len(rows)), rows] = -1
            nearest = np.argpartition(block, -15)[:, -15:].copy()
            found.append((nearest, np.take_along_axis(block, nearest, axis=1) ** power))
        yield tuple(map(np.vstack, zip(*found, strict=True)))
    distances, nearest = NearestNeighbors(n_neighbors=15, n_jobs=-1).fit(x).kneighbors()
    yield nearest, 1 - distances / np.linalg.norm(np.ptp(x, axis=0))


def peer_grid(x, labels):
    """The default grid with separation and Leiden, but with no intervals and no test."""
    import igraph
    import leidenalg
    from scipy.sparse import csr_array, triu
    from sklearn.metrics import adjusted_rand_score

    codes, scores = pd.factorize(labels)[0], []
    chance = ((np.bincount(codes) - 1) / (len(x) - 1))[codes]
    for values in _peer_normalizations(x):
        for nearest, weights in _peer_neighbours(values):
            offsets = np.arange(len(x) + 1) * 15
            directed = csr_array((weights.ravel(), nearest.ravel(), offsets), (len(x), len(x)))
            both = directed.maximum(directed.T).tocoo()
            alike = np.bincount(both.row, codes[both.row] == codes[both.col], len(x))
            nodes = (alike / np.bincount(both.row, None, len(x)).clip(1) - chance) / (1 - chance)
            upper = triu(both)
            graph = igraph.Graph(len(x), zip(upper.row.tolist(), upper.col.tolist(), strict=True))
            found = leidenalg.find_partition(
                graph, leidenalg.ModularityVertexPartition, weights=upper.data.tolist(), seed=0
            )
            separation = pd.Series(nodes).groupby(codes).mean().mean()
            scores.append((separation, adjusted_rand_score(codes, found.membership)))
    return scores


@benchmark
def compare_speed(scale):
    beans = read("dry_bean")
    order = np.random.default_rng(0).permutation(len(beans))
    beans, few = beans[np.sort(order[: int(len(beans) * scale)])], beans[order[:200]]
    peer = seconds(
        lambda: peer_grid(beans.values, beans.labels), lambda: peer_grid(few.values, few.labels)
    )
    for work, communities in (("defaults", None), ("Leiden on every graph", "leiden")):
        own = seconds(partial(sn.compare, beans, communities=communities))
        peers = {"SciPy, scikit-learn and leidenalg": peer}
        yield Result(f"dry_bean, {len(beans):,} rows, {work}", own, peers, floor=5)
    step = max(1, round(1 / scale))
    table = f"sn.read_table({str(TABLES / 'shuttle.csv')!r}, label='label')[::{step}]"
    taken, peak = in_process(f"import simnet as sn; sn.compare({table})")
    yield Result(f"shuttle, {58_000 // step:,} rows, whole process", taken, note=f"{peak:.2f} GB")


@benchmark
def compare_large(scale):
    values, labels = clustered(int(200_000 * scale), 10, 5)
    work, studies = f"{len(labels):,} x 10", []
    build = seconds(lambda: sn.build_network(values))
    taken = seconds(
        lambda: studies.append(sn.compare(values, labels)),
        lambda: sn.compare(values[:25_000], labels[:25_000]),
    )
    yield Result(work, taken, note=f"{taken / build:.1f} builds of {build:.2g} s (15 allowed)")
    with tempfile.TemporaryDirectory() as folder:
        report = seconds(partial(studies[0].write_report, Path(folder, "report.html")))
    yield Result(f"{work}, its report", report, note="10 s allowed")
    for count in (200, 2000):
        sample = blobs(np.random.default_rng(0), (4 * count,), width=10)["data"]
        study = partial(sn.compare, sample, np.arange(4 * count) // 4, communities="none")
        yield Result(f"{count:,} categories of 4 rows", seconds(study))


@benchmark
def compare_permanova(scale):
    """The whole study of one choice, with both tests, against scikit-bio's PERMANOVA alone."""
    from scipy.spatial.distance import pdist
    from skbio import DistanceMatrix
    from skbio.stats.distance import permanova

    values, labels = clustered(int(5000 * scale), 10, 3)
    for own, theirs in (("euclidean", "euclidean"), ("bray-curtis", "braycurtis")):
        study = partial(sn.compare, values, labels, "none", own, communities="none")
        started = time.perf_counter()
        expected = permanova(DistanceMatrix(pdist(values, theirs)), labels)["test statistic"]
        peers = {"scikit-bio": time.perf_counter() - started}
        note = f"F differs by {abs(study().permanova['f']['best'] / expected - 1):.0e} of itself"
        yield Result(f"{len(labels):,} rows, {own}", seconds(study), peers, 10, note)
