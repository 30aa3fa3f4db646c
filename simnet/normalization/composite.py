"""Normalizations made of others, one after another or each on its own columns, and weights."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import ClassVar, TypeVar

import numpy as np

from simnet.core.columns import distinct, object_array
from simnet.core.errors import SimnetError
from simnet.core.matrices import side_by_side
from simnet.core.parameters import Number, checked, spelled
from simnet.core.types import Floats, Ints, Matrix
from simnet.normalization.base import Columns, Normalization, Step, Transform
from simnet.normalization.cells import CellFormula, Cells, dense
from simnet.normalization.levels import fit_step

T = TypeVar("T")

#: Stands for every column that is not named.
REST = "*"
_PLAIN_NAME = re.compile(r"[\w.*-]+( [\w.*-]+)*")


@dataclass(frozen=True)
class Chain(Normalization):
    """Several normalizations, each fitted to the result of the one before.

    Parameters
    ----------
    steps
        The normalizations, in turn.

    Examples
    --------
    >>> from simnet.normalization import SPN, Chain, Total
    >>> str(Chain((Total(), SPN())))
    'total+spn'
    """

    name: ClassVar[str] = "chain"
    keeps_scales: ClassVar[bool] = True  # Each step decides.
    steps: tuple[Normalization, ...]

    def __post_init__(self) -> None:
        steps: list[Normalization] = []
        for step in _checked(self.steps):
            steps += step.steps if isinstance(step, Chain | _InOnePass) else [step]
        object.__setattr__(self, "steps", tuple(steps))

    @property
    def learns(self) -> bool:
        return any(step.learns for step in self.steps)

    def __str__(self) -> str:
        return "+".join(map(str, self.steps))

    def fit(self, values: Matrix, columns: Columns) -> Step:
        steps: list[Normalization] = []
        for is_fixed, run in groupby(self.steps, lambda step: step.is_fixed):
            own = tuple(run)
            steps += [_InOnePass(own)] if is_fixed else own
        fitted = [fit_step(steps[0], values, columns)]
        for method in steps[1:]:
            values = fitted[-1].transform(values)
            columns = columns.renamed(fitted[-1].features)
            fitted.append(fit_step(method, values, columns))
        return Step(
            Chain(tuple(step.method for step in fitted)),
            fitted[-1].features,
            partial(_in_turn, [step.transform for step in fitted]),
        )


@dataclass(frozen=True)
class _InOnePass(Normalization):
    """Fixed steps applied to each block of rows in turn, with no table between them."""

    name: ClassVar[str] = "chain"
    keeps_zeros: ClassVar[bool] = True
    steps: tuple[Normalization, ...]

    def __str__(self) -> str:
        return str(Chain(self.steps))

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        return partial(_composed, [step.formula(values, columns) for step in self.steps])


def _composed(formulas: list[CellFormula], cells: Cells) -> Floats:
    for formula in formulas:
        cells = replace(cells, x=formula(cells))
    return cells.x


def _in_turn(transforms: list[Transform], values: Matrix) -> Matrix:
    for transform in transforms:
        values = transform(values)
    return values


@dataclass(frozen=True)
class ByColumn(Normalization):
    """A normalization for each column, from a mapping ``{column: method}``.

    ``"*"`` stands for the columns that are not named. Columns with equal methods are normalized
    together, so a row-wise method sees just those. Columns keep their order, and any that a method
    adds come last.

    Parameters
    ----------
    methods
        Pairs of a column's name and its normalization.

    Examples
    --------
    >>> from simnet.normalization import NORMALIZATIONS
    >>> str(NORMALIZATIONS.parse({"mass": "log", "depth (m)": "minmax", "*": "spn"}))
    'columns(mass=log;"depth (m)"=minmax;*=spn)'
    """

    name: ClassVar[str] = "columns"
    keeps_scales: ClassVar[bool] = True  # Each method decides.
    methods: tuple[tuple[str, Normalization], ...]

    def __post_init__(self) -> None:
        _checked(method for _, method in self.methods)

    @property
    def learns(self) -> bool:
        return any(method.learns for _, method in self.methods)

    def __str__(self) -> str:
        return _assignments(self.name, self.methods)

    def fit(self, values: Matrix, columns: Columns) -> Step:
        groups: dict[Normalization, list[int]] = {}
        for position, method in enumerate(_for_each(self.methods, columns)):
            groups.setdefault(method, []).append(position)
        width = len(columns.names)
        fitted, parts, names, places = {}, [], [], []
        for method, positions in groups.items():
            own = columns.renamed([columns.names[position] for position in positions])
            fitted[method] = step = fit_step(method, values[:, positions], own)
            parts.append((np.array(positions), step.transform))
            names += step.features
            own_places = dict(zip(own.names, positions, strict=True))
            places += [own_places.get(name, width) for name in step.features]
        order = np.argsort(places, kind="stable")
        used = ByColumn(
            tuple((name, fitted[m].method if m in fitted else m) for name, m in self.methods)
        )
        features = distinct(object_array(names)[order]).tolist()
        return Step(used, features, partial(self._side_by_side, parts, order))

    def _side_by_side(
        self, parts: list[tuple[Ints, Transform]], order: Ints, values: Matrix
    ) -> Matrix:
        pieces = [transform(values[:, positions]) for positions, transform in parts]
        if any(isinstance(piece, np.ndarray) for piece in pieces):
            pieces = [dense(piece, self, 2) for piece in pieces]
        return side_by_side(pieces, order)


@dataclass(frozen=True)
class Weights(Normalization):
    """Multiply some features by weights, and leave the others as they are.

    Put it last in a chain, since most other steps would undo it.

    Parameters
    ----------
    weights
        Pairs of a column's name and its weight, of at least 0. ``"*"`` stands for the rest.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[0, 10], [4, 30]], "minmax+weights(x0=2;x1=0.5)")
    [[0.0, 0.0], [2.0, 0.5]]
    """

    name: ClassVar[str] = "weights"
    keeps_zeros: ClassVar[bool] = True
    keeps_scales: ClassVar[bool] = True
    overflow_advice: ClassVar[str] = "Choose a smaller weight."
    weights: tuple[tuple[str, float], ...]

    def __post_init__(self) -> None:
        pairs = (
            (str(name), checked(f"The weight of {name!r}", Number(at_least=0), weight))
            for name, weight in self.weights
        )
        object.__setattr__(self, "weights", tuple(pairs))

    def __str__(self) -> str:
        return _assignments(self.name, self.weights)

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        rest = () if REST in dict(self.weights) else ((REST, 1.0),)
        weights = np.array(_for_each(self.weights + rest, columns))
        if not weights.any():
            raise SimnetError(f"{self} gives every feature a weight of 0. Give one a larger.")
        return partial(multiplied, weights)


def multiplied(weights: Floats, cells: Cells) -> Floats:
    """Multiply each column by its weight."""
    return cells.x * cells.by_column(weights)


def _for_each(pairs: Iterable[tuple[str, T]], columns: Columns) -> list[T]:
    """Give each column what is paired with its name, or else with ``"*"``."""
    chosen: dict[str, T] = {}
    exact = {REST, *columns.given}
    for name, choice in pairs:
        for column in [name] if name in exact else columns.find(name):
            if column in chosen:
                raise SimnetError(f"The normalization names column {column!r} twice. Keep one.")
            chosen[column] = choice
    unnamed = np.array([name not in chosen for name in columns.names])
    if unnamed.any() and REST not in chosen:
        raise SimnetError(
            f"No normalization is given for {columns.named(unnamed)}. Name every column, or "
            f"give one for {REST!r}, which stands for the rest."
        )
    return [chosen[name if name in chosen else REST] for name in columns.names]


def _assignments(method: str, pairs: Iterable[tuple[str, object]]) -> str:
    def quoted(name: str) -> str:
        return name if _PLAIN_NAME.fullmatch(name) else json.dumps(name, ensure_ascii=False)

    return f"{method}({';'.join(f'{quoted(name)}={spelled(own)}' for name, own in pairs)})"


def _checked(methods: Iterable[Normalization]) -> list[Normalization]:
    listed = list(methods)
    if not listed or not all(isinstance(method, Normalization) for method in listed):
        raise SimnetError(f"Give one or more normalization objects to combine; got {listed!r}.")
    return listed
