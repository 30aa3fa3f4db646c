"""The sets of networks that a report shows side by side, and the choice of a study's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simnet.core.types import Ints
from simnet.report.tables import cell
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


def contenders(study: Study, rows: Ints | None = None) -> list[Panel]:
    """Choose what to compare by eye: the best, the usual, the worst and each kind's best.

    They are built on ``rows``, by default on all. The usual choice comes second, unless its network
    is the best one.
    """
    table = study.table
    original = table["same_as"].astype("Float64").fillna(table.index.to_series()).astype(int)
    distinct = table[(original == table.index) & table[study.score].notna()]
    chosen = {0: (0, "Best, and the usual choice" if usual_is_best(study) else "Best")}
    wishes = [] if study.usual is None else [(study.usual, "The usual choice")]
    wishes += [(rank, "Worst") for rank in distinct[study.score].nsmallest(1).index]
    for role in ("similarity", "sparsifier"):
        for rank, name in distinct[role].str.partition(":")[0].drop_duplicates().items():
            wishes += [(int(str(rank)), f"Best with {name}")]
    wishes += [(rank, "Next best") for rank in distinct.index[1:]]
    for rank, title in wishes:
        chosen.setdefault(original[rank], (rank, title))
    best = study.network(0, rows)
    large = best.n_nodes > _MANY_ROWS or best.n_edges > _MANY_EDGES
    shown = list(chosen.values())[: 2 if large else 6]
    return [
        Panel(study.network(rank, rows) if rank else best, title, _caption(study, rank))
        for rank, title in sorted(shown, key=lambda one: (one[0] not in (0, study.usual), one[0]))
    ]


def usual_is_best(study: Study) -> bool:
    """Whether the usual choice is the best, or gives the same graph by definition."""
    return study.usual is not None and (
        study.usual == 0 or bool(study.table["same_as"].eq(0).fillna(False)[study.usual])
    )


def _caption(study: Study, rank: int) -> str:
    score = f"{study.score.replace('_', ' ')} {cell(study.table[study.score][rank])}"
    return f"Rank {rank + 1} · {score}"
