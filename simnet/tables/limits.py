"""How large a table may be."""

from simnet.core.errors import SimnetError, counted
from simnet.core.memory import require_memory

MOST_BYTES = 16 * 10**9
MOST_CELLS = 2 * 10**9
MOST_ROWS = 5 * 10**7
MOST_COLUMNS = 10**6
MOST_WORKBOOK_CELLS = 5 * 10**7
#: Past ``FREE_EXPANSION`` bytes, compressed data may grow only ``MOST_EXPANSION``-fold.
FREE_EXPANSION = 250 * 10**6
MOST_EXPANSION = 300

_ADVICE = "Read a part of it, or save a mostly zero table as Matrix Market or .h5ad."


def require_bytes(size: int, packed: int | None = None) -> None:
    """Refuse content of ``size`` bytes, which took ``packed`` bytes if it was compressed."""
    if size > MOST_BYTES:
        raise SimnetError(f"The file is past the limit of {MOST_BYTES / 1e9:g} GB. {_ADVICE}")
    if packed is not None and size > max(FREE_EXPANSION, MOST_EXPANSION * packed):
        raise SimnetError(
            f"The file expands to over {FREE_EXPANSION / 1e6:g} MB and over {MOST_EXPANSION} times "
            "its size, which is the limit. If it is a real table, save it uncompressed."
        )
    require_memory(size, "The file's content", _ADVICE)


def require_shape(rows: int, columns: int, most: int = MOST_CELLS, cell_bytes: int = 20) -> None:
    """Refuse a dense table of this shape."""
    shape = f"{counted(rows, 'row')} by {counted(columns, 'column')}"
    if rows * columns > most or rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise SimnetError(
            f"The table spans {shape}, past the limit of {MOST_ROWS:,} rows, {MOST_COLUMNS:,} "
            f"columns or {most:,} cells. Delete any stray cell far from the data. {_ADVICE}"
        )
    require_memory(rows * (columns * cell_bytes + 60), f"A table of {shape}", _ADVICE)
