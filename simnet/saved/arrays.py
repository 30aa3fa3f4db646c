"""Arrays, sparse matrices, edges and frames, each as one Parquet member and its description."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array, diags_array

from simnet.core.columns import distinct, object_array
from simnet.core.network import Network
from simnet.core.types import Array, Sparse
from simnet.saved.archive import ArchiveReader, ArchiveWriter, require_room
from simnet.saved.scalars import KIND, from_json, to_json

Entry = dict[str, Any]

# The only names of types that are ever handed to pandas. A time zone is no path.
_NATIVE = re.compile(
    r"bool|boolean|(u?int|U?Int)(8|16|32|64)|[fF]loat(32|64)|str|string"
    r"|datetime64\[(s|ms|us|ns)(, (?!dateutil)[A-Za-z][\w/+:-]*)?\]"
)
_DURATION = re.compile(r"timedelta64\[(s|ms|us|ns)\]")
_ARROW_TYPES = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


class ArrayWriter:
    """Adds members to an archive. ``as_text`` collects the types of the cells that have no kind."""

    def __init__(self, archive: ArchiveWriter) -> None:
        self._archive = archive
        self.as_text: set[str] = set()

    def array(self, values: Array, place: str) -> Entry:
        flat = values.ravel()
        column, entry = self._column(
            pd.Series(flat, dtype=object if flat.dtype.kind in "OU" else None, copy=False)
        )
        file = self._archive.add_table(place, {"value": column})
        return {KIND: "array", "file": file, "shape": list(values.shape), **entry}

    def sparse(self, matrix: Sparse, place: str) -> Entry:
        cells = matrix.tocoo(copy=False)
        columns = {"row": cells.row, "column": cells.col, "value": cells.data}
        file = self._archive.add_table(place, columns, ["row", "column"])
        return {KIND: "sparse", "file": file, "shape": list(matrix.shape)}

    def edges(self, network: Network, place: str) -> Entry:
        columns = dict(zip(["source", "target", "weight"], network.edges(), strict=True))
        file = self._archive.add_table(place, columns, ["source", "target"])
        return {KIND: "edges", "file": file, "shape": list(network.adjacency.shape)}

    def frame(self, frame: pd.DataFrame, place: str) -> Entry:
        index = frame.index
        counts = index.equals(pd.RangeIndex(len(index))) and isinstance(index, pd.RangeIndex)
        levels = [] if counts else list(map(index.get_level_values, range(index.nlevels)))
        named = [*((level.name, level.to_series()) for level in levels), *frame.items()]
        titles = distinct(object_array(ascii(str(name))[1:-1] for name, _ in named))
        stored = [self._column(values) for _, values in named]
        columns = {title: column for title, (column, _) in zip(titles, stored, strict=True)}
        return {
            KIND: "frame",
            "file": self._archive.add_table(place, columns) if columns else None,
            "rows": len(frame),
            "index": self._cells(list(index.names)),
            "titles": self._listed(frame.columns),
            "columns": [entry for _, entry in stored],
        }

    def _listed(self, index: "pd.Index[Any]") -> Entry:
        kind = str(index.dtype) if _NATIVE.fullmatch(str(index.dtype)) else "object"
        return {"items": self._cells(index.tolist()), "type": kind, "name": self._cells(index.name)}

    def _column(self, values: "pd.Series[Any]") -> tuple[Any, Entry]:
        if isinstance(values.dtype, pd.CategoricalDtype):
            levels = {"levels": self._listed(values.cat.categories), "ordered": values.cat.ordered}
            return pa.array(values.cat.codes.to_numpy()), {"type": "category", **levels}
        name = str(values.dtype)
        with suppress(UnicodeError, OverflowError):  # Half a character, or a very long integer.
            if _NATIVE.fullmatch(name):
                # Among NumPy's floats, NaN is a value. Looking for it would only take time.
                return pa.array(values, from_pandas=not name.startswith("float")), {"type": name}
            items = values.to_numpy(dtype=object)
            kinds = set(map(type, items)) - {type(None)} or {str}
            if name == "object" and len(kinds) == 1 and (arrow := _ARROW_TYPES.get(kinds.pop())):
                return pa.array(items, arrow), {"type": name}
        texts = [json.dumps(self._cells(item)) for item in values.to_numpy(dtype=object)]
        known = _NATIVE.fullmatch(name) or _DURATION.fullmatch(name)
        return pa.array(texts, pa.large_string()), {
            "type": name if known else "object",
            "json": True,
        }

    def _cells(self, value: Any) -> Any:
        return to_json(value, self.unknown)

    def unknown(self, value: Any, place: str) -> Any:
        """What stands for a value of a type that the format lacks."""
        if isinstance(value, np.ndarray):
            return self._cells(value.tolist())
        self.as_text.add(type(value).__name__)
        return str(value)


def _array(entry: Entry, archive: ArchiveReader) -> Array:
    (column,) = archive.table(entry["file"])
    return np.array(_series(column, entry)).reshape(entry["shape"])


def _sparse(entry: Entry, archive: ArchiveReader) -> Sparse:
    rows, columns, values = (column.to_numpy() for column in archive.table(entry["file"]))
    height, width = entry["shape"]
    require_room(16 * abs(height), entry["file"])
    if rows.dtype.kind != "i" or columns.dtype.kind != "i" or values.dtype != np.float64:
        raise ValueError(f"{entry['file']} has columns of the wrong types")
    if len(rows) and not min(rows.min(), columns.min()) >= 0:
        raise ValueError(f"{entry['file']} has a negative position")
    if len(rows) and (rows.max() >= height or columns.max() >= width):
        raise ValueError(f"{entry['file']} has a position past the end")
    if entry[KIND] == "edges" and (rows > columns).any():
        raise ValueError(f"{entry['file']} lists an edge from its later node")
    narrow: Any = np.int32 if max(height, width, 2 * len(rows)) < 2**31 else np.int64
    ends = rows.astype(narrow, copy=False), columns.astype(narrow, copy=False)
    return csr_array((values, ends), (height, width))


def _edges(entry: Entry, archive: ArchiveReader) -> Sparse:
    upper = _sparse(entry, archive)
    if not (np.isfinite(upper.data) & (upper.data > 0)).all():
        raise ValueError("an edge's weight is not a positive number")
    loops = upper.diagonal()
    lower = upper.T - diags_array(loops) if loops.any() else upper.T
    return csr_array(upper + lower)


def _frame(entry: Entry, archive: ArchiveReader) -> pd.DataFrame:
    stored = [] if entry["file"] is None else archive.table(entry["file"])
    columns = [_series(*pair) for pair in zip(stored, entry["columns"], strict=True)]
    titles, names = _index(entry["titles"]), _cells(entry["index"])
    levels = list(map(_as_index, columns[: len(columns) - len(titles)]))
    index: pd.Index[Any] = pd.RangeIndex(entry["rows"])
    if any(len(column) != len(index) for column in columns):
        raise ValueError(f"{entry['file']} has another number of rows")
    frame = pd.DataFrame(dict(enumerate(columns[len(levels) :])), index)
    if levels:
        index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else levels[0]
    frame.index, frame.columns = index.set_names(names), titles
    return frame


def _index(entry: Entry) -> "pd.Index[Any]":
    items = _as_type(pd.Series(object_array(_cells(entry["items"])), dtype=object), entry["type"])
    return _as_index(items).set_names([_cells(entry["name"])])


def _as_index(values: Any) -> "pd.Index[Any]":
    index: pd.Index[Any] = pd.Index(values, dtype=values.dtype, tupleize_cols=False)
    return index


def _series(column: Any, entry: Entry) -> "pd.Series[Any]":
    if entry["type"] == "category":
        levels = _index(entry["levels"])
        if pd.api.types.infer_dtype(levels) == "interval":
            levels = pd.Index(levels.tolist())
        return pd.Series(pd.Categorical.from_codes(column.to_numpy(), levels, entry["ordered"]))
    if entry.get("json"):
        items = object_array(_cells(json.loads(text)) for text in column.to_pylist())
        return _as_type(pd.Series(items, dtype=object), entry["type"])
    if entry["type"] == "object":
        return pd.Series(object_array(column.to_pylist()), dtype=object)
    return _as_type(column.to_pandas(integer_object_nulls=True), entry["type"])


def _as_type(values: "pd.Series[Any]", name: Any) -> "pd.Series[Any]":
    if not (name == "object" or _NATIVE.fullmatch(name) or _DURATION.fullmatch(name)):
        raise ValueError(f"the type {name!r} is unknown")
    if str(values.dtype) == name:
        return values
    # Before pandas 3, text has no type of its own, and a missing value would be spelled out.
    typed: pd.Series[Any] = values.astype(name)
    return typed.where(values.notna()) if name == "str" else typed


def _cells(value: Any) -> Any:
    return from_json(value, _refuse_kind)


def _refuse_kind(entry: Entry) -> None:
    raise ValueError(f"a cell has the unknown kind {entry[KIND]!r}")


READERS: dict[str, Callable[[Entry, ArchiveReader], Any]] = {
    "array": _array,
    "sparse": _sparse,
    "edges": _edges,
    "frame": _frame,
}
