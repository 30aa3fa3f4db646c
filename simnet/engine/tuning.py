"""Use the processor's own instructions where Numba allows it, and plain code where it does not.

Those instructions are reached through Numba's internals, which any release may change. A failure
then costs time, never a result, and is reported once.
"""

import logging
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numba

from simnet.core.types import Array
from simnet.engine.exact.shortlists import Shortlists, lower_limit, packed

_lock = threading.RLock()
_faults: list[str] = []


def report_fault(cause: Exception | str) -> None:
    """Tell the user, the first time only, that Numba's internals failed."""
    if isinstance(cause, Exception):
        first_line = str(cause).strip().partition("\n")[0]
        cause = f"Numba {numba.__version__}, {type(cause).__name__}: {first_line}"
    with _lock:
        if _faults:
            return
        _faults.append(cause)
    logging.getLogger("simnet").warning(
        "The fast search does not work with this release of Numba (%s). The graphs are still "
        "exact, but take longer. Upgrade simnet, or install an earlier Numba.",
        cause,
    )


def reported_fault() -> str | None:
    """What ``report_fault`` was first told in this process."""
    return next(iter(_faults), None)


class ScreenFault(Exception):
    """A screen's kernel did not compile. The search starts again without a screen."""


def guarded(kernel: Callable[..., Any], *arguments: Any) -> Any:
    """Call a screen's kernel, which compiles only once a search needs it."""
    try:
        return kernel(*arguments)
    except Exception as error:  # Kernels raise nothing as they run.
        report_fault(error)
        raise ScreenFault from error


class Primitives(NamedTuple):
    """The steps that have a fast and a plain form.

    ``prefetch(array, offset)`` is a hint to the cache, ``lowest_bit(bits)`` finds the first bit
    that is set, and ``offer(lists, slot, score, position, shared)`` adds to a shortlist.
    """

    prefetch: Callable[..., None]
    lowest_bit: Callable[..., Any]
    offer: Callable[..., None]


def _no_prefetch(array: Array, offset: int) -> None:
    pass


def _lowest_bit(bits: int) -> int:
    at = 0
    while not bits >> at & 1:
        at += 1
    return at


def _offer(lists: Shortlists, slot: int, score: Any, position: int, shared: bool) -> None:
    line, entry = lists.entries[slot], packed(score, position)
    lower_limit(lists, slot, entry)
    at = len(line) - 1
    if entry < line[at]:
        while line[at - 1] > entry:
            line[at] = line[at - 1]
            at -= 1
        line[at] = entry


#: Its ``offer`` takes no lock, so threads that share lists must take turns.
PLAIN = Primitives(_no_prefetch, _lowest_bit, _offer)


class Tuned:
    """A kernel that is built on the fast primitives, or on the plain ones once those have failed.

    Kernels raise nothing as they run, so an error means that no work was done.
    """

    def __init__(self, build: Callable[[Primitives], Callable[..., Any]]) -> None:
        self._build = build
        self._fast: Callable[..., Any] | None = None
        self._plain: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._plain is not None:
            return self._plain(*arguments)
        try:
            return (self._fast or self._build_fast())(*arguments)
        except Exception as error:
            with _lock:
                plain = self._plain or self._build(PLAIN)
                result = plain(*arguments)  # If this fails too, the fault is the formula's.
                self._plain = plain
            report_fault(error)
            return result

    def _build_fast(self) -> Callable[..., Any]:
        from simnet.engine.screen.primitives import lowest_bit, offer, prefetch

        with _lock:
            self._fast = self._fast or self._build(Primitives(prefetch, lowest_bit, offer))
            return self._fast
