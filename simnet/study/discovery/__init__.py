"""Find the groups in a table without its labels."""

from simnet.study.discovery.find import discover

__all__ = ["discover"]
