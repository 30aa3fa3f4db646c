"""The engine as part of a process: Ctrl-C, and other processors."""

import pytest

import simnet as sn
from simnet.engine.screen.scanning import ScanIndex
from tests.engine.processes import run
from tests.engine.tables import table

DIGEST = """
import hashlib, simnet
from tests.engine.tables import table
graph = simnet.build_network(table("ratings", 3000, 7) / 3).adjacency
print(hashlib.sha256(graph.indices.tobytes() + graph.data.tobytes()).hexdigest())
"""


def test_ctrl_c_drops_the_work_not_yet_started(monkeypatch, ctrl_c):
    started, scan = [], ScanIndex.scan

    def interrupted_scan(*arguments):
        started.append(None)
        if len(started) == 30:
            ctrl_c()
        return scan(*arguments)

    monkeypatch.setattr(ScanIndex, "scan", interrupted_scan)
    values = table("uniform", 100_000, 41)  # Some hundreds of tasks.
    with pytest.raises(KeyboardInterrupt):
        sn.build_network(values, n_jobs=2)
    assert len(started) < 100


def test_other_vector_widths_give_the_same_bits():
    assert run(DIGEST) == run(DIGEST, NUMBA_CPU_NAME="generic")
