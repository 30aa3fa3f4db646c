"""A quick refusal in place of running out of memory."""

import sys

from simnet.core import cgroups
from simnet.core.errors import SimnetError

_ALWAYS_FITS = 2**26


def free_memory() -> float:
    """The bytes that this process can still take: of the machine, its cgroup and its ``ulimit``."""
    import psutil

    free = min(psutil.virtual_memory().available, cgroups.memory_left())
    if sys.platform == "linux":
        process = psutil.Process()
        held = process.memory_info()
        for kind, used in ((psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free = min(free, cap - used)
    return max(free, 0)


def require_memory(n_bytes: float, what: str, advice: str) -> None:
    """Raise unless ``n_bytes`` fit in the memory that is free now."""
    if n_bytes >= _ALWAYS_FITS and n_bytes > (free := free_memory()):
        raise SimnetError(
            f"{what} needs {_gigabytes(n_bytes)} of memory, and {_gigabytes(free)} is free. "
            f"{advice}"
        )


def _gigabytes(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.{1 if n_bytes >= 1e9 else 2}f} GB"
