"""What networkx says of the simnet backend. Every ``import networkx`` loads this file."""

_UNDIRECTED = "Directed graphs and weights that are negative or not finite are declined."
_LEIDEN = (
    "Runs igraph's Leiden. The levels below the last are Louvain's passes, split along Leiden's "
    "final communities, so that each nests in the next. `theta` must keep its default. "
    f"{_UNDIRECTED}"
)
_LOUVAIN = (
    "Runs igraph's Louvain, and refines the last level by one iteration of Leiden. A seed gives "
    f"other results than in networkx. {_UNDIRECTED}"
)
_FORCEATLAS2 = (
    "Balances the same forces from coarse to fine, with `max_iter` steps at each level. Components "
    "are packed side by side within [-1, 1], and only the ratios of the weights matter. `dim`, "
    f"`node_size` and `jitter_tolerance` must keep their defaults. {_UNDIRECTED}"
)
_NOTES = {
    "forceatlas2_layout": _FORCEATLAS2,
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
