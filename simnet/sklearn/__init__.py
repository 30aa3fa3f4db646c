"""scikit-learn estimators, for pipelines, grid searches and scanpy."""

from simnet.sklearn.clustering import CommunityClustering
from simnet.sklearn.neighbors import NeighborsTransformer
from simnet.sklearn.normalizer import Normalizer

__all__ = ["CommunityClustering", "NeighborsTransformer", "Normalizer"]
