"""``compare``: check the arguments, and start the study of a table with or without labels."""

from collections.abc import Iterable
from typing import Any

from simnet.build.normalized import require_two
from simnet.build.replicates import replicate_codes
from simnet.community import COMMUNITIES, CommunityMethod
from simnet.core.columns import category_codes
from simnet.core.errors import SimnetError
from simnet.core.parameters import Number, checked
from simnet.core.seeds import as_seed
from simnet.core.types import Array, Seed
from simnet.engine import MAX_EDGES, Engine
from simnet.normalization.missing import way_to_fill
from simnet.sparsification import SPARSIFIERS
from simnet.study.compare.labelled import study_with_labels
from simnet.study.compare.result import Study
from simnet.study.compare.unlabelled import study_without_labels
from simnet.study.grid import MethodGrid, parse_axis
from simnet.study.networks import Builder, Recipe
from simnet.tables import as_table, take_column

# With fewer, no result could be significant at the 5% level.
_PERMUTATIONS = Number(at_least=19, whole=True)


def compare(
    data: Any,
    labels: Any = None,
    normalizations: Any = None,
    similarities: Any = None,
    sparsifiers: Any = None,
    *,
    group: Any = None,
    within: Any = None,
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
    the fixed graphs. The p-value compares the best score with the best of every shuffle.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes.
    labels
        The categories: a column name, or a value for each row. By default, a Table's own. Without
        any, the choices are ranked by the criterion of ``discover``.
    normalizations, similarities, sparsifiers
        One method or a list of them, to replace that axis of the grid. The default is ten
        normalizations by three similarities, on kNN graphs whose k suits the categories' sizes.
    group
        The unit that was sampled, if rows are replicates; given like ``labels``. Replicates are
        never joined, and are shuffled and left out together.
    within
        Strata, such as batches; given like ``labels``. Each is normalized, joined and shuffled
        apart from the others.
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
    """
    engine = Engine(search, recall, as_seed(rng), n_jobs, device, client, max_edges)
    rules = None if sparsifiers is None else parse_axis(SPARSIFIERS, sparsifiers, ())
    method: CommunityMethod | bool = communities is None
    if communities is not None and str(communities).lower() != "none":
        method = COMMUNITIES.parse(communities)
    permutations = checked("permutations", _PERMUTATIONS, permutations)
    table, replicates, strata = as_table(data, labels).copy(), None, None
    require_two(len(table))
    if group is not None:
        table, column = take_column(table, group, "group")
        replicates, group = replicate_codes(column), _recorded(group, column)
    if within is not None:
        table, column = take_column(table, within, "within")
        strata, within = category_codes(column)[0], _recorded(within, column)
        if strata.max() < 0:
            raise SimnetError("within has no value in any row. Choose another column.")
    grid = MethodGrid.of(table, normalizations, similarities)
    settings = {
        "labels": table.label_name,
        "normalizations": _strings(grid.normalizations),
        "similarities": _strings(grid.similarities),
        "sparsifiers": None,
        "group": group,
        "within": within,
        "rng": engine.seed,
        "communities": None if communities is None else str(method or "none"),
        "permutations": permutations,
        "missing": way_to_fill(missing, table),
        "search": search,
        **({"recall": engine.recall} if search == "approximate" else {}),
    }
    builder = Builder(table, Recipe(missing, replicates, strata), grid, engine)
    with engine:
        if table.labels is not None:
            return study_with_labels(builder, rules, method, settings)
        return study_without_labels(builder, rules, settings)


def _strings(methods: Iterable[object]) -> list[str]:
    return [str(method) for method in methods]


def _recorded(given: Any, column: Array) -> str | list[int | None]:
    """A column's name, or else its values as numbers that divide the rows in the same way."""
    if isinstance(given, str):
        return given
    return [None if code < 0 else code for code in category_codes(column)[0].tolist()]
