"""The options that several commands share, besides those on reading."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

from typer import Option

import simnet as sn
from simnet.cli.startup import explain_compilation, import_igraph_alone
from simnet.core.errors import unknown_name

if TYPE_CHECKING:
    from simnet.community import CommunityMethod
    from simnet.core.methods import Family, Method
    from simnet.core.types import Positions
    from simnet.layout import Layout

M = TypeVar("M", bound="Method")

#: In place of a community method or a layout, it skips that step.
SKIP = "none"

method = partial(Option, metavar="METHOD", rich_help_panel="Methods (simnet methods lists them)")
running = partial(Option, rich_help_panel="Running")
# Without this, the help shows <bool> as if a flag took a value.
flag = partial(Option, metavar="")


def output(kinds: str) -> Any:
    """Declare ``-o`` with the kinds of file that a command writes."""
    return Option("--output", "-o", metavar="FILE", help=f"Write {kinds}. Repeats.")


def _axis(name: str) -> Any:
    return method(name, help="One to try, or a range as in knn:3..9. Repeats.")


AsJson: TypeAlias = Annotated[bool, flag("--json", help="Print the results as JSON.")]
Replicates: TypeAlias = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Marks replicates: rows that share a value are never joined."),
]
SeedOption: TypeAlias = Annotated[int, running(metavar="N", help="The seed of everything random.")]
Jobs: TypeAlias = Annotated[
    int | None, running(metavar="N", min=1, help="The threads; by default, all cores.")
]
WithFeatures: TypeAlias = Annotated[
    bool, flag("--with-features", help="Write the features too, as columns of the nodes.")
]
LayoutName: TypeAlias = Annotated[str, method(help=f"Places the nodes; {SKIP} skips that.")]
LAYOUT = "fruchterman-reingold"


@dataclass(frozen=True)
class Axes:
    """The methods that a study tries. None stands for the default ones."""

    normalizations: Annotated[list[str] | None, _axis("--normalization")] = None
    similarities: Annotated[list[str] | None, _axis("--similarity")] = None
    sparsifiers: Annotated[list[str] | None, _axis("--sparsifier")] = None

    def parsed(self) -> dict[str, Any]:
        from simnet.normalization import NORMALIZATIONS
        from simnet.similarity import SIMILARITIES
        from simnet.sparsification import SPARSIFIERS
        from simnet.study.grid import parse_axis

        families: list[Family[Any]] = [NORMALIZATIONS, SIMILARITIES, SPARSIFIERS]
        return {
            axis: parse_axis(family, given, ()) if given else None
            for (axis, given), family in zip(vars(self).items(), families, strict=True)
        }


@dataclass(frozen=True)
class RunOptions:
    """How and where the networks are computed."""

    missing: Annotated[
        str | None,
        method(help="What fills a missing value: neighbours (the default), median, zero or error."),
    ] = None
    search: Annotated[str, running(metavar="KIND", help="exact or approximate.")] = "exact"
    recall: Annotated[
        float, running(metavar="SHARE", help="The true neighbours that approximate must find.")
    ] = 0.95
    max_edges: Annotated[int, running(metavar="N", min=1, help="Refuse a larger graph.")] = 10**8
    seed: SeedOption = 0
    jobs: Jobs = None
    device: Annotated[str, running(metavar="KIND", help="cpu or cuda.")] = "cpu"
    scheduler: Annotated[
        str | None, running(metavar="ADDRESS", help="Run on this Dask scheduler's cluster.")
    ] = None

    @contextmanager
    def started(self) -> Iterator[dict[str, Any]]:
        """Check the options, connect to any cluster, and yield them as Python's keywords."""
        from simnet.core.seeds import as_seed
        from simnet.engine import Engine
        from simnet.normalization.missing import MISSING_CHOICES

        if self.missing is not None:
            require_one_of("way to fill missing values", self.missing, *MISSING_CHOICES)
        seed = as_seed(self.seed)
        import_igraph_alone()
        explain_compilation()
        with ExitStack() as stack:
            client = None
            if self.scheduler is not None:
                from simnet.engine.dask.cluster import connect

                client = stack.enter_context(connect(self.scheduler))
            settings: dict[str, Any] = {
                "search": self.search,
                "n_jobs": self.jobs,
                "device": self.device,
                "client": client,
                "recall": self.recall,
                "max_edges": self.max_edges,
            }
            Engine(**settings)
            yield settings | {"missing": self.missing, "rng": seed}

    def partition(
        self, network: "sn.Network", method: "CommunityMethod | None"
    ) -> "sn.Partition | None":
        if method is None:
            return None
        return sn.find_communities(network, method, self.seed, n_jobs=self.jobs)

    def positions(self, network: "sn.Network", layout: "Layout | None") -> "Positions | None":
        if layout is None:
            return None
        return sn.compute_layout(network, layout, self.seed, n_jobs=self.jobs)


def require_one_of(kind: str, given: str, *known: str) -> None:
    """Refuse a word now that the library would refuse only once the table is read."""
    if given not in known:
        raise unknown_name(kind, given, known)


def unless_skipped(family: "Family[M]", given: str) -> M | None:
    """Parse the method of a step that can be skipped."""
    return None if given.lower() == SKIP else family.parse(given)
