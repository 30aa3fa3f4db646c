"""Columns of text as numbers.

Most cells are plain numbers, which Arrow converts in bulk and rounds correctly. The rest are
respelled as plain numbers and go through the same conversion, so no dialect changes a value.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.errors import listing, quoted
from simnet.core.threads import blocks, thread_count, thread_map
from simnet.core.types import Array, Floats
from simnet.tables.options import Options
from simnet.tables.spreadsheet.grid import strings, trimmed
from simnet.tables.spreadsheet.spelling import MISSING, TRUTH, UNDETECTED, read_spellings

# A column's position, its first row, and some of its cells.
Piece = tuple[int, int, Any]
_BATCH_CELLS = 10**4


@dataclass(eq=False)
class NumericCells:
    """The numbers of some columns, where they hold text, and the doubts about them."""

    numbers: Floats
    words: dict[int, Array] = field(default_factory=dict)
    doubts: dict[int, str] = field(default_factory=dict)
    undetected: dict[int, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def read_numbers(
    columns: list[Any],
    names: list[str],
    place: Callable[[int], str],
    options: Options,
    separator: str = "",
) -> NumericCells:
    """Read chunked arrays of Arrow strings."""
    cells = NumericCells(np.empty((len(columns[0]), len(columns)), order="F"))
    decimal = options.decimal
    rest = _convert(columns, cells.numbers, options.gaps, decimal or ".")
    if decimal is None and _opens_with_decimal_commas(columns, rest):
        decimal, rest = ",", _convert(columns, cells.numbers, options.gaps, ",")
    odd = _Odd(rest, options.gaps, len(columns))
    if decimal is None and (odd.has_commas() or _may_group_by_points(columns, separator)):
        # A point may now be a thousands mark, so the plain cells need a second look.
        whole = [(at, 0, column) for at, column in enumerate(columns)]
        odd = _Odd(whole, options.gaps, len(columns))
    commas = np.full(len(names), decimal == ",")
    if decimal is None:
        commas = _choose_marks(odd, cells, names, place, separator)
    _fill(odd, commas, cells, names)
    if options.decimal is None and commas.any():
        lists = {} if separator == ";" else _may_be_lists(odd, commas, names, place)
        cells.doubts |= lists
        cells.remarks += [] if lists else ["Read the comma as the decimal mark."]
    not_given = ~np.isin(strings(pa.chunked_array([odd.texts]), ""), options.gaps)
    for column, (row, text) in odd.first(odd.matching(UNDETECTED) & not_given).items():
        cells.undetected[column] = (
            f"In column {names[column]!r}, {place(row)} has {text!r}. If it means too little to "
            "detect, say missing='zero' (--missing). If it means not determined, say "
            f"missing='neighbours' (--missing), or add {text!r} to gaps= (--gaps)."
        )
    for column in list(cells.words):
        _read_truth(columns[column], column, cells)
    return cells


def _convert(columns: list[Any], numbers: Floats, gaps: tuple[str, ...], mark: str) -> list[Piece]:
    """Fill in the chunks of nothing but plain numbers and missing values, and return the rest."""
    missing = pa.array([*MISSING, *gaps])

    def convert(bounds: tuple[int, int]) -> list[Piece]:
        span, rest = range(*bounds), []
        if len(span) > 10:  # Arrow pays for each call, so many short columns share one.
            flat = pa.concat_arrays([chunk for at in span for chunk in columns[at].chunks])
            if (values := _plain(flat, missing, mark)) is not None:
                numbers[:, span] = np.asarray(values).reshape(len(span), -1).T
                return []
        for at in span:
            start = 0
            for chunk in columns[at].chunks:
                # A failed cast costs as much for each cell as an error does, so try a few first.
                promising = _plain(chunk[:8], missing, mark) is not None
                if promising and (values := _plain(chunk, missing, mark)) is not None:
                    numbers[start : start + len(chunk), at] = np.asarray(values)
                else:
                    rest.append((at, start, chunk))
                start += len(chunk)
        return rest

    spans = blocks(len(columns), 1 + _BATCH_CELLS // len(numbers))
    with thread_map(thread_count(None) if len(numbers) > _BATCH_CELLS else 1) as run:
        return [piece for pieces in run(convert, spans) for piece in pieces]


def _plain(chunk: Any, gaps: Any, mark: str) -> Any:
    if mark == ",":
        if pc.any(pc.match_substring(chunk, ".")).as_py():
            return None
        chunk = pc.replace_substring(chunk, ",", ".")
    with suppress(pa.ArrowInvalid):
        return chunk.cast(pa.float64())
    chunk = pc.ascii_trim_whitespace(chunk)
    with suppress(pa.ArrowInvalid):
        return pc.if_else(pc.is_in(chunk, gaps), None, chunk).cast(pa.float64())
    return None


class _Odd:
    """The cells that are no plain numbers, each distinct spelling read once.

    ``columns``, ``rows`` and ``codes`` have an entry for each cell, column after column. A code is
    the place of its spelling in ``texts`` and ``read``.
    """

    def __init__(self, pieces: list[Piece], gaps: tuple[str, ...], width: int) -> None:
        self._width, sizes = width, [len(cells) for _, _, cells in pieces]
        self.columns = np.repeat(np.array([at for at, _, _ in pieces], dtype=np.int32), sizes)
        self.rows = np.concatenate(
            [np.arange(0), *(np.arange(start, start + len(cells)) for _, start, cells in pieces)]
        )
        parts = [part for _, _, cells in pieces for part in getattr(cells, "chunks", [cells])]
        flat = pa.chunked_array(parts, pa.string()).cast(pa.large_string()).combine_chunks()
        coded = pc.dictionary_encode(flat.fill_null(""))
        self.codes, self.texts = coded.indices.to_numpy(), coded.dictionary
        self.read = read_spellings(self.texts, gaps)

    def has_commas(self) -> bool:
        """Whether any cell could be a number with a decimal comma."""
        return bool((~np.isnan(self.read.comma) & (self.read.comma != self.read.point)).any())

    def count(self, spellings: Array) -> Array:
        """For each column, how many of its cells have one of the spellings in a mask."""
        return np.bincount(self.columns[spellings[self.codes]], minlength=self._width)

    def matching(self, pattern: str) -> Array:
        """A mask of the spellings that match a pattern."""
        return np.array(pc.match_substring_regex(trimmed(self.texts), pattern))

    def first(self, spellings: Array) -> dict[int, tuple[int, str]]:
        """For each column that has one of the spellings in a mask, its first such row and cell."""
        cells = np.flatnonzero(spellings[self.codes])
        cells = cells[np.unique(self.columns[cells], return_index=True)[1]]
        return {
            int(self.columns[at]): (self.rows[at], self.texts[self.codes[at]].as_py().strip())
            for at in cells
        }

    def span(self, column: int) -> slice:
        """Where a column's cells are."""
        return slice(*np.searchsorted(self.columns, np.array([column, column + 1], dtype=np.int32)))


def _opens_with_decimal_commas(columns: list[Any], rest: list[Piece]) -> bool:
    """Whether a large file's first cells settle the mark, so that it can be converted in bulk."""
    if max(len(columns[0]), len(columns)) < 2000 or not any(
        pc.any(pc.match_substring(part[:50], ",")).as_py() for _, _, part in rest
    ):
        return False
    corner = [part for column in columns[:200] for part in column[:200].chunks]
    read = read_spellings(pc.unique(pa.chunked_array(corner)))
    by_point, by_comma = ~np.isnan(read.point), ~np.isnan(read.comma)
    return bool((by_comma & ~by_point).sum() >= 50 and not (by_point & ~by_comma).any())


def _may_group_by_points(columns: list[Any], separator: str) -> bool:
    """Whether a file with semicolons has points only where thousands marks would stand."""
    if separator != ";":
        return False
    head = pa.chunked_array([part for column in columns for part in column[:1000].chunks])
    dotted = head.filter(pc.match_substring_regex(head, r"^\s*-?\d*\.\d+\s*$"))
    return bool(pc.all(pc.match_substring_regex(dotted, r"^\s*-?[1-9]\d?\d?\.\d{3}\s*$")).as_py())


def _choose_marks(
    odd: _Odd, cells: NumericCells, names: list[str], place: Callable[[int], str], separator: str
) -> Array:
    """Decide for each column whether its decimal mark is the comma.

    A cell such as 1,5 or 1.234,5 settles its column, and such columns settle the others if they
    agree. 1,234 alone settles nothing.
    """
    point, comma = odd.read.point, odd.read.comma
    by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
    points, commas = odd.count(by_point & ~by_comma), odd.count(by_comma & ~by_point)
    numeric = odd.count(by_point | by_comma) > odd.count(~by_point & ~by_comma & ~odd.read.missing)
    use_comma: Array = (commas > points) & numeric
    own = points + commas > 0
    marks = set(use_comma[own & numeric].tolist())
    if len(marks) == 1:
        return np.where(own, use_comma, marks.pop())
    either = by_point & by_comma & (point != comma)
    # 1,234 and 1.234 are each a thousand times larger under the other mark.
    grouped_by_comma = np.abs(point) > np.abs(comma)
    bare = odd.count(by_point & (point == comma) & (point != 0))
    for column, (row, cell) in odd.first(either).items():
        if "," in cell:
            settled = separator == "," and (bare[column] > 0 or (either & ~grouped_by_comma).any())
        else:
            settled = separator != ";" or bare[column] == 0
        if not own[column] and (marks or not settled):
            cells.doubts[column] = (
                f"In column {names[column]!r}, {place(row)}, the mark in {cell!r} may stand before "
                "decimals or between thousands. Name the decimal mark: decimal='.' or decimal=',' "
                "(--decimal)."
            )
    return use_comma


def _may_be_lists(
    odd: _Odd, commas: Array, names: list[str], place: Callable[[int], str]
) -> dict[int, str]:
    """Doubt the decimal comma, if every cell that shows it could list two answers instead."""
    lists = odd.matching(r"^[1-9]\d?,[1-9]\d?$")
    halves = [text.strip().split(",") for text in odd.texts.filter(lists).to_pylist()]
    lists[lists] = [first != second for first, second in halves]
    shows_comma = ~np.isnan(odd.read.comma) & np.isnan(odd.read.point)
    if odd.count(shows_comma & ~lists)[commas].any():
        return {}
    return {
        column: f"In column {names[column]!r}, {place(row)}, {text!r} may be the number "
        f"{text.replace(',', '.')} or a list of two answers. For the number, say decimal=',' "
        "(--decimal). For lists, add the column to exclude= (--exclude)."
        for column, (row, text) in odd.first(lists).items()
    }


def _fill(odd: _Odd, commas: Array, cells: NumericCells, names: list[str]) -> None:
    """Write the odd cells' values, and mark those that have none as text."""
    read, codes = odd.read, odd.codes
    values = np.where(commas[odd.columns], read.comma[codes], read.point[codes])
    cells.numbers[odd.rows, odd.columns] = values
    with_unit = np.asarray(pc.not_equal(read.unit, ""))[codes] & ~np.isnan(values)
    units = []
    for column in np.unique(odd.columns[with_unit]):
        span = odd.span(column)
        marked = with_unit[span]
        found = pc.unique(read.unit.take(codes[span][marked])).to_pylist()
        others = np.delete(cells.numbers[:, column], odd.rows[span][marked])
        # A few levels, such as 24h and 48h, name treatments.
        levels = len(np.unique(values[span][marked])) <= min(5, marked.sum() / 2)
        if len(found) > 1 or np.nan_to_num(others).any() or (levels and found[0].isalpha()):
            values[span][marked] = cells.numbers[odd.rows[span][marked], column] = np.nan
        else:
            units.append(f"{names[column]!r} ({'%, as fractions' if found == ['%'] else found[0]})")
    is_word = np.isnan(values) & ~read.missing[codes]
    for column in np.unique(odd.columns[is_word]).tolist():
        span = odd.span(column)
        cells.words[column] = np.zeros(len(cells.numbers), dtype=bool)
        cells.words[column][odd.rows[span]] = is_word[span]
    numeric = odd.count(np.isfinite(read.point) | np.isfinite(read.comma))
    among_numbers = (numeric > np.bincount(odd.columns[is_word], minlength=len(names)))[odd.columns]
    spelled = trimmed(odd.texts.take(np.unique(codes[read.missing[codes] & among_numbers])))
    if unusual := sorted(set(spelled.to_pylist()) - set(MISSING)):
        cells.remarks.append(f"Read as missing: {quoted(unusual)}.")
    if units:
        cells.remarks.append(f"Read without their units: {listing(units)}.")


def _read_truth(column: Any, at: int, cells: NumericCells) -> None:
    """Read a column of nothing but true and false as 1 and 0."""
    words = cells.words[at]
    if column[np.argmax(words)].as_py().strip().lower() not in TRUTH:
        return
    texts = [text.lower() for text in strings(column)[words]]
    if set(texts) <= set(TRUTH) and np.isnan(cells.numbers[:, at]).all():
        cells.numbers[words, at] = [TRUTH[text] for text in texts]
        del cells.words[at]
