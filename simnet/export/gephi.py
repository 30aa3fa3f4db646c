"""What desktop Gephi's importers would misread, and how a file keeps them from it."""

import re
from collections.abc import Iterable

import numpy as np

from simnet.core.errors import SimnetError
from simnet.export.text import Column

# Gephi turns INF inside any text into Infinity, takes the text null for a missing value, and reads
# times from a spreadsheet's text column that is titled like one. An invisible word joiner after
# the first letter prevents each. One that is there already gets a second, so all can be undone.
_JOINER = "\u2060"
_NULL = "^(?i:n(?=\u2060*ull$))"
INF_OR_NULL, NULL = re.compile(f"I(?=\u2060*NF)|{_NULL}"), re.compile(_NULL)
TIME_TITLE = re.compile("(?i)i(?=\u2060*nterval)|t(?=\u2060*imestamp)")

#: The spreadsheet importer gives a column the first type that fits this many rows.
TYPED_ROWS = 25
_BOOLEAN = re.compile("(?i)true|false")
_WHOLE = re.compile(r"[-+]?\d+")
_JAVA_NUMBER = re.compile(r"[-+]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?[fFdD]?)")
# Such as "(0, 5]", which pandas and R write for a bin.
_TIME = re.compile(r"(?s)<?[\[(]\s*[-+]?([\d.]+|[Ii]nf\w*)\s*,.*[\])]>?|<\[.*\]>")
_TRIMMED = " \t\r\n"


def guarded(text: str, fragile: re.Pattern[str]) -> str:
    """Put a word joiner after each first letter that the pattern finds."""
    return fragile.sub(f"\\g<0>{_JOINER}", text)


def without_guards(text: str, fragile: re.Pattern[str]) -> str:
    """Undo ``guarded``."""
    if _JOINER not in text:
        return text
    guards = {match.end() for match in fragile.finditer(text)}
    return "".join(char for at, char in enumerate(text) if char != _JOINER or at not in guards)


def finds_commas(header: str) -> bool:
    """Whether the comma is the commonest separator outside quotes, which ``'`` opens too."""
    outside = "".join(re.split("[\"']", header.splitlines()[0])[::2])
    return outside.count(",") >= max(map(outside.count, "; \t"))


def require_distinct_trimmed(names: Iterable[str]) -> None:
    """Refuse ids that the spreadsheet importer, which drops outer spaces, would merge."""
    seen = {"": ""}
    for name in names:
        if seen.setdefault(name.strip(_TRIMMED), name) != name:
            raise _refusal(f"drop the spaces around the id {name!r}, and lose a node")


def reads_as_text(column: Column) -> bool:
    """Whether the spreadsheet importer finds no other type for a column."""
    head = _head(column)
    return not head or not any(all(map(form.fullmatch, head)) for form in (_BOOLEAN, _JAVA_NUMBER))


def typed_safely(title: str, column: Column) -> Column:
    """A column whose every value has the type that its first rows suggest; raise if none has."""
    head = _head(column)
    if not head or column.kind in ("boolean", "double"):
        return column
    texts = [text for text in dict.fromkeys(column.texts(slice(None), str)) if text]
    if all(map(_WHOLE.fullmatch, head)):
        kind, bits = "whole numbers", max(31, *map(_bits, head))
        changed = [t for t in texts if not _is_plain_integer(t) or _bits(t) > (bits | 31)]
        if changed and column.kind == "long" and max(map(_bits, changed)) <= 53:
            return Column(np.array(column.values, np.float64), "double")
    elif all(map(_JAVA_NUMBER.fullmatch, head)):
        kind, changed = "numbers", [text for text in texts if not _is_plain_number(text)]
    elif all(map(_BOOLEAN.fullmatch, head)):
        kind, changed = "true or false", [text for text in texts if not _BOOLEAN.fullmatch(text)]
    else:
        kind, changed = "times", head if all(map(_TIME.fullmatch, head)) else []
    if changed:
        raise _refusal(
            f"take the column {title!r} for {kind}, by its first {TYPED_ROWS} rows, and spoil "
            f"the value {changed[0]!r}"
        )
    return column


def _head(column: Column) -> list[str]:
    texts = (text.strip(_TRIMMED) for text in column.texts(slice(TYPED_ROWS), str))
    return [text for text in texts if text]


def _bits(text: str) -> int:
    return int(text[:100]).bit_length()


def _is_plain_integer(text: str) -> bool:
    return bool(re.fullmatch("0|-?[1-9][0-9]*", text))


def _is_plain_number(text: str) -> bool:
    """Whether a double gives this very text back, or else the same whole number."""
    if _is_plain_integer(text):
        return _bits(text) <= 53
    return bool(re.fullmatch(r"-?[0-9]+\.[0-9]+", text)) and repr(float(text)) == text


def _refusal(harm: str) -> SimnetError:
    return SimnetError(
        f"Gephi's spreadsheet import would {harm}. Write a .gexf file, which keeps it. For "
        "another program, write .graphml, or pass for_gephi=False to write_graph."
    )
