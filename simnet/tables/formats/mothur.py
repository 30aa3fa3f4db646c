"""mothur's shared file: a label, a sample and a number of OTUs open each line of counts.

One file may hold the table at several labels, such as distances of 0.03 and 0.05.
"""

import re

import numpy as np

from simnet.core.errors import SimnetError, listing
from simnet.tables.formats.fields import split
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet

# A spreadsheet may have added titles, quotes and another separator.
START = re.compile(
    rb"(?i)(?:[^\r\n]{0,999}+[\r\n]++){0,9}?"
    rb'(?=[ "]*label[ "]*([\t,;])[ "]*Group[ "]*\1[ "]*num.?(Otus|ASVs))'
)


def read(data: bytes, options: Options) -> Sheet:
    """Read a row for each sample, at the only label or at the one that ``sheet`` names."""
    head = START.match(data)
    assert head is not None
    mark, (header, *lines) = head[1], data[head.end() :].splitlines()
    labels = [line.partition(mark)[0].strip(b' "').decode() for line in lines]
    known = [label for label in dict.fromkeys(labels) if label]
    chosen = str(known[0] if len(known) == 1 and options.sheet is None else options.sheet)
    if known and chosen not in known:
        raise SimnetError(
            f"The shared file has tables at the labels {listing(known)}."
            + options.advice(sheet="Choose one with sheet= (--sheet).")
        )
    # Other labels' lines are blanked, so that messages number the lines as the file does.
    own = [
        line if label in (chosen, "") else b"" for line, label in zip(lines, labels, strict=True)
    ]
    width = max((line.rstrip(mark + b" ").count(mark) + 1 for line in own), default=0)
    text = head[0] + b"\n".join([mark.join(header.split(mark)[:width]), *own])
    fields = split(text, head.end(), "shared", mark.decode())
    stated = fields.numbers(2, 3, options).ravel()
    if (wrong := np.flatnonzero(stated != width - 3)).size:
        raise SimnetError(
            f"Line {fields.lines[wrong[0]]} of the shared file says {stated[wrong[0]]:g} OTUs, but "
            f"has {width - 3:,}. Correct {fields.names[2]}, or save the file again."
        )
    counts = fields.numbers(3, width, options)
    return matrix_sheet(counts, fields.names[3:], fields.texts(1), id_name=fields.names[1])
