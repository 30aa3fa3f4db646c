"""Replicates: rows measured on one subject, which would otherwise be each other's neighbours."""

from typing import Any

import numpy as np
import pandas as pd

from simnet.core.table import Table
from simnet.core.types import Array, Ints
from simnet.tables import take_column


def take_replicates(table: Table, group: Any) -> tuple[Table, Ints | None]:
    """Resolve the option ``group``: the table without that feature, and a code for each row."""
    if group is None:
        return table, None
    table, column = take_column(table, group, "group")
    return table, replicate_codes(column)


def replicate_codes(column: Array) -> Ints:
    """Give replicates one code. A row without a value has no replicate, and a code of its own."""
    codes, names = pd.factorize(column)
    return np.where(codes >= 0, codes, len(names) + np.arange(len(codes)))
