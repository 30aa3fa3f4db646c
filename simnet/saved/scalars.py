"""Single values and their collections as JSON. The key ``$`` names a kind that JSON lacks."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

KIND = "$"
Convert = Callable[[Any], Any]

# Each kind's class, how it is spelled as text, and how that is read. A subclass comes first.
_AS_TEXT: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "float": (float, repr, float),
    "not a time": (type(pd.NaT), str, lambda _: pd.NaT),
    "not available": (type(pd.NA), str, lambda _: pd.NA),
    "timestamp": (pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "duration": (dt.timedelta, lambda value: str(pd.Timedelta(value)), pd.Timedelta),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
}
_AS_LIST: dict[str, tuple[type, Callable[[Any], Any], Callable[[list[Any]], Any]]] = {
    "tuple": (tuple, list, tuple),
    "set": (set, lambda items: sorted(items, key=repr), set),
    "frozen set": (frozenset, lambda items: sorted(items, key=repr), frozenset),
    "mapping": (Mapping, lambda pairs: list(map(list, pairs.items())), dict),
    "interval": (pd.Interval, lambda i: [i.left, i.right, i.closed], lambda i: pd.Interval(*i)),
}


def to_json(value: Any, other: Callable[[Any, str], Any], place: str = "") -> Any:
    """Spell a value. ``other`` takes what has no kind here, and its place among the keys."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Series([value]).iloc[0]
    elif isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list):
        return [to_json(item, other, f"{place}/{at}") for at, item in enumerate(value)]
    if isinstance(value, dict) and all(type(key) is str and key != KIND for key in value):
        items = enumerate(value.items())
        return {key: to_json(item, other, f"{place}/{at}") for at, (key, item) in items}
    for kind, (own, spell, _) in _AS_TEXT.items():
        if isinstance(value, own):
            return {KIND: kind, "text": spell(value)}
    for kind, (own, listed, _) in _AS_LIST.items():
        if isinstance(value, own):
            return {KIND: kind, "items": to_json(listed(value), other, place)}
    return other(value, place)


def from_json(value: Any, other: Convert) -> Any:
    """Undo ``to_json``. ``other`` takes the objects whose kind is not one of these."""
    if isinstance(value, list):
        return [from_json(item, other) for item in value]
    if not isinstance(value, dict):
        return value
    if KIND not in value:
        return {key: from_json(item, other) for key, item in value.items()}
    if value[KIND] in _AS_TEXT:
        return _AS_TEXT[value[KIND]][2](str(value["text"]))
    if value[KIND] in _AS_LIST:
        return _AS_LIST[value[KIND]][2](from_json(value["items"], other))
    return other(value)
