"""Community detection: a graph goes in, and a Partition comes out."""

from simnet.community.base import COMMUNITIES, CommunityMethod
from simnet.community.find import find_communities
from simnet.community.leiden import Leiden

__all__ = ["COMMUNITIES", "CommunityMethod", "Leiden", "find_communities"]
