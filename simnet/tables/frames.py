"""A pandas frame as a Sheet."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.tables.arrays import complex_numbers
from simnet.tables.options import Options
from simnet.tables.sheet import INDEX, Sheet, column_names, objects
from simnet.tables.spreadsheet.grid import cell_text
from simnet.tables.spreadsheet.numbers import read_numbers


def frame_sheet(frame: pd.DataFrame, options: Options, typed: bool = False) -> Sheet:
    """Read the cells of a frame. One that is all float64 is not copied.

    ``typed`` says that a format chose the types, so that text is text whatever it spells.
    """
    frame, index = _spread_vectors(frame), frame.index
    names, unnamed, remarks = column_names(frame.columns)
    # The levels of a MultiIndex serve as categories or replicates, so they stay as attributes.
    level_names: list[Any] = list(index.names) if index.nlevels > 1 else []
    levels = [name for name in level_names if name is not None and str(name) not in names]

    def column(position: int) -> "pd.Series[Any]":
        if position < len(names):
            return frame.iloc[:, position].reset_index(drop=True)
        return pd.Series(index.get_level_values(levels[position - len(names)]).array)

    def place(row: int) -> str:
        return f"row {index[row]}"

    numbers, others = _numbers(frame, names)
    words: dict[int, Array] = {}
    texts, nominal = {}, set()
    for position in others:
        series = frame.iloc[:, position]
        if series.dtype.kind in "mM" or isinstance(series.dtype, pd.CategoricalDtype):
            words[position] = series.notna().to_numpy()
            nominal.add(position)
            continue
        texts[position] = _as_text(series)
        # Beside columns of numbers, bare digits are text on purpose: codes, not amounts.
        digits = len(others) < len(names) and pc.all(pc.ascii_is_decimal(texts[position])).as_py()
        if typed or digits:
            nominal.add(position)
    doubts, undetected = {}, {}
    if texts and len(frame):
        at = list(texts)
        read = read_numbers(list(texts.values()), [names[a] for a in at], place, options)
        numbers[:, at] = read.numbers
        words |= {at[column]: mask for column, mask in read.words.items()}
        doubts = {at[column]: doubt for column, doubt in read.doubts.items()}
        undetected = {at[column]: doubt for column, doubt in read.undetected.items()}
        remarks += () if typed else tuple(read.remarks)
    numbered = index.name is None and index.equals(pd.RangeIndex(len(frame)))
    return Sheet(
        [*names, *map(str, levels)],
        numbers,
        column,
        typed=lambda position: objects(column(position)),
        place=place,
        row=lambda row: objects(frame.iloc[row]),
        words={position: mask for position, mask in words.items() if mask.any()},
        doubts=doubts,
        undetected=undetected,
        unnamed=unnamed,
        nominal=frozenset(nominal),
        ids=None if numbered else _index_ids(index),
        id_name=None if numbered else str(index.name or INDEX),
        remarks=remarks,
    )


def _index_ids(index: "pd.Index[Any]") -> Array:
    flat = index.to_flat_index()
    return flat.to_numpy(dtype=None if flat.dtype == np.int64 else object, copy=True)


def _spread_vectors(frame: pd.DataFrame) -> pd.DataFrame:
    """Make a column of lists of numbers, all of one length, that many columns."""
    for position in np.flatnonzero(frame.dtypes == np.dtype(object))[::-1].tolist():
        series = frame.iloc[:, position]
        known = series.notna().to_numpy()
        if not known.any() or not isinstance(series.iloc[known.argmax()], list | np.ndarray):
            continue
        try:
            vectors = np.array(series[known].tolist())
            if vectors.dtype.kind not in "biufO":
                continue
            vectors = vectors.astype(np.float64)
        except (TypeError, ValueError):  # They differ in length, or hold text.
            continue
        if vectors.ndim == 2 and vectors.size:
            values = np.full((len(frame), vectors.shape[1]), np.nan)
            values[known] = vectors
            names = [f"{series.name}[{at}]" for at in range(vectors.shape[1])]
            spread = pd.DataFrame(values, frame.index, names)
            before, after = frame.iloc[:, :position], frame.iloc[:, position + 1 :]
            frame = pd.concat([before, spread, after], axis=1)
    return frame


def _numbers(frame: pd.DataFrame, names: list[str]) -> tuple[Array, list[int]]:
    """The columns that are typed as numbers, with NaN in the others; and those others."""
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        return frame.to_numpy(dtype=np.float64), []
    numbers, others = np.full(frame.shape, np.nan, order="F"), []
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
    numbers[:, numeric] = frame.iloc[:, numeric].to_numpy(dtype=np.float64, na_value=np.nan)
    for position in np.flatnonzero(~numeric).tolist():
        held = pd.api.types.infer_dtype(series := frame.iloc[:, position])
        if held == "complex":
            raise complex_numbers(f"Column {names[position]!r}")
        if held not in {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}:
            others.append(position)
            continue
        try:
            numbers[:, position] = objects(series).astype(np.float64)
        except OverflowError:
            raise SimnetError(
                f"Column {names[position]!r} holds a number too large for a float. Rescale it, or "
                "leave the column out."
            ) from None
    return numbers, others


def _as_text(series: "pd.Series[Any]") -> Any:
    """A column of objects or strings, spelled out so that it is read as a file's would be."""
    try:
        cells = pa.array(series, pa.string(), from_pandas=True)
    except (pa.ArrowException, UnicodeError):
        texts = (None if cell is None else cell_text(cell) for cell in objects(series))
        cells = pa.array([text and text.encode(errors="replace") for text in texts], pa.string())
    return pa.chunked_array(getattr(cells, "chunks", [cells])).cast(pa.string())
