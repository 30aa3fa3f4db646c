"""Every function that takes a table, beside what a user would otherwise call."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

import simnet as sn
from tests.benchmarks import peers
from tests.benchmarks.bench_compare import peer_grid
from tests.benchmarks.sweep import on_every_shape


def scanpy_defaults(values):
    """scanpy's scaling, neighbours and Leiden, with their defaults."""
    import anndata
    import scanpy

    cells = anndata.AnnData(sn.normalize(values, "none"))
    with warnings.catch_warnings(action="ignore"):
        scanpy.pp.scale(cells)
        scanpy.pp.neighbors(cells)
        scanpy.tl.leiden(cells)


def spn_by_hand(x):
    """No library has it, so this is its definition in NumPy."""
    up, down = (np.sqrt(np.nanmean(np.where(side, x * x, np.nan), 0)) for side in (x > 0, x < 0))
    return np.where(x > 0, x / up, np.where(x < 0, x / down, 0))


@on_every_shape
def sweep_normalizing(case):
    from scipy.stats import rankdata
    from sklearn import preprocessing as scikit

    x = case.values
    read = partial(sn.read_table, case.csv, label="label")
    yield case.race("read_table", read, {"pandas": partial(pd.read_csv, case.csv)})

    def complement(x):
        return np.hstack([unit := scikit.minmax_scale(x), 1 - unit])

    rivals = {
        "standard": scikit.scale,
        "robust": scikit.robust_scale,
        "minmax": scikit.minmax_scale,
        "complement": complement,
        "spn": spn_by_hand,
        "total": partial(scikit.normalize, norm="l1"),
        "rank": partial(rankdata, axis=0),
        "log": lambda x: scikit.scale(np.log1p(x)),
    }
    for method, rival in rivals.items():
        ours = partial(sn.normalize, x, method)
        yield case.race(
            f"normalize {method}", ours, {"scikit-learn, SciPy or NumPy": partial(rival, x)}
        )
    yield case.race("normalize clr", partial(sn.normalize, x, "clr"))
    frame, scaler = case.frame.drop(columns="label"), scikit.StandardScaler()
    rival = partial(scikit.StandardScaler().set_output(transform="pandas").fit_transform, frame)
    yield case.race(
        "normalize a frame", partial(sn.normalize, frame, "standard"), {"scaler": rival}
    )
    yield case.race(
        "complement_code", partial(sn.complement_code, x), {"minmax_scale": partial(complement, x)}
    )
    ours = partial(sn.sklearn.Normalizer("standard").fit_transform, x)
    yield case.race("Normalizer", ours, {"StandardScaler": partial(scaler.fit_transform, x)})


@on_every_shape
def sweep_matrices(case):
    from scipy.spatial.distance import cdist, pdist, squareform

    x = case.scaled[:8000]
    metrics = {"coincidence:d=5,e=1": "cityblock", "euclidean": "euclidean", "cosine": "cosine"}
    metrics |= {"modified-jaccard": "canberra", "pearson": "correlation"}
    for similarity, metric in metrics.items():
        rival = {f"pdist {metric}": lambda metric=metric: squareform(pdist(x, metric))}
        ours = partial(sn.similarity_matrix, x, similarity)
        yield case.race(f"similarity_matrix {similarity}, {len(x):,} rows", ours, rival, floor=3)
    new = x[: len(x) // 4]
    ours = partial(sn.similarity_matrix, x, other=new)
    yield case.race(
        "similarity_matrix, other", ours, {"cdist": partial(cdist, x, new, "cityblock")}
    )


@on_every_shape
def sweep_networks(case):
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial.distance import pdist, squareform
    from sklearn import neighbors

    x, scaled = case.values, case.scaled

    def searches(p):
        flat = {"faiss": partial(peers.faiss_flat, scaled, f"L{p}")} if case.is_small else {}
        return flat | {"cKDTree": partial(peers.kd_tree_graph, scaled, p)}

    for similarity, p in (("coincidence:d=5,e=1", 1), ("euclidean", 2)):
        ours = partial(sn.build_network, x, similarity=similarity)
        yield case.race(f"build_network {similarity}", ours, searches(p))
    for similarity in ("cosine", "spearman", "modified-jaccard", "interiority", "bray-curtis"):
        yield case.race(
            f"build_network {similarity}", partial(sn.build_network, x, similarity=similarity)
        )
    tree = {"SciPy": lambda: minimum_spanning_tree(squareform(pdist(scaled, "cityblock")))}
    yield case.race("build_network mst", partial(sn.build_network, x, sparsifier="mst"), (), tree)
    for rule in ("mutual-knn", "snn", "cknn", "degree", *["percolation", "tmfg"] * case.is_small):
        yield case.race(f"build_network {rule}", partial(sn.build_network, x, sparsifier=rule))
    yield case.race(
        "build_network, approximate", partial(sn.build_network, x, search="approximate")
    )
    yield case.race("build_network of a frame", partial(sn.build_network, case.frame, "label"))
    yield case.race("build_network of features", partial(sn.build_network, x, nodes="features"))
    yield case.race("similarity_graph", partial(sn.similarity_graph, x))
    theirs = neighbors.KNeighborsTransformer(n_neighbors=15, metric="manhattan", n_jobs=-1)
    ours = partial(sn.sklearn.NeighborsTransformer().fit_transform, scaled)
    yield case.race(
        "NeighborsTransformer", ours, (), {"scikit-learn": partial(theirs.fit_transform, scaled)}
    )
    some = slice(case.rows // 10)
    vote = neighbors.KNeighborsClassifier(15, metric="manhattan", n_jobs=-1)
    rival = {"KNeighborsClassifier": lambda: vote.fit(scaled, case.labels).predict(scaled[some])}
    yield case.race("assign", partial(sn.assign, case.network, case.partition, x[some]), rival)


@on_every_shape
def sweep_studies(case):
    from sklearn.feature_selection import f_classif

    x, labels = case.values, case.labels
    rival = {"describe and f_classif": lambda: (case.frame.describe(), f_classif(x, labels))}
    yield case.race("diagnose", partial(sn.diagnose, x, labels), rival)
    scanpy = {"scanpy": partial(scanpy_defaults, x)}
    yield case.race("discover", partial(sn.discover, x), (), scanpy)
    yield case.race(
        "CommunityClustering", partial(sn.sklearn.CommunityClustering().fit, x), (), scanpy
    )
    grid = {"SciPy, scikit-learn and leidenalg": partial(peer_grid, x + 1e-3, labels)}
    studies = []
    yield case.race("compare", lambda: studies.append(sn.compare(x, labels)), (), grid)
    yield case.race("write_report", partial(studies[0].write_report, case.folder / "report.html"))
    yield case.race("compare without labels", partial(sn.compare, x))
