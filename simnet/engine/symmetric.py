"""The weighted, symmetric CSR array of the pairs that a rule has selected."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simnet.core.stripes import in_stripes
from simnet.core.threads import Team, thread_map
from simnet.core.types import Floats, Ints, Sparse
from simnet.engine.workers import Workers

# Fewer selected pairs than this for each thread don't repay cutting up the array.
_PAIRS_FOR_THREAD = 2**17


def symmetric_graph(
    selected: Any, weigh: Callable[[Ints, Ints], Floats], once: bool, workers: Workers
) -> Sparse:
    """``selected`` is a boolean CSR array with each pair in either direction, or in both.

    With ``once``, a weight is copied to its pair's other direction, not computed again.
    """
    count = selected.shape[0]

    def both_directions(start: int, stop: int) -> Any:
        if stop - start == count:
            both = selected + selected.T
        else:
            both = selected[start:stop] + selected[:, start:stop].T
        both.sort_indices()
        return both

    parts = selected.nnz // _PAIRS_FOR_THREAD
    with thread_map(workers.threads) as run:
        both = in_stripes(both_directions, count, parts, Team(run, workers.threads))
    offsets, targets, total = both.indptr, both.indices, both.nnz
    sources = np.empty(total, np.int32)

    def repeat(start: int, stop: int) -> None:
        rows, ends = np.arange(start, stop, dtype=np.int32), offsets[start : stop + 1]
        sources[ends[0] : ends[-1]] = np.repeat(rows, np.diff(ends))

    workers.over_rows(repeat, count, 1 + total / count)
    if not once:
        return csr_array((weigh(sources, targets), targets, offsets), shape=selected.shape)
    upward, weights = sources <= targets, np.zeros(total)
    weights[upward] = weigh(sources[upward], targets[upward])
    graph = csr_array((weights, targets, offsets), shape=selected.shape)
    graph.data[~upward] = graph.T.tocsr().data[~upward]
    return graph
