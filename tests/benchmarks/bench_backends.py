"""A Dask cluster beside local threads, and a GPU beside PyTorch."""

from functools import partial

import numpy as np

import simnet as sn
from simnet.engine import Engine, FeaturePairs
from tests.benchmarks.bench_search import KINDS
from tests.benchmarks.harness import Result, benchmark, seconds, structureless
from tests.helpers import has_gpu, local_cluster


@benchmark
def dask_overhead(scale):
    with local_cluster(2) as client:
        for kind in ("structureless", "clustered"):
            values = KINDS[kind](int(100_000 * scale), 32)
            threads = seconds(partial(sn.build_network, values, n_jobs=2), budget=6)
            workers = seconds(partial(sn.build_network, values, client=client), budget=6)
            work = f"two one-thread workers, {kind}, {len(values):,} x 32"
            yield Result(work, workers, {"two threads": threads}, round(1 / 1.3, 2))


def torch_search(values, block):
    import torch

    points = torch.from_numpy(values.astype(np.float32)).cuda()
    found = [torch.cdist(rows, points).topk(16, largest=False)[1] for rows in points.split(block)]
    return torch.cat(found).cpu()


def search_on_gpu(values):
    pairs = FeaturePairs(values, sn.similarity.Coincidence(5, 1), Engine(device="cuda"))
    return pairs.nearest(15)


@benchmark
def gpu(scale):
    """Runs where there is a GPU. PyTorch, the peer, must be installed by hand."""
    if not has_gpu():
        return
    for rows in (int(200_000 * scale), int(1_000_000 * scale)):
        values, rivals = structureless(rows, 32), {}
        normalized = sn.normalize(values)
        if rows <= 200_000:
            best = min(
                seconds(partial(torch_search, normalized, size)) for size in (1024, 4096, 16384)
            )
            rivals = {"PyTorch cdist p=2 with topk": best}
        ours = seconds(partial(search_on_gpu, normalized), budget=5)
        rate = f"{rows**2 * 32 / ours / 1e12:.1f} T pair-features/s"
        yield Result(f"the search, structureless, {rows:,} x 32", ours, rivals, 2, rate)
        whole = seconds(partial(sn.build_network, values, device="cuda"), budget=5)
        yield Result(f"build_network, structureless, {rows:,} x 32", whole, rivals)
