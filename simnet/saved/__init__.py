"""Results in ``.simnet`` files, whose format docs/saving.md describes."""

from simnet.saved.results import load, network_of, save

__all__ = ["load", "network_of", "save"]
