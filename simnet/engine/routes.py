"""The names of the ways in which a network's pairs can be found."""

from enum import StrEnum


class Route(StrEnum):
    """How a search ran. All but ``APPROXIMATE`` give the same graph."""

    FLOAT64 = "float64"
    SCREEN = "screen"
    APPROXIMATE = "approximate"
    GPU = "gpu"
    DASK = "dask"
    STORED = "stored"
