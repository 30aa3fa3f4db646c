"""The caps that a container or a job scheduler sets on memory and cores, through Linux's cgroups.

psutil reports the whole machine, and joblib reads only the topmost group.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

MEMBERSHIP, ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The files of each version: the cap, the use, and the line of the statistics for the file cache.
_MEMORY_FILES = [
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


def memory_left() -> float:
    """The bytes left under the tightest cap. Cached files that are not in use count as free."""
    left = math.inf
    for group in _groups("memory"):
        for cap, used, cached in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # No such file, or "max" for no cap.
                room = int(_read(group / cap)) - int(_read(group / used))
                statistics = dict(map(str.split, _read(group / "memory.stat").splitlines()))
                left = min(left, room + int(statistics.get(cached, 0)))
    return left


@cache
def core_quota() -> float:
    """The number of cores whose time the tightest cap allows."""
    cores = math.inf
    for group in _groups("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join(_read(group / name) for name in files).split())
                cores = min(cores, quota / period if quota > 0 else math.inf)
    return cores


def _groups(controller: str) -> Iterator[Path]:
    """This process's groups and those above them, whose caps hold too."""
    with suppress(OSError):
        for line in _read(MEMBERSHIP).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (ROOT / controllers / group for group in (own, *own.parents))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="surrogateescape")
