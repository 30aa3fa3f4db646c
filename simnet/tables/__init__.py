"""Files and containers, turned into a Table."""

from simnet.tables.containers import as_table, like
from simnet.tables.files import read_table
from simnet.tables.labels import take_column

__all__ = ["as_table", "like", "read_table", "take_column"]
