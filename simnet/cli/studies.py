"""What ``compare`` found, as text for a terminal and as JSON."""

from typing import TYPE_CHECKING, Any

from simnet.cli import terminal
from simnet.cli.terminal import score
from simnet.core.errors import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from simnet.study.compare.result import Study

_ROLES = ("normalization", "similarity", "sparsifier")
_SHOWN_ROWS, _SHOWN_FEATURES, _MOST_SQUARED = 12, 5, 50
_SCALES = {
    "separation": ", from 0 (chance) to 1 (all neighbours share a row's category)",
    "agreement": ": how well the other choices reproduce a choice's communities",
}


def facts(study: "Study") -> dict[str, Any]:
    """Everything in the record, for JSON."""
    return {
        "verdict": study.verdict,
        "p_value": study.p_value,
        "score": study.score,
        "ranking": study.table,
        "usual": study.usual,
        "per_category": study.per_category.reset_index(names="category"),
        "confusions": _confusions(study),
        "misfits": study.misfits.reset_index(names="id"),
        "drivers": study.drivers.reset_index(names="name"),
        "features": study.features.reset_index(names="feature"),
        "permanova": study.permanova.reset_index(names="choice"),
        "design": study.design,
        "skipped": study.skipped,
        "settings": {
            name: list(own) if name == "matrices" else own for name, own in study.settings.items()
        },
        "remarks": study.remarks,
    }


def _confusions(study: "Study") -> dict[Any, dict[Any, float]]:
    """By category and by that of the neighbours. Of many categories, zeros are left out."""
    if len(study.per_category) <= _MOST_SQUARED:
        return study.confusions.to_dict("index")
    shares: dict[Any, dict[Any, float]] = {name: {} for name in study.per_category.index}
    for category, neighbours, share in study.neighbour_shares.itertuples(index=False):
        shares[category][neighbours] = share
    return shares


def show(study: "Study") -> None:
    """Print the evidence, then the verdict, which thus stays on the screen."""
    _show_ranking(study)
    _show_skipped(study.skipped)
    _show_by_k(study)
    _show_categories(study)
    _show_communities(study)
    _show_drivers(study.drivers)
    _show_features(study.features)
    _show_permanova(study.permanova)
    terminal.verdict(study.verdict)
    if not _can_be_built(study):
        terminal.section("The best network")
        terminal.paragraph(
            "simnet build would not give the graph that was scored. To keep it, add -o best.gexf.",
            "  ",
        )
        return
    terminal.section("The best choice, as options for simnet build")
    settings, best = study.settings, {role: study.table[role][0] for role in _ROLES}
    if study.design.get("depth"):
        best["normalization"] = study.best.methods["normalization"]
    group = None if settings["group"] == "none" else settings["group"]
    given = settings | {"seed": settings["rng"], "group": group}
    usual = {"group": None, "missing": "neighbours", "search": "exact", "seed": 0}
    terminal.options(best | {name: given[name] for name in usual if given[name] != usual[name]})


def _can_be_built(study: "Study") -> bool:
    """``build`` holds no labels out, finds no replicates, and knows no strata or second file."""
    best, settings = study.table.iloc[0], study.settings
    return not (
        "relevance" in best["normalization"]
        or best["similarity"] in settings.get("matrices", ())
        or settings["within"] is not None
        or study.design.get("replicates_shown_by")
        or study.design.get("shallow_rows")
    )


def _show_ranking(study: "Study") -> None:
    """Name in the heading what all rows share. Three method strings would not fit on a line."""
    ranking = study.table
    varied = [role for role in _ROLES if ranking[role].nunique() > 1] or [_ROLES[0]]
    parts = [ranking]
    if len(varied) == len(_ROLES):
        parts = [part for _, part in ranking.groupby("sparsifier", sort=False)]
    roles = varied[:2]
    # Sparser graphs score higher, so a sweep of sparsifiers is read beside their sizes.
    size = "edges" if "sparsifier" in varied or "at_equal_edges" in ranking else ""
    for part in parts:
        if part is not parts[0]:
            terminal.paragraph()
        shared = " and ".join(part[role].iloc[0] for role in _ROLES if role not in roles)
        terminal.heading(f"Ranking of {counted(len(part), 'choice')}, with {shared}")
        _show_choices(study, part, roles, size)
    legend = f"The score is {study.score}{_SCALES.get(study.score, '')}. "
    ties = ranking["tied_with_best"].iloc[1:].any()
    legend += f"* marks the best{' and those tied with it' if ties else ''}."
    if "at_equal_edges" in ranking:
        legend += " Ties are judged at as many edges as the best has."
    if "largest_degree" in ranking:
        legend += f" The largest degree in the best graph is {ranking['largest_degree'][0]:,}."
    terminal.paragraph(legend, "  ")


def _show_choices(study: "Study", part: "pd.DataFrame", roles: list[str], size: str) -> None:
    columns = {role: part[role].tolist() for role in roles}
    scores = zip(part[study.score], part["tied_with_best"], strict=True)
    columns["score "] = [score(value) + ("*" if tied else " ") for value, tied in scores]
    # There is no room for both this and the scores at equal edges.
    if part["low"].notna().any() and "at_equal_edges" not in part:
        ends = zip(part["low"], part["high"], strict=True)
        columns["95% interval"] = [f"{score(low)} to {score(high)}" for low, high in ends]
    if "at_equal_edges" in part:
        columns["at equal edges"] = [
            "" if own != own else score(own) for own in part["at_equal_edges"]
        ]
    if size in part and not part[size].hasnans:
        columns[size] = [f"{count:,}" for count in part[size]]
    right = "<" * len(roles) + ">" * (len(columns) - len(roles))
    columns[""] = ["usual" * (rank == study.usual) for rank in part.index]
    terminal.table(zip(*columns.values(), strict=True), list(columns), right)


def _show_communities(study: "Study") -> None:
    scored = study.table.reindex(columns=["communities", "modularity", "ari", "ami"]).dropna()
    names = {study.usual: "usual", 0: "best"}
    rows = [
        (names[rank], f"{count:,.0f}", *map(score, scores))
        for rank, count, *scores in scored.itertuples()
        if rank in names
    ]
    if rows:
        terminal.section("Communities, and how well they match the categories")
        terminal.table(rows, ("network", *scored), "<>>>>")


def _show_skipped(skipped: "pd.DataFrame") -> None:
    if len(skipped):
        terminal.section(f"Left out: {counted(len(skipped), 'choice')}")
    for reason, choices in skipped.groupby("reason", sort=False):
        pairs = (choices["normalization"] + " with " + choices["similarity"]).unique().tolist()
        terminal.paragraph(f"{listing(pairs, 4)}: {reason}", "  ")


def _show_by_k(study: "Study") -> None:
    by_k = study.by_k.dropna(axis="columns", how="all")
    if by_k.empty:
        return
    terminal.section("Separation by the number of neighbours")
    rows = []
    for k, scores in by_k.items():
        winner = study.table.iloc[int(scores.argmax())]
        choice = f"{winner['normalization']} with {winner['similarity']}"
        rows.append((k, score(scores[0]), score(scores.max()), choice))
    terminal.table(rows, ("k", "the winner", "highest", "reached by"), ">>>")


def _show_categories(study: "Study") -> None:
    import pandas as pd

    if study.per_category.empty:
        return
    many = len(study.per_category) > _SHOWN_ROWS
    shown = study.per_category.sort_values("separation", kind="stable").head(_SHOWN_ROWS)
    terminal.section(f"Categories in the best network{', least separate first' * many}")
    rows = [
        (
            category,
            f"{row['rows']:,}",
            score(row["separation"]),
            f"{row['confused_with']} ({row['share']:.1%} of neighbours)"
            if pd.notna(row["confused_with"]) and row["share"] > 0
            else "",
        )
        for category, row in (shown if many else study.per_category).astype(object).iterrows()
    ]
    terminal.table(
        rows,
        ("category", "rows", "separation", "confused with"),
        "<>>",
        wrap_last=True,
    )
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
    terminal.section("What else the networks separate")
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


def _show_features(features: "pd.DataFrame") -> None:
    if features.empty:
        return
    terminal.section("The features that tell the categories apart")
    rows = [
        (name, score(share), _p(p_value), score(weight), "" if category is None else category)
        for name, share, p_value, category, weight in features.head(_SHOWN_FEATURES).itertuples()
    ]
    terminal.table(rows, ("feature", "eta squared", "p", "weight", "highest in"), "<>>>")
    terminal.more(len(features) - len(rows), "more", "--json has them all.")


def _show_permanova(analyses: "pd.DataFrame") -> None:
    if analyses.empty:
        return
    terminal.section("PERMANOVA, and the test of equal dispersion")
    rows = [
        (
            name,
            f"{row['rows']:,}",
            score(row["r_squared"]),
            f"{row['f']:,.2f}",
            _p(row["p_value"]),
            _p(row["dispersion_p_value"]),
        )
        for name, row in analyses.iterrows()
    ]
    terminal.table(rows, ("choice", "rows", "R squared", "F", "p", "dispersion p"), "<>>>>>")


def _p(p_value: float) -> str:
    return "-" if p_value != p_value else f"{p_value:.2g}"
