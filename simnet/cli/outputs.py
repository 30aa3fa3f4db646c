"""The files that ``-o`` names: checked before the work, and written by their suffixes."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import simnet as sn
from simnet.cli import terminal
from simnet.cli.options import SKIP, RunOptions, unless_skipped
from simnet.core.errors import SimnetError
from simnet.core.files import GRAPH_SUFFIXES, SAVED_SUFFIX, as_path, check_output

if TYPE_CHECKING:
    from simnet.core.network import Network
    from simnet.core.partition import Partition
    from simnet.core.table import Table
    from simnet.core.types import Positions
    from simnet.layout import Layout


class OutputKind(Enum):
    """The kinds of output, by their suffixes. The first that fits a name holds."""

    GRAPH = GRAPH_SUFFIXES
    TABLE = (".csv",)
    REPORT = (".html",)
    PICTURE = (".png", ".svg", ".pdf")
    SAVED = (SAVED_SUFFIX,)


NETWORK_KINDS = tuple(OutputKind)
NETWORK_FILES = (
    "a graph (.gexf, .graphml, .edges.csv), its rows (.csv), a report (.html), a picture (.png, "
    ".svg, .pdf) or the whole result (.simnet)"
)
Writers = Mapping[OutputKind, Callable[[Path], None]]


@dataclass(frozen=True)
class Outputs:
    """Each path that was asked for, with its kind."""

    paths: dict[Path, OutputKind]

    @classmethod
    def checked(
        cls, names: Iterable[str] | None, kinds: Sequence[OutputKind], inputs: Sequence[str] = ()
    ) -> "Outputs":
        """Raise if a file is of another kind, cannot be written, or would replace another."""
        outputs = cls({path: _kind(path, kinds) for path in map(as_path, names or [])})
        seen = set()
        for file in outputs.files:
            check_output(file, inputs)
            if (place := os.path.realpath(file)) in seen:
                raise SimnetError(f"Two outputs would both write {file}. Leave one out.")
            seen.add(place)
        return outputs

    @property
    def files(self) -> list[Path]:
        """Every file that is written. Gephi's edge table brings a node table."""
        return [file for path, kind in self.paths.items() for file in _files(path, kind)]

    def has(self, *kinds: OutputKind) -> bool:
        return any(kind in kinds for kind in self.paths.values())

    def layout(self, name: str, *kinds: OutputKind) -> "Layout | None":
        """The layout to compute: none if it is skipped, or no file of these kinds is asked for."""
        from simnet.layout import LAYOUTS

        layout = unless_skipped(LAYOUTS, name)
        if (
            layout is None
            and OutputKind.PICTURE in kinds
            and self.has(OutputKind.PICTURE, OutputKind.REPORT)
        ):
            raise SimnetError(f"A picture or a report needs a layout. Leave out --layout {SKIP}.")
        return layout if self.has(*kinds) else None

    def write(self, writers: Writers) -> None:
        """Write every file. It comes before the results, which a closed pipe may cut short."""
        refusals = []
        for path, kind in self.paths.items():
            try:
                writers[kind](path)
            except SimnetError as refusal:
                refusals.append(str(refusal))  # One file's trouble must not cost the others.
            else:
                terminal.status(f"Wrote {' and '.join(map(str, _files(path, kind)))}.")
        if refusals:
            raise SimnetError(" ".join(dict.fromkeys(refusals)))


def _kind(path: Path, kinds: Sequence[OutputKind]) -> OutputKind:
    kind = next((kind for kind in OutputKind if path.name.lower().endswith(kind.value)), None)
    if kind is None or kind not in kinds:
        suffixes = ", ".join(suffix for kind in kinds for suffix in kind.value)
        raise SimnetError(f"This command cannot write {path}. End the name in one of: {suffixes}.")
    return kind


def _files(path: Path, kind: OutputKind) -> list[Path]:
    if kind is not OutputKind.GRAPH:
        return [path]
    from simnet.export import graph_files

    return graph_files(path)


def network_writers(
    network: "Network",
    partition: "Partition | None",
    positions: "Positions | None",
    features: "Table | None",
    run: RunOptions,
    *,
    result: Any = None,
    others: "Mapping[str, Partition] | None" = None,
    description: "sn.Description | None" = None,
) -> Writers:
    """Write one network as a graph file, a table of its rows, or a saved result.

    ``result`` is the study or discovery that it is from, and ``others`` are more columns of
    communities. Without a ``description``, one is computed if a file needs it.
    """
    from simnet.core.columns import free_name

    @cache
    def described() -> "sn.Description":
        found = description or sn.describe(network, partition, rng=run.seed, n_jobs=run.jobs)
        terminal.remark(*found.remarks)
        return found

    def as_graph(path: Path) -> None:
        divisions = {} if partition is None else partition.by_scale()
        divisions |= {f"community by {name}": other for name, other in (others or {}).items()}
        attributes = network.attributes.copy()
        if partition is not None and partition.confidence is not None:
            name = free_name("confidence", [*attributes, network.label_name])
            attributes.insert(0, name, partition.confidence)
        graph = replace(network, attributes=attributes)
        sn.write_graph(graph, path, divisions, positions, columns=features, description=described())

    def as_saved(path: Path) -> None:
        # Only a result that was saved without its formula can hold one here.
        sn.save(network if result is None else result, path, partition, positions, partial=True)

    return {OutputKind.GRAPH: as_graph, OutputKind.TABLE: as_graph, OutputKind.SAVED: as_saved}
