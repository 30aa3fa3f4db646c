"""The table of reads that Subread's featureCounts writes.

Six columns describe each gene, then any that ``--extraAttributes`` asked for; the rest are counts.
"""

import re

from simnet.tables.formats.fields import split
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet

START = re.compile(rb"(?:#[^\r\n]*[\r\n]+)*(?=Geneid([\t,])Chr\1Start\1End\1Strand\1Length\1)")
_EXTRA = re.compile(rb'--extraAttributes"? +"?([^"\s]+)')


def read(data: bytes, options: Options) -> Sheet:
    """Read a row for each gene and a column for each alignment file."""
    head = START.match(data)
    assert head is not None
    fields = split(data, head.end(), "featureCounts", head[1].decode())
    extra = _EXTRA.search(head[0])
    return fields.counts(6 + (extra[1].count(b",") + 1 if extra else 0), options)
