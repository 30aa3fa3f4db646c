"""What a user can say about a file, where the file alone does not."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from simnet.core.errors import SimnetError

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "pipe": "|"}


@dataclass(frozen=True)
class Options:
    """The checked options of ``read_table``. None means that the file decides.

    ``header`` is a row number from 1, or 0 for no header. ``names`` are columns that the user
    named, in folded case: the row that holds one is the header.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    gaps: tuple[str, ...] = ()
    sheet: str | int | None = None
    transpose: bool = False
    names: frozenset[str] = frozenset()


def as_list(items: Any) -> list[Any]:
    """Take None, one item or many."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def checked_separator(separator: Any) -> str | None:
    """One character, from itself or its name."""
    text = _SEPARATORS.get(str(separator).lower(), str(separator))
    if separator is not None and not re.fullmatch(r"[\t -!#-/:-@\[-`{-~]", text):
        raise SimnetError(
            "separator must be comma, semicolon, tab, space or one punctuation mark; "
            f"got {separator!r}."
        )
    return None if separator is None else text


def checked_decimal(decimal: Any) -> str | None:
    """A point or a comma, from itself or its name."""
    mark = {".": ".", ",": ",", "point": ".", "comma": ","}.get(str(decimal).lower())
    if decimal is not None and mark is None:
        raise SimnetError(f"decimal must be '.' or ','; got {decimal!r}.")
    return mark


def checked_encoding(encoding: Any) -> str | None:
    """The name of a text encoding."""
    if encoding is None:
        return None
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise SimnetError(
            f"Unknown encoding {encoding!r}. Give a name such as utf-8, cp1251 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name


def checked_header(header: Any) -> int | None:
    """The header's row from 1, or 0 for none."""
    if header is None or isinstance(header, bool):
        return header if header is None else int(header)
    if str(header).lower() == "none":
        return 0
    # 0 is refused: pandas means the first row by it, and others mean no header.
    if not re.fullmatch(r"[1-9]\d{0,8}", str(header)):
        raise SimnetError(
            f"header must be the row of the column names, counting from 1, or 'none'; "
            f"got {header!r}."
        )
    return int(header)
