"""The adjusted Rand index (ARI), from counts of the pairs of nodes that partitions put together."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simnet.core.types import Ints, Sparse


def adjusted_rand(both: Any, first: Any, second: Any, pairs: int = 1) -> Any:
    """Hubert and Arabie's index, for numbers or for arrays of them.

    Of all ``pairs``, one partition puts ``first`` together, the other ``second``, and they agree on
    ``both``. Leave ``pairs`` at 1 to give shares. Where both partitions have one community, or only
    lone nodes, the index is 0 / 0, which counts as 0.

    Examples
    --------
    >>> adjusted_rand(both=1, first=2, second=1, pairs=6) == 4 / 7
    True
    """
    chance = first * second
    room = (first + second) * pairs - 2 * chance
    return 2 * (both * pairs - chance) / (room + (room == 0))


def indicators(memberships: Ints) -> tuple[Sparse, Ints]:
    """Mark each node's community in many partitions, which are the rows of ``memberships``.

    The result has a column for each community, so that one sparse product gives every contingency
    table. With it comes the partition that each column belongs to.
    """
    count = len(memberships)
    sizes = memberships.max(axis=1) + 1
    columns = (memberships.T + np.cumsum(sizes) - sizes).ravel()
    members = csr_array((np.ones(len(columns)), columns, np.arange(0, len(columns) + 1, count)))
    return members, np.repeat(np.arange(count), sizes)
