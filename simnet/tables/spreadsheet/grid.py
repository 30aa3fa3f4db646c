"""A file's cells as text, before anything is known about them."""

import datetime
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.types import Array, Ints


@dataclass(frozen=True, eq=False)
class Grid:
    """Every row of a file: titles and notes too.

    The cells are Arrow strings, null where empty, so a large file makes no Python objects.
    ``widths`` counts each row's fields, and ``separator`` is empty unless the file was text.
    """

    cells: Any
    widths: Ints
    separator: str = ""
    row_word: str = "row"
    above: int = 0

    def __len__(self) -> int:
        return len(self.widths)

    def place(self, row: int) -> str:
        """Name a row as an editor or a spreadsheet would."""
        return f"{self.row_word} {self.above + row + 1}"

    def below(self, start: int) -> "Grid":
        """The rows from ``start`` on, which keep their places."""
        return replace(self, cells=self.cells.slice(start), widths=self.widths[start:], above=start)

    def texts(self, rows: Ints, empty: str | None = "") -> Array:
        """Some rows, in rising order, as a matrix of trimmed strings."""
        if len(rows) == 0:
            return np.empty((0, self.cells.num_columns), dtype=object)
        if len(self) < min(self.cells.num_columns, 1000):
            # Arrow pays for each column of a table, so a wide one is joined into one, once.
            flat = self._joined.take(
                (np.arange(self.cells.num_columns)[:, None] * len(self) + rows).ravel()
            )
        else:
            mask = np.zeros(rows[-1] + 1 - rows[0], dtype=bool)
            mask[rows - rows[0]] = True
            flat = flattened(self.cells.slice(rows[0], len(mask)).filter(pa.array(mask)))
        return strings(flat, empty).reshape(-1, len(rows)).T

    @cached_property
    def _joined(self) -> Any:
        return pa.chunked_array([flattened(self.cells).cast(pa.large_string()).combine_chunks()])


def flattened(cells: Any) -> Any:
    """All the cells of an Arrow table in one array, column after column."""
    return pa.chunked_array(
        [part for column in cells.columns for part in column.chunks], pa.string()
    )


def trimmed(cells: Any) -> Any:
    """Strip spaces, invisible marks, and the ``="007"`` by which spreadsheets keep text."""
    cells = pc.utf8_trim(cells, " \t\r\n\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff\x1a")
    if pc.any(pc.starts_with(cells, '="')).as_py():
        cells = pc.replace_substring_regex(cells, '^="([^"]*)"$', r"\1")
    return cells


def strings(cells: Any, empty: str | None = None) -> Array:
    """Trimmed cells in an object array, with ``empty`` at the empty ones."""
    coded = pc.dictionary_encode(
        trimmed(cells).fill_null("").cast(pa.large_string())
    ).combine_chunks()
    texts: Array = coded.dictionary.to_numpy(zero_copy_only=False)
    # An accent may be typed as one character or two, which must not make two categories.
    for at in np.flatnonzero(pc.invert(pc.string_is_ascii(coded.dictionary))):
        texts[at] = unicodedata.normalize("NFC", texts[at])
    result: Array = np.where(texts == "", np.array(empty), texts)[coded.indices.to_numpy()]
    return result


def cell_table(rows: Sequence[Sequence[str | None]], width: int) -> Any:
    """An Arrow table of rows, cut or padded to a width."""
    columns = [*islice(zip_longest(*rows), width)]
    columns += [(None,) * len(rows)] * (width - len(columns))
    arrays = [pa.array([cell or None for cell in column], pa.string()) for column in columns]
    return pa.table(arrays, names=[str(at) for at in range(width)])


def cell_text(value: Any) -> str:
    """Spell a typed cell so that reading the text gives it back."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        text = repr(float(value))
        # A fourth decimal keeps the point from looking like a thousands mark.
        return text + "0" if text[-4:-3] == "." and 1 <= abs(value) < 1000 else text
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
