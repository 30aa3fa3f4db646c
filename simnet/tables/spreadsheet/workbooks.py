"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np

from simnet.core.errors import SimnetError, listing, quoted, unknown_name
from simnet.tables.limits import MOST_WORKBOOK_CELLS, require_shape
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet
from simnet.tables.source import reading
from simnet.tables.spreadsheet.body import grid_sheet
from simnet.tables.spreadsheet.grid import Grid, cell_table, cell_text

START = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
_KIND = "a workbook"


def read(data: bytes, options: Options) -> Sheet:
    """Read the chosen sheet, or else the only one that holds a table of numbers."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with reading(_KIND):
        has_merges = True
        if data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            _require_modest_extent(archive)
            # The reader knows the merged cells of .xlsx and .xls only.
            has_merges = "xl/workbook.xml" in archive.namelist()
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if options.sheet is not None:
        return grid_sheet(_grid(book, _find(book.sheet_names, options.sheet), has_merges), options)
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets: dict[str, Sheet | SimnetError] = {}
    tables: list[str] = []
    named: list[str] = []
    for name in visible:
        try:
            sheets[name] = found = grid_sheet(_grid(book, name, has_merges), options)
        except SimnetError as error:
            if not re.search("is empty|no rows", str(error)):
                sheets[name] = error
                tables.append(name)  # A table with a fault must not be passed over for another.
            continue
        if len(found) > 1 and np.isfinite(found.numbers).mean() > 0.2:
            has_named_column = options.names.intersection(map(str.casefold, found.names))
            (named if has_named_column else tables).append(name)
    if not (choices := named or tables or list(sheets)):
        raise SimnetError("The workbook has no rows of data. Give one with a table.")
    if len(choices) > 1:
        raise SimnetError(
            f"The workbook has several tables: {quoted(choices)}. Choose one with sheet= (--sheet)."
        )
    name, sheet = choices[0], sheets[choices[0]]
    if isinstance(sheet, SimnetError):
        raise sheet
    remark = f"Read sheet {name!r} of {len(visible)}. Choose another with sheet= (--sheet)."
    return replace(sheet, remarks=(remark, *sheet.remarks)) if len(visible) > 1 else sheet


def _find(names: list[str], sheet: str | int) -> str:
    matches = [name for name in names if name.strip().casefold() == str(sheet).strip().casefold()]
    is_number = re.fullmatch(r"\d{1,9}", str(sheet)) and not (matches and isinstance(sheet, str))
    if is_number and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    if matches:
        return matches[0]
    if is_number:
        raise SimnetError(f"There is no sheet {sheet}. Sheets count from 1: {listing(names)}.")
    raise unknown_name("sheet", sheet, names)


def _grid(book: Any, name: str, has_merges: bool) -> Grid:
    with reading(_KIND):
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        if sheet.end is None:
            raise SimnetError(f"Sheet {name!r} is empty. Choose another.")
        require_shape(sheet.end[0] + 1, sheet.end[1] + 1, MOST_WORKBOOK_CELLS, 120)
        rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        merged = sheet.merged_cell_ranges or []
    # A cell merged down over several rows is the value of each.
    for (top, left), (bottom, right) in merged:
        if left == right < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return Grid(cell_table(rows, len(rows[0])), np.full(len(rows), len(rows[0])))


def _require_modest_extent(archive: zipfile.ZipFile) -> None:
    """Measure the sheets first: the reader allots every cell up to the farthest one."""
    for name in archive.namelist():
        if name == "content.xml":
            _require_modest_repeats(archive.read(name))
        elif name.endswith(".xml") and "sheet" in name:
            rows, letters = 0, b""
            with archive.open(name) as part:
                text = b""
                while piece := part.read(2**22):
                    text = text[-200:] + piece
                    cells = re.findall(rb"""r=["']([A-Z]+)(\d{1,12})["'][^>/]*>""", text)
                    rows = max([rows, *map(int, {row for _, row in cells})])
                    letters = max({letters, *(c for c, _ in cells)}, key=lambda c: (len(c), c))
            columns = sum((code - 64) * 26**at for at, code in enumerate(letters[:8][::-1]))
            require_shape(rows, columns, MOST_WORKBOOK_CELLS, 120)


def _require_modest_repeats(content: bytes) -> None:
    """OpenDocument writes a run of equal rows or cells once, with a count."""
    row = column = rows = columns = 0
    for kind, details in re.findall(
        rb"<table:(table|table-row|(?:covered-)?table-cell)([ />][^>]*)", content
    ):
        repeats = re.search(rb"""-repeated=["'](\d{1,12})""", details)
        count = int(repeats[1]) if repeats else 1
        if kind == b"table":
            row = rows = columns = 0
        elif kind == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in details and (row > rows or column > columns):
                rows, columns = row, max(columns, column)
                if rows * columns > MOST_WORKBOOK_CELLS:
                    require_shape(rows, columns, MOST_WORKBOOK_CELLS)
