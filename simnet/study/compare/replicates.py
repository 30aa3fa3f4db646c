"""Replicates that a column or the ids show, though the user has not named them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.study.compare.design import Design
from simnet.study.compare.drivers import column_codes, pairings, repeats
from simnet.study.compare.runs import marks_replicates

# A key's sets of replicates are many: on average, at least this many to a category.
_SETS_PER_CATEGORY, _FEWEST_SETS = 2, 6
_SCREENED_ROWS = 500
# A subject's name and a replicate's, as in 309_1, m12-b, M3r2 or liverA_rep2.
_REPLICATE = r"(?:[a-z]*[0-9]{1,3}|[a-z])$"
_STEM = (
    rf"(?i)^(.*[0-9].*(?=[_.\- ]{_REPLICATE})|.*[0-9](?=[a-z])(?={_REPLICATE})"
    r"|.+(?=[_.\- ]rep[a-z]*[0-9]{1,3}$))"
)


class ReplicateKey(NamedTuple):
    """Something that divides the rows into many small sets, each inside one category."""

    #: The column's name; None for the stems of ids such as ``309_1``.
    column: str | None
    sets: int
    #: A number for each row, and -1 where the key has no value.
    codes: Ints

    def __str__(self) -> str:
        return "the first part of the ids" if self.column is None else f"the column {self.column!r}"


def replicate_key(table: Table, design: Design, missing: str | None) -> ReplicateKey | None:
    """Find the coarsest key, if it is coarser than the units that were given."""
    found, units = [], design.n_units
    for name, every in _possible_keys(table, design):
        known = design.labelled & (every >= 0)
        codes, categories = every[known], design.codes[known]
        if 2 * len(codes) <= np.count_nonzero(design.labelled) or not repeats(codes):
            continue
        sets = len(np.unique(codes))
        many = sets >= max(_SETS_PER_CATEGORY * len(design.names), _FEWEST_SETS)
        if many and sets < units and pairings(codes, categories) == sets:
            found.append(ReplicateKey(name, sets, every))
    # A feature may be a measurement that parts the categories. If several do, they all are.
    doubtful = [k.column for k in found if k.column in table.features and _is_scattered(k.codes)]
    if len(doubtful) == 1 and marks_replicates(table, str(doubtful[0]), design, missing):
        doubtful = []
    found = [key for key in found if key.column not in doubtful]
    return min(found, key=lambda key: key.sets, default=None)


def _is_scattered(codes: Ints) -> bool:
    """Whether some value's rows are not all in one run."""
    return bool(np.count_nonzero(np.diff(codes)) > codes.max())


def _possible_keys(table: Table, design: Design) -> Iterator[tuple[str | None, Ints]]:
    for name, column in table.attributes.items():
        yield str(name), column_codes(column)
    if isinstance(table.values, np.ndarray):
        # A subject's number that was read as a feature. A few rows rule most columns out.
        rows = np.flatnonzero(design.labelled)
        rows = rows[:: 1 + len(rows) // _SCREENED_ROWS]
        values = table.values
        whole = np.flatnonzero((values[rows] % 1 == 0).all(axis=0))
        some = values[np.ix_(rows, whole)]
        order = np.argsort(some, axis=0)
        equal = np.diff(np.take_along_axis(some, order, axis=0), axis=0) == 0
        mixed = (equal & (np.diff(design.codes[rows][order], axis=0) != 0)).any(axis=0)
        for position in whole[~mixed]:
            yield table.features[position], pd.factorize(values[:, position])[0]
    if table.id_name is not None:
        yield table.id_name, pd.factorize(table.ids)[0]
        if pd.api.types.infer_dtype(table.ids) == "string":
            stems = pd.Series(table.ids).astype(str).str.extract(_STEM)[0]
            yield None, column_codes(stems)
