"""The user's choices for a search: exact or approximate, and on which hardware."""

import importlib.util
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simnet.core.errors import SimnetError, missing_extra, unknown_name
from simnet.core.parameters import Number, checked
from simnet.core.threads import thread_count
from simnet.engine.dask.cluster import Cluster
from simnet.engine.workers import Workers

MAX_EDGES = 100_000_000
_NUMBERS = {"recall": Number(above=0, at_most=1), "max_edges": Number(at_least=1, whole=True)}


@dataclass(frozen=True)
class Engine:
    """The settings of a search, checked before any work. Leaving its ``with`` clears any cluster.

    Parameters
    ----------
    search, recall, n_jobs, device, client, max_edges
        As in ``build_network``.
    seed
        The seed of the approximate search's samples.

    Examples
    --------
    >>> from simnet.engine import Engine
    >>> Engine(n_jobs=3).workers.threads
    3
    """

    search: str = "exact"
    recall: float = 0.95
    seed: int = 0
    n_jobs: int | None = None
    device: str = "cpu"
    client: Any = None
    max_edges: int = MAX_EDGES
    workers: Workers = field(init=False, repr=False)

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
        object.__setattr__(self, "workers", Workers(thread_count(self.n_jobs)))
        # With a cluster, the GPUs are the workers', and this machine needs none.
        if self.device == "cuda" and self.client is None:
            _require_gpu()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        """Take everything off the cluster, also after an error."""
        if self.client is not None:
            self.cluster.close()

    @cached_property
    def cluster(self) -> Cluster:
        """The client's cluster."""
        return Cluster(self.client)


def _require_gpu() -> None:
    if importlib.util.find_spec("numba_cuda_mlir") is None:
        raise missing_extra("A search on a GPU", "cuda")
    from simnet.engine.gpu.cuda import is_available

    if not is_available():
        raise SimnetError(
            "The device 'cuda' needs an NVIDIA GPU and its driver, and this machine shows none. "
            "Check that nvidia-smi lists one, or leave the device as cpu."
        )
