"""Cached kernels are used again, but never by other source code or by an unlike processor."""

import shutil
from pathlib import Path

import pytest

import simnet as sn
from tests.engine.processes import run

CODE = "import simnet; print(simnet.similarity_matrix([[1, 2], [2, 2]], 'jaccard:2')[0, 1])"
ONE_KERNEL = """
import numpy as np
from simnet.engine.exact.ties import circles
circles(np.arange(2), np.arange(2))
"""


@pytest.fixture(autouse=True)
def quick_compiling(monkeypatch):
    monkeypatch.setenv("NUMBA_OPT", "0")


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """A folder with a copy of the package, whose kernels have been compiled once."""
    package, folder = Path(sn.__file__).parent, tmp_path_factory.mktemp("copy")
    shutil.copytree(package, folder / "simnet", ignore=shutil.ignore_patterns("__pycache__"))
    assert float(run(CODE, folder, NUMBA_OPT="0")) == (3 / 4) ** 2
    return folder


def test_kernels_are_loaded_from_the_cache(copy):
    log = run(CODE, copy, NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in log
    assert "data saved" not in log


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("similarity/proportional.py", "y_size - shared)", "y_size)", (3 / 7) ** 2),
        ("engine/exact/finishing.py", "int(exponent), base * base", "int(exponent), base", 3 / 4),
    ],
)
def test_an_edit_outside_a_kernels_own_file_takes_effect(copy, file, old, new, expected):
    path = copy / "simnet" / file
    source = path.read_bytes()
    path.write_bytes(source.replace(old.encode(), new.encode()))
    try:
        assert float(run(CODE, copy)) == pytest.approx(expected)
    finally:
        path.write_bytes(source)


def another_machine(flags):
    """Code that makes the system list these features for the processor."""
    return f"""
import io, pathlib
real = pathlib.Path.open
def listing(path, *arguments, **options):
    if str(path) == "/proc/cpuinfo":
        return io.StringIO("model : 1\\nflags : {flags}\\n")
    return real(path, *arguments, **options)
pathlib.Path.open = listing
"""


def test_unlike_processors_share_no_cached_file(tmp_path):
    # Numba's own key tells them apart, but only inside files that they would both write.
    machines = [
        (another_machine("avx2"), {}),
        (another_machine("avx2 avx512f"), {}),
        (another_machine("avx2"), {"NUMBA_CPU_NAME": "generic"}),
    ]
    names = []
    for number, (machine, variables) in enumerate(machines):
        folder = tmp_path / str(number)
        run(machine + ONE_KERNEL, NUMBA_CACHE_DIR=str(folder), **variables)
        names += [{path.name for path in folder.rglob("*.nb[ic]")}]
    assert all(names)
    assert len(set.union(*names)) == sum(map(len, names))
