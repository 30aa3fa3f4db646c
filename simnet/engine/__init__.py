"""The pair engine: each row's nearest neighbours, or all pairs above a threshold, exactly.

Sparsifiers question ``Pairs``. ``plan`` chooses how the answers are found: ``exact`` computes and
ranks pairs in float64, and ``screen``, ``gpu`` and ``dask`` only get there sooner.
"""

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
