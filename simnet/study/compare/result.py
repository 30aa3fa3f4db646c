"""What ``compare`` finds: the ranked choices, the verdict, and the networks behind them."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.display import MOST_ROWS, card, printable
from simnet.core.errors import SimnetError, counted
from simnet.core.files import PathLike
from simnet.core.memory import require_memory
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.study.neighbours import REPORTED_K
from simnet.study.sweeps import swept_parameters


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The choices of normalization, similarity and sparsifier for one table, ranked.

    A *rank* is a label in the index of ``table``: the best choice has rank 0. Without categories,
    ``p_value`` is None, ``low`` and ``high`` are NaN, ``table`` has no other scores, and the frames
    about categories are empty.

    Attributes
    ----------
    table
        A row for each choice, best first: ``normalization``, ``similarity``, ``sparsifier``, the
        column named by ``score``, its 95% interval ``low`` to ``high``, ``tied_with_best``, the
        other scores, ``largest_degree``, and ``same_as``, the rank of an earlier choice that gives
        the same graph by definition. Under a threshold, ``at_equal_edges`` is the separation with
        as many edges as the winner has, and decides the ties.
    score
        The column that ranks the table: ``separation``, ``category_modularity`` on complete
        graphs, or ``agreement``, the criterion of ``discover``, without categories.
    verdict
        The answer in plain words.
    p_value
        The chance of so high a best score under shuffled categories, the search included. None
        where no honest test exists; the verdict says why.
    usual
        The rank of ``standard`` with ``euclidean``; None if it is not in the table.
    per_category
        By category, in the best network: ``rows``, ``separation``, the other category that it is
        most ``confused_with``, and that one's ``share`` of its neighbours.
    neighbour_shares
        In the best network, the mean ``share`` of a row's neighbours that are in the category
        ``neighbours``, for the rows of ``category``. Pairs that no edge joins are left out.
        ``confusions`` has the same as a square.
    misfits
        By id, the rows of the best network whose neighbours mostly belong to one other category:
        ``row`` (the position), ``category``, ``neighbours_category``, and its ``share``.
    drivers
        By name, what else might shape the graph: its ``kind`` (``label``, ``column`` or
        ``row total``), its number of ``levels``, its ``separation`` in the best network, the same
        in the ``usual`` one, and whether it ``beats_label`` in the best.
    features
        By name, the most telling first: ``eta_squared``, the share of a feature's variance that
        lies between the categories; its ``p_value``, which allows for the number of features; the
        category that it is ``highest_in``; and the ``weight`` that ``relevance`` gives it.
    permanova
        For the ``best`` and the ``usual`` choice: ``normalization``, ``similarity``, the number of
        ``rows`` tested, PERMANOVA's ``r_squared``, ``f`` and ``p_value``, and ``dispersion_f`` and
        ``dispersion_p_value``, which test whether the categories are equally spread.
    design
        How the sample was treated: the numbers of labelled ``rows``, of ``scored_rows``, of
        independent ``units``, and of ``shuffled_units``, fewer if neighbouring rows are somewhat
        alike; ``replicates_shown_by``, if they were found and not named; why there
        is ``no_test``; for counts, ``totals_p_value``, any common ``depth``, and the
        ``shallow_rows`` that fell short of it; the ``usual_score``, on the winner's terms; and the
        winner's ``expected_score`` on new rows, which allows for its being picked as the best.
    skipped
        The choices that could not apply: ``normalization``, ``similarity``, ``sparsifier`` and
        the ``reason``.
    remarks
        What else a reader should know, a sentence or two each.
    settings
        The arguments of ``compare`` that repeat the study, as strings, numbers and lists of them.
    source
        The table that was studied.
    builder
        Builds the network of a rank, on all rows or on some. Call ``network`` instead.

    Examples
    --------
    >>> import simnet as sn
    >>> study = sn.compare(sn.datasets.wine(), None, ["none", "standard"], "euclidean")
    >>> study.table["normalization"].tolist(), study.usual
    (['standard', 'none'], 0)
    >>> study.network(1).methods["normalization"]
    'none'
    """

    table: pd.DataFrame
    score: str
    verdict: str
    p_value: float | None
    usual: int | None
    per_category: pd.DataFrame
    neighbour_shares: pd.DataFrame
    misfits: pd.DataFrame
    drivers: pd.DataFrame
    features: pd.DataFrame
    permanova: pd.DataFrame
    design: dict[str, Any]
    skipped: pd.DataFrame
    remarks: tuple[str, ...]
    settings: dict[str, Any]
    source: Table
    builder: Callable[..., Network]

    @property
    def by_k(self) -> pd.DataFrame:
        """By rank, the separation on kNN graphs, with a column for each of k = 3, 5 and 15."""
        names = {f"separation_k{k}": k for k in REPORTED_K if f"separation_k{k}" in self.table}
        return self.table[list(names)].rename(columns=names)

    @property
    def sweep(self) -> pd.DataFrame:
        """By rank: the ``methods``, each parameter that varies among them, and the scores.

        ``lone`` is the share of the rows that have no edge.
        """
        names = [self.score, "low", "high", "category_modularity", "modularity", "edges"]
        scores = self.table[[name for name in dict.fromkeys(names) if name in self.table]]
        if "isolated" in self.table:
            scores = scores.assign(lone=self.table["isolated"] / self.design["rows"])
        return swept_parameters(self.table).join(scores)

    def tried(self, role: str) -> list[str]:
        """The methods of one kind in the grid, whether or not they could apply.

        Parameters
        ----------
        role
            ``"normalization"``, ``"similarity"`` or ``"sparsifier"``.
        """
        given = self.settings[role.replace("ity", "itie") + "s"] or []
        return list(dict.fromkeys([*given, *self.table[role], *self.skipped[role]]))

    @cached_property
    def confusions(self) -> pd.DataFrame:
        """The mean share of a row's neighbours in each category (columns), by its own (index)."""
        return self.confusions_among(self.per_category.index)

    def confusions_among(self, categories: Any) -> pd.DataFrame:
        """The rows and columns of ``confusions`` for some categories, without making it whole.

        Parameters
        ----------
        categories
            Labels in the index of ``per_category``.
        """
        index, shares = pd.Index(categories, tupleize_cols=False), self.neighbour_shares
        if index.empty:
            return pd.DataFrame()
        what = f"A square of {len(index):,} categories"
        require_memory(16 * len(index) ** 2, what, "Use neighbour_shares.")
        rows, columns = (index.get_indexer(pd.Index(shares[end])) for end in shares.columns[:2])
        # The last row and column take what is not asked for.
        square = np.full((len(index) + 1,) * 2, np.nan)
        square[rows] = 0
        square[rows, columns] = shares["share"]
        return pd.DataFrame(square[:-1, :-1], index.rename("category"), index.rename("neighbours"))

    @cached_property
    def best(self) -> Network:
        """The winner's network."""
        return self.builder(0)

    def network(self, rank: int, rows: Ints | None = None) -> Network:
        """Build the network of one choice.

        Parameters
        ----------
        rank
            Its label in the index of ``table``. Ranks count from 0, which is ``best``.
        rows
            The positions of the rows to build it on, as if there were no others. By default, all.
        """
        if not isinstance(rank, Integral) or not 0 <= int(rank) < len(self.table):
            raise SimnetError(
                f"rank must be a whole number from 0, the best, to {len(self.table) - 1}; "
                f"got {rank!r}."
            )
        if rows is not None:
            return self.builder(int(rank), rows)
        return self.builder(int(rank)) if rank else self.best

    def write_report(
        self, path: PathLike, title: str | None = None, *, command: str | None = None
    ) -> None:
        """Write the study as one HTML page that works offline.

        Parameters
        ----------
        path
            The file to write.
        title
            The heading. By default, the table's name and the study's question.
        command
            The command line that repeats the study. The Python call is shown in any case.
        """
        from simnet.report import write_report
        from simnet.study.diagnose import diagnose

        write_report(self, path, diagnosis=diagnose(self.source), command=command, title=title)

    @property
    def _brief(self) -> pd.DataFrame:
        return self.table.loc[:, :"tied_with_best"].round(3)

    def __repr__(self) -> str:
        top = self._brief.head(MOST_ROWS)
        parts = [
            f"Study of {counted(len(self.table), 'choice')}",
            textwrap.fill(printable(self.verdict), 100, break_on_hyphens=False),
            top.to_string(index_names=False, formatters={"normalization": printable}),
            *(f"- {printable(remark)}" for remark in self.remarks),
        ]
        return "\n".join(parts)

    def _repr_html_(self) -> str:
        return card("Study", self.verdict, table=self._brief.reset_index(), notes=self.remarks)
