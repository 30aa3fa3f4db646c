"""The weighted, symmetric CSR array of the pairs that a rule has selected."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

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
    parts = max(1, min(workers.threads, selected.nnz // _PAIRS_FOR_THREAD))
    ranges = list(pairwise(count * part // parts for part in range(parts + 1)))

    def both_directions(start: int, stop: int) -> Any:
        rows, columns = (
            (selected[start:stop], selected[:, start:stop]) if parts > 1 else [selected] * 2
        )
        both = rows + columns.T
        both.sort_indices()
        return both

    stripes = workers.run(both_directions, ranges)
    total = sum(stripe.nnz for stripe in stripes)
    offsets = np.zeros(count + 1, np.int32 if total < 2**31 else np.int64)
    np.cumsum(np.concatenate([np.diff(stripe.indptr) for stripe in stripes]), out=offsets[1:])
    sources, targets = np.empty(total, np.int32), np.empty(total, offsets.dtype)

    def join(stripe: Any, start: int, stop: int) -> None:
        span = slice(offsets[start], offsets[stop])
        sources[span] = np.repeat(np.arange(start, stop, dtype=np.int32), np.diff(stripe.indptr))
        targets[span] = stripe.indices

    workers.run(join, [(stripe, *ends) for stripe, ends in zip(stripes, ranges, strict=True)])
    stripes.clear()
    if not once:
        return csr_array((weigh(sources, targets), targets, offsets), shape=selected.shape)
    upward, weights = sources <= targets, np.zeros(total)
    weights[upward] = weigh(sources[upward], targets[upward])
    graph = csr_array((weights, targets, offsets), shape=selected.shape)
    graph.data[~upward] = graph.T.tocsr().data[~upward]
    return graph
