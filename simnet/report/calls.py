"""The Python that repeats a result, which runs as it is."""

from collections.abc import Collection
from dataclasses import dataclass
from textwrap import fill
from typing import Any

from simnet.core.libraries import plain
from simnet.core.matrices import as_dense
from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.core.table import Table
from simnet.report.phrases import steps_of
from simnet.study.compare.result import Study
from simnet.study.discover.result import Discovery

# A table that no file holds is written out, if it has no more cells than this.
_MOST_CELLS = 100_000
_ROLES = {
    "normalization": "normalizations",
    "similarity": "similarities",
    "sparsifier": "sparsifiers",
}


@dataclass(frozen=True)
class Call:
    """The code, and what a reader must know to run it."""

    code: str
    notes: list[str]


def python_call(
    result: Study | Discovery | Network, partition: Partition | None = None
) -> Call | None:
    """None where the result does not know how it was made."""
    table = result.network.source if isinstance(result, Discovery) else result.source
    if table is None or not result.settings:
        return None
    settings, more = dict(result.settings), []
    start = "study = sn.compare" if isinstance(result, Study) else "found = sn.discover"
    if isinstance(result, Network):
        start, made = "network = sn.build_network", result.methods
        settings = {role: made[role] for role in _ROLES} | settings
        recall = settings.pop("recall")
        settings["nodes"] = None if settings["nodes"] == "rows" else settings["nodes"]
        if made["search"] == "approximate":
            settings |= {"search": "approximate", "recall": recall, "rng": int(made["search_seed"])}
        if partition is not None and (method := partition.methods.get("communities")):
            seed = partition.methods.get("communities_seed", 0)
            more = [f"partition = sn.find_communities(network, {method!r}, rng={seed})"]
    keys = [key for name in ("group", "within") if isinstance(key := settings.get(name), str)]
    lines, notes = _table(table, keys)
    for role, axis in _ROLES.items():
        names = [settings[role]] if role in settings else settings.get(axis) or []
        own = [name for name in names if not steps_of(role, name)]
        notes += [f"Put your own {role} in place of {name!r}." for name in own]
    if matrices := settings.pop("matrices", None):
        notes += [f"Add your own matrices, as matrices={{{next(iter(matrices))!r}: ...}}."]
    arguments = [_argument(name, value) for name, value in settings.items() if value is not None]
    return Call("\n".join([*lines, f"{start}(", "    table,", *arguments, ")", *more]), notes)


def _argument(name: str, value: Any) -> str:
    if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        return f"    {name}={value!r},"
    # Only the spaces between items may become line breaks.
    items = " ".join(f"{item!r},".replace(" ", "\0") for item in value).removesuffix(",")
    indents: dict[str, Any] = {"initial_indent": " " * 4, "subsequent_indent": " " * 8}
    text = fill(f"{name}=[{items}],", 88, break_long_words=False, break_on_hyphens=False, **indents)
    return text.replace("\0", " ")


def _table(table: Table, keys: Collection[str]) -> tuple[list[str], list[str]]:
    """The lines that make ``table``: its file's reader if that gives it, or else its very cells."""
    if (read := table.provenance) is not None and read.gives(table, keys):
        relabelled = table.label_name != read.label_name
        call = f"sn.as_table({read.call}, {table.label_name!r})" if relabelled else read.call
        where = [f"Run it in the folder where {read.name} was read."] * ("read_table" in str(call))
        return ["import simnet as sn", "", f"table = {call}"], where
    if len(table) * (len(table.features) + table.attributes.shape[1]) > _MOST_CELLS:
        line = f"# First put your data in `table`: {' '.join(str(table).split())}."
        return ["import simnet as sn", "", line], [
            "This page cannot hold the table, so load it first."
        ]
    labels = None if table.labels is None else f"np.array({_cells(table.labels)}, dtype=object)"
    ids = f"np.array({_cells(table.ids)}{', dtype=object' * (table.ids.dtype == object)})"
    others = ", ".join(f"{str(name)!r}: {_cells(own)}" for name, own in table.attributes.items())
    return [
        *("import numpy as np", "import pandas as pd", "import simnet as sn"),
        *["from numpy import nan"] * bool(table.gaps.any()),
        *["from simnet.core.coding import Coding"] * bool(table.codings),
        *("", "table = sn.Table("),
        *[f"    codings={table.codings!r},"] * bool(table.codings),
        f"    features={table.features!r},",
        f"    values=np.array({as_dense(table.values).tolist()}),",
        f"    ids={ids},",
        f"    id_name={table.id_name!r},",
        f"    labels={labels},",
        f"    label_name={table.label_name!r},",
        f"    attributes=pd.DataFrame({{{others}}}, range({len(table)})),",
        ")",
    ], []


def _cells(values: Any) -> str:
    """Spell a column. What is no single number or text, such as a date, becomes text."""
    simple = (bool, int, str, type(None))
    cells = plain(values)
    return repr(
        [c if type(c) in simple or (type(c) is float and c - c == 0) else str(c) for c in cells]
    )
