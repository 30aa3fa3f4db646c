"""Caps on memory and cores, in files laid out as the kernel's documentation describes them."""

import sys

import numpy as np
import psutil
import pytest

from simnet import SimnetError
from simnet.core import cgroups
from simnet.core.libraries import bare_igraph
from simnet.core.memory import free_memory, require_memory
from simnet.core.threads import thread_count

VERSION_2 = {
    "membership": "0::/job/step\n",
    "job/memory.max": "300000000\n",
    "job/memory.current": "250000000\n",
    "job/memory.stat": "anon 200000000\ninactive_file 50000000\n",
    "job/cpu.max": "50000 100000\n",
    "job/step/memory.max": "max\n",
    "job/step/cpu.max": "max 100000\n",
}
# In a container, the listed group is mounted as the root.
VERSION_1 = {
    "membership": "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n1:pids:/\n",
    "memory/memory.limit_in_bytes": "300000000\n",
    "memory/memory.usage_in_bytes": "250000000\n",
    "memory/memory.stat": "inactive_file 0\ntotal_inactive_file 50000000\n",
    "cpu,cpuacct/cpu.cfs_quota_us": "50000\n",
    "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
}


@pytest.fixture
def confine(tmp_path, monkeypatch):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(cgroups, "core_quota", cgroups.core_quota.__wrapped__)
    return write


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_cap_is_respected(confine, files):
    confine(files)
    assert thread_count(None) == 1
    require_memory(0.9e8, "This", "")
    with pytest.raises(SimnetError, match=r"needs 0\.11 GB of memory, and 0\.10 GB is free"):
        require_memory(1.1e8, "This", "")


@pytest.mark.parametrize("files", [{}, VERSION_1 | {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}])
def test_no_cap_on_cores(confine, files):
    confine(files)
    assert cgroups.core_quota() == float("inf")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_a_cap_on_the_address_space():
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 3 * 10**8, before[1]))
    try:
        free = free_memory()
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)
    assert free == pytest.approx(3e8, rel=0.2)


def test_igraph_gets_no_graph_that_would_not_fit(confine):
    confine(VERSION_2)
    ends = np.zeros(500_000, int)
    with pytest.raises(SimnetError, match="in igraph needs"):
        bare_igraph(2, ends, ends + 1, np.ones(len(ends)))
