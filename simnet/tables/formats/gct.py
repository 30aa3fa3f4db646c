"""The Broad Institute's GCT 1.2 and 1.3, as GenePattern specifies them and cmapPy reads them.

The second line counts the rows and columns of numbers, and in 1.3 the annotations of each.
"""

import re

import numpy as np

from simnet.core.errors import SimnetError
from simnet.tables.formats.fields import MISSING, annotations, split
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet

START = re.compile(rb"#1\.([23])[\t ]*[\r\n]+([^\r\n]*)[\r\n]*")
# cmapPy writes -666 for a missing annotation.
_NO_ANNOTATION = (*MISSING, "-666")


def read(data: bytes, options: Options) -> Sheet:
    """Read the matrix, with the annotations of its rows and of its columns."""
    head = START.match(data)
    assert head is not None
    counts = [*head[2].split(), *([b"1", b"0"] if head[1] == b"2" else [])]
    if len(counts) != 4 or not all(count.isdigit() for count in counts):
        raise SimnetError("The second line of a GCT file must count its rows and its columns.")
    rows, columns, of_rows, of_columns = map(int, counts)
    fields, first = split(data, head.end(), "GCT"), 1 + of_rows
    found = len(fields.lines) - of_columns, len(fields.names) - first
    if found != (rows, columns) or 0 in found:
        raise SimnetError(
            f"The GCT file's second line says {rows:,} x {columns:,} numbers, but it holds "
            f"{found[0]:,} x {found[1]:,}. If it is cut short or was edited, save it again."
        )
    body = fields.rows(of_columns)
    above = np.asarray(fields.rows(0, of_columns).cells).reshape(-1, first + columns)
    about_columns = annotations({row[0]: row[first:] for row in above}, _NO_ANNOTATION)
    return matrix_sheet(
        body.numbers(first, first + columns, options),
        fields.names[first:],
        body.texts(0),
        annotations({fields.names[at]: body.texts(at) for at in range(1, first)}, _NO_ANNOTATION),
        id_name=fields.names[0],
        about_columns=about_columns if of_columns else None,
    )
