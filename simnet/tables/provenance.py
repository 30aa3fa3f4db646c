"""The record of how a file was read, which its Table carries to a report."""

import os
from ast import literal_eval
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from simnet.core.provenance import Provenance
from simnet.core.table import Table
from simnet.tables.options import texts
from simnet.tables.sheet import Sheet
from simnet.tables.source import local_path


def with_provenance(
    table: Table, sheet: Sheet, reader: Callable[..., Table], arguments: dict[str, Any]
) -> Table:
    """Note the file's name, the call of ``reader`` that reads it again, and its rows' places."""
    path = str(arguments["path"])
    name = "standard input" if path == "-" else Path(path).name or path
    # What came through a pipe is gone.
    stays = path != "-" and (local_path(path).is_file() or local_path(path).is_dir())
    call = _call(reader.__name__, arguments) if stays else None
    numbers = _row_numbers(sheet) if table.id_name is None and not sheet.declares_features else ()
    read = Provenance.of(table, name, call, numbers)
    gaps, measured = (texts(arguments[name]) or () for name in ("gaps", "numbers"))
    return replace(table, provenance=replace(read, gaps=gaps, measured=measured))


def _call(function: str, arguments: dict[str, Any]) -> str | None:
    """None if an argument has no spelling in Python, as a frame has none."""
    words = []
    for name, given in arguments.items():
        value = os.fspath(given) if isinstance(given, os.PathLike) else given
        try:
            literal_eval(text := repr(value))
        except (ValueError, SyntaxError):
            return None
        if text not in ("None", "{}") and (name, text) != ("transpose", "False"):
            words.append(text if name == "path" else f"{name}={text}")
    return f"sn.{function}({', '.join(words)})"


def _row_numbers(sheet: Sheet) -> tuple[int, ...]:
    def number(row: int) -> int:
        text = sheet.place(row).partition(" ")[2]
        return int(text) if text.isdecimal() else 0

    # Only text files and workbooks count their rows from 1.
    if not (count := len(sheet)) or not number(0):
        return ()
    unbroken = number(count - 1) - number(0) == count - 1
    return tuple(map(number, range(1 if unbroken else count)))
