"""Warnings on a graph that has no edges, falls into small components, or rests on rare features."""

from dataclasses import replace

import numpy as np

from simnet.core.errors import counted
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Sparse
from simnet.engine import Pairs
from simnet.normalization.selection import prevalence

# A graph is shattered when its components average fewer nodes than this.
_SMALL_COMPONENT = 4
_RARE = 2
_SAMPLED_PAIRS = 500_000
LEARNT_HERE = (
    "relevance learnt from these rows' labels, so this network parts the categories better than "
    "one of new rows would, even on noise. For a picture or a score, use that of compare."
)


def graph_remarks(adjacency: Sparse, pairs: Pairs) -> list[str]:
    """Say so if a graph is empty or badly shattered, with the range of the similarities."""
    degrees = np.diff(adjacency.indptr)
    if adjacency.nnz == 0:
        problem = "The graph has no edges."
    elif np.count_nonzero(degrees < 2 * _SMALL_COMPONENT) * 2 * _SMALL_COMPONENT < pairs.count:
        return []
    else:
        from scipy.sparse.csgraph import connected_components

        pieces = connected_components(adjacency, connection="strong")[0]
        if pieces == 1 or pieces * _SMALL_COMPONENT <= pairs.count:
            return []
        alone = counted(int(np.count_nonzero(degrees == 0)), "node has", "nodes have")
        problem = f"The graph falls into {pieces:,} pieces, and {alone} no edge."
    if pairs.n_pairs <= _SAMPLED_PAIRS:
        which, weights = "The similarities", pairs.weights(*np.triu_indices(pairs.count, 1))
    else:
        which = "In a sample, the similarities"
        weights = pairs.weights(*pairs.sample(_SAMPLED_PAIRS)[:2])
    low, middle, high = np.quantile(weights, [0, 0.5, 1])
    return [
        f"{problem} {which} run from {low:.3g} to {high:.3g}, with a median of {middle:.3g}. "
        "A lower threshold, a larger k, or +mst joins more."
    ]


def with_prevalence(network: Network, table: Table) -> Network:
    """Give a network of features the number of rows that have each, and warn of rare ones.

    Two features that occur in the same row and nowhere else are as similar as can be.
    """
    seen = dict(zip(table.features, prevalence(table.values).tolist(), strict=True))
    if not all(name in seen for name in network.ids):  # The normalization made new features.
        return network
    rows = np.array([seen[name] for name in network.ids])
    sources, targets, _ = network.edges()
    rare = (rows <= _RARE) & (rows < len(table))
    share = float((rare[sources] | rare[targets]).mean()) if len(sources) else 0.0
    remark = (
        f"{share:.0%} of the edges touch a rare feature: {counted(int(rare.sum()), 'is', 'are')} "
        f"seen in at most {_RARE} rows, and these look alike by chance. To leave them out, start "
        f"the normalization with prevalent:{(_RARE + 0.5) / len(table):.2g}+, or a larger share."
    )
    return replace(
        network,
        attributes=network.attributes.assign(prevalence=rows),
        remarks=(*network.remarks, *[remark] * (share >= 0.05)),
    )
