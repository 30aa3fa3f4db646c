"""How well discover recovers known categories.

It needs labelled tables: ``python -m tests.benchmarks.bench_discover TABLE.csv ...``, each
with its categories in a column ``label``. Without files, scikit-learn's four tables serve.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import simnet as sn

MOST_ROWS = 1500


def scanpy_defaults(values, scaled):
    """scanpy's neighbours and Leiden with their defaults, on a table with missing values filled."""
    import anndata
    import scanpy

    cells = anndata.AnnData(sn.normalize(values, "none"))
    with warnings.catch_warnings(action="ignore"):
        if scaled:
            scanpy.pp.scale(cells)
        scanpy.pp.neighbors(cells)
        scanpy.tl.leiden(cells)
    return cells.obs["leiden"].cat.codes.to_numpy()


def recovery(values, labels):
    """The ARI and the AMI of each method, on a fixed sample of the rows that have values."""
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    rows = np.flatnonzero(~np.isnan(values).all(axis=1))
    if len(rows) > MOST_ROWS:
        rows = rows[np.sort(np.random.default_rng(0).choice(len(rows), MOST_ROWS, replace=False))]
    values, codes = values[rows], pd.factorize(labels[rows])[0]
    found = {
        "discover": sn.discover(values).partition.membership,
        "scanpy, scaled": scanpy_defaults(values, scaled=True),
        "scanpy, raw": scanpy_defaults(values, scaled=False),
    }
    return {
        (name, method): score(codes[codes >= 0], membership[codes >= 0])
        for name, score in [("ARI", adjusted_rand_score), ("AMI", adjusted_mutual_info_score)]
        for method, membership in found.items()
    }


def labelled_tables(paths):
    from sklearn import datasets

    for path in paths:
        table = sn.read_table(path, label="label")
        yield Path(path).stem, table.values, table.labels
    for name in [] if paths else ["iris", "wine", "breast_cancer", "digits"]:
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)


if __name__ == "__main__":
    scores = pd.DataFrame(
        {name: recovery(*table) for name, *table in labelled_tables(sys.argv[1:])}
    )
    print(scores.assign(mean=scores.mean(axis=1)).T.round(3).to_string())
