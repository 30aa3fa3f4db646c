"""The engine as part of a process: Ctrl-C, and other processors."""

import pytest

import simnet as sn
from simnet.engine.screen.scanning import ScanIndex
from simnet.engine.screen.simd import has_feature
from tests.engine.processes import run
from tests.engine.tables import table

EXACT_ON_EACH_SCAN = """
import pytest
from simnet.engine.screen import sieve
from tests.engine.conftest import force_route
from tests.engine.exact.test_search import test_screens_lose_no_pair
for kind in ("heavy tails", "signed", "ratings"):
    test_screens_lose_no_pair(force_route(pytest.MonkeyPatch()), "coincidence:d=5,e=1", kind)
print(sieve._REGISTER)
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


@pytest.mark.parametrize(("features", "register"), [("", 16), ("+avx,+avx2,+fma", 32)])
def test_other_processors_lose_no_pair(features, register):
    if features and not has_feature("avx2", "fma"):
        pytest.skip("this processor lacks AVX2")
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    assert int(run(EXACT_ON_EACH_SCAN, **settings)) == register
