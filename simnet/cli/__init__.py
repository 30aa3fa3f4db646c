"""The ``simnet`` command. Each command imports what it needs when it runs, so help is instant."""

from simnet.cli.app import main

__all__ = ["main"]
