"""What every community method is, and the family that lists them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from simnet.community.graph import WeightedGraph
from simnet.core.methods import Family, Method
from simnet.core.types import Ints


@dataclass(frozen=True)
class CommunityMethod(Method, ABC):
    """A way to divide a graph into communities."""

    @abstractmethod
    def divide(self, graph: WeightedGraph, seed: int) -> Ints:
        """Give each node the number of its community, in any numbering."""


COMMUNITIES: Family[CommunityMethod] = Family("community method", CommunityMethod)
