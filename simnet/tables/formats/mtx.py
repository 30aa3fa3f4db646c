"""NIST's Matrix Market format."""

import io
import re

from simnet.core.errors import SimnetError
from simnet.tables.arrays import as_matrix
from simnet.tables.limits import require_shape
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet
from simnet.tables.source import reading

START = re.compile(rb"(?i)%%MatrixMarket")
_COMMENTS = re.compile(rb"(?:%[^\n]*\n|\s*\n)*")


def read(data: bytes, options: Options) -> Sheet:
    """Read a matrix, which stays sparse if the file lists coordinates."""
    from scipy.io import mminfo, mmread

    banner, head = data.partition(b"\n")[0], _COMMENTS.match(data)
    # SciPy stops without a word at what it doesn't know: at Fortran's 1.5D+02, or at R's 1e+05
    # in a matrix of integers. So every number is read as a real one, and anything else refused.
    body = data[head.end() if head else 0 :].translate(bytes.maketrans(b"dD", b"ee"))
    letters = body.translate(None, b"0123456789+-.eE \t\r\n")
    if stray := re.sub(rb"(?i)nan|inf(inity)?", b"", letters):
        raise SimnetError(f"The matrix holds {stray[:20]!r} among its numbers. Save it again.")
    kind = banner[14:].lower().replace(b"integer", b"real")
    data = b"%%MatrixMarket" + kind + b"\n" + body + b"\n"
    with reading("Matrix Market"):
        rows, columns, entries, *_ = mminfo(io.BytesIO(data))
        # Each stored entry takes two bytes at least, and a symmetric array stores half.
        if entries > len(data) or 0 in (rows, columns):
            raise ValueError("it has no entries, or fewer than its header says")
        require_shape(columns if options.transpose else rows, 1)
        require_shape(1, rows if options.transpose else columns)
        return matrix_sheet(as_matrix(mmread(io.BytesIO(data), spmatrix=False)))
