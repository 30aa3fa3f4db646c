"""The grid of methods that a study tries, and which of its cells give the same graph.

A *cell* is a normalization with a similarity, and a *choice* is a cell with a sparsifier.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.methods import Family, Method
from simnet.core.table import Table
from simnet.normalization import (
    JPN,
    NORMALIZATIONS,
    SPN,
    Chain,
    Complement,
    MinMax,
    Normalization,
    Unchanged,
)
from simnet.similarity import (
    SIMILARITIES,
    Canberra,
    Coincidence,
    Euclidean,
    Jaccard,
    Manhattan,
    ModifiedJaccard,
    Precomputed,
    Similarity,
)
from simnet.sparsification import Sparsifier
from simnet.study.sweeps import expanded

M = TypeVar("M", bound=Method)

DEFAULT_NORMALIZATIONS = (
    *("none", "standard", "minmax", "complement", "spn", "jpn"),
    *("rank", "log", "total", "total+standard"),
)
DEFAULT_SIMILARITIES = ("coincidence:d=5,e=1", "modified-jaccard:d=5", "euclidean")
ROLES = ["normalization", "similarity", "sparsifier"]


class Cell(NamedTuple):
    """One normalization with one similarity."""

    normalization: Normalization
    similarity: Similarity


Choice = tuple[Cell, Sparsifier]


@dataclass(frozen=True)
class MethodGrid:
    """Every normalization with every similarity.

    Attributes
    ----------
    cells
        Each cell, in order, with the first cell that gives the same graph by definition: often
        itself.

    Examples
    --------
    >>> import simnet as sn
    >>> grid = MethodGrid.of(sn.datasets.wine(), ["none", "spn"], "modified-jaccard")
    >>> len(grid.cells), len(grid.distinct)
    (2, 1)
    """

    normalizations: list[Normalization]
    similarities: list[Similarity]
    cells: dict[Cell, Cell]

    @classmethod
    def of(cls, table: Table, normalizations: Any = None, similarities: Any = None) -> "MethodGrid":
        """Make the grid for a table. An axis is None for the default, one method, or several."""
        scalings = parse_axis(NORMALIZATIONS, normalizations, DEFAULT_NORMALIZATIONS)
        measures = parse_axis(SIMILARITIES, similarities, DEFAULT_SIMILARITIES)
        if any(isinstance(measure, Precomputed) for measure in measures):
            raise SimnetError(
                "A study compares ways to measure rows of features, and a precomputed matrix is "
                "measured already. Pass it to build_network, and score that with evaluate."
            )
        values = table.values
        both_signs = bool(np.any(((values > 0).sum(axis=0) > 0) & ((values < 0).sum(axis=0) > 0)))
        first: dict[object, Cell] = {}
        cells = map(Cell._make, product(scalings, measures))
        return cls(
            scalings,
            measures,
            {cell: first.setdefault(_essence(cell, both_signs), cell) for cell in cells},
        )

    @property
    def distinct(self) -> list[Cell]:
        """The cells that need computing."""
        return list(dict.fromkeys(self.cells.values()))

    def including(self, cell: Cell) -> "MethodGrid":
        """The same, with one more cell at the end if it is not there."""
        return replace(self, cells=self.cells | {cell: self.cells.get(cell, cell)})


def parse_axis(family: Family[M], given: Any, default: Iterable[str]) -> list[M]:
    """Parse one method, a range or several, less repeats. A mapping is one, column by column."""
    given = default if given is None else given
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        given = [given]
    elif isinstance(given, set | frozenset):
        given = sorted(given, key=str)
    spelt = (own for one in given for own in (expanded(one) if isinstance(one, str) else [one]))
    methods = list(dict.fromkeys(map(family.parse, spelt)))
    if not methods:
        raise SimnetError(f"Give at least one {family.role}, or None for the default.")
    return methods


def named(choice: Choice) -> dict[str, object]:
    """The method strings of a choice, by role."""
    return dict(zip(ROLES, map(str, (*choice[0], choice[1])), strict=True))


def steps_of(normalization: Normalization) -> tuple[Normalization, ...]:
    return normalization.steps if isinstance(normalization, Chain) else (normalization,)


def _essence(cell: Cell, both_signs: bool) -> tuple[tuple[Normalization, ...], Similarity]:
    """Strip from a cell whatever cannot change its weights."""
    normalization, similarity = cell
    steps = [step for step in steps_of(normalization) if not isinstance(step, Unchanged)]
    if steps and isinstance(steps[0], JPN) and not both_signs:
        steps[0] = SPN()
    if type(similarity) in (ModifiedJaccard, Canberra):
        while steps and isinstance(steps[-1], SPN | JPN):
            steps.pop()
    elif type(similarity) in (Euclidean, Manhattan):
        if steps and isinstance(last := steps[-1], Complement):
            steps[-1] = MinMax(last.minimum, last.maximum)
    elif type(similarity) is Coincidence and similarity.e == 0:
        similarity = Jaccard(similarity.d)
    return tuple(steps), similarity
