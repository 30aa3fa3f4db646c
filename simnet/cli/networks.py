"""One network, its communities and its scores, as text and as JSON."""

from typing import TYPE_CHECKING, Any

from simnet.cli import terminal
from simnet.core.errors import counted, listing

if TYPE_CHECKING:
    from simnet.core.network import Network
    from simnet.core.partition import Partition

_SHOWN_COMMUNITIES, _SHOWN_CATEGORIES = 12, 3
_MEANINGS = {
    "separation": "neighbours share a category (0 chance, 1 always)",
    "category_modularity": "weighted modularity of the categories",
    "modularity": "weighted modularity of the communities",
    "ari": "communities match categories (0 chance, 1 fully)",
    "ami": "the same, by adjusted mutual information",
    "nmi": "the same, not adjusted for chance",
}


def network_facts(network: "Network", partition: "Partition | None") -> dict[str, Any]:
    """The size and the methods, for JSON."""
    return {
        "nodes": network.n_nodes,
        "edges": network.n_edges,
        "recall": network.recall,
        "methods": network.methods | ({} if partition is None else partition.methods),
        "community_sizes": None if partition is None else partition.sizes,
    }


def show_network(network: "Network", scores: dict[str, float]) -> None:
    terminal.heading(
        f"Network: {counted(network.n_nodes, 'node')}, {counted(network.n_edges, 'edge')}, "
        f"largest degree {scores['largest_degree']:,}"
    )
    roles = ("normalization", "similarity", "sparsifier", "search", "recall")
    terminal.table((role, network.methods[role]) for role in roles if role in network.methods)


def show_communities(network: "Network", partition: "Partition") -> None:
    """List the largest communities with the categories in each, or else just the sizes."""
    communities_heading(partition, f"Communities by {partition.methods['communities']}")
    if network.labels is not None:
        show_categories(network, partition)
    elif sizes := [f"{size:,}" for size in partition.sizes[: len(shown(partition))]]:
        terminal.paragraph(f"sizes: {', '.join(sizes)}", "  ")
    show_the_rest(partition)


def shown(partition: "Partition") -> range:
    """The communities that get a line of their own."""
    return range(min(partition.n_groups, _SHOWN_COMMUNITIES))


def communities_heading(partition: "Partition", title: str) -> None:
    """Count the communities, and apart from them the nodes that are left alone."""
    alone = len(partition) - partition.n_groups
    besides = f", and {counted(alone, 'node')} alone" if alone else ""
    terminal.section(f"{title}: {partition.n_groups:,}{besides}")


def show_the_rest(partition: "Partition") -> None:
    """Count the communities that got no line, and name the nodes that are alone."""
    hidden = partition.n_groups - len(shown(partition))
    terminal.more(hidden, "smaller", "-o rows.csv gives every row's community.")
    if len(alone := partition.ids[partition.membership >= partition.n_groups]):
        terminal.paragraph(f"Alone, by id: {listing(alone)}.", "  ")


def show_scales(others: list["Partition"], advice: str = "") -> None:
    if others:
        counts = listing([partition.n_groups for partition in others])
        terminal.paragraph(f"Other stable scales, best first: {counts} communities.{advice}", "  ")


def show_categories(network: "Network", partition: "Partition") -> None:
    import pandas as pd

    labels = pd.Series(network.labels)
    rows = []
    for community in shown(partition):
        counts = labels[partition.membership == community].value_counts()
        parts = [f"{category} ({size:,})" for category, size in counts.items()]
        size = f"{partition.sizes[community]:,}"
        rows.append((community, size, listing(parts, _SHOWN_CATEGORIES)))
    if rows:
        terminal.table(rows, ("community", "rows", str(network.label_name)), ">>", wrap_last=True)


def show_scores(scores: dict[str, float]) -> None:
    rows = [(n, terminal.score(scores[n]), text) for n, text in _MEANINGS.items() if n in scores]
    if rows:
        terminal.section("Scores")
        terminal.table(rows, right="<>")
    if unlabelled := int(scores.get("unlabelled", 0)):
        terminal.paragraph(
            f"Scores against the categories leave out {counted(unlabelled, 'row')} without one.",
            "  ",
        )
