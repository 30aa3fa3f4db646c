"""``simnet discover``: the communities of a table that has no categories."""

from typing import TYPE_CHECKING, Annotated

from typer import Context

import simnet as sn
from simnet.cli import networks, terminal
from simnet.cli.options import (
    LAYOUT,
    AsJson,
    Axes,
    LayoutName,
    Replicates,
    RunOptions,
    WithFeatures,
    output,
)
from simnet.cli.outputs import NETWORK_FILES, NETWORK_KINDS, Outputs, network_writers
from simnet.cli.pictures import Drawing
from simnet.cli.source import Source, table_facts

if TYPE_CHECKING:
    from simnet.study.discover.result import Discovery


def discover(
    context: Context,
    *,
    source: Source,
    group: Replicates = None,
    files: Annotated[list[str] | None, output(NETWORK_FILES)] = None,
    with_features: WithFeatures = False,
    as_json: AsJson = False,
    axes: Axes,
    layout: LayoutName = LAYOUT,
    drawing: Drawing,
    run: RunOptions,
) -> None:
    """Find the communities of a table that has no categories.

    It chooses the methods and the scale itself. --label only scores the result.

    Example: simnet discover wine.csv -o found.gexf -o found.csv
    """
    outputs = Outputs.checked(files, NETWORK_KINDS, source.files)
    drawing.check(outputs)
    choices, placing = axes.parsed(), outputs.layout(layout, *NETWORK_KINDS)
    with run.started() as settings:
        table = source.read(group)
        found = sn.discover(table, group=group, **choices, **settings)
    terminal.remark(*found.remarks)
    scores = sn.evaluate(found.network, partition=found.partition)
    positions = run.positions(found.network, placing)
    features = table if with_features else None
    writers = network_writers(
        found.network, found.partition, positions, features, run, result=found
    )
    pictures = drawing.writers(found.network, found.partition, positions, context.obj, found)
    outputs.write({**writers, **pictures})
    if as_json:
        terminal.print_json(
            {
                "table": table_facts(table),
                "verdict": found.verdict,
                "has_groups": found.has_groups,
                "evidence": found.evidence,
                "borderline": found.borderline,
                "network": networks.network_facts(found.network, found.partition),
                "scores": scores,
                "communities": found.summary.reset_index(),
                "markers": found.markers,
                "scales": [
                    facts | {"score": scale.score}
                    for facts, scale in zip(
                        networks.scale_facts(found.partition), found.scales, strict=True
                    )
                ],
                "ranking": found.ranking,
                "remarks": found.remarks,
                "outputs": outputs.files,
            }
        )
        return
    terminal.separate()
    networks.show_network(found.network, scores)
    _show_communities(found)
    if table.labels is not None:
        terminal.section("Their categories")
        networks.show_members(found.network, found.partition, stabilities=False)
    networks.show_scores(scores)
    terminal.verdict(found.verdict)


def _show_communities(found: "Discovery") -> None:
    title = "Communities" if found.has_groups else "Tentative communities"
    networks.communities_heading(found.partition, title)
    shown = found.summary.head(len(networks.shown(found.partition)))
    terminal.table(
        (
            (community, f"{row['rows']:,}", f"{row['stability']:.2f}", row["markers"])
            for community, row in shown.iterrows()
        ),
        ("community", "rows", "stability", "marked by"),
        ">>>",
        wrap_last=True,
    )
    networks.show_the_rest(found.partition)
    networks.show_scales(found.partition)
