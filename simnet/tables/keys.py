"""Telling the columns that name or number the rows from those that measure them."""

import re

import numpy as np

from simnet.core.types import Array, Floats
from simnet.tables.sheet import Sheet

# Things that a study numbers, and hardly ever counts under a singular name.
_NUMBERED = (
    "sample|subject|subj|patient|participant|respondent|specimen|individual|person|student|"
    "customer|client|user|employee|case|row|record|entry|obs|observation|instance|serial|"
    "accession|catalog|catalogue|hospital|plot|site|station|transect|quadrat|replicate|trial|"
    "mouse|rat|animal|donor|voucher|barcode"
)
_NUMBER = "no|nr|num|number|nbr|#|n|nº|numero|número|nummer|code|index|idx|key"
_KEY = re.compile(
    rf"(.* )?(id|ids|uid|uuid|guid|identifier|identificador)|id [^\W\d].*"
    rf"|({_NUMBERED}|cell|gene|otu|tax|item|object|node)id|seqn|eid|row ?names?"
    rf"|({_NUMBERED})( code)? ?({_NUMBER}|name)|(s|sl|sr) ?no|unnamed 0( \d+)?|level 0"
)
_MAYBE_KEY = re.compile(rf"({_NUMBERED})|(.* )?({_NUMBER})|(no|nr|#) \w+|name|x|1|pid|fid|sn")
_CATEGORY = re.compile(
    r"(.* )?(label|labels)|(class|target|cluster|group|category|batch|community)( code)?"
)
_DATE = re.compile(r"(.* )?(date|datum|fecha|datetime|timestamp)( .*)?")
_TOTAL = re.compile(r"(?i)((row|grand)[ _]?)?(totals?|sum|summe|gesamt)")
_MEASURE = re.compile(
    r"(.* )?(age|dose|time|day|days|week|weeks|hour|hours|temp|temperature|depth|height|length|"
    r"width|weight|mass|size|distance|rank|score|count|level|conc|concentration|wavelength|"
    r"atomic|mm|cm|km|kg|mg|ml|ph)( .*)?"
)
# Any name with one of the meanings above holds one of these, which a quick search finds.
_TELLING = re.compile(
    rf"{_NUMBERED}|id|key|label|class|target|cluster|group|categ|batch|commun|dat[eu]|fecha|time|"
    r"total|sum|gesamt|name|level|code|index|#|n[orbuúº]|^.{0,4}$|[\W_]n$"
)
# In a wider table, only so many columns at each side are keys by their values alone.
_OUTER_COLUMNS = 50
_HEADINGS = "label|class|target|group|category|name|species|type|country|gene|wavelength|no"
# Fewer rows than this run 1, 2, 3 by chance too often.
_ENOUGH_ROWS = 10
_ENOUGH_ROWS_IN_FIRST_COLUMN = 5


def _words(name: str) -> str:
    """Spell ``SampleID`` and ``sample_id`` alike, as ``sample id``."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z])(?=ID)", " ", name).replace("#", " # ")
    return " ".join(re.findall(r"[^\W_]+|#", spaced)).casefold()


def named_as_key(sheet: Sheet, column: int) -> bool:
    """Whether the column's name alone says that it identifies the rows."""
    if column in sheet.unnamed:
        return column == 0 and len(sheet.unnamed) < len(sheet.names)
    return bool(_KEY.fullmatch(_words(sheet.names[column]).lstrip("# ")))


def named_as_entity(name: str) -> bool:
    """Whether a name, such as ``Sample`` or ``No``, would suit a key."""
    return bool(_MAYBE_KEY.fullmatch(_words(name)))


def is_column_name(text: str) -> bool:
    """Whether a cell is far likelier to head a column than to be a value in one."""
    words = _words(text).lstrip("# ")
    return bool(_KEY.fullmatch(words) or re.fullmatch(rf"{_NUMBERED}|{_HEADINGS}", words))


def _whole(values: Floats) -> Array:
    whole: Array = ((values == np.floor(values)) | np.isnan(values)).all(axis=0)
    return whole


def kinds_of_numbers(sheet: Sheet, columns: list[int]) -> dict[int, str]:
    """Find the numeric columns that are no plain measurement.

    Each is a ``key``, a ``counter``, a ``category``, a ``date``, a ``total``, or ``suspect``:
    a measurement that may be a key.
    """
    head = sheet.numbers[:200]
    whole, steps = _whole(head), np.diff(head, axis=0)
    # A counter hardly ever holds one value twice running, so most columns need no closer look.
    moving = (steps != 0).all(axis=0)
    notable = moving & ((steps == 1).sum(axis=0) >= 0.8 * len(steps))
    notable[columns[:_OUTER_COLUMNS] + columns[-_OUTER_COLUMNS:]] = True
    examined = [c for c in columns if notable[c] or _TELLING.search(sheet.names[c].casefold())]
    kinds = {}
    for column in examined:
        words, values = _words(sheet.names[column]), sheet.numbers[:, column]
        if _DATE.fullmatch(words) and np.nanmin(values) >= 10_000:
            kinds[column] = "date"
        elif whole[column]:
            kind = _kind(sheet, column, words, moving[column], alone=len(columns) == 1)
            if kind and _whole(values):
                kinds[column] = kind
    parts = [column for column in columns if column not in kinds]
    for column in examined if len(parts) > 2 else []:
        named = column not in kinds and _TOTAL.fullmatch(sheet.names[column])
        if named and _is_sum(head, column, parts):
            kinds[column] = "total"
    return kinds


def _are_counts(values: Floats) -> bool:
    """Whether zeros prevail, as among counts of mice or of a word, but not in a numbering."""
    levels, sizes = np.unique(values[:10_000], return_counts=True)
    zeros = sizes[levels == 0].sum()
    in_runs = (np.diff(values) >= 0).all()
    return bool(zeros >= max(2, 1.5 * sizes[levels > 0].max(initial=0)) and not in_runs)


def _is_sum(numbers: Floats, column: int, parts: list[int]) -> bool:
    return np.allclose(np.nansum(numbers[:, parts], axis=1), 2 * numbers[:, column], 1e-4, 0)


def _kind(sheet: Sheet, column: int, words: str, moving: bool, alone: bool) -> str | None:
    if named_as_key(sheet, column):
        return "key"
    if re.fullmatch(_NUMBERED, words):
        return "suspect" if _are_counts(sheet.numbers[:, column]) else "key"
    if _CATEGORY.fullmatch(words):
        return "category"
    hinted = bool(_MAYBE_KEY.fullmatch(words)) and not _MEASURE.fullmatch(words)
    if alone or not (moving or hinted or column == 0):
        return None
    values = sheet.numbers[:, column]
    values = values[~np.isnan(values)]
    if len(values) < 2 or values.min() < 0:
        return None
    steps, rows = np.diff(values), len(values)
    variety = len(np.unique(values[:10_000])) / min(rows, 10_000)
    different = variety == 1 and len(np.unique(values)) == rows
    if (different or column == 0) and _zero_padded(sheet, column):
        return "key"
    counts = moving and (steps == 1).mean() >= 0.8
    shuffled = different and np.ptp(values) == rows - 1
    if _MEASURE.fullmatch(words):
        return "suspect" if counts and rows >= _ENOUGH_ROWS else None
    # x and n head the row numbers that R writes, but also small measurements.
    if hinted and words not in {"x", "n", "1"}:
        bare = re.fullmatch(_NUMBER, words) and column == 0
        if counts or (different and (bare or shuffled or (column == 0 and (steps > 0).all()))):
            return "counter"
        if different and rows >= _ENOUGH_ROWS:
            return "suspect"
    from_one = column == 0 and values[0] <= 1 and (steps == 1).all()
    if rows < (_ENOUGH_ROWS_IN_FIRST_COLUMN if from_one else _ENOUGH_ROWS):
        return None
    if counts or (shuffled and column == 0):
        return "counter"
    one_width = (
        different and values.min() >= 10_000 and _digits(values.min()) == _digits(values.max())
    )
    rising = column == 0 and (steps > 0).all()
    nameless = column in sheet.unnamed and variety > 0.9
    return "suspect" if shuffled or rising or one_width or nameless else None


def _digits(value: float) -> int:
    return len(f"{value:.0f}")


def _zero_padded(sheet: Sheet, column: int) -> bool:
    return any(
        isinstance(cell, str) and re.match(r"0\d+$", cell) for cell in sheet.typed(column)[:10_000]
    )
