"""The list of commands, and how the process ends."""

import io
import shlex
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import simnet
from simnet.cli import terminal
from simnet.cli.assign import assign
from simnet.cli.build import build
from simnet.cli.communities import communities
from simnet.cli.compare import compare
from simnet.cli.demo import demo
from simnet.cli.discover import discover
from simnet.cli.inspect import inspect
from simnet.cli.methods import methods
from simnet.cli.options import flag
from simnet.cli.signatures import with_shared_options
from simnet.core.errors import SimnetError
from simnet.core.threads import require_a_thread

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, inspect, build, compare, discover, communities, assign, methods):
    app.command()(with_shared_options(command))


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, flag("--version", help="Show the version and exit.")] = False,
) -> None:
    """Similarity networks from tables of features.

    simnet demo                                  see what it does
    simnet inspect wine.csv                      check how your file is read
    simnet compare wine.csv --label cultivar     find the best choices for it
    simnet build wine.csv -o wine.gexf           make a network for Gephi
    """
    if version or context.invoked_subcommand is None:
        typer.echo(f"simnet {simnet.__version__}" if version else context.get_help())
        raise typer.Exit
    require_a_thread()


def run(words: Sequence[str]) -> None:
    """Run a command, which finds its own spelling in the context's ``obj``, and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with terminal.remarks_once():
            app(words, prog_name="simnet", obj=shlex.join(["simnet", *words]))
    except SimnetError as error:
        terminal.error(str(error))
        sys.exit(2)
    except MemoryError:
        terminal.error("Out of memory. Use fewer rows, or a sparser rule such as knn:15.")
        sys.exit(2)
    except OSError as error:  # Such as a full disk under the standard output.
        terminal.drop_unwritten_results()
        terminal.error(f"The system refused to go on: {error}.")
        sys.exit(2)
