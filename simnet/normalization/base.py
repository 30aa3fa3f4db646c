"""What a normalization is, and what fitting one leaves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from simnet.core.coding import Coding
from simnet.core.columns import find_column
from simnet.core.errors import SimnetError, listing
from simnet.core.matrices import stored
from simnet.core.methods import Method
from simnet.core.types import Array, Ints, Matrix
from simnet.normalization.cells import CellFormula, cells_per_column, dense, map_cells

Transform = Callable[[Matrix], Matrix]


@dataclass(frozen=True)
class Columns:
    """Every column that the user gave, the positions of those left out, and any coded text.

    ``categories`` has each fitted row's code, for a step that learns from labels.
    """

    given: list[str]
    left_out: tuple[int, ...] = ()
    codings: tuple[Coding, ...] = ()
    categories: Ints | None = field(default=None, compare=False)

    @cached_property
    def kept(self) -> Array:
        """The positions of the columns that are normalized."""
        return np.delete(np.arange(len(self.given)), self.left_out)

    @cached_property
    def names(self) -> list[str]:
        """The names of the columns that are normalized."""
        return [self.given[position] for position in self.kept] if self.left_out else self.given

    def renamed(self, names: list[str]) -> "Columns":
        """Some of these columns, or what a step has made of them."""
        return self if names == self.names else Columns(names, (), self.codings, self.categories)

    def find(self, name: str) -> list[str]:
        """The column of that name, or all those of a coded column's levels."""
        coded = {coding.name: coding.features for coding in self.codings}
        found = str(find_column(name, dict.fromkeys([*self.given, *coded])))
        return coded.get(found, [found])

    def named(self, mask: Array) -> str:
        """Name some of the normalized columns, for a message."""
        chosen = [repr(self.names[position]) for position in np.flatnonzero(mask)]
        return f"column{'s' * (len(chosen) > 1)} {listing(chosen)}"


@dataclass(frozen=True)
class Step:
    """A fitted method: its parameters as used, the names of its output, and its function."""

    method: "Normalization"
    features: list[str]
    transform: Transform


@dataclass(frozen=True)
class Normalization(Method):
    """A way to put features on comparable scales.

    A subclass defines ``formula``, or ``fit`` if its result is not a formula over blocks of rows.

    Examples
    --------
    >>> from simnet.normalization import NORMALIZATIONS, Normalization
    >>> isinstance(NORMALIZATIONS.parse("total+spn"), Normalization)
    True
    """

    #: Whether zeros stay zero, so that a sparse table stays sparse.
    keeps_zeros: ClassVar[bool] = False
    #: Whether it leaves the features' scales alone, and so may see the levels of a category too.
    keeps_scales: ClassVar[bool] = False
    #: Whether its formula measures nothing and keeps zeros, so that it can be joined to the next.
    is_fixed: ClassVar[bool] = False
    #: How many columns each column becomes.
    copies: ClassVar[int] = 1
    #: What to do when a result is too large for a float.
    overflow_advice: ClassVar[str] = "Look for extreme values there, or choose log or rank."

    @property
    def learns(self) -> bool:
        """Whether it is fitted to the rows' labels, as well as to their values."""
        return False

    def formula(self, values: Matrix, columns: Columns) -> CellFormula:
        """Measure a table without missing values, and return a picklable function of its cells."""
        raise NotImplementedError

    def output_features(self, names: list[str]) -> list[str]:
        """Name the columns of the result."""
        return names

    def fit(self, values: Matrix, columns: Columns) -> Step:
        """Fit to a table without missing values."""
        formula = self.formula(self._storage(values), columns)
        features = self.output_features(columns.names)
        return Step(self, features, partial(self._transform, formula, Columns(features)))

    def _storage(self, values: Matrix) -> Matrix:
        return values if self.keeps_zeros else dense(values, self, self.copies)

    def _transform(self, formula: CellFormula, output: Columns, values: Matrix) -> Matrix:
        with np.errstate(all="ignore"):
            result = map_cells(self._storage(values), formula, self.copies)
            suspect = not np.isfinite(stored(result).sum())
        if suspect and (failed := cells_per_column(result, ~np.isfinite(stored(result)))).any():
            raise SimnetError(f"{self} overflows in {output.named(failed)}. {self.overflow_advice}")
        return result
