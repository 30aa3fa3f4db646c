"""Bytes as UTF-8 text, and the marks that divide it into cells."""

import re
from dataclasses import dataclass

from simnet.core.errors import SimnetError

# Left free to choose, detectors read the few accents of a Western table as Baltic or Central
# European. Other code pages therefore need the encoding option.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAMPLE_LINES = 40


def utf8(data: bytes, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    """Recode text as UTF-8; also return remarks."""
    if encoding is None and data.isascii() and b"\0" not in data:
        return data, ()
    remarks: tuple[str, ...] = ()
    if encoding is None:
        from charset_normalizer import from_bytes

        found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
        best = found.best()
        text = "\0" if best is None else str(best)
        if best is not None and best.encoding == "cp1252":
            remarks = (
                "Read as Western European text (cp1252). If names look garbled, give the encoding "
                "with encoding= (--encoding).",
            )
    else:
        try:
            text = data.decode(encoding)
        except UnicodeError:
            text = "\0"
    if "\0" in text:
        raise SimnetError(
            f"The file is not {encoding or 'Unicode or Western European'} text, nor a workbook, "
            "Parquet, .npy or .h5ad file. If it is text, name its encoding with encoding= "
            "(--encoding); otherwise save it as CSV."
        )
    return text.removeprefix("\ufeff").encode(errors="replace"), remarks


@dataclass(frozen=True)
class Dialect:
    """How a file writes its cells."""

    separator: str
    quote: str = '"'
    escape: str | None = None


def sample_lines(data: bytes) -> list[str]:
    """Some whole lines from the top of the file, fewer if they are long, leaving out comments."""
    end = data.find(b"\n", 2**18)
    for _ in range(4):
        end = data.find(b"\n", end + 1) if end >= 0 else end
    lines = [line for line in (data if end < 0 else data[:end]).splitlines() if line.strip()]
    lines = [line for line in lines if not re.match(rb"[#!%]|//|;;; ", line)] or lines
    # A long preamble must not outvote the table, so half come from further down.
    half = _SAMPLE_LINES // 2
    later = lines[half:]
    return [line.decode() for line in lines[:half] + later[len(later) // 2 :][: 2 * half]]


def find_dialect(lines: list[str], separator: str | None) -> Dialect:
    """Find the dialect. A separator of one space stands for any run of spaces."""
    from clevercsv import Detector

    sample = "\n".join(map(_shortened, lines))
    sample = re.sub(r" ?([,;\t|]) ?", r"\1", re.sub(r" +", " ", sample))
    found = Detector().detect(sample, delimiters=[separator] if separator else list(",;\t |"))
    if found is None and separator is None:
        raise SimnetError(
            "The mark between the cells is unclear. Name it with separator= (--separator): "
            "comma, semicolon, tab or space."
        )
    # A file of one column has no separator; a tab then splits nothing.
    separator = separator or (found and found.delimiter) or "\t"
    quote = "'" if found and found.quotechar == "'" and '"' not in sample else '"'
    escaped = found and found.escapechar == "\\" and "\\" + quote in sample
    return Dialect(str(separator), quote, "\\" if escaped else None)


def _shortened(line: str) -> str:
    """The first few dozen cells of a line, which tell as much as thousands."""
    for mark in "\t;|, ":
        if line.count(mark) > 40:
            return mark.join(
                re.split(f"{re.escape(mark)}" + "+" * (mark == " "), line, 40)[:40]
            ).strip(" ")[:4000]
    return line.strip(" ")[:4000]
