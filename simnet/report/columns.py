"""Names and columns as the page's script reads them: JSON, with long arrays in base64."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.coding import sources
from simnet.core.matrices import as_dense
from simnet.core.network import Network
from simnet.core.types import Array, Floats, Ints
from simnet.export.text import Column
from simnet.plot.canvas import number_texts, shortened
from simnet.plot.coloring import NO_VALUE, CategoryColoring, Coloring, coloring_of
from simnet.plot.scene import node_features

#: The headings under which the page lists a node's columns.
FOUND, SCALES, STATISTICS = "Categories and communities", "Other scales", "Statistics"
COLUMNS, FEATURES = "Columns", "Features"
MOST_COLUMNS, NAME_LENGTH = 300, 80
# The significant digits that are shown of a statistic, of a float32 and of a float64.
_STATISTIC, _SHORT, _FULL = 3, 6, 15
# Past this many rows, a column may be cut to six digits, if that blurs little of its range.
_MANY_ROWS, _BLUR = 10_000, 1e-4


@dataclass(frozen=True)
class RowNames:
    """What a page calls each node: its id, or for a row without one, its number from 1.

    ``numbers`` is None where there are ids. They count as ``file`` does, if that is named.
    """

    ids: Array
    numbers: Ints | None = None
    file: str | None = None

    @classmethod
    def of(cls, network: Network) -> "RowNames":
        table = node_features(network)
        numbered = pd.api.types.infer_dtype(network.ids) == "integer"
        if table is None or table.id_name is not None or not numbered:
            return cls(network.ids)
        ids = network.ids.astype(np.int64)
        if (read := table.provenance) is None or not read.row_numbers:
            return cls(ids, ids + 1)
        return cls(ids, read.numbers(ids), read.name)

    def __getitem__(self, node: int) -> str:
        if self.numbers is None:
            return shortened(self.ids[node], NAME_LENGTH)
        return f"Row {self.numbers[node]}"

    @cached_property
    def _index(self) -> "pd.Index[Any]":
        return pd.Index(self.ids, tupleize_cols=False)

    def find(self, node: Any) -> Any:
        """The position of an id."""
        return self._index.get_loc(node)


def table_columns(network: Network) -> Iterator[dict[str, Any]]:
    """The features as they were measured, and then the other columns."""
    if (table := node_features(network)) is not None:
        first = table.values[:, :MOST_COLUMNS]
        coded = {coding.name: coding for coding in table.codings}
        origins = sources(table.features, table.codings)
        for name in dict.fromkeys(origins[:MOST_COLUMNS]):
            if name in coded:
                own = np.flatnonzero(np.array(origins) == name)
                levels = coded[name].decode(as_dense(table.values[:, own]))
                yield column(FEATURES, CategoryColoring.of(name, np.asarray(levels, dtype=object)))
            else:
                yield measurement(FEATURES, name, as_dense(first[:, [origins.index(name)]])[:, 0])
    for title, cells in network.attributes.items():
        values = cells.to_numpy(dtype=object)
        typed = Column.of(values)
        # A float would lose the last digits of so long a code.
        long = typed.kind == "long" and any(abs(one or 0) > 2**53 for one in typed.values.tolist())
        yield column(COLUMNS, (CategoryColoring.of if long else coloring_of)(str(title), values))


def column_count(network: Network) -> int:
    """How many columns ``table_columns`` would give if there were no limit."""
    table = node_features(network)
    features = [] if table is None else sources(table.features, table.codings)
    return len(set(features)) + network.attributes.shape[1]


def measurement(heading: str, title: str, values: Array) -> dict[str, Any]:
    return column(heading, coloring_of(title, values, measured=True))


def column(heading: str, coloring: Coloring) -> dict[str, Any]:
    """Describe a colouring, with what its legend says of grey."""
    named = {"heading": heading, "title": shortened(coloring.title or "label", NAME_LENGTH)}
    if isinstance(coloring, CategoryColoring):
        return named | {
            "grey": coloring.grey,
            "names": [shortened(name, NAME_LENGTH) for name in coloring.names],
            "colors": coloring.palette(),
            "codes": packed(coloring.codes + 1),
        }
    values = coloring.values
    # A few outliers would leave every other node one colour.
    low, high = np.quantile(values[np.isfinite(values)], [0.02, 0.98], method="nearest").tolist()
    low, high = (low, high) if low < high else (coloring.low, coloring.high)
    bounds = ["≤ " * (low > coloring.low), "≥ " * (high < coloring.high)]
    digits = _STATISTIC if heading == STATISTICS else _digits(values, high - low)
    return named | {
        "grey": NO_VALUE,
        "low": low,
        "high": high,
        "ends": [bound + end for bound, end in zip(bounds, number_texts([low, high]), strict=True)],
        "logarithmic": coloring.logarithmic,
        "digits": digits,
        "values": packed(values if digits == _FULL else narrowed(values)),
    }


def _digits(values: Floats, span: float) -> int:
    """Six digits take half the room, and must do for a large table unless they would mislead."""
    largest = np.abs(values[np.isfinite(values)]).max()
    harmless = largest < 10**_SHORT and largest / 10 ** (_SHORT - 1) <= _BLUR * span
    return _SHORT if len(values) > _MANY_ROWS and harmless else _FULL


def narrowed(values: Floats) -> Array:
    """The values as float32, if that has the range for them."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return values.astype(np.float32) if ((sizes > 1e-30) & (sizes < 1e7)).all() else values


def packed(values: Array) -> list[str]:
    """Name an array's type and give its bytes. Counts take the smallest type."""
    if values.dtype.kind in "iu":
        low, high = int(values.min(initial=0)), int(values.max(initial=0))
        values = values.astype(np.min_scalar_type(high) if low >= 0 and high < 2**32 else float)
    little = values.astype(values.dtype.newbyteorder("<"), copy=False)
    return [values.dtype.name, b64encode(little.tobytes()).decode()]
