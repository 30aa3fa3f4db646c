"""How well a graph's edges keep within categories or communities: separation and modularity."""

import numpy as np
import pandas as pd

from simnet.core.types import Array, Floats, Ints, Sparse


def chance_shares(codes: Ints, strata: Ints | None = None) -> Floats:
    """For each node, the share of the others in its stratum that have its category; 0 for code -1.

    Parameters
    ----------
    codes
        Each node's category, as an integer array of codes from 0, with -1 for none.
    strata
        Each node's stratum, as codes from 0. None puts all nodes in one.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> sn.evaluation.chance_shares(np.array([0, 0, 1, -1]))
    array([0.5, 0.5, 0. , 0. ])
    """
    labelled, shares = codes >= 0, np.zeros(len(codes))
    classes = codes[labelled]
    peers: Ints | int = len(classes)
    if strata is not None:
        own = strata[labelled]
        classes = pd.factorize(own * len(codes) + pd.factorize(classes)[0])[0]
        peers = np.bincount(own)[own]
    shares[labelled] = (np.bincount(classes)[classes] - 1) / np.maximum(peers - 1, 1)
    return shares


def node_separation(adjacency: Sparse, codes: Ints, strata: Ints | None = None) -> Floats:
    """Score each node by ``(h - p) / (1 - p)``, or 0 if it has no neighbours.

    ``h`` is the share of its neighbours in its own category ``c``, and ``p = (n_c - 1) / (n - 1)``
    is that share by chance. Weights and self-loops are ignored, as are nodes with code -1. Those,
    and nodes alone in their category, get NaN. So do all, with fewer than two categories.
    With ``strata``, codes from 0 that no edge crosses, each is scored as a graph of its own.

    Parameters
    ----------
    adjacency
        The graph's symmetric CSR array, such as ``network.adjacency``.
    codes
        Each node's category, as an integer array of codes from 0, with -1 for none.
    strata
        Each node's stratum, as codes from 0. None puts all nodes in one.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> from scipy.sparse import csr_array
    >>> path = csr_array(np.eye(4, k=1) + np.eye(4, k=-1))
    >>> sn.evaluation.node_separation(path, np.array([0, 0, 1, 1])).round(2)
    array([1.  , 0.25, 0.25, 1.  ])
    """
    labelled, chance = codes >= 0, chance_shares(codes, strata)
    own, other = _codes_at_ends(adjacency, codes)
    loops = adjacency.diagonal() != 0
    alike = _row_sums(adjacency, own == other) - loops
    degrees = np.diff(adjacency.indptr) if labelled.all() else _row_sums(adjacency, other >= 0)
    degrees = degrees - loops
    chance[(chance == 0) | (chance == 1)] = np.nan
    shares = np.divide(alike, degrees, out=chance.copy(), where=degrees > 0)
    scores: Floats = (shares - chance) / (1 - chance)
    return scores


def category_means(scores: Floats, codes: Ints) -> Floats:
    """Average the nodes' scores within each category, leaving NaN out.

    Parameters
    ----------
    scores
        A score for each node, with NaN for none, as from ``node_separation``.
    codes
        Each node's category, as an integer array of codes from 0, with -1 for none.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> sn.evaluation.category_means(np.array([1, 0.5, 0.25]), np.array([0, 0, 1]))
    array([0.75, 0.25])
    """
    scored = ~np.isnan(scores)
    count = int(codes.max(initial=-1)) + 1
    sums = np.bincount(codes[scored], scores[scored], count)
    with np.errstate(invalid="ignore"):
        return np.divide(sums, np.bincount(codes[scored], minlength=count))


def mean_separation(scores: Floats, codes: Ints) -> float:
    """Average the nodes' scores within each category, then across categories.

    Parameters
    ----------
    scores
        A score for each node, with NaN for none, as from ``node_separation``.
    codes
        Each node's category, as an integer array of codes from 0, with -1 for none.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> sn.evaluation.mean_separation(np.array([1, 0.5, 0.25]), np.array([0, 0, 1]))
    0.5
    """
    means = category_means(scores, codes)
    means = means[~np.isnan(means)]
    return float(means.mean()) if len(means) else np.nan


def separation(adjacency: Sparse, codes: Ints) -> float:
    """How far a node's neighbours share its category: 0 is chance, and 1 is always.

    It is the ``mean_separation`` of ``node_separation``, so every category counts alike.

    Parameters
    ----------
    adjacency
        The graph's symmetric CSR array, such as ``network.adjacency``.
    codes
        Each node's category, as an integer array of codes from 0, with -1 for none.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> from scipy.sparse import csr_array
    >>> path = csr_array(np.eye(4, k=1) + np.eye(4, k=-1))
    >>> round(sn.evaluation.separation(path, np.array([0, 0, 1, 1])), 3)
    0.625
    """
    return mean_separation(node_separation(adjacency, codes), codes)


def modularity(adjacency: Sparse, codes: Ints, resolution: float = 1.0) -> float:
    """Weighted modularity, ``Σ_c [W_c / W - resolution · (S_c / 2W)²]``; NaN without edges.

    ``W`` is the weight of all edges, ``W_c`` of those inside ``c``, and ``S_c`` the sum of the
    strengths in ``c``. Nodes with code -1 are left out. A self-loop counts as in networkx.

    Parameters
    ----------
    adjacency
        The graph's symmetric CSR array, such as ``network.adjacency``.
    codes
        Each node's community or category, as an integer array of codes from 0, with -1 for none.
    resolution
        A higher one favours smaller communities.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> from scipy.sparse import csr_array
    >>> two_pairs = csr_array(np.kron(np.eye(2), [[0, 1], [1, 0]]))
    >>> sn.evaluation.modularity(two_pairs, np.array([0, 0, 1, 1]))
    0.5

    References
    ----------
    Newman, *Analysis of weighted networks*, Physical Review E 70, 056131 (2004).
    https://doi.org/10.1103/PhysRevE.70.056131

    Reichardt and Bornholdt, *Statistical mechanics of community detection*, Physical Review E 74,
    016110 (2006). https://doi.org/10.1103/PhysRevE.74.016110
    """
    labelled = codes >= 0
    own, other = _codes_at_ends(adjacency, codes)
    weights = adjacency.data
    if not labelled.all():
        weights = np.where((own >= 0) & (other >= 0), weights, 0.0)
    largest = weights.max(initial=0.0)
    if largest == 0:
        return np.nan
    weights = weights / largest  # Sums of very large weights would overflow.
    loops = adjacency.diagonal()[labelled] / largest
    strengths = _row_sums(adjacency, weights)[labelled] + loops
    total = strengths.sum()
    inside = (weights * (own == other)).sum() + loops.sum()
    shares = np.bincount(codes[labelled], strengths) / total
    return float(inside / total - resolution * np.square(shares).sum())


def _codes_at_ends(adjacency: Sparse, codes: Ints) -> tuple[Ints, Ints]:
    """The codes of the row and of the column of each stored entry, in the fewest bytes."""
    small = codes.astype(np.min_scalar_type(-1 - int(codes.max(initial=0))))
    return np.repeat(small, np.diff(adjacency.indptr)), small.take(adjacency.indices)


def _row_sums(adjacency: Sparse, entries: Array) -> Array:
    filled = np.diff(adjacency.indptr) > 0
    sums = np.zeros(len(filled), dtype=np.promote_types(entries.dtype, np.int32))
    sums[filled] = np.add.reduceat(entries, adjacency.indptr[:-1][filled], dtype=sums.dtype)
    return sums
