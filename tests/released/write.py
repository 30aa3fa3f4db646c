"""The made-up input behind the stored files, and the program that wrote them.

A folder holds what the version of its name wrote, and is never written again: users' files are
not. To add a version, install it and run ``python tests/released/write.py FOLDER``.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import simnet as sn

FEATURES = ["mass", "depth (m)", "count"]
ROWS = pd.DataFrame(
    [
        ["ash", 1.5, -2.0, 0.0, "tree", "north"],
        ["élan", 2.25, np.nan, 7.0, "beast", 'a "b" & <c>'],
        ["oak, old", 8.0, 3.5, 1.0, "tree", "=1+1"],
        ["yak", np.nan, -0.75, 12.0, "beast", None],
        ["fir", 4.5, 6.0, 0.0, "tree", "north"],
        ["gnu", 0.5, -4.25, 30.0, "beast", "back\\slash"],
        ["elm", 6.75, 1.25, 3.0, "tree", "south"],
    ],
    columns=["name", *FEATURES, "label", "site"],
).set_index("name")
COMMUNITIES = [0, 1, 0, 1, 0, 1, 0]
POSITIONS = np.array([[0, 0], [4, 1], [1, 2], [5, 0], [0, 3], [6, 2], [2, 1]], float)

METHODS = [
    *("none", "standard", "robust", "minmax", "minmax:minimum=-5,maximum=10/8/20", "complement"),
    *("spn", "jpn", "proportional", "proportional:c=1.5", "rank", "log", "total"),
    *("total+standard", "log+complement", "minmax+clr", "minmax+clr:pseudocount=1+robust"),
    'columns("depth (m)"=standard;*=spn)',
    "columns(mass=clr;count=clr;*=rank)+minmax",
]
SPARSE_METHODS = ["none", "spn", "jpn", "total", "total+standard"]


def fitted_normalizations():
    """By the kind of input, the method string and ``missing``."""
    values = ROWS[FEATURES].to_numpy()
    inputs = [
        ("frame", ROWS, METHODS, "median"),
        ("frame", ROWS, METHODS, "zero"),
        ("complete frame", ROWS.dropna(subset=FEATURES), METHODS, "error"),
        ("complete frame", ROWS.dropna(subset=FEATURES), ["standard"], "median"),
        ("array with an empty column", np.insert(values, 1, np.nan, axis=1), ["spn"], "median"),
        ("sparse", csr_array(values), SPARSE_METHODS, "median"),
    ]
    return {
        (kind, method, missing): sn.fit_normalization(data, method, missing=missing)
        for kind, data, methods, missing in inputs
        for method in methods
    }


def write(folder):
    folder.mkdir()
    (folder / "normalizations.pickle").write_bytes(pickle.dumps(fitted_normalizations()))
    network = sn.build_network(ROWS, "label", "spn", "jaccard", "knn:2", missing="median")
    for name in ["made-up.gexf", "made-up.graphml", "made-up.edges.csv"]:
        sn.write_graph(network, folder / name, COMMUNITIES, POSITIONS)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
