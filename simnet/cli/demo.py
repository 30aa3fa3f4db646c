"""``simnet demo``: the paper's experiment on built-in data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import simnet as sn
from simnet.cli import terminal
from simnet.cli.options import AsJson, Seed
from simnet.cli.outputs import Kind, Outputs
from simnet.cli.terminal import score
from simnet.core.errors import SimnetError
from simnet.core.files import as_path

if TYPE_CHECKING:
    from simnet.study.paper import Experiment

_FILES = {
    "report.html": "the full comparison on these data; open it in a browser",
    "figures.png": "the eight networks",
    "spn-coincidence.gexf": "network 9b, ready for Gephi",
    "two-categories.csv": "the data, to try the other commands on",
}


def demo(
    folder: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="Where the files go.")
    ] = "simnet-demo",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Run the paper's experiment on built-in data.

    It builds and scores the eight networks of Figures 8 to 10 in Benatti & Costa, Normalization in
    Proportional Feature Spaces (2024), and writes a report, a picture and a file for Gephi.
    """
    from simnet.study.paper import paper_experiment

    table = sn.datasets.two_categories(rng=seed)
    place = _made(as_path(folder))
    outputs = Outputs.checked([str(place / name) for name in _FILES], list(Kind))
    terminal.status(f"Drew the paper's data: {table}.")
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
    terminal.paragraph()
    terminal.heading(f"Files in {place}")
    terminal.definitions(_FILES)
    terminal.paragraph()
    terminal.heading("Next")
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
    import pandas as pd

    from simnet.export import write_csv

    network = experiment.networks["9b"]
    data = pd.DataFrame(table.values, columns=table.features).assign(category=table.labels)
    titled = {
        f"Fig. {figure}: {row['normalization']}, {row['similarity']}": experiment.networks[
            str(figure)
        ]
        for figure, row in experiment.table.iterrows()
    }
    partition, positions = (
        sn.find_communities(network, rng=seed),
        sn.compute_layout(network, rng=seed),
    )
    outputs.write(
        {
            Kind.REPORT: lambda path: sn.compare(table, rng=seed).write_report(path),
            Kind.PICTURE: lambda path: sn.plot.save(sn.plot.grid(titled, rng=seed), path, dpi=150),
            Kind.GRAPH: lambda path: sn.write_graph(network, path, partition, positions),
            Kind.TABLE: lambda path: write_csv(data, path),
        }
    )


def _show(experiment: "Experiment") -> None:
    figures = experiment.table
    modularity, separation = figures["category_modularity"], figures["separation"]
    terminal.heading("The eight networks of Benatti & Costa (2024), Figures 8 to 10")
    terminal.table(
        (
            (figure, *row[:3], score(modularity[figure]), score(separation[figure]))
            for figure, *row in figures.itertuples()
        ),
        ("", "space", "normalization", "similarity", "modularity", "separation"),
        "<<<<>>",
    )
    terminal.paragraph()
    terminal.definitions(
        {
            "modularity": "of the two categories, with every pair kept, as in the paper. It grows "
            "with the exponent d, so it only ranks networks under one similarity.",
            "separation": "how often a row's neighbours share its category, on the graph of the "
            "15 nearest. 0 is chance. Half the rows cannot be told apart, so 0.5 is the ceiling, "
            "give or take the luck of the sample.",
        }
    )
    terminal.paragraph()
    terminal.heading("What it shows")
    best = modularity[["9a", "9b", "9c"]].idxmax()
    for text in (
        f"Among the coincidence networks, {figures['normalization'][best]} does best ({best}, "
        f"{score(modularity[best])}); the paper finds that spn does. The modified Jaccard index "
        "ignores each feature's scale, so 10a to 10c are one network.",
        "",
        f"The Euclidean network seems to fail (8a, {score(modularity['8a'])}), but that comes from "
        "keeping every pair at exponent 1, where far pairs weigh nearly as much as near ones. With "
        f"d=30 it reaches {score(experiment.sharpened)}. On the 15 nearest, its separation is "
        f"{score(separation['8a'])}, and that of 9b is {score(separation['9b'])}.",
    ):
        terminal.paragraph(text, "  ")
