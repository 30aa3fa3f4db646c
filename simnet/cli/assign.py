"""``simnet assign``: new rows, placed in the communities of a saved result."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import simnet as sn
from simnet.cli import terminal
from simnet.cli.options import AsJson, Jobs, output
from simnet.cli.outputs import OutputKind, Outputs
from simnet.cli.source import Source, table_facts
from simnet.cli.startup import explain_compilation
from simnet.core.errors import SimnetError, counted, listing

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 20


def assign(
    *,
    saved: Annotated[str, Argument(metavar="SAVED", help="What -o x.simnet wrote.")],
    source: Source,
    files: Annotated[list[str] | None, output("each new row's community (.csv)")] = None,
    as_json: AsJson = False,
    neighbours: Annotated[int, Option(metavar="N", min=1, help="How many nodes vote.")] = 15,
    jobs: Jobs = None,
) -> None:
    """Place new rows in the communities of a saved result.

    The rows are normalized as the saved ones were.
    One that is unlike them gets community -1.

    Example: simnet assign wine.simnet new.csv -o placed.csv
    """
    outputs = Outputs.checked(files, [OutputKind.TABLE], [saved, *source.files])

    from simnet.build.assignment import origin_of
    from simnet.export import write_csv
    from simnet.saved import network_of

    network = network_of(result := sn.load(saved))
    origin = origin_of(network)
    assert network.source is not None
    if network.partition is None:
        raise SimnetError(
            f"{saved} holds no communities. Add them: simnet communities {saved} -o y.simnet."
        )
    doubts = [] if getattr(result, "has_groups", True) else [result.verdict]
    terminal.remark(*doubts)
    explain_compilation()
    table = origin.fitted.read(_read_like(source, network.source))
    terminal.remark(*table.remarks)
    placed = sn.assign(network, network.partition, table, neighbours, n_jobs=jobs)
    rows = _with_own_columns(placed, table)
    outputs.write({OutputKind.TABLE: lambda path: write_csv(rows, path)})
    if as_json:
        facts = {"table": table_facts(table), "rows": rows.reset_index()}
        terminal.print_json(
            facts | {"remarks": [*doubts, *table.remarks], "outputs": outputs.files}
        )
        return
    terminal.separate()
    _show(placed)


def _read_like(source: Source, fitted: "sn.Table") -> "sn.Table":
    """Read as the fitted table was read, since a few rows are too few to guess by."""
    from simnet.core.coding import sources

    if (read := fitted.provenance) is not None and not (source.gaps or source.numbers):
        source = replace(source, gaps=list(read.gaps), numbers=list(read.measured))
    if source.features is None and not source.transpose and source.path != "-":
        names = dict.fromkeys(sources(fitted.features, fitted.codings))
        features = ['"{}"'.format(name.replace('"', '""')) for name in names]
        for id in dict.fromkeys([source.id or fitted.id_name, source.id]):
            # Where a column is absent, the plain reading below leads to the clearer message.
            with suppress(SimnetError):
                return replace(source, features=features, id=id).read()
    return source.read()


def _with_own_columns(placed: "pd.DataFrame", table: "sn.Table") -> "pd.DataFrame":
    from simnet.core.columns import free_name
    from simnet.core.libraries import named_columns

    rows = placed.rename_axis("id")
    for name, values in named_columns(table):
        rows[free_name(str(name), ["id", *rows])] = getattr(values, "array", values)
    return rows


def _show(placed: "pd.DataFrame") -> None:
    terminal.heading(f"Placed {counted(len(placed), 'new row')}")
    lines = (
        (name, community, f"{confidence:.2f}", f"{similarity:.3g}")
        for name, community, confidence, similarity, *_ in placed.head(_SHOWN_ROWS).itertuples()
    )
    terminal.table(lines, ("id", "community", "confidence", "similarity"), "<>>>")
    terminal.more(len(placed) - _SHOWN_ROWS, "more", "-o placed.csv has them all.")
    if len(unlike := placed.index[placed["community"] < 0]):
        rows = counted(len(unlike), "row is", "rows are")
        text = f"{rows} unlike the saved ones, or empty, and in no community."
        terminal.paragraph(f"{text} By id: {listing(unlike)}.", "  ")
