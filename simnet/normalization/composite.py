"""Normalizations made of others: one after another, or each on its own columns."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import scipy.sparse

from simnet.core.columns import distinct, find_column, object_array
from simnet.core.errors import SimnetError
from simnet.core.types import Ints, Matrix
from simnet.normalization.base import Columns, Normalization, Step, Transform
from simnet.normalization.cells import dense

#: Stands for every column that is not named.
REST = "*"
_PLAIN_NAME = re.compile(r"[\w.*-]+( [\w.*-]+)*")


@dataclass(frozen=True)
class Chain(Normalization):
    """Several normalizations, each fitted to the result of the one before.

    Examples
    --------
    >>> from simnet.normalization import SPN, Total
    >>> str(Chain((Total(), SPN())))
    'total+spn'
    """

    name: ClassVar[str] = "chain"
    steps: tuple[Normalization, ...]

    def __post_init__(self) -> None:
        steps: list[Normalization] = []
        for step in _checked(self.steps):
            steps += step.steps if isinstance(step, Chain) else [step]
        object.__setattr__(self, "steps", tuple(steps))

    def __str__(self) -> str:
        return "+".join(map(str, self.steps))

    def fit(self, values: Matrix, columns: Columns) -> Step:
        fitted = [self.steps[0].fit(values, columns)]
        for method in self.steps[1:]:
            values = fitted[-1].transform(values)
            if fitted[-1].features != columns.names:
                columns = Columns(fitted[-1].features)
            fitted.append(method.fit(values, columns))
        return Step(
            Chain(tuple(step.method for step in fitted)),
            fitted[-1].features,
            partial(_in_turn, [step.transform for step in fitted]),
        )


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

    Examples
    --------
    >>> from simnet.normalization import NORMALIZATIONS
    >>> str(NORMALIZATIONS.parse({"mass": "log", "depth (m)": "minmax", "*": "spn"}))
    'columns(mass=log;"depth (m)"=minmax;*=spn)'
    """

    name: ClassVar[str] = "columns"
    methods: tuple[tuple[str, Normalization], ...]

    def __post_init__(self) -> None:
        _checked(method for _, method in self.methods)

    def __str__(self) -> str:
        pairs = (f"{_quoted(column)}={method}" for column, method in self.methods)
        return f"{self.name}({';'.join(pairs)})"

    def fit(self, values: Matrix, columns: Columns) -> Step:
        groups: dict[Normalization, list[int]] = {}
        for position, method in enumerate(self._assign(columns)):
            groups.setdefault(method, []).append(position)
        width = len(columns.names)
        fitted, parts, names, places = {}, [], [], []
        for method, positions in groups.items():
            own = Columns([columns.names[position] for position in positions])
            fitted[method] = step = method.fit(values[:, positions], own)
            parts.append((np.array(positions), step.transform))
            names += step.features
            places += positions + [width] * (len(step.features) - len(positions))
        order = np.argsort(places, kind="stable")
        used = ByColumn(
            tuple((name, fitted[m].method if m in fitted else m) for name, m in self.methods)
        )
        features = distinct(object_array(names)[order]).tolist()
        return Step(used, features, partial(self._side_by_side, parts, order))

    def _assign(self, columns: Columns) -> list[Normalization]:
        chosen: dict[object, Normalization] = {}
        exact = {REST, *columns.given}
        for name, method in self.methods:
            column = name if name in exact else find_column(name, columns.given)
            if column in chosen:
                raise SimnetError(f"The normalization names column {column!r} twice. Keep one.")
            chosen[column] = method
        unnamed = np.array([name not in chosen for name in columns.names])
        if unnamed.any() and REST not in chosen:
            raise SimnetError(
                f"No normalization is given for {columns.named(unnamed)}. Name every column, or "
                f"give one for {REST!r}, which stands for the rest."
            )
        return [chosen[name if name in chosen else REST] for name in columns.names]

    def _side_by_side(
        self, parts: list[tuple[Ints, Transform]], order: Ints, values: Matrix
    ) -> Matrix:
        pieces = [transform(values[:, positions]) for positions, transform in parts]
        sparse = [piece for piece in pieces if not isinstance(piece, np.ndarray)]
        if len(sparse) == len(pieces):
            return scipy.sparse.hstack(sparse, format="csr")[:, order].sorted_indices()
        return np.hstack([dense(piece, self, 2) for piece in pieces]).take(order, axis=1)


def _quoted(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def _checked(methods: Iterable[Normalization]) -> list[Normalization]:
    listed = list(methods)
    if not listed or not all(isinstance(method, Normalization) for method in listed):
        raise SimnetError(f"Give one or more normalization objects to combine; got {listed!r}.")
    return listed
