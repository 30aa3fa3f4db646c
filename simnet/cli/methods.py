"""``simnet methods``: every method, with its parameters."""

from dataclasses import MISSING
from typing import Annotated, Any

from typer import Argument

from simnet.cli import terminal
from simnet.cli.options import AsJson
from simnet.core.errors import unknown_name

_SPELLING = (
    "Write a method as name, name:value or name:key=value,key=value, as in knn:15,min=0.3. "
    "A + chains normalizations (total+spn) and unites sparsifiers (cknn:7+mst). "
    "columns(mass=log;*=spn) normalizes column by column."
)


def methods(
    name: Annotated[
        str | None,
        Argument(metavar="NAME", help="Show only one option's methods, or one method in full."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List every method, with its parameters.

    Examples: simnet methods, simnet methods sparsifier, simnet methods knn
    """
    from simnet.core.parameters import canonical

    listed = _by_option()
    wanted = None if name is None else canonical(name)
    if wanted in listed:
        listed = {wanted: listed[wanted]}
    elif wanted is not None:
        known = [*listed, *(entry["name"] for entries in listed.values() for entry in entries)]
        if wanted not in known:
            raise unknown_name("method", name, known)
        listed = {
            option: found
            for option, entries in listed.items()
            if (found := [entry for entry in entries if entry["name"] == wanted])
        }
    if as_json:
        terminal.print_json(listed)
        return
    in_full = wanted is not None and wanted not in listed
    for option, entries in listed.items():
        terminal.heading(f"--{option}")
        terminal.definitions({entry["name"]: _brief(entry) for entry in entries})
        terminal.paragraph()
        if in_full:
            _show_in_full(entries[0])
    terminal.paragraph(_SPELLING)
    if not in_full:
        terminal.paragraph("simnet methods NAME explains one method and its parameters.")


def _by_option() -> dict[str, list[dict[str, Any]]]:
    from simnet.community import COMMUNITIES
    from simnet.layout import LAYOUTS
    from simnet.normalization import NORMALIZATIONS
    from simnet.similarity import SIMILARITIES
    from simnet.sparsification import SPARSIFIERS

    families: dict[str, Any] = {
        "normalization": NORMALIZATIONS,
        "similarity": SIMILARITIES,
        "sparsifier": SPARSIFIERS,
        "communities": COMMUNITIES,
        "layout": LAYOUTS,
    }
    return {option: list(map(_entry, family)) for option, family in families.items()}


def _entry(method: Any) -> dict[str, Any]:
    from inspect import cleandoc
    from itertools import takewhile

    # The prose of the docstring, up to its first section with a rule under its title.
    parts = cleandoc(method.__doc__).replace("``", "").split("\n\n")
    summary, *details = (" ".join(p.split()) for p in takewhile(lambda p: "\n---" not in p, parts))
    parameters = [
        {
            "name": field.name,
            "takes": str(field.metadata["kind"]),
            "required": field.default is MISSING,
            "default": None if field.default is MISSING else field.default,
        }
        for field in method.parameters()
    ]
    return {"name": method.name, "summary": summary, "details": details, "parameters": parameters}


def _assigned(parameter: dict[str, Any]) -> str:
    from simnet.core.parameters import spelled

    name, default = parameter["name"], parameter["default"]
    if default is None:
        return f"{name} (required)" if parameter["required"] else str(name)
    return f"{name}={spelled(default)}"


def _brief(entry: dict[str, Any]) -> str:
    parameters = ", ".join(map(_assigned, entry["parameters"]))
    return f"{entry['summary']} [{parameters}]" if parameters else str(entry["summary"])


def _show_in_full(entry: dict[str, Any]) -> None:
    for text in entry["details"]:
        terminal.paragraph(text, "  ")
        terminal.paragraph()
    if entry["parameters"]:
        terminal.definitions({_assigned(each): each["takes"] for each in entry["parameters"]})
        terminal.paragraph()
