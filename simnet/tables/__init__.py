"""Files and containers, turned into a Table.

Each source is first read into a ``Sheet``: named columns whose roles are still open. ``formats``
does that for files with a specification, and ``spreadsheet`` for what people type. ``roles`` then
says which columns are the features.
"""

from simnet.tables.containers import as_table
from simnet.tables.files import read_table
from simnet.tables.labels import take_column

__all__ = ["as_table", "read_table", "take_column"]
