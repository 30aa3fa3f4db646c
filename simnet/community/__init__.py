"""Community detection: a graph goes in, and a Partition comes out."""

from simnet.community.agglomerative import Agglomerative, Dendrogram, build_dendrogram
from simnet.community.auto import Auto, Scale, find_scales
from simnet.community.base import COMMUNITIES, CommunityMethod
from simnet.community.comparison import Comparison, compare_communities
from simnet.community.find import find_communities
from simnet.community.leiden import CPM, Leiden, Surprise
from simnet.community.louvain import Louvain
from simnet.community.sweep import Plateau, resolution_profile
from simnet.community.walks import Infomap, Walktrap

__all__ = [
    "COMMUNITIES",
    "CPM",
    "Agglomerative",
    "Auto",
    "CommunityMethod",
    "Comparison",
    "Dendrogram",
    "Infomap",
    "Leiden",
    "Louvain",
    "Plateau",
    "Scale",
    "Surprise",
    "Walktrap",
    "build_dendrogram",
    "compare_communities",
    "find_communities",
    "find_scales",
    "resolution_profile",
]
