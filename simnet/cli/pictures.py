"""The options on how a network is drawn, and the writers of its picture and its report."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import simnet as sn
from simnet.cli.outputs import OutputKind, Outputs, Writers
from simnet.cli.source import split_names
from simnet.core.errors import SimnetError

if TYPE_CHECKING:
    from simnet.core.types import Positions

_drawing = partial(Option, rich_help_panel="The picture (-o x.png, .svg or .pdf)")


@dataclass(frozen=True)
class Drawing:
    """The arguments of ``plot.save_network``."""

    names: Annotated[
        str | None,
        _drawing(
            metavar="A,B", help="The ids to write; or all, none, or hubs:N. Default: up to 100."
        ),
    ] = None
    color: Annotated[
        str | None,
        _drawing(
            metavar="NAME", help="Colour by a column, a feature or a statistic, such as degree."
        ),
    ] = None
    size: Annotated[str | None, _drawing(metavar="NAME", help="Size by one, likewise.")] = None

    def check(self, outputs: Outputs) -> None:
        given = [name for name, value in vars(self).items() if value is not None]
        if given and not outputs.has(OutputKind.PICTURE):
            raise SimnetError(f"--{given[0]} is for a picture. Add -o network.png, .svg or .pdf.")

    def writers(
        self,
        network: "sn.Network",
        partition: "sn.Partition | None",
        positions: "Positions | None",
        command: str,
        found: "sn.Discovery | sn.Study | None" = None,
        title: str | None = None,
    ) -> Writers:
        """Draw a network, and write its report or that of the discovery or study that chose it."""

        def as_picture(path: Path) -> None:
            look: dict[str, Any] = {"color": self.color, "size": self.size, "names": self._names()}
            sn.plot.save_network(network, path, partition, positions, **look)

        def as_report(path: Path) -> None:
            if isinstance(found, sn.Study):
                found.write_report(path, command=command)
                return
            result, divided = (network, partition) if found is None else (found, None)
            sn.report.write_report(
                result, path, partition=divided, positions=positions, command=command, title=title
            )

        return {OutputKind.PICTURE: as_picture, OutputKind.REPORT: as_report}

    def _names(self) -> Any:
        if self.names is None:
            return None
        if hubs := re.fullmatch(r"hubs:(\d+)", self.names):
            return int(hubs[1])
        return {"all": True, "none": False}.get(self.names, split_names([self.names]))
