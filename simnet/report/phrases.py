"""Methods as a paper names them."""

from contextlib import suppress
from typing import Any

from simnet.core.coding import sources
from simnet.core.errors import SimnetError, counted, in_words
from simnet.core.methods import Family, Method
from simnet.core.parameters import spelled
from simnet.core.table import Table

# Parameters that a phrase does not take in follow it in brackets, unless they are at their default.
_PHRASES = {
    "normalization": {
        "none": "no normalization",
        "standard": "standardization",
        "robust": "scaling by the median and interquartile range",
        "minmax": "min–max scaling",
        "complement": "complement coding",
        "spn": "separate proportional normalization",
        "jpn": "joint proportional normalization",
        "proportional": "exponentiation",
        "rank": "rank transformation",
        "log": "log transformation and standardization",
        "sqrt": "square-root transformation",
        "log1p": "log(1 + x) transformation",
        "total": "total-sum scaling",
        "hellinger": "Hellinger transformation",
        "clr": "centred log-ratio transformation",
        "rarefy": "rarefaction",
        "prevalent": "filtering by prevalence",
        "variable": "selection of the {count} most variable features",
        "pca": "projection on the first {count} principal components",
        "relevance": "weighting of the features by their relevance to the categories",
    },
    "similarity": {
        "coincidence": "the coincidence index (d = {d}, e = {e})",
        "signed-coincidence": "the signed coincidence index",
        "jaccard": "the real-valued Jaccard index",
        "modified-jaccard": "the modified Jaccard index",
        "interiority": "the interiority index",
        "cosine": "cosine similarity",
        "pearson": "Pearson correlation",
        "spearman": "Spearman correlation",
        "euclidean": "Euclidean distance",
        "manhattan": "Manhattan distance",
        "minkowski": "Minkowski distance (p = {p})",
        "canberra": "Canberra distance",
        "bray-curtis": "Bray–Curtis dissimilarity",
        "precomputed": "precomputed similarities",
        "precomputed-distance": "precomputed distances",
    },
    "sparsifier": {
        "knn": "the {k}-nearest-neighbour graph",
        "mutual-knn": "the mutual {k}-nearest-neighbour graph",
        "snn": "the shared {k}-nearest-neighbour graph",
        "cknn": "the continuous {k}-nearest-neighbour graph",
        "tmfg": "the triangulated maximally filtered graph",
        "mst": "the maximum spanning forest",
        "percolation": "the graph at the percolation threshold",
        "complete": "the complete graph",
        "threshold": "the graph of pairs with a similarity of at least {t}",
        "degree": "the graph of the strongest pairs, up to a mean degree of {c}",
        "disparity": "the disparity filter's backbone (α = {alpha})",
    },
    "communities": {
        "auto": "the Leiden algorithm (Traag et al. 2019) over a range of resolutions",
        "leiden": "the Leiden algorithm (Traag et al. 2019) on modularity",
        "cpm": "the Leiden algorithm (Traag et al. 2019) on the constant Potts model",
        "surprise": "the Leiden algorithm (Traag et al. 2019) on asymptotic surprise",
        "louvain": "the Louvain algorithm",
        "infomap": "Infomap",
        "walktrap": "Walktrap",
        "agglomerative": "agglomerative clustering with {linkage} linkage",
    },
}


def steps_of(role: str, name: str) -> list[Method]:
    """The steps that a string spells; none for a user's own function, which has only a name."""
    from simnet.community import COMMUNITIES
    from simnet.normalization import NORMALIZATIONS
    from simnet.similarity import SIMILARITIES
    from simnet.sparsification import SPARSIFIERS

    families: list[Family[Any]] = [NORMALIZATIONS, SIMILARITIES, SPARSIFIERS, COMMUNITIES]
    with suppress(SimnetError):
        method = dict(zip(_PHRASES, families, strict=True))[role].parse(name)
        return list(getattr(method, "steps", None) or getattr(method, "parts", [method]))
    return []


def phrase(role: str, name: str) -> str:
    """Put a method string in words. One that has none is quoted.

    Examples
    --------
    >>> phrase("normalization", "total+pca:5")
    'total-sum scaling followed by projection on the first 5 principal components'
    >>> phrase("similarity", "jaccard:d=3"), phrase("sparsifier", "knn:15")
    ('the real-valued Jaccard index (d = 3)', 'the 15-nearest-neighbour graph')
    """
    steps = steps_of(role, name)
    if not steps or any(step.name not in _PHRASES[role] for step in steps):
        return f"the {role.replace('communities', 'method')} “{name}”"
    first, *later = (_step(_PHRASES[role][step.name], step) for step in steps)
    join = "joined with" if role == "sparsifier" else "followed by"
    return f"{first} {join} {in_words(later)}" if later else first


def cited(words: str) -> str:
    """Credit a phrase's proportional normalization or index, where it names one."""
    if not any(word in words for word in ("proportional", " index")):
        return words
    return f"{words} (Benatti and Costa 2024)".replace(") (Benatti", "; Benatti")


def measurements(table: Table) -> str:
    """Count a table's features as they were measured: a coded column is one."""
    text = counted(len(set(sources(table.features, table.codings))), "feature")
    return text + f" ({len(table.codings):,} categorical)" * bool(table.codings)


def _step(words: str, step: Method) -> str:
    values = {field: getattr(step, field.name) for field in step.parameters()}
    texts = {field.name: spelled(value) for field, value in values.items() if value is not None}
    others = [
        f"{field.name} = {texts[field.name]}"
        for field, value in values.items()
        if value != field.default and f"{{{field.name}}}" not in words
    ]
    return words.format(**texts) + f" ({', '.join(others)})" * bool(others)
