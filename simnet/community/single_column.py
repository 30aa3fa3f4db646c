"""Whether one column alone reproduces a partition, as a coding error or a mix of units does."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from simnet.community.markers import find_markers
from simnet.core.coding import sources
from simnet.core.matrices import as_dense
from simnet.core.partition import Partition
from simnet.core.table import Table
from simnet.core.types import Floats, Ints
from simnet.evaluation import adjusted_rand_index

_LEAST_ARI = 0.85
# The search is among this many rows, evenly spaced, and this many of the strongest markers.
_MOST_ROWS, _MOST_COLUMNS = 5000, 30


def single_column(table: Table, partition: Partition) -> list[str]:
    """A sentence that names the column whose ranges or levels are the communities, or one."""
    rows = np.flatnonzero(partition.sizes[partition.membership] > 1)
    columns = dict(zip(table.features, sources(table.features, table.codings), strict=True))
    if partition.n_groups < 2 or len(set(columns.values())) < 2:
        return []
    aside = ", lone rows aside" * (len(rows) < len(table))
    rows = rows[:: 1 + len(rows) // (_MOST_ROWS + 1)]
    table, membership = table[rows], partition.membership[rows]
    marks = find_markers(table, membership).assign(size=lambda found: found["effect"].abs())
    marks["column"] = marks["feature"].map(columns)
    names = marks.groupby("column")["size"].sum().nlargest(_MOST_COLUMNS).index
    if whole := _reproduced(table, membership, names, f"the division{aside}"):
        return whole
    # A column that parts a community from all the rest has an effect near 1.
    for number, own in marks[marks["size"] >= _LEAST_ARI].groupby("community"):
        sides = (membership == number).astype(int)
        if part := _reproduced(table, sides, own["column"].unique(), f"community {number}{aside}"):
            return part
    return []


def _reproduced(table: Table, membership: Ints, names: Iterable[str], what: str) -> list[str]:
    found = []
    for name in names:
        column = _as_numbers(table, name, membership)
        known = ~np.isnan(column)
        if 2 * known.sum() > len(known) and np.ptp(membership[known]):
            cuts = _cuts(column[known], membership[known])
            ari = adjusted_rand_index(np.searchsorted(cuts, column[known]), membership[known])
            found.append((ari, name, cuts, known.all()))
    found = sorted((one for one in found if one[0] >= _LEAST_ARI), key=lambda one: -one[0])
    if not found:
        return []
    ari, name, cuts, whole = found[0]
    is_text = any(coding.name == name for coding in table.codings)
    where = f", cut at {cuts[0]:.4g}," if len(cuts) == 1 and not is_text else ""
    among = "" if whole else " where it has a value"
    likewise = f", as {'does 1 other' if len(found) == 2 else 'do others'}" * (len(found) > 1)
    return [f"The column {name!r} alone{where} reproduces {what}{among} (ARI {ari:.2f}){likewise}."]


def _as_numbers(table: Table, name: str, membership: Ints) -> Floats:
    """A column's values. Levels that have no order take the number of their commonest community."""
    features = next((one.features for one in table.codings if one.name == name), [name])
    values = as_dense(table.values[:, np.flatnonzero(np.isin(table.features, features))])
    if features == [name]:
        return values.ravel()
    commonest = pd.DataFrame(values > 0).groupby(membership).sum().idxmax().to_numpy()
    return np.where((values > 0).any(axis=1), commonest[(values > 0).argmax(axis=1)], np.nan)


def _cuts(column: Floats, membership: Ints) -> Floats:
    """Line the communities up by their medians, and cut where the fewest rows are misplaced."""
    parts = [np.sort(column[membership == number]) for number in np.unique(membership)]
    cuts = []
    for lower, upper in pairwise(sorted(parts, key=np.median)):
        values = np.union1d(lower, upper)
        middles = np.append(values[:-1] / 2 + values[1:] / 2, values[-1])
        misplaced = np.searchsorted(upper, middles) - np.searchsorted(lower, middles, "right")
        cuts.append(middles[misplaced.argmin()])
    return np.sort(cuts)
