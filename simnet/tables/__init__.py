"""Files and containers, turned into a Table."""

from simnet.tables.containers import as_table
from simnet.tables.files import read_table
from simnet.tables.labels import take_column
from simnet.tables.results import like

__all__ = ["as_table", "like", "read_table", "take_column"]
