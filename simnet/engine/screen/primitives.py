"""Three small steps of a search, each done by the processor's own instructions.

The float64 kernels borrow them for speed. ``tuning`` has the plain forms that they fall back on.
"""

from typing import Any

from simnet.core.types import Array
from simnet.engine.compiling import inlined
from simnet.engine.exact.shortlists import ENTRIES, Shortlists, lower_limit, packed
from simnet.engine.screen import simd
from simnet.engine.screen.simd import load, store, try_lock, unlock


# Kernels close over these two wrappers, because one that closes over an intrinsic is never found
# again in Numba's cache.
@inlined
def prefetch(array: Array, offset: int) -> None:
    simd.prefetch(array, offset)


@inlined
def lowest_bit(bits: int) -> Any:
    return simd.lowest_bit(bits)


@inlined
def offer(lists: Shortlists, slot: int, score: Any, position: int, shared: bool) -> None:
    """Insert a candidate. ``shared`` says that other threads may be offering to the same list."""
    entries, entry = lists.entries, packed(score, position)
    capacity = entries.shape[1] - 1
    base = slot * (capacity + 1)
    while shared and not try_lock(lists.locks, slot):
        pass
    lower_limit(lists, slot, entry)
    for at in range(base + capacity - ENTRIES, base - 1, -ENTRIES):
        store(entries, at + 1, max(load(entries, at), min(load(entries, at + 1), entry)))
        if capacity > 4 * ENTRIES and entries[slot, at - base] <= entry:
            break
    if shared:
        unlock(lists.locks, slot)
