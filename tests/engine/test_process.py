"""The engine as part of a process: Ctrl-C, other processors, and its cache on disk."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import simnet as sn
from simnet.engine.screen.screened import Screened
from tests.engine.tables import table

DIGEST = """
import hashlib, simnet
from tests.engine.tables import table
graph = simnet.build_network(table("ratings", 3000, 7) / 3).adjacency
print(hashlib.sha256(graph.indices.tobytes() + graph.data.tobytes()).hexdigest())
"""
ROOT = Path(__file__).parents[2]


def run(code, folder=ROOT, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | variables, text=True)


def test_ctrl_c_drops_the_work_not_yet_started(monkeypatch, ctrl_c):
    started, scan = [], Screened._scan

    def interrupted_scan(*arguments):
        started.append(None)
        if len(started) == 30:
            ctrl_c()
        return scan(*arguments)

    monkeypatch.setattr(Screened, "_scan", interrupted_scan)
    values = table("uniform", 100_000, 41)  # Some hundreds of tasks.
    with pytest.raises(KeyboardInterrupt):
        sn.build_network(values, n_jobs=2)
    assert len(started) < 100


def test_other_vector_widths_give_the_same_bits():
    assert run(DIGEST) == run(DIGEST, NUMBA_CPU_NAME="generic")


def test_kernels_are_cached_until_a_formula_is_edited(tmp_path):
    package = Path(sn.__file__).parent
    shutil.copytree(package, tmp_path / "simnet", ignore=shutil.ignore_patterns("__pycache__"))
    code = "import simnet; print(simnet.similarity_matrix([[1, 2], [2, 2]], 'jaccard')[0, 1])"
    assert run(code, tmp_path).split() == ["0.75"]
    log = run(code, tmp_path, NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in log
    assert "data saved" not in log
    formulas = tmp_path / "simnet" / "similarity" / "proportional.py"
    formulas.write_text(
        formulas.read_text().replace("x_size + y_size - shared)", "x_size + y_size)")
    )
    assert float(run(code, tmp_path)) == 3 / 7
