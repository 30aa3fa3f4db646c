"""What else might shape the graph: other columns, the rows' overall size, and replicates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from simnet.core.columns import category_codes, free_name
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Array, Ints
from simnet.study.comparison.design import Design

ROW_TOTAL = "row total"
_MOST_BANDS = 10
# A column is categorical, or a key, only if this share of its rows have their value in company.
_IN_COMPANY = 0.8
# A key's groups are many: on average, at least this many to a category.
_GROUPS_PER_CATEGORY = 2


class ReplicateKey(NamedTuple):
    """Something that divides the rows into many small groups, each inside one category."""

    #: The column's name; None for the stems of ids such as ``309_1``.
    column: str | None
    groups: int


def score_drivers(
    table: Table, design: Design, best: Network, usual: Network | None
) -> pd.DataFrame:
    """Score the label, each categorical column and bands of the row total, all as categories."""
    label = str(table.label_name or "label")
    candidates = {label: ("label", design.codes)}
    for name, column in table.attributes.items():
        codes = _codes(column)
        if _repeats(codes) and not _renames(codes, design.codes):
            candidates[free_name(str(name), candidates)] = ("column", codes)
    bands = _size_bands(table, min(len(design.names), _MOST_BANDS))
    candidates[free_name(ROW_TOTAL, candidates)] = (ROW_TOTAL, bands)
    rows = {
        name: {
            "kind": kind,
            "levels": len(np.unique(codes[codes >= 0])),
            "separation": design.separation(best.adjacency, codes),
            "usual": np.nan if usual is None else design.separation(usual.adjacency, codes),
        }
        for name, (kind, codes) in candidates.items()
    }
    drivers = pd.DataFrame.from_dict(rows, orient="index").dropna(subset="separation")
    drivers["beats_label"] = drivers["separation"] > drivers["separation"].iloc[0] + 1e-12
    return drivers.sort_values("separation", ascending=False, kind="stable").rename_axis("driver")


def replicate_key(table: Table, design: Design) -> ReplicateKey | None:
    """Find the coarsest key. Columns come before the ids."""
    found = []
    for name, codes in _possible_keys(table):
        known = design.labelled & (codes >= 0)
        codes, categories = codes[known], design.codes[known]
        if 2 * len(codes) <= np.count_nonzero(design.labelled) or not _repeats(codes):
            continue
        groups = len(np.unique(codes))
        many = groups >= max(_GROUPS_PER_CATEGORY * len(design.names), 6)
        if many and _pairings(codes, categories) == groups:
            found.append(ReplicateKey(name, groups))
    return min(found, key=lambda key: key.groups, default=None)


def _possible_keys(table: Table) -> Iterator[tuple[str | None, Ints]]:
    for name, column in table.attributes.items():
        yield str(name), _codes(column)
    if isinstance(table.values, np.ndarray):
        # A subject's number that was read as a feature: whole, and each value in one run of rows.
        values = table.values
        runs = np.count_nonzero(values[1:] != values[:-1], axis=0) + 1
        for position in np.flatnonzero(2 * runs <= len(table)):
            codes, levels = pd.factorize(values[:, position])
            if len(levels) == runs[position] and np.all(levels == np.round(levels)):
                yield table.features[position], codes
    if table.id_name is not None:
        yield table.id_name, pd.factorize(table.ids)[0]
        if pd.api.types.infer_dtype(table.ids) == "string":
            stems = pd.Series(table.ids).str.extract(r"^(.*[0-9].*)[_.\-][A-Za-z]*[0-9]{1,3}$")[0]
            yield None, _codes(stems)


def _codes(column: "pd.Series[object]") -> Ints:
    """Number a column's values. Measurements, and cells that hold lists, are no categories."""
    if pd.api.types.is_float_dtype(column) and (column.dropna() % 1 != 0).any():
        return np.full(len(column), -1)
    try:
        return category_codes(column.to_numpy(dtype=object))[0]
    except TypeError:
        return np.full(len(column), -1)


def _repeats(codes: Ints) -> bool:
    sizes = np.bincount(codes[codes >= 0])
    return np.count_nonzero(sizes) > 1 and bool(sizes[sizes > 1].sum() >= _IN_COMPANY * sizes.sum())


def _pairings(first: Ints, second: Ints) -> int:
    return len(np.unique((first + 1) * (int(second.max()) + 2) + second + 1))


def _renames(codes: Ints, categories: Ints) -> bool:
    return _pairings(codes, categories) == len(np.unique(codes)) == len(np.unique(categories))


def _size_bands(table: Table, count: int) -> Ints:
    """Equal bands of the sum of a row's absolute values, with each gap at its column's median."""
    values = table.values
    if isinstance(values, np.ndarray):
        frame = pd.DataFrame(values)
        frame = frame.fillna(frame.median()) if table.gaps.any() else frame
        totals: Array = frame.abs().sum(axis=1).to_numpy()
    else:
        sizes = abs(values)
        np.nan_to_num(sizes.data, copy=False)
        totals = sizes.sum(axis=1)
    present = table.gaps < len(table.features)
    # Shares that add up to 1 differ only by rounding, which must not pass for size.
    if np.ptp(totals[present]) <= 1e-6 * totals.max():
        return np.full(len(table), -1)
    cuts = np.quantile(totals[present], np.arange(1, count) / count)
    return np.where(present, np.searchsorted(cuts, totals), -1)
