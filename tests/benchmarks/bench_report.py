"""The time and the size of reports, and the time that names add to a picture."""

import tempfile
import time
from functools import partial
from pathlib import Path

import simnet as sn
from tests.benchmarks.harness import Result, benchmark, clustered, seconds


@benchmark
def reports(scale):
    values, labels = clustered(int(200_000 * scale), 10)
    size = f"{len(values):,} x 10"
    # The page builds the best and the usual network, however many choices were ranked.
    study = sn.compare(values, labels, ["spn", "standard"], permutations=19)
    network = sn.build_network(values, labels)
    parts = {"partition": sn.find_communities(network), "positions": sn.compute_layout(network)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        writers = {
            f"the report of a study, {size} (wanted: under 10 s)": partial(
                study.write_report, path
            ),
            f"the report of a network that is divided and laid out, {size}": partial(
                sn.report.write_report, network, path, **parts
            ),
        }
        for work, write in writers.items():
            started, used = time.perf_counter(), time.process_time()
            write()
            took, used = time.perf_counter() - started, time.process_time() - used
            yield Result(work, took, note=f"{used:.1f} CPU s, {path.stat().st_size / 1e6:.1f} MB")


@benchmark
def named_picture(scale):
    network = sn.build_network(clustered(100, 10, clusters=4)[0])
    names = {node: f"specimen number {node}" for node in range(100)}
    with tempfile.TemporaryDirectory() as folder:
        save = partial(sn.plot.save_network, network, Path(folder, "named.pdf"))
        plain = seconds(save)
        yield Result(
            "a PDF with 100 names",
            seconds(partial(save, names=names)),
            note=f"{plain:.2f} s without",
        )
