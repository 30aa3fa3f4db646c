"""Pictures, by matplotlib. Each plot takes and returns an Axes; a grid, an array of them."""

from simnet.plot.comparisons import comparison
from simnet.plot.distributions import features
from simnet.plot.fields import receptive_fields
from simnet.plot.grids import grid
from simnet.plot.networks import network
from simnet.plot.parameters import sweep_curves, sweep_map
from simnet.plot.saving import save, save_network
from simnet.plot.sweeps import resolution_sweep, threshold_sweep
from simnet.plot.trees import dendrogram

__all__ = [
    "comparison",
    "dendrogram",
    "features",
    "grid",
    "network",
    "receptive_fields",
    "resolution_sweep",
    "save",
    "save_network",
    "sweep_curves",
    "sweep_map",
    "threshold_sweep",
]
