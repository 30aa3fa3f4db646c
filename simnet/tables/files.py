"""Reading a table from a file of any format."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.tables import binary
from simnet.tables.arff import arff_sheet, is_arff
from simnet.tables.body import grid_sheet
from simnet.tables.cells import without_coded_gaps
from simnet.tables.delimited import delimited_grid
from simnet.tables.dialect import utf8
from simnet.tables.labels import choose_columns, with_labels
from simnet.tables.metadata import shared_key, with_metadata
from simnet.tables.options import (
    Options,
    as_list,
    checked_decimal,
    checked_encoding,
    checked_header,
    checked_separator,
)
from simnet.tables.roles import assign_roles
from simnet.tables.sheet import Sheet
from simnet.tables.source import read_bytes
from simnet.tables.transposition import transposed
from simnet.tables.workbooks import workbook_sheet

_BY_SIGNATURE = {
    b"PK\x03\x04": workbook_sheet,
    b"\xd0\xcf\x11\xe0": workbook_sheet,
    b"PAR1\x15": binary.parquet_sheet,
    b"\x93NUMPY": binary.npy_content,
    b"\x89HDF": binary.h5ad_table,
    b"%%MatrixMarket": binary.matrix_market_table,
}


# Infinity gets its own error, after the rules have done arithmetic on it.
@np.errstate(all="ignore")
def read_table(
    path: str | os.PathLike[str],
    label: str | int | None = None,
    id: str | int | None = None,
    features: str | Iterable[str | int] | None = None,
    exclude: str | Iterable[str | int] | None = None,
    transpose: bool = False,
    sheet: str | int | None = None,
    metadata: str | os.PathLike[str] | pd.DataFrame | None = None,
    *,
    header: int | str | bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    gaps: str | float | Iterable[str | float] | None = None,
) -> Table:
    """Read a table as its owner saved it.

    The format is known by the content: delimited text, Excel, ODS, Parquet, ``.npy``, ARFF,
    Matrix Market or ``.h5ad``, plain or compressed. Titles, units, totals and notes are left out,
    and ``Table.remarks`` says so. Where a file can be read in two ways, the error names the
    option that settles it.

    Parameters
    ----------
    path
        A local file, or ``"-"`` for standard input.
    label, id
        The columns of the categories and of the rows' ids, in any letter case. In a file without
        a header, their numbers from 1. ``id="none"`` numbers the rows from 0.
    features
        The columns to use. By default, every numeric column that is no key, counter or label.
    exclude
        Columns to keep as attributes instead of features.
    transpose
        Whether the file has a row for each feature and a column for each entity.
    sheet
        A workbook's sheet, by name or by number from 1.
    metadata
        A second file, or a frame, whose columns are joined by id. ``label`` may name one.
    header
        The row of the column names, from 1, or ``"none"``.
    separator, decimal, encoding
        The mark between cells, the decimal mark and the text encoding, if the file leaves doubt.
    gaps
        More spellings of a gap, such as ``-999``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "birds.csv")
    ...     _ = file.write_text("No;Mass;Wing;Kind\\n1;3,5;18;wren\\n2;n/a;21,5;tit\\n")
    ...     read_table(file, label="kind")
    <Table: 2 rows, 2 features, label 'Kind' (2 categories), id 'No', 1 gap>
    """
    wanted = None if features is None else as_list(features)
    unwanted = as_list(exclude)
    named = (
        str(name).strip().casefold()
        for name in [label, id, *(wanted or []), *unwanted]
        if name is not None
    )
    options = Options(
        checked_separator(separator),
        checked_decimal(decimal),
        checked_encoding(encoding),
        checked_header(header),
        tuple(str(gap).strip() for gap in as_list(gaps)),
        sheet,
        bool(transpose),
        frozenset(name for name in named if not re.fullmatch(r"[\d.]*", name)),
    )
    try:
        content = _read(path, options)
        if isinstance(content, Sheet) and transpose:
            content, unwanted = transposed(content, unwanted, options.gaps)
        details = None if metadata is None else _read_metadata(metadata, options)
        if isinstance(content, Table):
            table = choose_columns(_with_gaps(content, options.gaps), id, wanted, unwanted)
            table = table if details is None else with_metadata(table, details)
            return with_labels(table, None if label is None else str(label))
        if details is None:
            return assign_roles(content, label, id, wanted, unwanted)
        return _joined(content, details, label, id, wanted, unwanted)
    except MemoryError:
        raise SimnetError(
            "The table does not fit in the memory that this process may use. Read a part of it."
        ) from None


def _read(path: Any, options: Options) -> Sheet | Table:
    data = read_bytes(path)
    readers = [read for signature, read in _BY_SIGNATURE.items() if data.startswith(signature)]
    if options.sheet is not None and readers != [workbook_sheet]:
        raise SimnetError(f"{str(path)!r} is not a workbook. Leave out sheet= (--sheet).")
    if readers:
        content: Sheet | Table = readers[0](data, options)
        return content
    data, remarks = utf8(data, options.encoding)
    if is_arff(data):
        return arff_sheet(data, options)
    if re.match(rb'\s*(<[!?a-zA-Z][^>\n]*>\s*<|\[?\s*\{\s*"|%PDF)', data):
        raise SimnetError(
            f"{str(path)!r} holds a web page, XML, JSON or PDF. Save the table as CSV."
        )
    grid = replace(delimited_grid(data, options.separator), remarks=remarks)
    del data
    return grid_sheet(grid, options)


def _with_gaps(table: Table, gaps: tuple[str, ...]) -> Table:
    if isinstance(table.values, np.ndarray):
        return replace(table, values=without_coded_gaps(table.values, gaps))
    table.values.data = without_coded_gaps(table.values.data, gaps)
    return table


def _read_metadata(metadata: Any, options: Options) -> Sheet:
    if isinstance(metadata, pd.DataFrame):
        return binary.indexed_sheet(metadata, Options())
    try:
        details = _read(metadata, Options(encoding=options.encoding, names=options.names))
    except SimnetError as error:
        raise SimnetError(f"In the metadata: {error}") from None
    if isinstance(details, Table):
        raise SimnetError("The metadata must be text, a workbook or Parquet, with a column of ids.")
    return details


def _joined(
    sheet: Sheet, details: Sheet, label: Any, id: Any, features: Any, exclude: Any
) -> Table:
    """Assign the roles, where the label may be in either file."""
    own = {name.casefold() for name in sheet.names}
    if id is None and sheet.index is None:
        id = shared_key(sheet, details)
    if label is None or str(label).strip().casefold() in own:
        return with_metadata(assign_roles(sheet, label, id, features, exclude), details)
    table = with_metadata(assign_roles(sheet, None, id, features, exclude), details)
    return with_labels(table, str(label))
