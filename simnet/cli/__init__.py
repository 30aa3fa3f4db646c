"""The ``simnet`` command. Each command imports what it needs when it runs, so help is instant."""

import atexit
import gc
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit: with 2 on bad input, and with 130 on Ctrl-C at any moment."""
    if arguments is None:
        # Collecting among the libraries' objects, as they load and at exit, takes a third of a run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        from simnet.cli.app import run

        run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        sys.exit(130)
