"""Reading a table from a file of any format."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.files import SAVED_SUFFIX, as_path
from simnet.core.table import Table
from simnet.core.threads import require_a_thread
from simnet.tables.assembly import announced, make_table
from simnet.tables.formats import (
    arff,
    biom,
    featurecounts,
    gct,
    h5ad,
    mothur,
    mtx,
    npy,
    parquet,
    tenx,
)
from simnet.tables.frames import frame_sheet
from simnet.tables.labels import with_labels
from simnet.tables.metadata import shared_key, with_metadata
from simnet.tables.options import Names, Options, Spellings, checked_options, texts
from simnet.tables.provenance import with_provenance
from simnet.tables.roles import unnamed_categories
from simnet.tables.sheet import Sheet, find_all
from simnet.tables.source import local_path, read_bytes, utf8
from simnet.tables.spreadsheet import workbooks
from simnet.tables.spreadsheet.body import grid_sheet
from simnet.tables.spreadsheet.delimited import delimited_grid
from simnet.tables.transposition import transposed

# Each module has a pattern for how its files START, and a function to ``read`` them.
_BINARY: list[Any] = [workbooks, parquet, npy, h5ad, mtx]
_MATRICES_IN_TEXT: list[Any] = [gct, biom, mothur, featurecounts]
# GEXF, GraphML, and a table with no other columns than those of edges.
_GRAPH = re.compile(
    rb"(?i)(\xef\xbb\xbf)?(\s*(<[?!][^>]*>\s*){0,9}<(gexf|graphml)\b"
    rb"|source[,;\t]target([,;\t](type|id|label|timeset|(exact )?weight))*\r?\n)"
)
_DOCUMENT = re.compile(rb'\s*(<[!?a-zA-Z][^>\n]*>\s*<|\[?\s*\{\s*"|%PDF)')


# Infinity gets its own error, after the rules have done arithmetic on it.
@np.errstate(all="ignore")
def read_table(
    path: str | os.PathLike[str],
    label: str | int | None = None,
    id: str | int | None = None,
    features: Names = None,
    exclude: Names = None,
    *,
    transpose: bool = False,
    sheet: str | int | None = None,
    metadata: str | os.PathLike[str] | pd.DataFrame | None = None,
    exclude_rows: Names = None,
    order: Mapping[str, Iterable[Any]] | None = None,
    header: int | str | bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    gaps: Spellings = None,
    numbers: Spellings = None,
    lookalikes: str | None = None,
) -> Table:
    """Read a table as its owner saved it.

    The content tells the format: delimited text, Excel, ODS, Parquet, ``.npy``, ARFF, Matrix
    Market, ``.h5ad``, GCT, classic BIOM, mothur's shared or featureCounts, plain or compressed.
    ``Table.remarks`` says what was left out. Where a file can be read in two ways, the error names
    the cell and the option for each.

    Parameters
    ----------
    path
        A local file, a 10x Genomics folder, or ``"-"`` for standard input.
    label, id
        The columns of the categories and of the rows' ids, in any letter case. In a file without
        a header, their numbers from 1. ``id="none"`` numbers the rows from 0.
    features
        The file's columns to use, by name or by a pattern such as ``"LFQ intensity *"``. By
        default, every numeric column that is no key or category. A column of text that is named
        here is coded as numbers: ``["*", "smoker"]`` adds one to the rest.
    exclude
        The file's columns to keep out of the features, likewise.
    transpose
        Whether the file has a row for each feature and a column for each entity. ``features``
        and ``exclude`` then choose the entities, and ``label`` and ``id`` name rows.
    sheet
        A workbook's sheet, by name or by number from 1, or the label in mothur's shared file.
    metadata
        A second file, or a frame, whose columns are joined by id. ``label`` may name one.
    exclude_rows
        The file's rows to leave out, by name or by pattern.
    order
        The levels of ordered columns, from lowest to highest: ``{"pain": ["mild", "severe"]}``.
        Such a column is a feature.
    header
        The row of the column names, from 1, or ``"none"``.
    separator, decimal, encoding
        The mark between cells, the decimal mark, and the encoding of text that is not Unicode.
    gaps
        More spellings of a missing value, such as ``-999``.
    numbers
        Values such as ``-999`` that were measured, though they look like codes for a missing one.
    lookalikes
        ``"merge"`` or ``"apart"``, for categories such as ``wren`` and ``Wren``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import simnet as sn
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "birds.csv")
    ...     _ = file.write_text("No;Mass;Wing;Kind\\n1;3,5;18;wren\\n2;n/a;21,5;tit\\n")
    ...     sn.read_table(file, label="kind")
    <Table: 2 rows, 2 features, label 'Kind' (2 categories), id 'No', 1 missing value>
    """
    given = dict(locals())
    options = checked_options(given)
    try:
        if str(path) != "-" and local_path(path).is_dir():
            # The format says that the cells are its columns, whether the user does or not.
            content, options = tenx.read(local_path(path)), replace(options, transpose=True)
        else:
            # These options say that a file no longer keeps to its format.
            edited = (header, separator, decimal) != (None, None, None)
            content = _read(path, options, [] if edited else _MATRICES_IN_TEXT)
        if options.transpose:
            content = transposed(content, options)
            options = replace(options, features=None, exclude=texts(exclude_rows))
        table = _table(content, None if metadata is None else _metadata(metadata, options), options)
    except MemoryError:
        raise SimnetError(
            "The table does not fit in the memory that this process may use. Read a part of it."
        ) from None
    if exclude_rows is not None and not options.transpose:
        rows = find_all(texts(exclude_rows) or (), list(map(str, table.ids)), "row")
        table = table[np.delete(np.arange(len(table)), rows)]
    return announced(with_provenance(table, content, read_table, given))


def _read(path: Any, options: Options, matrices: list[Any]) -> Sheet:
    require_a_thread()
    if str(path).lower().endswith(SAVED_SUFFIX):
        raise SimnetError(
            f"{str(path)!r} is a saved result, not a table. sn.load opens it; simnet communities "
            "describes and exports it, and simnet assign places new rows in it."
        )
    data = read_bytes(path)
    if _GRAPH.match(data) and options.features is None:
        raise SimnetError(
            f"{str(path)!r} is a graph file, not a table of features. simnet communities finds and "
            "describes its communities, and sn.read_graph reads it."
        )
    if not any(format.START.match(data) for format in _BINARY):
        data = utf8(data, options.encoding)
    reader = next((own for own in [*_BINARY, arff, *matrices] if own.START.match(data)), None)
    if options.sheet is not None and reader not in (workbooks, mothur):
        raise SimnetError(f"{str(path)!r} is not a workbook, so it has no sheet to choose.")
    if _DOCUMENT.match(data):
        raise SimnetError(f"{str(path)!r} holds a web page, XML, JSON or PDF. Save it as CSV.")
    if reader is None:
        grid = delimited_grid(data, options)
        del data  # The grid has the cells now, and a large file should not be held twice.
        return grid_sheet(grid, options)
    try:
        sheet: Sheet = reader.read(data, options)
    except SimnetError as error:
        if reader not in matrices:
            raise
        raise SimnetError(
            f"{error} To read an edited file as a spreadsheet, name its mark between cells "
            "with separator= (--separator)."
        ) from None
    return tenx.with_names_beside(sheet, as_path(path)) if reader is mtx else sheet


def _metadata(metadata: Any, options: Options) -> Sheet:
    if isinstance(metadata, pd.DataFrame):
        return frame_sheet(metadata, Options())
    try:
        sheet = _read(metadata, Options(label=options.label, encoding=options.encoding), [])
    except SimnetError as error:
        raise SimnetError(f"In the metadata: {error}") from None
    if sheet.declares_features:
        raise SimnetError("The metadata must be text, a workbook or Parquet, with a column of ids.")
    return sheet


def _table(sheet: Sheet, metadata: Sheet | None, options: Options) -> Table:
    """Give the columns their roles, where the label may be in either file."""
    if metadata is not None and options.id is None and sheet.ids is None:
        options = replace(options, id=shared_key(sheet, metadata))
    label = _label_column(sheet, metadata, options)
    if options.label is None and label is not None:
        remark = "A column has no name and its text repeats, so it is the label."
        sheet = replace(sheet, remarks=(*sheet.remarks, remark))
    table = make_table(sheet, options, label)
    if metadata is not None:
        table = with_metadata(table, metadata, options, in_order=sheet.declares_features)
    name = options.label if label is None else sheet.names[label]
    return with_labels(table, None if name is None else str(name), options.lookalikes)


def _label_column(sheet: Sheet, metadata: Sheet | None, options: Options) -> int | None:
    if options.label is None:
        return unnamed_categories(sheet, options)
    try:
        return sheet.find(options.label)
    except SimnetError as error:
        if metadata is not None or str(options.label).casefold() == str(sheet.id_name).casefold():
            return None
        advice = ""
        if (0 in sheet.words and str(options.label) in sheet.typed(0)) or (
            sheet.about_columns is not None and options.label in sheet.about_columns
        ):
            advice = options.advice(
                transpose="A row has that name: use transpose=True (--transpose)."
            )
        elif len(sheet.unnamed) == len(sheet.names) and not sheet.declares_features:
            advice = " Give the column's number." + options.advice(
                header="Or name the header's row with header= (--header)."
            )
        raise SimnetError(f"{error}{advice}") from None
