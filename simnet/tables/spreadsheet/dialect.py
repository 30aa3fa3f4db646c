"""The marks that divide text into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from simnet.core.errors import SimnetError

_LONG_RUN = re.compile(r"\s{2,}")


@dataclass(frozen=True)
class Dialect:
    """How a file writes its cells. A separator of one space stands for any run of spaces."""

    separator: str
    quote: str
    escape: str | None

    def fields(self, line: str) -> list[str]:
        """The cells of one row."""
        return next(self._rows(line.strip(" ")), [])

    def is_padded(self, line: str) -> bool:
        """Whether a line has spaces that are no part of its cells, which Arrow cannot skip."""
        if self.separator == " ":
            return line != " ".join(line.split())
        return f"{self.separator} {self.quote}" in line

    def padded_rows(self, text: str, sample: list[str]) -> list[list[str]]:
        """All rows of text whose cells are lined up with spaces."""
        if self.separator != " ":
            return list(self._rows(text))
        # Where cells hold single spaces, as in "Owl monkey", only longer runs divide them.
        by_any_run = Counter(len(self.fields(line)) for line in sample)
        by_long_runs = Counter(len(_LONG_RUN.split(line.strip())) for line in sample)
        columns, agreeing = by_long_runs.most_common(1)[0]
        if columns > 1 and agreeing > max(by_any_run.values()):
            return [_LONG_RUN.split(line.strip()) for line in text.splitlines()]
        return list(self._rows("\n".join(map(str.strip, text.replace("\t", " ").splitlines()))))

    def _rows(self, text: str) -> Iterator[list[str]]:
        return csv.reader(
            io.StringIO(text, newline=""),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )


def sample_lines(data: bytes) -> list[str]:
    """Some whole lines, spread over the top of the file so that no preamble outvotes the table."""
    file = io.BytesIO(data)
    top = b"".join([*file.readlines(2**18), *islice(file, 4)])
    lines = [line for line in top.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith((b"#", b"!"))] or lines
    # Long lines are slow to judge, and a few of them tell as much as many short ones.
    count = min(40, max(3, 2**14 * len(lines) // max(1, sum(map(len, lines)))))
    return [line.decode() for line in lines[:: 1 + len(lines) // count]]


def find_dialect(lines: list[str], separator: str | None) -> Dialect:
    """Ask CleverCSV for the marks."""
    from clevercsv import Detector

    found = Detector().detect("\n".join(lines), delimiters=separator and [separator])
    if separator is None and (found is None or str(found.delimiter) not in ",;\t |"):
        raise SimnetError(
            "The mark between the cells is unclear. Name it with separator= (--separator): "
            "comma, semicolon, tab or space."
        )
    # A file of one column has no separator; a tab then splits nothing.
    return Dialect(
        separator or (found and found.delimiter) or "\t",
        (found and found.quotechar) or '"',
        (found and found.escapechar) or None,
    )
