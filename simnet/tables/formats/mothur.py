"""mothur's shared file: a label, a sample and a number of OTUs open each line of counts.

One file may hold the table at several labels, such as distances of 0.03 and 0.05.
"""

import re

import numpy as np

from simnet.core.errors import SimnetError, listing
from simnet.tables.formats.fields import split
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet

START = re.compile(rb"(?i)label\tGroup\tnum(Otus|ASVs)\t")


def read(data: bytes, options: Options) -> Sheet:
    """Read a row for each sample, at the only label or at the one that ``sheet`` names."""
    header, *lines = data.splitlines()
    labels = [line.partition(b"\t")[0].strip().decode() for line in lines]
    known = [label for label in dict.fromkeys(labels) if label]
    chosen = str(known[0] if len(known) == 1 and options.sheet is None else options.sheet)
    if known and chosen not in known:
        raise SimnetError(
            f"The shared file has tables at the labels {listing(known)}."
            + options.advice(sheet="Choose one with sheet= (--sheet).")
        )
    # Other labels' lines are blanked, so that messages number the lines as the file does.
    own = [line if label == chosen else b"" for line, label in zip(lines, labels, strict=True)]
    width = max((line.rstrip().count(b"\t") + 1 for line in own), default=0)
    fields = split(b"\n".join([b"\t".join(header.split(b"\t")[:width]), *own]), 0, "shared")
    stated = fields.numbers(2, 3, options).ravel()
    if (wrong := np.flatnonzero(stated != width - 3)).size:
        raise SimnetError(
            f"Line {fields.lines[wrong[0]]} of the shared file says {stated[wrong[0]]:g} OTUs, but "
            f"has {width - 3:,}. Correct {fields.names[2]}, or save the file again."
        )
    counts = fields.numbers(3, width, options)
    return matrix_sheet(counts, fields.names[3:], fields.texts(1), id_name=fields.names[1])
