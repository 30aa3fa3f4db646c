"""Find the groups in a table without its labels, and score choices by the same criterion."""

from simnet.study.discovery.agreement import score_choices
from simnet.study.discovery.find import discover
from simnet.study.discovery.ladder import SAMPLED_ROWS, ladder, suited_knn

__all__ = ["SAMPLED_ROWS", "discover", "ladder", "score_choices", "suited_knn"]
