"""Which column is a feature, the id or an attribute. Nothing else decides that.

A numeric column is a feature unless it merely numbers the rows, or both its name and its values
say that it is something else. The order of the rows and of the columns decides nothing.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from simnet.core.types import Floats, Ints
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet, is_pattern
from simnet.tables.spreadsheet.spelling import are_nearly_numbers

# Why a column is left out, as the remarks say it.
TEXT, EMPTY, DIGITS = "text or dates", "empty", "digits typed as text"
KEY, COUNTER, CATEGORY, DATE, TOTAL = "keys", "row numbers", "categories", "dates", "totals"

_UNITS = (
    "sample|subject|patient|participant|respondent|specimen|individual|person|student|customer|"
    "user|case|row|record|observation|replicate|trial|plot|site|station|plate|image|object|"
    "mouse|rat|animal|donor|hospital|serial"
)
_CATEGORIES = "labels?|class|target|cluster|group|category|batch|community|code"
_NUMBERS = "no|nr|num|number|#"
_IDS = "ids?|uu?id|identifier|seqn"
_NAMES = "index|key|barcode|name"
_DATES = "date(time)?|timestamp"
_ANY_WORD = re.compile("|".join([_UNITS, _CATEGORIES, _NUMBERS, _IDS, _NAMES, _DATES]))

_ID = re.compile(rf"(.* )?({_IDS})|id [^\W\d].*|({_UNITS}|cell|gene|otu|item)id")
_KEY = re.compile(
    rf"{_ID.pattern}|(.* )?({_UNITS}|{_CATEGORIES}) ?({_NUMBERS}|code|name)|unnamed 0|row ?names"
)
_CATEGORY = re.compile(rf"(.* )?({_CATEGORIES})")
_UNIT = re.compile(rf"(.* )?({_UNITS}|{_NUMBERS}|{_NAMES})")
_BARE_KEY = re.compile(rf"({_UNITS}|{_CATEGORIES}|{_NUMBERS})\.?")
_DATE = re.compile(rf"(.* )?({_DATES})( .*)?")
SUMMARY = re.compile(r"(?i)((row|grand)[ _]?)?(totals?|sum|mean|average|median)")


class Roles(NamedTuple):
    """The features' columns, the id's, why each other is left out, and features in doubt."""

    features: list[int]
    id: int | None
    left_out: dict[int, str]
    doubtful: list[int]


def choose_roles(sheet: Sheet, options: Options, label: int | None = None) -> Roles:
    """Apply the rule to the columns whose roles neither the user nor the source has stated."""
    numbered = asks_for_row_numbers(options.id, sheet)
    id = None if numbered or options.id is None else sheet.find(options.id)
    taken = {label, id, *sheet.find_all(options.exclude or ())}
    free = [column for column in range(sheet.numbers.shape[1]) if column not in taken]
    asked = free if options.features is None else sheet.find_all(options.features)
    ordered = sheet.find_all(coding.name for coding in options.codings)
    asked = [*asked, *(column for column in ordered if column not in asked)]
    # A pattern chooses among the features. Only a column's own name overrides the rule.
    names = set(sheet.names)
    by_name = [name for name in options.features or () if name in names or not is_pattern(name)]
    insisted = {*sheet.find_all(by_name), *ordered}
    left_out = {} if sheet.declares_features else _left_out(sheet, sorted(set(free) - insisted))
    allowed = (set(free) - set(left_out) | insisted) - taken
    # Rankings number the rows too, but not merely so if there is nothing else.
    features = [column for column in asked if column in allowed]
    features = features or [column for column in asked if left_out.get(column) == COUNTER]
    left_out = {c: left_out[c] for c in sorted(left_out.keys() - set(features))}
    if id is None and sheet.ids is None and not numbered:
        id = _choose_id(sheet, left_out)
    by_rule = options.features is None and not sheet.declares_features
    doubtful = [column for column in features if _may_be_key(sheet, column)] if by_rule else []
    return Roles(features, id, {c: left_out[c] for c in asked if c in left_out}, doubtful)


def asks_for_row_numbers(id: object, sheet: Sheet) -> bool:
    """Whether ``id`` is the word none, and no column has that name."""
    asked = isinstance(id, str) and id.casefold() == "none"
    return asked and "none" not in map(str.casefold, sheet.names)


def unnamed_categories(sheet: Sheet, options: Options) -> int | None:
    """The one column without a name, if its text repeats. Row names would not."""
    if len(sheet.unnamed) != 1 or (column := min(sheet.unnamed)) not in sheet.words:
        return None
    named = sheet.find_all([*(options.exclude or ()), *(options.features or ())])
    repeats = 1 < sheet.column(column).nunique() <= len(sheet) / 2
    return column if repeats and column not in named and is_text(sheet, column) else None


def named_as_key(name: str) -> bool:
    """Whether a name, such as ``SampleID`` or ``Subject``, would suit a key."""
    return bool(_KEY.fullmatch(words := words_of(name)) or _UNIT.fullmatch(words))


def _left_out(sheet: Sheet, columns: list[int]) -> dict[int, str]:
    reasons = {c: TEXT for c in columns if c in sheet.words and is_text(sheet, c)}
    reasons |= {c: DIGITS for c in columns if c in sheet.nominal and c not in sheet.words}
    numeric = [c for c in columns if c not in sheet.words and c not in reasons]
    lowest = np.fmin.reduce(sheet.numbers, initial=np.inf).tolist()
    highest = np.fmax.reduce(sheet.numbers, initial=-np.inf).tolist()
    # Measurements run 1, 2, 3 by chance in a short table, the more easily in a wide one.
    rows = len(sheet)
    long_enough = rows >= max(10, 5 + math.log(len(sheet.names) or 1))
    for column in numeric:
        low, high = lowest[column], highest[column]
        spans_the_rows = low >= 0 and abs(high - low + 1 - rows) <= rows / 4
        if low > high:
            reasons[column] = EMPTY
        elif why := _by_name_and_values(sheet, column):
            reasons[column] = why
        elif spans_the_rows and long_enough and _are_crowded(sheet.numbers[:, column]):
            reasons[column] = COUNTER
    others = [column for column in numeric if column not in reasons]
    return reasons | dict.fromkeys(totals(sheet.numbers, sheet.names, others), TOTAL)


def totals(numbers: Floats, names: list[str], columns: Sequence[int]) -> list[int]:
    """Of some columns, those that are named as a total or a mean, and are that of the others."""
    named = [column for column in columns if SUMMARY.fullmatch(names[column])]
    if not named or len(columns) - len(named) < 2:
        return []
    parts = np.nan_to_num(numbers[:, [column for column in columns if column not in named]])
    summaries = [f(parts, axis=1) for f in (np.sum, np.mean, np.median)]
    return [c for c in named if any(np.allclose(numbers[:, c], s, 1e-3, 0) for s in summaries)]


def _by_name_and_values(sheet: Sheet, column: int) -> str | None:
    if column not in sheet.unnamed and not _ANY_WORD.search(sheet.names[column].casefold()):
        return None
    name, values = _name(sheet, column), sheet.numbers[:, column]
    for why, names, values_agree in (
        (DATE, _DATE, lambda values: np.nanmin(values) >= 10_000),  # 20240131, days or seconds.
        (KEY, _ID, lambda values: _are_whole(np.round(100 * values, 6))),  # Also 1.1 to 1.10.
        (KEY, _KEY, _are_whole),
        (CATEGORY, _CATEGORY, lambda values: _are_few(values) or _are_dealt_out(values)),
        (KEY, _UNIT, _are_dealt_out),
    ):
        if names.fullmatch(name) and values_agree(values):
            return why
    return None


def _name(sheet: Sheet, column: int) -> str:
    # pandas and R leave one column without a name: that of the row names.
    alone = sheet.unnamed == {column} and len(sheet.names) > 1
    return "row names" if alone else words_of(sheet.names[column])


def words_of(name: str) -> str:
    """Spell ``SampleID`` and ``sample_id`` alike, as ``sample id``."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z])(?=ID)", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#$", spaced)).casefold()


def _are_whole(values: Floats) -> bool:
    return not ((values[:100] % 1 > 0).any() or (values % 1 > 0).any())


def _tallies(values: Floats) -> tuple[Floats, Ints]:
    """The different values and how often each occurs; none unless all are whole."""
    return np.unique(values[~np.isnan(values)] if _are_whole(values) else [], return_counts=True)


def _are_few(values: Floats) -> bool:
    """Whether many rows share each code, or the codes run from 0 or 1 without a hole."""
    codes, tallies = _tallies(values)
    if not len(codes):
        return False
    unbroken = codes[0] in (0, 1) and np.ptp(codes) < len(codes)
    return bool(unbroken or len(codes) ** 2 <= tallies.sum())


def _are_dealt_out(values: Floats) -> bool:
    """Whether codes occur about equally often, or are serial numbers. Counts bunch instead."""
    codes, tallies = _tallies(values)
    if not len(codes) or codes[0] < 0 or codes[-1] <= 1:
        return False
    serial = tallies.max() == 1 and codes[0] >= 1000 and len(str(codes[0])) == len(str(codes[-1]))
    return bool(serial) or _are_crowded(values) or _evener_than_chance(tallies - 1, len(codes))


def _are_crowded(values: Floats) -> bool:
    """Whether whole numbers cover their range evenly, as 1, 2, 3 do even if a few are lost."""
    codes, tallies = _tallies(values)
    return len(codes) > 0 and _evener_than_chance(tallies, np.ptp(codes) + 1)


def _evener_than_chance(tallies: Ints, places: float) -> bool:
    """Whether tallies over some places lie in the lowest thousandth of Pearson's chi-squared."""
    from scipy.special import chdtr

    if not (total := float(tallies.sum())):
        return False
    statistic = places * np.square(tallies, dtype=float).sum() / total - total
    return bool(statistic < 1e-9 or chdtr(places - 1, statistic) < 0.001)


def _may_be_key(sheet: Sheet, column: int) -> bool:
    """Whether a feature's name says key, or it has none and holds long, different numbers."""
    values = sheet.numbers[:, column] if column in sheet.unnamed else None
    if values is not None and values[0] >= 10_000:
        return np.nanmin(values) >= 10_000 and len(_tallies(values)[0]) > 0.9 * len(values)
    named = _BARE_KEY.fullmatch(sheet.names[column].casefold())
    return bool(named) and _are_whole(sheet.numbers[:, column])


def is_text(sheet: Sheet, column: int) -> bool:
    """Whether a column with some text is a column of text, rather than a spoilt numeric one."""
    if column in sheet.nominal:
        return True
    values, name = sheet.numbers[:, column], _name(sheet, column)
    numbers, words = np.count_nonzero(~np.isnan(values)), np.count_nonzero(sheet.words[column])
    fractions = numbers > 0 and not _are_whole(values)
    if _KEY.fullmatch(name) or _CATEGORY.fullmatch(name):
        return bool(not fractions or numbers < words)
    if numbers >= words:  # Unless they are ids such as 10, 11 and 11b.
        return not fractions and named_as_key(name) and pd.Index(sheet.typed(column)).is_unique
    spellings = np.asarray(pd.Index(sheet.typed(column)[sheet.words[column]], dtype=str).unique())
    # Fractions beside one or two words, such as "below limit", are measurements however few.
    if fractions and len(spellings) <= 2:
        return False
    # A few bands, such as <18 and >65, are categories.
    bands = not numbers and len(spellings) <= min(5, words / 2)
    return bands or not are_nearly_numbers(spellings)


def _choose_id(sheet: Sheet, left_out: dict[int, str]) -> int | None:
    """A column that tells all rows apart, or else a key that repeats.

    Those named as keys come first, then numbers, then the shortest text.
    """
    ranks = {}
    for column in (c for c, why in left_out.items() if why in {KEY, COUNTER, DIGITS, TEXT}):
        name, is_key = _name(sheet, column), left_out[column] == KEY
        cells, length = pd.Series(sheet.typed(column)), 0.0
        plain = pd.api.types.infer_dtype(cells) != "mixed"  # Lists cannot even be compared.
        differ = plain and cells[:100].is_unique and cells.is_unique and not cells.hasnans
        if differ and left_out[column] == TEXT:
            differ, length = _are_names(sheet.column(column)), cells.astype(str).str.len().mean()
        sure_key = bool(_KEY.fullmatch(name))
        if differ or is_key or sure_key:
            ranks[column] = (not differ, not sure_key, not named_as_key(name), length, name)
    return min(ranks, key=ranks.__getitem__, default=None)


def _are_names(cells: "pd.Series[str]") -> bool:
    """Whether text is no category, date or time of day."""
    dated = r"\d{1,4}([-/.])\w{1,3}\1\d|\d\d?:\d\d"
    return pd.api.types.infer_dtype(cells) == "string" and not re.match(dated, cells.dropna().min())
