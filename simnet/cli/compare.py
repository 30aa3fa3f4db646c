"""``simnet compare``: which choices separate the categories best."""

from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

import simnet as sn
from simnet.cli import studies, terminal
from simnet.cli.options import (
    LAYOUT,
    SKIP,
    AsJson,
    Axes,
    LayoutName,
    RunOptions,
    WithFeatures,
    method,
    output,
    running,
    unless_skipped,
)
from simnet.cli.outputs import OutputKind, Outputs, network_writers
from simnet.cli.source import Source, table_facts

# A parameter with no more values than this is no sweep.
_FEW_VALUES = 3


def compare(
    context: Context,
    *,
    source: Source,
    group: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help=f"Marks replicates. By default they are looked for; {SKIP} says there are none.",
        ),
    ] = None,
    within: Annotated[
        str | None, Option(metavar="COLUMN", help="Marks strata. Rows are compared inside each.")
    ] = None,
    depth: Annotated[
        str | None,
        Option(
            metavar="N",
            help="Draws counts down to this total. By default only if the totals differ between "
            f"categories; {SKIP} never does.",
        ),
    ] = None,
    matrices: Annotated[
        list[str] | None,
        Option(
            "--matrix", metavar="FILE", help="Distances or similarities that compete too. Repeats."
        ),
    ] = None,
    files: Annotated[
        list[str] | None,
        output(
            "the report (.html), the ranking (.csv), its heat map or sweep (.png, .svg, .pdf), "
            "the best network (.gexf, .graphml, .edges.csv) or the whole study (.simnet)"
        ),
    ] = None,
    with_features: WithFeatures = False,
    as_json: AsJson = False,
    axes: Axes,
    communities: Annotated[
        str | None,
        method(
            help=f"Divides and scores every graph; {SKIP} skips that. By default auto, which above "
            "2,000 rows divides only the best and the usual graph."
        ),
    ] = None,
    layout: LayoutName = LAYOUT,
    run: RunOptions,
    permutations: Annotated[
        int, running(metavar="N", min=19, help="Shuffles for the p-value.")
    ] = 999,
) -> None:
    """Find which choices separate the categories best, and how surely.

    By default it tries ten normalizations with three similarities, and what suits the table.
    Without --label, it ranks them as discover does.

    Example: simnet compare wine.csv --label cultivar -o report.html
    """
    outputs = Outputs.checked(files, list(OutputKind), [*source.files, *(matrices or [])])

    from simnet.community import COMMUNITIES
    from simnet.export import write_csv

    choices, division = axes.parsed(), unless_skipped(COMMUNITIES, communities or "auto")
    placing = outputs.layout(layout, OutputKind.GRAPH, OutputKind.SAVED)
    with run.started() as settings:
        table = source.read(None if str(group).lower() == SKIP else group, within)
        study = sn.compare(
            table,
            group=group,
            within=within,
            depth=depth,
            matrices=_read_matrices(matrices),
            communities=communities,
            permutations=permutations,
            **choices,
            **settings,
        )
        terminal.remark(*study.remarks)
        writers = {
            OutputKind.TABLE: lambda path: write_csv(study.table, path),
            OutputKind.PICTURE: lambda path: sn.plot.save(_picture(study), path),
            OutputKind.REPORT: lambda path: study.write_report(path, command=context.obj),
        }
        if outputs.has(OutputKind.GRAPH, OutputKind.SAVED):
            best = study.best
            parts = run.partition(best, division), run.positions(best, placing)
            features = table if with_features else None
            writers = {**network_writers(best, *parts, features, run, result=study), **writers}
        outputs.write(writers)
    if as_json:
        facts = {"table": table_facts(table), **studies.facts(study), "outputs": outputs.files}
        terminal.print_json(facts)
    else:
        terminal.separate()
        studies.show(study)


def _read_matrices(paths: list[str] | None) -> "dict[str, sn.Table] | None":
    """Each is named after its file, or by its whole path if two files have one name."""
    if not paths:
        return None
    stems = [Path(path).stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else paths
    return {name: sn.read_table(path) for name, path in zip(names, paths, strict=True)}


def _picture(study: "sn.Study") -> Any:
    """Curves along one swept parameter, a map over two or more, and else the heat map."""
    sweep = study.sweep
    parameters = sweep.iloc[:, 1 : list(sweep).index(study.score)].nunique()
    if not (parameters > _FEW_VALUES).any():
        return sn.plot.comparison(study)
    return sn.plot.sweep_curves(study) if len(parameters) == 1 else sn.plot.sweep_map(study)
