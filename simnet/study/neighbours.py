"""The number of neighbours, k, that a study gives each row unless it is told another."""

import math

#: The numbers of neighbours at which ``compare`` scores every choice. The last is the usual one.
REPORTED_K = (3, 5, 15)
# A row should have this many possible partners in its category for each neighbour that it takes.
_PARTNERS_PER_NEIGHBOUR = 3


def default_k(n_rows: int, partners: float | None = None) -> int:
    """The usual 15 neighbours, or fewer where that many would reach past a row's own kind.

    With categories, ``partners`` is the number of rows that a row may join in a small one, and k is
    the largest of ``REPORTED_K`` that they can fill three times. Without, the size of a row's kind
    is not known, and k is at most the square root of the number of rows.

    Examples
    --------
    >>> default_k(1000), default_k(100), default_k(100, partners=24)
    (15, 10, 5)
    """
    if partners is None:
        return max(1, min(REPORTED_K[-1], math.isqrt(n_rows)))
    most = partners / _PARTNERS_PER_NEIGHBOUR
    return max((k for k in REPORTED_K if k <= most), default=REPORTED_K[0])
