"""Timing and memory measurement, shared by every benchmark."""

import subprocess
import sys
import time
from dataclasses import dataclass, field

import numpy as np

BENCHMARKS = {}


def benchmark(function):
    """Register a generator of Results. It takes ``scale``, which multiplies its row counts."""
    BENCHMARKS[function.__name__] = function
    return function


@dataclass
class Result:
    """simnet's seconds beside each peer's. ``floor`` is the least speed-up that is wanted."""

    work: str
    seconds: float
    peers: dict = field(default_factory=dict)
    floor: float | None = None
    note: str = ""

    def row(self):
        peers = ", ".join(f"{name} {seconds:.3g} s" for name, seconds in self.peers.items())
        ratio = min(self.peers.values()) / self.seconds if self.peers else None
        speedup = "" if ratio is None else f"{ratio:.3g}x"
        if ratio is not None and self.floor is not None:
            speedup += f" ({'meets' if ratio >= self.floor else 'BELOW'} {self.floor:g}x)"
        return f"| {self.work} | {self.seconds:.3g} s | {peers} | {speedup} | {self.note} |"


def seconds(function, warm_up=None, budget=2.0):
    """The best of up to five runs, stopping once ``budget`` seconds are spent, after a warm-up."""
    (warm_up or function)()
    times = []
    while len(times) < 5 and sum(times) < budget:
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def in_process(code, env=None):
    """Run Python code in a process of its own; return its seconds and its peak memory in GB."""
    # VmHWM, unlike ru_maxrss, does not inherit the parent's peak.
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", code + report], stdout=subprocess.PIPE, check=True, env=env
    )
    return time.perf_counter() - started, int(done.stdout.split()[-1]) * 1024 / 1e9


def clustered(rows, features, clusters=20, rng=0):
    """Positive features in overlapping clusters, and the cluster of each row."""
    rng = np.random.default_rng(rng)
    labels = rng.integers(clusters, size=rows)
    values = rng.normal(size=(clusters, features))[labels]
    values += rng.normal(scale=0.6, size=(rows, features))
    return np.exp(0.5 * values, out=values), labels


def structureless(rows, features, rng=0):
    """Independent uniform features, which leave nothing to prune."""
    return np.random.default_rng(rng).random((rows, features))
