"""How far ``auto`` and ``discover`` can be trusted.

``python -m tests.benchmarks.bench_discover WHAT [TABLE.csv ...]``, where WHAT is one of

- ``recovery``: the ARI with known categories, beside three other ways to cluster without a count;
- ``reruns``: whether the stated stability foretells the ARI between runs on different rows;
- ``false-alarms``: how often tables without communities are said to have some. It takes no files.

Each table has its categories in a column ``label``. Without files, scikit-learn's four serve.
"""

import logging
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import simnet as sn
from tests.benchmarks.groupless import KINDS, groupless

MOST_ROWS = 1500
PEERS = ["k-means", "mixture", "HDBSCAN"]


def labelled_tables(paths):
    """Each table's name, and the values and category codes of a fixed sample of its rows."""
    from sklearn import datasets

    tables = {Path(path).name.partition(".")[0]: path for path in paths}
    for name in tables or ["iris", "wine", "breast_cancer", "digits"]:
        if tables:
            table = sn.read_table(tables[name], label="label")
            values, labels = table.values, table.labels
        else:
            values, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        codes = pd.factorize(labels)[0]
        rows = np.flatnonzero((codes >= 0) & ~np.isnan(values).all(axis=1))
        rows = np.random.default_rng(0).permutation(rows)[:MOST_ROWS]
        yield name, values[rows], codes[rows]


def peers(values):
    """k-means by silhouette, a Gaussian mixture by BIC and HDBSCAN, on standardized columns."""
    from sklearn.cluster import HDBSCAN, KMeans
    from sklearn.decomposition import PCA
    from sklearn.metrics import pairwise_distances, silhouette_score
    from sklearn.mixture import GaussianMixture

    points = PCA(random_state=0).fit_transform(sn.normalize(values, "standard"))
    distances, leading = pairwise_distances(points), points[:, :10]
    counts = [count for count in (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20) if 2 * count < len(points)]
    with warnings.catch_warnings(action="ignore"):
        means = [KMeans(count, n_init=2, random_state=0).fit_predict(points) for count in counts]
        mixtures = [GaussianMixture(count, random_state=0).fit(leading) for count in [1, *counts]]
        return [
            max(means, key=lambda found: silhouette_score(distances, found, metric="precomputed")),
            min(mixtures, key=lambda mixture: mixture.bic(leading)).predict(leading),
            HDBSCAN(metric="precomputed").fit_predict(distances),
        ]


def auto(values):
    return sn.find_communities(sn.build_network(values))


def discover(values):
    return sn.discover(values).partition


def recovery(paths):
    from sklearn.metrics import adjusted_rand_score as ari

    rows = {}
    for name, values, codes in labelled_tables(paths):
        scales = [ari(codes, one.membership) for one in discover(values).by_scale().values()]
        others = [ari(codes, found) for found in peers(values)]
        rows[name] = [*others, ari(codes, auto(values).membership), scales[0], max(scales[:5])]
    scores = pd.DataFrame(rows, [*PEERS, "auto", "discover", "best of five"]).T
    means = scores.mean()
    scores.loc["mean"], scores.loc["over the best peer"] = means, means / means[PEERS].max()
    print(scores.round(3).to_string())


def reruns(paths, repeats=3):
    """The stability on all rows, beside the mean ARI with reruns on a random 80% of them."""
    from sklearn.metrics import adjusted_rand_score as ari

    rng, rows = np.random.default_rng(0), {}
    for name, values, _ in labelled_tables(paths):
        rows[name] = {}
        for method in (auto, discover):
            found = method(values)
            draws = [rng.permutation(len(values))[: len(values) * 4 // 5] for _ in range(repeats)]
            again = [ari(found.membership[own], method(values[own]).membership) for own in draws]
            rows[name][method.__name__, "stability"] = found.stability
            rows[name][method.__name__, "rerun"] = np.mean(again)
    scores = pd.DataFrame(rows).T
    print(scores.round(2).to_string())
    for method in ("auto", "discover"):
        print(f"{method}: rank correlation {scores[method].corr('spearman').iloc[0, 1]:.2f}")


def false_alarms(_, seeds=range(100, 120)):
    """The threshold of the test was chosen on the seeds below 20."""
    alarms = {
        kind: sum(sn.discover(groupless(kind, seed)).has_groups for seed in seeds) for kind in KINDS
    }
    print(pd.Series(alarms).to_string(), f"\n{sum(alarms.values())} of {len(KINDS) * len(seeds)}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    studies = {"recovery": recovery, "reruns": reruns, "false-alarms": false_alarms}
    if len(sys.argv) < 2 or sys.argv[1] not in studies:
        sys.exit(__doc__)
    studies[sys.argv[1]](sys.argv[2:])
