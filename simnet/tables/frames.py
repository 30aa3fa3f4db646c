"""A pandas frame as a Sheet."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.tables.cells import read_cells, without_coded_gaps
from simnet.tables.grid import cell_text
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, column_names, objects


def frame_sheet(frame: pd.DataFrame, options: Options) -> Sheet:
    """Read the cells of a frame. One that is all float64 is not copied."""
    names, unnamed, remarks = column_names(frame.columns)
    kinds = [dtype.kind for dtype in frame.dtypes]
    if "c" in kinds:
        raise complex_numbers(f"Column {names[kinds.index('c')]!r}")
    words: dict[int, Array] = {}
    texts: dict[int, Any] = {}
    nominal: set[int] = set()

    def column(position: int) -> "pd.Series[Any]":
        return frame.iloc[:, position].reset_index(drop=True)

    def place(row: int) -> str:
        return f"row {frame.index[row]}"

    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        numbers = frame.to_numpy(dtype=np.float64)
    else:
        numbers = np.full(frame.shape, np.nan, order="F")
        numeric = np.isin(kinds, list("biuf"))
        numbers[:, numeric] = frame.iloc[:, numeric].to_numpy(dtype=np.float64, na_value=np.nan)
        for position in np.flatnonzero(~numeric).tolist():
            series = frame.iloc[:, position]
            if kinds[position] in "mM" or isinstance(series.dtype, pd.CategoricalDtype):
                words[position] = series.notna().to_numpy()
                nominal.add(position)
            elif (held := pd.api.types.infer_dtype(series)) == "complex":
                raise complex_numbers(f"Column {names[position]!r}")
            elif held in {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}:
                try:
                    numbers[:, position] = objects(series).astype(np.float64)
                except OverflowError:
                    raise SimnetError(
                        f"Column {names[position]!r} holds a number too large for a float. "
                        "Rescale it, or leave the column out."
                    ) from None
            else:
                texts[position] = _as_text(series)
                # Beside columns of numbers, bare digits are text on purpose: codes, not amounts.
                digits = pc.all(pc.ascii_is_decimal(texts[position])).as_py()
                if digits and held == "string" and numeric.any():
                    nominal.add(position)
    doubts = {}
    if texts and len(frame):
        at = list(texts)
        read = read_cells(list(texts.values()), [names[a] for a in at], place, options)
        numbers[:, at] = read.numbers
        words |= {at[column]: mask for column, mask in read.words.items()}
        doubts = {at[column]: doubt for column, doubt in read.doubts.items()}
        remarks += tuple(read.remarks)
    numbers = without_coded_gaps(numbers, options.gaps)
    return Sheet(
        names,
        numbers,
        {position: mask for position, mask in words.items() if mask.any()},
        typed=lambda position: objects(column(position)),
        column=column,
        row=lambda row: objects(frame.iloc[row]),
        place=place,
        doubts=doubts,
        unnamed=unnamed,
        nominal=frozenset(nominal),
        remarks=remarks,
    )


def _as_text(series: "pd.Series[Any]") -> Any:
    """A column of objects or strings, spelled out so that it is read as a file's would be."""
    try:
        cells = pa.array(series, pa.string(), from_pandas=True)
    except (pa.ArrowException, UnicodeError):
        texts = (None if cell is None else cell_text(cell) for cell in objects(series))
        cells = pa.array([text and text.encode(errors="replace") for text in texts], pa.string())
    return pa.chunked_array(getattr(cells, "chunks", [cells])).cast(pa.string())


def complex_numbers(holder: str) -> SimnetError:
    """Make the error for complex input."""
    return SimnetError(
        f"{holder} holds complex numbers. Give their magnitudes, or their real and imaginary "
        "parts as separate features."
    )
