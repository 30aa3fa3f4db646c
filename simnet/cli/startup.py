"""Keep the process from loading what it will not use."""

import sys
from importlib import import_module
from typing import Any


def import_igraph_alone() -> None:
    """Import igraph without pyplot, which it loads for drawings that no command makes."""
    modules: dict[str, Any] = sys.modules
    if "matplotlib" in modules:
        return
    modules["matplotlib"] = None  # Makes its import fail, as if it were not installed.
    try:
        import_module("igraph")
    finally:
        del modules["matplotlib"]
