"""The choices that ``compare`` adds to the plain grid, by the kind of table."""

import numpy as np

from simnet.core.matrices import stored
from simnet.core.table import Table
from simnet.core.types import Matrix
from simnet.normalization import NORMALIZATIONS
from simnet.similarity import SIMILARITIES
from simnet.study.diagnose import diagnose_table
from simnet.study.grid import Cell, MethodGrid

#: What the manual recommends for any table that the plain grid lacks, and the weights by label.
_ANY = [
    ("total+spn", "coincidence:d=5,e=1"),
    ("minmax", "manhattan"),
    ("rank", "manhattan"),
    ("robust", "manhattan"),
    ("standard+relevance", "euclidean"),
    ("total+standard+relevance", "euclidean"),
    ("log+relevance", "euclidean"),
    ("log+relevance", "manhattan"),
]
_SHARES = [("clr", "euclidean"), ("hellinger", "euclidean"), ("total", "bray-curtis")]
# Kinds show as plainly in this many cells as in all.
_DIAGNOSED_CELLS, _DIAGNOSED_ROWS = 2 * 10**5, 5000


def suited_cells(table: Table) -> list[Cell]:
    """The cells to try on a table beside the plain grid."""
    rows, width = table.values.shape
    sample = table[:: 1 + rows // max(_DIAGNOSED_ROWS, _DIAGNOSED_CELLS // width)]
    found = diagnose_table(sample)
    pairs = [*_ANY, (found.normalization, found.similarity)]
    # Cover classes and biomass are no counts, but they are abundances too.
    is_abundance = not table.codings and _mostly_absent(sample.values)
    if is_abundance or {"counts", "compositions"} & set(found.kinds):
        pairs += _SHARES
    if "wide" in found.kinds:
        kept = min(max(width // 10, 20), 2000)
        scaling = "total:10000+log1p+" if "counts" in found.kinds else ""
        components = max(min(50, rows // 4, kept), 1)
        pairs += [
            (f"{scaling}variable:{kept}+standard", "euclidean"),
            (f"{scaling}variable:{min(width, 2000)}+pca:{components}", "euclidean"),
        ]
    return [Cell(NORMALIZATIONS.parse(one), SIMILARITIES.parse(other)) for one, other in pairs]


def _mostly_absent(values: Matrix) -> bool:
    cells, (rows, width) = stored(values), values.shape
    return not (cells < 0).any() and bool(2 * np.count_nonzero(cells) < rows * width)


def widened(
    grid: MethodGrid, cells: list[Cell], any_normalization: bool, any_similarity: bool
) -> MethodGrid:
    """Add the cells that agree with the axes that the user gave."""
    for cell in cells:
        if (any_normalization or cell.normalization in grid.normalizations) and (
            any_similarity or cell.similarity in grid.similarities
        ):
            grid = grid.including(cell)
    return grid
