"""Every command as a whole process, beside a script that a user would otherwise run."""

import subprocess
import sys
from functools import partial

import simnet as sn
from tests.benchmarks.bench_process import SCANPY
from tests.benchmarks.sweep import on_every_shape

DESCRIBE = "import pandas as pd; print(pd.read_csv({table!r}).describe().T)"


@on_every_shape
def sweep_commands(case):
    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return partial(subprocess.run, command, cwd=case.folder, capture_output=True, check=True)

    def script(code):
        return python("-c", code.format(table=str(case.csv), output="peer"))

    def simnet(command, *options):
        return python("-m", "simnet", command, case.csv, "--label", "label", *options)

    scanpy = {"a scanpy script": script(SCANPY)}
    yield case.race("simnet inspect", simnet("inspect"), {"pandas' describe": script(DESCRIBE)})
    yield case.race("simnet build", simnet("build", "-o", "out.gexf"), (), scanpy)
    sn.save(case.network, case.folder / "a.simnet", case.partition, case.positions)
    yield case.race("simnet communities", python("-m", "simnet", "communities", "a.simnet"))
    yield case.race("simnet assign", python("-m", "simnet", "assign", "a.simnet", case.csv))
    yield case.race("simnet discover", simnet("discover", "-o", "out.gexf"))
    yield case.race("simnet compare", simnet("compare", "-o", "out.html"))
    if case.rows == 150:
        for command in ("--help", "methods", "demo"):
            yield case.race(f"simnet {command}", python("-m", "simnet", command))
