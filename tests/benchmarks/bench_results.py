"""Describing and saving a network, beside the command that builds it and beside GEXF."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import simnet as sn
from tests.benchmarks.harness import Result, benchmark, clustered, seconds, structureless


def command(*words):
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "simnet", *map(str, words)], check=True, capture_output=True
    )
    return time.perf_counter() - started


@benchmark
def build_stages(scale):
    """The whole command with a GEXF file, and then its stages, warm, in this process."""
    values = clustered(max(500, int(200_000 * scale)), 24)[0]
    with tempfile.TemporaryDirectory() as folder:
        file, gexf = Path(folder, "rows.csv"), Path(folder, "rows.gexf")
        pd.DataFrame(values.round(5)).add_prefix("x").to_csv(file, index=False)
        whole = min(command("build", file, "-o", gexf) for _ in range(2))
        yield Result(f"simnet build, {len(values):,} x 24", whole)
        stages = {
            "read": lambda done: sn.read_table(file),
            "build": lambda done: sn.build_network(done[0]),
            "auto": lambda done: sn.find_communities(done[1]),
            "layout": lambda done: sn.compute_layout(done[1]),
            "describe": lambda done: sn.describe(done[1], done[2]),
            "write": lambda done: sn.write_graph(
                done[1], gexf, done[2].by_scale(), done[3], description=done[4]
            ),
        }
        done = []
        for name, stage in stages.items():
            done.append(stage(done))
            took = seconds(partial(stage, done), lambda: None, budget=1)
            yield Result(name, took, note=f"{took / whole:.0%}")


@benchmark
def describing(scale):
    """The command writes no file, so it neither lays the graph out nor describes it."""
    values = clustered(max(500, int(200_000 * scale)), 10)[0]
    network = sn.build_network(values)
    partition = sn.find_communities(network)
    with tempfile.TemporaryDirectory() as folder:
        np.save(table := Path(folder, "rows.npy"), values)
        whole = min(command("build", table) for _ in range(2))
    own = seconds(lambda: sn.describe(network, partition))
    yield Result(f"describe, {len(values):,} nodes", own, {"simnet build": whole}, floor=1)


@benchmark
def betweenness(scale):
    """The default sample, beside igraph with as many sources and against all sources."""
    rows = max(500, int(20_000 * scale))
    for name, values in {
        "2 uniform features": structureless(rows, 2),
        "10 clustered features": clustered(rows, 10)[0],
    }.items():
        network = sn.build_network(values)
        exact, graph = sn.describe(network, sources=rows).nodes["betweenness"], network.to_igraph()
        for count in (sn.describe(network).graph["betweenness_sources"], 64):
            chosen = np.random.default_rng(0).choice(rows, count, replace=False).tolist()

            def ours(network=network, count=count):
                return sn.describe(network, sources=count).nodes["betweenness"]

            def theirs(graph=graph, chosen=chosen):
                return graph.betweenness(sources=chosen)

            own, peer = (spearmanr(estimate(), exact)[0] for estimate in (ours, theirs))
            found = (
                ours().nlargest(rows // 100).index.isin(exact.nlargest(rows // 100).index).mean()
            )
            yield Result(
                f"all of describe, {rows:,} rows, {name}, {count:,} sources",
                seconds(ours),
                {"igraph's betweenness alone": seconds(theirs)},
                note=f"rank correlation {own:.3f} (igraph's {peer:.3f}); {found:.0%} of the top 1%",
            )


@benchmark
def saved_files(scale):
    """Both files get the communities and positions. Only the saved one holds the table too."""
    for features in (10, 32):
        values = clustered(max(500, int(200_000 * scale)), features)[0]
        network = sn.build_network(values)
        parts = sn.find_communities(network), np.random.default_rng(0).random((len(values), 2))
        size = f"{len(values):,} x {features}"
        with tempfile.TemporaryDirectory() as folder:
            yield from _beside_gexf(network, *parts, size, Path(folder))


def _beside_gexf(network, partition, positions, size, folder):
    saved, gexf, scales = folder / "a.simnet", folder / "a.gexf", partition.by_scale()
    saving = seconds(lambda: sn.save(network, saved, partition, positions))
    writing = seconds(lambda: sn.write_graph(network, gexf, scales, positions))
    loading, reading = seconds(lambda: sn.load(saved)), seconds(lambda: sn.read_graph(gexf))
    ours, theirs = (file.stat().st_size / 1e6 for file in (saved, gexf))
    note = f"{ours:.0f} MB against {theirs:.0f} MB: {theirs / ours:.1f}x"
    yield Result(f"save, {size}", saving, {"write GEXF": writing})
    yield Result(f"load, {size}", loading, {"read GEXF": reading})
    yield Result(f"both, {size}", saving + loading, {"GEXF": writing + reading}, 3, note)
