"""The pair engine: a formula and a reduction, on the processor, a GPU or a cluster."""

from simnet.engine.edges import Edges, Neighbours, TooManyEdges
from simnet.engine.exact.finishing import LOWEST
from simnet.engine.exact.ties import tie_rank
from simnet.engine.features import FeaturePairs, NewPairs
from simnet.engine.pairs import Pairs
from simnet.engine.settings import MAX_EDGES, Engine
from simnet.engine.stored import StoredPairs

__all__ = [
    "LOWEST",
    "MAX_EDGES",
    "Edges",
    "Engine",
    "FeaturePairs",
    "Neighbours",
    "NewPairs",
    "Pairs",
    "StoredPairs",
    "TooManyEdges",
    "tie_rank",
]
