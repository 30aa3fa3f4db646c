"""Where a table came from, so that a report can name it, point into its file and read it again."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Protocol
from zlib import crc32

import numpy as np
import pandas as pd

from simnet.core.matrices import as_dense, stored
from simnet.core.types import Array, Matrix

# So that reading stays quick, only the total of the features' bits covers every cell. A change of
# order is noticed in so many columns, and so many evenly spread rows of a feature or other column.
_CHECKED_COLUMNS, _CHECKED_NUMBERS, _CHECKED_TEXTS = 100, 2_500, 256
_TOTAL = "total"


class TableLike(Protocol):
    """A table, as far as its provenance needs to know it."""

    @property
    def values(self) -> Matrix: ...
    @property
    def features(self) -> list[str]: ...
    @property
    def labels(self) -> Array | None: ...
    @property
    def label_name(self) -> str | None: ...
    @property
    def attributes(self) -> Any: ...


@dataclass(frozen=True)
class Provenance:
    """The source of a table, in plain text and numbers.

    Attributes
    ----------
    name
        The file's or the data set's name.
    call
        The Python expression that reads it again; None if there is none, as for standard input.
    shape, label_name, checksums
        What the table was like when it was read.
    row_numbers
        If the rows have no ids, each one's number in the file, as a spreadsheet shows it. Only the
        first is listed if the others follow it.
    gaps, measured
        The options ``gaps`` and ``numbers`` that it was read with, which hold for new rows too.
    """

    name: str
    call: str | None
    shape: tuple[int, int]
    label_name: str | None
    checksums: dict[str, int]
    row_numbers: tuple[int, ...] = ()
    gaps: tuple[str, ...] = ()
    measured: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, table: TableLike, name: str, call: str | None, row_numbers: tuple[int, ...] = ()
    ) -> "Provenance":
        shape = table.values.shape
        return cls(name, call, shape, table.label_name, _checksums(table), row_numbers)

    def gives(self, table: TableLike, keys: Collection[object] = ()) -> bool:
        """Whether ``call`` still gives this table, once its label and ``keys`` are no features."""
        rows, width = table.values.shape
        if self.call is None or rows != self.shape[0]:
            return False
        label = [] if table.label_name is None else [table.label_name]
        named = {str(key).strip().casefold() for key in keys}
        taken = [*label, *(n for n in table.attributes if str(n).strip().casefold() in named)]
        moved = [name for name in taken if f"feature {name}" in self.checksums]
        checked = [f"feature {name}" for name in table.features[: _CHECKED_COLUMNS - len(moved)]]
        checked += [f"column {name}" for name in taken if name not in moved]
        checked += [_TOTAL] * (not moved and _TOTAL in self.checksums)
        now = _checksums(table)
        same = all(now.get(name) == self.checksums.get(name, -1) for name in checked)
        return same and width + len(moved) == self.shape[1]

    def numbers(self, positions: Array) -> Array:
        """The places in the file of the rows that were read at these positions, from 0."""
        listed = np.array(self.row_numbers)
        return np.asarray(listed[0] + positions if len(listed) == 1 else listed[positions])


def _checksums(table: TableLike) -> dict[str, int]:
    def spread(most: int) -> Array:
        return np.linspace(0, values.shape[0] - 1, min(values.shape[0], most)).astype(np.int64)

    values = table.values
    corner = as_dense(values[spread(_CHECKED_NUMBERS), :_CHECKED_COLUMNS]).T
    rows = spread(_CHECKED_TEXTS)
    sums = {
        f"feature {name}": crc32(column.tobytes())
        for name, column in zip(table.features, corner, strict=False)
    }
    bits = stored(values).view(f"u{values.dtype.itemsize}").sum(dtype=np.uint64)
    sums[_TOTAL] = crc32(bits.tobytes())
    others = dict(table.attributes.iloc[rows, :_CHECKED_COLUMNS].items())
    if table.labels is not None:
        others[table.label_name] = table.labels[rows]
    for name, column in others.items():
        texts = pd.Series(np.asarray(column, dtype=object), dtype=object).dropna().map(str)
        sums[f"column {name}"] = crc32(ascii(texts.to_dict()).encode())
    return sums
