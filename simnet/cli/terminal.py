"""Results on standard output and remarks on standard error. Users' text stays text in both.

Nothing is ever cut to fit: prose wraps between words, and a table takes the width
that it needs.
"""

import json
import logging
import math
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import typer
from rich.cells import cell_len

from simnet.core.display import printable

_WIDEST_PROSE, _NARROWEST_COLUMN = 100, 20
_BELOW = " " * 6
# The library's messages name an option as Python and as the command line spell it.
_BOTH_SPELLINGS = re.compile(r"\b(\w+)=(?:True|(\S*))(?: or \1=(\S+))? \(--([\w-]+)\)")

_said: set[str] = set()


def heading(text: str) -> None:
    """Start a part of the results."""
    typer.secho(printable(text), bold=True)


def paragraph(text: str = "", indent: str = "") -> None:
    """Print prose among the results."""
    typer.echo(_wrapped(text, indent, indent))


def section(title: str) -> None:
    """Start a further part of the results."""
    paragraph()
    heading(title)


def command(*words: object) -> None:
    """Print words for a shell on one line, so that they can be copied."""
    typer.echo(f"  {printable(shlex.join(map(str, words)))}")


def options(values: Mapping[Any, object]) -> None:
    """Print options that can be copied."""
    command(*(word for name, value in values.items() for word in (f"--{name}", value)))


def verdict(text: str) -> None:
    """End the results with their meaning."""
    section("Verdict")
    paragraph(text, "  ")


def table(
    rows: Iterable[Sequence[object]],
    header: Sequence[str] = (),
    right: str = "",
    wrap_last: bool = False,
) -> None:
    """Print aligned columns. ``right`` has ``>`` at the place of each column that is set right."""
    cells = [list(map(printable, row)) for row in [*([header] if header else []), *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        padded = []
        for at, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if right[at : at + 1] == ">" else cell + padding)
        start = "  ".join(["", *padded[:-1], ""])
        line = start + padded[-1]
        is_header = bool(header) and not number
        if wrap_last and row[-1] and cell_len(start) + _NARROWEST_COLUMN <= _width():
            line = _wrapped(row[-1], start, " " * cell_len(start))
        elif wrap_last and row[-1]:
            # With no room beside the others, each cell goes below its row, under its column's name.
            below = _wrapped(f"{header[-1]}: {row[-1]}" if header else row[-1], _BELOW, _BELOW)
            line = start if is_header else f"{start.rstrip()}\n{below}"
        typer.secho(line.rstrip(), dim=is_header or None)


def definitions(entries: Mapping[str, str]) -> None:
    """Print names with their texts beside them, wrapped in a column of their own."""
    table(entries.items(), wrap_last=True)


def more(hidden: int, kind: str, advice: str) -> None:
    """Count the rows that a table leaves out, if any, and say where to find them."""
    if hidden > 0:
        paragraph(f"... and {hidden:,} {kind}. {advice}", "  ")


def separate() -> None:
    """Leave a line between the remarks and the results, where both are on one screen."""
    if sys.stdout.isatty():
        typer.echo()


def score(value: float, form: str = "z.3f") -> str:
    """Write a score to three decimals, and one that does not apply as a dash."""
    return format(value, form) if math.isfinite(value) else "-"


def print_json(results: Mapping[str, Any]) -> None:
    """Print strict JSON in ASCII, with null for NaN."""
    typer.echo(json.dumps(_plain(results), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    if hasattr(value, "columns"):
        value = value.to_dict("records")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def drop_unwritten_results() -> None:
    """Close a standard output that cannot be written, or else Python would try again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


def status(text: str) -> None:
    """Say what was read or written."""
    typer.echo(_for_stderr(text), err=True)


def remark(*texts: str) -> None:
    """Pass on remarks that have not been made yet."""
    for text in texts:
        if text not in _said:
            _said.add(text)
            _notice("Note:", text, "yellow")


def error(text: str) -> None:
    """Say why the command stops."""
    _notice("Error:", text, "red")


def _notice(word: str, text: str, color: str) -> None:
    text = _for_stderr(f"{word} " + _BOTH_SPELLINGS.sub(_as_option, text))
    typer.echo(typer.style(word, fg=color, bold=True) + text[len(word) :], err=True)


def _as_option(spellings: re.Match[str]) -> str:
    _, *values, name = spellings.groups()
    return " or ".join(f"--{name} {value}" for value in values if value) or f"--{name}"


def _for_stderr(text: str) -> str:
    """In a log file, a message stays on one line, where it can be searched for."""
    return _wrapped(text, "", "  ") if sys.stderr.isatty() else printable(text)


def _width() -> int:
    return min(shutil.get_terminal_size().columns, _WIDEST_PROSE)


def _wrapped(text: str, first: str, others: str) -> str:
    return textwrap.fill(
        printable(text),
        _width(),
        initial_indent=first,
        subsequent_indent=others,
        break_long_words=False,
        break_on_hyphens=False,
    )


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        remark(record.getMessage())


@contextmanager
def remarks_once() -> Iterator[None]:
    """Show what the library logs as remarks, so that a result that repeats one adds nothing."""
    logger, handler = logging.getLogger("simnet"), _Remarks()
    _said.clear()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
