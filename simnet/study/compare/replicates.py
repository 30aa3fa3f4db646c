"""Signs that rows are replicates, which would make any study look too good."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.study.compare.design import Design, copies
from simnet.study.compare.drivers import column_codes, pairings, repeats

# A key's sets of replicates are many: on average, at least this many to a category.
_SETS_PER_CATEGORY, _FEWEST_SETS = 2, 6
# Rows come in runs if consecutive ones are joined this often, and this far above chance.
_RUN_SHARE, _RUN_EXCESS = 0.5, 3
_LEAST_CONSECUTIVE = 30


class ReplicateKey(NamedTuple):
    """Something that divides the rows into many small sets, each inside one category."""

    #: The column's name; None for the stems of ids such as ``309_1``.
    column: str | None
    sets: int


def replicate_key(table: Table, design: Design) -> ReplicateKey | None:
    """Find the coarsest key, if it is coarser than the units that were given."""
    found, units = [], np.count_nonzero(design.kinds >= 0)
    for name, codes in _possible_keys(table):
        known = design.labelled & (codes >= 0)
        codes, categories = codes[known], design.codes[known]
        if 2 * len(codes) <= np.count_nonzero(design.labelled) or not repeats(codes):
            continue
        sets = len(np.unique(codes))
        many = sets >= max(_SETS_PER_CATEGORY * len(design.names), _FEWEST_SETS)
        if many and sets < units and pairings(codes, categories) == sets:
            found.append(ReplicateKey(name, sets))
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
            stems = (
                pd.Series(table.ids)
                .astype(str)
                .str.extract(r"^(.*[0-9].*)[_.\-][A-Za-z]*[0-9]{1,3}$")[0]
            )
            yield None, column_codes(stems)


def in_runs(network: Network, design: Design) -> bool:
    """Replicates without a key still show, as rows that are most like the next one in the table."""
    follows = (design.classes[1:] == design.classes[:-1]) & design.labelled[1:]
    if design.replicates is not None or np.count_nonzero(follows) < _LEAST_CONSECUTIVE:
        return False
    codes, (links, sources) = design.codes, design.links(network.adjacency)
    alike = np.bincount(sources, codes[sources] == codes[links.indices], len(codes))
    expected = (alike / np.maximum(copies(design.classes) - 1, 1))[1:][follows].mean()
    joined = np.mean(links.diagonal(1)[follows] > 0)
    return bool(joined > max(_RUN_SHARE, _RUN_EXCESS * expected))
