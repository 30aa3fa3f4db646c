"""Pictures, by matplotlib. Each plot takes and returns an Axes; a grid, an array of them."""

from simnet.plot.networks import network
from simnet.plot.saving import PICTURE_SUFFIXES, check_picture_path, save, save_network

__all__ = ["PICTURE_SUFFIXES", "check_picture_path", "network", "save", "save_network"]
