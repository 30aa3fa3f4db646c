"""How and where a search runs."""

from dataclasses import dataclass, field
from typing import Any

from simnet.core.errors import SimnetError, unknown_name
from simnet.core.parameters import Number
from simnet.engine.device import Processor, open_device
from simnet.engine.nominator import Rows
from simnet.engine.search import Search

MAX_EDGES = 100_000_000
_NUMBERS = {"recall": Number(above=0, at_most=1), "max_edges": Number(at_least=1, whole=True)}


@dataclass(frozen=True)
class Engine:
    """The settings of a search, checked before any work. See ``build_network`` for each."""

    search: str = "exact"
    recall: float = 0.95
    seed: int = 0
    n_jobs: int | None = None
    device: str = "cpu"
    client: Any = None
    max_edges: int = MAX_EDGES
    hardware: Processor = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if self.search not in ("exact", "approximate"):
            raise unknown_name("search", self.search, ["exact", "approximate"])
        for name, kind in _NUMBERS.items():
            try:
                object.__setattr__(self, name, kind(getattr(self, name)))
            except (TypeError, ValueError):
                raise SimnetError(f"{name} must be {kind}; got {getattr(self, name)!r}.") from None
        if self.search == "approximate" and (self.device != "cpu" or self.client is not None):
            raise SimnetError(
                "The approximate search runs on this machine's processor. With a GPU or a cluster, "
                "leave the search exact."
            )
        object.__setattr__(self, "hardware", open_device(self.device, self.n_jobs))

    def exact_search(self, rows: Rows) -> Search:
        return Search(rows, self.hardware)
