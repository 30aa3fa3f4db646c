"""The similarity network of a table: a node for each row, and edges between the most alike."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from simnet.build.normalized import Normalized
from simnet.build.precomputed import square_table
from simnet.build.remarks import LEARNT_HERE, with_prevalence
from simnet.build.replicates import take_replicates
from simnet.build.space import Space
from simnet.core.errors import SimnetError, unknown_name
from simnet.core.network import Network
from simnet.core.seeds import as_seed
from simnet.core.table import Table
from simnet.core.types import Seed
from simnet.engine import MAX_EDGES, Engine
from simnet.normalization import NORMALIZATIONS, FittedNormalization, NormalizationLike
from simnet.similarity import SIMILARITIES, Precomputed, Similarity
from simnet.sparsification import SPARSIFIERS, Sparsifier
from simnet.tables.containers import to_table

if TYPE_CHECKING:
    import networkx as nx

NORMALIZATION, SIMILARITY, SPARSIFIER = "spn", "coincidence:d=5,e=1", "knn:15"

P = ParamSpec("P")
T = TypeVar("T")

logger = logging.getLogger("simnet")


def build_network(
    data: Any,
    labels: Any = None,
    normalization: NormalizationLike = NORMALIZATION,
    similarity: str | Similarity = SIMILARITY,
    sparsifier: str | Sparsifier = SPARSIFIER,
    *,
    group: Any = None,
    missing: str | None = None,
    search: str = "exact",
    rng: Seed = 0,
    n_jobs: int | None = None,
    device: str = "cpu",
    client: Any = None,
    nodes: str = "rows",
    recall: float = 0.95,
    max_edges: int = MAX_EDGES,
) -> Network:
    """Build the similarity network of a table: normalize, compare all pairs, and keep the best.

    The graph is undirected, weighted by similarity, and has a node for every row. It is the same,
    bit for bit, on any number of threads, on a GPU and on a cluster.

    Parameters
    ----------
    data
        A Table, array, nested list, SciPy sparse array, pandas or Polars frame, Arrow table,
        AnnData, or a graph whose nodes carry numbers. It is not changed.
    labels
        The categories: a column name, or a value for each row. A Series is aligned by its index.
    normalization, similarity, sparsifier
        Method strings or objects; ``simnet methods`` lists them. A precomputed matrix is not
        normalized.
    group
        Marks replicates, and is given like ``labels``. Rows with the same value are never joined.
    missing
        What fills a missing value: ``"neighbours"`` (the default), ``"median"`` or ``"zero"``.
        ``"error"`` refuses it.
    search
        ``"exact"``, or ``"approximate"``, which measures its recall and reports it as
        ``network.recall``. Weights are exact in both.
    rng
        The seed of the approximate search's samples. The exact search draws nothing.
    n_jobs
        The number of threads; by default, all cores.
    device
        ``"cpu"``, or ``"cuda"`` for an NVIDIA GPU.
    client
        A Dask client, to run the search on its cluster.
    nodes
        ``"rows"``, or ``"features"`` for a network of the normalized columns.
    recall
        The share of the true neighbours that the approximate search must find.
    max_edges
        A graph expected to have more edges than this is refused before the work starts.

    Returns
    -------
    Network
        Its ``remarks`` say what was filled or left out. Those that are new are also logged as
        warnings, to the logger ``simnet``.

    Examples
    --------
    >>> import simnet as sn
    >>> network = sn.build_network(sn.datasets.wine(), sparsifier="knn:10")
    >>> network.n_nodes, network.methods["similarity"]
    (178, 'coincidence:d=5,e=1')

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024).
    """
    measure, rule = SIMILARITIES.parse(similarity), SPARSIFIERS.parse(sparsifier)
    engine = Engine(search, recall, as_seed(rng), n_jobs, device, client, max_edges)
    if nodes not in ("rows", "features"):
        raise unknown_name("choice of nodes", nodes, ["rows", "features"])
    if isinstance(measure, Precomputed):
        table = square_table(data, labels, measure)
    else:
        table = to_table(data, labels)
    if group is not None and nodes == "features":
        raise SimnetError("group applies to rows. Leave it out of a network of features.")
    table, replicates = take_replicates(table, group)
    if not isinstance(measure, Precomputed):
        rows = Normalized.of(table, normalization, missing, n_jobs)
    elif str(NORMALIZATIONS.parse(normalization)) in (NORMALIZATION, "none"):
        rows = Normalized(table, table.gaps, "none")
    else:
        raise SimnetError(f"A {measure.name} matrix is used as it is. Leave out the normalization.")
    rows = rows.transposed() if nodes == "features" else rows
    with engine:
        network = Space(rows, measure, engine, replicates).network(rule)
    network = with_prevalence(network, table) if nodes == "features" else network
    if NORMALIZATIONS.parse(normalization).learns:
        network = replace(network, remarks=(*network.remarks, LEARNT_HERE))
    marks = group if replicates is None or isinstance(group, str) else replicates.tolist()
    settings = {"group": marks, "missing": missing, "nodes": nodes, "recall": recall}
    # A saved network is fitted to its table again, which the caller's later changes must not reach.
    table = rows.fitted.copy_of(table) if isinstance(rows.fitted, FittedNormalization) else table
    network = replace(network, source=table, settings=settings)
    for remark in network.remarks[len(data.remarks) if isinstance(data, Table) else 0 :]:
        logger.warning("%s", remark)
    return network


def _with_parameters_of(model: Callable[P, Any]) -> Callable[[Callable[..., T]], Callable[P, T]]:
    """Show a function that passes its arguments on with the parameters that they go to."""

    def decorate(function: Callable[..., T]) -> Callable[P, T]:
        parameters = list(inspect.signature(model).parameters.values())
        vars(function)["__signature__"] = inspect.signature(function).replace(parameters=parameters)
        return function

    return decorate


@_with_parameters_of(build_network)
def similarity_graph(*arguments: Any, **options: Any) -> "nx.Graph[Any]":
    """Build the similarity network of a table as a networkx graph.

    Parameters
    ----------
    data, labels
        The rows, and their categories, in any form that ``build_network`` takes.
    normalization, similarity, sparsifier
        Method strings or objects; ``simnet methods`` lists them.
    group, missing, search, rng, n_jobs, device, client, nodes, recall, max_edges
        As in ``build_network``.

    Returns
    -------
    networkx.Graph
        Each edge has its similarity as ``weight``, and each node its label and other columns.

    Examples
    --------
    >>> import simnet as sn
    >>> graph = sn.similarity_graph([[1, 2], [2, 2], [9, 1]], None, "none", "jaccard", "knn:1")
    >>> graph[0][1]
    {'weight': 0.75}
    """
    return build_network(*arguments, **options).to_networkx()
