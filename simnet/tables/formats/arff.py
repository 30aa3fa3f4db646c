"""Weka's ARFF files, dense or sparse. Types are as declared, and only ``?`` is missing.

SciPy's reader takes neither string attributes nor data divided by spaces, and both are common.
"""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from simnet.core.errors import SimnetError
from simnet.tables.formats.fields import Fields
from simnet.tables.frames import frame_sheet
from simnet.tables.limits import require_shape
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet

START = re.compile(rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\b")

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}]+|(?<=,)(?=,)")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def read(data: bytes, options: Options) -> Sheet:
    """Read the numeric attributes as numbers, and the others as text. Weights are ignored."""
    lines = [line.decode().strip() for line in data.splitlines()]
    start = next((at + 1 for at, line in enumerate(lines) if line.lower().startswith("@data")), 0)
    declared = [found.groups() for line in lines[:start] if (found := _ATTRIBUTE.match(line))]
    require_shape(len(lines), len(declared), cell_bytes=80)
    # What a sparse row leaves out is zero, or the first of the nominal values.
    zeros = [(_values(kind) or ["0"])[0] if kind.startswith("{") else "0" for _, kind in declared]
    rows = {}
    for number, line in enumerate(lines[start:] if declared else (), start + 1):
        values = _values(_WEIGHT.sub("", line))
        if (row := _spread(values, zeros) if line.startswith("{") else values) or values:
            if len(row) != len(declared):
                raise SimnetError(
                    f"Line {number} does not give one value for each of the {len(declared)} "
                    "attributes. Write ? for a missing one, and quote text that holds spaces."
                )
            rows[number] = row
    if not rows:
        raise SimnetError("The ARFF file needs @attribute lines, then @data and rows. Add them.")
    names = [_unquoted(name) for name, _ in declared]
    cells = pa.array([cell for row in rows.values() for cell in row], pa.large_string())
    fields = Fields(names, cells, np.array(list(rows)))
    columns = [
        pd.Series(fields.numbers(at, at + 1, options, missing=[]).ravel())
        if re.match("(?i)numeric|real|integer", kind)
        else _text([row[at] for row in rows.values()], kind)
        for at, (_, kind) in enumerate(declared)
    ]
    frame = pd.concat(columns, axis=1).set_axis(names, axis=1)
    sheet = frame_sheet(frame, options, typed=True)
    return replace(sheet, place=lambda row: f"line {fields.lines[row]}")


def _text(cells: list[str | None], kind: str) -> "pd.Series[Any]":
    if not kind.startswith("{"):
        return pd.Series(cells, dtype=object)
    codes = all(re.fullmatch(r"0|-?[1-9][0-9]{0,15}", cell) for cell in set(cells) if cell)
    return pd.Series([int(cell) if codes and cell else cell for cell in cells], dtype="category")


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _values(line: str) -> list[str | None]:
    found = (value for value in _VALUE.findall(line) if not value.startswith("%"))
    return [None if value in {"?", ""} else _unquoted(value) for value in found]


def _spread(pairs: list[str | None], zeros: list[str | None]) -> list[str | None]:
    """A sparse row in full, or no row if it is malformed."""
    row = list(zeros)
    for at, value in zip(pairs[::2], pairs[1::2], strict=False):
        if not re.fullmatch("[0-9]{1,9}", at := str(at)) or int(at) >= len(row):
            return []
        row[int(at)] = value
    return [] if len(pairs) % 2 else row
