"""The classic OTU table of QIIME, as ``biom convert --to-tsv`` writes it.

The last line that starts with ``#`` is the header. Text after the samples describes the OTUs.
"""

import re

from simnet.tables.formats.fields import split
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet

START = re.compile(
    rb"# ?(?:Constructed from biom file|QIIME[^\r\n]* OTU table)\s*[\r\n](?=[^\r\n]*\t)"
    rb"|(?:#[^\r\n\t]*[\r\n]+)*(?=#OTU ?ID\t)"
)


def read(data: bytes, options: Options) -> Sheet:
    """Read a row for each OTU and a column for each sample."""
    head = START.match(data)
    assert head is not None
    return split(data, head.end(), "BIOM").counts(1, options)
