"""Agreement between two partitions of the same nodes: ARI, AMI and NMI.

The values are scikit-learn's. Importing it would take longer than all the rest of a small build.
"""

from typing import Any

import numpy as np

from simnet.core.types import Floats, Ints


def adjusted_rand_index(first: Ints, second: Ints) -> float:
    """The share of pairs on which two partitions agree, scaled so that chance is 0.

    Parameters
    ----------
    first, second
        Each node's community or category in the two partitions, as integer arrays of codes from 0.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> first, second = np.array([0, 0, 1, 1]), np.array([0, 0, 1, 2])
    >>> round(sn.evaluation.adjusted_rand_index(first, second), 3)
    0.571

    References
    ----------
    Hubert and Arabie, *Comparing partitions*, Journal of Classification 2, 193-218 (1985).
    https://doi.org/10.1007/BF01908075
    """
    return _index_of_counts(*_counts(first, second))


def agreement(first: Ints, second: Ints) -> dict[str, float]:
    """The ``ari``, ``ami`` and ``nmi`` of two arrays of codes from 0.

    With mutual information ``I``, its mean ``E`` over all permutations, and the mean ``H`` of the
    two entropies, ``nmi = I / H`` and ``ami = (I - E) / (H - E)``.

    Parameters
    ----------
    first, second
        Each node's community or category in the two partitions, as integer arrays of codes from 0.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> sn.evaluation.agreement(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    {'ari': 1.0, 'ami': 1.0, 'nmi': 1.0}

    References
    ----------
    Hubert and Arabie, *Comparing partitions*, Journal of Classification 2, 193-218 (1985).
    https://doi.org/10.1007/BF01908075

    Vinh, Epps and Bailey, *Information theoretic measures for clusterings comparison*, Journal of
    Machine Learning Research 11, 2837-2854 (2010).
    """
    rows, columns, cells = _counts(first, second)
    if len(rows) == len(columns) == len(cells):
        return {"ari": 1.0, "ami": 1.0, "nmi": 1.0}
    entropy = (_entropy(rows) + _entropy(columns)) / 2
    information = max(2 * entropy - _entropy(cells), 0.0)
    expected = _expected_information(rows, columns)
    return {
        "ari": _index_of_counts(rows, columns, cells),
        "ami": (information - expected) / (entropy - expected),
        "nmi": information / entropy,
    }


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


def _counts(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The row sums, column sums and cells of the contingency table, without zeros."""
    pairs = first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second
    rows, columns = np.bincount(first), np.bincount(second)
    return rows[rows > 0], columns[columns > 0], np.unique_counts(pairs).counts


def _index_of_counts(rows: Ints, columns: Ints, cells: Ints) -> float:
    # Python's integers, since the products grow as n⁴.
    in_rows, in_columns, in_both, every = (
        int((sizes * (sizes - 1)).sum())
        for sizes in (rows, columns, cells, rows.sum(keepdims=True))
    )
    if in_rows == in_columns == in_both:
        return 1.0
    return float(adjusted_rand(in_both, in_rows, in_columns, every))


def _entropy(sizes: Ints) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def _expected_information(rows: Ints, columns: Ints) -> float:
    """Sum over the hypergeometric counts of each cell, once for each pair of distinct sizes."""
    from scipy.special import gammaln

    n = int(rows.sum())
    log_factorial: Floats = gammaln(np.arange(1.0, n + 2))

    def log_choose(whole: Ints | int, part: Ints | int) -> Floats:
        return log_factorial[whole] - log_factorial[part] - log_factorial[np.subtract(whole, part)]

    sizes, copies = np.unique_counts(columns)
    expected = 0.0
    for row, row_copies in zip(*np.unique_counts(rows), strict=True):
        least = np.maximum(1, row + sizes - n)
        spans = np.minimum(row, sizes) - least + 1
        cell = np.arange(spans.sum()) + np.repeat(least - np.cumsum(spans) + spans, spans)
        column = np.repeat(sizes, spans)
        odds = log_choose(column, cell) + log_choose(n - column, row - cell) - log_choose(n, row)
        terms = np.exp(odds) * cell / n * np.log(n * cell / (row * column))
        expected += row_copies * (terms * np.repeat(copies, spans)).sum()
    return float(expected)
