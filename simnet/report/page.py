"""``write_report``: a study, its networks and its methods, put together as one HTML page."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from simnet import __version__
from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError, counted
from simnet.core.files import PathLike, check_output, whole_file
from simnet.export.text import legible
from simnet.plot.canvas import shortened
from simnet.report import tables
from simnet.report.gallery import Gallery, contenders
from simnet.report.methods import glossary, methods_paragraph, python_call, versions
from simnet.report.payload import payload
from simnet.study.compare.result import Study

# In the order in which they need one another.
_SCRIPTS = ("data.js", "view.js", "gestures.js", "explorer.js", "page.js")
_STYLES = ("page.css", "tables.css", "networks.css")


def write_report(
    study: Study,
    path: PathLike,
    diagnosis: pd.DataFrame | None = None,
    *,
    command: str | None = None,
    title: str | None = None,
    galleries: Iterable[Gallery] = (),
) -> None:
    """Write a comparison as one HTML file that works offline, whole or not at all.

    Parameters
    ----------
    study
        What ``compare`` returned.
    path
        The file to write.
    diagnosis
        What ``diagnose`` returned for the same table. Without it, that section is left out.
    command
        The command line that repeats the study. The Python call is shown in any case.
    title
        The heading, such as the table's name. By default, the study's question.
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
    if not isinstance(study, Study):
        raise SimnetError(f"Expected the result of compare; got {type(study).__name__}.")
    check_output(path)
    own, more = contenders(study), list(galleries)
    seed = study.settings["rng"]
    data = payload(study, own, [panel for one in more for panel in one.panels], seed)
    script = f'(() => {{\n"use strict";\n{_static(_SCRIPTS)}}})();'
    page = (
        _environment()
        .get_template("report.html")
        .render(
            study=study,
            title=title,
            own=own,
            galleries=more,
            diagnosis=diagnosis,
            command=command,
            call=python_call(study),
            methods=methods_paragraph(study),
            glossary=glossary(study),
            versions=versions(),
            version=__version__,
            seed=seed,
            data=Markup(data.decode()),
            style=Markup(_static(_STYLES)),
            script=Markup(script),
            script_hash=Markup(b64encode(sha256(script.encode()).digest()).decode()),
        )
    )
    with whole_file(path) as file:
        file.write(legible(page).encode())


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
    environment.globals["tables"] = tables
    return environment


def _static(names: Iterable[str]) -> str:
    folder = files("simnet.report") / "static"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
