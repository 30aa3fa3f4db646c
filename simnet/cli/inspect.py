"""``simnet inspect``: how a file was read, and what kind each feature is."""

from typing import TYPE_CHECKING, Annotated, Any

import simnet as sn
from simnet.cli import terminal
from simnet.cli.options import AsJson, flag, output
from simnet.cli.outputs import OutputKind, Outputs
from simnet.cli.source import Source, table_facts
from simnet.core.errors import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from simnet.core.table import Table

_SHOWN_FEATURES = 40


def inspect(
    *,
    source: Source,
    every: Annotated[
        bool, flag("--all", help=f"List every feature, not only the first {_SHOWN_FEATURES}.")
    ] = False,
    files: Annotated[list[str] | None, output("every figure on every feature (.csv)")] = None,
    as_json: AsJson = False,
) -> None:
    """Show how a file is read, and what kind each feature is.

    Example: simnet inspect wine.csv --label cultivar
    """
    outputs = Outputs.checked(files, [OutputKind.TABLE], source.files)

    from simnet.export import write_csv

    table = source.read()
    terminal.remark(*filter(None, [table.undetected]))
    whole = sn.diagnose_table(table)
    diagnosis = whole.features
    outputs.write({OutputKind.TABLE: lambda path: write_csv(diagnosis, path)})
    if as_json:
        terminal.print_json(
            {
                "table": table_facts(table),
                "categories": _categories(table),
                "diagnosis": diagnosis.reset_index(),
                "kinds": whole.kinds,
                "suggested": diagnosis.attrs,
                "remarks": table.remarks,
                "outputs": outputs.files,
            }
        )
        return
    terminal.separate()
    _show_roles(table)
    terminal.paragraph()
    _show_features(diagnosis, len(diagnosis) if every else _SHOWN_FEATURES)
    terminal.section("Suggested for the table")
    terminal.options(diagnosis.attrs)
    terminal.paragraph(f"{whole.reason} That is a guess, and simnet compare measures it.", "  ")


def _categories(table: "Table") -> dict[Any, int]:
    import pandas as pd

    return {} if table.labels is None else pd.Series(table.labels).value_counts().to_dict()


def _show_roles(table: "Table") -> None:
    terminal.heading(f"Table: {counted(len(table), 'row')}")
    roles = {
        "features": listing(table.features),
        "id": f"{table.id_name or 'none, so the rows are numbered'}: {listing(table.ids, 3)}",
        "label": "none. --label COLUMN names the categories.",
    }
    if table.labels is not None:
        sizes = _categories(table)
        named = listing([f"{category} ({size:,})" for category, size in sizes.items()], 12)
        without = len(table) - sum(sizes.values())
        roles["label"] = f"{table.label_name}: {named}" + (
            f"; none for {counted(without, 'row')}" if without else ""
        )
    if len(table.attributes.columns):
        roles["attributes"] = listing(table.attributes.columns, 30)
    missing = table.gaps
    roles["missing"] = (
        f"{missing.sum():,}, in {counted(int((missing > 0).sum()), 'row')}"
        if missing.any()
        else "none"
    )
    terminal.definitions(roles)


def _show_features(diagnosis: "pd.DataFrame", most: int) -> None:
    kinds = ", ".join(f"{n:,} {kind}" for kind, n in diagnosis["kind"].value_counts().items())
    terminal.heading(f"Features: {kinds}")
    shown = diagnosis.head(most)
    terminal.table(
        (
            (
                name,
                row["kind"],
                *(terminal.score(row[end], "z.4g") for end in ("minimum", "maximum")),
                f"{row['zeros']:,}",
                f"{row['gaps']:,}",
                terminal.score(row["skew"], "z.1f"),
            )
            for name, row in shown.to_dict("index").items()
        ),
        ("feature", "kind", "min", "max", "zeros", "missing", "skew"),
        "<<>>>>>",
    )
    terminal.more(len(diagnosis) - len(shown), "more", "--all lists them.")
    terminal.section("Why, and what suits each kind")
    terminal.definitions(
        {
            str(kind): "; ".join(f"{why} ({n:,})" for why, n in of["reason"].value_counts().items())
            + f". Try {' or '.join(of['suggested'].unique())}."
            for kind, of in diagnosis.groupby("kind", sort=False)
        }
    )
