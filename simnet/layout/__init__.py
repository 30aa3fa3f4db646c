"""Layouts: a position in the plane for each node."""

from simnet.layout.compute import compute_layout
from simnet.layout.methods import LAYOUTS, ForceAtlas2, FruchtermanReingold, Layout, Spectral

__all__ = ["LAYOUTS", "ForceAtlas2", "FruchtermanReingold", "Layout", "Spectral", "compute_layout"]
