"""Delimited text as a Grid."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from simnet.core.errors import SimnetError
from simnet.core.types import Ints
from simnet.tables.limits import require_shape
from simnet.tables.options import Options
from simnet.tables.source import reading
from simnet.tables.spreadsheet.dialect import Dialect, find_dialect, sample_lines
from simnet.tables.spreadsheet.grid import Grid, cell_table


def delimited_grid(data: bytes, options: Options) -> Grid:
    """Split UTF-8 text into cells."""
    if data.find(b"\n", 0, 2**20) < 0:
        data = data.replace(b"\r", b"\n")
    # Excel's way to state the separator.
    separator = options.separator
    if declared := re.match(rb'"?sep=([\t,;|])"?[,;]*(?=[\r\n])', data):
        data, separator = data[declared.end() :], separator or declared[1].decode()
    if not (lines := sample_lines(data)):
        raise SimnetError("The file is empty. Give a table with a row for each entity.")
    n_lines = data.count(b"\n") + (not data.endswith(b"\n"))
    with reading("delimited text"):
        dialect = find_dialect(lines, separator)
        counts = Counter(len(dialect.fields(line)) for line in lines)
        width = max(counts, key=lambda count: (counts[count], count))
        require_shape(n_lines, width)
        if width == 1 and dialect.separator == " ":  # One column, whose name has a space.
            dialect = replace(dialect, separator="\t")
        if any(map(dialect.is_padded, lines)):
            require_shape(n_lines, width, cell_bytes=80)
            rows = dialect.padded_rows(data.decode(), lines)
            widths = np.array([len(row) or width for row in rows])
            require_shape(len(rows), widths.max())
            cells = cell_table(rows, widths.max())
        else:
            cells, widths = _split(data, dialect, width)
    grid = Grid(cells, widths, dialect.separator, "line")
    if len(grid) >= n_lines:
        return grid
    # Some cells hold line breaks, so the rows are no longer the lines.
    _require_closed_quotes(grid, dialect, width)
    return replace(grid, row_word="row")


def _split(data: bytes, dialect: Dialect, width: int) -> tuple[Any, Ints]:
    """Parse every row. Those of another width than most are parsed apart and put back."""
    names = [str(at) for at in range(width)]
    odd: dict[int, list[str]] = {}
    block = min(max(2**23, width * 2**14), 2**30)

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = dialect.fields(row.text)
        return "skip"

    def parse(handler: Any) -> Any:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data if data.endswith(b"\n") else data + b"\n"),
            # Only a single thread knows the number of a row.
            pyarrow.csv.ReadOptions(
                column_names=names,
                use_threads=handler is None and len(data) > block,
                block_size=block,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote,
                escape_char=dialect.escape or False,
                newlines_in_values=dialect.quote.encode() in data,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    try:
        cells = parse(None)
    except pa.ArrowInvalid:
        cells = parse(set_aside)
    widths = np.full(len(cells) + len(odd), width)
    if not odd:
        return cells, widths
    for row, fields in odd.items():
        filled = [field for field in fields if field]
        # Text lined up by eye has two tabs here and there.
        if dialect.separator == "\t" and len(filled) == width and fields[0]:
            odd[row] = filled
        widths[row] = len(odd[row])
    return _put_back(cells, odd, int(widths.max())), widths


def _put_back(cells: Any, odd: dict[int, list[str]], width: int) -> Any:
    require_shape(len(cells) + len(odd), width)
    extra = cell_table(list(odd.values()), width)
    blank = [pa.nulls(len(cells), pa.string())] * (width - cells.num_columns)
    cells = pa.table([*cells.columns, *blank], names=extra.column_names)
    rows = np.array(list(odd))
    if len(rows) * width > 10**5 or len(rows) > 1000:
        places = np.concatenate([np.delete(np.arange(len(cells) + len(rows)), rows), rows])
        return pa.concat_tables([cells, extra]).take(np.argsort(places))
    # A few titles and notes are slipped in between slices, so that the body is not copied.
    cuts = [0, *(rows - np.arange(len(rows))), len(cells)]
    parts = []
    for at in range(len(rows) + 1):
        parts += [cells.slice(cuts[at], cuts[at + 1] - cuts[at]), extra.slice(at, 1)]
    return pa.concat_tables([part for part in parts if len(part)])


def _require_closed_quotes(grid: Grid, dialect: Dialect, width: int) -> None:
    """Refuse a cell that swallowed whole rows, which is what a stray quote does."""
    for column in grid.cells.columns:
        for row in np.flatnonzero(pc.match_substring(column, "\n").fill_null(False)):
            cell = column[row].as_py()
            for line in cell.splitlines()[1:]:
                fields = line.split(dialect.separator)
                numbers = [field for field in fields if re.fullmatch(r"[-\d.,]+", field)]
                if width <= min(len(fields), 3 * len(numbers)):
                    raise SimnetError(
                        f"A quote ({dialect.quote}) opens in row {row + 1} and runs on into the "
                        f"next rows: {cell[:40]!r}. Close or remove it."
                    )
