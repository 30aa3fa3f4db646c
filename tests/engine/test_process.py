"""The engine as part of a process: Ctrl-C, and other processors."""

import pytest

import simnet as sn
from simnet.engine.screen.scanning import ScanIndex
from simnet.engine.screen.simd import has_feature
from tests.engine.processes import run
from tests.engine.tables import table

EXACT_ON = """
import pytest
from simnet.engine.screen import sieve
from tests.engine.conftest import force_route
from tests.engine.exact.test_search import all_keys, best_rows, pairs_of, table
for name in {routes}:
    force_route(pytest.MonkeyPatch())(name)
    for kind in ("heavy tails", "signed", "ratings"):
        pairs = pairs_of(table(kind, 500, 13), "coincidence:d=5,e=1")
        assert (pairs.nearest(6).rows == best_rows(all_keys(pairs), 6)).all()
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
    routes = ["byte lists"] if features else ["byte lists", "flat"]  # Both have 16 lanes.
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    assert int(run(EXACT_ON.format(routes=routes), **settings)) == register
