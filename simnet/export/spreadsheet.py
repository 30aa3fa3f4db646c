"""CSV files in which a spreadsheet finds no formula."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from simnet.core.files import PathLike, whole_file
from simnet.core.network import Network
from simnet.core.threads import blocks
from simnet.core.types import Array
from simnet.export.nodes import Nodes
from simnet.export.text import Column, float_texts, legible

RESERVED: tuple[str, ...] = ("id", "x", "y")

# Text that a spreadsheet would run, also behind apostrophes, so that the guard can be undone.
_FORMULA = re.compile(r"'*(?![-+][0-9]*\.?[0-9]+\Z)(\s*[-+=@]|[\t\r])")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')


def write_csv(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a DataFrame as a CSV file that is safe to open in a spreadsheet, whole or not at all.

    Text that would run as a formula gets an apostrophe in front. Numbers keep every digit. The
    index is written too, unless it is an unnamed row counter.

    Parameters
    ----------
    frame
        The table, such as ``study.table``.
    path
        The file to write.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> from simnet.export import write_csv
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "scores.csv")
    ...     write_csv(pd.DataFrame({"name": ["=1+1", "b"], "score": [-0.5, None]}), path)
    ...     print(path.read_text())
    name,score
    '=1+1,-0.5
    b,
    """
    index = frame.index
    columns: list[tuple[Any, pd.Series[Any]]] = list(frame.items())
    if index.names != [None] or not pd.api.types.is_integer_dtype(index):
        levels = map(index.get_level_values, range(index.nlevels))
        columns[:0] = [(level.name or "", level.to_series()) for level in levels]
    titled = [
        (" ".join(map(str, name)) if isinstance(name, tuple) else str(name), Column.of(values))
        for name, values in columns
    ]
    with whole_file(path) as file:
        file.writelines(map(str.encode, _for_excel(titled, len(frame))))


def rows_text(network: Network, nodes: Nodes) -> Iterator[str]:
    """Write a row for each node, with its columns and its position as it was given."""
    columns = [("id", Column(nodes.names, "string")), *nodes.columns.items()]
    if nodes.positions is not None:
        columns += zip("xy", map(Column.of, nodes.positions.T), strict=True)
    return _for_excel(columns, network.n_nodes)


def _for_excel(columns: Sequence[tuple[str, Column]], count: int) -> Iterator[str]:
    header = ",".join(cell(legible(title)) for title, _ in columns) + "\n"
    pieces = [header, *csv_rows([column for _, column in columns], count, cell)]
    # Excel takes a file for UTF-8 only by this mark, which some other readers trip over.
    yield "" if all(map(str.isascii, pieces)) else "\ufeff"
    yield from pieces


def csv_rows(columns: Sequence[Column], count: int, escape: Callable[[str], str]) -> Iterator[str]:
    """Write ``count`` rows, with ``escape`` for the free text."""
    for start, stop in blocks(count, 2**12):
        cells = [
            decimal_texts(column.values[start:stop])
            if column.kind == "double"
            else column.texts(slice(start, stop), escape)
            for column in columns
        ]
        # Readers skip an empty line, which is what a lone missing value would be.
        yield "".join([(",".join(row) or '""') + "\n" for row in zip(*cells, strict=True)])


def decimal_texts(values: Array) -> list[str]:
    """Write floats with a decimal point each, by which Gephi guesses the column's type."""
    return [text if "." in text else text.replace("e", ".0e") for text in float_texts(values)]


def cell(text: str) -> str:
    """Write text as one cell that stays text."""
    text = "'" + text if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def unguarded(text: str) -> str:
    """Remove the apostrophe that ``cell`` put before a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
