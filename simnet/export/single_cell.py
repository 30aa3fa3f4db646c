"""A network, its communities and its layout in an AnnData, where scanpy looks for them."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simnet import __version__
from simnet.core.columns import category_codes, free_name
from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError, listing, missing_extra
from simnet.core.libraries import named_columns
from simnet.core.network import Network
from simnet.core.palette import palette
from simnet.core.types import Ints
from simnet.export.nodes import coordinates, named_partitions, node_names
from simnet.export.text import Column

if TYPE_CHECKING:
    from anndata import AnnData


def to_anndata(
    network: Any,
    adata: "AnnData | None" = None,
    partition: Any = None,
    positions: Any = None,
    *,
    key_added: str | None = None,
    copy: bool = True,
) -> "AnnData":
    """Store a network as an AnnData's neighbour graph, with its communities and its layout.

    The weights go to ``obsp["connectivities"]``, 1 - weight to ``obsp["distances"]`` (weights
    above 1 are first divided by the largest), and the methods to ``uns["neighbors"]``.

    Parameters
    ----------
    network
        A Network, or an undirected networkx or igraph graph.
    adata
        Its observations are matched to the nodes by name, or by position if the nodes are
        numbered from 0. None makes a new AnnData, with the nodes' columns as ``obs``.
    partition
        As for ``write_graph``. A single partition goes to ``obs["simnet_community"]``.
    positions
        As for ``write_graph``. They go, unscaled, to ``obsm["X_simnet"]``.
    key_added
        Keeps the graph beside the default one, for scanpy's ``neighbors_key``. It also takes the
        place of ``simnet`` in the two names above.
    copy
        False changes ``adata`` itself, which saves copying its matrix.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> adata = sn.to_anndata(nx.path_graph("abc"), partition=[0, 0, 1])
    >>> adata.obs["simnet_community"].to_dict(), adata.obsp["connectivities"].nnz
    ({'a': '0', 'b': '0', 'c': '1'}, 4)
    """
    from scipy.sparse import csr_matrix

    try:
        from anndata import AnnData
    except ImportError:
        raise missing_extra("AnnData", "anndata") from None

    network = as_network(network)
    name = key_added or "simnet"
    partitions = named_partitions(network, partition, f"{name}_community")
    points = None if positions is None else coordinates(positions, network.ids)
    if adata is None:
        adata, order = AnnData(obs=_observations(network)), np.arange(network.n_nodes)
    elif not isinstance(adata, AnnData):
        raise SimnetError(f"adata must be an AnnData or None; got {type(adata).__name__}.")
    else:
        order = _node_of_each_observation(network, adata)
        if copy:
            adata = adata.to_memory(copy=True) if adata.isbacked else adata.copy()

    weights = csr_matrix(network.adjacency[order][:, order]).sorted_indices()
    distances = weights.copy()
    distances.data = 1 - weights.data / weights.data.max(initial=1)
    prefix = f"{key_added}_" if key_added else ""
    adata.obsp[prefix + "connectivities"], adata.obsp[prefix + "distances"] = weights, distances
    # scanpy counts an observation among its own neighbours.
    neighbours = 1 + round(weights.nnz / max(1, network.n_nodes))
    adata.uns[key_added or "neighbors"] = {
        "connectivities_key": prefix + "connectivities",
        "distances_key": prefix + "distances",
        "params": {
            **network.methods,
            "method": "simnet",
            "version": __version__,
            "n_neighbors": neighbours,
        },
    }
    for title, found in partitions.items():
        numbers = pd.Index([str(number) for number in range(len(found))], dtype=object)
        adata.obs[str(title)] = pd.Categorical.from_codes(found.membership[order], numbers)
        adata.uns[f"{title}_colors"] = np.array(palette(len(found)), dtype=object)
        adata.uns[str(title)] = {"params": dict(found.methods)}
    if points is not None:
        adata.obsm[f"X_{name}"] = points[order]
    return adata


def _observations(network: Network) -> pd.DataFrame:
    """Make ``obs`` of types that an .h5ad file can hold, with the label and text as categories."""
    columns: dict[str, Any] = {}
    for index, (name, values) in enumerate(named_columns(network)):
        column, title = Column.of(values), free_name(str(name), columns)
        if column.kind == "string" or (index == 0 and network.labels is not None):
            codes, found = category_codes(column.categories())
            names = node_names(np.fromiter(found, dtype=object))
            columns[title] = pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))
        else:
            is_typed = column.values.dtype != object
            columns[title] = column.values if is_typed else pd.array(column.values.tolist())
    return pd.DataFrame(columns, index=pd.Index(node_names(network.ids), dtype=object))


def _node_of_each_observation(network: Network, adata: "AnnData") -> Ints:
    if adata.n_obs != network.n_nodes:
        raise SimnetError(
            f"The AnnData has {adata.n_obs:,} observations, and the network {network.n_nodes:,} "
            "nodes. Pass the rows that the network was built from."
        )
    if network.ids.tolist() == list(range(network.n_nodes)):
        return np.arange(network.n_nodes)
    names = node_names(adata.obs_names.to_numpy(dtype=object))
    order: Ints = pd.Index(node_names(network.ids)).get_indexer(pd.Index(names))
    if (order < 0).any():
        raise SimnetError(
            f"The observations {listing(names[order < 0].tolist(), 3)} are not nodes of the "
            "network. Pass the AnnData that the network was built from."
        )
    return order
