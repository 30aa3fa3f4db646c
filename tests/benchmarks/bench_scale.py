"""Large tables: the approximate search, memory, Ctrl-C, and matrices."""

import os
import signal
import threading
import time

import numpy as np

import simnet as sn
from tests.benchmarks.bench_search import KINDS
from tests.benchmarks.harness import Result, benchmark, in_process, structureless


def peak_memory(kind, rows, features, options=""):
    return in_process(
        "import simnet; from tests.benchmarks.bench_search import KINDS\n"
        f"simnet.build_network(KINDS[{kind!r}]({rows}, {features}), {options})"
    )


def descent(values):
    """pynndescent's seconds with its defaults, and its recall of 15 neighbours on a sample."""
    from pynndescent import NNDescent
    from sklearn.neighbors import NearestNeighbors

    sample = np.arange(0, len(values), len(values) // 500)
    search = NearestNeighbors(n_neighbors=16, algorithm="brute", metric="manhattan").fit(values)
    truth = search.kneighbors(values[sample])[1][:, 1:]
    NNDescent(values[:5000], metric="manhattan", n_jobs=-1)
    started = time.perf_counter()
    found, _ = NNDescent(values, metric="manhattan", n_jobs=-1).neighbor_graph
    taken = time.perf_counter() - started
    return taken, (truth[:, :, None] == found[sample, None, :16]).any(axis=2).mean()


@benchmark
def approximate(scale):
    """simnet is asked for the recall that pynndescent reaches, and then for its default."""
    rows = int(1_000_000 * scale)
    for kind in ("clustered", "structureless"):
        values, work = KINDS[kind](rows, 32), f"{kind}, {rows:,} x 32"
        theirs, recall = descent(sn.normalize(values).astype(np.float32))
        sn.build_network(values[:30_000], search="approximate")
        started = time.perf_counter()
        reached = sn.build_network(values, search="approximate", recall=recall).recall
        note = f"recall {reached:.3f}, against {recall:.3f}"
        yield Result(work, time.perf_counter() - started, {"pynndescent": theirs}, 2, note)
        taken, peak = peak_memory(kind, rows, 32, "search='approximate'")
        yield Result(f"{work}, recall 0.95, whole process", taken, note=f"peak {peak:.2f} GB")


@benchmark
def memory(scale):
    """The whole process, with the table itself and the imports."""
    for rows in (1000, int(100_000 * scale), int(1_000_000 * scale)):
        taken, peak = peak_memory("clustered", rows, 32)
        yield Result(f"exact, clustered, {rows:,} x 32", taken, note=f"peak {peak:.2f} GB")


@benchmark
def interrupt(scale):
    """The time from Ctrl-C to the return of control, at its worst over several moments."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for rows, features, rule in (
        (500_000, 32, "knn"),
        (40_000, 1000, "knn"),
        (300_000, 16, "disparity:1e-20"),
    ):
        values, delays = structureless(int(rows * scale), features), []
        sn.build_network(values[:3000], sparsifier=rule)
        for moment in (0.3, 0.8, 1.5, 2.5):
            timer = threading.Timer(moment, os.kill, (os.getpid(), signal.SIGINT))
            started = time.perf_counter()
            timer.start()
            try:
                sn.build_network(values, sparsifier=rule)
                timer.cancel()
            except KeyboardInterrupt:
                delays += [time.perf_counter() - started - moment]
        yield Result(f"{rule}, {len(values):,} x {features:,}", max(delays, default=np.nan))
