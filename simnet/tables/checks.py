"""What stops a column from being a feature: text, infinity, or a code for a missing value."""

from collections.abc import Callable

import numpy as np

from simnet.core.errors import SimnetError, counted
from simnet.core.matrices import stored
from simnet.core.types import Floats, Matrix
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet
from simnet.tables.spreadsheet.spelling import numbers_among

# Surveys and loggers mark a missing value as 99, 888, 999.9 and the like.
_CODES = [
    float(d * n + "." + d * places) for d in "789" for n in range(2, 9) for places in range(3)
]


def require_numbers(sheet: Sheet, column: int, options: Options) -> None:
    """Refuse a feature that holds text, or that can be read in two ways."""
    if column in sheet.doubts:
        raise SimnetError(sheet.doubts[column])
    if column in sheet.words:
        rows = np.flatnonzero(sheet.words[column])
        more = f" (and {counted(len(rows) - 1, 'more cell')} like it)" if len(rows) > 1 else ""
        way = "exclude_rows= (--exclude-rows)" if options.transpose else "exclude= (--exclude)"
        few = len(set(sheet.typed(column))) <= min(10, len(sheet) / 2)
        raise SimnetError(
            f"Column {sheet.names[column]!r} should hold numbers, but {sheet.place(rows[0])} has "
            f"{str(sheet.typed(column)[rows[0]])[:60]!r}{more}. Correct or empty the cell, add its "
            f"text to gaps= (--gaps) if it marks a missing value, or add the column to {way}."
            + (" If the column holds grades, list them in order= (--order)." if few else "")
        )


def require_finite(values: Matrix, names: list[str], place: Callable[[int], str]) -> None:
    """Refuse infinity, naming its cell."""
    if not np.isinf(stored(values)).any():
        return
    if isinstance(values, np.ndarray):
        row, column = np.argwhere(np.isinf(values))[0]
    else:
        entry = np.argmax(np.isinf(stored(values)))
        row, column = np.searchsorted(values.indptr, entry, "right") - 1, values.indices[entry]
    raise SimnetError(
        f"Column {names[column]!r} holds infinity in {place(int(row))}. Replace it with a finite "
        "number or a missing value, or leave the column out."
    )


def require_no_sentinel(
    values: Floats, names: list[str], place: Callable[[int], str], options: Options
) -> None:
    """Refuse a number such as -999 that lies three times as far out as the rest of its column."""
    measured = numbers_among(options.numbers)
    # A few new rows are too few to show that 99 lies far out.
    for sign, farthest in ((-1, np.fmin), (1, np.fmax))[: 1 if options.new_rows else 2]:
        ends = farthest.reduce(values, initial=0)
        for column in np.flatnonzero(np.isin(sign * ends, _CODES) & ~np.isin(ends, measured)):
            code, cells = ends[column], values[:, column]
            rows = np.flatnonzero(cells == code)
            others = cells[~np.isin(sign * cells, _CODES) & ~np.isnan(cells)]
            # Counts reach 99 by chance, and even twice in a table that also has a 98.
            by_chance = sign > 0 and (not len(others) or len(rows) < 2 + (code - 1 in values))
            if not by_chance and (others / code < 1 / 3).all():
                raise SimnetError(
                    f"In column {names[column]!r}, {place(rows[0])} has {code:.10g}, far from the "
                    f"other values. If it marks a missing value, say gaps={code:.10g} (--gaps). If "
                    f"it was measured, say numbers={code:.10g} (--numbers). In Python, these "
                    "are options of read_table and as_table."
                )
