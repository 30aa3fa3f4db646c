"""Named columns whose cells have been read, but whose roles are still open."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.columns import distinct, find_column, object_array
from simnet.core.errors import listing
from simnet.core.types import Array, Floats
from simnet.tables.spelling import PLAIN_GAPS

_PLAIN_NUMBER = r"^[-+]?(0|[1-9]\d{0,14})?([.,]\d+)?([eE][-+]?\d\d)?$"
_CODE = re.compile("[A-Z]{2}")


@dataclass(frozen=True, eq=False)
class Sheet:
    """What every file and frame becomes on its way to a Table.

    Attributes
    ----------
    names
        The columns' names, all different.
    numbers
        Every cell as a number, with NaN at gaps and text.
    words
        For each column that holds any text, a mask of where.
    typed
        Gives a column's cells as typed, in an object array with None at empty ones.
    column
        Gives a column as an attribute: numbers, dates or text, with gaps missing.
    row
        Gives a row's cells as typed.
    place
        Says where a row is, for a message.
    doubts
        For some columns, the error to raise if they are to be features.
    unnamed
        The columns whose names were made up.
    nominal
        The columns that the file declares to be categories or text, though they may hold digits.
    index
        The column that the file declares to hold the ids.
    """

    names: list[str]
    numbers: Floats
    words: dict[int, Array]
    typed: Callable[[int], Array]
    column: Callable[[int], "pd.Series[Any]"]
    row: Callable[[int], Array]
    place: Callable[[int], str]
    doubts: dict[int, str] = field(default_factory=dict)
    unnamed: frozenset[int] = frozenset()
    nominal: frozenset[int] = frozenset()
    index: int | None = None
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.numbers)

    def find(self, name: object) -> int:
        """Find a column by its name. One without a name also answers to its number, from 1."""
        text = str(name)
        if text not in self.names and f"column {text}" in self.names:
            text = f"column {text}"
        return self.names.index(str(find_column(text, self.names)))

    def block(self, columns: list[int]) -> Floats:
        """The numbers of some columns, without a copy if they lie side by side."""
        first = columns[0]
        if columns == list(range(first, first + len(columns))):
            return self.numbers[:, first : first + len(columns)]
        return self.numbers[:, columns]


def column_names(given: Iterable[object]) -> tuple[list[str], frozenset[int], tuple[str, ...]]:
    """Make every name text and different; also return the unnamed columns, and remarks."""
    texts = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in given]
    unnamed = frozenset(position for position, text in enumerate(texts) if not text)
    texts = [text or f"column {position + 1}" for position, text in enumerate(texts)]
    names = list(distinct(object_array(texts)))
    renamed = [repr(name) for name, text in zip(names, texts, strict=True) if name != text]
    remarks = (f"Some column names repeat, and became {listing(renamed)}.",) if renamed else ()
    return names, unnamed, remarks


def objects(series: "pd.Series[Any]") -> Array:
    """A column's values in a new object array, with None at gaps."""
    values: Array = series.astype(object).to_numpy(copy=True)
    values[np.asarray(series.isna())] = None
    return values


def number_column(values: Floats) -> "pd.Series[Any]":
    """Numbers as an attribute: integers if all are whole, so that code 2 is not shown as 2.0."""
    known = values[~np.isnan(values)]
    if len(known) and (np.abs(known) < 2**53).all() and (known % 1 == 0).all():
        return pd.Series(values).astype("int64" if len(known) == len(values) else "Int64")
    return pd.Series(values)


def text_column(texts: Array, numbers: Floats, gaps: tuple[str, ...]) -> "pd.Series[Any]":
    """A file's column as an attribute: numbers if that loses nothing, else the text as typed."""
    column = pd.Series(texts, dtype=object)
    # Among other codes of two capitals, NA is North America or Namibia.
    spelled = column.dropna().unique() if "NA" in texts else []
    codes = len(spelled) > 1 and all(map(_CODE.fullmatch, spelled))
    plain_gaps = [] if codes else PLAIN_GAPS
    missing = (column.isna() | column.isin([*plain_gaps, *gaps])).to_numpy()
    known = np.isfinite(numbers)
    if known.any() and all(
        re.fullmatch(r"[-–.]|#.*", cell) for cell in set(texts[~known & ~missing])
    ):
        spellings = pc.unique(pa.array(texts[known], pa.string()))
        # 007 is not 7, and section 1.10 is not 1.1; but class 2.0 is class 2.
        plain = pc.all(pc.match_substring_regex(spellings, _PLAIN_NUMBER)).as_py()
        whole = (numbers[known] % 1 == 0).all()
        if plain and (whole or len(spellings) == len(np.unique(numbers[known]))):
            return number_column(numbers)
    return pd.Series(np.where(missing, np.array(None), texts), dtype=object)
