"""``simnet demo``: the paper's experiment on built-in data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import simnet as sn
from simnet.cli import terminal
from simnet.cli.options import AsJson, SeedOption
from simnet.cli.outputs import OutputKind, Outputs
from simnet.cli.startup import explain_compilation, import_igraph_alone
from simnet.cli.terminal import score
from simnet.core.errors import SimnetError
from simnet.core.files import as_path

if TYPE_CHECKING:
    from simnet.study.paper import Experiment

_TITLE = "The eight networks of Benatti & Costa (2024), Figures 8 to 10"
_QUESTION = (
    "The paper's data in the proportional space: which choices separate its categories best?"
)
_SCORES = {
    "modularity": "that of the two categories, with every pair kept, as in the paper. It grows "
    "with the exponent d, so it only ranks networks under one similarity.",
    "separation": "how far above chance a row's neighbours share its category, on the graph of the "
    "15 nearest. Half the rows cannot be told apart, so about 0.5 is the ceiling.",
}
_FILES = {
    "report.html": "the networks, and a comparison in the proportional space",
    "spn-coincidence.gexf": "network 9b (proportional space), ready for Gephi",
    "two-categories.csv": "the proportional space's data, for the other commands",
}


def demo(
    folder: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="Where the files go.")
    ] = "simnet-demo",
    seed: SeedOption = 0,
    as_json: AsJson = False,
) -> None:
    """Run the paper's experiment on built-in data.

    It builds and scores the eight networks of Figures 8 to 10 in
    Benatti & Costa, Normalization in Proportional Feature Spaces (2024),
    and writes a report and a file for Gephi.
    """
    from simnet.study.paper import paper_experiment

    table = sn.datasets.two_categories(rng=seed)
    place = _made(as_path(folder))
    outputs = Outputs.checked([str(place / name) for name in _FILES], list(OutputKind))
    terminal.status(f"Drew the paper's data: {table}.")
    import_igraph_alone()
    explain_compilation()
    experiment = paper_experiment(seed)
    _write(experiment, table, outputs, seed)
    if as_json:
        terminal.print_json(
            {
                "figures": experiment.table.reset_index(),
                "sharpened_euclidean": experiment.sharpened,
                "outputs": outputs.files,
            }
        )
        return
    terminal.separate()
    _show(experiment)
    terminal.heading(f"Files in {place}")
    terminal.definitions(_FILES)
    terminal.section("Next")
    terminal.command("simnet", "compare", place / "two-categories.csv", "--label", "category")


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SimnetError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another with -o."
        ) from None
    return folder


def _write(experiment: "Experiment", table: "sn.Table", outputs: Outputs, seed: int) -> None:
    import numpy as np
    import pandas as pd

    from simnet.export import write_csv
    from simnet.report import Gallery, Panel, write_report

    figures, networks = experiment.table, experiment.networks
    positions = {figure: sn.compute_layout(one, rng=seed) for figure, one in networks.items()}
    panels = [
        Panel(
            networks[figure],
            f"Figure {figure}: {row['space']} space",
            f"modularity {score(row['category_modularity'])}",
            positions[figure],
        )
        for figure, (_, row) in zip(networks, figures.iterrows(), strict=True)
    ]
    texts = [*_lessons(experiment), *(f"The {name} is {text}" for name, text in _SCORES.items())]
    texts += ["The verdict above and the sections below are about the proportional space alone."]
    gallery = Gallery(_TITLE, panels, "\n\n".join(texts), figures)
    study = sn.compare(table, normalizations=figures["normalization"].unique(), rng=seed)
    diagnosis, command = sn.diagnose(table), f"simnet demo --seed {seed}"
    partition = sn.find_communities(networks["9b"], rng=seed)
    data = pd.DataFrame(np.asarray(table.values), columns=table.features).assign(
        category=table.labels
    )
    outputs.write(
        {
            OutputKind.REPORT: lambda path: write_report(
                study, path, diagnosis, command=command, title=_QUESTION, galleries=[gallery]
            ),
            OutputKind.GRAPH: lambda path: sn.write_graph(
                networks["9b"], path, partition, positions["9b"]
            ),
            OutputKind.TABLE: lambda path: write_csv(data, path),
        }
    )


def _show(experiment: "Experiment") -> None:
    terminal.heading(_TITLE)
    terminal.table(
        (
            (figure, *choice, score(modularity), score(separation))
            for figure, *choice, modularity, separation in experiment.table.itertuples()
        ),
        ("", "space", "normalization", "similarity", *_SCORES),
        "<<<<>>",
    )
    terminal.paragraph()
    terminal.definitions(_SCORES)
    terminal.section("What it shows")
    for text in _lessons(experiment):
        terminal.paragraph(text, "  ")
        terminal.paragraph()


def _lessons(experiment: "Experiment") -> list[str]:
    figures = experiment.table
    modularity, separation = figures["category_modularity"], figures["separation"]
    best = str(modularity[["9a", "9b", "9c"]].idxmax())
    paper = "as in the paper" if best == "9b" else "though spn does in the paper"
    return [
        "The same 400 points are seen in two spaces. Figure 8 is from the uniform space, where "
        "they were drawn. Figures 9 and 10 are from the proportional space, where each x becomes "
        "±2^|x|.",
        f"In the proportional space, {figures['normalization'][best]} gives the best coincidence "
        f"network ({best}, {score(modularity[best])}), {paper}. The modified Jaccard index ignores "
        "each feature's scale, so 10a to 10c are one network.",
        "In the uniform space, the Euclidean network seems to fail "
        f"(8a, {score(modularity['8a'])}), but that comes from keeping every pair at exponent 1, "
        "where far pairs weigh nearly as much as near ones. With d=30 it reaches "
        f"{score(experiment.sharpened)}. On the 15 nearest, its separation is "
        f"{score(separation['8a'])}; 9b has {score(separation['9b'])} in the proportional space.",
    ]
