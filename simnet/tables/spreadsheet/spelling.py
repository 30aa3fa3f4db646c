"""The ways in which people and programs write a number or a missing value."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.errors import SimnetError
from simnet.core.matrices import stored
from simnet.core.types import Array, Floats, Matrix
from simnet.tables.sheet import number_column
from simnet.tables.spreadsheet.grid import trimmed

#: Missing in any column. "None" or "-" may be a category, so those are missing only among numbers.
MISSING = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?", "#N/A", "\\N")
UNDETECTED = r"(?i)^(n\.? ?/?d\.?|not detected)$"
_MISSING_NUMBER = (
    r"(?i)^(|n\.? ?/?[ad]\.?|-?nan|<na>|nat|null|\(null\)|none|nil|missing|unknown|\\n|k\. ?a\.|"
    r"not (available|measured|recorded|determined|detected|applicable)|no data|n/?[mr]|"
    r"\?+|[-–—−]+|\.{1,3}|…|err:\d+|-?1\.#(ind|qnan)0*|-?nan\(ind\)|"
    r"#(n/?[adbv]|nv|na|[¡¿]?[\pL/0_]+[!?]|getting_data))$"
)
TRUTH = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0, "vrai": 1.0, "faux": 0.0}
UNITS = (
    r"[kcmµμunpd]?(?:m|g|l|L|s|mol|M|V|W|J|Hz|Pa)[23²³]?(?:/[kcmµμd]?(?:m|g|l|L|s|h)[23²³]?)?|"
    r"°[CF]?|min|h|ha|lbs?|oz|ft|in|ppm|ppb|kcal|bpm|mmHg|days?|years?|yrs?|‰"
)
_MONEY = r"R\$|US\$|[$€£¥₹]|EUR|USD|GBP|CHF"
_HINT_OF_NUMBER = rf"(?i)^[^a-z]*(\d|inf|∞|{_MONEY})"
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_PARTS = (
    rf"^'?(?P<open>\(?)(?P<sign>[-+−–]?)(?P<before>{_MONEY}|){_SPACE}*(?P<late_sign>[-−]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’]|{_SPACE}\d)*)(?P<power>[eE][-+−]?\d+|[dD][-+]\d+|)"
    rf"{_SPACE}?(?P<after>%|{_MONEY}|{UNITS}|)(?P<close>[)-]?)$"
)
_INFINITY = r"(?i)^[-+−]?(inf|infinity|∞|1\.#inf)$"
_PLAIN_NUMBER = r"^[-+]?(0|[1-9]\d{0,14})?([.,]\d+)?([eE][-+]?\d\d)?$"
_CODE = re.compile("[A-Z]{2}")
# A measurement with something attached: <0.05, 12 kg, 3.1 ± 0.2, 4.5*
_NEARLY_A_NUMBER = re.compile(
    r"[<>≤≥~]=? ?[-+]?[\d.,]+([eE][-+]?\d+)?|[-+]?\d[\d.,]* ?(±.*|\+/-.*|\*+|\([\d.,]+\))"
    r"|[-+]?\d+[.,]\d+ ?[^\W\d]{1,4}|\W?[-+]?\d[\d.,]* ?(%|[$€£]|" + UNITS + r")|[$€£] ?-?[\d.,]+"
)


@dataclass(frozen=True, eq=False)
class Readings:
    """What each of some cells could mean.

    ``point`` and ``comma`` are its value under each decimal mark, or NaN. ``unit`` is the
    currency, percent sign or unit that goes with it.
    """

    point: Floats
    comma: Floats
    unit: Any
    missing: Array


def are_nearly_numbers(texts: Array) -> bool:
    """Whether nine in ten texts are measurements with something attached."""
    others = (text for text in texts if not _NEARLY_A_NUMBER.fullmatch(str(text)))
    allowed = len(texts) // 10
    return len(list(islice(others, allowed + 1))) <= allowed


def numbers_among(texts: tuple[str, ...]) -> Floats:
    """The values of the texts that are numbers, with NaN for the others."""
    if not texts:
        return np.empty(0)
    read = read_spellings(pa.array(texts))
    return np.where(np.isnan(read.point), read.comma, read.point)


def without_codes(values: Matrix, gaps: tuple[str, ...]) -> Matrix:
    """Copy a table with NaN wherever a number such as -999 stands for a missing value."""
    if not gaps:
        return values
    result, codes = values.copy(), numbers_among(gaps)
    if 0 in codes and not isinstance(values, np.ndarray):
        raise SimnetError("A sparse table stores no zeros to mark as missing. Give a dense one.")
    stored(result)[np.isin(stored(result), codes)] = np.nan
    return result


def text_column(texts: Array, numbers: Floats, gaps: tuple[str, ...]) -> "pd.Series[Any]":
    """A file's column as an attribute: numbers if that loses nothing, else the text as typed."""
    column = pd.Series(texts, dtype=object)
    # Among other codes of two capitals, NA is North America or Namibia.
    spelled = column.dropna().unique() if "NA" in texts else []
    codes = len(spelled) > 1 and all(map(_CODE.fullmatch, spelled))
    missing = (column.isna() | column.isin([*(() if codes else MISSING), *gaps])).to_numpy()
    known = np.isfinite(numbers) & ~missing
    others = set(texts[~known & ~missing])
    if known.any() and all(re.fullmatch(r"[-–.]|#.*", cell) for cell in others):
        spellings = pc.unique(pa.array(texts[known], pa.string()))
        # 007 is not 7, and section 1.10 is not 1.1; but class 2.0 is class 2.
        plain = pc.all(pc.match_substring_regex(spellings, _PLAIN_NUMBER)).as_py()
        whole = (numbers[known] % 1 == 0).all()
        if plain and (whole or len(spellings) == len(np.unique(numbers[known]))):
            return number_column(stored(without_codes(numbers, gaps)))
    return pd.Series(np.where(missing, np.array(None), texts), dtype=object)


def read_either_way(cells: Any, gaps: tuple[str, ...]) -> tuple[Array, Array]:
    """Each cell's value under any mark that gives one, and a mask of the missing ones."""
    cells = cells.combine_chunks().fill_null("")
    plain = pc.and_not(
        pc.match_substring_regex(cells, r"^-?\d+(\.\d+)?$"),
        pc.is_in(cells, pa.array(gaps, cells.type)),
    )
    values = np.array(pc.if_else(plain, cells, None).cast(pa.float64()))
    others = pc.dictionary_encode(cells.filter(pc.invert(plain)))
    read, codes = read_spellings(others.dictionary, gaps), others.indices.to_numpy()
    odd, missing = ~np.asarray(plain), np.zeros(len(cells), dtype=bool)
    truths = [TRUTH.get(text.strip().lower(), np.nan) for text in others.dictionary.to_pylist()]
    values[odd] = np.fmin(np.where(np.isnan(read.point), read.comma, read.point), truths)[codes]
    missing[odd] = read.missing[codes]
    return values, missing


def read_spellings(cells: Any, gaps: tuple[str, ...] = ()) -> Readings:
    """Read Arrow strings in every way that they allow."""
    cells = trimmed(cells).fill_null("")
    missing = pc.or_(
        pc.match_substring_regex(cells, _MISSING_NUMBER),
        pc.is_in(cells, pa.array(gaps, cells.type)),
    )
    # The patterns below take milliseconds to compile, and most text has nothing of a number.
    if not pc.any(pc.match_substring_regex(cells, _HINT_OF_NUMBER)).as_py():
        nothing = np.full(len(cells), np.nan)
        return Readings(nothing, nothing, pa.repeat("", len(cells)), np.asarray(missing))
    found = pc.extract_regex(cells, _PARTS)
    part = {name: pc.struct_field(found, name).cast(pa.string()) for name in found.type.names}
    around = (part[name] for name in ("open", "sign", "late_sign", "close"))
    signs = pc.binary_join_element_wise(*around, "")
    # Accountants write a negative number in brackets, or with the sign last.
    negative = pc.is_in(signs, pa.array(["-", "−", "–", "()"]))
    valid = pc.and_not(pc.or_(negative, pc.is_in(signs, pa.array(["", "+"]))), missing)
    power = pc.replace_substring(pc.utf8_slice_codeunits(part["power"], 1), "−", "-")
    percent, plain = pc.equal(part["after"], "%"), pc.equal(power, "")
    valid = pc.and_not(valid, pc.and_not(percent, plain))
    # Moving the exponent, unlike dividing by 100, makes 7.1% the very number that 0.071 is.
    power = pc.if_else(plain, pc.if_else(percent, "-2", "0"), power)
    infinite = np.asarray(pc.and_not(pc.match_substring_regex(cells, _INFINITY), missing))

    def value(decimal: str, thousands: str) -> Floats:
        marks = rf"(?:[{thousands}'’]|{_SPACE})"
        lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
        whole = rf"\d*|[1-9]\d{{0,2}}(?:{marks}\d{{3}})+{lakhs}"
        fits = pc.match_substring_regex(part["digits"], rf"^(?:{whole})(?:[{decimal}]\d*)?$")
        digits = pc.if_else(pc.and_(fits, valid), part["digits"], None)
        digits = pc.replace_substring_regex(digits, marks, "")
        text = pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), power, "e")
        size = np.asarray(text.cast(pa.float64()))
        return np.where(infinite, np.inf, np.where(np.asarray(negative), -size, size))

    unit = pc.binary_join_element_wise(part["before"], part["after"], "").fill_null("")
    return Readings(value(".", ","), value(",", "."), unit, np.asarray(missing))
