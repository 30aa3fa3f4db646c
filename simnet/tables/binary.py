"""Formats whose own libraries say what each cell is: Parquet, .npy, Matrix Market and .h5ad."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from simnet.core.errors import SimnetError, missing_extra
from simnet.core.table import Table
from simnet.tables.arrays import matrix_table
from simnet.tables.containers import anndata_table, index_ids
from simnet.tables.frames import frame_sheet
from simnet.tables.limits import require_bytes, require_shape
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet
from simnet.tables.source import reading


def parquet_sheet(data: bytes, options: Options) -> Sheet:
    """Read Parquet, with any index that pandas stored."""
    import pyarrow.parquet

    with reading("Parquet"):
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        details = file.metadata
        require_shape(details.num_rows, details.num_columns)
        groups = map(details.row_group, range(details.num_row_groups))
        require_bytes(sum(group.total_byte_size for group in groups), len(data))
        require_bytes(_text_bytes(data, file.schema_arrow), len(data))
        cells = file.read()
        cells.validate(full=True)
        frame = cells.to_pandas(integer_object_nulls=True)
    return indexed_sheet(frame, options)


def _text_bytes(data: bytes, schema: Any) -> int:
    """The size of a Parquet file's text once written out: the file holds each distinct one once."""
    import pyarrow.parquet

    names = [field.name for field in schema if re.search("string$|binary$", str(field.type))]
    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data), read_dictionary=names)
    parts = (part for column in file.read(names).columns for part in column.chunks)
    return sum(
        pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0 for part in parts
    )


def indexed_sheet(frame: pd.DataFrame, options: Options) -> Sheet:
    """A frame as a Sheet, with its index, if that says anything, as the first column."""
    if (ids := index_ids(frame)) is None:
        return frame_sheet(frame, options)
    frame = frame.copy(deep=False)
    frame.insert(0, frame.index.name or "", ids, allow_duplicates=True)
    return replace(frame_sheet(frame, options), index=0)


def npy_content(data: bytes, options: Options) -> Table | Sheet:
    """Read NumPy's format, without running any pickled code in it."""
    with reading("a .npy array of numbers"):
        file = io.BytesIO(data)
        old = np.lib.format.read_magic(file) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, _, dtype = read(file)
        if np.prod(shape, dtype=float) * max(dtype.itemsize, 1) > len(data):
            raise ValueError("it is shorter than its header says")
        array = np.load(io.BytesIO(data), allow_pickle=False)
        if array.dtype.names:
            return frame_sheet(pd.DataFrame(array), options)
    return matrix_table(array.T if options.transpose else array)


def matrix_market_table(data: bytes, options: Options) -> Table:
    """Read Matrix Market, which stays sparse if it lists coordinates."""
    from scipy.io import mminfo, mmread

    if b"\0" in data:
        raise SimnetError("The Matrix Market file holds binary data. Save or download it again.")
    data = data if data.endswith(b"\n") else data + b"\n"
    with reading("Matrix Market"):
        rows, columns, entries, *_ = mminfo(io.BytesIO(data))
        # Each stored entry takes two bytes at least, and a symmetric array stores half.
        if entries > len(data) or 0 in (rows, columns):
            raise ValueError("it has no entries, or fewer than its header says")
        rows, columns = (columns, rows) if options.transpose else (rows, columns)
        require_shape(rows, 1)
        require_shape(1, columns)
        matrix: Any = mmread(io.BytesIO(data), spmatrix=False)
    return matrix_table(matrix.T if options.transpose else matrix)


def h5ad_table(data: bytes, options: Options) -> Table:
    """Read ``X``, ``obs`` and ``var`` of an AnnData file, and none of its layers or graphs."""
    try:
        import anndata
        import h5py  # type: ignore[import-untyped]
    except ImportError:
        raise missing_extra("Reading .h5ad files", "anndata") from None
    sizes: list[int] = []
    with reading("AnnData (.h5ad)"), h5py.File(io.BytesIO(data)) as file:
        parts = [name for name in ("X", "obs", "var") if name in file]
        file.visititems(
            lambda name, item: sizes.append(
                getattr(item, "nbytes", 0) * (name.split("/")[0] in parts)
            )
        )
        require_bytes(sum(sizes), len(data))
        content = anndata.AnnData(**{name: anndata.io.read_elem(file[name]) for name in parts})
    return anndata_table(content.T if options.transpose else content)
