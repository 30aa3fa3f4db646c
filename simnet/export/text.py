"""Node attributes as typed text that Gephi, Cytoscape and networkx all read back."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import orjson
import pandas as pd

from simnet.core.columns import object_array
from simnet.core.libraries import plain
from simnet.core.types import Array

ColumnType = Literal["boolean", "long", "double", "string"]

# No XML file may hold these. A control character becomes its picture, as in ␋.
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_FINITE = {"nan": "", "inf": "Infinity", "-inf": "-Infinity"}


def legible(text: str) -> str:
    """Replace the characters that would make Gephi refuse the whole file."""
    if text.isprintable():
        return text
    return _ILLEGAL.sub(lambda bad: chr(0x2400 + ord(bad[0])) if bad[0] < " " else "\ufffd", text)


def float_texts(values: Array) -> list[str]:
    """Write the shortest text that gives each float64 back; NaN gets none.

    orjson does for a whole array what ``repr`` does for one number, and it needs no compiling.
    """
    values = np.ascontiguousarray(values, dtype=np.float64)
    joined = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode()
    texts = joined.split(",") if joined else []
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        texts[index] = _NOT_FINITE[str(values[index])]
    return texts


@dataclass(frozen=True)
class Column:
    """A value for each node, and the one type, in GEXF's and GraphML's name, that holds them."""

    values: Array
    kind: ColumnType

    @classmethod
    def of(cls, values: "Array | pd.Series[Any]") -> "Column":
        """Find the type. What mixes kinds, or would lose digits as a number, is text."""
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "if":
            return cls(np.asarray(values), "long" if values.dtype.kind == "i" else "double")
        items = plain(values)
        types = set(map(type, items)) - {type(None)}
        largest = max((abs(item) for item in items if type(item) is int), default=0)
        if types == {bool}:
            kind: ColumnType = "boolean"
        elif types == {int} and largest < 2**63:
            kind = "long"
        elif float in types and types <= {int, float} and largest <= 2**53:
            return cls(np.array(items, dtype=np.float64), "double")
        else:
            kind = "string"
        return cls(object_array(items), kind)

    def categories(self) -> Array:
        """The values, with their text in place of any that cannot be hashed, such as lists."""
        if self.kind != "string":
            return self.values
        return object_array(v if pd.api.types.is_hashable(v) else str(v) for v in self.values)

    def texts(self, rows: slice, escape: Callable[[str], str]) -> list[str]:
        """Write some rows, with "" for a missing value. ``escape`` makes free text safe."""
        if self.kind == "double":
            return float_texts(self.values[rows])
        items = self.values[rows].tolist()
        if self.kind == "boolean":
            return [{None: "", True: "true", False: "false"}[item] for item in items]
        texts = ["" if item is None else str(item) for item in items]
        if self.kind == "long":
            return texts
        escaped = {text: escape(legible(text)) for text in set(texts)}
        return list(map(escaped.__getitem__, texts))


_XML_SPECIAL = re.compile('[&<>"\t\n\r\x7f-\x9f\u2028]')
_XML_NAMES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def xml_text(text: str) -> str:
    """Escape legible text, with the tabs and line ends that a parser would otherwise change."""
    return _XML_SPECIAL.sub(_xml_reference, text)


def _xml_reference(match: re.Match[str]) -> str:
    return _XML_NAMES.get(match[0]) or f"&#{ord(match[0])};"


def wrapped(before: str, texts: list[str], after: str) -> list[str]:
    """Put markup around each text, and leave a missing value out altogether."""
    return [text and f"{before}{text}{after}" for text in texts]
