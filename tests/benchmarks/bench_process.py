"""The whole ``simnet build`` process, imports and compilation included, beside a scanpy script."""

import os
import tempfile
from pathlib import Path

import pandas as pd

import simnet as sn
from tests.benchmarks.harness import Result, benchmark, in_process, seconds

SHUTTLE = Path(__file__).resolve().parents[3] / "shared" / "tables" / "shuttle.csv"
MEMORY_LIMIT_GB = 1.5

SIMNET = """
import contextlib, io, sys
from simnet.cli import main
with contextlib.redirect_stderr(io.StringIO()) as log:
    try:
        sys.argv[1:] = ["build", {table!r}, "--label", "label", "-o", {output!r} + ".gexf"]
        main()
    except SystemExit as stop:
        assert not stop.code, log.getvalue()
"""
# Fruchterman-Reingold, as in simnet. It is also quicker to start than UMAP's layout.
SCANPY = """
import warnings
warnings.simplefilter("ignore")
import pandas as pd, scanpy as sc
frame = pd.read_csv({table!r})
adata = sc.AnnData(frame.drop(columns="label").to_numpy(), obs=frame[["label"]])
sc.pp.scale(adata)
sc.pp.neighbors(adata, n_neighbors=15, use_rep="X")
sc.tl.leiden(adata, flavor="igraph", n_iterations=2)
sc.tl.draw_graph(adata, layout="fr")
adata.write({output!r} + ".h5ad")
"""


def run(script, table, folder, cache=None):
    env = None if cache is None else os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, cache))}
    return in_process(script.format(table=str(table), output=str(Path(folder, "out"))), env)


@benchmark
def whole_process(scale):
    """Wine has 178 rows at any scale."""
    wine = sn.datasets.wine()
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "wine.csv")
        frame = pd.DataFrame(wine.values, columns=wine.features).assign(label=wine.labels)
        frame.to_csv(table, index=False)
        yield Result(
            "simnet build wine.csv, first run, with an empty Numba cache",
            run(SIMNET, table, folder, "ours")[0],
            {"scanpy script": run(SCANPY, table, folder, "theirs")[0]},
            floor=0.5,
        )

        def warm(script, cache):
            # The first run was the warm-up.
            return seconds(lambda: run(script, table, folder, cache), lambda: None, 20 * scale)

        yield Result(
            "simnet build wine.csv, warm",
            warm(SIMNET, "ours"),
            {"scanpy script": warm(SCANPY, "theirs")},
            floor=3,
        )


@benchmark
def process_memory(scale):
    if not SHUTTLE.exists():
        print(f"Skipped: it needs the Statlog Shuttle table at {SHUTTLE}.")
        return
    frame = pd.read_csv(SHUTTLE)
    frame = frame.head(max(int(len(frame) * scale), 100))
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "shuttle.csv")
        frame.to_csv(table, index=False)
        elapsed, peak = run(SIMNET, table, folder)
    within = "within" if peak <= MEMORY_LIMIT_GB else "ABOVE"
    yield Result(
        f"simnet build shuttle.csv, {len(frame):,} rows, to GEXF",
        elapsed,
        note=f"peak memory {peak:.2f} GB ({within} {MEMORY_LIMIT_GB} GB)",
    )
