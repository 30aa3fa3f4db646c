"""Run scan jobs on an index: on bytes where it has them and they pay, else in float32."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from simnet.core.types import Array, Ints
from simnet.engine.compiling import aligned
from simnet.engine.exact.candidates import Consumer
from simnet.engine.exact.shortlists import Shortlists
from simnet.engine.screen.byte_lists import ByteLists
from simnet.engine.screen.byte_scan import BAND, byte_kernel, new_bands
from simnet.engine.screen.inverted_lists import InvertedLists
from simnet.engine.screen.points import EXTRAS
from simnet.engine.screen.scan import (
    FIRST_QUERY,
    FIRST_ROW,
    LAST_QUERY,
    LAST_ROW,
    PACKET_EXTRAS,
    Findings,
    Scratch,
    scan_kernel,
)
from simnet.engine.screen.simd import LANES
from simnet.engine.screen.tree import Tree, no_tree
from simnet.engine.tuning import guarded
from simnet.similarity.screens import Screening

_FOUND_AT_ONCE = 2**18
_NO_SPANS = np.empty(0, np.float32)


@dataclass(frozen=True)
class ScanIndex:
    """The points in scanning order, with the row at each position."""

    screening: Screening
    points: Array
    order: Ints
    tree: Tree = field(default_factory=no_tree)
    inverted: InvertedLists | None = None
    rounded: ByteLists | None = None
    _of_thread: threading.local = field(default_factory=threading.local)

    @cached_property
    def positions(self) -> Ints:
        positions = np.empty_like(self.order)
        positions[self.order] = np.arange(len(self.order))
        return positions

    def scan(
        self,
        lists: Shortlists,
        slots: Ints,
        jobs: Ints,
        consume: Consumer,
        shared: bool = False,
        spans: Array = _NO_SPANS,
    ) -> int:
        """Use up the jobs, and return the rows that all packets scanned in float32.

        ``shared`` says that other threads may be offering to the same lists.
        """
        screen, width = self.screening.screen, self.points.shape[1] - EXTRAS
        longest = (jobs[:, LAST_ROW] - jobs[:, FIRST_ROW]).max(initial=0)
        room = 0 if lists.k else _FOUND_AT_ONCE + 2 * (BAND if self.rounded else LANES) * longest
        findings = Findings(np.empty((room, 2), np.int32), spans)
        request = (self.screening.rounded_constants, lists, slots, jobs, shared)

        def is_unfinished() -> bool:
            return bool((jobs[:, FIRST_QUERY] < jobs[:, LAST_QUERY]).any())

        def run(kernel: Callable[..., Any], index: Any, scratch: Any) -> Any:
            count, outcome = guarded(kernel, self.points, index, *request, scratch, findings)
            if count:
                owners, candidates = findings.found[:count].T
                consume(self.order[lists.positions[owners]], self.order[candidates])
            return outcome

        gave_up, scanned = self.rounded is None, 0
        while not gave_up and is_unfinished():
            if not hasattr(self._of_thread, "bands"):
                self._of_thread.bands = new_bands(width)
            gave_up = run(byte_kernel(screen), self.rounded, self._of_thread.bands)
        while is_unfinished():
            packet = aligned((width + PACKET_EXTRAS) * LANES, np.float32).reshape(-1, LANES)
            scanned += run(scan_kernel(screen), self.tree, Scratch(packet, np.empty(64, np.int64)))
        return scanned
