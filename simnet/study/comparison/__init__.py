"""Which normalization, similarity and sparsifier suit a table, and how sure that is."""

from simnet.study.comparison.compare import compare
from simnet.study.comparison.result import Study

__all__ = ["Study", "compare"]
