"""What the formats in text share: a header, lines of fields, and cells that must be numbers."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.errors import SimnetError
from simnet.core.types import Array, Floats
from simnet.tables.assembly import left_out_remark
from simnet.tables.limits import require_shape
from simnet.tables.options import Options
from simnet.tables.roles import totals
from simnet.tables.sheet import Sheet, matrix_sheet, objects
from simnet.tables.spreadsheet.grid import strings
from simnet.tables.spreadsheet.spelling import text_column

MISSING = ("", "NA", "NaN", "nan", "na", "N/A", "#N/A", "NULL", "None")
_ANY_NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")


class Fields(NamedTuple):
    """The names in a header, and under them the cells, row after row, and their lines' numbers."""

    names: list[str]
    cells: Any
    lines: Array

    def texts(self, column: int) -> Array:
        """A column as typed, with None where it is empty."""
        return strings(pa.chunked_array([self.cells[column :: len(self.names)]]))

    def is_text(self, column: int, options: Options) -> bool:
        """Whether a column holds words, and no number at all, however it is written."""
        cells = set(self.texts(column)) - {None, *MISSING, *options.gaps}
        return bool(cells) and not any(map(_ANY_NUMBER.fullmatch, cells))

    def counts(self, first: int, options: Options) -> Sheet:
        """The first run of columns of numbers from ``first`` on. The others describe the rows."""
        width = len(self.names)
        maybe = np.flatnonzero(pc.invert(_is_number(self.cells[:width]))).tolist()
        texts = [at for at in maybe if at >= first and self.is_text(at, options)]
        while first in texts and first < width - 1:
            first += 1
        stop = min((at for at in texts if at > first), default=width)
        values = self.numbers(first, stop, options)
        # A spreadsheet may have added a column of totals, or one that lacks every value.
        unused = totals(values, self.names[first:stop], range(stop - first))
        unused += np.flatnonzero(np.isnan(values).all(axis=0)).tolist()
        samples = np.delete(range(first, stop), unused)
        others = np.delete(range(width), samples)[1:]
        left_out = [self.names[at] for at in others if at >= first and at not in texts]
        return matrix_sheet(
            np.delete(values, unused, axis=1) if unused else values,
            [self.names[at] for at in samples],
            self.texts(0),
            annotations({self.names[at]: self.texts(at) for at in others}),
            id_name=self.names[0],
            remarks=[left_out_remark("totals, blanks or annotations", left_out)]
            if left_out
            else [],
        )

    def rows(self, start: int, stop: int | None = None) -> "Fields":
        """Some of the rows."""
        width, lines = len(self.names), self.lines[start:stop]
        return Fields(self.names, self.cells.slice(start * width, len(lines) * width), lines)

    def numbers(
        self, first: int, stop: int, options: Options, missing: Sequence[str] = MISSING
    ) -> Floats:
        """The columns from ``first`` to before ``stop``, whose cells must be numbers or missing."""
        places = np.arange(len(self.lines))[:, None] * len(self.names) + np.arange(first, stop)
        cells = pc.utf8_trim_whitespace(self.cells.take(places.ravel()))
        cells = pc.if_else(
            pc.is_in(cells, pa.array([*missing, *options.gaps], cells.type)), None, cells
        )
        try:
            return np.array(cells.cast(pa.float64())).reshape(places.shape)
        except pa.ArrowInvalid:
            at = pc.index(_is_number(cells), False).as_py()
            row, column = divmod(int(places.flat[at]), len(self.names))
            raise SimnetError(
                f"Column {self.names[column]!r} should hold numbers, but line {self.lines[row]} "
                f"has {cells[at].as_py()[:60]!r}. Correct the cell, or add its text to gaps= "
                "(--gaps) if it marks a missing value."
            ) from None


def _is_number(cells: Any) -> Any:
    return pc.match_substring_regex(cells, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")


def split(data: bytes, start: int, format: str, separator: str = "\t") -> Fields:
    """Split the lines from the byte ``start`` on, where the header is. Blank ones are skipped."""
    lines = data[start:].replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode().split("\n")
    names = [name.strip(' "') for name in lines[0].rstrip(separator + " ").split(separator)]
    first = len(data[:start].splitlines()) + 1
    kept = [at for at, line in enumerate(lines) if at and line.strip(separator + " ")]
    require_shape(len(kept), len(names))
    if not kept:
        raise SimnetError(f"The {format} file has a header but no rows.")
    rows = pc.split_pattern(pa.array([lines[at] for at in kept], pa.large_string()), separator)
    # Spreadsheets pad lines with separators, which is harmless.
    beyond = pc.binary_join(pc.list_slice(rows, len(names)), pa.scalar("", pa.large_string()))
    short = np.asarray(pc.list_value_length(rows)) < len(names)
    if (wrong := short | (np.asarray(pc.binary_length(beyond)) > 0)).any():
        at = int(wrong.argmax())
        raise SimnetError(
            f"Line {first + kept[at]} of the {format} file has {len(rows[at])} fields, and its "
            f"header {len(names)}. If the file is cut short or was edited, save it again."
        )
    cells = pc.utf8_trim(pc.list_slice(rows, 0, len(names)).flatten(), '"')
    return Fields(names, cells, first + np.array(kept))


def annotations(columns: dict[str, Array], missing: Sequence[str] = MISSING) -> pd.DataFrame:
    """Columns of text as attributes, each as numbers if that loses nothing."""
    frame = pd.DataFrame(columns, dtype=object)
    frame = frame.mask(frame.isin(missing), None)
    for name, texts in list(frame.items()):
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float)
        frame[name] = text_column(objects(texts), numbers, ())
    return frame
