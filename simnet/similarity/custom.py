"""Similarities that come from the user: as a formula, or as a finished matrix."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.functions import frozen, state_of
from simnet.core.parameters import Number, parameter, spelled
from simnet.core.types import Matrix
from simnet.similarity.base import (
    SIMILARITIES,
    Constants,
    Formula,
    Parameters,
    Sharpened,
    Similarity,
    Term,
    no_term,
)

_formulas: dict[Hashable, Formula] = {}


@dataclass(frozen=True)
class Custom(Similarity):
    """A similarity of your own, ``value(Σ term(x, y))^d``, compiled into the engine.

    Parameters
    ----------
    term
        A function of one feature's two values, or a pair of such functions for two sums. Each must
        be symmetric, and use only arithmetic, ``if``, ``min``, ``max``, ``abs`` and ``math``.
    value
        A function of the sum, or of the two sums, that gives the similarity. Higher is more alike,
        and a pair at 0 or less is never an edge.
    d
        An exponent, as in the other similarities.
    label
        The name to show in results.

    Examples
    --------
    >>> import simnet as sn
    >>> inverse = sn.similarity.Custom(lambda x, y: abs(x - y), lambda total: 1 / (1 + total))
    >>> print(sn.similarity_matrix([[0, 1], [1, 3]], inverse)[0, 1])
    0.25
    """

    name = "custom"
    takes_sparse = False
    is_exact_at_zero = False
    term: Term | tuple[Term, Term]
    value: Callable[..., float]
    d: float = parameter(Number(above=0), 1.0, keyword_only=True)
    label: str = field(default="custom", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self._terms) not in (1, 2) or not all(map(callable, (*self._terms, self.value))):
            raise SimnetError(
                "Custom takes a term function, or a pair of them, and a value function."
            )

    @property
    def _terms(self) -> tuple[Term, ...]:
        return tuple(self.term) if isinstance(self.term, tuple | list) else (self.term,)

    @property
    def formula(self) -> Formula:
        # Compiled code keeps the globals that it read, so a changed one calls for a new formula.
        functions = (self.value, *self._terms)
        state = tuple(map(state_of, functions))
        if state not in _formulas:
            _formulas[state] = _formula(*map(frozen, functions))
        return _formulas[state]

    @property
    def constants(self) -> Constants:
        return Constants(self.d)

    def prepare(self, values: Matrix) -> Matrix:
        """Check the terms' symmetry on some of the table's own values."""
        rows = np.asarray(super().prepare(values))
        samples = np.random.default_rng(0).choice(rows.ravel(), (200, 2))
        for term in self._terms:
            with np.errstate(all="ignore"):
                ahead, back = np.array([(term(x, y), term(y, x)) for x, y in samples], float).T
            if not np.allclose(ahead, back, rtol=1e-9, atol=0, equal_nan=True):
                raise SimnetError(
                    f"The term of {self.label} changes when x and y are swapped. A network is "
                    "undirected, so make it symmetric."
                )
        return rows

    def __str__(self) -> str:
        return self.label if self.d == 1 else f"{self.label}:d={spelled(self.d)}"


def _formula(value: Any, term: Term, second_term: Term = no_term) -> Formula:
    def of_one(
        first: float, second: float, x: float, y: float, width: int, parameters: Parameters
    ) -> Any:
        return value(first) + 0.0, 1.0

    def of_two(
        first: float, second: float, x: float, y: float, width: int, parameters: Parameters
    ) -> Any:
        return value(first, second) + 0.0, 1.0

    return Formula(term, of_one if second_term is no_term else of_two, second_term)


@SIMILARITIES.register
@dataclass(frozen=True)
class Precomputed(Sharpened):
    """The table is itself a symmetric matrix of similarities; each is raised to ``d``.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> matrix = [[1, 0.9, 0.2], [0.9, 1, 0.4], [0.2, 0.4, 1]]
    >>> sn.build_network(matrix, similarity="precomputed", sparsifier="threshold:0.3").n_edges
    2
    """

    name: ClassVar[str] = "precomputed"


@SIMILARITIES.register
@dataclass(frozen=True)
class PrecomputedDistance(Precomputed):
    """The table is itself a symmetric matrix of distances, used as ``(1 - distance / largest)^d``.

    Parameters
    ----------
    d
        The exponent. A larger one sharpens the weights.

    Examples
    --------
    >>> import simnet as sn
    >>> matrix = [[0, 1, 4], [1, 0, 2], [4, 2, 0]]
    >>> print(sn.build_network(matrix, similarity="precomputed-distance").adjacency[0, 1])
    0.75
    """

    name = "precomputed-distance"
    is_distance = True
