"""Telling a header of numbers, such as years or wavelengths, from a first row of data."""

import re

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.tables.grid import Grid
from simnet.tables.head import Head
from simnet.tables.keys import is_column_name


def names_are_numbers(head: Head, grid: Grid, row: int, titled: bool) -> bool:
    """Whether a row of numbers is the header; ``titled`` says that a row of words is above it."""
    below = head.data & (np.arange(len(head.data)) > row)
    if not below.any():
        return False
    own = [text for text in head.texts[row, head.word[row]] if text not in head.texts[below]]
    if titled:
        return bool(head.wanted[row] and not head.wanted[:row].any() and own)
    if own and (head.wanted[row] or any(map(is_column_name, own))):
        return True
    if head.widths[row] == head.width - 1 and (head.widths[below] == head.width).all():
        return True
    columns = head.numeric & head.number[row]
    values, others = head.values[row, columns], head.values[below][:, columns]
    different = len(np.unique(values)) == len(values)
    if different and (_has_corner(head, row, below) or _alone_has_units(head, row, below, columns)):
        return True
    steps = np.diff(values)
    sloping = len(values) >= 3 and ((steps > 0).all() or (steps < 0).all())
    apart = sloping and not ((others >= values.min()) & (others <= values.max())).any()
    years = (
        sloping and np.isin(values, range(1800, 2101)).all() and (apart or (others % 1 > 0).any())
    )
    ordered = sloping and (np.sign(np.diff(others)) == np.sign(steps)).all(axis=1).mean() <= 0.2
    even = ordered and np.allclose(steps, steps[0])
    whole = (values % 1 == 0).all() and (others % 1 > 0).mean() > 0.5
    stray = (head.word[row] & head.numeric).any()
    counting = np.array_equal(values, np.arange(len(values))) and len(values) > 1
    if years or (counting and (whole or (even and len(values) > 3))):
        return True
    if (ordered and len(values) >= 10) or (even and (whole or stray)):
        return True
    odd = (even or whole) and different and len(values) > 3
    # Times, doses or sample numbers, after a word that is not built like the ids under it.
    outlying = ~((others <= values).any(axis=0) & (others >= values).any(axis=0))
    unlike = different and len(values) >= 3 and (sloping or outlying.mean() > 0.75)
    stems = {_stem(text) for text in head.texts[below, 0]}
    headed = head.texts[row, 0] in own and _stem(head.texts[row, 0]) not in stems
    if stray or odd or (apart and own and len(others) > 2) or (unlike and headed):
        raise SimnetError(
            f"It is unclear whether {grid.place(row)} ({', '.join(head.texts[row, :5])[:60]!r}) "
            f"holds column names or data. Say header={row + 1} or header='none' (--header)."
        )
    return False


def _has_corner(head: Head, row: int, below: Array) -> bool:
    """Whether the row opens with an empty cell, over row names."""
    names = head.texts[below, 0]
    fractions = (head.values[below, 0] % 1 > 0).any()
    return not (head.filled[row, 0] or fractions) and all(names) and len(set(names)) == len(names)


def _alone_has_units(head: Head, row: int, below: Array, columns: Array) -> bool:
    """Whether the row's numbers have units, as in 2h or 400 nm, and the next row's have none."""
    own, next_row = (head.texts[at, columns & head.number[at]] for at in (row, np.argmax(below)))
    marked = len(own) > 1 and all(re.search(r"\d ?[^\d.,)-]+$", text) for text in own)
    return marked and len(next_row) > 0 and all(text[-1].isdigit() for text in next_row)


def _stem(text: str) -> str:
    return re.sub(r"\d+", "0", text)
