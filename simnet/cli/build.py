"""``simnet build``: one network."""

from typing import Annotated

from typer import Context

import simnet as sn
from simnet.cli import networks, terminal
from simnet.cli.options import (
    LAYOUT,
    SKIP,
    AsJson,
    LayoutName,
    Replicates,
    RunOptions,
    WithFeatures,
    method,
    output,
    require_one_of,
    unless_skipped,
)
from simnet.cli.outputs import NETWORK_FILES, NETWORK_KINDS, Outputs, network_writers
from simnet.cli.pictures import Drawing
from simnet.cli.source import Source, table_facts
from simnet.core.errors import SimnetError


def build(
    context: Context,
    *,
    source: Source,
    group: Replicates = None,
    files: Annotated[list[str] | None, output(NETWORK_FILES)] = None,
    with_features: WithFeatures = False,
    as_json: AsJson = False,
    normalization: Annotated[str, method(help="Puts features on one scale.")] = "spn",
    similarity: Annotated[str, method(help="Compares two rows.")] = "coincidence:d=5,e=1",
    sparsifier: Annotated[str, method(help="Chooses the edges.")] = "knn:15",
    communities: Annotated[str, method(help=f"Divides the graph; {SKIP} skips that.")] = "auto",
    layout: LayoutName = LAYOUT,
    nodes: Annotated[str, method(metavar="KIND", help="rows, or features.")] = "rows",
    drawing: Drawing,
    run: RunOptions,
) -> None:
    """Build one network, with its communities, layout and scores.

    Example: simnet build wine.csv --label cultivar -o wine.gexf
    """
    outputs = Outputs.checked(files, NETWORK_KINDS, source.files)
    drawing.check(outputs)
    require_one_of("choice of nodes", nodes, "rows", "features")
    if nodes == "features" and (group is not None or with_features):
        raise SimnetError("With --nodes features, leave out --group and --with-features.")

    from simnet.community import COMMUNITIES
    from simnet.community.scales.ladder import MANY_EDGES
    from simnet.community.single_column import single_column
    from simnet.community.stability import measured
    from simnet.normalization import NORMALIZATIONS
    from simnet.similarity import SIMILARITIES, Precomputed
    from simnet.sparsification import SPARSIFIERS

    scaling, measure = NORMALIZATIONS.parse(normalization), SIMILARITIES.parse(similarity)
    rule, division = SPARSIFIERS.parse(sparsifier), unless_skipped(COMMUNITIES, communities)
    placing = outputs.layout(layout, *NETWORK_KINDS)
    with run.started() as settings:
        table = source.read(group)
        network = sn.build_network(
            table, None, scaling, measure, rule, group=group, nodes=nodes, **settings
        )
    partition, notes = run.partition(network, division), []
    if partition is not None:
        # Other methods are run again on each resample, which on a large graph takes too long.
        if partition.stability is None and network.n_edges <= MANY_EDGES:
            partition = measured(network, partition, division, run.seed)
        if nodes == "rows" and not isinstance(measure, Precomputed):
            notes = single_column(table, partition)
    scores = sn.evaluate(network, partition=partition)
    positions, features = run.positions(network, placing), table if with_features else None
    pictures = drawing.writers(network, partition, positions, context.obj)
    outputs.write({**network_writers(network, partition, positions, features, run), **pictures})
    if as_json:
        terminal.print_json(
            {
                "table": table_facts(table),
                "network": networks.network_facts(network, partition),
                "scores": scores,
                "scales": networks.scale_facts(partition),
                "remarks": [*network.remarks, *notes],
                "outputs": outputs.files,
            }
        )
        return
    terminal.separate()
    networks.show_network(network, scores)
    if partition is not None:
        networks.show_communities(network, partition)
        for note in notes:
            terminal.paragraph(note, "  ")
        networks.show_scales(partition)
    networks.show_scores(scores)
