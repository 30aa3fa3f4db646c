"""The classic OTU table of QIIME, as ``biom convert --to-tsv`` writes it.

The last line that starts with ``#`` is the header. Text after the samples describes the OTUs.
"""

import re

from simnet.tables.formats.fields import annotations, split
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet

START = re.compile(
    rb"# ?(?:Constructed from biom file|QIIME[^\r\n]* OTU table)\s*[\r\n](?=[^\r\n]*\t)"
    rb"|(?:#[^\r\n\t]*[\r\n]+)*(?=#OTU ?ID\t)"
)


def read(data: bytes, options: Options) -> Sheet:
    """Read a row for each OTU and a column for each sample."""
    head = START.match(data)
    assert head is not None
    fields = split(data, head.end(), "BIOM")
    stop = width = len(fields.names)
    while stop > 2 and fields.is_text(stop - 1):
        stop -= 1
    return matrix_sheet(
        fields.numbers(1, stop, options),
        fields.names[1:stop],
        fields.texts(0),
        annotations({fields.names[at]: fields.texts(at) for at in range(stop, width)}),
        id_name=fields.names[0],
    )
