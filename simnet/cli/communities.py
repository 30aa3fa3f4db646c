"""``simnet communities``: the communities and the description of a graph that already exists."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import simnet as sn
from simnet.cli import descriptions, networks, terminal
from simnet.cli.options import (
    LAYOUT,
    SKIP,
    AsJson,
    Jobs,
    RunOptions,
    SeedOption,
    WithFeatures,
    method,
    output,
)
from simnet.cli.outputs import NETWORK_FILES, NETWORK_KINDS, Outputs, network_writers
from simnet.cli.pictures import Drawing
from simnet.cli.startup import explain_compilation, import_igraph_alone
from simnet.core.errors import SimnetError, counted
from simnet.core.files import GRAPH_SUFFIXES, SAVED_SUFFIX

if TYPE_CHECKING:
    from simnet.community.comparison import Comparison

_SAVED = "saved"


def communities(
    context: Context,
    *,
    graph: Annotated[
        str,
        Argument(metavar="GRAPH", help="A .simnet, .gexf or .graphml file, or a .csv of edges."),
    ],
    node_table: Annotated[
        str | None, Option("--node-table", metavar="FILE", help="The nodes for a .csv of edges.")
    ] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The known categories.")] = None,
    files: Annotated[list[str] | None, output(NETWORK_FILES)] = None,
    with_features: WithFeatures = False,
    as_json: AsJson = False,
    columns: Annotated[
        list[str] | None,
        Option("--column", metavar="COLUMN", help="A node column that holds communities. Repeats."),
    ] = None,
    methods: Annotated[
        list[str] | None,
        method("--communities", help="One to run, in place of the default ones. Repeats."),
    ] = None,
    layout: Annotated[
        str | None,
        method(
            help=f"Places the nodes anew; {SKIP} skips that. By default the file's places stay."
        ),
    ] = None,
    drawing: Drawing,
    seed: SeedOption = 0,
    jobs: Jobs = None,
) -> None:
    """Find, compare and describe the communities of a saved result or a graph file.

    The first division is described and written: a --column,
    else a --communities, else the saved one, else that of auto.

    Example: simnet communities wine.gexf -o rows.csv
    """
    outputs = Outputs.checked(files, NETWORK_KINDS, _inputs(graph, node_table))
    drawing.check(outputs)
    import_igraph_alone()
    explain_compilation()

    from simnet.community import COMMUNITIES

    run, chosen = RunOptions(seed=seed, jobs=jobs), list(map(COMMUNITIES.parse, methods or ()))
    placing = outputs.layout(layout or LAYOUT, *NETWORK_KINDS)
    result, network = _read(graph, node_table, label)
    if with_features and (network.source is None or len(network.source) != network.n_nodes):
        raise SimnetError(f"{graph} holds no table of the nodes. Leave out --with-features.")
    given = {name: network.column(name, "--column") for name in columns or ()}
    compared = _compare(network, given | {str(one): one for one in chosen}, run)
    name, partition = next(iter(compared.partitions.items()))
    description = sn.describe(network, partition, rng=seed, n_jobs=jobs)
    terminal.remark(*compared.remarks, *description.remarks)

    network = _without_earlier_results(network, partition, description)
    positions: Any = network.positions
    if layout is not None or positions is None:
        positions = run.positions(network, placing)
    # A study or a discovery stays whole, unless the options have changed its network.
    whole = label is None and name == _SAVED and not isinstance(result, sn.Network)
    kept = result if whole else None
    writers = network_writers(
        network,
        partition,
        positions,
        network.source if with_features else None,
        run,
        result=kept,
        others=dict(list(compared.partitions.items())[1:]),
        description=description,
    )
    title = f"{Path(graph).name}: its structure" if network.source is None else None
    pictures = drawing.writers(network, partition, positions, context.obj, kept, title)
    outputs.write({**writers, **pictures})
    scores = sn.evaluate(network, partition=partition)
    if as_json:
        terminal.print_json(
            {
                "network": networks.network_facts(network, partition),
                "scores": scores,
                "scales": networks.scale_facts(partition),
                "comparison": compared.table.reset_index(),
                "agreement": compared.agreement.to_dict("index"),
                **descriptions.facts(description),
                "remarks": [*network.remarks, *compared.remarks, *description.remarks],
                "outputs": outputs.files,
            }
        )
        return
    terminal.separate()
    networks.show_network(network, scores)
    descriptions.show_graph(description)
    descriptions.show_comparison(compared)
    origin = "from the column" if name in given else "as" if name == _SAVED else "by"
    networks.communities_heading(partition, f"Communities, {origin} {name}")
    descriptions.show_communities(description, partition)
    networks.show_the_rest(partition)
    if network.labels is not None and partition.n_groups:
        terminal.section("Their categories")
        networks.show_members(network, partition, stabilities=False)
    networks.show_scales(partition)
    descriptions.show_hubs_and_bridges(description)
    networks.show_scores(scores)
    if whole:
        terminal.verdict(result.verdict)


def _inputs(graph: str, node_table: str | None) -> list[str]:
    """The files that are read. Gephi's edge table brings its node table."""
    from simnet.export import graph_files

    files = graph_files(graph) if graph.lower().endswith(GRAPH_SUFFIXES) else [graph]
    return [*map(str, files), *([] if node_table is None else [node_table])]


def _read(graph: str, node_table: str | None, label: str | None) -> tuple[Any, "sn.Network"]:
    """The file's result, and its network with ``label`` as the categories."""
    from simnet.core.columns import find_column
    from simnet.saved import network_of

    if graph.lower().endswith(SAVED_SUFFIX) and node_table is None:
        result = sn.load(graph)
    else:
        result = sn.read_graph(graph, node_table)
    network = network_of(result)
    size = f"{counted(network.n_nodes, 'node')}, {counted(network.n_edges, 'edge')}"
    terminal.status(f"Read {graph}: {size}.")
    if not network.n_edges:
        raise SimnetError(f"{graph} has no edges, and so no communities. Check how it was saved.")
    earlier = {} if network.labels is None else {network.label_name or "label": network.labels}
    if label is None or (name := find_column(label, [*earlier, *network.attributes])) in earlier:
        return result, network
    attributes = network.attributes.drop(columns=name).assign(**earlier)
    labels = network.column(label)
    return result, replace(network, labels=labels, label_name=str(name), attributes=attributes)


def _compare(network: "sn.Network", chosen: dict[str, Any], run: RunOptions) -> "Comparison":
    """Set the chosen divisions, or else the default ones, beside the saved one."""
    from simnet.community.comparison import side_by_side
    from simnet.community.scales.ladder import MANY_EDGES

    # The saved one is not measured again, so its stability stays the one that was reported.
    saved = {} if network.partition is None else {_SAVED: network.partition}
    entries = chosen or None
    if not chosen and network.n_edges > MANY_EDGES:
        entries = {} if saved else {"auto": "auto"}
        terminal.remark("On a graph this large, methods are compared if --communities names them.")
    if entries == {}:
        return side_by_side(network, saved, network.labels, ())
    found = sn.compare_communities(network, entries, rng=run.seed, n_jobs=run.jobs)
    partitions = found.partitions | saved if chosen else saved | found.partitions
    return side_by_side(network, partitions, network.labels, found.remarks)


def _without_earlier_results(
    network: "sn.Network", partition: "sn.Partition", description: "sn.Description"
) -> "sn.Network":
    """Drop a graph file's columns that are written again, and rename those that are outdated."""
    from pandas.api.types import is_numeric_dtype

    from simnet.core.columns import free_name

    if network.source is not None:
        return network  # Its columns are the user's own.
    attributes = network.attributes
    new = {str(name): values.to_numpy() for name, values in description.nodes.items()}
    new |= {name: scale.membership for name, scale in partition.by_scale().items()}
    new |= {} if partition.confidence is None else {"confidence": partition.confidence}
    new |= {} if network.positions is None else dict(zip("xy", network.positions.T, strict=True))
    for name, values in new.items():
        # Where the user had a column of that name, one of the two was numbered.
        alike = [one for one in attributes if re.fullmatch(rf"{name}( \(\d+\))?", str(one))]
        if same := [one for one in alike if attributes[one].tolist() == values.tolist()]:
            attributes = attributes.drop(columns=same[-1])
        elif alike and is_numeric_dtype(attributes[earlier := _result_among(alike, name)]):
            title = free_name(f"earlier {name}", attributes)
            attributes = attributes.rename(columns={earlier: title})
    return replace(network, attributes=attributes)


def _result_among(columns: list[Any], name: str) -> Any:
    """Files have the communities before the user's columns, and the statistics after them."""
    return columns[0 if name.startswith(("community", "confidence")) else -1]
