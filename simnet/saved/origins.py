"""A network's feature space, saved as method strings and fitted again from the saved table."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.matrices import as_dense
from simnet.core.methods import Family, Method
from simnet.core.network import Origin
from simnet.core.table import Table
from simnet.core.types import Floats, Matrix

if TYPE_CHECKING:
    from simnet.normalization import FittedNormalization

_CHECKED_ROWS = 32


def method_string(method: Method, family: Family[Any]) -> str | None:
    """The string that gives a method back; None for one of the user's own, which has none."""
    try:
        return str(method) if family.parse(str(method)) == method else None
    except SimnetError:
        return None


@dataclass(frozen=True, eq=False)
class SavedSpace:
    """What a file says of a feature space.

    Attributes
    ----------
    normalization, similarity
        The method strings; None for a formula of the user's own.
    missing
        What fills a missing value; None if that was left to the default.
    sizes
        The sum of the absolute values of some evenly spaced normalized rows, as a check.
    """

    normalization: str | None
    similarity: str | None
    missing: str | None
    sizes: list[float]

    @classmethod
    def of(cls, origin: Origin) -> "SavedSpace":
        if isinstance(origin, RefittedOrigin):
            return origin.space
        from simnet.normalization import NORMALIZATIONS
        from simnet.similarity import SIMILARITIES

        fitted: FittedNormalization = origin.fitted  # type: ignore[assignment]
        return cls(
            method_string(fitted.method, NORMALIZATIONS),
            method_string(origin.similarity, SIMILARITIES),
            fitted.chosen_missing,
            _sizes(origin.values).tolist(),
        )


class RefittedOrigin(Origin):
    """An Origin that is fitted when it is first used, since most uses of a network need none."""

    def __init__(self, space: SavedSpace, table: Table) -> None:
        vars(self).update(space=space, _table=table)

    space: SavedSpace
    _table: Table

    def __getattr__(self, name: str) -> Any:
        if name not in Origin.__dataclass_fields__:
            raise AttributeError(name)
        return getattr(self._origin, name)

    @cached_property
    def _origin(self) -> Origin | None:
        from simnet.build.normalized import Normalized
        from simnet.similarity import SIMILARITIES

        space = self.space
        if space.normalization is None or space.similarity is None:
            raise SimnetError(
                "This network was built with a formula of your own, which a saved file does not "
                "hold. To place new rows, build it again from its table, network.source."
            )
        rows = Normalized.of(self._table, space.normalization, space.missing)
        sizes = _sizes(rows.values)
        if len(sizes) != len(space.sizes) or not np.allclose(sizes, space.sizes, 1e-6, 0):
            logging.getLogger("simnet").warning(
                "%s now gives the saved table other values than it did when the file was written. "
                "New rows are placed by the present ones; the edges are as they were saved.",
                space.normalization,
            )
        return rows.origin(SIMILARITIES.parse(space.similarity))

    def __repr__(self) -> str:
        return f"<Origin: {self.space.normalization}, {self.space.similarity}>"


def _sizes(values: Matrix) -> Floats:
    rows = as_dense(values[:: 1 + values.shape[0] // _CHECKED_ROWS])
    return np.asarray(np.abs(rows).sum(axis=1))
