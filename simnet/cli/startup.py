"""The costs of starting: imports that nothing will use, and compilation on the first run."""

import sys
from importlib import import_module
from typing import Any

from simnet.cli import terminal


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


def explain_compilation() -> None:
    """Tell a user at a terminal, once, why a first run pauses."""
    if not sys.stderr.isatty():
        return
    from simnet.engine.screen.events import on_compilation

    notice = "Compiling for this machine. Later runs reuse the result."
    on_compilation(lambda: terminal.remark(notice))
