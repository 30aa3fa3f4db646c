"""What ``describe`` finds: tables of the nodes and the communities, and the graph's figures."""

from dataclasses import dataclass

import pandas as pd

from simnet.core.display import MOST_ROWS, card, printable
from simnet.core.errors import counted, listing

_HUBS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """The statistics of a graph, its nodes and its communities.

    Without a partition, ``communities`` and ``bridges`` have no rows. A node that is alone in its
    community has no row in them either.

    Attributes
    ----------
    nodes
        By id: ``degree``, ``strength`` (the sum of its weights), ``clustering``, ``betweenness``,
        ``core`` (the largest k whose k-core holds it) and ``component`` (0 is the largest). With a
        partition, also ``community``, ``participation`` and whether it is a ``prototype``.
    communities
        By number: ``size``, the ``edges`` inside it, ``density``, ``conductance``, and the id of
        its ``prototype``, the member with the greatest sum of weights to the other members.
    bridges
        A row for every two communities that edges join, heaviest first: ``community`` and
        ``other``, the number of ``edges`` between them and their total ``weight``, and the
        strongest of those edges, from ``node`` to ``other_node``, with its ``similarity``.
    graph
        ``nodes``, ``edges``, ``components``, ``largest_component``, ``lone_nodes``, ``density``,
        ``mean_degree``, ``transitivity``, ``mean_clustering``, the degree ``assortativity`` and
        ``betweenness_sources``, which is ``nodes`` if betweenness is exact. With a partition, also
        its ``modularity``.
    remarks
        Says so if betweenness is estimated.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> description = sn.describe(nx.karate_club_graph(), "club")
    >>> description.hubs.index[:2].tolist(), description.communities["prototype"].tolist()
    ([33, 0], [0, 33])
    """

    nodes: pd.DataFrame
    communities: pd.DataFrame
    bridges: pd.DataFrame
    graph: dict[str, float]
    remarks: tuple[str, ...] = ()

    @property
    def hubs(self) -> pd.DataFrame:
        """The ten rows of ``nodes`` with the greatest strength, greatest first."""
        return self.nodes[self.nodes["degree"] > 0].nlargest(_HUBS, "strength")

    @property
    def _size(self) -> str:
        nouns = ("node", "edge", "component")
        return ", ".join(counted(int(self.graph[f"{noun}s"]), noun) for noun in nouns)

    @property
    def _figures(self) -> dict[str, str]:
        names = ("density", "transitivity", "assortativity", "modularity")
        return {name: f"{self.graph[name]:.3g}" for name in names if name in self.graph}

    def _notes(self) -> list[str]:
        hubs = [f"Hubs, by strength: {listing(self.hubs.index[:5])}."] * bool(len(self.hubs))
        return [*hubs, *self.remarks]

    def __repr__(self) -> str:
        figures = ", ".join(f"{name} {value}" for name, value in self._figures.items())
        lines = [f"Description of {self._size}", figures]
        if len(shown := self.communities.head(MOST_ROWS).reset_index()):
            lines += shown.to_string(index=False, float_format="%.2f").split("\n")
        if hidden := len(self.communities) - len(shown):
            lines += [f"... and {counted(hidden, 'more community', 'more communities')}."]
        return "\n".join(map(printable, [*lines, *self._notes()]))

    def _repr_html_(self) -> str:
        table = (self.communities if len(self.communities) else self.hubs).reset_index()
        return card(
            "Description", self._size, facts=self._figures, table=table, notes=self._notes()
        )
