"""Delimited text as a Grid."""

import csv
import io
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
from simnet.tables.dialect import Dialect, find_dialect, sample_lines
from simnet.tables.grid import Grid, cell_table
from simnet.tables.limits import require_shape
from simnet.tables.source import reading


def delimited_grid(data: bytes, separator: str | None) -> Grid:
    """Split UTF-8 text into cells."""
    if data.find(b"\n", 0, 2**20) < 0:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if declared := re.match(rb'"?sep=([\t,;|])"?[,;]*(?=[\r\n])', data):
        separator, data = separator or declared[1].decode(), data[declared.end() :]
    lines = sample_lines(data)
    if not lines:
        raise SimnetError("The file is empty. Give a table with a row for each entity.")
    with reading("delimited text"):
        dialect = find_dialect(lines, separator)
        spaced = dialect.separator == " "
        data, dialect = _without_padding(data, lines, dialect)
        counts = Counter(len(_fields(line, dialect)) for line in sample_lines(data))
        width = max(counts, key=lambda count: (counts[count], count))
        n_lines = data.count(b"\n") + (not data.endswith(b"\n"))
        require_shape(n_lines, width)
        cells, widths = _split(data, dialect, width)
    grid = Grid(cells, widths, " " if spaced else dialect.separator, "line")
    if len(grid) >= n_lines:
        return grid
    # Some cells hold line breaks, so the rows are no longer the lines.
    _require_closed_quotes(grid, dialect, width)
    return replace(grid, row_word="row")


def _without_padding(data: bytes, lines: list[str], dialect: Dialect) -> tuple[bytes, Dialect]:
    """Remove the spaces that only line columns up."""
    quote, mark = dialect.quote.encode(), re.escape(dialect.separator).encode()
    quoted = rb"(%b[^%b\n]*%b)" % (quote, quote, quote)
    if dialect.separator != " ":
        if any(re.search(mark + b" +" + quote, line.encode()) for line in lines):
            data = re.sub(quoted + rb"|(?<=%b) +(?=%b)" % (mark, quote), rb"\1", data)
        return data, dialect
    narrow = Counter(len(_fields(" ".join(line.split()), dialect)) for line in lines)
    wide = Counter(len(re.split(r"\s{2,}", line.strip())) for line in lines)
    if narrow.most_common(1)[0][0] == 1:
        return data, replace(dialect, separator="\t")
    # Where cells hold single spaces, as in "Owl monkey", only longer runs divide them.
    (columns, agreeing), *_ = wide.most_common(1)
    if columns > 1 and agreeing > max(narrow.values()):
        data = re.sub(rb"(?m)^ +|(?<! ) +(?=\r?$)", b"", data)
        return re.sub(rb"[ \t]{2,}", b"\t", data), replace(dialect, separator="\t")
    data = re.sub(quoted + rb"|(?<![^ \r\n]) +", rb"\1", data.replace(b"\t", b" "))
    return re.sub(rb" (?![^\r\n])", b"", data), dialect


def _fields(text: str, dialect: Dialect) -> list[str]:
    rows = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
    )
    return next(rows, [])


def _split(data: bytes, dialect: Dialect, width: int) -> tuple[Any, Ints]:
    """Parse every row. Those of another width than most are parsed apart and put back."""
    names = [str(at) for at in range(width)]
    odd: dict[int, list[str]] = {}
    block = min(max(2**23, width * 2**14), 2**30)

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = _fields(row.text, dialect)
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
        order = np.empty(len(cells) + len(rows), dtype=np.int64)
        order[np.delete(np.arange(len(order)), rows)] = np.arange(len(cells))
        order[rows] = len(cells) + np.arange(len(rows))
        return pa.concat_tables([cells, extra]).take(order)
    # A few titles and notes are slipped in between slices, so that the body is not copied.
    cuts = [0, *(rows - np.arange(len(rows))), len(cells)]
    parts = []
    for at in range(len(rows) + 1):
        parts += [cells.slice(cuts[at], cuts[at + 1] - cuts[at]), extra.slice(at, 1)]
    return pa.concat_tables([part for part in parts if len(part)])


def _require_closed_quotes(grid: Grid, dialect: Dialect, width: int) -> None:
    """Refuse a cell that swallowed whole rows, which is what a stray quote does."""
    for column in grid.cells.columns:
        broken = pc.match_substring(column, "\n").fill_null(False)
        for row, cell in zip(
            np.flatnonzero(broken), column.filter(broken).to_pylist(), strict=True
        ):
            rows = [line.split(dialect.separator) for line in cell.splitlines()[1:]]
            numeric = [sum(bool(re.fullmatch(r"[-\d.,]+", f)) for f in fields) for fields in rows]
            if any(
                n and len(f) >= width and 3 * n >= width for f, n in zip(rows, numeric, strict=True)
            ):
                raise SimnetError(
                    f"A quote ({dialect.quote}) opens in row {row + 1} and runs on into the next "
                    f"rows: {cell[:40]!r}. Close or remove it."
                )
