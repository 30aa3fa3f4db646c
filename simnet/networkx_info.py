"""What networkx says of the simnet backend. Every ``import networkx`` runs this: import nothing."""

_UNDIRECTED = "Directed graphs and weights that are negative or not finite are declined."
_LEIDEN = (
    "Runs igraph's Leiden. Each level is one more iteration of it, which raises the modularity, "
    f"so a level need not nest in the next. {_UNDIRECTED}"
)
_LOUVAIN = f"Runs igraph's Louvain, so a seed gives other results than in networkx. {_UNDIRECTED}"
_NOTES = {
    "leiden_communities": _LEIDEN,
    "leiden_partitions": _LEIDEN,
    "louvain_communities": _LOUVAIN,
    "louvain_partitions": _LOUVAIN,
    "modularity": _UNDIRECTED,
}


def backend_info() -> dict[str, object]:
    """Describe the backend, for the ``networkx.backend_info`` entry point."""
    return {
        "backend_name": "simnet",
        "project": "simnet-graphs",
        "package": "simnet",
        "short_summary": "Compiled community detection and layout.",
        "functions": {name: {"additional_docs": note} for name, note in _NOTES.items()},
    }
