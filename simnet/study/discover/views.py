"""The views of a table: the normalizations and similarities that ``discover`` tries by default.

None depends on the columns' units, except those for counts, which share one.
"""

from typing import Any

from simnet.core.table import Table
from simnet.normalization import NORMALIZATIONS
from simnet.similarity import SIMILARITIES
from simnet.study.grid import Cell, MethodGrid, parse_axis

_COINCIDENCE = "coincidence:d=5,e=1"


def _cells(*pairs: tuple[str, str]) -> list[Cell]:
    return [Cell(NORMALIZATIONS.parse(one), SIMILARITIES.parse(other)) for one, other in pairs]


#: A view that makes no communities of its own, as those do that compare centred signs.
(PLAIN,) = _cells(("standard", "manhattan"))
_POSITIONS = [PLAIN, *_cells(("standard", _COINCIDENCE), ("complement", _COINCIDENCE))]
_PROFILES = _cells(("standard", "cosine"), ("log", "cosine"), ("spn+total", "manhattan"))
# Among many features, the leading components stand clear of the noise. Each gets an equal say.
_COMPONENTS = 10
_LEADING = _cells((f"standard+pca:{_COMPONENTS}+standard", "manhattan"))
# Among few, so does each part of a row's shape. Among many, this view favours any cut in two.
_SHAPES = _cells(("spn+total+standard", _COINCIDENCE))
_ABUNDANCES = _cells(
    ("spn+total", "manhattan"),
    ("total+rank", "manhattan"),
    ("total", "bray-curtis"),
    ("clr", "euclidean"),
    ("total+log", "cosine"),
)


def grid_of(table: Table, counts: bool, normalizations: Any, similarities: Any) -> MethodGrid:
    """The default views. A user's own axis is crossed with the other, given or from those views."""
    # Angles and ratios leave out a row's size, and a narrow table cannot spare that dimension.
    evened = _LEADING if min(table.values.shape) > _COMPONENTS else _SHAPES
    cells = _ABUNDANCES if counts else _POSITIONS + (_PROFILES + evened) * (len(table.features) > 3)
    scalings = parse_axis(NORMALIZATIONS, normalizations, [str(one) for one, _ in cells])
    measures = parse_axis(SIMILARITIES, similarities, [str(one) for _, one in cells])
    if normalizations is None and similarities is None:
        return MethodGrid(scalings, measures, {cell: cell for cell in cells})
    return MethodGrid.of(table, scalings, measures)
