"""Trouble with Numba's cache costs time, and never the result."""

import errno
import runpy

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from simnet import SimnetError

SOURCE = "from simnet.core.jit import kernel\n@kernel()\ndef double(x):\n    return x + x\n"


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Make the kernel anew, as another process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "doubling.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "doubling.py"), run_name="tests")["double"]


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_cut_file_is_replaced(fresh, tmp_path, ending, kept):
    fresh()(1)
    (path,) = tmp_path.rglob(f"*.{ending}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert fresh()(2) == 4
    again = fresh()
    assert again(3) == 6
    assert again.stats.cache_hits


def test_code_for_other_types_is_not_run(fresh, tmp_path):
    double = fresh()
    double(1), double(1.5)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert fresh()(1.25) == 2.5


def test_a_full_disk(fresh, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert fresh()(2) == 4


def test_without_the_compiler_there_is_a_message(fresh, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(SimnetError, match="NUMBA_DISABLE_JIT is set"):
        fresh()(2)
