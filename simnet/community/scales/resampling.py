"""Divide a graph again without a third of its nodes, and place those by their neighbours' votes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from simnet.community.scales.csr import (
    CsrGraph,
    canonical_order,
    connected_parts,
    even_out,
    from_adjacency,
    subgraph,
)
from simnet.community.scales.ladder import Ladder, is_large
from simnet.core.jit import kernel
from simnet.core.progress import progress
from simnet.core.threads import thread_count, thread_map
from simnet.core.types import Array, Ints, Sparse

#: Each this many resamples in a row leave every node out once.
FOLDS = 3
_REPEATS = 4

#: Divides a graph with a seed. Each row of the result is a membership.
Divider = Callable[[CsrGraph, int], Ints]


@dataclass(frozen=True, eq=False)
class Resampled:
    """A graph's ladder, and the ladders of its resamples.

    Attributes
    ----------
    linked
        The nodes that have edges: first ``nodes``, then those of the tiny components.
    components
        The component of every node of the graph.
    ladder
        The partitions of ``nodes``.
    resamples
        For each resample, its partitions of ``linked``.
    """

    linked: Ints
    components: Ints
    ladder: Ladder
    resamples: list[Ints]

    @classmethod
    def of(
        cls, adjacency: Sparse, seed: int, n_jobs: int | None = 1, replicates: Ints | None = None
    ) -> "Resampled":
        """Nodes that share a code in ``replicates`` are left out together."""
        whole = from_adjacency(adjacency)
        components = _components(whole)
        nodes, tiny = _main_and_tiny(whole, components)
        graph, rest = subgraph(whole, nodes), subgraph(whole, tiny)
        del whole
        # Otherwise hubs and dense regions outweigh the rest, and are cut finer at one resolution.
        even_out(graph)
        large = is_large(graph)

        def divide(part: CsrGraph, own_seed: int) -> Ints:
            return Ladder.of(part, own_seed, large).memberships

        runs = resampling_runs(graph, nodes, replicates, seed, divide, large)
        ladder, *resamples = run_all([partial(Ladder.of, graph, seed, large), *runs], n_jobs)
        if len(tiny):
            runs = resampling_runs(
                rest, tiny, replicates, seed, lambda part, _: _components(part)[None], large
            )
            resamples = [
                np.hstack([one, run() + one.max(axis=1, keepdims=True) + 1])
                for one, run in zip(resamples, runs, strict=True)
            ]
        return cls(np.concatenate([nodes, tiny]), components, ladder, resamples)

    @property
    def nodes(self) -> Ints:
        """The nodes that have a say in the choice of scale. The other components stay whole."""
        return self.linked[: self.ladder.memberships.shape[1]]

    def judges(self) -> list[Ints]:
        """What ranks the partitions: each resample's partitions of ``nodes``, and the components.

        Leaving nodes out can break a thin community, which new rows would have joined up again.
        That lowers the stability that is stated, but should not lose the community its rank.
        """
        components = self.ladder.memberships[-1]
        return [np.vstack([one[:, : len(components)], components]) for one in self.resamples]

    def on_all_nodes(self, memberships: Ints) -> Ints:
        """Put memberships of ``nodes`` or ``linked`` in the graph's order, beside the others."""
        whole = self.components + memberships.max(axis=-1, keepdims=True, initial=-1) + 1
        whole[..., self.linked[: memberships.shape[-1]]] = memberships
        extended: Ints = whole
        return extended


def _components(graph: CsrGraph) -> Ints:
    return connected_parts(graph, np.zeros(len(graph.strengths), np.int32))[0]


def _main_and_tiny(graph: CsrGraph, components: Ints) -> tuple[Ints, Ints]:
    """Sort the nodes that have edges by whether their component is tiny.

    A tiny one has no more nodes than the largest has edges per node. A k-nearest-neighbour graph
    has none.
    """
    nodes = canonical_order(graph)
    if not len(nodes):
        return nodes, nodes
    edges = np.bincount(components, np.diff(graph.offsets)) / 2
    sizes = np.bincount(components[nodes], minlength=len(edges))
    largest = np.lexsort((edges, sizes))[-1]
    is_tiny = sizes[components[nodes]] <= edges[largest] / sizes[largest]
    return nodes[~is_tiny], nodes[is_tiny]


def resampling_runs(
    graph: CsrGraph, nodes: Ints, replicates: Ints | None, seed: int, divide: Divider, large: bool
) -> list[Callable[[], Ints]]:
    """A call for each resample of ``graph``, which is a network's subgraph on ``nodes``.

    A large graph's resamples vary so little that one round of them serves.
    """
    draws = FOLDS if large else FOLDS * _REPEATS
    units = np.arange(len(nodes)) if replicates is None else pd.factorize(replicates[nodes])[0]
    return [partial(_resample, graph, units, seed, draw, divide) for draw in range(draws)]


def run_all(runs: list[Callable[[], Any]], n_jobs: int | None) -> list[Any]:
    results = []
    threads = min(thread_count(n_jobs), len(runs))
    with progress("Resampling", len(runs)) as advance, thread_map(threads) as each:
        for result in each(call, runs):
            results.append(result)
            advance(1)
    return results


def _resample(graph: CsrGraph, units: Ints, seed: int, draw: int, divide: Divider) -> Ints:
    repeat, fold = divmod(draw, FOLDS)
    places = np.random.default_rng([seed, repeat]).permutation(units.max(initial=-1) + 1)[units]
    kept = np.flatnonzero(places % FOLDS != fold).astype(np.int32)
    smaller = subgraph(graph, kept)
    found = divide(smaller, seed + draw + 1)
    # A node that lost all its neighbours is placed like one that was left out.
    known = np.zeros(len(places), np.bool_)
    known[kept] = smaller.strengths > 0
    memberships = np.zeros((len(found), len(places)), np.int32)
    memberships[:, kept] = found
    _place(graph, memberships, known)
    return memberships


@kernel()
def _place(graph: CsrGraph, memberships: Ints, known: Array) -> None:
    """Give each unknown node the community with the most weight among its known neighbours."""
    offsets, neighbours, weights, _ = graph
    count = len(known)
    votes, voters, shares = np.zeros(count), np.empty(count, np.int32), np.empty(count)
    waiting, before = np.flatnonzero(~known), count + 1
    while 0 < len(waiting) < before:
        before, voting = len(waiting), known.copy()
        for node in waiting:
            found = 0
            for edge in range(offsets[node], offsets[node + 1]):
                voters[found], shares[found] = neighbours[edge], weights[edge]
                found += voting[neighbours[edge]]
            known[node] = found > 0
            for membership in memberships:
                most = 0.0
                for voter in range(found):
                    community = membership[voters[voter]]
                    votes[community] += shares[voter]
                    if votes[community] > most:
                        membership[node], most = community, votes[community]
                for voter in range(found):
                    votes[membership[voters[voter]]] = 0
        waiting = np.flatnonzero(~known)
    # Whole components may be out of reach. Their nodes are left alone.
    for membership in memberships:
        unused = membership.max() + 1 if len(waiting) else 0
        for number, lost in enumerate(waiting):
            membership[lost] = unused + number
