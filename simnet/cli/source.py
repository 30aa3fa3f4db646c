"""The file that a command reads, and every option on how to read it."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import simnet as sn
from simnet.cli import terminal
from simnet.core.errors import SimnetError

if TYPE_CHECKING:
    from simnet.core.table import Table

_reading = partial(Option, rich_help_panel="Reading the file")


@dataclass(frozen=True)
class Source:
    """The arguments of ``read_table``."""

    path: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="Text, Excel, ODS, Parquet, .npy, ARFF, Matrix Market, .h5ad, GCT, BIOM TSV, "
            "mothur, featureCounts or a 10x folder; - for standard input.",
        ),
    ]
    label: Annotated[str | None, Option(metavar="COLUMN", help="The known categories.")] = None
    id: Annotated[str | None, _reading(metavar="COLUMN", help="The rows' ids, or none.")] = None
    features: Annotated[
        list[str] | None, _reading(metavar="A,B", help="Use only these columns; * is a wildcard.")
    ] = None
    exclude: Annotated[
        list[str] | None, _reading(metavar="A,B", help="Leave these columns out, likewise.")
    ] = None
    exclude_rows: Annotated[
        list[str] | None,
        _reading(metavar="A,B", help="Leave these rows of the file out, likewise."),
    ] = None
    order: Annotated[
        list[str] | None,
        _reading(metavar="COLUMN=A,B", help="An ordered feature's levels, lowest first. Repeats."),
    ] = None
    transpose: Annotated[
        bool, _reading("--transpose", metavar="", help="The file has a row for each feature.")
    ] = False
    metadata: Annotated[
        str | None, _reading(metavar="FILE", help="More columns, joined by id.")
    ] = None
    sheet: Annotated[
        str | None, _reading(metavar="NAME", help="A workbook's sheet, or its number from 1.")
    ] = None
    header: Annotated[
        str | None, _reading(metavar="ROW", help="The row of the column names, from 1, or none.")
    ] = None
    separator: Annotated[
        str | None, _reading(metavar="MARK", help="comma, semicolon, tab, space or another mark.")
    ] = None
    decimal: Annotated[str | None, _reading(metavar="MARK", help="point or comma.")] = None
    encoding: Annotated[
        str | None,
        _reading(metavar="NAME", help="The text encoding, if not Unicode, such as cp1252."),
    ] = None
    gaps: Annotated[
        list[str] | None,
        _reading(metavar="TEXT", help="A spelling of a missing value, such as -999. Repeats."),
    ] = None
    numbers: Annotated[
        list[str] | None,
        _reading(metavar="NUMBER", help="A value such as -999 that was measured. Repeats."),
    ] = None
    lookalikes: Annotated[
        str | None, _reading(metavar="WAY", help="merge or apart, for categories such as a and A.")
    ] = None

    @property
    def files(self) -> list[str]:
        """The files that no output may replace, with one that the shell redirects to us."""
        files = [file for file in (self.path, self.metadata) if file is not None]
        return ["/dev/stdin" if file == "-" else file for file in files]

    def read(self, *keys: str | None) -> "Table":
        """Read, and say what was read. ``keys`` name columns that are no features."""
        from simnet.tables import take_column

        lists: dict[str, Any] = {
            name: split_names(vars(self)[name]) for name in ("features", "exclude", "exclude_rows")
        }
        orders = (text.partition("=") for text in self.order or ())
        lists["order"] = {column: split_names([levels]) for column, _, levels in orders}
        table = sn.read_table(**vars(self) | lists)
        for key in keys:
            table = table if key is None else take_column(table, key, "group")[0]
        terminal.status(f"Read {'standard input' if self.path == '-' else self.path}: {table}.")
        terminal.remark(*table.remarks)
        return table


def split_names(lists: list[str] | None) -> list[str] | None:
    """Split lists at commas, as in a CSV file: a name that holds one goes in double quotes."""
    import csv

    if not lists:
        return None
    try:
        return [name for text in lists for name in next(csv.reader([text], skipinitialspace=True))]
    except csv.Error:
        raise SimnetError(f"Separate the columns in {lists} by commas, on one line.") from None


def table_facts(table: "Table") -> dict[str, Any]:
    """What was read, for JSON."""
    return {
        "rows": len(table),
        "features": table.features,
        "label": table.label_name,
        "categories": 0 if table.labels is None else len(set(table.labels) - {None}),
        "id": table.id_name,
        "attributes": list(table.attributes),
        "gaps": int(table.gaps.sum()),
    }
