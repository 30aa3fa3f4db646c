"""Make a large CSR array on threads, in stripes of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simnet.core.threads import Team, blocks
from simnet.core.types import Sparse


def in_stripes(make: Callable[[int, int], Any], count: int, parts: int, team: Team) -> Sparse:
    """Stack ``make(start, stop)`` over ``count`` rows, in at most one part for each thread."""
    if min(parts, team.size) <= 1:
        return csr_array(make(0, count))
    ranges = blocks(count, -(-count // min(parts, team.size)))
    stripes = team.run(lambda rows: make(*rows), ranges)
    ends = np.cumsum([0, *(stripe.nnz for stripe in stripes)])
    kind: Any = np.int32 if ends[-1] < 2**31 else np.int64
    data, indices = np.empty(ends[-1], stripes[0].dtype), np.empty(ends[-1], kind)
    offsets = np.zeros(count + 1, kind)

    def copy(at: int) -> None:  # Fresh memory is slow to touch, so the threads share that too.
        (start, stop), stripe, span = ranges[at], stripes[at], slice(ends[at], ends[at + 1])
        data[span], indices[span] = stripe.data, stripe.indices
        offsets[start + 1 : stop + 1] = stripe.indptr[1:] + ends[at]

    team.run(copy, range(len(stripes)))
    return csr_array((data, indices, offsets), shape=(count, stripes[0].shape[1]))
