"""A pandas frame as a Sheet."""

from typing import Any

import numpy as np
import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.tables.sheet import Sheet, column_names, objects


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    """Read the cells of a frame. One that is all float64 is not copied."""
    names, unnamed, remarks = column_names(frame.columns)
    kinds = [dtype.kind for dtype in frame.dtypes]
    if "c" in kinds:
        raise complex_numbers(f"Column {names[kinds.index('c')]!r}")
    words: dict[int, Array] = {}

    def column(position: int) -> "pd.Series[Any]":
        return frame.iloc[:, position].reset_index(drop=True)

    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        numbers = frame.to_numpy(dtype=np.float64)
    else:
        numbers = np.full(frame.shape, np.nan, order="F")
        for position, kind in enumerate(kinds):
            series = frame.iloc[:, position]
            if kind in "biuf":
                numbers[:, position] = series.to_numpy(dtype=np.float64, na_value=np.nan)
            else:
                words[position] = series.notna().to_numpy()
    return Sheet(
        names,
        numbers,
        {position: mask for position, mask in words.items() if mask.any()},
        typed=lambda position: objects(column(position)),
        column=column,
        place=lambda row: f"row {frame.index[row]}",
        unnamed=unnamed,
        remarks=remarks,
    )


def complex_numbers(holder: str) -> SimnetError:
    """Make the error for complex input."""
    return SimnetError(
        f"{holder} holds complex numbers. Give their magnitudes, or their real and imaginary "
        "parts as separate features."
    )
