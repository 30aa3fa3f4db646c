"""What else might shape the graph: the other columns, and the rows' overall size."""

from typing import Any

import numpy as np
import pandas as pd

from simnet.build.normalized import Normalized
from simnet.core.columns import category_codes, free_name
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Floats, Ints
from simnet.study.compare.design import Design

ROW_TOTAL = "row total"
_MOST_BANDS = 10
# A column is categorical, or a key, only if this share of its rows have their value in company.
_IN_COMPANY = 0.8


def score_drivers(
    table: Table,
    design: Design,
    best: Network,
    usual: Network | None,
    missing: str | None,
    has_features: bool,
) -> pd.DataFrame:
    """Score the label, each categorical column, missing values, and bands of the row total."""
    label = str(table.label_name or "label")
    candidates = {label: ("label", design.codes)}
    for name, column in table.attributes.items():
        codes = column_codes(column)
        if name != table.id_name and repeats(codes) and not _renames(codes, design.codes):
            candidates[free_name(str(name), candidates)] = ("column", codes)
    if has_features:
        filled = Normalized.of(table, "none", missing)
        # Filling makes rows with missing values alike.
        incomplete = np.where(filled.missing < len(table.features), filled.missing > 0, -1)
        if repeats(incomplete):
            candidates[free_name("gaps", candidates)] = ("column", incomplete)
        bands = _size_bands(filled, min(len(design.names), _MOST_BANDS))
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


def column_codes(column: "pd.Series[Any]") -> Ints:
    """Number a column's values. Measurements, and cells that hold lists, are no categories."""
    if pd.api.types.is_float_dtype(column) and (column.dropna() % 1 != 0).any():
        return np.full(len(column), -1)
    try:
        return category_codes(column.to_numpy(dtype=object))[0]
    except TypeError:
        return np.full(len(column), -1)


def repeats(codes: Ints) -> bool:
    sizes = np.bincount(codes[codes >= 0])
    return bool(np.count_nonzero(sizes) > 1 and sizes[sizes > 1].sum() >= _IN_COMPANY * sizes.sum())


def pairings(first: Ints, second: Ints) -> int:
    return len(np.unique((first + 1) * (int(second.max()) + 2) + second + 1))


def _renames(codes: Ints, categories: Ints) -> bool:
    return pairings(codes, categories) == len(np.unique(codes)) == len(np.unique(categories))


def _size_bands(rows: Normalized, count: int) -> Ints:
    """Equal bands of the sum of a row's absolute values."""
    values, bands = rows.values, np.full(len(rows.table), -1)
    sizes = np.abs(values) if isinstance(values, np.ndarray) else abs(values)
    totals: Floats = sizes.sum(axis=1)
    # Shares that add up to 1 differ only by rounding, which must not pass for size.
    if np.ptp(totals) > 1e-6 * totals.max():
        cuts = np.quantile(totals, np.arange(1, count) / count)
        bands[rows.present] = np.searchsorted(cuts, totals)
    return bands
