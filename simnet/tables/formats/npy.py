"""NumPy's ``.npy`` format."""

import io
import re

import numpy as np
import pandas as pd

from simnet.tables.arrays import as_matrix
from simnet.tables.frames import frame_sheet
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet
from simnet.tables.source import reading

START = re.compile(rb"\x93NUMPY")


def read(data: bytes, options: Options) -> Sheet:
    """Read an array, without running any pickled code in it."""
    with reading("a .npy array of numbers"):
        array = np.load(io.BytesIO(data), allow_pickle=False)
        if array.dtype.names:
            return frame_sheet(pd.DataFrame(array), options, typed=True)
    return matrix_sheet(as_matrix(array))
