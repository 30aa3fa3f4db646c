"""``compare_communities``: several methods or partitions of one graph, side by side."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.community.base import COMMUNITIES, CommunityMethod
from simnet.community.scales.ladder import MANY_EDGES
from simnet.community.scales.overlap import rand_indices
from simnet.community.stability import measured
from simnet.core.columns import category_codes, free_name
from simnet.core.conversion import as_network
from simnet.core.display import card, printable
from simnet.core.errors import SimnetError, listing
from simnet.core.network import Network
from simnet.core.partition import Partition, as_partition
from simnet.core.seeds import as_seed
from simnet.core.threads import thread_count
from simnet.core.types import Seed
from simnet.evaluation import modularity
from simnet.evaluation.scores import against_categories

_QUICK, _SLOW = ("auto", "leiden", "louvain", "cpm"), ("surprise", "infomap", "walktrap")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several divisions of one graph.

    Attributes
    ----------
    table
        A row for each ``method``, in the order given: its ``communities``, its ``lone`` nodes, the
        size of the ``largest``, its ``modularity`` and its ``stability``. With categories, also
        ``ari``, ``ami`` and ``nmi``.
    agreement
        The ARI of every two.
    partitions
        Each one's Partition by name, as ``write_graph`` takes them.
    remarks
        The default methods that were left out, and why.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> compared = sn.compare_communities(nx.barbell_graph(6, 0), ["leiden", "infomap"])
    >>> float(compared.agreement.loc["leiden", "infomap"])
    1.0
    """

    table: pd.DataFrame
    agreement: pd.DataFrame
    partitions: dict[str, Partition]
    remarks: tuple[str, ...] = ()

    def __repr__(self) -> str:
        lines = self.table.reset_index().to_string(index=False, float_format="%.2f").split("\n")
        return "\n".join(map(printable, [*lines, *self.remarks]))

    def _repr_html_(self) -> str:
        return card("Comparison", table=self.table.round(2).reset_index(), notes=self.remarks)


def compare_communities(
    graph: Any,
    methods: Any = None,
    labels: Any = None,
    rng: Seed = 0,
    *,
    weight: Hashable | None = "weight",
    n_jobs: int | None = None,
) -> Comparison:
    """Divide a graph in several ways, and say how stable each is and how far they agree.

    A method's ``stability`` is the mean ARI of its partition with those that it finds when a third
    of the nodes are left out, and then placed by their neighbours' votes. A ready-made partition is
    compared with the most alike scale of each resample, as those of ``auto`` are.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    methods
        Method strings, method objects or Partitions; or ``{name: method or partition}``, with
        partitions in any form that ``evaluate`` takes. By default ``auto``, ``leiden``, ``louvain``
        and ``cpm``, and up to 100,000 edges also ``surprise``, ``infomap`` and ``walktrap``.
    labels
        The categories to score against, as in ``evaluate``. By default the network's own.
    rng
        The seed.
    weight
        The edge attribute that holds the weights. None makes every edge weigh 1.
    n_jobs
        The number of threads for ``auto``; by default, all cores.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> compared = sn.compare_communities(nx.ring_of_cliques(4, 8), ["auto", "leiden:count=2"])
    >>> compared.table["communities"].to_dict()
    {'auto': 4, 'leiden:count=2': 2}

    References
    ----------
    Hubert and Arabie, *Comparing partitions*, Journal of Classification 2, 193-218 (1985).
    https://doi.org/10.1007/BF01908075
    """
    network, seed, threads = as_network(graph, weight), as_seed(rng), thread_count(n_jobs)
    column = network.labels if labels is None else network.column(labels)
    defaults, remarks = [*_QUICK, *_SLOW], []
    if methods is None and network.n_edges > MANY_EDGES:
        defaults = [*_QUICK]
        remarks += [f"Left out {listing(_SLOW)}, which are slow on a graph this large."]
    partitions = {}
    for name, entry in _named(defaults if methods is None else methods, network).items():
        try:
            partitions[name] = _divided(network, entry, seed, threads)
        except SimnetError as error:
            if methods is not None:
                raise
            remarks += [f"Left out {name}: {error}"]
    return side_by_side(network, partitions, column, remarks)


def side_by_side(
    network: Network, partitions: dict[str, Partition], column: Any, remarks: Iterable[str]
) -> Comparison:
    """Score partitions whose stabilities are known, against ``column`` and against each other."""
    names = pd.Index(list(partitions), name="method")
    table = pd.DataFrame([_scores(network, one, column) for one in partitions.values()], names)
    memberships = np.array([one.membership for one in partitions.values()])
    pairwise = pd.DataFrame(rand_indices(memberships, memberships), names, names)
    return Comparison(table, pairwise, partitions, tuple(remarks))


def _named(methods: Any, network: Network) -> dict[str, CommunityMethod | Partition]:
    def parsed(entry: Any) -> CommunityMethod | Partition:
        if isinstance(entry, str | CommunityMethod):
            return COMMUNITIES.parse(entry)
        return as_partition(entry, network.ids)

    if isinstance(methods, Mapping):
        named = {str(name): parsed(entry) for name, entry in methods.items()}
    else:
        named, one = {}, isinstance(methods, str) or not isinstance(methods, Iterable)
        for entry in dict.fromkeys(map(parsed, [methods] if one else methods)):
            name = entry.methods.get("communities") if isinstance(entry, Partition) else str(entry)
            named[free_name(name or "partition", named)] = entry
    if not named:
        raise SimnetError("Give at least one community method, or None for the default ones.")
    return named


def _divided(
    network: Network, entry: CommunityMethod | Partition, seed: int, threads: int
) -> Partition:
    if isinstance(entry, Partition):
        return measured(network, replace(entry, scales=()), None, seed, threads)
    found = entry.partition(network, seed, threads)
    return measured(network, found, entry, seed) if found.stability is None else found


def _scores(network: Network, partition: Partition, labels: Any) -> dict[str, Any]:
    scores = {
        "communities": partition.n_groups,
        "lone": int(np.count_nonzero(partition.sizes == 1)),
        "largest": int(partition.sizes.max(initial=0)),
        "modularity": modularity(network.adjacency, partition.membership),
        "stability": partition.stability,
    }
    if labels is None:
        return scores
    return scores | against_categories(category_codes(labels)[0], partition.membership)
