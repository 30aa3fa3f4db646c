"""How and where a search runs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simnet.core.errors import SimnetError, unknown_name
from simnet.core.parameters import Number, checked
from simnet.engine.dask.cluster import Cluster
from simnet.engine.dask.search import DistributedSearch, SentTable, Site
from simnet.engine.exact.candidates import Rows
from simnet.engine.exact.search import Search
from simnet.engine.plan import Processor, open_device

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
    _sent: dict[int, SentTable] = field(init=False, repr=False, default_factory=dict)

    def __post_init__(self) -> None:
        if self.search not in ("exact", "approximate"):
            raise unknown_name("search", self.search, ["exact", "approximate"])
        if self.device not in ("cpu", "cuda"):
            raise unknown_name("device", self.device, ["cpu", "cuda"])
        for name, kind in _NUMBERS.items():
            object.__setattr__(self, name, checked(name, kind, getattr(self, name)))
        if self.search == "approximate" and (self.device != "cpu" or self.client is not None):
            raise SimnetError(
                "The approximate search runs on this machine's processor. With a GPU or a cluster, "
                "leave the search exact."
            )
        # With a cluster, the GPUs are the workers', and this machine needs none.
        local = self.device if self.client is None else "cpu"
        object.__setattr__(self, "hardware", open_device(local, self.n_jobs))

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        """Take everything off the cluster, also after an error."""
        if self.client is not None:
            self._cluster.close()
            self._sent.clear()

    @cached_property
    def _cluster(self) -> Cluster:
        return Cluster(self.client)

    def exact_search(self, rows: Rows) -> Search | DistributedSearch:
        if self.client is None or rows.split is not None:
            return Search(rows, self.hardware)
        values, on_cards = rows.evaluator.values, self.device == "cuda"
        if id(values) not in self._sent:
            threads = self._cluster.threads()
            slots = len(threads) if on_cards else sum(threads)
            self._sent[id(values)] = SentTable.of(values, self._cluster, slots)
        # Dask's own threads fill a worker's cores, unless a GPU does the searching.
        n_jobs = self.n_jobs or (None if on_cards else 1)
        site = Site(rows.evaluator.similarity, self.device, n_jobs)
        return DistributedSearch(rows, self._sent[id(values)], self._cluster, site)
