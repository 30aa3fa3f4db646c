"""How much of a call is shared among threads, measured on one core.

Each task is timed alone, and then dealt to the first free one of 16 imagined cores. That leaves out
what real cores compete for, the GIL and the memory, so the gain is an upper bound.
"""

import heapq
import time
from functools import partial
from unittest import mock

import simnet as sn
from simnet.core import threads
from tests.benchmarks.harness import Result, benchmark, clustered, structureless

CORES = 16


def on_imagined_cores(work, call):
    saved, inside = [0.0], []

    def deal(pool, function, items):
        if inside:
            return list(map(function, items))
        inside.append(None)
        results, busy = [], [0.0] * (pool._wanted + 1)
        for item in items:
            started = time.thread_time()
            results.append(function(item))
            heapq.heapreplace(busy, busy[0] + time.thread_time() - started)
        saved[0] += sum(busy) - max(busy)
        inside.clear()
        return results

    with mock.patch.object(threads._Pool, "map", deal):
        started = time.thread_time()
        call(n_jobs=CORES)
        alone = time.thread_time() - started
    return Result(f"{work}, on {CORES} imagined cores", alone - saved[0], {"one core": alone})


@benchmark
def shared_work(scale):
    rows = int(100_000 * scale)
    sn.compute_layout(sn.build_network(structureless(10_000, 32)))
    for kind, values in [
        ("structureless", structureless(rows, 32)),
        ("clustered", clustered(rows, 32)[0]),
    ]:
        yield on_imagined_cores(f"build, {kind}, {rows:,} x 32", partial(sn.build_network, values))
        layout = partial(sn.compute_layout, sn.build_network(values))
        yield on_imagined_cores(f"layout, {kind}, {rows:,} nodes", layout)


@benchmark
def shared_studies(scale):
    values, labels = clustered(int(5000 * scale), 20, clusters=6)
    for study, data in ((sn.compare, (values, labels)), (sn.discover, (values,))):
        study(*(part[:2000] for part in data))
        yield on_imagined_cores(f"{study.__name__}, {len(values):,} x 20", partial(study, *data))
