"""The definitions, computed directly on whole matrices. Nothing here calls the engine."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata


def _ratio(top, bottom, if_both_zero=1.0):
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, if_both_zero), where=bottom != 0)


def _shared_and_total(x, y):
    shared = np.where(np.sign(x) == np.sign(y), np.minimum(abs(x), abs(y)), 0.0)
    return shared, abs(x) + abs(y) - shared


def _inside(shared, x, y):
    sizes = abs(x).sum(-1), abs(y).sum(-1)
    return np.where(sizes[0] + sizes[1] == 0, 1.0, _ratio(shared, np.minimum(*sizes), 0.0))


def _jaccard(x, y):
    shared, total = _shared_and_total(x, y)
    return _ratio(shared.sum(-1), total.sum(-1))


def _interiority(x, y):
    return _inside(_shared_and_total(x, y)[0].sum(-1), x, y)


def _signed(x, y, alpha, d):
    m, signs = np.minimum(abs(x), abs(y)), (np.sign(x), np.sign(y))
    top = alpha * (abs(signs[0] + signs[1]) * m).sum(-1)
    top -= (1 - alpha) * (abs(signs[0] - signs[1]) * m).sum(-1)
    jaccard = _ratio(top, np.maximum(abs(x), abs(y)).sum(-1), 2.0 * alpha)
    return _inside(m.sum(-1), x, y) * _signed_power(jaccard, d)


def _cosine(x, y):
    lengths = np.linalg.norm(x, axis=-1), np.linalg.norm(y, axis=-1)
    cosine = _ratio((x * y).sum(-1), lengths[0] * lengths[1], 0.0)
    return np.where(lengths[0] + lengths[1] == 0, 1.0, cosine)


def _centred(x):
    return np.where(np.ptp(x, axis=-1, keepdims=True) == 0, 0.0, x - x.mean(-1, keepdims=True))


def _signed_power(values, d):
    return np.sign(values) * abs(values) ** d


_BASES = {
    "jaccard": _jaccard,
    "interiority": _interiority,
    "modified-jaccard": lambda x, y: _ratio(*_shared_and_total(x, y)).mean(-1),
    "bray-curtis": lambda x, y: 1 - _ratio(abs(x - y).sum(-1), (x + y).sum(-1), 0.0),
    "canberra": lambda x, y: 1 - _ratio(abs(x - y), abs(x) + abs(y), 0.0).mean(-1),
    "cosine": _cosine,
    "pearson": lambda x, y: _cosine(_centred(x), _centred(y)),
    "spearman": lambda x, y: _cosine(*(_centred(rankdata(v, axis=-1)) for v in (x, y))),
}
_ORDERS = {"euclidean": 2, "manhattan": 1}


def distances(values, other, method):
    """The distances behind a similarity object that has them."""
    return cdist(values, other, "minkowski", p=_ORDERS.get(method.name) or method.p)


def similarities(values, method, other=None):
    """The matrix of a similarity object's equation."""
    values = np.asarray(values, float)
    other = values if other is None else np.asarray(other, float)
    if method.is_distance:
        largest = distances(values, values, method).max()
        apart = distances(values, other, method)
        return np.clip(1 - _ratio(apart, largest, 0.0), 0, 1) ** method.d
    x, y = values[:, None, :], other[None, :, :]
    if method.name == "coincidence":
        return _jaccard(x, y) ** method.d * _interiority(x, y) ** method.e
    if method.name == "signed-coincidence":
        return _signed(x, y, method.alpha, method.d)
    return _signed_power(_BASES[method.name](x, y), method.d)


def tie_ranks(count):
    """The order of ties as the manual defines it, in Python's own integers."""

    def splitmix(state):
        bits = state * 0x9E3779B97F4A7C15 % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    places, aims = (
        np.array([splitmix(2 * row + salt) for row in range(count)], np.uint64) for salt in (1, 2)
    )
    one_way = places[None, :] - aims[:, None]
    return np.minimum(one_way, one_way.T)


def allowed(weights, replicates=None):
    """The weights, with 0 for each pair that is never an edge."""
    replicates = np.arange(len(weights)) if replicates is None else np.asarray(replicates)
    return np.where((replicates[:, None] != replicates) & (weights > 0), weights, 0.0)


def best_first(weights):
    """Each row's columns, by falling weight and then in the order of ties."""
    return np.lexsort((tie_ranks(len(weights)), -weights), axis=1)


def nearest(weights, k):
    """Whether each column is among its row's k best."""
    chosen = np.zeros(weights.shape, bool)
    np.put_along_axis(chosen, best_first(weights)[:, :k], True, axis=1)
    return chosen & (weights > 0)


def pairs_best_first(weights):
    sources, targets = np.nonzero(np.triu(weights, 1))
    order = np.lexsort((tie_ranks(len(weights))[sources, targets], -weights[sources, targets]))
    return sources[order], targets[order]


def _mask(weights, sources, targets):
    mask = np.zeros(weights.shape, bool)
    mask[sources, targets] = True
    return mask


def _kruskal(weights):
    component, forest = np.arange(len(weights)), np.zeros(weights.shape, bool)
    for source, target in zip(*pairs_best_first(weights), strict=True):
        if component[source] != component[target]:
            forest[source, target] = True
            component[component == component[source]] = component[target]
    return forest


def _shared_neighbours(weights, rule):
    chosen = nearest(weights, rule.k)
    circles = (chosen | np.eye(len(weights), dtype=bool)).astype(float)
    return chosen & (circles @ circles.T >= (rule.shared or np.ceil((rule.k + 1) / 3)))


def _continuous(weights, rule, distances):
    kth = best_first(weights)[:, rule.k - 1 : rule.k]
    lacking = np.take_along_axis(weights, kth, axis=1) == 0
    reach = np.where(lacking, 1, np.take_along_axis(distances, kth, axis=1))
    return distances**2 < rule.delta**2 * reach * reach.T


def _disparity(weights, rule):
    degrees = (weights > 0).sum(axis=1, keepdims=True)
    shares = _ratio(weights, weights.sum(axis=1, keepdims=True), 0.0)
    return (1 - shares) ** np.maximum(degrees - 1, 0) < rule.alpha


def _tmfg(weights):
    inside = list(np.argsort(-np.where(weights > weights.mean(), weights, 0).sum(axis=1))[:4])
    mask = _mask(weights, *np.meshgrid(inside, inside))
    faces = [[row for row in inside if row != left_out] for left_out in inside]
    while len(inside) < len(weights):
        gains = weights[faces].sum(axis=1)
        gains[:, inside] = -1
        face, row = np.unravel_index(gains.argmax(), gains.shape)
        a, b, c = faces.pop(face)
        mask[row, [a, b, c]] = True
        faces += [[row, a, b], [row, a, c], [row, b, c]]
        inside += [row]
    return mask


def sparsified(weights, rule, distances=None):
    """The graph that a sparsifier object defines, from weights that ``allowed`` gave."""
    if rule.name == "union":
        return np.max([sparsified(weights, part, distances) for part in rule.parts], axis=0)
    strongest = lambda count: (ends[:count] for ends in pairs_best_first(weights))  # noqa: E731
    mask = {
        "complete": lambda: weights > 0,
        "threshold": lambda: weights >= rule.t,
        "degree": lambda: _mask(weights, *strongest(round(rule.c * len(weights) / 2))),
        "knn": lambda: nearest(weights, rule.k),
        "mutual-knn": lambda: nearest(weights, rule.k) & nearest(weights, rule.k).T,
        "snn": lambda: _shared_neighbours(weights, rule),
        "cknn": lambda: _continuous(weights, rule, 1 - weights if distances is None else distances),
        "mst": lambda: _kruskal(weights),
        "percolation": lambda: weights >= weights[_kruskal(weights)].min(initial=np.inf),
        "disparity": lambda: _disparity(weights, rule),
        "tmfg": lambda: _tmfg(weights),
    }[rule.name]()
    return np.where((mask | mask.T) & (weights >= (rule.min or 0)), weights, 0.0)
