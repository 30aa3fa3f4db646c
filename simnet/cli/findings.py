"""What a comparison found, as text and as JSON."""

import math
from typing import TYPE_CHECKING, Any

from simnet.cli import terminal
from simnet.cli.terminal import score
from simnet.core.errors import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from simnet.core.findings import Findings

_ROLES = ("normalization", "similarity", "sparsifier")
_SHOWN_ROWS = 12
_SCALES = {"separation": ", from 0 (chance) to 1 (all neighbours share a row's category)"}


def facts(study: "Findings") -> dict[str, Any]:
    """Everything in the record, for JSON."""
    return {
        "verdict": study.verdict,
        "p_value": study.p_value,
        "score": study.score,
        "ranking": study.table,
        "usual": study.usual,
        "per_category": study.per_category.reset_index(names="category"),
        "confusions": study.confusions.to_dict("index"),
        "misfits": study.misfits.reset_index(names="id"),
        "drivers": study.drivers.reset_index(names="name"),
        "skipped": study.skipped,
        "settings": study.settings,
        "remarks": study.remarks,
    }


def show(study: "Findings") -> None:
    """Print the evidence, then the verdict, which thus stays on the screen."""
    roles = [role for role in _ROLES if role != "sparsifier" or study.table[role].nunique() > 1]
    _show_ranking(study, roles)
    _show_skipped(study.skipped)
    _show_by_k(study)
    _show_categories(study)
    _show_drivers(study.drivers)
    terminal.verdict(study.verdict)
    terminal.paragraph()
    terminal.heading("The best choice, as options for simnet build")
    terminal.options({role: study.table[role][0] for role in _ROLES})


def _show_ranking(study: "Findings", roles: list[str]) -> None:
    ranking = study.table
    shared = "" if "sparsifier" in roles else f", on {ranking['sparsifier'][0]} graphs"
    terminal.heading(f"Ranking of {counted(len(ranking), 'choice')}{shared}")
    rows = [
        (
            *(row[role] for role in roles),
            score(row[study.score]) + ("*" if row["tied_with_best"] else " "),
            f"{score(row['low'])} to {score(row['high'])}" if math.isfinite(row["low"]) else "-",
            f"{row['largest_degree']:,}",
            "usual" if rank == study.usual else "",
        )
        for rank, row in ranking.iterrows()
    ]
    header = (*roles, "score ", "95% interval", "degree", "")
    terminal.table(rows, header, "<" * len(roles) + ">>>")
    terminal.paragraph(
        f"The score is {study.score}{_SCALES.get(study.score, '')}. * marks the best and those "
        "tied with it. The degree is the largest in the graph.",
        "  ",
    )


def _show_skipped(skipped: "pd.DataFrame") -> None:
    if len(skipped):
        terminal.paragraph()
        terminal.heading(f"Left out: {counted(len(skipped), 'choice')}")
    for reason, choices in skipped.groupby("reason", sort=False):
        pairs = (choices["normalization"] + " with " + choices["similarity"]).unique().tolist()
        terminal.paragraph(f"{listing(pairs, 4)}: {reason}", "  ")


def _show_by_k(study: "Findings") -> None:
    by_k = study.by_k.dropna(axis="columns", how="all")
    if by_k.empty:
        return
    terminal.paragraph()
    terminal.heading("By the number of neighbours")
    rows = []
    for k, scores in by_k.items():
        winner = study.table.loc[scores.idxmax()]
        choice = f"{winner['normalization']} with {winner['similarity']}"
        rows.append((k, score(scores[0]), score(scores.max()), choice))
    terminal.table(rows, ("k", "best choice", "highest", "reached by"), ">>>")


def _show_categories(study: "Findings") -> None:
    import pandas as pd

    if study.per_category.empty:
        return
    many = len(study.per_category) > _SHOWN_ROWS
    shown = study.per_category.sort_values("separation", kind="stable").head(_SHOWN_ROWS)
    terminal.paragraph()
    terminal.heading(f"Categories in the best network{', least separate first' * many}")
    rows = [
        (
            category,
            f"{row['rows']:,}",
            score(row["separation"]),
            f"{row['confused_with']} ({row['share']:.1%} of neighbours)"
            if pd.notna(row["confused_with"]) and row["share"] > 0
            else "-",
        )
        for category, row in (shown if many else study.per_category).astype(object).iterrows()
    ]
    terminal.table(rows, ("category", "rows", "separation", "confused with"), "<>>", wrap_last=True)
    terminal.more(len(study.per_category) - len(rows), "more", "-o report.html has them all.")
    if len(study.misfits):
        terminal.paragraph(
            f"{counted(len(study.misfits), 'row lies', 'rows lie')} mostly among another "
            f"category. By id: {listing(study.misfits.index)}.",
            "  ",
        )


def _show_drivers(drivers: "pd.DataFrame") -> None:
    if len(drivers) < 2:
        return
    terminal.paragraph()
    terminal.heading("What else the networks separate")
    rows = [
        (
            name,
            f"{row['levels']:,}",
            score(row["separation"]),
            score(row["usual"]),
            "the label" if row["kind"] == "label" else "beats the label" * bool(row["beats_label"]),
        )
        for name, row in drivers.head(_SHOWN_ROWS).iterrows()
    ]
    terminal.table(rows, ("column", "levels", "in the best", "in the usual", ""), "<>>>")
    terminal.more(len(drivers) - len(rows), "more", "--json has them all.")
