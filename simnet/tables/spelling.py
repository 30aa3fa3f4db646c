"""The ways in which people and programs write a number or a gap."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simnet.core.types import Array, Floats
from simnet.tables.grid import trimmed

#: Gaps in any column. "None" or "-" may be a category, so those are gaps only among numbers.
PLAIN_GAPS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?", "#N/A", "\\N")
_GAP = (
    r"(?i)^(|n\.? ?/?[ad]\.?|-?nan|<na>|nat|null|\(null\)|none|nil|missing|unknown|\\n|k\. ?a\.|"
    r"not (available|measured|recorded|determined|applicable)|no data|n/?[mr]|"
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


@dataclass(frozen=True, eq=False)
class Readings:
    """What each of some cells could mean.

    ``point`` and ``comma`` are its value under each decimal mark, or NaN. ``unit`` is the
    currency, percent sign or unit that goes with it.
    """

    point: Floats
    comma: Floats
    unit: Any
    gap: Array


def read_either_way(cells: Any, gaps: tuple[str, ...]) -> tuple[Array, Array, Array]:
    """Each cell's value under any mark that gives one, and masks of the gaps and plain numbers."""
    cells = cells.combine_chunks().fill_null("")
    plain = pc.and_not(
        pc.match_substring_regex(cells, r"^-?\d+(\.\d+)?$"),
        pc.is_in(cells, pa.array(gaps, cells.type)),
    )
    values = np.array(pc.if_else(plain, cells, None).cast(pa.float64()))
    others = pc.dictionary_encode(cells.filter(pc.invert(plain)))
    read, codes = read_spellings(others.dictionary, gaps), others.indices.to_numpy()
    odd, gap = ~np.asarray(plain), np.zeros(len(cells), dtype=bool)
    values[odd] = np.where(np.isnan(read.point), read.comma, read.point)[codes]
    gap[odd] = read.gap[codes]
    return values, gap, ~odd


def read_spellings(cells: Any, gaps: tuple[str, ...] = ()) -> Readings:
    """Read Arrow strings in every way that they allow."""
    cells = trimmed(cells).fill_null("")
    gap = pc.or_(pc.match_substring_regex(cells, _GAP), pc.is_in(cells, pa.array(gaps, cells.type)))
    # The patterns below take milliseconds to compile, and most text has nothing of a number.
    if not pc.any(pc.match_substring_regex(cells, _HINT_OF_NUMBER)).as_py():
        nothing = np.full(len(cells), np.nan)
        return Readings(nothing, nothing, pa.repeat("", len(cells)), np.asarray(gap))
    found = pc.extract_regex(cells, _PARTS)
    part = {
        field.name: pc.struct_field(found, field.name).cast(pa.string()) for field in found.type
    }
    signs = pc.binary_join_element_wise(
        part["open"], part["sign"], part["late_sign"], part["close"], ""
    )
    # Accountants write a negative number in brackets, or with the sign last.
    negative = pc.is_in(signs, pa.array(["-", "−", "–", "()"]))
    valid = pc.and_not(pc.or_(negative, pc.is_in(signs, pa.array(["", "+"]))), gap)
    power = pc.replace_substring(pc.utf8_slice_codeunits(part["power"], 1), "−", "-")
    percent, plain = pc.equal(part["after"], "%"), pc.equal(power, "")
    valid = pc.and_not(valid, pc.and_not(percent, plain))
    # Moving the exponent, unlike dividing by 100, makes 7.1% the very number that 0.071 is.
    power = pc.if_else(plain, pc.if_else(percent, "-2", "0"), power)
    infinite = np.asarray(pc.match_substring_regex(cells, r"(?i)^[-+−]?(inf|infinity|∞|1\.#inf)$"))

    def value(decimal: str, thousands: str) -> Floats:
        marks = rf"(?:[{thousands}'’]|{_SPACE})"
        lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
        whole = rf"\d*|[1-9]\d{{0,2}}(?:{marks}\d{{3}})+{lakhs}"
        fits = pc.match_substring_regex(part["digits"], rf"^(?:{whole})(?:[{decimal}]\d*)?$")
        digits = pc.replace_substring_regex(
            pc.if_else(pc.and_(fits, valid), part["digits"], None), marks, ""
        )
        text = pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), power, "e")
        size = np.asarray(text.cast(pa.float64()))
        return np.where(
            infinite & ~np.asarray(gap), np.inf, np.where(np.asarray(negative), -size, size)
        )

    unit = pc.binary_join_element_wise(part["before"], part["after"], "").fill_null("")
    return Readings(value(".", ","), value(",", "."), unit, np.asarray(gap))
