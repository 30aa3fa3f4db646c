"""Reading a table from a file."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.tables.frames import frame_sheet
from simnet.tables.roles import assign_roles


def read_table(
    path: str | Path, label: Any = None, id: Any = None, features: Any = None, exclude: Any = None
) -> Table:
    """Read a CSV or TSV file."""
    if path != "-" and not Path(path).is_file():
        raise SimnetError(f"There is no file {str(path)!r}. Check the path.")
    source = sys.stdin if path == "-" else Path(path).absolute()
    frame = pd.read_csv(source, sep="\t" if str(path).endswith(".tsv") else ",")
    return assign_roles(frame_sheet(frame), label, id, features, exclude)
