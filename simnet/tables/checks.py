"""What is wrong, or may be, with the features and the labels."""

import unicodedata
from collections.abc import Callable, Iterable

import numpy as np

from simnet.core.errors import SimnetError, counted, listing
from simnet.core.matrices import stored
from simnet.core.types import Array, Floats, Matrix
from simnet.tables.sheet import Sheet


def quoted(names: Iterable[str]) -> str:
    """List names for a message."""
    return listing([repr(name) for name in names])


def require_numbers(sheet: Sheet, column: int) -> None:
    """Refuse a feature that holds text, or that can be read in two ways."""
    if column in sheet.doubts:
        raise SimnetError(sheet.doubts[column])
    if column in sheet.words:
        rows = np.flatnonzero(sheet.words[column])
        more = f" (and {counted(len(rows) - 1, 'more cell')} like it)" if len(rows) > 1 else ""
        raise SimnetError(
            f"Column {sheet.names[column]!r} should hold numbers, but {sheet.place(rows[0])} has "
            f"{str(sheet.typed(column)[rows[0]])[:60]!r}{more}. Correct or empty the cell, count "
            "its text as a gap with gaps= (--gaps), or leave the column out with exclude= "
            "(--exclude)."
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
        "number or a gap, or leave the column out."
    )


def coded_gaps(values: Floats, names: list[str]) -> list[str]:
    """Point out a number, such as -999, that probably stands for a gap."""
    lowest = np.fmin.reduce(values, axis=0, initial=np.inf)
    for code in (-99, -999, -9999, -99999):
        columns = np.flatnonzero(lowest == code)
        apart = [
            at for at in columns if not ((values[:, at] > code) & (values[:, at] < code / 2)).any()
        ]
        if apart:
            return [
                f"{code} was read as a number in {quoted(names[at] for at in apart)}. "
                f"If it marks gaps, say gaps={code} (--gaps)."
            ]
    return []


def lookalikes(labels: Array) -> list[str]:
    """Point out categories that may be one, typed in two ways."""
    spellings: dict[str, list[str]] = {}
    for label in (label for label in dict.fromkeys(labels[:100_000]) if isinstance(label, str)):
        folded = unicodedata.normalize("NFKC", label).casefold().strip(" .")
        spellings.setdefault(folded, []).append(label)
    alike = [" and ".join(map(repr, group)) for group in spellings.values() if len(group) > 1]
    return [f"These count as different categories: {listing(alike)}."] if alike else []
