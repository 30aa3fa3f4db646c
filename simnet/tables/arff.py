"""Weka's ARFF files.

SciPy's reader takes neither string attributes nor data divided by spaces, and both are common.
"""

import re
from dataclasses import replace

import numpy as np

from simnet.core.errors import SimnetError
from simnet.tables.body import grid_sheet
from simnet.tables.grid import Grid, cell_table
from simnet.tables.header import Header
from simnet.tables.limits import require_shape
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}]+|(?<=,)(?=,)")


def is_arff(data: bytes) -> bool:
    """Whether the first line that is no comment declares a relation."""
    return bool(re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\b", data))


def arff_sheet(data: bytes, options: Options) -> Sheet:
    """Read dense or sparse ARFF. Nominal and string attributes are no features by default."""
    lines = [line.decode().strip() for line in data.splitlines()]
    start = next((at + 1 for at, line in enumerate(lines) if line.lower().startswith("@data")), 0)
    declared = [found.groups() for line in lines[:start] if (found := _ATTRIBUTE.match(line))]
    if not declared:
        raise SimnetError("The ARFF file needs @attribute lines and then @data. Add them.")
    require_shape(len(lines), len(declared), cell_bytes=80)
    # What a sparse row leaves out is zero, or the first of the nominal values.
    zeros = [(_values(kind) or ["0"])[0] if kind.startswith("{") else "0" for _, kind in declared]
    rows: list[list[str]] = [[] for _ in range(start)]
    for number, line in enumerate(lines[start:], start + 1):
        values = _values(line)
        row = _spread(values, zeros) if line.startswith("{") else values
        if len(row) != len(declared) and (values or row):
            raise SimnetError(
                f"Line {number} does not give one value for each of the {len(declared)} "
                "attributes. Write gaps as ?, and put quotes around text that holds spaces."
            )
        rows.append(row)
    grid = Grid(cell_table(rows, len(declared)), np.full(len(rows), len(declared)), "", "line")
    header = Header([_unquoted(name) or "?" for name, _ in declared], None, start)
    sheet = grid_sheet(grid, replace(options, decimal="."), header)
    nominal = [not re.match("(?i)numeric|real|integer", kind) for _, kind in declared]
    return replace(sheet, nominal=frozenset(np.flatnonzero(nominal).tolist()))


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _values(line: str) -> list[str]:
    return [_unquoted(value) for value in _VALUE.findall(line) if not value.startswith("%")]


def _spread(pairs: list[str], zeros: list[str]) -> list[str]:
    """A sparse row in full, or no row if it is malformed."""
    row = list(zeros)
    for at, value in zip(pairs[::2], pairs[1::2], strict=False):
        if not re.fullmatch("[0-9]{1,9}", at) or int(at) >= len(row):
            return []
        row[int(at)] = value
    return [] if len(pairs) % 2 else row
