"""Finding where a table starts under its titles, and what its columns are called."""

import re
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from simnet.core.errors import SimnetError
from simnet.tables.grid import Grid
from simnet.tables.head import Head
from simnet.tables.numeric_names import names_are_numbers
from simnet.tables.options import Options
from simnet.tables.spelling import UNITS

_UNIT = re.compile(
    rf"[(\[].*[)\]]|(in )?({UNITS})|.*[%°].*|\S{{1,5}}/\S{{1,5}}|[-–]|\{{.+\}}|"
    r"(?i:units?:?|#q2:types|"
    r"numeric|number|categorical|continuous|discrete|text|string|real|(float|int)\d*|integer|"
    r"<\w+>|count|ratio|a\.?u\.?|deg\w*|grams?|(milli|centi|kilo)?met(er|re)s?|percent)"
)


@dataclass(frozen=True)
class Header:
    """The column names, empty where there is none; their row; and the first row of data."""

    names: list[str]
    row: int | None
    start: int
    remarks: tuple[str, ...] = ()


def find_header(grid: Grid, options: Options) -> Header:
    """Find the header, and the row where the data starts."""
    if options.header and options.header >= len(grid):
        raise SimnetError(
            f"No row lies below {grid.place(options.header - 1)}. Check header= (--header)."
        )
    head = Head(grid, options)
    if options.header:
        rows = [options.header - 1]
        rows += [options.header] if _are_units(head, options.header, rows[0]) else []
    elif not head.data.any():
        rows = [
            int(
                np.argmax(head.wanted & head.wide if (head.wanted & head.wide).any() else head.wide)
            )
        ]
        rows = rows if options.header is None else []
    else:
        rows = _header_rows(head, grid) if options.header is None else []
    if not rows:
        start = _first_row(head)
        remark = (
            "Found no header, so the columns are named by number, from 1. If the first row holds "
            "their names, say so with header= (--header)."
        )
        remarks = (*_skipped(head, start), *([remark] if options.header is None else []))
        return Header([""] * grid.cells.num_columns, None, start, remarks)
    if options.transpose:
        rows = [next(row for row in rows if row == rows[-1] or head.naming[row])]
    row, names, remarks = _names(head, grid, rows)
    if options.header is None and head.data[row]:
        remarks += (
            f"Read the numbers in {grid.place(row)} as column names. If they are data, say "
            "header='none' (--header).",
        )
    return Header(
        _placed(head, grid, row, names), row, rows[-1] + 1, (*_skipped(head, rows[0]), *remarks)
    )


def _first_row(head: Head) -> int:
    """Where a table without a header starts: at the first data, or at rows of gaps above it."""
    start = int(np.argmax(head.data if head.data.any() else head.wide))
    fits = head.filled[:, head.numeric].any(axis=1) & (head.widths == head.width) & ~head.comment
    fits &= head.wide | ~head.word[:, head.numeric].any(axis=1)
    while start and fits[start - 1]:
        start -= 1
    return start


def _skipped(head: Head, start: int) -> tuple[str, ...]:
    rows = np.flatnonzero(head.filled[:start].any(axis=1))
    if not len(rows):
        return ()
    first = " ".join(filter(None, head.texts[rows[0]]))[:50]
    return (f"Skipped {len(rows)} of the lines above the table, starting with {first!r}.",)


def _header_rows(head: Head, grid: Grid) -> list[int]:
    """The rows that hold names, groups of names or units, just above the data."""
    # Lines such as "Temperature,25" look like data, but are few and have no header of their own.
    section = np.cumsum(head.naming & ~head.comment | head.naming & head.wanted)
    first = int(np.argmax(head.data))
    if (
        section[first] == 0
        and (head.data & (section == 0)).sum() < 5
        and (later := head.data & (section > 0)).any()
    ):
        headers = np.flatnonzero(head.naming[: np.argmax(later)])
        if (
            not head.filled[headers[0] - 1].any()
            or head.wanted[headers].any()
            or head.filled[first].sum() < head.filled[headers[-1]].sum()
        ):
            first = int(np.argmax(later))
    # A comment is the header only if it has the table's very width.
    fitting = np.isin(
        head.filled.sum(axis=1), [head.used.sum(), head.filled[first].sum(), head.width]
    )
    fitting |= (head.texts[:, 0] == "#") & (head.widths == head.width + 1)
    named = np.flatnonzero((head.naming & (~head.comment | head.wanted | fitting))[:first])
    if names_are_numbers(head, grid, first, len(named) > 0):
        return [first]
    if not len(named):
        # Too few names, right above the data, are a header that does not fit rather than a title.
        above = first - 1
        fewest = 1 if head.width == 2 and grid.separator == "," else 2
        fits_badly = first and head.word[above].sum() == head.widths[above] >= fewest
        return [above] if fits_badly and not head.comment[above] else []
    rows = [int(named[-1])]
    while len(rows) < 4 and rows[0] and _belongs_to_header(head, rows[0] - 1, rows[0]):
        rows.insert(0, rows[0] - 1)
    while len(rows) > 1 and _is_complete(head, rows[-2]) and _are_limits(head, rows[-1]):
        rows.pop()
    below = rows[-1] + 1
    # Under stacked names, pandas gives the name of the index a row of its own.
    stacked = len(rows) > 1 and not head.filled[rows, 0].any()
    index_name = stacked and head.word[below, 0] and not head.filled[below, 1:].any()
    return (
        [*rows, below]
        if below < first and (index_name or _are_units(head, below, rows[-1]))
        else rows
    )


def _belongs_to_header(head: Head, row: int, below: int) -> bool:
    if head.widths[row] < head.width - 1 or (head.comment[row] and not head.naming[row]):
        return False
    if head.comment[row]:
        return bool(
            head.filled[row].sum() >= head.filled[below].sum()
            and not re.match(r"#[# ]", head.texts[row, 0])
        )
    return bool(head.filled[row, 1:].any())


def _is_complete(head: Head, row: int) -> bool:
    """Whether a row has a different name for each column of numbers."""
    names = head.texts[row, head.numeric]
    return bool(all(names) and len(set(names)) == len(names))


def _are_limits(head: Head, row: int) -> bool:
    """Whether a row's words are detection limits, as in <0.1, which makes it data."""
    words = head.texts[row, head.word[row] & head.numeric]
    return len(words) > 0 and all(re.match(r"[<>≤≥]=? ?[\d.]", text) for text in words)


def _are_units(head: Head, row: int, names: int) -> bool:
    cells = [cell for cell in head.texts[row, head.numeric] if cell]
    if not cells or not head.word[row].any() or not head.filled[names, head.numeric].all():
        return False
    if head.wanted[row] and not head.wanted[names]:
        return False
    if 2 * head.number[row, head.numeric].sum() >= len(cells):
        return False
    if re.fullmatch(r"(?i)units?:?", head.texts[row, 0]):
        return True
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= len(cells) + (len(cells) > 2)


def _names(head: Head, grid: Grid, rows: list[int]) -> tuple[int, list[str], tuple[str, ...]]:
    """Make one name for each column out of the header's rows."""
    texts = dict(zip(rows, grid.texts(np.array(rows)).tolist(), strict=True))
    rows, remarks = list(rows), []
    while len(rows) > 1 and _is_complete(head, rows[-2]) and head.naming[rows[-2]]:
        last, upper = rows[-1], rows[-2]
        longer = len("".join(texts[last])) > 2 * len("".join(texts[upper]))
        described = _is_complete(head, last) and (head.wanted[upper] or longer)
        if head.wanted[last] > head.wanted[upper] or not (
            _are_units(head, last, upper) or described or not _is_complete(head, last)
        ):
            break
        remarks.append(f"Skipped {grid.place(rows.pop())}, which holds units or descriptions.")
    if len(rows) > 2 and _are_units(head, rows[-1], rows[-2]):
        remarks.append(f"Skipped {grid.place(rows.pop())}, which holds units or descriptions.")
    row = rows[-1]
    names = texts[row]
    for upper in reversed(rows[:-1]):
        groups: list[str] = list(accumulate(texts[upper], lambda left, cell: cell or left))
        numeric = [names[at] for at in np.array(head.columns)[head.numeric] if names[at]]
        joined = len(set(numeric)) < len(numeric)
        is_text = set(np.array(head.columns)[~head.numeric])
        names = [
            f"{group} {name}".strip() if joined and name and at not in is_text else name or own
            for at, (name, own, group) in enumerate(zip(names, texts[upper], groups, strict=True))
        ]
        remarks.append(f"Read {grid.place(upper)} as headings over the column names.")
    return row, [" ".join(name.split()) if "\n" in name else name for name in names], tuple(remarks)


def _placed(head: Head, grid: Grid, row: int, names: list[str]) -> list[str]:
    """Put the names over their columns, which a header of another width leaves open."""
    own = int(grid.widths[row])
    if names[0] == "#" and own == head.width + 1:
        return [*names[1:], ""]
    if re.match(r"# \S", names[0]) and head.numeric[0] and not re.match("# of ", names[0]):
        names = [names[0][2:], *names[1:]]
    named = max((at + 1 for at, name in enumerate(names) if name), default=0)
    if named > head.width and (grid.separator == " " or head.width == 1):
        raise SimnetError(
            f"The header in {grid.place(row)} has {named} names, but the rows have {head.width} "
            "cells. Put quotes around names that hold spaces, or name the right mark with "
            "separator= (--separator)."
        )
    below = head.wide & (np.arange(len(head.wide)) > row)
    if own >= head.width or head.width - 1 not in head.columns:
        return names
    last = head.columns.index(head.width - 1)
    if not head.filled[
        below, head.columns.index(own) if own in head.columns else last : last + 1
    ].any():
        return names
    split_decimals = grid.separator == "," and own == 1 and not head.word[below].any()
    if own < head.width - 1 or split_decimals:
        raise SimnetError(
            f"The header in {grid.place(row)} has {own} cells, but the rows have {head.width}. "
            "Name every column, or give the right marks with separator= (--separator) and "
            "decimal= (--decimal)."
        )
    # R leaves out the name of the row names. Measurements in front mean that the last is unnamed.
    leading = head.texts[below, 0]
    measured = head.numeric[0] and (
        len(set(leading)) < len(leading) or (head.values[below, 0] % 1 > 0).any()
    )
    if measured and head.numeric[last]:
        raise SimnetError(
            f"The header in {grid.place(row)} has one name fewer than the rows have cells, and the "
            "first column holds no row names. Add the missing name."
        )
    return names if measured else ["", *names[:-1]]
