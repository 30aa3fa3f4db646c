"""The stability of a partition that ``auto`` did not find, and any stability in words."""

import numpy as np

from simnet.community.base import CommunityMethod
from simnet.community.graph import WeightedGraph
from simnet.community.scales.csr import CsrGraph, canonical_order, from_adjacency, subgraph
from simnet.community.scales.ladder import is_large
from simnet.community.scales.ranking import with_stability
from simnet.community.scales.resampling import Resampled, resampling_runs, run_all
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.core.types import Ints

#: A partition is called stable from the first of these, and unstable under the second.
STABLE, UNSTABLE = 0.85, 0.6


def stability_sentence(stability: float) -> str:
    """Say what a stability means, judged by the figure as it is shown."""
    shown = round(stability, 2)
    word = "stable" if shown >= STABLE else "borderline" if shown >= UNSTABLE else "unstable"
    return f"The division is {word}: its stability is {shown:.2f} when rows are resampled."


def measured(
    network: Network,
    partition: Partition,
    method: CommunityMethod | None,
    seed: int,
    n_jobs: int | None = None,
) -> Partition:
    """Run a partition's own method on each resample, or without one, Leiden at every scale."""
    if method is None:
        view = Resampled.of(network.adjacency, seed, n_jobs, network.replicates)
        return with_stability(partition, view.linked, view.resamples)
    whole, unit = from_adjacency(network.adjacency), network.adjacency.data.max(initial=0)
    nodes = canonical_order(whole)

    def divide(part: CsrGraph, own_seed: int) -> Ints:
        count = len(part.strengths)
        sources = np.repeat(np.arange(count), np.diff(part.offsets))
        once = sources < part.neighbours
        weights = part.weights[once].astype(float) * unit
        graph = WeightedGraph.of_edges(count, sources[once], part.neighbours[once], weights)
        try:
            membership = method.divide_all(graph, own_seed)
        except SimnetError:
            # The resample fell into more pieces, or has fewer nodes, than the method's count.
            membership = graph.components()
        return np.unique_inverse(membership).inverse_indices[None]

    linked = subgraph(whole, nodes)
    runs = resampling_runs(linked, nodes, network.replicates, seed, divide, is_large(linked))
    # The libraries hold the GIL, so threads would gain nothing.
    return with_stability(partition, nodes, run_all(runs, 1))
