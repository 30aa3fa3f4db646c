"""A graph's description and a comparison of its communities, as text and as JSON."""

from typing import TYPE_CHECKING, Any

from simnet.cli import networks, terminal
from simnet.cli.terminal import score
from simnet.core.errors import counted

if TYPE_CHECKING:
    from simnet.community.comparison import Comparison
    from simnet.core.partition import Partition
    from simnet.description import Description

_SHOWN_ROWS = 5


def facts(description: "Description") -> dict[str, Any]:
    """All but the table of the nodes, for JSON."""
    return {
        "graph": description.graph,
        "communities": description.communities.reset_index(),
        "hubs": description.hubs.reset_index(),
        "bridges": description.bridges,
    }


def show_graph(description: "Description") -> None:
    figures = description.graph
    terminal.paragraph(
        f"{counted(int(figures['components']), 'component')}, density {figures['density']:.3g}, "
        f"transitivity {score(figures['transitivity'])}, "
        f"assortativity {score(figures['assortativity'])}",
        "  ",
    )


def show_comparison(compared: "Comparison") -> None:
    """List the divisions, each with its agreement with the first."""
    table = compared.table
    if len(table) < 2:
        return
    scores = table[table.columns.intersection(["modularity", "stability", "ari"])]
    scores = scores.assign(agreement=compared.agreement.iloc[0])
    terminal.section("Divisions compared")
    rows = (
        (name, f"{count:,}", *map(score, values))
        for count, (name, *values) in zip(table["communities"], scores.itertuples(), strict=True)
    )
    terminal.table(rows, ("", "communities", *scores), "<" + ">" * (len(scores.columns) + 1))
    against = " ari is that with the categories." * ("ari" in table)
    terminal.paragraph(f"Agreement is the ARI with the first.{against}", "  ")


def show_communities(description: "Description", partition: "Partition") -> None:
    shown = description.communities.head(len(networks.shown(partition)))
    stabilities = partition.stabilities
    rows = [
        (
            number,
            f"{size:,}",
            "-" if stabilities is None else f"{stabilities[number]:.2f}",
            *map(score, (density, conductance)),
            prototype,
        )
        for number, size, _, density, conductance, prototype in shown.itertuples()
    ]
    if rows:
        header = ("community", "nodes", "stability", "density", "conductance", "prototype")
        terminal.table(rows, header, ">>>>>")


def show_hubs_and_bridges(description: "Description") -> None:
    hubs = description.hubs.head(_SHOWN_ROWS)[["community", "degree", "strength", "betweenness"]]
    terminal.section("Hubs")
    terminal.table(
        (
            (name, community, f"{degree:,}", f"{strength:.4g}", f"{betweenness:.4f}")
            for name, community, degree, strength, betweenness in hubs.itertuples()
        ),
        ("id", *hubs),
        "<>>>>",
    )
    bridges = description.bridges
    if len(bridges):
        terminal.section("Bridges between communities")
        rows = (
            (f"{first} and {second}", f"{edges:,}", f"{weight:.4g}", f"{node} to {other_node}")
            for _, first, second, edges, weight, node, other_node, _ in bridges.head(
                _SHOWN_ROWS
            ).itertuples()
        )
        terminal.table(rows, ("communities", "edges", "weight", "strongest edge"), "<>>", True)
        terminal.more(len(bridges) - _SHOWN_ROWS, "lighter", "--json has them all.")
