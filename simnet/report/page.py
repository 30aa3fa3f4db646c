"""``write_report``: a result, its networks and its methods, put together as one HTML page."""

import re
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from simnet import __version__
from simnet.core.conversion import as_network, partition_of
from simnet.core.errors import SimnetError, counted
from simnet.core.files import PathLike, check_output, whole_file
from simnet.core.scale_tree import nested_lines
from simnet.core.table import Table
from simnet.export.text import legible
from simnet.plot.canvas import shortened
from simnet.report import contents, tables
from simnet.report.calls import python_call
from simnet.report.gallery import Gallery
from simnet.report.methods import versions
from simnet.report.paragraphs import methods_paragraph
from simnet.report.payload import payload
from simnet.study.compare.result import Study
from simnet.study.discover.result import Discovery

# In the order in which they need one another.
_SCRIPTS = ("data.js", "view.js", "gestures.js", "details.js", "explorer.js", "page.js")
_STYLES = ("page.css", "tables.css", "networks.css", "print.css")


def write_report(
    result: Any,
    path: PathLike,
    diagnosis: pd.DataFrame | None = None,
    *,
    partition: Any = None,
    positions: Any = None,
    command: str | None = None,
    title: str | None = None,
    galleries: Iterable[Gallery] = (),
) -> None:
    """Write a result as one HTML file that works offline, whole or not at all.

    Parameters
    ----------
    result
        What ``compare`` or ``discover`` returned, a Network, or a networkx or igraph graph.
    path
        The file to write.
    diagnosis
        What ``diagnose`` returned for the same table. Without it, that section is left out.
    partition
        The communities of a network, in any form that ``evaluate`` takes. By default, any that
        were saved with it.
    positions
        The layout of a network or a discovery, or a layout's name.
    command
        The command line that repeats the result. The Python call is shown in any case.
    title
        The heading. By default, the table's name and the question asked of it.
    galleries
        More sets of networks, shown after the verdict.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import simnet as sn
    >>> wine = sn.datasets.wine()
    >>> study = sn.compare(wine, normalizations="spn")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "wine.html")
    ...     sn.report.write_report(study, path, sn.diagnose(wine), title="Wine")
    ...     path.read_text(encoding="utf-8").startswith("<!doctype html>")
    True
    """
    check_output(path)
    if isinstance(result, Study | Discovery) and partition is not None:
        raise SimnetError("A Study or a Discovery has its own communities. Leave out partition.")
    if isinstance(result, Study):
        if positions is not None:
            raise SimnetError("A Study lays out each of its networks. Leave out positions.")
        shown = contents.of_study(result)
    elif isinstance(result, Discovery):
        shown = contents.of_network(result.network, result.partition, positions, result)
    elif isinstance(result, pd.DataFrame | Table):
        raise SimnetError("Expected the result of compare, discover or build_network; got a table.")
    else:
        result = as_network(result)
        partition = result.partition if partition is None else partition_of(result, partition)
        shown = contents.of_network(result, partition, positions)
    more = list(galleries)
    others = [panel for gallery in more for panel in gallery.panels]
    script = f'(() => {{\n"use strict";\n{_static(_SCRIPTS)}}})();'
    page = (
        _environment()
        .get_template(shown.template)
        .render(
            **shown.values,
            title=title or f"{_name(shown.source)}: {shown.question}",
            source=shown.source,
            own=shown.panels,
            galleries=more,
            diagnosis=diagnosis,
            command=command,
            call=python_call(result, partition),
            methods=methods_paragraph(result, partition),
            versions=versions(),
            version=__version__,
            seed=shown.seed,
            data=Markup(payload(shown.panels, shown.columns, others, shown.seed).decode()),
            style=Markup(_static(_STYLES)),
            script=Markup(script),
            script_hash=Markup(b64encode(sha256(script.encode()).digest()).decode()),
        )
    )
    with whole_file(path) as file:
        file.write(legible(page).encode())


def _name(table: Table | None) -> str:
    if table is None:
        return "A network"
    if (read := table.provenance) is None:
        return f"A table of {counted(len(table), 'row')}"
    return read.name + f" ({len(table):,} of its rows)" * (len(table) < read.shape[0])


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("simnet.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": tables.cell,
        "counted": counted,
        "short": shortened,
        "network": as_network,
    }
    environment.tests["search"] = lambda text, pattern: re.search(pattern, text)
    environment.globals |= {"tables": tables, "nested_lines": nested_lines}
    return environment


def _static(names: Iterable[str]) -> str:
    folder = files("simnet.report") / "static"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
