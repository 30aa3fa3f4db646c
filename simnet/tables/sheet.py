"""Named columns whose cells have been read, but whose roles are still open."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import distinct, find_column, free_name, object_array
from simnet.core.errors import SimnetError, listing
from simnet.core.matrices import as_dense, some_columns
from simnet.core.types import Array, Floats, Matrix

#: The ``id_name`` of a table whose ids came from an index without a name, or from a graph.
INDEX = "index"


@dataclass(frozen=True, eq=False)
class Sheet:
    """What every file and frame becomes on its way to a Table.

    Attributes
    ----------
    names
        The columns' names, all different.
    numbers
        The cells as numbers, with NaN at text and missing values. Any columns past its width are
        annotations by the source's own word.
    column
        Gives a column as an attribute: numbers, dates or text.
    typed
        Gives a column's cells as typed, in an object array with None at empty ones.
    place
        Says where a row is, for a message.
    row
        Gives a row's cells as typed. None if the source says that all ``numbers`` are features.
    words
        For each column that holds any text, a mask of where.
    doubts, undetected
        For some columns, the error to raise if they are to be features, and the one to raise if
        they are then filled without the user's saying how.
    unnamed, nominal
        The columns whose names were made up, and those typed as text though they may hold digits.
    ids, id_name
        The rows' ids and their name, if the source has them apart from its columns.
    about_columns
        What the source says about each column of ``numbers``. It matters once they become rows.
    """

    names: list[str]
    numbers: Any
    column: Callable[[int], "pd.Series[Any]"]
    typed: Callable[[int], Array]
    place: Callable[[int], str]
    row: Callable[[int], Array] | None = None
    words: dict[int, Array] = field(default_factory=dict)
    doubts: dict[int, str] = field(default_factory=dict)
    undetected: dict[int, str] = field(default_factory=dict)
    unnamed: frozenset[int] = frozenset()
    nominal: frozenset[int] = frozenset()
    ids: Array | None = None
    id_name: str | None = None
    about_columns: pd.DataFrame | None = None
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return int(self.numbers.shape[0])

    @property
    def declares_features(self) -> bool:
        """Whether the source itself says which columns are the features."""
        return self.row is None

    def find(self, name: object) -> int:
        """Find a column by its name."""
        return _find(str(name), self.names, "column")

    def find_all(self, patterns: Iterable[str]) -> list[int]:
        """Find columns by name or by pattern."""
        return find_all(patterns, self.names, "column")

    def block(self, columns: list[int]) -> Any:
        """The numbers of some columns, without a copy if they lie side by side."""
        first, stop = columns[0], columns[0] + len(columns)
        if columns != list(range(first, stop)):
            return some_columns(self.numbers, columns)
        is_all = len(columns) == self.numbers.shape[1]
        return self.numbers if is_all else self.numbers[:, first:stop]


def matrix_sheet(
    values: Matrix,
    features: Iterable[object] | None = None,
    ids: Iterable[object] | None = None,
    attributes: pd.DataFrame | None = None,
    **details: Any,
) -> Sheet:
    """The Sheet of a source that keeps its features, ids and attributes apart."""
    width = values.shape[1]
    names, _, remarks = column_names(array_features(width) if features is None else features)
    attributes = pd.DataFrame() if attributes is None else attributes.reset_index(drop=True)
    taken = set(names)
    others = column_names(attributes.columns)[0]
    names += [free_name(name, [*taken, *others]) if name in taken else name for name in others]

    def column(position: int) -> "pd.Series[Any]":
        if position >= width:
            return pd.Series(attributes.iloc[:, position - width])
        return number_column(np.ravel(as_dense(values[:, [position]])))

    row_ids = ids if ids is None or isinstance(ids, np.ndarray) else object_array(ids)
    return Sheet(
        names,
        values,
        column,
        typed=lambda position: objects(column(position)),
        place=lambda row: f"row {row if row_ids is None else row_ids[row]}",
        unnamed=frozenset(range(width) if features is None else ()),
        ids=row_ids,
        remarks=(*details.pop("remarks", ()), *remarks),
        **details,
    )


def find_all(patterns: Iterable[str], names: list[str], kind: str) -> list[int]:
    """Find rows or columns by name or pattern, in which ``*`` is any text and ``?`` any letter."""
    exact = {name: at for at, name in enumerate(names)}
    found: list[int] = []
    for pattern in patterns:
        if pattern in exact or not is_pattern(pattern):
            found.append(exact[pattern] if pattern in exact else _find(pattern, names, kind))
            continue
        # Unlike in fnmatch, brackets are themselves, as in "weight [kDa]".
        rule = re.escape(pattern.strip()).replace(r"\*", ".*").replace(r"\?", ".")
        fits = re.compile(rule, re.IGNORECASE | re.DOTALL).fullmatch
        if not (matches := [at for at, name in enumerate(names) if fits(name)]):
            raise SimnetError(f"No {kind} matches {pattern!r}. They are: {listing(names, 30)}.")
        found += matches
    return list(dict.fromkeys(found))


def _find(name: str, names: list[str], kind: str) -> int:
    """A column without a name also answers to its number, from 1."""
    if name not in names and f"column {name}" in names:
        name = f"column {name}"
    return names.index(str(find_column(name, names, kind)))


def is_pattern(name: str) -> bool:
    """Whether a name has a wildcard."""
    return "*" in name or "?" in name


@lru_cache(maxsize=4)
def array_features(count: int) -> tuple[str, ...]:
    """The names that the columns of a bare array get."""
    return tuple(f"x{column}" for column in range(count))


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
    """A column's values in a new object array, with None where one is missing."""
    values: Array = series.astype(object).to_numpy(copy=True)
    values[np.asarray(series.isna())] = None
    return values


def number_column(values: Floats) -> "pd.Series[Any]":
    """Numbers as an attribute: integers if all are whole, so that code 2 is not shown as 2.0."""
    known = values[~np.isnan(values)]
    if len(known) and (np.abs(known) < 2**53).all() and (known % 1 == 0).all():
        return pd.Series(values).astype("int64" if len(known) == len(values) else "Int64")
    return pd.Series(values)
