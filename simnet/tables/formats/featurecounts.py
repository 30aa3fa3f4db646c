"""The table of reads that Subread's featureCounts writes.

Six columns describe each gene, then any that ``--extraAttributes`` asked for; the rest are counts.
"""

import re

from simnet.tables.formats.fields import annotations, split
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet

START = re.compile(rb"(?:#[^\r\n]*[\r\n]+)*(?=Geneid([\t,])Chr\1Start\1End\1Strand\1Length\1)")
_EXTRA = re.compile(rb'--extraAttributes"? +"?([^"\s]+)')


def read(data: bytes, options: Options) -> Sheet:
    """Read a row for each gene and a column for each alignment file."""
    head = START.match(data)
    assert head is not None
    fields = split(data, head.end(), "featureCounts", head[1].decode())
    width, extra = len(fields.names), _EXTRA.search(head[0])
    first = 6 + (extra[1].count(b",") + 1 if extra else 0)
    # The line with the command is often cut off.
    while first < width - 1 and fields.is_text(first):
        first += 1
    return matrix_sheet(
        fields.numbers(first, width, options),
        fields.names[first:],
        fields.texts(0),
        annotations({fields.names[at]: fields.texts(at) for at in range(1, min(first, width))}),
        id_name=fields.names[0],
    )
