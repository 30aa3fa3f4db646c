"""What a user can say about a table, where the table alone does not."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from simnet.core.coding import Coding
from simnet.core.errors import SimnetError
from simnet.core.parameters import OneOf, checked

Names: TypeAlias = str | int | Iterable[str | int] | None
Spellings: TypeAlias = str | float | Iterable[str | float] | None

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "pipe": "|"}


@dataclass(frozen=True)
class Options:
    """The checked options of ``read_table``. None means that the table decides.

    ``header`` is a row number from 1, or 0 for no header. ``codings`` fix how some columns are
    coded, and ``new_rows`` says that they were fitted to other rows, which had other levels.
    """

    label: str | int | None = None
    id: str | int | None = None
    features: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    gaps: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    transpose: bool | None = None
    sheet: str | int | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    lookalikes: str | None = "apart"
    codings: tuple[Coding, ...] = ()
    new_rows: bool = False

    @property
    def names(self) -> set[str]:
        """The columns that the user named, in folded case. The row that holds one is the header."""
        roles = [] if self.transpose else [self.label, self.id]
        names = [*roles, *(self.features or ()), *(self.exclude or ())]
        folded = {str(name).strip().casefold() for name in names if name is not None}
        return {name for name in folded if not re.fullmatch(r"[\d.]*", name)}

    def advice(self, **ways: str) -> str:
        """Join ways out of an error, each under its option, leaving out the options given."""
        return "".join(f" {way}" for option, way in ways.items() if getattr(self, option) is None)


def texts(items: Any) -> tuple[str, ...] | None:
    """Take None, one item or many."""
    if items is None:
        return None
    many = isinstance(items, Iterable) and not isinstance(items, str)
    return tuple(map(str, items if many else [items]))


def checked_options(given: Mapping[str, Any]) -> Options:
    """Check the arguments of ``read_table`` or of ``as_table``, which has fewer."""
    lookalikes = given.get("lookalikes", "apart")
    return Options(
        label=given.get("label"),
        id=given["id"],
        features=texts(given["features"]),
        exclude=texts(given["exclude"]),
        gaps=tuple(map(str.strip, texts(given["gaps"]) or ())),
        numbers=tuple(map(str.strip, texts(given["numbers"]) or ())),
        transpose=True if given.get("transpose") else None,
        sheet=given.get("sheet"),
        header=_header(given.get("header")),
        separator=_separator(given.get("separator")),
        decimal=_decimal(given.get("decimal")),
        encoding=given.get("encoding"),
        lookalikes=lookalikes and checked("lookalikes", OneOf(("merge", "apart")), lookalikes),
        codings=_orders(given["order"]),
    )


def _orders(order: Mapping[str, Iterable[Any]] | None) -> tuple[Coding, ...]:
    if order is not None and not isinstance(order, Mapping):
        raise SimnetError(
            f"order lists levels by column, as {{'pain': ['mild', 'severe']}}; got {order!r}."
        )
    return tuple(
        Coding(str(name), "ordered", texts(own) or ()) for name, own in (order or {}).items()
    )


def _separator(separator: Any) -> str | None:
    """One character, from itself or its name."""
    text = _SEPARATORS.get(str(separator).lower(), str(separator))
    if separator is not None and not re.fullmatch(r"[\t -!#-/:-@\[-`{-~]", text):
        raise SimnetError(
            "separator must be comma, semicolon, tab, space or one punctuation mark; "
            f"got {separator!r}."
        )
    return None if separator is None else text


def _decimal(decimal: Any) -> str | None:
    """A point or a comma, from itself or its name."""
    mark = {".": ".", ",": ",", "point": ".", "comma": ","}.get(str(decimal).lower())
    if decimal is not None and mark is None:
        raise SimnetError(f"decimal must be '.' or ','; got {decimal!r}.")
    return mark


def _header(header: Any) -> int | None:
    """The header's row from 1, or 0 for none."""
    if header is None or isinstance(header, bool):
        return header if header is None else int(header)
    # 0 is refused: pandas means the first row by it, and others mean no header.
    if not re.fullmatch(r"(?i)[1-9]\d{0,8}|none", str(header)):
        raise SimnetError(
            "header must be the row of the column names, counting from 1, or 'none'; "
            f"got {header!r}."
        )
    return int(header) if str(header).isdigit() else 0
