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
        "stability": None if partition is None else partition.stability,
        "stabilities": None if partition is None else partition.stabilities,
    }


def scale_facts(partition: "Partition | None") -> list[dict[str, Any]]:
    """The other scales, best first, for JSON."""
    named = [] if partition is None else list(partition.by_scale().items())[1:]
    return [
        {
            "column": name,
            "community_sizes": scale.sizes,
            "stability": scale.stability,
            "stabilities": scale.stabilities,
        }
        for name, scale in named
    ]


def show_network(network: "Network", scores: dict[str, float]) -> None:
    terminal.heading(
        f"Network: {counted(network.n_nodes, 'node')}, {counted(network.n_edges, 'edge')}, "
        f"largest degree {scores['largest_degree']:,}"
    )
    roles = ("normalization", "similarity", "sparsifier", "search", "recall")
    terminal.table((role, network.methods[role]) for role in roles if role in network.methods)


def show_communities(network: "Network", partition: "Partition") -> None:
    """List the largest communities, with their stabilities and the categories in each."""
    communities_heading(partition, f"Communities by {partition.methods['communities']}")
    show_members(network, partition)
    show_the_rest(partition)


def shown(partition: "Partition") -> list[int]:
    """The communities that get a line of their own."""
    return list((partition.sizes > 1).nonzero()[0][:_SHOWN_COMMUNITIES].tolist())


def communities_heading(partition: "Partition", title: str) -> None:
    """Count the communities, and apart from them the nodes that are left alone."""
    from simnet.community.stability import stability_sentence

    alone = len(partition) - partition.n_groups
    besides = f", and {counted(alone, 'node')} alone" if alone else ""
    terminal.section(f"{title}: {partition.n_groups:,}{besides}")
    if partition.stability is not None and partition.n_groups > 1:
        terminal.paragraph(stability_sentence(partition.stability), "  ")


def show_the_rest(partition: "Partition") -> None:
    """Count the communities that got no line, and name the nodes that are alone."""
    hidden = partition.n_groups - len(shown(partition))
    terminal.more(hidden, "smaller", "-o rows.csv gives every row's community.")
    if len(alone := partition.ids[partition.sizes[partition.membership] == 1]):
        terminal.paragraph(f"Alone, by id: {listing(alone)}.", "  ")


def show_scales(partition: "Partition") -> None:
    """List the scales with their columns in the files, and draw those that nest."""
    from simnet.core.scale_tree import nested_lines

    if not partition.scales:
        return
    terminal.section("Scales, best first")
    rows = []
    for name, scale in partition.by_scale().items():
        sizes = listing([f"{size:,}" for size in scale.sizes[: scale.n_groups]], 5)
        rows.append((name, scale.n_groups, f"{scale.stability:.2f}", sizes))
    terminal.table(rows, ("column", "communities", "stability", "sizes"), "<>>", wrap_last=True)
    if lines := nested_lines([partition, *partition.scales]):
        terminal.paragraph()
        terminal.table([line] for line in lines)


def show_members(network: "Network", partition: "Partition", stabilities: bool = True) -> None:
    """A line for each of the largest communities: its size, its stability and its categories."""
    import pandas as pd

    numbers = shown(partition)
    of_rows = network.source is not None and network.settings.get("nodes") != "features"
    columns: dict[str, Any] = {
        "community": numbers,
        "rows" if of_rows else "nodes": [f"{partition.sizes[number]:,}" for number in numbers],
    }
    if stabilities and partition.stabilities is not None:
        columns["stability"] = [f"{partition.stabilities[number]:.2f}" for number in numbers]
    header, cells, right = list(columns), list(columns.values()), ">" * len(columns)
    if network.labels is not None:
        labels = pd.Series(network.labels)
        counts = [labels[partition.membership == number].value_counts() for number in numbers]
        parts = [[f"{name} ({size:,})" for name, size in own.items()] for own in counts]
        header += [str(network.label_name)]
        cells += [[listing(own, _SHOWN_CATEGORIES) for own in parts]]
    if numbers:
        terminal.table(zip(*cells, strict=True), header, right, network.labels is not None)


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
