"""What kind a table and each of its features is, and which normalization suits them."""

from simnet.study.diagnose.kinds import holds_compositions, holds_counts, is_wide
from simnet.study.diagnose.run import TableDiagnosis, diagnose, diagnose_table

__all__ = [
    "TableDiagnosis",
    "diagnose",
    "diagnose_table",
    "holds_compositions",
    "holds_counts",
    "is_wide",
]
