"""The folder that Cell Ranger writes: a matrix of features by cells, and a file naming each.

``features.tsv`` (``genes.tsv`` before version 3) has an id, a name and a type on each line.
"""

import re
from pathlib import Path

import numpy as np

from simnet.core.columns import object_array
from simnet.core.errors import SimnetError, counted, listing
from simnet.tables.formats import mtx
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, matrix_sheet
from simnet.tables.source import read_bytes, utf8

_MATRIX = re.compile(r"(.*)matrix\.mtx(\.gz)?")
_GENES = "Gene Expression"


def read(folder: Path) -> Sheet:
    """Read the only matrix in a folder. As in scanpy, features other than genes are left out."""
    found = {match[1]: file for file in folder.iterdir() if (match := _MATRIX.fullmatch(file.name))}
    if len(found) != 1:
        raise SimnetError(
            f"{str(folder)!r} is a folder, and not one of Cell Ranger's with one matrix.mtx. Give "
            "the path of a file in it."
        )
    (file,) = found.values()
    return with_names_beside(mtx.read(read_bytes(file), Options(transpose=True)), file)


def with_names_beside(sheet: Sheet, file: Path) -> Sheet:
    """Name a matrix's columns and rows from the files that Cell Ranger puts beside it, if any."""
    if not (match := _MATRIX.fullmatch(file.name)):
        return sheet
    values, remarks = sheet.numbers, []
    cells = _lines(file.parent, [f"{match[1]}barcodes"], values.shape[1], "columns")
    features = _lines(file.parent, [f"{match[1]}features", f"{match[1]}genes"], len(sheet), "rows")
    types = np.array([line[2] if len(line) > 2 else _GENES for line in features])
    if _GENES in types and (others := types != _GENES).any():
        kinds = listing(np.unique(types[others]))
        remarks = [f"Left out {counted(others.sum(), 'feature')} that are no genes: {kinds}."]
        values, features = values[~others], [features[at] for at in np.flatnonzero(~others)]
    return matrix_sheet(
        values,
        [line[0] for line in cells] or None,
        object_array(line[min(1, len(line) - 1)] for line in features) if features else None,
        id_name="feature" if features else None,
        remarks=remarks,
    )


def _lines(folder: Path, stems: list[str], count: int, what: str) -> list[list[str]]:
    files = (folder / f"{stem}.tsv{suffix}" for stem in stems for suffix in (".gz", ""))
    if (file := next((file for file in files if file.is_file()), None)) is None:
        return []
    text = utf8(read_bytes(file), None)
    lines = [line.decode().split("\t") for line in text.splitlines() if line]
    if len(lines) != count:
        raise SimnetError(
            f"{file.name} has {counted(len(lines), 'line')}, but the matrix beside it has "
            f"{count:,} {what}. Put the right file there, or move it away."
        )
    return lines
