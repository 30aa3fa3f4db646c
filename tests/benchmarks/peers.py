"""Other libraries' bare searches for each row's 15 nearest, on all cores."""

import numpy as np

K = 15


def faiss_flat(values, metric):
    import faiss

    index = faiss.IndexFlat(values.shape[1], getattr(faiss, f"METRIC_{metric}"))
    points = np.ascontiguousarray(values, np.float32)
    index.add(points)
    return index.search(points, K + 1)


def sklearn_brute(values, metric):
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=K, algorithm="brute", metric=metric, n_jobs=-1)
    return search.fit(values).kneighbors()


def kd_tree(values, p):
    from scipy.spatial import cKDTree

    return cKDTree(values).query(values, K + 1, p=p, workers=-1)


def kd_tree_graph(values, p):
    from scipy.sparse import csr_array

    distances, rows = kd_tree(values, p)
    offsets = np.arange(len(values) + 1, dtype=np.int32) * K
    directed = csr_array((distances[:, 1:].ravel(), rows[:, 1:].astype(np.int32).ravel(), offsets))
    directed.resize(len(values), len(values))
    return directed.maximum(directed.T)
