"""Replicates that a column or the ids show, though the user has not named them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.study.compare.design import Design
from simnet.study.compare.drivers import column_codes, pairings, repeats

# A key's sets of replicates are many: on average, at least this many to a category.
_SETS_PER_CATEGORY, _FEWEST_SETS = 2, 6
# A subject's name and a replicate's, as in 309_1, m12-b or liverA_rep2.
_STEM = r"(?i)^(.*[0-9].*(?=[_.\-](?:[a-z]*[0-9]{1,3}|[a-z])$)|.+(?=[_.\- ]rep[a-z]*[0-9]{1,3}$))"


class ReplicateKey(NamedTuple):
    """Something that divides the rows into many small sets, each inside one category."""

    #: The column's name; None for the stems of ids such as ``309_1``.
    column: str | None
    sets: int
    #: A number for each row, and -1 where the key has no value.
    codes: Ints

    def __str__(self) -> str:
        return "the first part of the ids" if self.column is None else f"the column {self.column!r}"


def replicate_key(table: Table, design: Design) -> ReplicateKey | None:
    """Find the coarsest key, if it is coarser than the units that were given."""
    found, units = [], design.n_units
    for name, every in _possible_keys(table):
        known = design.labelled & (every >= 0)
        codes, categories = every[known], design.codes[known]
        if 2 * len(codes) <= np.count_nonzero(design.labelled) or not repeats(codes):
            continue
        sets = len(np.unique(codes))
        many = sets >= max(_SETS_PER_CATEGORY * len(design.names), _FEWEST_SETS)
        if many and sets < units and pairings(codes, categories) == sets:
            found.append(ReplicateKey(name, sets, every))
    return min(found, key=lambda key: key.sets, default=None)


def _possible_keys(table: Table) -> Iterator[tuple[str | None, Ints]]:
    for name, column in table.attributes.items():
        yield str(name), column_codes(column)
    if isinstance(table.values, np.ndarray):
        # A subject's number that was read as a feature: whole, and each value in one run of rows.
        values = table.values
        runs = np.count_nonzero(values[1:] != values[:-1], axis=0) + 1
        few = np.flatnonzero(2 * runs <= len(table))
        ordered = np.sort(values[:, few], axis=0)
        levels = np.count_nonzero(ordered[1:] != ordered[:-1], axis=0) + 1
        whole = (ordered == ordered.round()).all(axis=0)
        for position in few[(levels == runs[few]) & (levels >= _FEWEST_SETS) & whole]:
            yield table.features[position], pd.factorize(values[:, position])[0]
    if table.id_name is not None:
        yield table.id_name, pd.factorize(table.ids)[0]
        if pd.api.types.infer_dtype(table.ids) == "string":
            stems = pd.Series(table.ids).astype(str).str.extract(_STEM)[0]
            yield None, column_codes(stems)
