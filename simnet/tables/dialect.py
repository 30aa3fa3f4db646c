"""Bytes as UTF-8 text, and the marks that divide it into cells."""

import re
from dataclasses import dataclass

from simnet.core.errors import SimnetError

# Left free to choose, detectors read the few accents of a Western table as Baltic or Central
# European. Other code pages therefore need the encoding option.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_LINES = 40
_COMMENTS = (b"#", b"!", b"%", b"//", b";;; ")


def utf8(data: bytes, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    """Recode text as UTF-8; also return remarks."""
    if encoding is None and data.isascii() and b"\0" not in data:
        return data, ()
    found = encoding or _detect(data)
    try:
        text = data.decode(found)
    except UnicodeError:
        text = None
    # Fixed-width exports pad with a few NULs; binary files and misread UTF-16 are full of them.
    if text is None or text.count("\0") > len(text) / 4 or re.search("[\1-\6]", text[:1000]):
        raise SimnetError(
            f"The file is not {encoding or 'Unicode or Western European'} text, nor a workbook, "
            "Parquet, .npy or .h5ad file. If it is text, name its encoding with encoding= "
            "(--encoding); otherwise save it as CSV."
        )
    remark = (
        "Read as Western European text (cp1252). If names look garbled, give the encoding with "
        "encoding= (--encoding)."
    )
    remarks = (remark,) if encoding is None and found == "cp1252" else ()
    return text.removeprefix("\ufeff").replace("\0", "").encode(errors="replace"), remarks


def _detect(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "utf-8"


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
    lines = [line for line in lines if not line.startswith(_COMMENTS)] or lines
    # A long preamble must not outvote the table, so half come from further down.
    half = _SAMPLE_LINES // 2
    later = lines[half:]
    return [line.decode() for line in lines[:half] + later[len(later) // 2 :][: 2 * half]]


def find_dialect(lines: list[str], separator: str | None) -> Dialect:
    """Find the dialect. A separator of one space stands for any run of spaces."""
    from clevercsv import Detector

    sample = "\n".join(map(_shortened, lines))
    sample = re.sub(r" ?([,;\t|]) ?", r"\1", sample)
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
    line = re.sub(" +", " ", line[:20_000]).strip(" ")
    mark = next((mark for mark in "\t;|, " if line.count(mark) > 40), "\n")
    return mark.join(line.split(mark)[:40])[:4000]
