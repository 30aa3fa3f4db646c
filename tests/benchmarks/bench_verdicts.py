"""Whether the verdict of compare holds: its false alarms, and its winner on unseen rows.

``scale`` multiplies the number of runs, and the figure is in the note.
"""

from functools import cache, partial

import numpy as np
import pandas as pd

import simnet as sn
from tests.benchmarks.bench_compare import QUICK, TABLES, checked, read
from tests.benchmarks.harness import benchmark


def plain(rng):
    wine = sn.datasets.wine()
    return {"data": wine.values, "labels": rng.permutation(wine.labels)}


@cache
def _caecal():
    folder = TABLES.parent / "untidy"
    table = sn.read_table(
        folder / "cho_otutable.txt", metadata=folder / "cho_mapping.txt", transpose=True
    )
    return table[table.column("Source") == "cecal"].values.astype(int)


def unequal_depth(rng, counts=None):
    """Random labels, and one arm thinned to half its depth."""
    counts = _caecal() if counts is None else counts
    labels = rng.permutation(np.arange(len(counts)) % 2)
    return {"data": rng.binomial(counts, 1 - labels[:, None] / 2), "labels": labels}


def replicates(rng, noise=0.1, sizes=5):
    """24 animals in consecutive rows, with labels dealt to the animals."""
    animal = np.repeat(np.arange(24), sizes or rng.integers(2, 9, 24))
    values = rng.normal(size=(24, 8))[animal] + rng.normal(scale=noise, size=(len(animal), 8))
    return {"data": values, "labels": rng.permutation(np.arange(24) % 2)[animal]}


def wide_noise(rng, width=5000):
    sample = {"data": rng.normal(size=(60, width)), "labels": np.arange(60) % 2}
    return sample | {"normalizations": "standard+relevance", "similarities": "euclidean"}


def mice(rng, named):
    table, mouse = read("mice_protein"), np.arange(1080) // 15
    sample = {"data": table.values, "labels": rng.permutation(table.labels[::15])[mouse]}
    grid = {"normalizations": ["standard", "spn", "rank"], "similarities": "euclidean"}
    return sample | grid | {"group": mouse if named else None, "missing": "median"}


NOTHING_TO_FIND = {
    "Wine with shuffled cultivars": plain,
    "Cho's caecal samples, one arm at half depth": unequal_depth,
    "24 animals of 5 near-equal rows": replicates,
    "24 animals of 2 to 8 noisy rows": partial(replicates, noise=0.7, sizes=None),
    "relevance on 60 x 5,000 noise": wide_noise,
    "Mice Protein, classes dealt to mice, with group": partial(mice, named=True),
    "the same without group": partial(mice, named=False),
}


def false_alarms(sample, runs, permutations=199):
    """The share of the runs with p of at most 0.05, when the labels mean nothing."""
    rng, options = np.random.default_rng(1), QUICK | {"permutations": permutations}
    studies = (sn.compare(**sample(rng), rng=run, **options) for run in range(runs))
    return np.mean([(study.p_value or 1) <= 0.05 for study in studies])


def on_unseen_rows(table, rows, seed, with_nca=True):
    """Pick a winner on half of some rows. On the rest: its gain on the usual choice, NCA's gain,
    and how far its stated and its expected score were too high."""
    from sklearn.neighbors import NeighborhoodComponentsAnalysis

    table = table[pd.notna(table.labels) & (table.gaps < len(table.features))]
    # Seeds 0 and 1 swap the same halves, and so on, so that an easier half favours nobody.
    order = np.random.default_rng(seed // 2).permutation(len(table))[:rows]
    seen, unseen = table[order[seed % 2 :: 2]], table[order[1 - seed % 2 :: 2]]
    study = sn.compare(seen, **QUICK)
    best = study.table.loc[0]

    def score(values, similarity="euclidean"):
        network = sn.build_network(values, unseen.labels, "none", similarity, best["sparsifier"])
        return sn.evaluate(network)["separation"]

    own = score(sn.fit_normalization(seen, best["normalization"]).apply(unseen), best["similarity"])
    fitted = sn.fit_normalization(seen, "standard")
    taught, tested = fitted.apply(seen).values, fitted.apply(unseen).values
    usual = nca = score(tested)
    if with_nca:
        # A full matrix for thousands of features would not fit in memory.
        components = None if taught.shape[1] < 200 else min(len(taught), 50)
        peer = NeighborhoodComponentsAnalysis(components, random_state=0)
        nca = score(peer.fit(taught, pd.factorize(seen.labels)[0]).transform(tested))
    return own - usual, nca - usual, best["separation"] - own, study.design["expected_score"] - own


@benchmark
def compare_false_alarms(scale):
    runs = max(10, int(200 * scale))
    for name, sample in NOTHING_TO_FIND.items():
        rate = partial(false_alarms, sample, runs)
        yield checked(f"{name}, {runs} runs", lambda rate=rate: f"{rate():.1%} (7% allowed)")


@benchmark
def compare_held_out(scale):
    paths = [*TABLES.glob("*.csv"), *(TABLES.parent / "benchmark").glob("[cw]*.csv.gz")]
    splits, found = 2 * max(1, round(2 * scale)), []
    wording = "gain {:+.3f}, NCA's {:+.3f}; stated {:+.3f} and expected {:+.3f} too high".format

    def measure(path):
        table = sn.read_table(path, label="label")
        found.append(np.mean([on_unseen_rows(table, 600, seed) for seed in range(splits)], axis=0))
        return wording(*found[-1])

    for path in sorted(paths):
        yield checked(f"{path.name}, up to 600 rows, {splits} splits", partial(measure, path))
    yield checked(f"the mean of {len(found)} tables", lambda: wording(*np.mean(found, axis=0)))
