"""The questions that a search answers about a table, by whichever route it runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from simnet.core.types import Floats, Ints
from simnet.engine.edges import Edges, Neighbours
from simnet.engine.exact.diameter import largest_distance
from simnet.engine.exact.finishing import Finishing
from simnet.engine.exact.rows import Rows
from simnet.engine.routes import Route
from simnet.engine.workers import Workers


class Search(ABC):
    """Queries come in ascending order, each with a floor that a pair's key must reach.

    ``plan`` opens a search with the same settings on other rows.

    Attributes
    ----------
    route
        How the latest ``top_k`` or ``above`` was answered.
    recall
        The lowest recall that was measured, if the search is approximate.
    """

    route = Route.FLOAT64
    recall: float | None = None

    def __init__(self, rows: Rows, workers: Workers, plan: Callable[[Rows], "Search"]) -> None:
        self.rows, self._workers, self._plan = rows, workers, plan

    @property
    def exact(self) -> "Search":
        """The same search without any approximation."""
        return self

    @abstractmethod
    def top_k(self, k: int, queries: Ints, floors: Floats) -> Neighbours:
        """Find each query's k best rows."""

    @abstractmethod
    def above(self, floors: Floats, once: bool, most: float) -> Edges:
        """Find each row's pairs that reach its floor; with ``once``, each pair in one direction."""

    @abstractmethod
    def row_sums(self, finishing: Finishing) -> Floats:
        """Two lines: the sum of each row's positive weights, and their number."""

    def largest_distance(self) -> float:
        """The exact largest distance between any two rows."""
        return self._largest_distance(None)

    def _largest_distance(self, spans: Floats | None) -> float:
        return largest_distance(
            self.rows.evaluator, self._workers, lambda rows: self._plan(rows).exact.top_k, spans
        )
