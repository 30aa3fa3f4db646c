"""``compare``: check the arguments, and start the study of a table with or without labels."""

from collections.abc import Mapping
from typing import Any

from simnet.community import COMMUNITIES, CommunityMethod
from simnet.core.parameters import Number, checked
from simnet.core.seeds import as_seed
from simnet.core.types import Seed
from simnet.engine import MAX_EDGES, Engine
from simnet.sparsification import SPARSIFIERS
from simnet.study.compare.labelled import study_with_labels
from simnet.study.compare.plan import NONE, is_none
from simnet.study.compare.result import Study
from simnet.study.compare.start import Start
from simnet.study.compare.unlabelled import study_without_labels
from simnet.study.grid import parse_axis

# With fewer, no result could be significant at the 5% level.
_PERMUTATIONS = Number(at_least=19, whole=True)
_DEPTH = Number(at_least=1, whole=True)


def compare(
    data: Any,
    labels: Any = None,
    normalizations: Any = None,
    similarities: Any = None,
    sparsifiers: Any = None,
    *,
    group: Any = None,
    within: Any = None,
    depth: int | str | None = None,
    matrices: Mapping[str, Any] | None = None,
    rng: Seed = 0,
    communities: str | CommunityMethod | None = None,
    permutations: int = 999,
    missing: str | None = None,
    search: str = "exact",
    n_jobs: int | None = None,
    device: str = "cpu",
    client: Any = None,
    recall: float = 0.95,
    max_edges: int = MAX_EDGES,
) -> Study:
    """Find which normalization and similarity separate a table's categories best, and how surely.

    Each choice builds a graph and scores its ``separation``: the mean, within and then across the
    categories, of ``(h - p) / (1 - p)``, where ``h`` is the share of a row's neighbours in its own
    category and ``p`` is that share by chance. Intervals and ties come from a paired jackknife on
    the fixed graphs. The p-value compares the best score with the best of every shuffle. A choice
    that learns from the labels is scored only on rows that it did not learn from.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes.
    labels
        The categories: a column name, or a value for each row. By default, a Table's own. Without
        any, the choices are ranked by the criterion of ``discover``.
    normalizations, similarities, sparsifiers
        One method, a list, or a range such as ``"threshold:0.1..0.9"``, to replace that axis of the
        grid. The default is ten normalizations by three similarities, with ``relevance`` and what
        suits the kind of table, on kNN graphs whose k suits the categories' sizes.
    group
        The unit that was sampled, if rows are replicates; given like ``labels``. Replicates are
        never joined, and are shuffled and left out together. By default they are looked for in
        the columns, the ids and the order of the rows; ``"none"`` takes the rows as independent.
    within
        Strata, such as batches; given like ``labels``. Each is normalized, joined and shuffled
        apart from the others.
    depth
        The total to which each row of counts is drawn down. By default that is done only if the
        totals differ between the categories; ``"none"`` takes the counts as they are.
    matrices
        By name, square matrices of distances or similarities among the rows, which compete with
        the other choices. A frame is matched to the rows by id.
    rng
        The seed of the shuffles and of the communities.
    communities
        The method whose communities are scored on every graph, or ``"none"``. By default ``auto``,
        which above 2,000 rows runs only for the best and the usual choice.
    permutations
        The number of shuffles. The least p-value is ``1 / (permutations + 1)``.
    missing, search, n_jobs, device, client, recall, max_edges
        As in ``build_network``. A Dask client runs the cells of the grid as tasks.

    Returns
    -------
    Study

    Examples
    --------
    >>> import simnet as sn
    >>> study = sn.compare(sn.datasets.wine(), None, ["none", "standard"], "euclidean")
    >>> study.table[["normalization", "tied_with_best"]].values.tolist(), study.p_value
    ([['standard', True], ['none', False]], 0.001)

    References
    ----------
    Anderson, *A new method for non-parametric multivariate analysis of variance*, Austral Ecology
    26 (2001), and *Distance-based tests for homogeneity of multivariate dispersions*, Biometrics 62
    (2006).
    """
    engine = Engine(search, recall, as_seed(rng), n_jobs, device, client, max_edges)
    rules = None if sparsifiers is None else parse_axis(SPARSIFIERS, sparsifiers, ())
    method: CommunityMethod | bool = communities is None
    if communities is not None and str(communities).lower() != "none":
        method = COMMUNITIES.parse(communities)
    permutations = checked("permutations", _PERMUTATIONS, permutations)
    if depth is not None and not is_none(depth):
        depth = checked("depth", _DEPTH, depth)
    settings = {
        "labels": labels,
        "normalizations": normalizations,
        "similarities": similarities,
        "sparsifiers": None,
        "group": NONE if is_none(group) else group,
        "within": within,
        "depth": NONE if is_none(depth) else depth,
        **({} if matrices is None else {"matrices": matrices}),
        "rng": engine.seed,
        "communities": None if communities is None else str(method or "none"),
        "permutations": permutations,
        "missing": missing,
        "search": search,
        **({"recall": engine.recall} if search == "approximate" else {}),
    }
    start = Start.of(data, settings, engine)
    with engine:
        if start.builder.table.labels is None:
            return study_without_labels(start.builder, rules, start.settings)
        return study_with_labels(start.plan(), rules, method, start.own is None, start.settings)
