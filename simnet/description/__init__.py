"""The statistics of a graph, its nodes and its communities."""

from simnet.description.result import Description
from simnet.description.run import describe

__all__ = ["Description", "describe"]
