"""Reaching a Dask cluster, and leaving nothing on it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from simnet.core.errors import SimnetError, missing_extra
from simnet.core.progress import progress
from simnet.engine.tuning import report_fault, reported_fault

CONNECT_SECONDS = 10


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """Yield a client of the Dask scheduler at an address such as ``tcp://127.0.0.1:8786``."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host
    except ImportError:
        raise missing_extra("A search on a cluster", "dask") from None
    try:
        get_address_host(address)  # A client that fails on its address takes 20 s to close.
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SimnetError(
            f"No Dask scheduler answers at {address!r}: {error}. Check the address, and that "
            "'dask scheduler' is running there."
        ) from None
    with client:
        yield client


class Cluster:
    """Submits work through a client. ``close`` cancels all of it, finished or not."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "nthreads"):
            raise SimnetError(f"client must be a dask.distributed.Client; got {client!r}.")
        if client.status != "running":
            raise SimnetError(
                f"The Dask client is {client.status}, so its scheduler cannot be reached. Connect "
                "a new one, or leave the client out."
            )
        self._client = client
        self._futures: list[Any] = []
        #: What has been sent and may be used again, until ``close``.
        self.kept: dict[int, Any] = {}

    def send(self, value: Any) -> Any:
        """Put a value on the cluster, and return its future.

        It travels as a task, which the scheduler keeps: scattered data would die with its worker.
        """
        import dask

        quiet = {"distributed.admin.large-graph-warning-threshold": "1 PB"}
        with self._reachable(), dask.config.set(quiet):
            self._futures += [self._client.submit(_unwrap, _Sealed(value), pure=False)]
        return self._futures[-1]

    def compute(self, results: Sequence[Any], steps: Sequence[Any], description: str) -> list[Any]:
        """Get the values of delayed results, with progress by the steps that make them."""
        from distributed import as_completed

        marks = [task(_finished, step) for step in steps]
        with self._reachable(), progress(description, len(marks)) as advance:
            if not self._client.nthreads():
                logging.getLogger("simnet").warning(
                    "The Dask cluster has no workers yet. The work starts when the first one "
                    "connects; Ctrl-C stops the wait."
                )
            futures = self._client.compute([*marks, *results], optimize_graph=False)
            try:
                for future in as_completed(futures[: len(marks)], loop=self._client.loop):
                    if future.status != "finished":
                        future.result()
                    advance(1)
                gathered = list(self._client.gather(futures))
                for fault in filter(None, gathered[: len(marks)]):
                    report_fault(fault)
                return gathered[len(marks) :]
            finally:
                self._cancel(futures)

    def close(self) -> None:
        self._cancel(self._futures)
        self._futures, self.kept = [], {}

    def _cancel(self, futures: list[Any]) -> None:
        if futures and self._client.status == "running":
            self._client.cancel(futures)

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except (CommClosedError, CancelledError) as error:
            raise SimnetError(
                f"The Dask scheduler cannot be reached, or cancelled the work ({error}). Check "
                "that it is running, and connect a new client."
            ) from error
        except KilledWorker as error:
            raise SimnetError(
                "Dask workers kept dying on one task, most often for lack of memory. Give each "
                f"thread at least 2 GB. Dask says: {error}"
            ) from error


def task(function: Any, *arguments: Any) -> Any:
    """A delayed call. Futures and delayed values among the arguments arrive as their results."""
    from dask.delayed import delayed

    return delayed(function, pure=False)(*arguments)


class _Sealed:
    """Keeps Dask from searching a value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(sealed: _Sealed) -> Any:
    return sealed.value


def _finished(_: Any) -> str | None:
    """A worker's log is out of the user's sight, so this brings back what went wrong there."""
    return reported_fault()
