"""The sets of networks that a report shows side by side, and the choice of a study's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simnet.study.compare.result import Study

# Each panel costs a search, a layout and its graph's memory, so large networks get fewer.
_MANY_ROWS, _MANY_EDGES = 10_000, 1_000_000


@dataclass(frozen=True, eq=False)
class Panel:
    """A network in a report, with a title and a caption.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    title, caption
        The text under the picture. The network's own methods are written between the two.
    positions
        A layout, or a layout's name. By default, ``compute_layout(graph)``.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> sn.report.Panel(nx.karate_club_graph(), "Zachary's club", positions="spectral").title
    "Zachary's club"
    """

    graph: Any
    title: str
    caption: str = ""
    positions: Any = None


@dataclass(frozen=True, eq=False)
class Gallery:
    """A section of a report: a title, an introduction, some networks and a table of scores.

    Parameters
    ----------
    title
        The section's heading.
    panels
        The networks, each a ``Panel``.
    text
        The introduction. Blank lines divide it into paragraphs.
    scores
        A table to show with them. Its index is shown if it has a name.

    Examples
    --------
    >>> import networkx as nx
    >>> from simnet.report import Gallery, Panel
    >>> Gallery("Classics", [Panel(nx.karate_club_graph(), "Zachary's club")]).title
    'Classics'
    """

    title: str
    panels: Sequence[Panel]
    text: str = ""
    scores: pd.DataFrame | None = None


def contenders(study: Study) -> list[Panel]:
    """Choose what to compare by eye: the best, the usual, the worst and each similarity's best."""
    table = study.table
    original = table["same_as"].astype("Float64").fillna(table.index.to_series()).astype(int)
    distinct = table[(original == table.index) & table[study.score].notna()]
    wishes = [(0, "Best")]
    if study.usual is not None:
        wishes += [(study.usual, "The usual choice")]
    wishes += [(rank, "Worst") for rank in distinct[study.score].nsmallest(1).index]
    for rank, similarity in distinct["similarity"].drop_duplicates().items():
        wishes += [(int(str(rank)), f"Best with {similarity.partition(':')[0]}")]
    wishes += [(rank, "Next best") for rank in distinct.index[1:]]
    chosen: dict[int, tuple[int, str]] = {}
    for rank, title in wishes:
        chosen.setdefault(original[rank], (rank, title))
    large = study.best.n_nodes > _MANY_ROWS or study.best.n_edges > _MANY_EDGES
    most = 3 if large else 6
    return [
        Panel(study.network(rank), title, _caption(study, rank))
        for rank, title in sorted(list(chosen.values())[:most])
    ]


def _caption(study: Study, rank: int) -> str:
    table = study.table
    score = f"{study.score.replace('_', ' ')} {table[study.score][rank]:.3f}"
    swept = [table["sparsifier"][rank]] if table["sparsifier"].nunique() > 1 else []
    return " · ".join([f"Rank {rank}", *swept, score])
