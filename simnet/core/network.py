"""The similarity network: a weighted adjacency matrix, with ids and attributes for its nodes."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from simnet.core.errors import counted
from simnet.core.libraries import to_igraph, to_networkx
from simnet.core.methods import Method
from simnet.core.partition import Partition
from simnet.core.table import Annotated, Table
from simnet.core.types import Floats, Ints, Matrix, Sparse

if TYPE_CHECKING:
    import igraph
    import networkx as nx


class Transformation(Protocol):
    """A fitted normalization, as far as a network needs to know it."""

    @property
    def method(self) -> Method:
        """The normalization that was fitted."""

    def read(self, data: Any, /) -> Table:
        """Make a Table of new rows, in which the fitted columns are features."""

    def apply(self, table: Table, /) -> Table:
        """Normalize rows by the statistics of those that it was fitted on."""


@dataclass(frozen=True, eq=False)
class Origin:
    """The feature space that a network was built in, kept so that new rows can be placed in it.

    Attributes
    ----------
    fitted
        The normalization, with the statistics of the network's own rows.
    values
        The normalized rows that have any value.
    present
        The node that each of those rows is.
    similarity
        What the rows were compared by.
    """

    fitted: Transformation
    values: Matrix
    present: Ints
    similarity: Method


@dataclass(frozen=True, eq=False, repr=False)
class Network(Annotated):
    """An undirected graph, weighted by similarity, with a node for each row of a table.

    ``build_network`` and ``read_graph`` make one.

    Attributes
    ----------
    adjacency
        The symmetric float64 CSR array of weights, in row order, with no stored zero.
    ids
        Each node's id. All differ.
    labels, label_name
        Each node's category, with None where it has none, and the column that they came from.
    attributes
        The table's other columns, in node order.
    methods
        What made the network: the method strings, the search and the seed.
    remarks
        What a user should know about it, such as the missing values that were filled.
    recall
        The share of the true neighbours that an approximate search found; None if exact.
    route
        How the edges were found, such as ``"screen"`` or ``"gpu"``; None for a graph that was read
        or converted. It is not among the ``methods``, since files are the same by every exact one.
    origin
        The fitted normalization and rows, kept so that new rows can be placed among them.
    source
        The table that it was built from, whose features can colour a picture.
    settings
        The arguments of ``build_network`` that ``methods`` lacks, for a report; empty if a study
        built the network.
    partition, positions
        The communities, and the layout as an array in node order, that were saved with it. None
        unless ``load`` gave it.
    replicates
        A code for each node, shared by those that ``group`` marked as replicates, which leave a
        resample together. None if there are none.

    Examples
    --------
    >>> import simnet as sn
    >>> network = sn.build_network([[1], [2], [8]], None, "none", "jaccard", "knn:1")
    >>> network.n_nodes, network.n_edges
    (3, 2)
    >>> network.adjacency.toarray()
    array([[0.  , 0.5 , 0.  ],
           [0.5 , 0.  , 0.25],
           [0.  , 0.25, 0.  ]])
    """

    adjacency: Sparse
    methods: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    recall: float | None = None
    route: str | None = None
    origin: Origin | None = None
    source: Table | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    partition: Partition | None = None
    positions: Floats | None = None
    replicates: Ints | None = None

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.ids)

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return int(self.adjacency.nnz + np.count_nonzero(self.adjacency.diagonal())) // 2

    @property
    def strengths(self) -> Floats:
        """The sum of the weights at each node. A self-loop counts twice, as in networkx."""
        return np.asarray(self.adjacency.sum(axis=1) + self.adjacency.diagonal())

    def edges(self, start: int = 0, stop: int | None = None) -> tuple[Ints, Ints, Floats]:
        """List each edge once, as sources, targets and weights, by node position.

        Parameters
        ----------
        start, stop
            The range of the sources, so that a large graph can be streamed. By default, all.
        """
        offsets = self.adjacency.indptr[start : None if stop is None else stop + 1]
        sources = np.repeat(np.arange(start, start + len(offsets) - 1), np.diff(offsets))
        targets = self.adjacency.indices[offsets[0] : offsets[-1]]
        upper = sources <= targets
        return sources[upper], targets[upper], self.adjacency.data[offsets[0] : offsets[-1]][upper]

    def to_networkx(self) -> "nx.Graph[Any]":
        """Convert to a networkx graph, with the label and the attributes on its nodes."""
        return to_networkx(self, self.edges(), self.methods)

    def to_igraph(self) -> "igraph.Graph":
        """Convert to an igraph graph, with the ids as ``name``, the label and the attributes."""
        return to_igraph(self, self.edges(), self.methods)

    def _repr_html_(self) -> str:
        from simnet.core.display import card

        size = f"{counted(self.n_nodes, 'node')}, {counted(self.n_edges, 'edge')}"
        label = {} if self.labels is None else {"label": self.label_name or "label"}
        recall = {} if self.recall is None else {"recall": self.recall}
        return card("Network", size, facts={**self.methods, **label, **recall}, notes=self.remarks)

    def __repr__(self) -> str:
        made_by = "".join(f", {role}={method}" for role, method in self.methods.items())
        return (
            f"<Network: {counted(self.n_nodes, 'node')}, {counted(self.n_edges, 'edge')}{made_by}>"
        )
